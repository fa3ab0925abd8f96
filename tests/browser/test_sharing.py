"""A group's server, on loopback: the login, reloading, lost connections and the allowance."""

import hashlib
import http.client
import json
import os
import re
import socket
import ssl
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import pytest
from numpy.testing import assert_array_equal

from spa_lab.server.login import GUESSES_PER_MINUTE
from tests.app.support import sawtooth_file
from tests.browser.dashboard import FIRST_RESULT_SECONDS, Dashboard, running_server

PASSWORDS = {"ada": "correct horse", "ben": "bättery staple"}
MEGABYTES = 40
_SCRIPT = "/static/js/bokeh.min.js"
_FROM_ANOTHER_SITE = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
_UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
_REMEMBER_SOCKET = """WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.socket = this }
}"""


@pytest.fixture(scope="module")
def group_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("group")
    users, log = folder / "users.json", folder / "log.txt"
    users.write_text(json.dumps(PASSWORDS))
    options = ("--address", "127.0.0.1", "--users-file", users, "--memory", str(MEGABYTES))
    with log.open("w") as stream, running_server("serve", *options, stderr=stream) as url:
        yield url
    assert not re.search("horse|staple|Traceback", log.read_text())


@pytest.fixture(scope="module")
def context(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(_REMEMBER_SOCKET)
        yield context


def request(url, path, headers=(), **form):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=60)
    headers = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
    connection.request("POST" if form else "GET", path, urlencode(form) or None, headers)
    response = connection.getresponse()
    connection.close()
    return response


def cookies_of(response):
    found = response.headers.get_all("Set-Cookie", [])
    return {"Cookie": "; ".join(cookie.partition(";")[0] for cookie in found)}


def sign_in(page, name, password):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def ready(tab, source="fit.force.windows"):
    tab.until(lambda: tab.rows(source) and "session=" in tab.page.url, FIRST_RESULT_SECONDS)
    return tab


def names(tab):
    return " ".join(tab.curves().all_inner_texts())


def written(path, data):
    path.write_bytes(data)
    return path


def test_every_route_needs_the_login(group_url):
    signed_in = cookies_of(request(group_url, "/login", username="Ben", password=PASSWORDS["ben"]))
    for path, headers in (("/ws", _UPGRADE), (_SCRIPT, {}), ("/any/later/download", {})):
        for cookie in ({}, {"Cookie": "spa_login=ben"}):
            assert request(group_url, path, headers | cookie).status == 403
    assert request(group_url, _SCRIPT, signed_in).status == 200
    assert request(group_url, "/").headers["Location"].startswith("/login")
    assert request(group_url, "/?bokeh-session-id=ours", signed_in).status == 403
    assert request(group_url, "/", signed_in | {"Host": "other.example"}).status == 403
    foreign = {"Origin": "http://other.example"}
    assert request(group_url, "/ws", _UPGRADE | signed_in | foreign).status == 403


def test_signing_in_leads_to_this_server_only(group_url):
    for wanted, reached in (("/?demo=a", "/?demo=a"), ("//other.example/", "/")):
        path = f"/login?{urlencode({'next': wanted})}"
        response = request(group_url, path, username="ada", password=PASSWORDS["ada"])
        assert response.headers["Location"] == reached


def test_a_wrong_password_gets_no_data(context, group_url):
    context.clear_cookies()
    with context.new_page() as page:
        seen = []
        page.on("request", lambda sent: seen.append(sent.url))
        page.on("websocket", lambda socket: seen.append(socket.url))
        page.goto(group_url)
        for name, password in (("ada", PASSWORDS["ben"]), ('"><b>eve', PASSWORDS["ada"])):
            sign_in(page, name, password)
            assert "wrong" in page.get_by_role("alert").inner_text()
            assert page.get_by_label("Name").input_value() == name
        page.goto(group_url)
        assert page.title() == "Sign in · SPA Lab"
        assert page.locator("script").count() == 0
        assert context.cookies() == []
        assert {url.partition("?")[0] for url in seen} == {group_url, f"{group_url}login"}


