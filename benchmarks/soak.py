"""Many tabs drag sliders on one server while one uploads a large file. Linux, loopback only.

    python -m benchmarks.soak

Each tab has a curve of its own, and what it plots is compared with the engine's result for that
curve, computed in this process. A crash, a wrong result or memory not returned fails the run.
"""

import argparse
import asyncio
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.async_api import Browser, Page, async_playwright

import spa_core as spa
from spa_core.synthetic import Sawtooth
from tests.browser.dashboard import find_chromium

from .pages import hardware, write

KEEP_SECONDS = 15
PATIENCE_SECONDS = 600
MEMORY_MARGIN = 0.2
_SLIDERS = ("Windows M", "Noise scheme")
_FORCES = """() => [
    ...window.Bokeh?.documents[0]?.get_model_by_name("fit.force.windows")?.data.y ?? []
]"""


@dataclass
class Tally:
    moves: int = 0
    glimpses: int = 0
    settled: int = 0
    upload_seconds: float = float("nan")
    problems: list[str] = field(default_factory=list)


def write_curve(path: Path, seed: int, megabytes: float = 0.4) -> Path:
    """A slower pull makes a longer file."""
    recording = Sawtooth(domains=3, speed=144 / megabytes).simulate(seed)
    columns = {
        "time (s)": recording.time.round(7),
        "stage (nm)": recording.stage.round(6),
        "force (pN)": recording.force.round(4),
    }
    path.write_text("# spring constant: 50 pN/nm\n")
    pd.DataFrame(columns).to_csv(path, mode="a", index=False)
    return path


@cache
def tooth_of(path: Path) -> spa.Trace:
    teeth = spa.find_teeth(spa.read(path)[0])
    return teeth[spa.default_tooth(teeth)].trace


@cache
def expected(path: Path, windows: int, scheme: int) -> np.ndarray:
    model = spa.fit(tooth_of(path), windows=windows or None, noise=spa.NOISE_SCHEMES[scheme])
    return model.windows.force.to_numpy()


def equal(shown: list[Any], wanted: np.ndarray) -> bool:
    return len(shown) == len(wanted) and np.allclose(
        np.array(shown, float), wanted, rtol=1e-7, equal_nan=True
    )


def belongs_to(shown: list[Any], path: Path) -> bool:
    """Whether any position of the sliders gives these forces for this curve."""
    schemes = range(len(spa.NOISE_SCHEMES))
    return any(equal(shown, expected(path, m, s)) for m in (len(shown), 0) for s in schemes)


class Tab:
    def __init__(self, page: Page, path: Path, seed: int, tally: Tally) -> None:
        self.page, self.path, self.tally = page, path, tally
        self._random = np.random.default_rng(seed)
        page.on("pageerror", lambda error: tally.problems.append(f"{path.name}: {error}"))
        page.on("crash", lambda page: tally.problems.append(f"{path.name}: the tab crashed"))

    async def open(self, url: str, name: str, password: str) -> None:
        await self.page.goto(url)
        if "/login" in self.page.url:
            await self.page.get_by_label("Name").fill(name)
            await self.page.get_by_label("Password").fill(password)
            await self.page.get_by_role("button").click()
        await self.page.wait_for_function(f"({_FORCES})().length", polling=500)
        await self.upload(self.path)
        await self.settle()
        self.page.on("websocket", lambda socket: self.tally.problems.append("a tab reconnected"))

    async def upload(self, path: Path) -> None:
        await self.page.locator("input[type=file]").first.set_input_files(path)
        await self.page.get_by_role("option").filter(has_text=path.stem).wait_for()
        self.path = path

    async def drag(self, *, watch: bool) -> None:
        """Pull one slider to and fro with the mouse, and let go."""
        mouse = self.page.mouse
        slider = self.page.get_by_role("slider", name=_SLIDERS[self._random.integers(2)])
        rail = await slider.locator("xpath=../..").bounding_box()
        assert rail
        for turn, fraction in enumerate(self._random.uniform(0.05, 0.95, 4)):
            x, y = rail["x"] + fraction * rail["width"], rail["y"] + rail["height"] / 2
            await mouse.move(x, y, steps=4)
            if turn == 0:
                await mouse.down()
            self.tally.moves += 4
            if watch:
                shown = await self.page.evaluate(_FORCES)
                self.tally.glimpses += 1
                if not await asyncio.to_thread(belongs_to, shown, self.path):
                    self.tally.problems.append(f"{self.path.name}: foreign forces {shown}")
        await mouse.up()

    async def settle(self) -> None:
        """The plot must come to show this curve's result for where the sliders stand."""
        sliders = [self.page.get_by_role("slider", name=name) for name in _SLIDERS]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            position = [int(await slider.input_value()) for slider in sliders]
            wanted = await asyncio.to_thread(expected, self.path, *position)
            if equal(await self.page.evaluate(_FORCES), wanted):
                self.tally.settled += 1
                return
            await asyncio.sleep(0.25)
        self.tally.problems.append(f"{self.path.name}: never showed the result for {position}")

    async def work(self, seconds: float, large: Path | None = None) -> None:
        start = time.monotonic()
        if large:
            upload = asyncio.create_task(self.upload(large))
            while not upload.done():
                await self.drag(watch=False)
                status = await self.page.locator(".zone .status").inner_text()
                print(f"{time.monotonic() - start:4.0f} s: {status}", flush=True)
            await upload
            self.tally.upload_seconds = time.monotonic() - start
            await self.settle()
        while time.monotonic() < start + seconds:
            await self.drag(watch=not large)
            await self.settle()


