"""From a dropped folder to an exported figure of the rates, in a real browser."""

import re

import pytest

from tests.browser.test_export_tab import download
from tests.export.support import read_csv
from tests.kinetics.files import curve_files, table_file


def test_a_dropped_folder_reaches_an_exported_figure(dashboard, tmp_path):
    (folder := tmp_path / "titin").mkdir()
    for file in curve_files():
        (folder / file.name).write_bytes(file.data)
    dashboard.upload_folder(folder)
    dashboard.curves().filter(has_text="pull 0").wait_for()
    dashboard.show_tab("Population")
    dashboard.press("Kinetics")
    dashboard.until(lambda: "in 12 curves at 200–2,500 nm/s" in dashboard.notes("banner")[0], 60)
    assert dashboard.rows("kinetics.force_spectrum.group 2") == 24
    shown = float(dashboard.readout("x‡").split()[0])
    assert shown == pytest.approx(0.25, rel=0.2)

    dashboard.show_tab("Export")
    dashboard.page.get_by_text("All tables").wait_for()
    dashboard.press("Kinetics")
    dashboard.page.get_by_text("Fitted parameters").wait_for()
    figure = download(dashboard, "Force against loading rate: SVG", tmp_path)
    assert {"Loading rate (nN/s)", "700 nm/s"} <= set(
        re.findall(">([^<]+)<", figure.read_text("utf-8"))
    )
    table = read_csv(download(dashboard, "Fitted parameters: CSV", tmp_path))
    assert table.transition_distance[0] == pytest.approx(shown, abs=5e-4)

    (tmp_path / "bonds.csv").write_bytes(table_file().data)
    dashboard.upload(tmp_path / "bonds.csv")
    dashboard.until(lambda: dashboard.rows("kinetics.force_spectrum.group 2") == 100, 60)
