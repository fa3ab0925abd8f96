"""Real files, against the values listed with them and against other readers."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa

# File: what reading it alone raises, a word of the reason, and the answer that opens it.
QUESTIONS = {
    "Bruker_extracted_file1.txt": (
        spa.MappingNeeded,
        "which columns",
        {"columns": {"stage": 0, "force": 1, "reverse": True}, "spring_constant": 60, "speed": 500},
    ),
    "fmt-jpk-fd_single-modified_2023.jpk-force": (
        spa.MissingValue,
        "spring",
        {"spring_constant": 9},
    ),
    "fmt-afm-workshop-fd_single_2021-01-15.csv": (
        spa.MissingValue,
        "spring.*sensitivity",
        {"spring_constant": 100, "sensitivity": 100},
    ),
    "fmt-hdf5-fd_version_0.13.3.h5": (spa.MissingValue, "spring", None),
    "34_2013_05_19_02_34_37.tdms": (spa.MappingNeeded, "Untitled 11", None),
    "ubq_ww_pcf.log": (spa.InputError, "constant-force", None),
    "constraint_pullf.xvg": (spa.MissingValue, "forces only", {"speed": 1e9}),
    "plumed_no_kappa.colvar": (spa.MissingValue, "spring", {"spring_constant": 166.054}),
    "test.colvars.traj": (
        spa.MappingNeeded,
        "unit",
        {"spring_constant": 2.779, "sample_rate": 1e15},
    ),
}
NOT_SINGLE_PULLS = ("thermal", "kinetics", "tweezers")


def listed(path):
    with path.open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def work_in_kt(trace):
    return trace.work[-1] / trace.thermal_energy


def test_every_public_file_opens_as_listed_or_says_what_it_lacks(shared_data):
    for row in listed(shared_data / "public/FILES.tsv"):
        path, answer = shared_data / "public" / row["file"], {}
        if path.is_dir() or path.parent.name in NOT_SINGLE_PULLS:
            continue
        if path.name in QUESTIONS:
            kind, reason, answer = QUESTIONS[path.name]
            with pytest.raises(kind, match=reason):
                spa.read(path)
            if answer is None:
                continue
        trace = spa.read(path, temperature=310 if "ubq" in path.name else 300, **answer)[0]
        assert len(trace) == int(row["samples"] or len(trace)), path
        found = {
            "rate_Hz": trace.sample_rate,
            "k_pN_per_nm": trace.spring_constant,
            "speed_nm_per_s": trace.speed,
            "work_kT": work_in_kt(trace),
        }
        for column in filter(row.get, found):
            # The listed speed is a fitted slope; a trace's is from end to end.
            tolerance = 0.015 if column.startswith("speed") else 0.01
            assert found[column] == pytest.approx(float(row[column]), rel=tolerance), path


def test_jpk_binary_agrees_with_the_vendors_export(shared_data):
    binary, text = (
        spa.read(shared_data / f"public/jpk/force-save-0446.{end}")[0]
        for end in ("jpk-force", "txt")
    )
    assert_allclose(binary.force, text.force, atol=0.01)
    assert_allclose(binary.stage, text.stage, atol=0.001)


def test_a_jpk_map_gives_each_of_its_curves(shared_data, unzeroed):
    traces = spa.read(shared_data / "public/jpk/fmt-jpk-fd_map2x2_extracted.jpk-force-map")
    assert [trace.name[-2:] for trace in traces] == ["#1", "#2", "#3", "#4"]


def test_nanoscope_9_agrees_with_pyfmreader(shared_data, unzeroed):
    """From pyfmreader 0.1.3: the retract's vDeflection × defl_sens_nmbyV × spring_const_Nbym,
    negated and reversed. It puts the last sample at zero."""
    (trace,) = spa.read(shared_data / "public/nanoscope/20200904_Egel4-Z1.0_00025.spm")
    expected = [-5635.33, -5019.671, -3942.952, -3340.975, -2398.333, -269.522]
    assert_allclose(trace.force[[0, 10, 50, 100, 200, 500]] - trace.force[-1], expected, atol=1e-3)
    assert trace.stage[-1] == pytest.approx(2997.0705)
    assert trace.time_step == pytest.approx(4.8e-4, rel=1e-5)


def test_a_force_volume_has_pyfmreaders_curves_at_the_size_of_its_trigger(shared_data, unzeroed):
    """pyfmreader 0.1.3 takes this file's integers whole, so its forces are 256 times too large:
    they would bend the cantilever by 8 µm in a ramp of 2 µm."""
    traces = spa.read(shared_data / "public/other/bruker_force_volume.spm")
    theirs = {
        0: [-1125675.885, -755120.476, 248322.526, -3852.655],
        100: [-1136183.128, -723600.117, 223103.777, -3152.173],
        255: [-1145639.646, -636740.248, 333079.579, -1050.724],
    }
    assert len(traces) == 256
    for index, forces in theirs.items():
        ours = traces[index].force[[0, 50, 200, 1000]] - traces[index].force[-1]
        assert_allclose(ours, np.divide(forces, 256), rtol=1e-3)
    assert (traces[0].stage[-1], traces[0].time_step) == pytest.approx((1998.0466, 4.8e-4), 1e-5)
    pressed = [np.median(force[-400:]) - force[0] for _, force in unzeroed]
    assert np.median(pressed) == pytest.approx(1.2 * 27.39 * 133.2, rel=0.02)


def test_nanosurf_agrees_with_nsfopen(shared_data, unzeroed):
    """From NSFopen 2.2.4: samples 0, 100 and 1,000 of the backward deflection and Z sensor."""
    traces = spa.read(shared_data / "public/other/nanosurf_spectroscopy.nid")
    theirs = {
        0: ([-83.5, -305.01, 235031.69], [-2126.814, -2030.381, -1204.84]),
        99: ([-52.46, 84.83, 223942.19], [-2061.703, -1965.953, -1124.65]),
    }
    assert len(traces) == 100
    for index, (deflection, height) in theirs.items():
        assert_allclose(-traces[index].force[[-1, -101, -1001]], deflection, atol=0.01)
        assert_allclose(-traces[index].stage[[-1, -101, -1001]], height, atol=0.001)
    assert traces[0].sample_rate == pytest.approx(1024)


def test_a_nanotracker_ramp_keeps_its_times_and_forces(shared_data):
    """The header states 4.0122 s in, a pause of 1 s and 4 s out, from 29.244 µm,
    at 0.18001 pN/nm."""
    with pytest.warns(UserWarning, match="detector's offset"):
        inward, outward = spa.read(shared_data / "public/tweezers/jpk_tweezers.jpk-nt-force")
    assert (outward.origin, len(inward), len(outward)) == ("tweezers", 8217, 8192)
    assert inward.speed < 0 < outward.speed
    assert outward.stage[0] == pytest.approx(29_244, abs=5)
    assert outward.time[0] == pytest.approx(5.0122, abs=1e-4)
    assert (outward.sample_rate, outward.spring_constant) == pytest.approx((2048, 0.1800106))
    # The first ramp ends on its set point, 10 pN from where it began.
    assert inward.force[:100].mean() - inward.force[-1] == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize(
    ("original", "converted"),
    [
        ("nanoscope/20071120a_i27_t33.199", "i27_picoforce_199"),
        ("jpk/force-save-0446.jpk-force", "unfolding_jpk_0446"),
        ("igor/feather_example.pxp", "polyprotein_feather_50kHz"),
    ],
)
def test_binary_files_agree_with_their_converted_tables(shared_data, unzeroed, original, converted):
    (trace,) = spa.read(shared_data / "public" / original)
    path = shared_data / f"public/tables/{converted}.csv"
    _, stage, force = np.loadtxt(path, delimiter=",", skiprows=2, unpack=True)
    assert np.ptp(trace.stage - stage) < 0.002
    assert np.ptp(trace.force - force) < 0.01


def test_every_gromacs_run_has_its_listed_work(shared_data):
    root = shared_data / "md/gromacs"
    expected = {(r["set"], r["run"]): float(r["work_kT_300K"]) for r in listed(root / "WORK.tsv")}
    found = {
        (folder, trace.name): work_in_kt(trace)
        for folder in {folder for folder, _ in expected}
        for trace in spa.read(root / folder)
    }
    assert found == pytest.approx(expected, rel=0.01)


def test_gromacs_variants_are_one_trajectory(shared_data):
    folder = shared_data / "md/gromacs/variants"
    with_mdp, without = spa.read(folder), spa.read(sorted(folder.glob("*.xvg")))
    names = ["averaged", "components", "no_header", "ref_value", "restart", "two_coords"]
    assert [trace.name for trace in with_mdp] == [trace.name for trace in without] == names
    for trace, bare in zip(with_mdp, without, strict=True):
        assert trace.source.averaged == bare.source.averaged == (trace.name == "averaged")
        assert (trace.source.assumed, bare.source.assumed) == (set(), {"temperature"})
        recorded = np.loadtxt(folder / f"{trace.name}_pullf.xvg", comments=("#", "@"))[1:, 1]
        assert len(trace) == 4001
        assert_allclose(bare.force[1 : recorded.size + 1], recorded * 1.660539, atol=0.1)
        assert_allclose(bare.force, trace.force, atol=0.1)


@pytest.mark.parametrize(
    ("folder", "works"), [("plumed", [44.5, 44.5]), ("colvars", [44.5]), ("amber", [56.4, 57.2])]
)
def test_other_engines_give_the_work_that_they_report(shared_data, folder, works):
    traces = spa.read(shared_data / "md" / folder)
    assert list(map(work_in_kt, traces)) == pytest.approx(works, abs=0.05)
    assert not any(trace.source.assumed for trace in traces)


def test_lammps_output_opens_through_a_mapping(shared_data):
    path = shared_data / "md/lammps/smd_couple.dat"
    mapping = {
        "time": {"column": 0, "unit": "fs"},
        "stage": {"column": 5, "unit": "Å"},
        "extension": {"column": 6, "unit": "Å"},
    }
    (trace,) = spa.read(path, columns=mapping, spring_constant=7.2 * 694.77)
    reported = -np.loadtxt(path)[:, 4] * 69.477
    assert trace.time_step == pytest.approx(50e-15, rel=1e-6, abs=0)
    assert_allclose(trace.force, reported, atol=1)
