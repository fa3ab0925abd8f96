from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_core.curves import removed_zero
from spa_core.synthetic import CASES, PICOFORCE, Experiment, Sawtooth


def approach_of(recording, seed=0):
    """The same zero, with the drag reversed, in the order in which it would be recorded."""
    settings = recording.settings
    free = Experiment(
        stiffness=0,
        speed=0,
        diffusion_decay=0,
        sample_rate=settings.sample_rate,
        samples=recording.time.size,
    )
    noise = free.simulate(1000 + seed).force
    pressed = 50 * np.minimum(recording.true_stage, 0)
    force = recording.true_zero - recording.settings.drag + pressed + noise
    return recording.stage[::-1], force[::-1]


def zero_misses(recording, trace):
    """The error of the zero under each tooth."""
    miss = removed_zero(trace) - recording.true_zero - recording.settings.drag
    return np.array([miss[tooth.start : tooth.stop].mean() for tooth in spa.find_teeth(trace)])


def test_offsets_go_and_every_sample_stays(titin, curve):
    assert np.array_equal(curve.time, titin.time)
    assert np.abs(zero_misses(titin, curve)).max() < 3
    assert np.abs(curve.stage - titin.true_stage).max() < 0.5
    assert curve.force + removed_zero(curve) == pytest.approx(titin.force)
    assert 0 < curve.baseline.start_time - titin.rupture_times[-1] < 0.003
    assert curve.baseline.drag == pytest.approx(titin.settings.drag, rel=0.3)


@pytest.mark.parametrize("case", CASES)
def test_a_single_zeroed_tooth_is_untouched(case):
    for seed in range(5):
        tooth = CASES[case].simulate(seed)
        trace = spa.prepare_retract(tooth.time, tooth.stage, tooth.force, spring_constant=50)
        assert trace.extension == pytest.approx(tooth.extension, abs=1e-9)
        assert trace.force == pytest.approx(tooth.force, abs=1e-7)
        assert trace.baseline is None


def test_a_well_zeroed_curve_moves_by_no_more_than_its_error(prepare):
    recordings = [Sawtooth().simulate(seed) for seed in range(20)]
    traces = [prepare(recording) for recording in recordings]
    shifts = [np.abs(removed_zero(trace)).max() / trace.baseline.zero_error for trace in traces]
    assert np.mean(np.array(shifts) <= 1) >= 0.9
    for trace, recording in zip(traces, recordings, strict=True):
        assert np.abs(trace.stage - recording.stage).max() < 0.5


@pytest.mark.parametrize("beyond", [100, 200, 350])
def test_a_curve_that_ends_on_a_tooth_is_not_zeroed_on_it(prepare, beyond):
    recording = Sawtooth().simulate(1)
    samples = recording.ruptures[2] + beyond
    trace = prepare(recording, samples)
    assert trace.force == pytest.approx(recording.force[:samples])
    assert "No free baseline" in trace.source.notes[0]


@pytest.mark.parametrize("speed", [400.0, 2000.0])
def test_a_sliver_of_baseline_does_not_move_a_zeroed_curve(prepare, speed):
    for seed in range(25):
        recording = Sawtooth(speed=speed).simulate(seed)
        for rupture in recording.rupture_times[[1, -1]]:
            for beyond in (1, 2, 4):
                trace = prepare(
                    recording, np.searchsorted(recording.time, rupture + beyond / speed)
                )
                assert not removed_zero(trace).any()
                baseline = spa.find_teeth(trace)[0].trace.baseline
                assert baseline is None or baseline.level == 0


def test_a_sliver_of_baseline_still_removes_a_large_offset(prepare, titin):
    trace = prepare(titin, np.searchsorted(titin.time, titin.rupture_times[-1] + 4 / 50))
    assert removed_zero(trace) == pytest.approx(700, abs=15)


def test_the_approach_zeroes_a_curve_that_never_lets_go(prepare, titin):
    samples = titin.ruptures[4] + 300
    trace = prepare(titin, samples, approach=approach_of(titin))
    assert trace.baseline is None
    assert removed_zero(trace) == pytest.approx(titin.true_zero[:samples], abs=3)
    assert [tooth.kind for tooth in spa.find_teeth(trace)][-2:] == ["unfolding", "unbroken"]


