"""Merging the teeth that a user added, trimmed or removed with those that were found."""

import numpy as np

from ..trace import Trace
from .edits import CurveEdits, TimeRange, mostly_shared, overlap, what_remains
from .ruptures import rupture_near
from .spans import FEWEST_SAMPLES, Span
from .survey import Survey


def edit_spans(trace: Trace, spans: list[Span], edits: CurveEdits, found: Survey) -> list[Span]:
    """The spans with the user's own among them, in time order."""
    added = [span for ends in edits.added if (span := _added(trace, ends, spans, found))]
    kept = []
    for span in spans:
        ends: TimeRange | None = (trace.time[span.start], trace.time[span.stop - 1])
        removed = any(ends and mostly_shared(ends, gone) for gone in edits.removed)
        for new in edits.added:
            replaced = removed and ends and mostly_shared(ends, new)
            ends = what_remains(ends, new) if ends and not replaced else None
        if ends is None:
            continue
        start, stop = _samples(trace, ends)
        if stop < span.stop and any(new.rupture == span.rupture for new in added):
            span = span._replace(kind="unbroken", rupture=None)
        if stop - start >= FEWEST_SAMPLES:
            kept.append(span._replace(start=start, stop=stop, removed=removed))
    return _without_shared_ruptures(sorted(kept + added, key=lambda span: span.start))


def _samples(trace: Trace, ends: TimeRange) -> tuple[int, int]:
    start = int(np.searchsorted(trace.time, ends[0]))
    return start, int(np.searchsorted(trace.time, ends[1], side="right"))


def _added(trace: Trace, ends: TimeRange, spans: list[Span], found: Survey) -> Span | None:
    """A range ends in the fall that is seen at its end, or else in that of the tooth it is in."""
    start, stop = _samples(trace, ends)
    if stop - start < FEWEST_SAMPLES:
        return None
    shared = [span for span in spans if overlap((start, stop), span[:2]) > 0]
    # A range that only strays past a rupture into the next tooth belongs to the one before.
    while len(shared) > 1 and not mostly_shared((start, stop), shared[-1][:2]):
        shared.pop()
    kind, rupture = (shared[-1].kind, shared[-1].rupture) if shared else ("unbroken", None)
    if np.isfinite(found.noise):
        seen = rupture_near(trace.force, stop, step=found.step, noise=found.noise, since=start)
        known = seen and any(r.stop <= seen.middle <= r.settled for r in found.ruptures)
        if seen and not known:
            kind, rupture = "unfolding" if shared else "detachment", seen
    return Span(start, stop, kind, rupture, edited=True)


def _without_shared_ruptures(spans: list[Span]) -> list[Span]:
    """Of the pieces of one tooth, only the last ends in its rupture."""
    return [
        span._replace(kind="unbroken", rupture=None)
        if span.rupture and any(later.rupture == span.rupture for later in spans[index + 1 :])
        else span
        for index, span in enumerate(spans)
    ]
