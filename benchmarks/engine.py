"""Time the fit, the Q-test and work paths beside their peers."""

import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import spa_core as spa
from spa_core.synthetic import CASES

from .peers import celerite_fit, euler_work
from .timing import Comparison, side_by_side

PATHS = 2500


def case_a(samples: int, seed: int) -> spa.Trace:
    """The same molecule and sampling rate, pulled more slowly to give more samples."""
    case = CASES["A"]
    return replace(case, samples=samples, speed=case.speed * case.samples / samples).simulate(seed)


def whole_fit(trace: spa.Trace, windows: int, noise: str = "auto") -> None:
    """With everything that is computed on first use: the table, the curves and a band."""
    model = spa.fit(trace, windows, noise)  # type: ignore[arg-type]
    model.band("force", model.columns["extension"])


def against_celerite(trace: spa.Trace, windows: int, speed_up: float, rounds: int) -> Comparison:
    model = spa.fit(trace, windows)
    theirs = celerite_fit(trace, model.edges)[:, 1]
    disagreement = np.abs(model.columns["diffusion"] - theirs) / model.columns["diffusion_error"]
    # The peer's windows are straight and each has its own noise, so the two differ by chance:
    # by 0.2 to 1 standard error, depending on the seed.
    if not np.median(disagreement) < 1.5:
        raise AssertionError("celerite2 and the fit disagree on σ²")
    jobs = partial(whole_fit, trace, windows), partial(celerite_fit, trace, model.edges)
    ours, peer = side_by_side(jobs, rounds)
    return Comparison(
        work=f"`fit`, {len(trace):,} samples, M = {windows}",
        peer="celerite2 with scipy",
        ours=ours,
        theirs=peer,
        at_most=1 / speed_up,
    )


def schemes_and_test(trace: spa.Trace, windows: int, rounds: int) -> Iterator[Comparison]:
    limits = {"none": 2, "tsrv": 2, "modified-tsrv": 2, "filtered": 6}
    jobs = [partial(whole_fit, trace, windows, noise) for noise in ("joint", *limits)]
    joint, *others, test = side_by_side(
        [*jobs, partial(spa.q_test, spa.fit(trace, windows))], rounds
    )
    size = f"{len(trace):,} samples"
    for (noise, limit), ours in zip(limits.items(), others, strict=True):
        yield Comparison(
            work=f"`{noise}`, {size}", peer="our `joint`", ours=ours, theirs=joint, at_most=limit
        )
    yield Comparison(work=f"Q-test, {size}", peer="our `fit`", ours=test, theirs=joint, at_most=1)


def work_paths(small: spa.Model, large: spa.Model, seed: int) -> Iterator[Comparison]:
    ours, theirs = (
        spa.simulate_work(small, PATHS, seed).values[:, -1],
        euler_work(small, PATHS, seed),
    )
    error = theirs.std() * np.sqrt(2 / PATHS)
    if abs(ours.mean() - theirs.mean()) > 4 * error or abs(ours.std() - theirs.std()) > 3 * error:
        raise AssertionError("Euler steps and simulate_work disagree")
    jobs = [partial(spa.simulate_work, model, PATHS, seed) for model in (small, large)]
    quick, long, euler = side_by_side([*jobs, partial(euler_work, small, PATHS, seed)], 9)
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
    yield against_celerite(large, 100, 50, rounds=3)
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
