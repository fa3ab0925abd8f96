"""Time the dashboard in Chromium beside pages that compute nothing."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser, sync_playwright

import spa_core as spa
from spa_core.synthetic import Sawtooth
from tests.browser.dashboard import Dashboard, find_chromium, running, running_server

from .engine import case_a
from .timing import Comparison, by_turns

_HERE = Path(__file__).parent
_PATIENCE_MS = 240_000
_QUIET_MS = 300
_STEPS = 6


def peer_server(*arguments: object) -> Any:
    command = [sys.executable, "-m", "benchmarks.peer_pages", *map(str, arguments)]
    return running(command, cwd=_HERE.parent)


@contextmanager
def new_tab(browser: Browser, url: str = "") -> Iterator[Dashboard]:
    """With an empty cache, and the stopwatch in it."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(path=_HERE / "stopwatch.js")
        tab = Dashboard(context.new_page(), url)
        tab.page.set_default_timeout(_PATIENCE_MS)
        yield tab


def stopwatch(tab: Dashboard, reading: str) -> Any:
    return tab.page.wait_for_function(f"stopwatch.{reading}", polling=100).json_value()


def response(tab: Dashboard, quiet_ms: int = _QUIET_MS) -> float:
    return stopwatch(tab, f"response({quiet_ms})") / 1e3


@contextmanager
def both_pages(
    browser: Browser, trace: spa.Trace, window_counts: range
) -> Iterator[tuple[Dashboard, Dashboard, spa.Trace]]:
    """The dashboard with `trace` uploaded, the bare page, and the trace as the engine reads it."""
    with tempfile.TemporaryDirectory() as folder, running_server() as url:
        path = Path(folder, "pull.npz")
        columns = {"time_s": trace.time, "stage_nm": trace.stage, "force_pN": trace.force}
        np.savez(path, k_pN_per_nm=trace.spring_constant, **columns)
        with new_tab(browser, url) as ours:
            stopwatch(ours.open(), "drawn()")
            demo = ours.x_range("fit.curve")
            ours.upload(path)
            (read,) = spa.read(path)
            ours.until(lambda: ours.x_range("fit.curve") != demo, _PATIENCE_MS / 1e3)
            ours.slide("Windows M", window_counts[0])
            ours.until(lambda: ours.rows("fit.force.windows") == window_counts[0])
            sizes = json.dumps(stopwatch(ours, "sizes()"))
            with peer_server(path, sizes, *window_counts) as url, new_tab(browser, url) as bare:
                bare.page.goto(url)
                stopwatch(bare, "drawn()")
                yield ours, bare, read


def slider(browser: Browser, trace: spa.Trace, windows: int, at_most: float) -> Comparison:
    counts = range(windows - _STEPS // 2, windows + _STEPS // 2 + 1)
    with both_pages(browser, trace, counts) as (ours, bare, read):
        teeth = spa.find_teeth(read)
        part = teeth[spa.default_tooth(teeth)].trace
        if len(part) < 0.9 * len(trace):
            raise AssertionError("the page fits only a part of the pull")
        models = {count: spa.fit(part, count) for count in counts}

        def stepper(tab: Dashboard) -> Callable[[], float]:
            walk = cycle([*counts[1:], *counts[-2::-1]])
            tab.page.get_by_role("slider").first.focus()

            def step() -> float:
                model = models[next(walk)]
                up = model.window_count > tab.rows("fit.force.windows")
                tab.page.keyboard.press("ArrowRight" if up else "ArrowLeft")
                seconds = response(tab)
                np.testing.assert_allclose(
                    tab.data("fit.force.windows")["y"], model.columns["force"]
                )
                np.testing.assert_allclose(
                    tab.data("fit.q_test.windows")["y"], spa.q_test(model).statistic
                )
                return seconds

            return step

        times = by_turns([stepper(ours), stepper(bare)], rounds=3 * _STEPS)
    return Comparison(
        work=f"Slider to painted Fit tab, {len(trace):,} samples, M ≈ {windows}",
        peer="bare Bokeh page",
        ours=times[0],
        theirs=times[1],
        at_most=at_most,
    )


def long_sawtooth(samples: int, seed: int) -> spa.Trace:
    curve = Sawtooth(speed=10.0, sample_rate=1000.0)
    rate = samples / curve.simulate(seed).time[-1]
    recording = replace(curve, sample_rate=rate).simulate(seed)
    return spa.Trace(
        time=recording.time,
        stage=recording.stage,
        extension=recording.stage - recording.force / curve.spring_constant,
        spring_constant=curve.spring_constant,
    )


def zoom(browser: Browser, trace: spa.Trace) -> Comparison:
    with both_pages(browser, trace, range(100, 101)) as (ours, bare, read):

        def zoomer(tab: Dashboard) -> Callable[[], float]:
            # Shallow zooms are the hard ones, as they leave the most samples in view.
            turns = cycle([-120] * 3 + [120] * 2)
            tab.page.mouse.move(*tab.pixel("fit.curve", np.mean(tab.x_range("fit.curve"))))

            def turn() -> float:
                tab.page.mouse.wheel(0, next(turns))
                seconds = response(tab)
                tab.page.wait_for_timeout(_QUIET_MS)
                return seconds

            return turn

        times = by_turns([zoomer(ours), zoomer(bare)], rounds=11)
        shown = ours.data("fit.curve.recording")
        inside = read.between(*ours.x_range("fit.curve")).force
        np.testing.assert_array_equal(
            shown["y"], read.force[np.searchsorted(read.time, shown["x"])]
        )
        if not np.isin([inside.min(), inside.max()], shown["y"]).all():
            raise AssertionError("the zoomed curve lacks an extreme")
    return Comparison(
        work=f"Zoom to painted curve, {len(trace) / 1e6:.0f} million samples",
        peer="bare Bokeh page",
        ours=times[0],
        theirs=times[1],
        at_most=1.5,
    )


def start(browser: Browser, server: Callable[[], Any], reading: str, notice: str = "") -> float:
    """From launching the server's process, with the browser already open."""
    with new_tab(browser) as tab:
        launched = time.time()
        with server() as url:
            tab.page.goto(url)
            seconds = stopwatch(tab, reading) / 1e3 - launched
            if notice:
                tab.page.get_by_text(notice).wait_for()
    return seconds


def first_start(browser: Browser) -> float:
    with tempfile.TemporaryDirectory() as cache:
        server = partial(running_server, env=os.environ | {"NUMBA_CACHE_DIR": cache})
        return start(browser, server, "frame()", notice="compil")


def starts(browser: Browser) -> Iterator[Comparison]:
    jobs = [
        partial(start, browser, running_server, "drawn()"),
        partial(first_start, browser),
        partial(start, browser, peer_server, "frame()"),
    ]
    *times, empty = by_turns(jobs, rounds=3)
    works = (
        "Start to painted demo, kernels cached",
        "First start ever, to the page with its progress",
    )
    for work, ours in zip(works, times, strict=True):
        yield Comparison(
            work=work, peer="empty panel-material-ui page", ours=ours, theirs=empty, at_most=1.5
        )


def comparisons(seed: int) -> Iterator[Comparison]:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=find_chromium())
        yield slider(browser, case_a(10**4, seed), 15, at_most=1.4)
        yield slider(browser, case_a(10**6, seed), 100, at_most=2)
        yield zoom(browser, long_sawtooth(10**7, seed))
        yield from starts(browser)
