"""The main job in a real browser: what is plotted must be what the engine computes."""

from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from spa_core.display import number
from tests.app.support import sawtooth_file
from tests.readers import samples


def plots_equal_engine(dashboard, trace, **settings):
    model = spa.fit(trace, **settings)
    test, table = spa.q_test(model), model.windows
    work = spa.simulate_work(model)
    per_second, energy = (1e12, trace.thermal_energy) if trace.kind == "smd" else (1, 1)

    for name, scale in (("force", 1), ("gradient", 1), ("diffusion", per_second)):
        curve, windows = (dashboard.data(f"fit.{name}.{layer}") for layer in ("model", "windows"))
        assert_allclose(windows.get("x", []), table.extension)
        assert_allclose(windows["y"] * scale, table[name])
        assert_allclose(curve["x"][[0, -1]], model.extension_range)
        assert_allclose(curve["y"] * scale, getattr(model, name)(curve["x"]))
    low, high = model.band("force", curve["x"])
    assert_allclose(dashboard.data("fit.force.band")["y"], np.r_[low, high[::-1]])
    assert_allclose(dashboard.data("fit.q_test.windows")["y"], test.statistic)
    assert_allclose(
        np.sort(dashboard.data("fit.q_test.1%")["y"][::2]), np.sort(test.critical_value(0.01))
    )
    rejected = dashboard.data("fit.force.rejected")["x0"]
    assert_allclose(rejected, table.extension_low[test.rejected()])
    mean = work.values[:, -1].mean()
    assert dashboard.data("fit.work_histograms.means")["text"][-1].endswith(
        number(mean / energy, 4)
    )
    measured = dashboard.data("fit.work_histograms.measured")["x0"][-1]
    assert_allclose(mean + measured * energy, work.measured[-1])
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
    assert dashboard.rows("fit.diffusion.free cantilever") == 1
    lowest = page.locator("[data-area=q_test]").bounding_box()
    assert lowest["y"] + lowest["height"] <= 900
    assert page.locator("[data-area=numbers] .body").evaluate(
        "e => e.scrollHeight <= e.clientHeight"
    )

    teeth = dashboard.data("fit.curve.teeth")
    dashboard.click_plot("fit.curve", teeth["x0"][1] + 0.1)
    dashboard.until(lambda: dashboard.data("fit.curve.selected")["x1"][0] == teeth["x1"][1])

    points = dashboard.data("fit.curve.recording")["x"]
    page.mouse.move(*dashboard.pixel("fit.curve", teeth["x1"][1]))
    page.mouse.wheel(0, -400)
    dashboard.until(
        lambda: np.ptp(dashboard.data("fit.curve.recording")["x"]) < 0.9 * np.ptp(points)
    )
    zoomed = dashboard.x_range("fit.curve")

    whole = dashboard.x_range("fit.force")
    page.mouse.move(*dashboard.pixel("fit.force", np.mean(whole)))
    page.mouse.wheel(0, -400)
    close_up = dashboard.until(
        lambda: (shown := dashboard.x_range("fit.q_test")) != whole and shown
    )
    dashboard.slide("Windows M", 31)
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 31)
    assert (dashboard.x_range("fit.curve"), dashboard.x_range("fit.force")) == (zoomed, close_up)

    dashboard.slide("Noise scheme", spa.NOISE_SCHEMES.index("none"))
    dashboard.until(lambda: dashboard.rows("fit.force.rejected") > 3)
    dashboard.press("Estimate the noise jointly")
    dashboard.until(lambda: "set by" not in dashboard.readout("Instrument noise"))

    start = teeth["x0"][1]
    dashboard.drag_plot("fit.curve", start + 0.2, start + 0.4)
    chosen = pytest.approx([start + 0.2, start + 0.4], abs=0.01)
    dashboard.until(
        lambda: np.concatenate([*dashboard.data("fit.curve.selected").values()]) == chosen
    )


def test_work_player_shows_each_checkpoint(dashboard):
    dashboard.show_tab("Work")
    dashboard.until(lambda: dashboard.rows("work.work.measured"))
    measured, mean = (dashboard.data(f"work.work.{n}") for n in ("measured", "simulated mean"))
    dashboard.slide("Checkpoint", 10)
    dashboard.until(lambda: dashboard.data("work.work.checkpoint")["x"][0] == measured["x"][9])
    histogram = dashboard.data("work.final_work.simulated")
    assert np.trapezoid(histogram["y"], histogram["x"]) == pytest.approx(1)
    middle = np.trapezoid(histogram["x"] * histogram["y"], histogram["x"])
    assert middle == pytest.approx(mean["y"][9], abs=0.2)
    assert dashboard.data("work.final_work.measured")["x"][0] == measured["y"][9]
    dashboard.page.get_by_role("button", name="Play", exact=True).click()
    dashboard.until(lambda: dashboard.data("work.work.checkpoint")["x"][0] > measured["x"][10])


def test_bokeh_still_has_the_css_lookup_that_is_skipped(dashboard):
    look = 'Bokeh.require("core/visuals/visual").VisualProperties.prototype'
    assert dashboard.page.evaluate(f"{look}._get_css_value.length") == 0
    used = 'String(Bokeh.require("core/visuals/line").Line.prototype.get_line_color)'
    assert "_get_css_value" in dashboard.page.evaluate(used)


def test_a_layer_is_prepared_once_and_the_windows_are_painted_alone(dashboard):
    dashboard.slide("Windows M", 4)
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 4)
    seen = dashboard.page.evaluate(
        """async () => {
            const plot = Bokeh.index.find_one(Bokeh.documents[0].get_model_by_name("fit.force"))
            const dots = plot.computed_renderer_views.find(
                ({model}) => model.data_source?.name == "fit.force.windows")
            await plot.ready
            const counts = {set_visuals: 0, _paint_primary: 0, _paint_overlays: 0}
            for (const name in counts) {
                const owner = Object.getPrototypeOf(name in plot ? plot : dots.glyph)
                const plain = owner[name]
                owner[name] = function (...values) {
                    counts[name] += 1
                    return plain.apply(this, values)
                }
            }
            await dots.update_data()
            await plot.ready
            return [Object.values(counts), dots.needs_clip, plot.base_font_size === plot.fontSize]
        }"""
    )
    assert seen == [[1, 0, 1], True, True]
