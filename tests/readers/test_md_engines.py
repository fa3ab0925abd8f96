"""Real runs with options from the engines' manuals: each is read right or refused."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers.md_runs import changed, read, run
from tests.readers.samples import KCAL, KJ

pytestmark = pytest.mark.filterwarnings("error")


def table(text):
    return np.loadtxt(io.StringIO(text), comments=("#", "@")).T


@pytest.mark.parametrize("without", ["nothing", "pullx", "pullf", "mdp"])
@pytest.mark.parametrize(
    ("name", "stiffness"),
    [
        *((name, 1000) for name in ("plain", "start_init", "tinit", "tinit_nostart", "initstep")),
        *((name, 1000) for name in ("reverse", "direction_neg", "bd", "two", "two_none", "kBoff")),
        ("kBhalf", 2000),
        ("kBstate", 1500),
    ],
)
def test_gromacs_gives_the_force_that_it_recorded(name, stiffness, without):
    trace = read(run(f"gromacs/{name}", [without]))[0]
    assert trace.spring_constant == pytest.approx(stiffness * KJ, rel=1e-4)
    assert_allclose(trace.force, table(run(f"gromacs/{name}")["md_pullf.xvg"])[1] * KJ, atol=0.05)
    assert trace.temperature == (300 if without == "mdp" else 310)


@pytest.mark.parametrize("name", ["favg", "xavg", "favg_strides", "favg_none", "noappend"])
def test_gromacs_output_options_leave_the_pull_as_it_is(name):
    (trace,), (plain,) = read(run(f"gromacs/{name}")), read(run("gromacs/plain"))
    assert not trace.source.averaged
    assert_allclose(trace.force, plain.force, atol=0.05)
    assert_allclose(trace.extension, plain.extension, atol=1e-4)


@pytest.mark.parametrize("name", ["favg", "xavg"])
def test_one_averaged_file_without_the_mdp_asks_and_checks_the_answer(name):
    files = run(f"gromacs/{name}", ["mdp"])
    with pytest.raises(spa.MissingValue) as question:
        read(files)
    assert question.value.names == ("spring_constant", "speed")
    (trace,) = read(files, spring_constant=1000 * KJ, speed=5e10)
    assert_allclose(trace.force, read(run("gromacs/plain"))[0].force, atol=0.05)
    assert trace.sample_rate == pytest.approx(2e13)
    with pytest.raises(spa.InputError, match="own work"):
        read(files, spring_constant=1200 * KJ, speed=5e10)


def test_averaged_positions_alone_give_the_averaged_force():
    (trace,) = read(run("gromacs/bothavg", ["pullf"]))
    recorded = table(run("gromacs/bothavg")["md_pullf.xvg"])[1]
    assert_allclose(trace.force[1:], recorded[1:] * KJ, atol=0.05)


SAME_PULL = {
    "plumed": "plain bias bare units units_num include hartree end block nolabel tinit_bare "
    "two_bias regex twofiles backup restart",
    "colvars": "plain bare force width case unnamed longname twobias vec_beside noappend",
}


@pytest.mark.parametrize(
    "name", [f"{engine}/{name}" for engine, names in SAME_PULL.items() for name in names.split()]
)
def test_one_pull_in_many_spellings(name):
    (trace,) = read(run(name))
    _, _, force, _, centre, work = table(run("colvars/plain")["md.colvars.traj"])
    assert trace.spring_constant == pytest.approx(1000 * KJ, rel=1e-5)
    assert (trace.sample_rate, trace.temperature) == pytest.approx((2e13, 310))
    assert_allclose(trace.stage, centre, atol=1e-5)
    assert trace.work[-1] == pytest.approx(work[-1] * KJ, rel=0.005)
    if "two" not in name:  # a second restraint changes the trajectory
        assert_allclose(trace.force, force * KJ, atol=0.05)


@pytest.mark.parametrize(
    ("name", "stage", "rate"),
    [
        *((f"plumed/{n}", (1, 1.5), 2e13) for n in ("fmt", "ramp_cntr", "component", "combine")),
        *((f"colvars/{n}", (1, 1.5), 2e13) for n in ("short", "mts", "two")),
        ("plumed/initstep_bias", (1.1, 1.5), 2e13),
        ("colvars/initstep", (1.1, 1.5), 2e13),
        ("colvars/initstep_bare", (1.1, 1.5), 2e13),
        ("colvars/defaultdt", (1, 1.5), 4e13),
    ],
)
def test_other_schedules_and_variables(name, stage, rate):
    trace = read(run(name))[-1]
    assert (trace.spring_constant, trace.sample_rate) == pytest.approx((1000 * KJ, rate))
    assert trace.stage[[0, -1]] == pytest.approx(stage)


@pytest.mark.parametrize(
    ("name", "rate", "kelvin"),
    [
        *((n, 5e13, 310) for n in ("plain", "title", "comment", "twice", "weight", "groups")),
        *((n, 5e13, 310) for n in ("lcod", "second")),
        ("defaultdt", 1e14, 300),
        ("held", 5e13, 350),
    ],
)
def test_amber_gives_the_force_that_it_recorded(name, rate, kelvin):
    (trace,) = read(files := run(f"amber/{name}"))
    assert_allclose(trace.force, table(files["dist_vs_t"])[2, 1:] * KCAL * 10, atol=0.05)
    assert (trace.sample_rate, trace.temperature) == pytest.approx((rate, kelvin))
    assert not trace.source.assumed


@pytest.mark.parametrize("name", ["smd_plain", "smd_both", "plumed"])
def test_amber_steers_in_other_ways(name):
    (trace,) = read(run(f"amber/{name}"))
    assert (trace.spring_constant, trace.temperature) == pytest.approx((1000 * KCAL, 310))
    assert trace.speed == pytest.approx(0.2 / 4e-12)


REFUSED = {
    "not a distance": "plumed/scaled plumed/square plumed/custom plumed/coordination colvars/exp "
    "colvars/coordnum colvars/vec amber/angle amber/torsion amber/natural amber/smd_angle "
    "amber/smd_cos",
    "two-sided spring on a distance": "gromacs/constforce gromacs/flat "
    "gromacs/dihedral gromacs/transformation",
    "constant changes": "gromacs/kBgrow plumed/growing colvars/changek amber/smd_harm",
    "one-sided": "plumed/upper plumed/lower",
    "natural": "plumed/natural",
    "in jumps": "colvars/stages",
    "one harmonic": "colvars/linear",
    "fictitious": "colvars/extended",
    "300 K and 400 K": "gromacs/anneal amber/ramp",
}


@pytest.mark.parametrize(
    ("name", "cause"), [(name, cause) for cause, names in REFUSED.items() for name in names.split()]
)
def test_what_the_model_cannot_take_is_refused(name, cause):
    with pytest.raises(spa.InputError, match=cause):
        read(run(name))


@pytest.mark.parametrize(
    ("name", "without", "cause"),
    [
        ("plumed/upper", "plumed.dat", "own energy"),
        ("plumed/lower", "plumed.dat", "own energy"),
        ("plumed/include", "units.inc", "includes units.inc"),
        ("colvars/stages", "smd.colvars", "in jumps"),
        ("colvars/extended", "smd.colvars", "fictitious"),
        ("colvars/mts", "smd.colvars", "own work"),
        ("colvars/initstep_bare", "state", "nothing shows where"),
        ("gromacs/with_angle", "mdp", "only the .mdp tells which"),
    ],
)
def test_what_cannot_be_told_without_a_file_is_refused(name, without, cause):
    with pytest.raises(spa.InputError, match=cause):
        read(run(name, [without]))


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("plumed/walls", "Another bias"),
        ("colvars/walls", "Another bias"),
        ("gromacs/with_angle", "left out"),
        ("amber/smd_both", "left out"),
        ("amber/nve", "no thermostat"),
    ],
)
def test_notes(name, note):
    (trace,) = read(run(name))
    assert note in " ".join(trace.source.notes)


def test_an_uncoupled_group_has_no_say_in_the_temperature():
    assert read(run("gromacs/uncoupled"))[0].temperature == 320


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "cause"),
    [
        ("gromacs/plain", "md.mdp", "rate = 0.05", "rate = 0.04", "another run"),
        ("gromacs/favg", "md.mdp", "k = 1000", "k = 1100", "own work"),
        ("gromacs/xavg", "md.mdp", "rate = 0.05", "rate = 0.045", "own work"),
        ("plumed/plain", "plumed.dat", "KAPPA0=1000", "KAPPA0=900", "r.d_kappa is 1000"),
        ("plumed/plain", "plumed.dat", "AT1=1.5", "AT1=1.6", "r.d_cntr is 1.5"),
        ("plumed/bias", "plumed.dat", "KAPPA0=1000", "KAPPA0=950", "own energy"),
        ("plumed/bias", "plumed.dat", "STEP1=5000", "STEP1=5500", "own energy"),
        ("colvars/force", "smd.colvars", "Constant 1000", "Constant 950", "own force"),
        ("colvars/short", "smd.colvars", "Constant 1000", "Constant 900", "own work"),
        ("colvars/twobias", "smd.colvars", "Constant 1000", "Constant 950", "own energy"),
        ("amber/plain", "md.in", "istep1=10", "istep1=20", "target moves"),
        ("amber/smd_plain", "cv.in", "harm=10.", "harm=20.", "first spring constant"),
    ],
)
def test_an_input_that_the_engines_record_contradicts_is_refused(name, file, old, new, cause):
    with pytest.raises(spa.InputError, match=cause):
        read(changed(run(name), file, old, new))
