"""Real runs of LAMMPS's `fix smd`: k = 7.2 kcal/mol/Å², 0.5 Å/ps for 8 ps, at 310 K."""

import io
import re
import warnings
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers.md_runs import changed, read, run, uploads
from tests.readers.samples import KCAL

pytestmark = pytest.mark.filterwarnings("error")
PLAIN = run("lammps/plain", ["log"])


def values(name):
    """The step, and the fix's seven values."""
    return np.loadtxt(io.StringIO(run(f"lammps/{name}")["pull.dat"])).T


def scripted(old, new):
    return changed(PLAIN, "in.pull", old, new)


def check_plain(files):
    (trace,), recorded = read(files), values("plain")
    assert (trace.spring_constant, trace.temperature) == pytest.approx((720 * KCAL, 310))
    assert (trace.speed, trace.time_step) == pytest.approx((5e10, 50e-15), rel=1e-4)
    assert_allclose(trace.extension, recorded[6] / 10, atol=1.1e-4)
    assert_allclose(trace.force, -recorded[4] * 10 * KCAL, atol=0.1)
    assert not trace.source.assumed


@pytest.mark.parametrize("without", ["nothing", "log.", "in.pull"])
@pytest.mark.parametrize("name", ["plain", "titled", "both"])
def test_a_file_with_its_script_or_its_log(name, without):
    check_plain(run(f"lammps/{name}", [without]))


@pytest.mark.parametrize(
    ("name", "without"),
    [("print", []), ("thermo", ["in."]), ("continued", ["in."]), ("screen", []), ("both", ["dat"])],
)
def test_the_same_pull_in_other_output(name, without):
    check_plain(run(f"lammps/{name}", without))


@pytest.mark.parametrize(
    ("name", "sign", "speed", "energy"),
    [
        *((name, -1, 5e10, KCAL) for name in ("plain", "direction", "plane")),
        ("reverse", 1, -5e10, KCAL),
        ("tether", 1, -5e10, KCAL),
        ("tether_line", 1, -5e10, KCAL),
        ("tether_offset", 1, 5e10, KCAL),
        ("metal", -1, 5e10, 160.218),
        ("nano", -1, 5e10, 1),
        ("electron", -1, 5e10, 4359.74),
    ],
)
def test_the_work_is_that_which_lammps_added_up(name, sign, speed, energy):
    (trace,) = read(run(f"lammps/{name}"))
    assert (trace.spring_constant, trace.speed) == pytest.approx((720 * KCAL, speed), rel=1e-3)
    assert trace.work[-1] == pytest.approx(sign * values(name)[7, -1] * energy, rel=0.02)
    # Either way, the bond is strained from its rest, which takes work.
    assert trace.work[-1] > 0


def test_a_tether_in_a_plane_gives_the_whole_force():
    (trace,), recorded = read(run("lammps/tether_offset")), values("tether_offset")
    assert_allclose(abs(trace.force), np.hypot(*recorded[1:3]) * 10 * KCAL, atol=0.01)
    assert trace.stage[0] == pytest.approx((recorded[5, 0] + 0.2 - 0.001) / 10, abs=1e-5)


def test_a_small_jump_of_the_target_is_kept_and_told():
    (trace,), recorded = read(run("lammps/two_runs")), values("two_runs")
    assert_allclose(trace.stage, (recorded[5] - 0.001) / 10, atol=2e-5)
    assert "released 0.51 kT" in trace.source.notes[0]


def test_averaged_rows_are_marked():
    (trace,) = read(run("lammps/averaged"))
    assert trace.source.averaged
    assert_allclose(trace.extension, values("averaged")[6] / 10, atol=2e-5)


def test_each_fix_in_a_log_is_a_pull_of_its_own():
    there, back = read(run("lammps/there_and_back", ["in."]))
    assert (there.speed, back.speed) == pytest.approx((5e10, -5e10))


def test_other_lines_between_the_rows_of_a_log_are_passed_over():
    log = run("lammps/thermo")["log.lammps"]
    other = "\nWARNING: Bond too long (src/bond.cpp:5)\nSHAKE stats on step 50\n 4 1.1 0.01 9"
    check_plain({"log.lammps": re.sub(r"(?=\n +50 )", other, log)})


