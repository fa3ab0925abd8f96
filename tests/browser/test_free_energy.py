"""From a folder of constraint pulls to an exported profile, in a real browser."""

import pytest

from spa_core.units import KJ_PER_MOL
from tests.browser.test_export_tab import download
from tests.export.support import read_csv


def test_constraint_pulls_reach_a_profile_that_is_called_uncertain(
    dashboard, shared_data, tmp_path
):
    dashboard.upload_folder(shared_data / "public/constraint")
    dashboard.page.get_by_role("textbox", name="Speed").wait_for()
    dashboard.type("Speed", "1e9")
    dashboard.type("Temperature", "300")
    dashboard.press("Open")
    dashboard.curves().filter(has_text="MD pull").first.wait_for()
    dashboard.show_tab("Population")
    dashboard.until(
        lambda: "With 18 pulls it stays uncertain" in str(dashboard.notes("banner")), 60
    )
    assert dashboard.readout("Estimator").startswith("Second cumulant")
    drawn = dashboard.data("free energy.profile.profile")["y"][-1]

    dashboard.show_tab("Export")
    dashboard.page.get_by_text("All tables").wait_for()
    dashboard.press("Free energy")
    dashboard.page.get_by_text("Dissipation and friction").wait_for()
    table = read_csv(download(dashboard, "Free-energy profile: CSV", tmp_path))
    assert table.profile.isna().all()
    assert table.unconverged_estimate.iloc[-1] / KJ_PER_MOL == pytest.approx(-9.85, abs=0.01)
    assert drawn == pytest.approx(-9.85 / 2.494, abs=0.01)