def test_work_outlasts_the_page_and_stays_private(context, group_url, tmp_path):
    context.clear_cookies()
    tab = Dashboard(context.new_page(), group_url)
    tab.page.goto(group_url)
    sign_in(tab.page, "ada", PASSWORDS["ada"])
    ready(tab).upload(written(tmp_path / "private.csv", sawtooth_file().data))
    tab.until(lambda: tab.rows("fit.curve.teeth") == 4 and "private" in names(tab))
    tab.slide("Windows M", 3)
    tab.show_tab("Curve")
    tab.press("Remove tooth")
    tab.show_tab("Fit")
    tab.until(lambda: tab.rows("fit.curve.teeth") == 3 and tab.rows("fit.force.windows") == 3)
    forces = tab.data("fit.force.windows")["y"]

    # A copy of the tab starts from the same work, and then goes its own way.
    with context.new_page() as page:
        copy = Dashboard(page, tab.page.url).open()
        assert_array_equal(copy.data("fit.force.windows")["y"], forces)
        copy.slide("Windows M", 2)
        copy.until(lambda: copy.rows("fit.force.windows") == 2)
        assert copy.problems == []

    tab.upload(written(tmp_path / "large.csv", bytes(MEGABYTES * 1_000_000)))
    tab.until(lambda: f"allowance of {MEGABYTES} MB" in " ".join(tab.notes("toast")))
    assert tab.problems == []

    address = tab.page.url
    context.set_offline(True)
    tab.page.evaluate("socket.close()")
    tab.page.get_by_role("dialog", name="No connection").wait_for()
    context.set_offline(False)
    tab.until(lambda: tab.page.url != address)
    assert_array_equal(ready(tab).data("fit.force.windows")["y"], forces)
    assert tab.rows("fit.curve.teeth") == 3

    # The next person at this browser has the address, but not the work.
    address = tab.page.url
    tab.page.get_by_role("link", name="Sign out").click()
    tab.page.goto(f"{address}&demo=titin&windows=6")
    sign_in(tab.page, "ben", PASSWORDS["ben"])
    ready(tab).page.get_by_text(re.compile("work at this address is not available")).wait_for()
    tab.until(lambda: tab.rows("fit.force.windows") == 6)
    assert "private" not in names(tab)

    # Panel embeds whatever file the logo names, and takes changes to it from the browser.
    picture = tmp_path / "private.svg"
    picture.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    data = "[...Bokeh.documents[0].all_models].find((model) => model.logo?.length > 20)"
    tab.page.evaluate(f"(path) => {{ {data}.logo = path }}", str(picture))
    tab.slide("Windows M", 4)
    tab.until(lambda: tab.rows("fit.force.windows") == 4)
    assert tab.page.evaluate(f"{data}.logo") == str(picture)
    tab.page.close()


def test_signing_out_ends_every_tab_and_signing_in_brings_the_work_back(
    context, group_url, tmp_path
):
    context.clear_cookies()
    elsewhere = cookies_of(request(group_url, "/login", username="ben", password=PASSWORDS["ben"]))
    first, second = (Dashboard(context.new_page(), group_url) for _ in range(2))
    first.page.goto(group_url)
    sign_in(first.page, "ben", PASSWORDS["ben"])
    ready(first).upload(written(tmp_path / "mine.csv", sawtooth_file().data))
    first.until(lambda: "mine" in names(first))
    second.page.goto(first.page.url)
    ready(second)
    old = {"Cookie": "; ".join(f"{c['name']}={c['value']}" for c in context.cookies())}
    assert request(group_url, _SCRIPT, old).status == 200

    assert request(group_url, "/logout", old | _FROM_ANOTHER_SITE).status == 403
    first.page.get_by_role("link", name="Sign out").click()
    first.page.wait_for_url("**/login")
    assert request(group_url, _SCRIPT, old).status == 403
    assert request(group_url, "/ws", _UPGRADE | old).status == 403
    second.page.get_by_role("button", name="Sign in").wait_for()
    assert request(group_url, _SCRIPT, elsewhere).status == 200
    second.page.close()

    sign_in(first.page, "ben", PASSWORDS["ben"])
    assert "mine" in names(ready(first))
    assert request(group_url, _SCRIPT, old).status == 403
    first.page.close()


@pytest.mark.skipif(sys.platform == "win32", reason="the certificate's folder cannot be moved")
def test_https_serves_the_page_with_the_certificate_that_was_announced(browser, tmp_path):
    password = written(tmp_path / "password.txt", b"correct horse")
    command = [sys.executable, "-c", "from spa_lab.cli import main; main()", "--port", "0", "serve"]
    command += ["--address", "127.0.0.1", "--https", "--password-file", password]
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = re.search(r"https://\S+", server.stdout.readline())[0]
            announced = server.stdout.readline().split()[-1]
            trusting = ssl.create_default_context(cafile=next(tmp_path.rglob("*.pem")))
            plain = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            with trusting.wrap_socket(plain, server_hostname="127.0.0.1") as connection:
                served = connection.getpeercert(binary_form=True)
            assert announced == hashlib.sha256(served).digest().hex(":").upper()
            with browser.new_context(ignore_https_errors=True) as context:
                tab = Dashboard(context.new_page(), url)
                tab.page.goto(url)
                sign_in(tab.page, "ada", "correct horse")
                assert ready(tab).problems == []
                assert all(c["secure"] and c["httpOnly"] for c in context.cookies())
        finally:
            server.kill()


def test_every_button_of_the_header_stays_on_a_small_screen(group_url, browser):
    with browser.new_context() as context:
        page = context.new_page()
        tab = Dashboard(page, group_url)
        page.goto(group_url)
        sign_in(page, "ben", PASSWORDS["ben"])
        ready(tab)
        controls = page.locator(".header :is(button, a)")
        edge = "(nodes) => Math.max(...nodes.map((node) => node.getBoundingClientRect().right))"
        assert {"Demos", "Help", "Sign out"} <= set(controls.all_text_contents())
        for width in (1024, 1280, 1366, 1700):
            page.set_viewport_size({"width": width, "height": 600})
            tab.until(lambda width=width: controls.evaluate_all(edge) <= width)


def test_guessing_is_stopped(group_url):
    """Last, since it shuts this address out for a minute."""
    for _ in range(GUESSES_PER_MINUTE):
        request(group_url, "/login", username="ada", password=b"wrong h\xf6rse horse")
    response = request(group_url, "/login", username="ada", password=PASSWORDS["ada"])
    assert (response.status, cookies_of(response)["Cookie"]) == (429, "")
