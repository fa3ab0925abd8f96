"""Time the page on a day's real curves, and its export, beside the first release."""

import math
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

from tests.browser.dashboard import Dashboard, find_chromium, running, server_command

from . import first_release
from .batch import SHARED, make_files, picoforce_curves
from .engine import case_a
from .page import both_pages, new_tab, response, stopwatch
from .timing import Comparison, by_turns

CURVES = 1000
_PULLS = SHARED / "md/gromacs/forward_two_basins"
_STATUS = ".zone .status"
# Longer than any pause between two reports of progress.
_SETTLED_MS = 1500
_ROUNDS = 5


@contextmanager
def opened(browser: Browser, url: str) -> Iterator[Dashboard]:
    with new_tab(browser, url) as tab:
        tab.page.goto(url)
        tab.page.locator("dl > div").first.wait_for()
        yield tab


def moment(tab: Dashboard, selector: str, pattern: str) -> float:
    """When the text of that part of the page next matches."""
    node = tab.page.locator(selector).first.element_handle()
    script = "([node, pattern]) => new RegExp(pattern).test(node.textContent) && Date.now()"
    return tab.page.wait_for_function(script, arg=[node, pattern], polling=20).json_value() / 1e3


def settled(tab: Dashboard) -> float:
    """When the last of many files has been read, and the instrument measured."""
    moment(tab, _STATUS, "to go")
    return moment(tab, _STATUS, "^Drop")


def download(tab: Dashboard, button: str, path: Path) -> float:
    tab.page.locator(".grid[aria-busy=true]").wait_for(state="detached")
    with tab.page.expect_download() as started:
        tab.page.get_by_role("button", name=button, exact=True).click()
        pressed = time.time()
    started.value.save_as(path)
    return time.time() - pressed


def session(browser: Browser, command: list[str], scratch: Path) -> Iterator[tuple[str, float]]:
    """What either release takes for each job. The first drop only loads the kernels."""
    with running(command) as url:
        (server,) = (p for p in psutil.Process().children() if p.cmdline() == command)
        with opened(browser, url) as tab:
            tab.upload(*picoforce_curves())
            tab.until(lambda: tab.curves().filter(has_text="i27").count() > 4, seconds=240)
        with opened(browser, url) as tab:
            dropped = time.time()
            tab.upload_folder(scratch / "data")
            if command[0] == sys.executable:
                yield "first curve", moment(tab, ".banner", "curve[.]0") - dropped
            yield "drop", settled(tab) - dropped
            tab.show_tab("Export")
            download(tab, "Project: Save", scratch / "day.spalab")
        with opened(browser, url) as tab:
            before = sum(server.cpu_times()[:2])
            tab.upload(scratch / "day.spalab")
            settled(tab)
            yield "reopen", sum(server.cpu_times()[:2]) - before
        with opened(browser, url) as tab:
            tab.upload_folder(_PULLS)
            tab.curves().filter(has_text="run057").wait_for()
            moment(tab, _STATUS, "^Drop")
            tab.show_tab("Export")
            tab.page.get_by_role("button", name="Population", exact=True).click()
            tab.page.get_by_text("20 models").wait_for()
            yield "export", download(tab, "Everything: zip", scratch / "all.zip")


def against_first_release(browser: Browser, scratch: Path) -> Iterator[Comparison]:
    ours = dict(session(browser, server_command("--no-autosave"), scratch))
    theirs = {}
    if first_release.python:
        command = [first_release.python, "-I", *server_command()[1:]]
        theirs = dict(session(browser, command, scratch))
    shown = f"the first is shown after {ours['first curve']:.1f} s"
    for job, work, at_most in (
        ("drop", f"Drop {CURVES:,} PicoForce curves on the page; {shown}", 1 / 5),
        ("reopen", "Reopen their project, in processor time", 1 / 5),
        ("export", "Export Everything, for 20 MD pulls", 1 / 3),
    ):
        peer, time = first_release.NAME, theirs.get(job, math.nan)
        yield Comparison(work=work, peer=peer, ours=ours[job], theirs=time, at_most=at_most)


def typist(tab: Dashboard, label: str, values: Iterator[float], *quiet: int) -> Callable[[], float]:
    def enter() -> float:
        box = tab.page.get_by_role("textbox", name=label).first
        box.fill(f"{next(values):.4g}")
        box.press("Enter")
        seconds = response(tab, *quiet)
        moment(tab, _STATUS, "^Drop")
        return seconds

    return enter


def choices(browser: Browser, scratch: Path, seed: int) -> Iterator[Comparison]:
    """No value comes twice, so no result can come from a cache."""
    rng = random.Random(seed)
    zones, lengths = (iter(partial(rng.uniform, *ends), 0) for ends in ((15, 60), (0.3, 0.5)))
    with both_pages(browser, case_a(10**4, seed), range(14, 16)) as (tab, bare, _):
        tab.upload_folder(scratch / "data")
        settled(tab)
        keys = cycle(["ArrowRight", "ArrowLeft"])
        bare.page.get_by_role("slider").first.focus()

        def redraw() -> float:
            bare.page.keyboard.press(next(keys))
            return response(bare)

        def row(work: str, enter: Callable[[], float]) -> Comparison:
            ours, theirs = by_turns([enter, redraw], _ROUNDS)
            work = f"{work}, {CURVES:,} curves"
            return Comparison(
                work=work, peer="bare Bokeh page", ours=ours, theirs=theirs, at_most=5
            )

        def watch(selector: str) -> None:
            tab.page.locator(selector).first.evaluate("(node) => stopwatch.watchText(node)")

        tab.show_tab("Screen")
        tab.page.locator(".tiles > div").first.wait_for()
        watch(".tiles")
        yield row("A screening rule to the painted sheet", typist(tab, "Surface zone", zones))
        tab.show_tab("Curve")
        tab.press("Polymer model")
        tab.until(lambda: tab.rows("curve.chain_residual.measured"))
        stopwatch(tab, "watchPlots() ?? true")
        length = partial(typist, tab, "Persistence length", lengths)
        yield row("The persistence length to the open curve's painted chains", length(100))
        watch(_STATUS)
        yield row("The persistence length to the last curve's chains", length(_SETTLED_MS))


def comparisons(seed: int) -> Iterator[Comparison]:
    if not (sources := picoforce_curves()):
        print(f"A day on the page is not timed: no curves in {SHARED}.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser, scratch = driver.chromium.launch(executable_path=find_chromium()), Path(folder)
        make_files(scratch / "data", sources, CURVES, random.Random(seed))
        yield from against_first_release(browser, scratch)
        yield from choices(browser, scratch, seed)
