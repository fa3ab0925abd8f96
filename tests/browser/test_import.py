"""Getting files in: questions, refusals, folders, and corrections to a curve."""

import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.app.support import sawtooth_file
from tests.readers.md_runs import run, uploads


def save(file, folder):
    folder.mkdir(exist_ok=True)
    (folder / file.name).write_bytes(file.data)
    return folder / file.name


def default_fit(file, among=(), **options):
    """`among` are the files that measure the instrument, if it is not this one alone."""
    (curve,) = spa.read(file, **options)
    if among:
        curve = spa.use_instrument(curve, spa.measure_instrument(spa.read(among, **options)))
    teeth = spa.find_teeth(curve)
    return spa.fit(teeth[spa.default_tooth(teeth)].trace)


def shows(dashboard, model):
    assert_allclose(dashboard.data("fit.force.windows").get("y", []), model.windows.force)
    return True


def test_headerless_tables_are_mapped_once_and_reach_a_fit(dashboard, tmp_path):
    for seed in range(3):
        save(sawtooth_file(f"bare{seed}.txt", seed=seed, header=False), tmp_path / "night")
    dashboard.upload_folder(tmp_path / "night")
    dashboard.until(lambda: dashboard.rows("import.preview.columns") > 100)
    dashboard.page.wait_for_function(
        """() => {
            const figure = Bokeh.documents[0].get_model_by_name("import.preview")
            return Bokeh.index.find_one(figure)?.renderer_views.has(figure.renderers[0])
        }"""
    )
    dashboard.page.get_by_text("Also the 2 other files of this shape").wait_for()
    name = dashboard.notes("notice")[0].partition(":")[0]
    dashboard.choose("Unit of time", "s")
    dashboard.choose("Unit of stage", "nm")
    dashboard.press("Open")
    dashboard.until(lambda: dashboard.notes("toast") == ["Choose the unit of the force."])
    dashboard.choose("Unit of force", "pN")
    dashboard.choose("Unit of spring constant", "N/m")
    dashboard.type("Spring constant", 0.05)
    dashboard.press("Open")

    night = [sawtooth_file(f"{seed}.csv", seed=seed) for seed in range(3)]
    with_header = night[int(name[-5])]
    dashboard.until(lambda: shows(dashboard, default_fit(with_header, night)))
    dashboard.until(lambda: dashboard.curves().filter(has_text="4 peaks").count() == 3)

    assert dashboard.readout("Temperature") == "298 K (assumed) "
    dashboard.page.get_by_role("button", name="Calibration").click()
    dashboard.type("Temperature (K), assumed", 310)
    dashboard.press("Apply")
    dashboard.until(lambda: dashboard.readout("Temperature") == "310 K ")


def test_bad_files_are_explained_as_text_and_lose_nothing(dashboard, tmp_path):
    markup = "<img src=x onerror=window.hit=1> ![a](b) <b>c"
    before = dashboard.data("fit.force.windows")["y"]
    dashboard.upload(
        save(spa.InputFile(f"{markup}.csv", b""), tmp_path),
        save(spa.InputFile("notes.txt", b"Buffer changed at noon.\n"), tmp_path),
    )
    messages = dashboard.until(lambda: len(found := dashboard.notes("toast")) == 2 and found)
    assert messages[0].startswith(f"{markup}.csv: the file is empty")
    assert messages[1].startswith("notes.txt: ")
    assert_allclose(dashboard.data("fit.force.windows")["y"], before)

    with zipfile.ZipFile(tmp_path / "misses.zip", "w") as archive:
        archive.writestr(f"{markup}.csv", sawtooth_file(attached=False).data)
    dashboard.upload(tmp_path / "misses.zip")
    dashboard.until(lambda: "No molecule was caught" in dashboard.notes("banner")[0])
    assert dashboard.rows("fit.curve.recording") > 100
    assert dashboard.rows("fit.force.windows") == 0
    assert dashboard.curves().filter(has_text=markup).count() == 2

    dashboard.page.get_by_label("Show curves by status").select_option("sawtooth")
    dashboard.curves().first.click()
    dashboard.until(lambda: np.array_equal(dashboard.data("fit.force.windows")["y"], before))
    assert dashboard.page.evaluate("window.hit") is None


