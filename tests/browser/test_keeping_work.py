"""Undo, removals, downloads, a cut connection and a killed server, as the user meets them."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from spa_lab.project_file import open_project
from tests.app.support import sawtooth_file
from tests.app.test_removing import MAP
from tests.browser.dashboard import Dashboard, server_command
from tests.browser.test_sharing import names, ready, sign_in, written

# While `window.cut` is set, nothing leaves the page and nothing tells it so.
_CUTTABLE = """WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.socket = this }
    send(data) { if (!window.cut) super.send(data) }
}"""


def undo_button(dashboard):
    return dashboard.page.get_by_role("button", name="Undo", exact=True)


def test_each_action_is_one_step_even_with_a_double_click(dashboard, tmp_path):
    page, undo = dashboard.page, undo_button(dashboard)
    assert undo.is_disabled()
    dashboard.upload(written(tmp_path / "saw.csv", sawtooth_file().data))
    dashboard.until(lambda: dashboard.rows("fit.curve.teeth") == 4 and "saw" in dashboard.heading())
    slider = page.get_by_role("slider", name="Windows M")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 120, y, steps=8)
    page.mouse.up()
    dashboard.until(lambda: "Windows M" in undo.get_attribute("title"))

    dashboard.show_tab("Curve")
    page.get_by_role("button").filter(has_text="Remove tooth").hover()
    dashboard.until(lambda: dashboard.rows("curve.curve.teeth") == 4)
    for clicks in (1, 2):  # the second comes after the first has been drawn
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        dashboard.until(lambda: dashboard.rows("curve.curve.teeth") == 3)

    page.get_by_role("searchbox").press("Control+z")  # a text field keeps its own
    undo.click()
    dashboard.until(lambda: dashboard.rows("curve.curve.teeth") == 4)
    assert "Windows M" in undo.get_attribute("title")
    page.keyboard.press("Control+z")
    dashboard.until(lambda: "opening saw.csv" in undo.get_attribute("title"))
    assert slider.input_value() == "0"

    page.reload()
    ready(dashboard, "curve.curve.teeth")
    for _ in range(2):
        page.keyboard.press("Control+Shift+z")
    dashboard.until(lambda: dashboard.rows("curve.curve.teeth") == 3)


def test_the_list_removes_only_what_it_shows(dashboard, tmp_path):
    page = dashboard.page
    dashboard.upload(written(tmp_path / MAP.name, MAP.data))
    status = page.get_by_role("combobox", name="Show curves by status")
    dashboard.until(lambda: "all (19)" in status.inner_text())
    dashboard.curves().first.hover()
    dashboard.curves().first.get_by_role("button").hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        dashboard.until(lambda: "all (18)" in status.inner_text())

    status.select_option("miss")
    dashboard.curves().first.click()
    page.keyboard.press("Delete")
    dashboard.until(lambda: "miss (3)" in status.inner_text())
    page.keyboard.press("Delete")
    dashboard.press("Clear")
    dashboard.until(lambda: "miss (0)" in status.inner_text())
    page.get_by_role("listbox", name="Curves").press("Delete")
    undo_button(dashboard).click()
    dashboard.until(lambda: "miss (3)" in status.inner_text())
    assert "all (17)" in status.inner_text()


def test_downloads_go_on_after_their_tab_is_left(dashboard):
    page, arrived = dashboard.page, []
    page.on("download", lambda download: arrived.append(download))
    dashboard.show_tab("Export")
    page.get_by_role("button", name="Windows: CSV").wait_for()
    dashboard.until(lambda: not page.locator(".grid[aria-busy=true]").count())
    page.get_by_role("button", name="Report: HTML").click()
    page.get_by_role("button", name="Project: Save").dblclick()
    assert not arrived, "the report must take long enough to leave the tab meanwhile"
    dashboard.show_tab("Fit")
    dashboard.until(lambda: len(arrived) == 2, seconds=60)
    assert len(open_project(arrived[1].path()).uploads) == 16


def test_a_silent_cut_blocks_input_and_owns_up_to_what_it_lost(dashboard):
    page = dashboard.page
    page.add_init_script(_CUTTABLE)
    page.reload()
    ready(dashboard).slide("Windows M", 3)
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 3)
    page.evaluate("window.cut = true")
    dashboard.slide("Windows M", 2)
    dialog = page.get_by_role("dialog", name="No connection")
    assert re.search("not saved on disk.*may not have arrived", dialog.inner_text(), re.DOTALL)

    page.evaluate("addEventListener('keydown', () => { window.typed = true })")
    for key in ("Escape", "Escape", "Control+z"):
        page.keyboard.press(key)
    assert dialog.is_visible()
    assert not page.evaluate("window.typed")
    page.evaluate("socket.close()")
    page.get_by_text(re.compile("connection was lost.*may not have arrived")).wait_for()
    dashboard.until(lambda: dashboard.rows("fit.force.windows") == 3)
    dashboard.problems.clear()


@contextmanager
def until_killed(folder, port=0):
    password = written(folder / "password.txt", b"correct horse")
    command = server_command("serve", "--address", "127.0.0.1", port=port)
    environment = os.environ | {"XDG_STATE_HOME": str(folder), "HOME": str(folder)}
    with subprocess.Popen(
        [*command, "--password-file", password], stdout=subprocess.PIPE, text=True, env=environment
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="the folder for saved work cannot be moved")
def test_work_survives_a_killed_server_for_its_owner_only(browser, tmp_path):
    def saved():
        return [path.read_text() for path in tmp_path.rglob("work.json")]

    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        with until_killed(tmp_path) as url:
            tab, closed = Dashboard(context.new_page(), url), Dashboard(context.new_page(), url)
            closed.page.goto(url)
            sign_in(closed.page, "ada", "correct horse")
            ready(closed).upload(written(tmp_path / "first.csv", sawtooth_file(seed=1).data))
            closed.until(saved)
            closed.page.close()
            tab.page.goto(url)
            ready(tab).upload(written(tmp_path / "second.csv", sawtooth_file().data))
            tab.until(lambda: "second" in tab.heading())
            tab.slide("Windows M", 3)
            tab.until(lambda: any('"windows": 3' in text for text in saved()))
        assert "is saved" in tab.page.get_by_role("dialog", name="No connection").inner_text()

        with until_killed(tmp_path, urlsplit(url).port):
            offer = tab.page.get_by_role("region", name="Saved work")
            tab.page.wait_for_url("**/login?*")
            address = tab.page.url
            sign_in(tab.page, "ben", "correct horse")
            assert "second" not in names(ready(tab))
            assert not offer.is_visible()

            tab.page.goto(address)
            sign_in(tab.page, "ada", "correct horse")
            assert "second" in ready(tab).heading()
            assert tab.rows("fit.force.windows") == 3

            tab = Dashboard(context.new_page(), url).open()
            offer = tab.page.get_by_role("region", name="Saved work")
            assert re.findall(r"\w+\.csv", offer.inner_text()) == ["first.csv"]
            offer.get_by_role("button", name="Restore").dblclick()
            tab.until(lambda: "first" in tab.heading() and len(saved()) == 2)
            assert tab.problems == []