async def visit(
    browser: Browser, url: str, password: str, paths: list[Path], seconds: float, large: Path | None
) -> Tally:
    """Two tabs to a user."""
    tally, tabs = Tally(), []
    for index, path in enumerate(paths):
        if index % 2 == 0:
            context = await browser.new_context(viewport={"width": 1440, "height": 900})
            context.set_default_timeout(1000 * PATIENCE_SECONDS)
        tabs.append(Tab(await context.new_page(), path, index, tally))
        await tabs[-1].open(url, f"user {index // 2}", password)
    print(f"{len(tabs)} tabs drag for {seconds:g} s", flush=True)
    await asyncio.gather(tabs[0].work(seconds, large), *(tab.work(seconds) for tab in tabs[1:]))
    for context in browser.contexts:
        await context.close()
    await asyncio.sleep(KEEP_SECONDS + 15)
    return tally


def megabytes(server: subprocess.Popen[str], measure: str = "VmRSS") -> float:
    found = re.search(rf"{measure}:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else float("nan")


async def soak(
    server: subprocess.Popen[str], password: str, paths: list[Path], seconds: float, large: Path
) -> list[str]:
    assert server.stdout
    url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=find_chromium())
        warm_up = await visit(browser, url, password, paths[:1], 15, None)
        warm = megabytes(server)
        tally = await visit(browser, url, password, paths, seconds, large)
        after = megabytes(server)
    problems = [*warm_up.problems, *tally.problems]
    text = (
        f"## The server under load\n\n`python -m benchmarks.soak` on {hardware()}. "
        f"{len(paths)} Chromium tabs dragged sliders for {seconds:g} s, while one of them uploaded "
        f"{large.stat().st_size / 1e6:.0f} MB. Their plots were compared with the engine's "
        f"{tally.glimpses:,} times during drags and {tally.settled:,} times at rest, with "
        f"{len(problems)} faults. The server held {warm:.0f} MB after one tab, "
        f"{megabytes(server, 'VmHWM'):.0f} MB at the peak, and {after:.0f} MB once the work had "
        "expired."
    )
    write("performance.md", [text])
    returned = after <= (1 + MEMORY_MARGIN) * warm
    return [*problems, *([] if returned else ["memory was not returned"])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tabs", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--megabytes", type=float, default=200, help="the size of the upload")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, password = Path(scratch), secrets.token_urlsafe()
        paths = [write_curve(folder / f"tab{seed}.csv", seed) for seed in range(options.tabs)]
        large = write_curve(folder / "large.csv", options.tabs, options.megabytes)
        (folder / "password").write_text(password)
        command = [sys.executable, "-c", "from spa_lab.cli import main; main()", "serve"]
        command += ["--address", "127.0.0.1", "--port", "0", "--keep", str(KEEP_SECONDS / 60)]
        command += ["--password-file", str(folder / "password")]
        environment = os.environ | {"NUMBA_THREADING_LAYER": "workqueue"}
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment
            ) as server,
        ):
            try:
                run = soak(server, password, paths, options.seconds, large)
                problems = asyncio.run(
                    asyncio.wait_for(run, options.seconds + 2 * PATIENCE_SECONDS)
                )
                problems += [] if server.poll() is None else ["the server stopped"]
            finally:
                server.kill()
                print(logged := (folder / "log").read_text(), end="")
    problems += ["the server logged a fault"] * ("Traceback" in logged)
    print("\n".join(problems) or "Passed")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
