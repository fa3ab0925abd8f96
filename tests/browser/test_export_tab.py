"""What leaves the page is what it shows, and names from files stay inert on the way."""

import runpy

import pytest
from numpy.testing import assert_allclose

from spa_lab.cli import main
from spa_lab.project_file import open_project
from tests.app.support import sawtooth_file
from tests.browser.dashboard import Dashboard
from tests.export.support import read_csv

NAME = "=<img src=x onerror=window.ran=1>![a](b)"
COLUMN = "<img src=y onerror=window.ran=1>"


def download(dashboard, button, folder):
    page = dashboard.page
    dashboard.until(lambda: not page.locator(".grid[aria-busy=true]").count())
    with page.expect_download(timeout=60_000) as started:
        page.get_by_role("button", name=button, exact=True).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_exports_repeat_the_page_and_markup_stays_inert(dashboard, tmp_path, monkeypatch):
    page = dashboard.page
    lines = sawtooth_file().data.decode().split("\n")
    lines[1:] = [f"{lines[1]},{COLUMN}", *(f"{line},1" for line in lines[2:])]
    (tmp_path / f"{NAME}.csv").write_text("\n".join(lines))
    (tmp_path / "odd.csv").write_text(f"{COLUMN},b\n" + "1,2\n3,5\n" * 50)
    dashboard.upload(tmp_path / "odd.csv")
    page.get_by_text(COLUMN).first.wait_for()
    dashboard.upload(tmp_path / f"{NAME}.csv")
    dashboard.until(lambda: dashboard.rows("fit.curve.teeth") == 4)
    dashboard.slide("Windows M", 7)
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 7)
    shown, tooth = (
        dashboard.data("fit.force.windows")["y"],
        dashboard.data("fit.curve.selected")["x1"],
    )

    dashboard.show_tab("Export")
    dashboard.until(
        lambda: NAME in dashboard.heading() and dashboard.page.get_by_text("All tables").count()
    )
    table = download(dashboard, "Windows: CSV", tmp_path)
    assert_allclose(read_csv(table).force, shown)
    assert read_csv(table).curve[0] == f"'{NAME}"

    page.context.grant_permissions(["clipboard-read"])
    dashboard.press("Copy as Python")
    script = tmp_path / "copied.py"
    script.write_text(page.evaluate("navigator.clipboard.readText()"), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert_allclose(runpy.run_path(str(script))["windows"].force, shown)

    settings = download(dashboard, "Settings: JSON", tmp_path)
    command = ["analyze", f"{NAME}.csv", "odd.csv", "--settings", str(settings), "--out", "out"]
    assert main(command) == 1
    assert_allclose(read_csv(tmp_path / "out" / table.name).force, shown)

    report = download(dashboard, "Report: HTML", tmp_path)
    for path, names in ((report, [NAME]), (tmp_path / "out" / "report.html", [NAME, COLUMN])):
        with page.context.new_page() as reader:
            watched, requests = Dashboard(reader, path.as_uri()), []
            reader.on("request", lambda request, seen=requests: seen.append(request.url))
            reader.goto(path.as_uri())
            assert all(name in reader.inner_text("body") for name in names)
            assert reader.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
            assert reader.evaluate("document.images.length > 0 && window.ran === undefined")
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
            assert watched.problems == []
    assert page.evaluate("window.ran") is None

    project = download(dashboard, "Project: Save", tmp_path)
    assert open_project(project).settings.windows == 7
    dashboard.open()
    assert dashboard.rows("fit.force.windows") != 7
    dashboard.upload(project)
    dashboard.until(lambda: dashboard.data("fit.curve.selected")["x1"] == pytest.approx(tooth))
    dashboard.show_tab("Export")
    dashboard.until(lambda: NAME in dashboard.heading())
    before = table.read_bytes()
    assert download(dashboard, "Windows: CSV", tmp_path).read_bytes() == before
