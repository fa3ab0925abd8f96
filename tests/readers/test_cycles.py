"""Signs, sweeps and clocks that have to be read from the shape of the curve."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from spa_core.synthetic import CASES
from tests.readers.samples import RATE, SPEED, K, approach, retract, table

pytestmark = pytest.mark.usefixtures("unzeroed")


def cycles(count, pause=0, **settings):
    """Approach, pause and retract, `count` times over; also the retracts' forces."""
    stages, forces, truths = [], [], []
    for seed in range(count):
        _, stage, force = retract(seed, **settings)
        stage, force = stage[:1100], force[:1100]
        way_in, bend = approach(stage, seed)
        stages += [way_in, np.full(pause, stage[0]), stage]
        forces += [bend, np.resize(bend[-1] + bend[:50], pause), force]
        truths.append(force)
    return np.concatenate(stages), np.concatenate(forces), truths


def assert_holds(trace, force, slack):
    """The trace is that retract, give or take a few samples at its ends."""
    shift = int(np.argmin(np.abs(trace.force - force[500]))) - 500
    assert abs(shift) <= slack
    assert abs(len(trace) - force.size) <= 2 * slack
    assert_allclose(trace.force[50 + shift : 1000 + shift], force[50:1000], atol=1e-4)


@pytest.mark.parametrize("position", ["stage", "separation"])
@pytest.mark.parametrize("position_sign", [1, -1])
@pytest.mark.parametrize("force_sign", [1, -1])
@pytest.mark.parametrize(("count", "pause"), [(1, 0), (1, 700), (4, 100)])
def test_cycles_are_split_whatever_the_signs(position, position_sign, force_sign, count, pause):
    stage, force, truths = cycles(count, pause)
    values = stage if position == "stage" else stage - force / K
    file = table(f"{position}_nm,force_pN", 900 + position_sign * values, force_sign * force)
    traces = spa.read(file, spring_constant=K, speed=SPEED)
    assert len(traces) == count
    for trace, truth in zip(traces, truths, strict=True):
        assert_holds(trace, truth, slack=3)
        assert trace.sample_rate == pytest.approx(RATE, rel=1e-3)


def test_cycles_with_a_noisy_stage_and_a_clock_that_restarts(unzeroed):
    stage, force, truths = cycles(3)
    stage = stage + np.random.default_rng(0).normal(0, 0.45, stage.size)
    time = np.arange(stage.size) % 1100 / RATE
    traces = spa.read(table("time_s,stage_nm,force_pN", time, stage, force), spring_constant=K)
    assert [trace.name for trace in traces] == ["pull #1", "pull #2", "pull #3"]
    for trace, truth in zip(traces, truths, strict=True):
        assert_holds(trace, truth, slack=0)
    assert [stage.size for stage, _ in unzeroed] == [1100] * 3


def test_retracts_one_after_another():
    pulls = [retract(seed) for seed in range(3)]
    _, stage, force = map(np.concatenate, zip(*pulls, strict=True))
    traces = spa.read(table("stage_nm,force_pN", stage, force), spring_constant=K, sample_rate=RATE)
    for trace, (_, _, truth) in zip(traces, pulls, strict=True):
        assert_allclose(trace.force, truth, atol=1e-4)


def test_an_unrecorded_pause_at_the_surface():
    stage, force, (truth,) = cycles(1)
    time = np.arange(stage.size) / RATE + (np.arange(stage.size) >= 1100)
    (trace,) = spa.read(table("time_s,stage_nm,force_pN", time, stage, force), spring_constant=K)
    assert_holds(trace, truth, slack=1)


def test_force_against_extension_needs_k_and_a_clock():
    _, stage, force = retract()
    file = table("Extension (nm),Force (pN)", stage - force / K, force)
    with pytest.raises(spa.MissingValue) as refusal:
        spa.read(file, spring_constant=K)
    assert refusal.value.names == ("speed",)
    for clock in ({"speed": SPEED}, {"sample_rate": RATE}):
        (trace,) = spa.read(file, spring_constant=K, **clock)
        assert_allclose(trace.stage, stage, atol=1e-5)
        assert trace.sample_rate == pytest.approx(RATE)


@pytest.mark.parametrize("position", ["stage", "extension"])
def test_rows_sorted_by_distance_are_refused_without_a_time_column(position):
    _, stage, force = retract(stage_noise_sd=0.45) if position == "stage" else retract()
    values = stage if position == "stage" else stage - force / K
    order = np.argsort(values)
    file = table(f"{position}_nm,force_pN", values[order], force[order])
    with pytest.raises(spa.InputError, match="sorted"):
        spa.read(file, spring_constant=K, speed=SPEED)


def test_missing_rows_show_without_a_time_column():
    _, stage, force = (np.delete(column, np.s_[600:640]) for column in retract())
    with pytest.raises(spa.InputError, match=r"jumps at line 602\b"):
        spa.read(
            table("extension_nm,force_pN", stage - force / K, force), spring_constant=K, speed=1
        )


def test_a_single_tooth_without_contact_is_taken_as_it_is():
    truth = CASES["A"].simulate(0)
    header = "time_s,stage_nm,force_pN"
    (trace,) = spa.read(table(header, truth.time, truth.stage, truth.force), spring_constant=K)
    assert_allclose(trace.force, truth.force, atol=1e-5)
    with pytest.raises(spa.MappingNeeded, match="tension is positive") as refusal:
        spa.read(table(header, truth.time, truth.stage, -truth.force), spring_constant=K)
    assert refusal.value.suggestion["force"]["sign"] == -1


def test_an_approach_is_not_taken_for_a_pull():
    stage, force = approach(retract()[1])
    with pytest.raises(spa.MappingNeeded, match="approach"):
        spa.read(table("stage_nm,force_pN", stage, -force), spring_constant=K, speed=SPEED)


def test_a_retract_stored_last_row_first():
    _, stage, force = retract()
    file = table("stage_nm,force_pN", stage[::-1], force[::-1])
    with pytest.raises(spa.MappingNeeded, match="reverse"):
        spa.read(file, spring_constant=K, speed=SPEED)
    (trace,) = spa.read(file, spring_constant=K, speed=SPEED, columns={"reverse": True})
    assert_allclose(trace.force, force, atol=1e-5)


def test_stretching_and_relaxing_a_tether_is_asked_about():
    truth = CASES["A"].simulate(0)
    stage, force = (np.append(column, column[::-1]) for column in (truth.stage, truth.force))
    file = table("stage_nm,force_pN", stage, force)
    with pytest.raises(spa.MappingNeeded, match="away from the surface") as refusal:
        spa.read(file, spring_constant=K, speed=50)
    (trace,) = spa.read(file, spring_constant=K, speed=50, columns=refusal.value.suggestion)
    assert_allclose(trace.force, truth.force, atol=1e-5)
