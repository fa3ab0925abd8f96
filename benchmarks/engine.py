"""Time the fit, the instrument, the Q-test, work paths and the noise budget beside their peers."""

import math
import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import spa_core as spa
from spa_core.curves import with_instrument
from spa_core.fitting import refit
from spa_core.synthetic import CASES

from . import first_release
from .peers import celerite_fit, euler_work, pylake_corner
from .timing import Comparison, by_turns, side_by_side, stopwatch_of

PATHS = 2500
PUBLIC = Path(__file__).resolve().parents[2] / "shared/data/public"
_FIRST_DEMO = """
import time
start = time.perf_counter()
import spa_core as spa
{opening}
with meanwhile():
    model = spa.fit(opening_demos()[0].curves[0].teeth[1].trace)
    model.columns, spa.assess(model)
    print(time.perf_counter() - start)
"""


def case_a(samples: int, seed: int) -> spa.Trace:
    """The same molecule and sampling rate, pulled more slowly to give more samples."""
    case = CASES["A"]
    return replace(case, samples=samples, speed=case.speed * case.samples / samples).simulate(seed)


def whole_fit(trace: spa.Trace, windows: int, noise: str = "auto") -> None:
    """With everything that is computed on first use: the table, the curves and a band."""
    model = spa.fit(trace, windows, noise)  # type: ignore[arg-type]
    model.band("force", model.columns["extension"])


def against_celerite(
    trace: spa.Trace, windows: int, speed_up: float, rounds: int, *, resonant: bool = False
) -> Comparison:
    model = spa.fit(trace, windows)
    peer_fit = partial(celerite_fit, trace, model.edges, resonant=resonant)
    theirs = peer_fit()[:, 1]
    disagreement = np.abs(model.columns["diffusion"] - theirs) / model.columns["diffusion_error"]
    # The peer's windows are straight and each has its own noise, so the two differ by chance:
    # by 0.2 to 1 standard error, depending on the seed.
    if not np.median(disagreement) < 1.5:
        raise AssertionError("celerite2 and the fit disagree on σ²")
    ours, peer = side_by_side([partial(whole_fit, trace, windows), peer_fit], rounds)
    return Comparison(
        work=f"`fit`, {'a resonant probe, ' * resonant}{len(trace):,} samples, M = {windows}",
        peer="celerite2's oscillator with scipy" if resonant else "celerite2 with scipy",
        ours=ours,
        theirs=peer,
        at_most=1 / speed_up,
    )


def bead(path: Path) -> Comparison:
    volts, rate, nm_per_volt = np.load(path)["arr_0"], 78_125, 7253.7

    def corner() -> float:
        time, stage = np.arange(volts.size) / rate, np.zeros(volts.size)
        recording = spa.Trace(
            time=time, stage=stage, extension=volts * nm_per_volt,
            spring_constant=0.17149, temperature=293.15,
        )  # fmt: skip
        return spa.measure_instrument(recording).corner

    peer = partial(pylake_corner, volts, rate, 4.4, 20.0)
    # Within pylake's own standard error.
    if abs(corner() - peer()) > 32:
        raise AssertionError("pylake and measure_instrument disagree on the corner")
    ours, theirs = side_by_side([corner, peer], 21)
    work = f"`measure_instrument`, a real bead, {volts.size:,} samples"
    return Comparison(work=work, peer="lumicks.pylake", ours=ours, theirs=theirs, at_most=1 / 3)


def analysing(files: list[str], pool: Callable | None = None) -> Callable[[], None]:
    """From the files to each tooth's table and verdict, in either release."""
    import contextlib
    import warnings

    import spa_core as spa

    def job() -> None:
        with warnings.catch_warnings(action="ignore"):
            curves = [curve for file in files for curve in spa.read(file)]
        for curve in pool(curves) if pool else curves:
            for tooth in (tooth for tooth in spa.find_teeth(curve) if tooth.kind != "adhesion"):
                with contextlib.suppress(spa.InputError):
                    model = spa.fit(tooth.trace)
                    _ = model.columns, spa.assess(model)

    return job


def real_day(folder: Path) -> Comparison:
    def pool(curves: list[spa.Trace]) -> list[spa.Trace]:
        instrument = spa.measure_instrument(curves)
        return [with_instrument(curve, instrument) for curve in curves]

    files = sorted(map(str, folder.iterdir()))
    with first_release.stopwatch(analysing, files) as first:
        ours, theirs = by_turns([stopwatch_of(analysing(files, pool)), first], 5)
    return Comparison(
        work=f"One of {len(files)} real PicoForce curves, from its file to its teeth's verdicts",
        peer=first_release.NAME,
        ours=ours / len(files),
        theirs=theirs / len(files),
        at_most=1 / 3,
    )


def budgeting(seed: int, pulls: int) -> Callable[[], object]:
    """The first call warms up on a few pulls, since models keep what a budget has asked of them."""
    import spa_core as spa
    from spa_core.synthetic import CASES

    models = [spa.fit(CASES["A"].simulate(seed + pull)) for pull in range(pulls + 3)]
    sets = iter([models[:3], models[3:]])
    return lambda: spa.Population(next(sets)).noise_budget()


