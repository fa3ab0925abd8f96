"""Merging the teeth that a user added, trimmed or removed with those that were found."""

import numpy as np

from ..trace import Trace
from .edits import CurveEdits, TimeRange, mostly_shared, overlap, what_remains
from .ruptures import rupture_near
from .spans import FEWEST_SAMPLES, Span
from .survey import Survey


def edit_spans(trace: Trace, spans: list[Span], edits: CurveEdits, found: Survey) -> list[Span]:
    """The spans with the user's own among them, in time order."""
    added = [span for ends in edits.added if (span := _added(trace, ends, spans, edits, found))]
    kept = []
    for span in spans:
        whole = _ends(trace, span)
        ends = _without(whole, edits.added + edits.removed)
        if ends is None:
            if not any(mostly_shared(whole, new) for new in edits.added):
                ends, span = _without(whole, edits.added), span._replace(removed=True)
            if ends is None:
                continue
        start, stop = _samples(trace, ends)
        if stop < span.stop and any(new.rupture == span.rupture for new in added):
            span = span._replace(kind="unbroken", rupture=None)
        if stop - start >= FEWEST_SAMPLES:
            kept.append(span._replace(start=start, stop=stop))
    return _without_shared_ruptures(sorted(kept + added, key=lambda span: span.start))


def _ends(trace: Trace, span: Span) -> TimeRange:
    return trace.time[span.start], trace.time[span.stop - 1]


def _without(ends: TimeRange, cuts: tuple[TimeRange, ...]) -> TimeRange | None:
    for cut in cuts:
        if (rest := what_remains(ends, cut)) is None:
            return None
        ends = rest
    return ends


def _samples(trace: Trace, ends: TimeRange) -> tuple[int, int]:
    start = int(np.searchsorted(trace.time, ends[0]))
    return start, int(np.searchsorted(trace.time, ends[1], side="right"))


def _added(
    trace: Trace, ends: TimeRange, spans: list[Span], edits: CurveEdits, found: Survey
) -> Span | None:
    """A new range ends in the fall seen at its end; failing that, or if trimmed, in its tooth's."""
    start, stop = _samples(trace, ends)
    if stop - start < FEWEST_SAMPLES:
        return None
    shared = [span for span in spans if overlap((start, stop), span[:2]) > 0]
    # A range that only strays past a rupture into the next tooth belongs to the one before.
    while len(shared) > 1 and not mostly_shared((start, stop), shared[-1][:2]):
        shared.pop()
    kind, rupture = (shared[-1].kind, shared[-1].rupture) if shared else ("unbroken", None)
    trimmed = shared and any(not what_remains(_ends(trace, shared[-1]), r) for r in edits.removed)
    if np.isfinite(found.noise) and not trimmed:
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
