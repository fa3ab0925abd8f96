"""The main job in a real browser: what is plotted must be what the engine computes."""

from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.app.support import sawtooth_file
from tests.readers import samples


def plots_equal_engine(dashboard, trace, **settings):
    model = spa.fit(trace, **settings)
    test, table = spa.q_test(model), model.windows
    work = spa.simulate_work(model)
    per_second, energy = (1e12, trace.thermal_energy) if trace.kind == "smd" else (1, 1)

    curves, windows, q = (dashboard.data(f"fit.{name}") for name in ("curves", "windows", "q"))
    assert_allclose(windows["extension"], table.extension)
    assert_allclose(windows["force"], table.force)
    assert_allclose(windows["gradient"], table.gradient)
    assert_allclose(windows["diffusion"] * per_second, table.diffusion)
    x = curves["extension"]
    assert_allclose(x[[0, -1]], model.extension_range)
    assert_allclose(curves["force"], model.force(x))
    assert_allclose(curves["gradient"], model.gradient(x))
    assert_allclose(curves["diffusion"] * per_second, model.diffusion(x))
    low, high = model.band("force", x)
    assert_allclose(dashboard.data("fit.force_band")["y"], np.r_[low, high[::-1]])
    assert_allclose(q["statistic"], test.statistic)
    assert_allclose(
        np.sort(dashboard.data("fit.q_lines")["one"][::2]), np.sort(test.critical_value(0.01))
    )
    assert_allclose(dashboard.data("fit.rejected")["start"], table.extension_low[test.rejected()])
    marks = dashboard.data("fit.ridge_marks")
    assert_allclose(marks["mean"][-1] * energy, work.values[:, -1].mean())
    assert_allclose((marks["mean"] + marks["measured"])[-1] * energy, work.measured[-1])
    assert dashboard.notes("banner") == [spa.assess(model).verdict]
    return True


def test_plotted_numbers_equal_the_engines(dashboard, tmp_path):
    (tmp_path / "titin.001").write_bytes(samples.nanoscope())
    (tmp_path / "saw.csv").write_bytes(sawtooth_file().data)
    run = files("spa_lab_assets") / "demos/overdamped/run002"
    for paths, windows, noise in (
        ([tmp_path / "titin.001"], 2, "none"),
        ([tmp_path / "saw.csv"], 4, "modified-tsrv"),
        ([f"{run}{ending}" for ending in ("_pullx.xvg", "_pullf.xvg", ".mdp")], 23, "tsrv"),
    ):
        (curve,) = spa.read(paths)
        teeth = spa.find_teeth(curve)
        trace = teeth[spa.default_tooth(teeth)].trace
        dashboard.slide("Windows M", 0)
        dashboard.slide("Noise scheme", 0)
        dashboard.upload(*paths)
        dashboard.until(lambda trace=trace: plots_equal_engine(dashboard, trace))
        settings = {"windows": windows, "noise": noise}
        dashboard.slide("Windows M", windows)
        dashboard.slide("Noise scheme", spa.NOISE_SCHEMES.index(noise))
        dashboard.until(lambda t=trace, s=settings: plots_equal_engine(dashboard, t, **s))


def test_demo_can_be_explored(dashboard):
    dashboard.select_titin()
    page = dashboard.page
    assert any("simulated" in note for note in dashboard.notes("list"))
    assert dashboard.rows("fit.probe") == 1
    lowest = page.locator("[data-area=q]").bounding_box()
    assert lowest["y"] + lowest["height"] <= 900
    assert page.locator("[data-area=numbers] .body").evaluate(
        "e => e.scrollHeight <= e.clientHeight"
    )

    teeth = dashboard.data("fit.teeth")
    dashboard.click_plot("curve", teeth["start"][1] + 0.1)
    dashboard.until(lambda: dashboard.data("fit.selection")["end"][0] == teeth["end"][1])

    points = dashboard.data("fit.recording")["time"]
    page.mouse.move(*dashboard.pixel("curve", teeth["end"][1]))
    page.mouse.wheel(0, -400)
    dashboard.until(lambda: np.ptp(dashboard.data("fit.recording")["time"]) < 0.9 * np.ptp(points))
    zoomed = dashboard.x_range("curve")

    whole = dashboard.x_range("force")
    page.mouse.move(*dashboard.pixel("force", np.mean(whole)))
    page.mouse.wheel(0, -400)
    close_up = dashboard.until(lambda: (shown := dashboard.x_range("q")) != whole and shown)
    dashboard.slide("Windows M", 31)
    dashboard.until(lambda: dashboard.rows("fit.windows") == 31)
    assert (dashboard.x_range("curve"), dashboard.x_range("force")) == (zoomed, close_up)

    dashboard.slide("Noise scheme", spa.NOISE_SCHEMES.index("none"))
    dashboard.until(lambda: dashboard.rows("fit.rejected") > 3)
    dashboard.press("Estimate the noise jointly")
    dashboard.until(lambda: "set by" not in dashboard.readout("Instrument noise"))

    start = teeth["start"][1]
    dashboard.drag_plot("curve", start + 0.2, start + 0.4)
    chosen = pytest.approx([start + 0.2, start + 0.4], abs=0.01)
    dashboard.until(lambda: np.concatenate([*dashboard.data("fit.selection").values()]) == chosen)


def test_work_player_shows_each_checkpoint(dashboard):
    dashboard.show_tab("Work")
    path = dashboard.until(lambda: dashboard.rows("work.path") and dashboard.data("work.path"))
    dashboard.slide("Checkpoint", 10)
    dashboard.until(lambda: dashboard.data("work.cursor")["stage"][0] == path["stage"][9])
    histogram = dashboard.data("work.histogram")
    assert np.trapezoid(histogram["y"], histogram["x"]) == pytest.approx(1)
    mean = np.trapezoid(histogram["x"] * histogram["y"], histogram["x"])
    assert mean == pytest.approx(path["mean"][9], abs=0.2)
    assert dashboard.data("work.cursor")["measured"][0] == path["measured"][9]
    dashboard.page.get_by_role("button", name="Play", exact=True).click()
    dashboard.until(lambda: dashboard.data("work.cursor")["stage"][0] > path["stage"][10])


def test_bokeh_still_has_the_css_lookup_that_is_skipped(dashboard):
    look = 'Bokeh.require("core/visuals/visual").VisualProperties.prototype'
    assert dashboard.page.evaluate(f"{look}._get_css_value.length") == 0
    used = 'String(Bokeh.require("core/visuals/line").Line.prototype.get_line_color)'
    assert "_get_css_value" in dashboard.page.evaluate(used)
