"""Timing two things side by side, and reporting how they compare with a target."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from timeit import timeit


@dataclass(frozen=True, kw_only=True)
class Comparison:
    work: str
    peer: str
    ours: float
    theirs: float
    """Both in seconds. Theirs is NaN if the peer is not installed."""
    at_most: float
    """The target for ours over theirs."""

    @property
    def met(self) -> bool:
        return math.isnan(self.theirs) or self.ours <= self.at_most * self.theirs


def by_turns(stopwatches: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The median of each one's readings. They take turns, so a busy machine slows them alike."""
    readings = [[stopwatch() for stopwatch in stopwatches] for _ in range(rounds)]
    return [median(column) for column in zip(*readings, strict=True)]


def stopwatch_of(job: Callable[[], object]) -> Callable[[], float]:
    return partial(timeit, job, "gc.enable()", number=1)


def side_by_side(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each job's median time."""
    return by_turns([stopwatch_of(job) for job in jobs], rounds)


def table(comparisons: Iterable[Comparison]) -> Iterator[str]:
    yield "| Work | Ours | Peer | Result | Target |\n| --- | --- | --- | --- | --- |"
    for row in comparisons:
        faster = row.at_most < 1
        result = _ratio(row.ours / row.theirs, faster) + ("" if row.met else " **(missed)**")
        cells = row.work, _time(row.ours), f"{row.peer}: {_time(row.theirs)}", result
        if math.isnan(row.theirs):
            cells = row.work, _time(row.ours), f"{row.peer}: not timed", "–"
        yield f"| {' | '.join([*cells, _ratio(row.at_most, faster)])} |"


def _ratio(ratio: float, faster: bool) -> str:
    return f"{1 / ratio:.3g}× faster" if faster else f"{ratio:.3g}× its time"


def _time(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