@pytest.mark.parametrize(
    "files",
    [
        scripted("variable T index 310", "variable T index 310\nvariable T index 5"),
        scripted("3.6*2", "1\nvariable h string 3.6\nvariable k equal v_h*2^1  # k"),
        scripted("0.0005 &", "$(0.001/dt) &"),
        scripted("timestep 2", 'if "${T} > 400" then "timestep 1" else "timestep 2"'),
        scripted("timestep 2", "read_restart equilibrated.bin"),
        scripted("fix move all nve", "fix hot all nvt temp 500 500 100\nrun 10\nunfix hot"),
        scripted("langevin ${T} ${T} 100 1234", "npt/omp iso 1 1 500 temp $T $T 100"),
        scripted("file pull.dat", "file renamed.dat"),
        scripted("variable k equal 3.6*2", "include k.inc") | {"k.inc": "variable k equal 7.2\n"},
        PLAIN | {"in.other": PLAIN["in.pull"].replace("0.0005", "0.0002")},
        PLAIN | {"t.dat": "# Time-averaged data for fix t\n# TimeStep c_t\n" + "1 300\n" * 20},
        PLAIN | {"data.beads": "Beads\n\n20 atoms\n\nAtoms # bond\n\n" + "1 1 1 0.5 0 0\n" * 20},
        PLAIN | {"pull.dat": PLAIN["pull.dat"] + "4025 8.5 10."},
    ],
)
def test_scripts_and_folders_as_people_have_them(files):
    check_plain(files)


def test_each_replica_takes_only_its_own_log():
    plain = run("lammps/plain")
    files = {f"pull{n}.dat": plain["pull.dat"] for n in (1, 2)}
    for n, kelvin in ((1, "280"), (2, "350")):
        log = plain["log.lammps"].replace("pull.dat", f"pull{n}.dat")
        files[f"log.{n}"] = log.replace("310", kelvin)
    assert [trace.temperature for trace in read(files)] == [280, 350]
    assert [len(group) for group in spa.group_files(uploads(files))] == [2, 2]


def test_a_captured_screen_does_not_repeat_the_pull():
    check_plain(run("lammps/thermo") | {"slurm.out": run("lammps/screen")["log.lammps"]})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (run("lammps/cfor"), "constant-force"),
        (run("lammps/offset"), "R0 other than 0"),
        (run("lammps/slackened"), "anew at a `run` command"),
        (run("lammps/norm"), "number of atoms"),
        (run("lammps/screen", ["in."]), "its input script"),
        (run("lammps/plain", ["dat", "in."]), "file that they were written to"),
        (scripted("units real", "units lj"), "reduced"),
        (scripted("units real", ""), "reduced"),
        (scripted("3.6*2", "10"), "own force"),
        (scripted("timestep 2", "timestep 1"), "velocity"),
        (scripted("0.0005", "-0.0005"), "velocity"),
        (scripted("auto auto auto", "auto 1 0"), "partly auto"),
        (scripted("k equal 3.6*2", "k index 7.2 9\nnext k"), "log file instead"),
        (scripted("${k}", "${given}"), "log file instead"),
        (scripted("file pull.dat", "file pull.dat ave running"), "running averages"),
        (scripted("${T} ${T}", "300 400"), "300 K and 400 K"),
        (scripted("T index 310", "T getenv KELVIN"), "not one temperature"),
        (PLAIN | {"pull.dat": re.sub(r" -(\S+)\n", r" \1\n", PLAIN["pull.dat"])}, "own work"),
        (
            PLAIN
            | {
                "pull.dat": PLAIN["pull.dat"]
                .replace("f_pull[4]", "c_x")
                .replace("f_pull[6]", "c_y")
            },
            "all its values",
        ),
    ],
)
def test_refusals(files, cause):
    with pytest.raises(spa.InputError, match=cause):
        read(files)


def test_a_peptide_needs_a_mapping_or_a_script(shared_data):
    path = shared_data / "md/lammps/smd_couple.dat"
    with pytest.raises(spa.MappingNeeded):
        spa.read(path)
    script = b"units real\nfix pull c smd cvel 7.2 1e-4 couple n auto auto auto 0.0\nrun 100000\n"
    (trace,), recorded = spa.read([path, spa.InputFile("in.smd", script)]), np.loadtxt(path).T
    assert_allclose(trace.extension, recorded[6] / 10, atol=1.1e-4)
    assert trace.work[-1] == pytest.approx(-recorded[7, -1] * KCAL, abs=0.25 * trace.thermal_energy)


def test_a_damaged_script_or_log_is_read_or_refused():
    random = np.random.default_rng(0)
    marks = [
        '"',
        '"""',
        "$",
        "${",
        "$(",
        "&\n",
        "\nif ",
        "\ninclude in.pull\n",
        "#",
        "*",
        "v_k",
        "",
    ]
    for files, name in [(PLAIN, "in.pull"), (run("lammps/thermo", ["in."]), "log.lammps")] * 40:
        words = files[name].split(" ")
        for place in random.integers(min(len(words), 500), size=3):
            words[place] = random.choice(marks)
        with suppress(spa.InputError), warnings.catch_warnings(action="ignore"):
            for trace in read(files | {name: " ".join(words)}):
                assert trace.spring_constant == pytest.approx(720 * KCAL, rel=0.02)
