"""Every format gives back the pull that was written into it."""

import hashlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers import samples
from tests.readers.samples import KJ, K, files, retract, steered, upload

DEFLECTIONS = ("nanoscope", "nanoscope_text", "jpk", "jpk_text", "asylum")


@pytest.mark.parametrize("kind", samples.AFM)
def test_afm_formats_are_recognised_by_content(kind, unzeroed):
    _, stage, force = retract()
    (trace,) = spa.read(files(kind))
    assert trace.spring_constant == pytest.approx(K)
    assert trace.sample_rate == pytest.approx(samples.RATE)
    assert_allclose(trace.stage - trace.stage[0], stage - stage[0], atol=1e-3)
    assert_allclose(trace.force, force, atol=0.011)
    assert (trace.temperature, trace.source.assumed) == (298, {"temperature"})


@pytest.mark.parametrize("kind", ["nanoscope", "nanoscope_text", "jpk", "asylum"])
def test_the_approach_comes_with_the_retract_in_its_frame(kind, unzeroed):
    (trace,) = spa.read(files(kind))
    stage, force = unzeroed[0]
    true_stage, true_force = samples.approach(retract()[1])
    order = np.argsort(-stage, kind="stable")[: true_stage.size]
    assert_allclose(stage[order] - trace.stage[0], true_stage - true_stage[-1], atol=1e-3)
    assert np.corrcoef(force[order][:-2], true_force[:-2])[0, 1] > 0.999


@pytest.mark.parametrize("kind", [*DEFLECTIONS, "table", "hdf5"])
def test_corrections_rescale_a_deflection_but_not_a_force(kind, unzeroed):
    factor = 2 * 1.5 if kind in DEFLECTIONS else 1
    (trace,) = spa.read(files(kind), spring_constant=2 * K, sensitivity=1.5 * samples.SENSITIVITY)
    assert trace.spring_constant == 2 * K
    assert_allclose(trace.force, factor * retract()[2], atol=0.04)
    assert trace.source.sensitivity == (60 if kind in DEFLECTIONS else None)


def test_nanoscope_9_has_wide_samples(unzeroed):
    (trace,) = spa.read(upload(samples.nanoscope("0x09200201", width=4)))
    assert_allclose(trace.force, retract()[2], atol=0.011)


def test_nanoscope_retract_at_its_own_speed(unzeroed):
    (trace,) = spa.read(upload(samples.nanoscope(reverse_speed=0.25)))
    assert trace.speed == pytest.approx(samples.SPEED / 4)


def test_source_and_name():
    file = upload(samples.nanoscope(), "night/i27.042")
    (trace,) = spa.read(file, temperature=280)
    assert (trace.name, trace.temperature, trace.source.assumed) == ("i27.042", 280, frozenset())
    assert (trace.source.format, trace.source.files) == ("Nanoscope", ("night/i27.042",))
    assert trace.source.sha256 == (hashlib.sha256(file.data).hexdigest(),)
    assert trace.baseline is not None


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, "50"])
def test_impossible_constants_are_refused(value):
    with pytest.raises(spa.InputError, match=r"Give a.* number"):
        spa.read(files("table"), speed=value)


def assert_is_the_steered_run(trace, part=slice(None)):
    _, target, position = steered()
    assert trace.kind == "smd"
    assert trace.time_step == pytest.approx(1e-13, rel=1e-6, abs=0)
    assert trace.spring_constant == pytest.approx(1000 * KJ, rel=1e-5)
    assert_allclose(trace.stage, target[part], atol=1e-6)
    assert_allclose(trace.extension, position[part], atol=1e-6)


@pytest.mark.parametrize("kind", samples.MD)
def test_md_formats_are_recognised_by_content(kind):
    (trace,) = spa.read(files(kind))
    assert_is_the_steered_run(trace)
    expected = (310, set()) if kind == "namd" else (300, {"temperature"})
    assert (trace.temperature, trace.source.assumed) == expected


@pytest.mark.parametrize("write", [samples.namd, samples.plumed])
def test_restarts_are_joined_within_and_across_files(write):
    first, second = write(slice(230)), write(slice(200, None))
    for parts in ([first + second], [second, first]):
        (trace,) = spa.read([upload(text, f"out{i}") for i, text in enumerate(parts)])
        assert_is_the_steered_run(trace)


def test_half_a_line_before_a_restart_is_dropped():
    text = samples.plumed(slice(230))[:-20] + "\n" + samples.plumed(slice(200, None))
    assert_is_the_steered_run(spa.read(upload(text))[0])


def test_separate_runs_are_not_joined():
    assert len(spa.read([upload(samples.plumed(), name) for name in "ab"])) == 2
    with pytest.raises(spa.InputError, match="several runs"):
        spa.read(upload(samples.plumed() * 2))


def test_a_gap_between_restarts_is_refused_with_its_line():
    with pytest.raises(spa.InputError, match="gap in time at line 103"):
        spa.read(upload(samples.plumed(slice(100)) + samples.plumed(slice(150, None))))


