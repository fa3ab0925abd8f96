"""Merging the teeth that a user added, trimmed or removed with those that were found."""

import numpy as np

from ..trace import Trace
from .edits import CurveEdits, TimeRange, mostly_shared, overlap, what_remains
from .landmarks import Landmarks
from .ruptures import rupture_near
from .segmentation import FEWEST_SAMPLES, Segment


def edit_segments(
    trace: Trace, segments: list[Segment], edits: CurveEdits, found: Landmarks
) -> list[Segment]:
    """The segments with the user's own among them, in time order."""
    added = [
        segment for ends in edits.added if (segment := _added(trace, ends, segments, edits, found))
    ]
    kept = []
    for segment in segments:
        whole = _ends(trace, segment)
        ends = _without(whole, edits.added + edits.removed)
        if ends is None:
            if not any(mostly_shared(whole, new) for new in edits.added):
                ends, segment = _without(whole, edits.added), segment._replace(removed=True)
            if ends is None:
                continue
        start, stop = _samples(trace, ends)
        if stop < segment.stop and any(new.rupture == segment.rupture for new in added):
            segment = segment._replace(kind="unbroken", rupture=None)
        if stop - start >= FEWEST_SAMPLES:
            kept.append(segment._replace(start=start, stop=stop))
    return _without_shared_ruptures(sorted(kept + added, key=lambda segment: segment.start))


def _ends(trace: Trace, segment: Segment) -> TimeRange:
    return trace.time[segment.start], trace.time[segment.stop - 1]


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
    trace: Trace, ends: TimeRange, segments: list[Segment], edits: CurveEdits, found: Landmarks
) -> Segment | None:
    """A new range ends in the fall seen at its end; failing that, or if trimmed, in its tooth's."""
    start, stop = _samples(trace, ends)
    if stop - start < FEWEST_SAMPLES:
        return None
    shared = [segment for segment in segments if overlap((start, stop), segment[:2]) > 0]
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
    return Segment(start, stop, kind, rupture, edited=True)


def _without_shared_ruptures(segments: list[Segment]) -> list[Segment]:
    """Of the pieces of one tooth, only the last ends in its rupture."""
    return [
        segment._replace(kind="unbroken", rupture=None)
        if segment.rupture
        and any(later.rupture == segment.rupture for later in segments[index + 1 :])
        else segment
        for index, segment in enumerate(segments)
    ]
