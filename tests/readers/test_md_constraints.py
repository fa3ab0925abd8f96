"""GROMACS pulls without a spring.

In the runs named `held_*`, a constraint stretches a bond of 500 kJ/mol/nm² from its rest at 1 nm to
1.5 nm, with no thermostat. So the force and the work are known without GROMACS.
"""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers.md_runs import changed, read, run, uploads
from tests.readers.samples import KJ

pytestmark = pytest.mark.filterwarnings("error")
BOND_ENERGY = 500 * 0.5**2 / 2 * KJ


def check_bond(trace, first, last):
    assert isinstance(trace, spa.SpringlessTrace)
    assert (trace.origin, len(trace)) == ("simulation", 201)
    assert trace.stage[[0, -1]] == pytest.approx([first, last], abs=2e-4)
    # The first row also sets the beads moving. Single precision leaves about 1 pN of noise.
    stretch = trace.stage - min(first, last)
    assert_allclose(trace.force[1:], 500 * KJ * stretch[1:], atol=5)
    assert trace.work[-1] == pytest.approx(np.sign(last - first) * BOND_ENERGY, rel=0.01)


@pytest.mark.parametrize("without", ["nothing", "pullx", "mdp"])
@pytest.mark.parametrize("name", ["plain", "restart", "averaged", "bare", "direction"])
def test_a_constraint_gives_the_bonds_force(name, without):
    (trace,) = read(run(f"gromacs/held_{name}", [without]))
    check_bond(trace, 1, 1.5)
    assert trace.source.averaged == (name == "averaged")


@pytest.mark.parametrize("without", ["nothing", "mdp"])
def test_a_reverse_constraint_gets_the_work_back(without):
    check_bond(read(run("gromacs/held_reverse", [without]))[0], 1.5, 1)


def test_without_a_start_both_directions_share_their_positions():
    (reverse,) = read(run("gromacs/held_reverse", ["pullx"]))
    check_bond(reverse, 0.5, 0)
    assert "lower end" in " ".join(reverse.source.notes)
    check_bond(read(run("gromacs/held_reverse", ["pullx", "mdp"]), speed=-5e10)[0], 0.5, 0)
    check_bond(read(run("gromacs/held_plain", ["pullx", "mdp"]), speed=5e10)[0], 0, 0.5)


def test_each_moving_coordinate_gives_a_trace_of_its_own_kind():
    for without in ("nothing", "pullx", "mdp"):
        held, sprung = read(run("gromacs/held_two", [without]))
        check_bond(held, 1, 1.5)
        assert (sprung.name, sprung.spring_constant) == ("md #2", pytest.approx(1000 * KJ, 1e-3))
        (trace,) = read(run("gromacs/held_still", [without]))
        check_bond(trace, 1, 1.5)
        assert "left out" in " ".join(trace.source.notes)


def test_the_temperature_is_the_thermostats():
    (trace,) = read(run("gromacs/constraint"))
    assert (trace.temperature, trace.source.assumed) == (310, frozenset())


@pytest.mark.parametrize("name", ["held_bare", "plain"])
def test_forces_alone_ask_for_the_speed(name):
    files = run(f"gromacs/{name}", ["pullx", "mdp"])
    for answer in ({}, {"sample_rate": 2e13}):
        with pytest.raises(spa.MissingValue, match="Give speed and temperature") as question:
            read(files, **answer)
        assert question.value.names == ("speed", "temperature")
    (trace,), (whole,) = read(files, speed=5e10, temperature=280), read(run(f"gromacs/{name}"))
    assert isinstance(trace, spa.SpringlessTrace)
    assert_allclose(trace.work, whole.work, atol=0.01)
    assert (trace.temperature, trace.source.assumed) == (280, frozenset())
    assert read(files, speed=5e10)[0].source.assumed == {"temperature"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (run("gromacs/held_plain", ["pullf"]), "together with its pullf"),
        (run("gromacs/held_two", ["pullx", "mdp"]), "several coordinates"),
        (run("gromacs/constforce", ["pullx", "mdp"]), "force never changes"),
        (changed(run("gromacs/held_plain"), "md.mdp", "= 0.05", "= 0.04"), "another run"),
        (changed(run("gromacs/held_plain"), "md.mdp", "init = 1", "init = 2"), "another run"),
        (changed(run("gromacs/held_plain"), "md.mdp", "constraint", "umbrella"), "another run"),
        (changed(run("gromacs/plain"), "md.mdp", "umbrella", "constraint"), "another run"),
    ],
)
def test_refusals(files, cause):
    with pytest.raises(spa.InputError, match=cause):
        read(files, speed=5e10)


def test_the_rate_multiplies_the_time_itself():
    check_bond(read(run("gromacs/held_tinit", ["pullx"]))[0], 1, 1.5)


def test_a_result_beside_the_pulls_is_passed_over_but_a_pull_is_not():
    def arrays(name, **columns):
        np.savez(stream := io.BytesIO(), **columns)
        return spa.InputFile(name, stream.getvalue())

    x = np.arange(50.0)
    files = [arrays("result.npz", x=x, dG=x), arrays("pull.npz", stage_nm=x, force_pN=x)]
    groups = spa.group_files([*uploads(run("gromacs/held_plain")), *files])
    assert [group[0].name for group in groups] == ["md_pullf.xvg", "pull.npz"]


def test_corrections_move_the_recorded_force():
    (trace,) = read(run("gromacs/held_plain"))
    moved = spa.CurveEdits(force_offset=5, contact=1).apply(trace)
    assert_allclose([moved.force, moved.extension], [trace.force - 5, trace.stage - 1])


def test_public_pulls_give_the_mean_work_that_dctmd_stored(shared_data):
    folder = shared_data / "public/constraint"
    traces = spa.read(folder, speed=1e9, temperature=300)
    stored = np.load(next(folder.glob("*.npz")))
    assert len(traces) == 18
    assert_allclose(traces[0].stage, stored["x"], atol=1e-9)
    assert_allclose(np.mean([t.work for t in traces], axis=0) / KJ, stored["Wmean"], atol=1e-3)
