"""The page shows what its link and its banner say, and loses neither a click nor the focus."""

from tests.browser.dashboard import Dashboard
from tests.browser.test_explore import open_demo, query, says

HELD_MS = 400


def is_dark(page):
    paper = page.locator(".card").first.evaluate("card => getComputedStyle(card).backgroundColor")
    return paper == "rgb(25, 34, 44)"


def test_a_link_reproduces_the_page_in_another_browser(dashboard, browser):
    page = dashboard.page
    open_demo(dashboard, "basins")
    says(dashboard, "mostly conformational")
    page.get_by_role("listbox", name="Pulls").get_by_role("checkbox").nth(1).uncheck()
    dashboard.press("Work")
    dashboard.slide("Share of the range", 25)
    page.get_by_role("button", name="More settings").click()
    dashboard.choose("MD length", "Å")
    says(
        dashboard, "first 25% of the range is counted (λ = 13.0 to 18.0 Å). The measured work of 9"
    )
    link = page.get_by_role("link", name="Link", exact=True).get_attribute("href")

    with browser.new_context(color_scheme="dark") as elsewhere:
        other = Dashboard(elsewhere.new_page(), dashboard.url)
        other.page.goto(dashboard.url + link)
        other.until(lambda: other.notes("banner") == dashboard.notes("banner"), 60)
        assert other.heading() == dashboard.heading()
        assert not is_dark(other.page)

    # The slider follows the data set, and writes nothing to the next one.
    dashboard.curves().filter(has_text="Titin day, curve 01").click()
    dashboard.until(lambda: "Open pull: Titin day, curve 01" in dashboard.heading())
    assert page.get_by_role("slider", name="Share of the range").input_value() == "100"
    assert "25%" not in dashboard.notes("banner")[0]


def test_the_theme_follows_the_system_until_one_is_chosen_and_a_refusal_shows(browser, server_url):
    with browser.new_context(color_scheme="dark") as context:
        dashboard = Dashboard(page := context.new_page(), server_url).open("?demo=titin&stride=0")
        assert "“stride” must be a whole number" in dashboard.notes("toast")[0]
        assert is_dark(page)
        page.emulate_media(color_scheme="light")
        dashboard.until(lambda: not is_dark(page))
        page.get_by_label("Toggle theme").click()
        dashboard.until(lambda: is_dark(page) and "session" in query(dashboard))
        page.reload()
        dashboard.until(lambda: dashboard.notes("list"))
        assert is_dark(page)


def test_slow_clicks_count_and_the_keyboard_keeps_its_place(dashboard):
    page, mouse = dashboard.page, dashboard.page.mouse
    dashboard.select_titin()
    assert "Tooth 4" not in dashboard.heading()
    teeth = dashboard.data("fit.curve.teeth")
    mouse.click(*dashboard.pixel("fit.curve", (teeth["x0"][3] + teeth["x1"][3]) / 2), delay=HELD_MS)
    dashboard.until(lambda: "Tooth 4" in dashboard.heading())
    tooth = dashboard.heading()

    dashboard.show_tab("Check")
    page.get_by_role("button", name="Windows", exact=True).focus()
    for section in ("Noise schemes", "Stride"):
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        dashboard.until(
            lambda section=section: dashboard.page.get_by_role("heading", name=section).count()
        )
    row = page.get_by_role("row").filter(has=page.get_by_role("cell", name="2", exact=True)).first
    row.hover()
    mouse.down()
    # The table is drawn anew while the button is down.
    before = row.inner_text()
    dashboard.slide("Noise scheme", 1)
    dashboard.until(lambda: row.inner_text() != before)
    mouse.up()
    dashboard.until(lambda: row.get_attribute("aria-selected") == "true")
    assert dashboard.heading() == tooth

    for tab, heading in (("Instrument", "Titin (simulated)"), ("Simulate", "Virtual experiment")):
        dashboard.show_tab(tab)
        dashboard.until(lambda heading=heading: dashboard.heading() == heading)
        page.locator(".banner p").click()
        page.keyboard.press("ArrowRight")
    for tab in ("Work", "Curve", "Export", "Fit"):
        dashboard.show_tab(tab)
        dashboard.until(lambda: dashboard.heading() == tooth)
    dashboard.show_tab("Population")
    dashboard.press("Passage time")
    dashboard.until(lambda: dashboard.readout("Titin (simulated) · tooth 4"), 60)
