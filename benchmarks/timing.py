"""Timing two things side by side, and reporting how they compare with a target."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True, kw_only=True)
class Comparison:
    work: str
    peer: str
    ours: float
    theirs: float
    """Both in seconds."""
    at_most: float
    """The target for ours over theirs."""

    @property
    def met(self) -> bool:
        return self.ours <= self.at_most * self.theirs


def side_by_side(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each job's median time. They take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, record in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            record.append(time.perf_counter() - start)
    return [median(record) for record in times]


def report(comparisons: Iterable[Comparison]) -> bool:
    """Print a Markdown table, a row at a time. True if every target is met."""
    print("| Work | Ours | Peer | Result | Target |\n| --- | --- | --- | --- | --- |", flush=True)
    met = True
    for row in comparisons:
        faster = row.at_most < 1
        result = _ratio(row.ours / row.theirs, faster) + ("" if row.met else " **(missed)**")
        cells = row.work, _time(row.ours), f"{row.peer}: {_time(row.theirs)}", result
        print("|", " | ".join([*cells, _ratio(row.at_most, faster)]), "|", flush=True)
        met &= row.met
    return met


def _ratio(ratio: float, faster: bool) -> str:
    return f"{1 / ratio:.3g}× faster" if faster else f"{ratio:.3g}× its time"


def _time(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
