import numpy as np
import pytest

from spa_core.synthetic import PICOFORCE
from tests.readers.test_thermal import tnd


def first_number(text):
    return float(text.split()[0].replace(",", ""))


def test_the_demo_day_shows_its_instrument_and_the_fit_uses_it(dashboard):
    (behind_the_fit,) = dashboard.data("fit.diffusion.free cantilever")["y"]
    assert "too few samples to test" in dashboard.readout("Q-test p-value")
    dashboard.show_tab("Instrument")
    dashboard.until(lambda: dashboard.rows("instrument.spectrum.measured"))
    dashboard.until(lambda: "the free parts of 12 curves" in " ".join(dashboard.notes("banner")))
    shown = first_number(dashboard.until(lambda: dashboard.readout("Free σ²")))
    assert shown == pytest.approx(PICOFORCE.diffusion, rel=0.08)
    assert shown == pytest.approx(behind_the_fit, rel=0.005)
    line = dashboard.data("instrument.spectrum.vibration")
    assert line["x"][np.nanargmax(line["y"])] == pytest.approx(2.61, abs=0.1)
    dashboard.page.get_by_role("cell", name="Titin day, curve 02").click()
    dashboard.until(lambda: "curve 02" in dashboard.heading())


def test_a_thermal_spectrum_opens_and_corrects_its_spring_constant(dashboard, tmp_path):
    (tmp_path / "tune.tnd").write_bytes(tnd().data.replace(b"40.0 mN/m", b"48.0 mN/m"))
    dashboard.upload(tmp_path / "tune.tnd")
    dashboard.until(lambda: "1 thermal recording" in " ".join(dashboard.notes("banner")))
    assert first_number(dashboard.readout("Resonance")) == pytest.approx(20, rel=0.03)
    assert "thermal" in dashboard.curves().first.inner_text()
    dashboard.page.get_by_role("button", name="pN/nm").click()
    dashboard.until(lambda: first_number(dashboard.readout("Spring constant in use")) < 43)
    for tab in ("Work", "Check", "Curve", "Population", "Export"):
        dashboard.show_tab(tab)
    dashboard.until(lambda: "thermal recording" in " ".join(dashboard.notes("banner")))
    assert dashboard.notes("toast") == []
