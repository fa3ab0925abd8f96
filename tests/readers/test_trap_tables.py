"""Tables from optical tweezers: told from their data, cut into sweeps, and otherwise left alone."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import spa_core as spa
from tests.readers import samples
from tests.readers.tethers import DIFFUSION, cycles, held, tension_at

RUN = cycles()


def table(header, *columns, name="run.csv", delimiter=","):
    stream = io.BytesIO()
    np.savetxt(stream, np.column_stack(columns), "%.6f", delimiter, header=header, comments="")
    return spa.InputFile(name, stream.getvalue())


def assert_sweeps(traces, run, *, slack=0.06, rate=1.0):
    assert [np.sign(trace.speed) for trace in traces] == [1, -1] * (len(run.ramps) // 2)
    assert {trace.origin for trace in traces} == {"tweezers"}
    ends = np.array([trace.time[[0, -1]] for trace in traces]) / rate
    assert_allclose(ends, run.ramps, atol=slack)


def rows_of(trace, rate=1000):
    return np.rint(trace.time * rate).astype(int)


def test_the_potato_export_keeps_its_forces(shared_data):
    path = shared_data / "public/tweezers/potato_short_intermediate.csv"
    force, distance = np.loadtxt(path, delimiter=",").T
    with pytest.warns(UserWarning, match="column 1 was taken for a force in pN.*in µm"):
        (trace,) = spa.read(path)
    assert isinstance(trace, spa.SpringlessTrace)
    assert (trace.origin, trace.has_clock, trace.baseline) == ("tweezers", False, None)
    assert np.isnan(trace.sample_rate)
    assert_allclose(trace.time[[0, -1]], [4800, 52_700], atol=1000)
    assert_allclose(trace.force, force[rows_of(trace, 1)])
    assert_allclose(trace.stage, 1e3 * distance[rows_of(trace, 1)])
    with pytest.raises(spa.InputError, match="no σ², since smoothing"):
        spa.fit(trace)


@pytest.mark.parametrize("position", ["trap_nm", "stage_nm", "extension_nm"])
def test_cycles_keep_their_times_positions_and_forces(position):
    values = RUN.extension if position == "extension_nm" else RUN.trap
    file = table(f"time_s,{position},force_pN", RUN.time, values, RUN.force)
    traces = spa.read(file, spring_constant=0.15)
    assert_sweeps(traces, RUN)
    assert [trace.name for trace in traces] == [f"run #{n}" for n in range(1, 7)]
    for trace in traces:
        assert_allclose(trace.force, RUN.force[rows_of(trace)], atol=1e-5)
        assert_allclose(trace.stage, RUN.trap[rows_of(trace)], atol=1e-4)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    beads=st.booleans(),
    hops=st.booleans(),
    pause=st.sampled_from([0.001, 0.3, 3]),
    stiffness=st.sampled_from([0.1, 0.15, 0.4]),
    sign=st.sampled_from([1, -1]),
)
def test_a_distance_is_the_traps_or_the_beads_as_its_shape_shows(
    seed, beads, hops, pause, stiffness, sign
):
    run = cycles(2, rate=500, pause=pause, hops=hops, stiffness=stiffness, seed=seed)
    distance = sign * (run.extension if beads else run.trap) / 1e3
    file = table("Time (s),Distance (um),Force (pN)", run.time, distance, sign * run.force)
    assert_sweeps(spa.read(file), run, slack=0.1)
    for trace in spa.read(file, spring_constant=stiffness):
        assert_allclose(trace.stage, run.trap[rows_of(trace, 500)], atol=0.01)


def test_fifty_cycles_are_not_taken_for_a_still_trap():
    run = cycles(50, rate=200, pause=1e-9)
    assert_sweeps(spa.read(table("time_s,trap_nm,force_pN", run.time, run.trap, run.force)), run)


@pytest.mark.parametrize("other", ["Force 1y", "Force 2x"])
def test_the_force_along_the_tether_is_found_among_those_of_each_trap(other):
    shared = np.random.default_rng(0).normal(0, 0.3, RUN.time.size)
    first, second = (
        (RUN.force, shared) if "y" in other else (RUN.force + shared, shared - RUN.force)
    )
    header = f"time (s),Distance 1 (um),Force 1x (pN),{other} (pN)"
    trace = spa.read(table(header, RUN.time, RUN.trap / 1e3, first, second))[1]
    assert_allclose(trace.force, RUN.force[rows_of(trace)], atol=1e-5)


def test_small_cycles_count_beside_large_ones():
    time = np.arange(8000) / 1000
    trap = np.interp(time, [0, 2, 4, 6, 8], [720, 1200, 720, 820, 720])
    force = tension_at(trap, trap > 785, 0.15) + np.random.default_rng(0).normal(0, 0.3, time.size)
    traces = spa.read(table("time_s,trap_nm,force_pN", time, trap, force))
    assert [trace.time[0] for trace in traces] == pytest.approx([0, 2, 4, 6], abs=0.01)


def test_a_narrow_ramp_is_no_clamp_although_the_open_hairpin_pulls_less():
    run = cycles(span=(770, 805))
    file = table("time_s,extension_nm,force_pN", run.time, run.extension, run.force)
    assert_sweeps(spa.read(file), run)


@pytest.mark.parametrize("header", ["time,distance,force", "t,x,f", ""])
def test_a_time_without_a_unit_is_left_out_until_it_is_given_one(header):
    file = table(header, RUN.time, RUN.trap, RUN.force)
    with pytest.warns(UserWarning, match="Not all units"):
        traces = spa.read(file)
    assert_sweeps(traces, RUN, rate=1000)
    assert not traces[0].has_clock
    assert "has no unit, so it was not used" in " ".join(traces[0].source.notes)
    with pytest.warns(UserWarning, match="Not all units"):
        assert_sweeps(spa.read(file, columns={"time": {"unit": "s"}}), RUN)


def test_a_clock_and_a_stiffness_can_be_given_afterwards():
    file = table("Force (pN),Distance (nm)", RUN.force, RUN.extension)
    bare = spa.read(file)
    assert_sweeps(bare, RUN, rate=1000)
    assert spa.units_for(bare[0]).speed.label == "nm/sample"
    with pytest.raises(spa.InputError, match="needs the sampling rate"):
        spa.fit(spa.read(file, spring_constant=0.15)[0])
    with pytest.raises(spa.InputError, match="needs the trap's stiffness,"):
        spa.fit(spa.read(file, sample_rate=1000)[0])
    for timing in ({"sample_rate": 1000}, {"speed": 100}):
        traces = spa.read(file, spring_constant=0.15, **timing)
        assert_sweeps(traces, RUN, slack=0.1)
        assert traces[0].has_clock
        assert not any("not used" in note for note in traces[0].source.notes)
    with pytest.raises(spa.InputError):
        spa.read(file, origin="afm")


def test_a_long_approach_and_moves_after_a_break_do_not_hide_the_cycles():
    rng, approach = np.random.default_rng(0), np.linspace(-3000, 720, 2000)
    idle = cycles(5).trap
    slack = np.interp(approach, [500, 720], [0, RUN.force[:100].mean()])
    trap = np.concatenate([approach, RUN.trap, idle])
    force = np.concatenate(
        [slack + rng.normal(0, 0.3, 2000), RUN.force, rng.normal(0, 0.3, idle.size)]
    )
    traces = spa.read(table("trap_nm,force_pN", trap, force))
    assert [np.sign(trace.speed) for trace in traces] == [1, -1] * 3 + [1]
    assert [bool(spa.find_rips(trace).dwells) for trace in traces[-2:]] == [True, False]
    assert "left out: 9" in " ".join(traces[0].source.notes)


def test_a_minitweezers_file_with_its_coarse_clock():
    clock = np.floor(RUN.time / 0.00195 + np.random.default_rng(0).uniform(0, 0.3)) * 0.00195
    header = "#CycleCount/n\tX_force\tY_force\tA_dist-Y\tB_dist-Y\ttime(sec)\tStatus"
    count = 4 * np.arange(clock.size)
    columns = count, 0 * clock, -RUN.force, 50 - RUN.trap, -50 - RUN.trap, clock, 0 * clock + 130
    traces = spa.read(table(header, *columns, delimiter="\t"), spring_constant=0.15)
    assert_sweeps(traces, RUN)
    assert traces[0].force.mean() > 10
    assert traces[0].stage[[0, -1]] == pytest.approx([720, 850], abs=2)
    with pytest.raises(spa.InputError, match="no σ², since its samples are not evenly spaced"):
        spa.fit(traces[0])


def test_a_relaxation_that_was_sorted_by_distance_is_still_one():
    rows = (RUN.time > RUN.ramps[1][0]) & (RUN.time < RUN.ramps[1][1])
    trap = RUN.trap[rows] + np.random.default_rng(0).normal(0, 0.1, rows.sum())
    columns = (
        np.arange(trap.size),
        np.sort(trap),
        *(values[rows][np.argsort(trap)] for values in (np.round(RUN.time * 500) / 500, RUN.force)),
    )
    mapping = [None, "stage_nm", "time_s", "force_pN"]
    (trace,) = spa.read(table("", *columns, delimiter="\t"), columns=mapping)
    assert (trace.origin, trace.speed) == ("tweezers", pytest.approx(-100, rel=0.02))


@pytest.mark.parametrize("clamped", [False, True])
@pytest.mark.parametrize("position", ["trap", "extension"])
@pytest.mark.parametrize("stiffness", [None, 0.15])
def test_a_clamp_and_a_fixed_trap_are_refused(clamped, position, stiffness):
    for seed in range(3):
        run = held(clamped=clamped, seed=seed)
        file = table(f"time_s,{position}_nm,force_pN", run.time, getattr(run, position), run.force)
        with pytest.raises(spa.InputError, match="Force clamps and hopping tethers"):
            spa.read(file, spring_constant=stiffness, origin="tweezers")


def test_only_the_unsmoothed_force_gives_a_diffusion():
    run = cycles(1, rate=50_000, span=(720, 760), pause=0.01)

    def fitted(force):
        file = table("time_s,trap_nm,force_pN", run.time, run.trap, force)
        return spa.fit(spa.read(file, spring_constant=0.15)[0])

    assert fitted(run.force).mean_diffusion()[0] == pytest.approx(DIFFUSION, rel=0.1)
    filters = signal.butter(4, 0.02), *((np.ones(n), n) for n in (3, 7, 21))
    for numerator, denominator in filters:
        start = run.force[0]
        with pytest.raises(spa.InputError, match="no σ², since smoothing"):
            fitted(start + signal.lfilter(numerator, denominator, run.force - start))


def test_a_steep_ramp_over_little_noise_is_not_taken_for_smoothed():
    run = cycles(4, rate=200, span=(500, 1100), pause=1)
    force = tension_at(run.trap, False, 0.15) + np.random.default_rng(0).normal(
        0, 0.05, run.time.size
    )
    traces = spa.read(table("time_s,trap_nm,force_pN", run.time, run.trap, force))
    assert traces[0].source.altered_noise == ""


def test_an_afm_table_without_its_spring_constant_is_not_taken_for_one():
    text = "\n".join(line for line in samples.clean_text().split("\n") if not line.startswith("#"))
    with pytest.raises(spa.MissingValue, match="spring"):
        spa.read(samples.upload(text))