def test_a_spring_that_is_switched_on_gradually():
    (trace,) = spa.read(upload(samples.plumed(kappa=np.minimum(np.arange(400) * 20, 1000))))
    assert_is_the_steered_run(trace, slice(50, None))


def test_plumed_units_come_from_its_input():
    directives = "UNITS LENGTH=A TIME=fs ENERGY=kcal/mol\npull: MOVINGRESTRAINT ARG=d\n"
    (trace,) = spa.read([upload(samples.plumed(), "COLVAR"), upload(directives, "in.dat")])
    assert trace.spring_constant == pytest.approx(1000 * samples.KCAL / 0.01)
    assert trace.speed == pytest.approx(0.002 / 1e-15)


def test_angles_are_refused():
    text = samples.plumed().replace("\n", "\n#! SET min_d -pi\n", 1)
    with pytest.raises(spa.InputError, match="not a distance"):
        spa.read(upload(text))


def test_namd_lines_alone_need_only_the_speed():
    lines = upload(samples.namd(header=""))
    with pytest.raises(spa.MissingValue) as refusal:
        spa.read(lines)
    assert refusal.value.names == ("speed",)
    assert_is_the_steered_run(spa.read(lines, speed=0.02e12)[0])


def test_colvars_alone_asks_for_its_units_and_time_step():
    with pytest.raises(spa.MappingNeeded) as refusal:
        spa.read(upload(samples.colvars()))
    mapping = refusal.value.suggestion
    for role, unit in {"time": "fs", "stage": "Å", "extension": "Å", "force": "kcal/mol/Å"}.items():
        mapping[role]["unit"] = unit
    mapping["time"]["scale"] = 2
    assert_is_the_steered_run(spa.read(upload(samples.colvars()), columns=mapping)[0])
    (trace,) = spa.read(upload(samples.colvars()), spring_constant=1000 * KJ, sample_rate=1e13)
    assert_is_the_steered_run(trace)


MDP = "integrator = sd\nref_t = 320 320\npull_coord1_k = 1000 ; k\npull_coord1_rate = 0.02\n"


@pytest.mark.parametrize("which", [0, 1])
def test_one_gromacs_file_opens_with_its_mdp_and_not_without(which):
    output = upload(samples.gromacs()[which], "md.xvg")
    (trace,) = spa.read([output, upload(MDP + "pull-coord1-init = 1.5\n", "md.mdp")])
    assert_is_the_steered_run(trace)
    assert trace.temperature == 320
    with pytest.raises(spa.InputError, match=r"only.*\.mdp"):
        spa.read(output)
    rivals = [upload(f"{MDP}pull-coord1-init = {start}\n", f"{start}.mdp") for start in (1, 2)]
    with pytest.raises(spa.InputError, match="only"):
        spa.read([output, *rivals])


def test_gromacs_files_of_different_runs_are_refused():
    time, target, position = steered()
    forces = upload(samples.xvg("force", time, 1000 * (target - position)[::-1]), "pullf.xvg")
    with pytest.raises(spa.InputError, match="different runs"):
        spa.read([files("gromacs")[0], forces])
    with pytest.raises(spa.InputError, match="another run"):
        spa.read([*files("gromacs"), upload(MDP.replace("1000", "500"), "md.mdp")])


def test_a_simulations_spring_constant_cannot_be_changed():
    with pytest.raises(spa.InputError, match="exact"):
        spa.read(files("gromacs"), spring_constant=50)


def test_md_tables_are_used_whole_in_either_direction():
    time, target, position = steered()
    header = "time_ps,target (Å),distance (Å)"
    twice = samples.table(header, *(np.tile(c, 2) for c in (time, 10 * target, 10 * position)))
    for trace in (runs := spa.read(twice, spring_constant=1000 * KJ)):
        assert_is_the_steered_run(trace)
    assert [trace.name for trace in runs] == ["pull #1", "pull #2"]
    back = samples.table(header, time, 10 * target[::-1], 10 * position[::-1])
    assert_is_the_steered_run(spa.read(back, spring_constant=1000 * KJ)[0], slice(None, None, -1))


@pytest.mark.parametrize(("version", "width"), [("0x06120002", 2), ("0x09200000", 4)])
@pytest.mark.parametrize(("hold", "across"), [(700, 1), (0, 2), (333, 2)])
def test_nanoscope_holds_and_volumes(unzeroed, version, width, hold, across):
    (plain,) = spa.read(spa.InputFile("a.001", samples.nanoscope()))
    data = samples.nanoscope(version, width, hold=hold, across=across)
    traces = spa.read(spa.InputFile("a.001", data))
    assert len(traces) == across**2
    for curve, trace in enumerate(traces):
        assert trace.force == pytest.approx(plain.force + 10 * curve, abs=0.05)
        assert trace.time == pytest.approx(plain.time)
