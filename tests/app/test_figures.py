"""Every figure, on every page and through each of the three renderers."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import holoviews as hv
import nbformat
import numpy as np
import panel as pn
import pytest
from bokeh.models import LogScale, Plot, Title
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient
from numpy.testing import assert_allclose, assert_array_equal

import spa_core as spa
from spa_core.synthetic import CASES
from spa_lab import notebook
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.library import read_project, unbroken_curve
from spa_lab.content import figures
from spa_lab.content.chart import Axis, Chart, band, layer, without_flares
from spa_lab.content.figure import Plate
from spa_lab.content.fit_results import FitResults, Screen
from spa_lab.content.model_curves import pin
from spa_lab.content.population.work import modes_sentence
from spa_lab.demos.curves import simulated_day
from spa_lab.demos.lessons import DEMOS
from spa_lab.demos.population import two_basins
from spa_lab.export.catalogue import FIT
from spa_lab.project.pooling import Series
from spa_lab.project.project import Project, Selection, Settings
from spa_lab.render.live import LivePlot
from spa_lab.render.notebook import to_holoviews
from spa_lab.render.print import to_matplotlib
from spa_lab.server.page import TABS, TabSwitch
from spa_lab.views.check import SECTIONS
from spa_lab.views.population.view import PAGES
from spa_lab.views.work import WorkView
from tests.app.support import fitted, new_state, sawtooth_file
from tests.export.support import subject_of

ALBUMS = figures.FIT, figures.INSTRUMENT, figures.POPULATION, figures.SIMULATION
ALBUMS += (figures.ENERGY, figures.KINETICS)
PLACES = [
    (tab.title, page)
    for tab in TABS
    for page in {"Check": SECTIONS, "Population": PAGES}.get(tab.title, [None])
]


def visit_every_page(state, workers):
    """What each page shows, by the place of the page."""
    tabs, shown = TabSwitch(state), {}
    for tab, page in PLACES:
        state.tab = tab
        view = tabs.views.current
        if page:
            view.menu.value = page
            view = view.pages.current
        workers.finish()
        assert not view.board.status.stale
        shown[tab, page] = view.album, view.shown
    assert [note.text for note in state.messages if note.tone == "error"] == []
    return shown


@cache
def pages_of(data):
    state, workers = new_state()
    state.add_entries(two_basins if data == "basins" else DEMOS[data].entries)
    workers.finish()
    if data == "basins":
        series = Series(label="RMSD", timed=False, time=(0, 1), values=(0, 1))
        pooling = replace(state.project.pooling, companions={state.analysis.curve.key: series})
        state.project = replace(state.project, pooling=pooling)
    return visit_every_page(state, workers)


def test_every_figure_is_drawn_on_a_page_and_alike_by_the_other_renderers():
    charts = {
        (id(album), name): chart
        for data in ("inertia", "basins", "day")
        for album, content in pages_of(data).values()
        for name, chart in content.charts.items()
        if chart.shown
    }
    assert charts.keys() == {(id(album), name) for album in ALBUMS for name in album.figures}
    for chart in charts.values():
        (axes,) = to_matplotlib([chart], Plate("", "a", (), (85, 64))).axes
        overlay = to_holoviews(chart, "")
        drawn = hv.render(overlay)
        assert chart.x.label == axes.get_xlabel() == drawn.xaxis.axis_label
        assert len(overlay) == len(chart.shown)
        printed = [line.get_ydata() for line in axes.lines]
        for each, element in zip(chart.shown, overlay, strict=True):
            if each.shape in ("line", "points"):
                assert_array_equal(element.dimension_values(1), each.data["y"])
                assert any(np.array_equal(y, each.data["y"], equal_nan=True) for y in printed)


def test_each_page_of_a_fit_names_its_curve_and_tooth():
    headings = {
        place: content.heading
        for place, (_, content) in pages_of("day").items()
        if place[0] in ("Fit", "Work", "Check", "Curve", "Export")
    }
    assert len(headings) == 7
    (heading,) = set(headings.values())
    assert heading.startswith("Titin day, curve") and "Tooth" in heading  # noqa: PT018


@pytest.mark.parametrize("files", [(), (simulated_day()[1].files[0],)], ids=["nothing", "a miss"])
def test_every_page_says_why_it_has_nothing_to_show(files):
    for (tab, _), (_, content) in visit_every_page(*new_state(*files)).items():
        assert content.verdict.text or tab == "Demos"
        assert tab == "Simulate" or not content.charts.get("force", Chart()).layers


def test_one_function_puts_a_new_figure_everywhere():
    state, workers = new_state(sawtooth_file(domains=1))
    try:

        @figures.FIT.add("Work", "Stage against time", "Where the stage was.")
        def ramp(fit):
            trace = fit.result.model.trace
            line = layer("stage", "line", "red", trace.time, trace.stage)
            return Chart(Axis("Seconds"), Axis("Nanometres"), [line])

        view = WorkView(state)
        view.set_visible(True)
        workers.finish()
        model, results = state.analysis.result.model, subject_of(state.project)
        assert '"ramp ramp ramp "' in view.board.template
        (source,) = (renderer.data_source for renderer in view.plots["ramp"].figure.renderers)
        assert_array_equal(source.data["y"], model.trace.stage)
        assert b"Nanometres" in FIT.file(results, "ramp.svg")
        assert b"Stage against time" in FIT.file(results, "report.html")
        assert_array_equal(notebook.figures(model)["ramp"].get(0)["Nanometres"], model.trace.stage)
    finally:
        del figures.FIT.figures["ramp"]


def test_the_page_keeps_its_glyphs_and_its_zoom_and_sends_only_what_changed():
    def chart(height):
        layers = [
            layer(name, "line", "red", [0, 1], [0, y]) for name, y in (("a", 1), ("b", height))
        ]
        return Chart(layers=layers)

    plot = LivePlot("test")
    plot.show(chart(1), "tooth 1")
    renderers = list(plot.figure.renderers)
    sent = [renderer.data_source.data["y"] for renderer in renderers]
    plot.x.model.update(start=0.2, end=0.3)
    plot.show(chart(2), "tooth 1")
    assert plot.figure.renderers == renderers
    assert renderers[0].data_source.data["y"] is sent[0]
    assert renderers[1].data_source.data["y"].tolist() == [0, 2]
    assert plot.x.zoom == (0.2, 0.3)
    plot.show(chart(2), "tooth 2")
    assert plot.x.zoom is None


def test_a_plot_sets_a_shared_axis_itself_while_its_leader_is_blank():
    leader = LivePlot("leader")
    follower = LivePlot("follower", like=leader)
    for scene, x, blank in (("a", [10, 20], False), ("b", [80, 95], True)):
        chart = Chart(layers=[layer("line", "line", "red", x, [0, 1])])
        leader.show(Chart(caveat="No value.") if blank else chart, None if blank else scene)
        follower.show(chart, scene)
        assert_allclose([follower.x.model.start, follower.x.model.end], x, atol=1)


def test_a_zoom_ends_when_its_axis_gets_another_meaning():
    plot, layers = LivePlot("test"), [layer("line", "line", "red", [0, 100], [0, 1])]
    plot.show(Chart(Axis("Extension (nm)"), layers=layers), "the same pulls")
    plot.x.model.update(start=50, end=60)
    plot.show(Chart(Axis("Extension / contour length"), layers=layers), "the same pulls")
    assert plot.x.zoom is None


def test_the_steep_end_of_the_gradient_stays_in_sight():
    chart = figures.model.gradient(fitted(CASES["A"]))
    assert chart["model"].data["y"].max() <= chart.limits("y")[1]


def test_a_spectrum_that_no_model_describes_to_its_end_still_has_a_thermal_part(shared_data):
    (trace,) = spa.read(sorted((shared_data / "md/gromacs/reverse").glob("run001*")))
    results = FitResults(analysis=analyse(unbroken_curve(trace), Selection(), Settings()))
    chart = figures.window.window_spectrum(results)
    assert results.result.assessment.diffusion.kind == "value"
    assert "fastest motion" in chart.caveat
    assert np.isfinite(chart["thermal"].data["y"][[0, -1]]).tolist() == [True, False]
    assert "above 3.2 THz" in results.result.model.reason


@pytest.mark.parametrize("pulls", [2, 3])
def test_no_density_takes_its_width_from_two_values(pulls):
    experiment = replace(CASES["A"], samples=2000)
    population = spa.Population([spa.fit(experiment.simulate(seed)) for seed in range(pulls)])
    drawn = {element.label for element in notebook.figures(population)["density"]}
    assert "mixture" in drawn
    assert bool(drawn & {"Gaussian", "kernel"}) == (pulls > 2)


def test_the_q_of_a_model_with_one_window_can_be_seen():
    model = fitted(replace(CASES["A"], samples=2000), windows=1).result.model
    drawn = notebook.figures(spa.Population([model]))["q_test"].Curve.Group_0
    assert np.ptp(drawn.dimension_values(0)) > 0
    assert_allclose(drawn.dimension_values(1), spa.q_test(model).statistic[0])


def test_one_pull_whose_diffusion_is_unresolved_still_shows_its_work():
    slow = fitted(replace(CASES["C"], sample_rate=500.0, samples=250)).result.model
    assert "too few to tell" in modes_sentence(notebook.figures(spa.Population([slow]))._results)


def test_overlaid_figures_keep_their_scales_and_both_caveats_and_show_all_their_data():
    def overlay(x, caveat):
        layers = [layer(name, "line", "red", x, [1, 2], key=True) for name in "ab"]
        return to_holoviews(Chart(Axis("f", log=True), Axis("y"), layers, caveat), "A {title}")

    drawn = hv.render(overlay([1, 10], "Only a {bound}.") * overlay([50, 500], "Untested."))
    texts = sorted(title.text for title in drawn.select(type=Title))
    assert texts == ["A {title}", "Only a {bound}.", "Untested."]
    assert isinstance(drawn.x_scale, LogScale)
    assert_allclose([drawn.x_range.start, drawn.x_range.end], [1, 500], rtol=0.1)
    assert drawn.legend[0] in drawn.right


def test_figures_side_by_side_keep_their_own_limits():
    def overlay(x, y, values):
        return to_holoviews(Chart(Axis(x), Axis(y), [layer("a", "line", "red", *values)]), x)

    course = overlay("Stage", "Work", ([0, 1], [0, 1400]))
    histogram = overlay("Work", "Density", ([1380, 1420], [0, 1]))
    # A notebook draws through Panel, which links axes by itself.
    root = pn.pane.HoloViews(course + histogram).get_root()
    drawn = {plot.title.text: plot for plot in root.select({"type": Plot})}
    ranges = drawn["Stage"].y_range, drawn["Work"].x_range
    assert [(each.start, each.end) for each in ranges] == [(0, 1400), (1380, 1420)]


@given(st.floats(1e2, 1e9), st.integers(1, 20), st.sampled_from([1, -1]))
def test_one_loose_end_of_a_band_does_not_set_its_axis(flare, points, end):
    margin = np.r_[np.ones(120 - points), np.geomspace(10, flare, points)][::end]
    assert np.abs(without_flares(-margin, margin)).max() == 1


def test_a_band_is_printed_in_pieces_and_a_stray_point_leaves_a_mark():
    x = np.arange(5.0)
    layers = [band("", "red", x, 0, [1, 1, np.inf, 2, 2]), layer("", "points", "red", x, 3 * x)]
    (axes,) = to_matplotlib(
        [Chart(y=Axis("", (0, 10)), layers=layers)], Plate("", "a", (), (85, 64))
    ).axes
    assert len(axes.patches) == 2
    assert axes.lines[-1].get_label() == "off scale"
    assert axes.lines[-1].get_xdata().tolist() == [4]


def test_a_pinned_tooth_is_laid_over_another_by_its_contour_length():
    project = Project(uploads=tuple(entry.upload for entry in DEMOS["titin"].entries()))
    (curve,) = read_project(project).curves
    first, second = (
        subject_of(
            replace(project, selection=Selection(curve=curve.key, tooth_at=sum(t.time_range) / 2))
        )
        for t in curve.teeth[1:3]
    )
    screen = Screen(ghost=pin(first.analysis, first.result))
    chart = figures.model.force(FitResults(analysis=second.analysis, screen=screen), None)
    x, y = (column[40:100] for column in chart["pinned"].columns)
    assert_allclose(y, second.result.model.force(x), atol=6)


def test_a_pinned_bound_is_drawn_and_called_a_bound():
    slow = fitted(replace(CASES["C"], sample_rate=500.0, samples=250))
    ghost = pin(slow.analysis, slow.result)
    chart = figures.model.diffusion(replace(slow, screen=Screen(ghost=ghost)))
    assert_array_equal(chart["pinned"].data["y"], chart["lower bound"].data["y"])
    assert not chart["pinned"].is_empty
    assert "lower bound" in ghost.notes(slow.analysis)[0].text


def test_a_notebook_is_told_why_there_is_no_figure():
    drawn = notebook.figures(fitted(CASES["A"]).result.model)
    with pytest.raises(spa.InputError, match="only to simulations"):
        drawn["memory"]
    with pytest.raises(spa.InputError, match="Figures are of"):
        notebook.figures([1, 2])


def test_the_notebook_runs_and_its_models_show_themselves():
    book = nbformat.read(Path(__file__).parents[2] / "docs" / "figures.ipynb", as_version=4)
    NotebookClient(book, timeout=300).execute()
    pictures = {
        cell.source.splitlines()[-1]: sum(
            "application/vnd.holoviews_exec.v0+json" in output.get("data", {})
            for output in cell.outputs
        )
        for cell in book.cells[2:]
        if cell.cell_type == "code"
    }
    assert {"model", "population"} <= pictures.keys()
    assert set(pictures.values()) == {1}


@pytest.mark.parametrize("noise", spa.NOISE_SCHEMES)
@pytest.mark.parametrize("case", ["A", "E"])
def test_what_is_remembered_from_another_m_is_what_a_fresh_fit_gives(case, noise):
    first = fitted(replace(CASES[case], samples=2000), windows=3, noise=noise)
    settings = replace(first.analysis.settings, windows=8)
    moved = analyse(first.analysis.curve, Selection(), settings, first.analysis)
    fresh = FitResults(analysis=analyse(first.analysis.curve, Selection(), settings))
    for name in ("force", "gradient", "diffusion", "work_histograms"):
        figure = figures.FIT.figures[name]
        figure.chart(first)
        kept = figure.chart(FitResults(analysis=moved, memory=first.memory))
        for ours, theirs in zip(kept.layers, figure.chart(fresh).layers, strict=True):
            np.testing.assert_equal(ours.columns, theirs.columns)
