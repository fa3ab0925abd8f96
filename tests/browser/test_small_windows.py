"""Every tab at the size of a projector and of a laptop's browser."""

from spa_lab.content.population.pages import PAGE_TEXTS
from spa_lab.session.links import SECTIONS

PLACES = [
    *((tab, None) for tab in ("Fit", "Work", "Curve", "Instrument", "Export", "Simulate")),
    ("Screen", None),
    *(("Check", section) for section in SECTIONS),
    *(("Population", page) for page in PAGE_TEXTS),
]
_SMALL_PLOTS = """() => [...Bokeh.index.all_views()]
    .filter(({model, el}) => model.type == "Figure" && el.checkVisibility({opacityProperty: true}))
    .map(({model, frame}) => [model.name, frame.bbox.width, frame.bbox.height])
    .filter(([, width, height]) => width < 200 || height < 105)"""
_OVERFLOWING = """(nodes) => nodes.filter((node) =>
    node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1
).map((node) => node.textContent.slice(0, 50))"""
_OFF_SCREEN = """(nodes) => nodes.filter((node) => node.getBoundingClientRect().right > innerWidth)
    .map((node) => node.textContent)"""


def is_readable(page):
    assert page.evaluate(_SMALL_PLOTS) == []
    assert page.locator(".banner :is(.note, p, h3), .legend").evaluate_all(_OVERFLOWING) == []
    assert page.locator("button, a, section").evaluate_all(_OFF_SCREEN) == []
    return True


def test_no_figure_is_squashed_and_nothing_is_cut_off(dashboard):
    page = dashboard.page
    assert page.locator(".scrolling").evaluate_all(_OVERFLOWING) == [], "Fit scrolls at 1440 by 900"
    page.set_viewport_size({"width": 1280, "height": 600})
    dashboard.until(lambda: is_readable(page))

    whole = dashboard.x_range("fit.force")
    page.mouse.move(*dashboard.pixel("fit.force", sum(whole) / 2))
    page.mouse.wheel(0, 40)
    dashboard.until(lambda: page.locator(".scrolling").first.evaluate("part => part.scrollTop"))
    assert dashboard.x_range("fit.force") == whole
    page.keyboard.down("Control")
    page.mouse.wheel(0, -200)
    page.keyboard.up("Control")
    dashboard.until(lambda: dashboard.x_range("fit.force") != whole)

    dashboard.press("Present")
    for tab, part in PLACES:
        dashboard.show_tab(tab)
        if part:
            dashboard.press(part)
        dashboard.until(lambda: dashboard.notes("banner") and not is_busy(dashboard), 60)
        for width, height in ((1280, 600), (1024, 768)):
            page.set_viewport_size({"width": width, "height": height})
            dashboard.until(lambda: is_readable(page))


def is_busy(dashboard):
    waiting = "…" in "".join(dashboard.notes("banner"))
    return waiting or dashboard.page.locator(".grid[aria-busy=true]").count()
