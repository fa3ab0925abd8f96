"""What a tweezers file's signals do and do not tell: direction, stiffness and thermal motion."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import spa_core as spa
from spa_core.synthetic import Tweezers
from tests.readers.test_bluelake import export
from tests.readers.test_trap_tables import RUN, assert_sweeps, rows_of, table
from tests.readers.tethers import DIFFUSION, KT, cycles

FAST = cycles(1, rate=20_000, pause=0.01)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(4))
def test_a_break_in_a_pause_does_not_turn_the_file_round(seed, sign):
    run = cycles(4, pause=0.6, seed=seed)
    noise = np.random.default_rng(seed).normal(0, 0.7, run.time.size)
    force = np.where(run.time > run.ramps[4][1] + 0.15 * seed + 0.1, noise, run.force)
    traces = spa.read(table("time_s,trap_nm,force_pN", run.time, sign * run.trap, force))
    assert_allclose(traces[0].stage, run.trap[rows_of(traces[0])], atol=1e-4)


@pytest.mark.parametrize("heading", ["Force 2x (pN)", "Force 1x (pN)", "Trap 2 force (pN)"])
def test_one_force_of_two_traps_gives_no_diffusion(heading):
    file = table(f"time_s,trap_nm,{heading}", RUN.time, RUN.trap, RUN.force)
    traces = spa.read(file, spring_constant=0.15)
    assert_sweeps(traces, RUN)
    with pytest.raises(spa.InputError, match="no σ², since it has the force on only one bead"):
        spa.fit(traces[0])


@pytest.mark.parametrize("share", [0.25, 0.5, 0.6])
def test_the_fluctuations_weigh_two_traps(share):
    common = np.random.default_rng(1).normal(
        0, np.sqrt(KT * 0.15 / share / (1 - share)), RUN.time.size
    )
    forces = RUN.force + (1 - share) * common, share * common - RUN.force
    header = "Time (s),Trap position 1X (nm),Force 1x (pN),Force 2x (pN),Distance 1 (nm)"
    trace = spa.read(table(header, RUN.time, RUN.trap, *forces, RUN.extension))[0]
    assert np.std(trace.force - RUN.force[rows_of(trace)]) < 0.025 * common.std()
    assert_allclose(trace.stage, RUN.trap[rows_of(trace)], atol=1e-4)


def test_a_cameras_distance_leaves_the_fast_motion_to_the_force():
    times, frames = (v.reshape(-1, 200).mean(axis=1) for v in (FAST.time, FAST.extension))
    frames = frames + np.random.default_rng(0).normal(0, 1, frames.size)
    distance = np.interp(FAST.time, times, frames)
    file = table("time_s,extension_nm,force_pN", FAST.time, distance, FAST.force)
    traces = spa.read(file, spring_constant=0.15)
    assert len(traces) == 2
    for trace in traces:
        assert np.std(trace.extension - FAST.extension[rows_of(trace, 20_000)]) < 0.4


def slow_camera(tweezers, frame_rate):
    run, each = tweezers.simulate(), round(tweezers.sample_rate / frame_rate)
    times, frames = (
        v[: v.size // each * each].reshape(-1, each).mean(axis=1) for v in (run.time, run.distance)
    )
    frames = frames + np.random.default_rng(0).normal(0, 1, frames.size)
    distance = np.interp(run.time, times, frames)
    return table("Time (s),Distance (nm),Force (pN)", run.time, distance, run.force)


@pytest.mark.parametrize("frame_rate", [15, 30, 100])
@pytest.mark.parametrize("stiffness", [None, 0.125])
def test_a_slow_camera_does_not_shorten_the_rips(frame_rate, stiffness):
    tweezers = Tweezers(cycles=5, sample_rate=2000)
    traces = spa.read(slow_camera(tweezers, frame_rate), spring_constant=stiffness)
    rips = [rip for trace in traces for rip in spa.find_rips(trace).rips]
    true = [np.diff([tweezers.separation(n, rip.mean_force) for n in (0, 1)])[0] for rip in rips]
    assert len(rips) >= 10
    assert np.median(np.abs([rip.gap for rip in rips]) / true) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("changes", [{"unevenness": 0.25}, {"speed": 500, "cycles": 1}])
def test_noise_on_the_force_does_not_make_the_distance_a_cameras(changes):
    run = Tweezers(**{"cycles": 4, "sample_rate": 2000, **changes}).simulate()
    force = run.force + np.random.default_rng(0).normal(0, 0.4, run.force.size)
    for trace in spa.read(
        table("Time (s),Distance (nm),Force (pN)", run.time, run.distance, force)
    ):
        assert_allclose(trace.stage, run.distance[rows_of(trace, 2000)], atol=1e-4)


def test_pauses_behind_a_slow_camera_make_no_rips():
    tweezers = Tweezers(cycles=3, sample_rate=1000, pause=0.3)
    rips = [rip for t in spa.read(slow_camera(tweezers, 30)) for rip in spa.find_rips(t).rips]
    assert 6 <= len(rips) <= len(tweezers.simulate().jumps)


def test_a_fast_camera_without_rips_needs_no_stiffness():
    assert len(spa.read(slow_camera(Tweezers(cycles=2, sample_rate=2000, forces=(2, 9)), 200))) == 4


def test_a_slack_tether_is_not_taken_for_a_broken_one():
    time = np.arange(8000) / 1000
    trap = np.interp(time, range(0, 9, 2), [850, 600, 720, 600, 850])
    force = np.interp(trap, [600, 720, 850], [0.3, 0.6, 16])
    force += np.random.default_rng(0).normal(0, 0.3, time.size)
    traces = spa.read(table("time_s,trap_nm,force_pN", time, trap, force))
    assert all(np.ptp(trace.force) > 10 for trace in traces)


def test_too_few_frames_need_the_stiffness():
    with pytest.raises(spa.MissingValue, match="much slower than its force"):
        spa.read(slow_camera(Tweezers(cycles=1, sample_rate=2000, speed=200), 15))


def test_a_smoothed_bluelake_force_gives_no_diffusion():
    def reason(numerator, denominator, **options):
        start = FAST.force[0]
        force = start + signal.lfilter(numerator, denominator, FAST.force - start)
        file = export(FAST._replace(force=force), shares=(1,), **options)
        return spa.read(file)[0].source.altered_noise

    assert reason([1], [1], diffusion=DIFFUSION) == ""
    assert "smoothing" in reason(np.ones(7), 7)
    assert "smoothing" in reason([0.1], [1, -0.9], diffusion=DIFFUSION)


@pytest.mark.parametrize("line", ["# Trap stiffness: 0.15 pN/nm", "# kappa (pN/nm): 0.15"])
def test_a_stated_stiffness_is_used_unless_it_may_be_one_traps_of_two(line):
    def first(force):
        header = f"{line}\nTime (s),Mirror position (nm),{force} (pN)"
        return spa.read(table(header, RUN.time, RUN.trap, RUN.force))[0]

    assert first("Force").spring_constant == pytest.approx(0.15)
    assert isinstance(first("Force 2x"), spa.SpringlessTrace)


def test_a_constant_column_gives_the_stiffness():
    header = "time_s,trap_nm,force_pN,Trap stiffness (pN/nm)"
    file = table(header, RUN.time, RUN.trap, RUN.force, 0 * RUN.time + 0.15)
    assert spa.read(file)[0].spring_constant == pytest.approx(0.15)
