from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_core.checks.strides import StrideScan
from spa_core.display import number, units_for
from spa_core.synthetic import CASES, NoiseStep, Sawtooth
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.decimation import MAX_POINTS, Decimator, decimate, visible
from spa_lab.analysis.library import make_curve
from spa_lab.content import figures, notes
from spa_lab.content.chart import band
from spa_lab.content.fit_results import FitResults, Screen
from spa_lab.content.readouts import fit_readouts
from spa_lab.demos.curves import opening_demos
from spa_lab.project.project import Display, Selection, Settings


def analysed(experiment, **settings):
    trace = experiment.simulate(0)
    whole = Selection(time_range=(trace.time[0], trace.time[-1]))
    return analyse(make_curve("", trace), whole, Settings(**settings)), units_for(trace)


@given(st.integers(1, 60_000), st.floats(0, 0.99), st.integers(0, 99))
def test_decimation_keeps_the_ends_and_the_extremes(size, skipped, seed):
    values = np.random.default_rng(seed).normal(size=size)
    start = int(skipped * size)
    kept = decimate(values, start)
    assert kept.size <= MAX_POINTS + 4
    assert (np.diff(kept) > 0).all()
    part = values[start:]
    assert {start, size - 1, start + part.argmin(), start + part.argmax()} <= set(kept)


def test_a_zoom_on_a_long_series_keeps_its_ends_and_its_extremes():
    rng = np.random.default_rng(0)
    values = rng.normal(size=1_500_001)
    for start, stop in zip(
        *rng.integers([[0], [1_300_000]], [[200_000], [1_500_000]], (2, 8)), strict=True
    ):
        # Each extreme has a larger one beside it, just out of view.
        marked = values.copy()
        marked[[start, start + 2, stop - 2, stop]] = 20, 10, -10, -20
        kept = Decimator(marked)(start + 1, stop)
        assert kept.size <= MAX_POINTS + 4
        assert (kept[0], kept[-1]) == (start + 1, stop - 1)
        middle = start + 3 + values[start + 3 : stop - 2].argmax()
        assert {start + 2, stop - 2, middle} <= set(kept)


def test_a_zoom_covers_an_axis_that_runs_backwards():
    assert visible(np.arange(100.0)[::-1], (9.5, 20.5)) == (78, 91)


def test_a_band_breaks_where_it_has_no_limit():
    outline = band("", "", np.arange(5.0), np.zeros(5), np.array([1, 1, np.inf, 2, 2])).data
    np.testing.assert_array_equal(outline["x"], [0, 1, 1, 0, np.nan, 3, 4, 4, 3])
    np.testing.assert_array_equal(outline["y"], [0, 0, 1, 1, np.nan, 0, 0, 2, 2])


def test_unresolved_diffusion_is_a_bound_and_never_a_value():
    analysis, units = analysed(replace(CASES["C"], sample_rate=500.0, samples=250))
    chart = figures.model.diffusion(FitResults(analysis=analysis))
    assert all(chart[name].is_empty for name in ("model", "windows", "band", "limits"))
    assert 0 < np.nanmax(chart["lower bound"].data["y"]) < 2000
    assert fit_readouts(analysis, units)[0].value.startswith("≥")
    reason = analysis.result.model.resolution.reason
    assert any(reason in note.text for note, _ in notes.findings(analysis))


def test_a_switch_to_the_filtered_scheme_is_said_once():
    analysis, _ = analysed(CASES["E"])
    assert sum("filter" in note.text for note, _ in notes.findings(analysis)) == 1


def test_a_transition_is_marked_and_its_verdict_is_not_green():
    analysis, _ = analysed(replace(CASES["A"], noise_step=NoiseStep(time=0.25)))
    results = FitResults(analysis=analysis, display=Display(normal_lines=True))
    marked = figures.curve.curve(results, None)["transition"].data["x"]
    assert marked == pytest.approx([0.25], abs=0.01)
    lines = figures.model.q_test(results)["N(0, 1)"].data["y"]
    assert lines == pytest.approx([1.645, 2.326], abs=1e-3)
    assert notes.verdict(analysis).tone == "warning"


def test_md_is_shown_in_its_own_units_and_a_stride_dependent_diffusion_as_a_range(monkeypatch):
    monkeypatch.setattr(StrideScan, "level", False)
    curve = opening_demos()[-1].curves[0]
    units = units_for(curve.trace, md_length="Å", energy="kcal/mol")
    assert units.time(curve.trace.time[-1]) == pytest.approx(200)
    assert units.speed(curve.trace.speed) == pytest.approx(0.1, rel=1e-3)
    assert units.energy(curve.trace.thermal_energy) == pytest.approx(0.5962, rel=1e-3)
    assert (units.diffusion(1e12), units.diffusion.label) == (pytest.approx(100), "Å²/ps")
    analysis = analyse(curve, Selection(), Settings())
    assert " to " in fit_readouts(analysis, units)[0].value
    assert notes.caveats(analysis.result).keys() == {"diffusion", "work"}
    low, high = (value * 1e-10 for value in analysis.result.assessment.stride_scan.range)
    finding, _ = notes.findings(analysis, units)[0]
    assert f"{low:#.3g} to {high:#.3g} Å²/ps" in finding.text
    assert finding.tone == "warning"


def test_a_subtracted_vibration_leaves_the_verdict_green():
    trace = CASES["A"].simulate(0)
    hum = 0.3 * np.sin(2 * np.pi * 3100 * trace.time)
    curve = make_curve("", replace(trace, extension=trace.extension + hum))
    analysis = analyse(curve, Selection(time_range=(0, trace.time[-1])), Settings())
    assert "vibration" in [finding.cause for finding in analysis.result.assessment.findings]
    assert notes.verdict(analysis).tone == "good"


def test_the_error_bars_of_diffusion_fit_in_their_figure():
    analysis, _ = analysed(CASES["A"])
    chart = figures.model.diffusion(FitResults(analysis=analysis))
    assert chart["limits"].data["y1"].max() <= chart.limits("y")[1]


def test_every_peak_is_counted_and_numbered_where_there_is_room():
    recording = Sawtooth(adhesion=200, speed=400.0).simulate(0)
    trace = spa.prepare_retract(
        recording.time, recording.stage, recording.force, spring_constant=50
    )
    curve = make_curve("", trace)
    assert curve.summary.startswith(f"{len(curve.teeth)} peaks (1 from adhesion)")
    results = FitResults(
        analysis=analyse(curve, Selection(), Settings()), screen=Screen(close_up=True)
    )
    chart = figures.curve.curve(results, None)
    assert chart["numbers"].data["text"].tolist() == [str(n + 1) for n in range(len(curve.teeth))]
    start, end = chart.limits("x")
    assert start <= curve.teeth[0].time_range[0] < curve.teeth[-1].time_range[1] < end
    far = figures.curve.curve(results, (0, 10 * end))["numbers"]
    assert 1 < far.data["x"].size < len(curve.teeth)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.15, "0.150"), (999.7, "1,000"), (-28.44, "−28.4"), (3e-7, "3.00e−07"), (np.nan, "–")],
)
def test_numbers_have_three_figures(value, text):
    assert number(value) == text