def test_teeth_and_zero_can_be_corrected(dashboard):
    dashboard.select_titin()
    dashboard.show_tab("Curve")
    teeth = dashboard.until(
        lambda: dashboard.rows("curve.curve.teeth") and dashboard.data("curve.curve.teeth")
    )
    start, end = teeth["x0"][1], teeth["x1"][1]
    rows = dashboard.page.locator("tbody tr")
    assert float(rows.nth(1).locator("td").last.inner_text().partition("±")[0]) == pytest.approx(
        28.4, abs=0.5
    )

    dashboard.drag_plot("curve.curve", start + 0.2, end - 0.02)
    dashboard.press("Trim tooth")
    trimmed = pytest.approx(start + 0.2, abs=0.01)
    dashboard.until(lambda: dashboard.data("curve.curve.teeth")["x0"][1] == trimmed)
    dashboard.press("Remove tooth")
    dashboard.until(lambda: rows.count() == 4)
    dashboard.drag_plot("curve.curve", start + 0.2, end - 0.02)
    dashboard.press("Add tooth")
    dashboard.until(lambda: rows.count() == 5)

    raw = dashboard.data("curve.baseline.baseline")
    dashboard.type("Baseline shift (pN)", "20,0")
    raised = pytest.approx(raw["y"][0] + 20)
    dashboard.until(lambda: dashboard.data("curve.baseline.baseline")["y"][0] == raised)
    dashboard.choose("A click on the plot places", "contact")
    dashboard.click_plot("curve.baseline", 10.0)
    moved = pytest.approx(raw["x"][0] - 10, abs=1)
    dashboard.until(lambda: dashboard.data("curve.baseline.baseline")["x"][0] == moved)


def test_the_list_takes_a_slow_click_and_deletes_only_what_it_shows(dashboard):
    page, everything = dashboard.page, dashboard.page.get_by_label("Show curves by status")
    everything.select_option("miss")
    dashboard.until(lambda: dashboard.curves().count() == 4)
    dashboard.curves().first.click(delay=500)
    chosen = dashboard.curves().and_(page.get_by_role("option", selected=True))
    assert "curve 02" in chosen.inner_text()
    page.keyboard.press("Delete")
    dashboard.until(lambda: dashboard.curves().count() == 3 and not chosen.count())
    page.keyboard.press("Delete")
    dashboard.slide("Windows M", 3)
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 3)
    assert "all (15)" in everything.inner_text()


def test_a_negative_seed_is_refused_and_the_page_goes_on(dashboard):
    dashboard.page.get_by_text("More settings").click()
    dashboard.type("Seed", -1)
    dashboard.page.get_by_text("Not used. Give a whole number from 0").wait_for()
    dashboard.slide("Windows M", 3)
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 3)


def test_a_folder_of_runs_is_completed_later_and_is_never_doubled(dashboard, tmp_path):
    files = run("gromacs/plain")
    mdp = save(spa.InputFile("md.mdp", files.pop("md.mdp").encode()), tmp_path)
    clutter = {"#md_pullx.xvg.1#": run("gromacs/xavg")["md_pullx.xvg"], ".DS_Store": "\0\0Bud1"}
    for file in uploads(files | clutter):
        save(file, tmp_path / "night")
        save(file, tmp_path / "copy")
    dashboard.page.get_by_label("Show curves by status").select_option("MD pull")
    own = dashboard.curves().filter(has_not_text="demo")
    dashboard.upload_folder(tmp_path / "night")
    dashboard.until(lambda: dashboard.readout("Temperature") == "300 K (assumed) ")
    assert (own.count(), dashboard.notes("toast")) == (1, [])

    dashboard.upload(mdp)
    dashboard.until(lambda: dashboard.readout("Temperature") == "310 K ")
    assert "md.mdp came apart from night/md_pull" in dashboard.notes("toast")[0]
    dashboard.upload_folder(tmp_path / "copy")
    dashboard.until(lambda: "came a second time" in "".join(dashboard.notes("toast")))
    assert (own.count(), dashboard.readout("Temperature")) == (1, "310 K ")
