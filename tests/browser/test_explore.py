"""The Check, Simulate and Demos tabs, and the tools in the header."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import spa_core as spa
from spa_core.checks.planner import Setup
from spa_lab.demos.lessons import DEMOS


def open_demo(dashboard, name):
    dashboard.show_tab("Demos")
    dashboard.page.get_by_role("link", name=DEMOS[name].title).click()
    return next((entry.curves[0].teeth[0].trace for entry in DEMOS[name].entries()), None)


def shows(dashboard, source, column, expected):
    def check():
        np.testing.assert_allclose(dashboard.data(source).get(column, []), expected, rtol=1e-6)
        return True

    dashboard.until(check)


def says(dashboard, words):
    dashboard.until(lambda: any(words in note for note in dashboard.notes()))


def query(dashboard):
    return dict(parse_qsl(urlsplit(dashboard.page.url).query))


def test_the_check_tab(dashboard):
    dashboard.select_titin()
    # The map is then clicked on a second visit to the tab, which its figures must survive.
    dashboard.click_plot("fit.q_test", dashboard.data("fit.q_test.windows")["x"][5])
    dashboard.page.get_by_text("Window 6 of").wait_for()

    trace = open_demo(dashboard, "stripe")
    p_values = np.concatenate([row.p_value for row in spa.rejection_map(trace)])
    shows(dashboard, "windows.rejection_map.p < 0.001", "p", p_values[p_values < 0.001])
    shows(dashboard, "windows.rejection_map.passed", "p", p_values[p_values >= 0.05])
    says(dashboard, "The model fails at 38.")

    model = spa.fit(trace, windows=22)
    dashboard.click_plot("windows.rejection_map", model.windows.extension[4], 22)
    shows(dashboard, "windows.residuals.residuals", "y", spa.inspect_window(model, 4).residuals)
    assert dashboard.rows("windows.rejection_map.passed") == (p_values >= 0.05).sum()
    dashboard.click_plot("windows.q_test", model.windows.extension[7])
    shows(dashboard, "windows.lag_plot.pairs", "y", spa.inspect_window(model, 7).later)
    dashboard.press("Next ›")
    detail = spa.inspect_window(model, 8)
    shows(dashboard, "windows.residual_histogram.bars", "y1", detail.density)
    shows(dashboard, "windows.autocorrelation.bars", "y1", detail.autocorrelation)
    shows(dashboard, "windows.window_spectrum.measured", "y", 1e3 * detail.spectrum.measured)
    shows(dashboard, "windows.window_spectrum.thermal", "y", 1e3 * detail.spectrum.thermal)

    trace = open_demo(dashboard, "noise")
    says(dashboard, "prefer “joint”, and rule out the “none” in use")
    for scheme in ("none", "tsrv"):
        statistic = spa.q_test(spa.fit(trace, noise=scheme)).statistic
        shows(dashboard, f"noise schemes.scheme_q.{scheme}", "y", statistic)
    dashboard.page.get_by_role("cell", name="joint", exact=True).click()
    says(dashboard, "prefer “joint”, which is in use")

    dashboard.press("Stride")
    shows(
        dashboard,
        "stride.stride_diffusion.values",
        "y",
        spa.scan_strides(trace, noise="joint").diffusion,
    )
    dashboard.page.get_by_role("cell", name="3", exact=True).click()
    shows(dashboard, "stride.stride_q.in use", "x", [3])
    wanted = {"demo": "noise", "section": "Stride", "noise": "joint", "stride": "3"}
    dashboard.until(lambda: wanted.items() <= query(dashboard).items())


def test_the_virtual_experiment_opens_from_a_link_and_plans(dashboard):
    dashboard.page.goto(f"{dashboard.url}?demo=virtual&hump=60&windows=9&theme=dark")
    says(dashboard, "Yes, this instrument resolves σ²")
    experiment = Setup(hump=60).experiment()
    model, truth = spa.fit(experiment.simulate(), windows=9), dashboard.data("simulate.force.truth")
    np.testing.assert_allclose(truth["y"], experiment.force(truth["x"]))
    fitted = dashboard.data("simulate.force.model")
    np.testing.assert_allclose(fitted["y"], model.force(fitted["x"]), rtol=1e-6)

    dashboard.slide("Hump", 0)
    dashboard.slide("Sampling rate", 0)
    says(dashboard, "No, this instrument does not resolve σ²: 0 of 20")
    assert (dashboard.data("simulate.repeats.bounds")["y"] < 1).sum() == 20
    link = dashboard.page.get_by_role("link", name="Link", exact=True).get_attribute("href")
    assert link == "?demo=virtual&windows=9&sample_rate=1000&theme=dark"
    dashboard.slide("Speed", 8)
    says(dashboard, "too short to fit")
    assert dashboard.rows("simulate.force.model") == 0


def test_a_cantilever_preset_moves_the_sliders_and_follows_them(dashboard):
    dashboard.show_tab("Simulate")
    dashboard.choose("Cantilever", "MLCT-D")
    dashboard.slide("Averaging", 1)
    wanted = {"spring_constant": "30", "diffusion": "3000", "quality": "1.3", "averaging": "1"}
    dashboard.until(lambda: wanted.items() <= query(dashboard).items())
    dashboard.until(lambda: dashboard.readout("Resonance").startswith("2.68 kHz"))
    dashboard.slide("Mass", 0)
    menu = dashboard.page.get_by_role("combobox", name="Cantilever")
    dashboard.until(lambda: menu.inner_text() == "Custom")


def test_ghost_reset_keys_help_and_presenting(dashboard):
    dashboard.select_titin()
    page, automatic = dashboard.page, dashboard.data("fit.diffusion.model")
    peak = dashboard.readout("Contour length")
    page.keyboard.press("ArrowRight")
    dashboard.until(lambda: dashboard.data("fit.diffusion.model")["x"][0] > automatic["x"][-1] - 10)
    page.keyboard.press("ArrowLeft")
    dashboard.until(lambda: dashboard.readout("Contour length") == peak)

    dashboard.press("Pin fit")
    dashboard.slide("Noise scheme", 1)
    dashboard.until(
        lambda: (dashboard.data("fit.diffusion.model")["y"] > 1.5 * automatic["y"]).all()
    )
    shows(dashboard, "fit.diffusion.pinned", "y", automatic["y"])
    dashboard.press("Reset to automatic")
    shows(dashboard, "fit.diffusion.model", "y", automatic["y"])
    page.keyboard.press("ArrowDown")
    dashboard.until(lambda: "ps" in dashboard.readout("Speed"))
    assert dashboard.rows("fit.diffusion.pinned") == 0
    page.get_by_role("button", name="More settings").press("Enter")
    page.get_by_role("combobox", name="MD length").press("Enter")
    page.get_by_role("menuitem", name="Å").press("Enter")
    dashboard.until(lambda: "Å/ps" in dashboard.readout("Speed"))

    def sizes():
        return page.evaluate(
            """() => {
                const figure = Bokeh.documents[0].get_model_by_name("fit.gradient")
                const line = figure.renderers.findLast(({glyph}) => glyph.type == "Line").glyph
                return [line.line_width.value, figure.below[0].axis_label_text_font_size]
            }"""
        )

    width, _ = sizes()
    dashboard.press("Present")
    dashboard.until(lambda: sizes()[0] > 1.5 * width)
    assert float(sizes()[1].removesuffix("px")) > 14
    dashboard.show_tab("Demos")
    page.get_by_role("link", name=DEMOS["titin"].title).wait_for()
    dashboard.show_tab("Fit")
    dashboard.until(lambda: dashboard.rows("fit.diffusion.model") and sizes()[0] > 1.5 * width)
    dashboard.press("Present")
    dashboard.until(lambda: sizes() == [pytest.approx(width), "13px"])

    dashboard.press("Help")
    above, below = (
        part.bounding_box() for part in page.locator("mfrac").first.locator("> *").all()
    )
    assert above["y"] + above["height"] <= below["y"]
    # Without a mathematical font, the browser draws no sign over a root.
    assert "√2" in page.locator("math").first.text_content()
    page.keyboard.press("Escape")
    assert not page.locator("math").first.is_visible()