def test_a_curve_without_contact_keeps_its_stage(titin):
    part = slice(titin.ruptures[0] + 50, None)
    stage = titin.true_stage[part] + 5
    trace = spa.prepare_retract(titin.time[part], stage, titin.force[part], spring_constant=50)
    assert np.array_equal(trace.stage, stage)
    assert trace.force[-2000:].mean() == pytest.approx(0, abs=2)


@pytest.mark.parametrize("flaws", [{"tilt": 0.1}, {"wander": 30, "wander_period": 270}])
def test_zero_error_is_honest_and_the_approach_shrinks_it(prepare, flaws):
    alone, helped = [], []
    for seed in range(15):
        recording = Sawtooth(force_offset=-400, sample_rate=10_000, **flaws).simulate(seed)
        for rows, approach in ((alone, None), (helped, approach_of(recording, seed))):
            trace = prepare(recording, approach=approach)
            rows += [(miss, trace.baseline.zero_error) for miss in zero_misses(recording, trace)]
    for miss, stated in (np.transpose(alone), np.transpose(helped)):
        assert 0.2 < np.sqrt(np.mean(miss**2) / np.mean(stated**2)) < 1.3
    assert np.sqrt(np.mean(np.array(helped)[:, 0] ** 2)) < 3


def test_an_approach_that_disagrees_is_ignored(prepare):
    recording = Sawtooth(force_offset=100, free_travel=400).simulate(2)
    stage, force = approach_of(recording)
    trace = prepare(recording, approach=(stage, force + 30 * np.sin(stage / 50)))
    assert np.abs(zero_misses(recording, trace)).max() < 4


def test_following_the_wander_leaves_the_thermal_motion(prepare):
    recording = Sawtooth(wander=40, tilt=0.1, speed=2000, free_travel=600).simulate(3)
    free = slice(recording.ruptures[-1] + 50, None)
    truth = (recording.force - recording.true_zero)[free].var()
    assert prepare(recording).force[free].var() == pytest.approx(truth, rel=0.02)


def test_bad_input_is_refused_by_name(titin):
    with pytest.raises(spa.InputError, match=r"broken.*force has no finite value.* at sample 8"):
        spa.prepare_retract(
            titin.time,
            titin.stage,
            np.where(np.arange(titin.time.size) == 7, np.nan, titin.force),
            spring_constant=50,
            name="broken",
        )


@given(st.data())
def test_any_part_of_any_curve_gives_ordered_teeth(data):
    settings = Sawtooth(
        domains=2,
        sample_rate=data.draw(st.sampled_from([300, 2000, 10_000])),
        adhesion=data.draw(st.sampled_from([0, 600])),
    )
    recording = settings.simulate(data.draw(st.integers(0, 99)))
    start = data.draw(st.integers(0, recording.time.size - 2))
    part = slice(start, data.draw(st.integers(start + 2, recording.time.size)))
    force = recording.force[part] * data.draw(st.sampled_from([1, -1, 0, 1e3]))
    trace = spa.prepare_retract(
        recording.time[part], recording.stage[part], force, spring_constant=50
    )
    for candidate in (trace, replace(trace, baseline=None)):
        teeth = spa.find_teeth(candidate)
        ends = [end for tooth in teeth for end in (tooth.start, tooth.stop)]
        assert ends == sorted(ends)
        assert all(np.isfinite(tooth.peak_force) for tooth in teeth)
        assert spa.curve_status(teeth).message


@pytest.mark.parametrize("kept", [0, 1, None], ids=["to the first tooth", "to the second", "all"])
def test_a_remedy_picks_neither_the_surface_nor_the_baseline(kept):
    curve = PICOFORCE.simulate(0)
    curve = spa.prepare_retract(
        curve.time, curve.stage, curve.force, spring_constant=PICOFORCE.spring_constant
    )
    teeth = [tooth for tooth in spa.find_teeth(curve) if tooth.kind != "adhesion"]
    findings = spa.assess(spa.fit(curve[: None if kept is None else teeth[kept].stop])).findings
    ranges = [f.remedy.time_range for f in findings if f.remedy and f.remedy.time_range]
    assert ranges
    for start, end in ranges:
        assert curve.between(start, end).stage.min() > -1
        assert end <= curve.baseline.start_time
