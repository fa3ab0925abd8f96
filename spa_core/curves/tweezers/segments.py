"""The dwells of a sweep as teeth, with the user's corrections."""

from typing import NamedTuple

import numpy as np

from ...trace import Trace
from ..edits import CurveEdits, TimeRange, mostly_shared, overlap, what_remains
from .sweep import Sweep


class DwellPart(NamedTuple):
    start: int
    stop: int
    ends_dwell: int | None
    """The dwell whose end it reaches, if any."""
    edited: bool = False


def dwell_parts(trace: Trace, sweep: Sweep, edits: CurveEdits) -> list[DwellPart]:
    """In time order. A correction changes what is fitted, but never the rips."""
    wholes = [(float(trace.time[d.start]), float(trace.time[d.stop - 1])) for d in sweep.dwells]

    def part(ends: TimeRange, dwell: int | None, *, edited: bool) -> DwellPart:
        start, stop = (
            np.searchsorted(trace.time, ends[0]),
            np.searchsorted(trace.time, ends[1], "right"),
        )
        return DwellPart(int(start), int(stop), dwell, edited)

    parts = []
    for index, whole in enumerate(wholes):
        ends: TimeRange | None = whole
        for cut in edits.added + edits.removed:
            ends = ends and what_remains(ends, cut)
        if ends:
            parts.append(part(ends, index if ends[1] == whole[1] else None, edited=False))
    for added in edits.added:
        shared = [
            i for i, w in enumerate(wholes) if overlap(added, w) > 0 and mostly_shared(added, w)
        ]
        taken = {other.ends_dwell for other in parts}
        parts.append(
            part(added, next((i for i in shared[-1:] if i not in taken), None), edited=True)
        )
    return sorted((part for part in parts if part.stop - part.start >= 2), key=lambda p: p.start)
