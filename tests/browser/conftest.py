"""One server and one Chromium for the whole test session, and a fresh page for each test."""

import pytest

from tests.browser.dashboard import Dashboard, find_chromium, running_server


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := find_chromium()):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "stderr.txt"


@pytest.fixture(scope="session")
def server_url(server_log):
    with server_log.open("w") as log, running_server(stderr=log) as url:
        yield url


@pytest.fixture(scope="session")
def browser_context(browser):
    """Shared, so that the page's scripts are fetched and compiled once."""
    return browser.new_context(viewport={"width": 1440, "height": 900})


@pytest.fixture
def dashboard(browser_context, server_url, server_log):
    """The page on its demo. A console error, outside request or server fault fails the test."""
    logged = len(server_log.read_text())
    with browser_context.new_page() as page:
        dashboard = Dashboard(page, server_url)
        yield dashboard.open()
    assert dashboard.problems == []
    assert "Traceback" not in server_log.read_text()[logged:]