def budget(seed: int, pulls: int = 1000) -> Comparison:
    job = budgeting(seed, pulls)
    job()
    with first_release.stopwatch(budgeting, seed, pulls) as first:
        ours, theirs = by_turns([stopwatch_of(job), first], 1)
    work = f"Noise budget of {pulls:,} pulls"
    return Comparison(work=work, peer=first_release.NAME, ours=ours, theirs=theirs, at_most=0.1)


def first_demo(python: str | None, opening: str) -> float:
    """From a new process with no compiled kernel to the verdict on a tooth of the first demo."""
    if python is None:
        return math.nan
    with tempfile.TemporaryDirectory() as cache:
        command = [python, "-I", "-c", _FIRST_DEMO.format(opening=opening)]
        return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}))


def first_start() -> Comparison:
    ours = (
        "from spa_lab.demos.curves import opening_demos\n"
        "from spa_core.warm_up import compiling_the_fit as meanwhile"
    )
    theirs = (
        "from spa_lab.demos import opening_demos\nfrom contextlib import nullcontext as meanwhile"
    )
    return Comparison(
        work="First start ever, to the first demo's verdict, without the page",
        peer=first_release.NAME,
        ours=first_demo(sys.executable, ours),
        theirs=first_demo(first_release.python, theirs),
        at_most=0.5,
    )


def slider_move(model: spa.Model, windows: int) -> None:
    moved = refit(model, windows, "auto")
    _ = moved.columns, spa.assess(moved, spa.q_test(moved))


def schemes_and_test(trace: spa.Trace, windows: int, rounds: int) -> Iterator[Comparison]:
    limits = {"none": 2, "tsrv": 2, "modified-tsrv": 2, "filtered": 6}
    jobs = [partial(whole_fit, trace, windows, noise) for noise in ("joint", *limits)]
    model = spa.fit(trace, windows + 1)
    jobs.append(partial(slider_move, model, windows))
    joint, *others, test = side_by_side(jobs, rounds)
    size = f"{len(trace):,} samples"
    for (noise, limit), ours in zip(limits.items(), others, strict=True):
        yield Comparison(
            work=f"`{noise}`, {size}", peer="our `joint`", ours=ours, theirs=joint, at_most=limit
        )
    work = f"Another M, with its Q-test and verdict, {size}"
    yield Comparison(work=work, peer="our `fit`", ours=test, theirs=joint, at_most=1)


def work_paths(small: spa.Model, large: spa.Model, seed: int) -> Iterator[Comparison]:
    ours, theirs = (
        spa.simulate_work(small, PATHS, seed).values[:, -1],
        euler_work(small, PATHS, seed),
    )
    error = theirs.std() * np.sqrt(2 / PATHS)
    if abs(ours.mean() - theirs.mean()) > 4 * error or abs(ours.std() - theirs.std()) > 3 * error:
        raise AssertionError("Euler steps and simulate_work disagree")
    jobs = [partial(spa.simulate_work, model, PATHS, seed) for model in (small, large)]
    quick, long, euler = side_by_side([*jobs, partial(euler_work, small, PATHS, seed)], 5)
    for size, time in ((len(small.trace), quick), (len(large.trace), long)):
        yield Comparison(
            work=f"{PATHS:,} work paths, {size:,} samples",
            peer=f"NumPy Euler at {len(small.trace):,} samples",
            ours=time,
            theirs=euler,
            at_most=1 / 30,
        )


def comparisons(seed: int) -> Iterator[Comparison]:
    spa.warm_up()
    small, large, huge = (case_a(samples, seed) for samples in (10**4, 10**6, 10**7))
    yield against_celerite(small, 15, 30, rounds=21)
    yield against_celerite(large, 100, 60, rounds=3)
    ringing = replace(CASES["A"], quality=1.0).simulate(seed)
    yield against_celerite(ringing, 15, 30, rounds=11, resonant=True)
    if PUBLIC.is_dir():
        yield bead(PUBLIC / "thermal/pylake_reference_spectrum.npz")
        yield real_day(PUBLIC / "picoforce_day")
    yield budget(seed)
    yield first_start()
    ours, theirs = side_by_side([partial(whole_fit, trace, 100) for trace in (huge, large)], 5)
    tracemalloc.start()
    whole_fit(huge, 100)
    memory = tracemalloc.get_traced_memory()[1] / (3 * huge.time.nbytes)
    tracemalloc.stop()
    yield Comparison(
        work=f"`fit`, {len(huge):,} samples, in {memory:.1f}× the trace's memory",
        peer="our `fit` at a tenth of that",
        ours=ours,
        theirs=theirs,
        at_most=12,
    )
    yield from schemes_and_test(small, 15, rounds=21)
    yield from schemes_and_test(large, 100, rounds=5)
    yield from work_paths(spa.fit(small), spa.fit(large), seed)
