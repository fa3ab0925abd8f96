"""Cutting a retract into the stretches that will be its teeth."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ..trace import Trace
from .contact import find_contact
from .edits import CurveEdits, TimeRange, mostly_shared, overlap, what_remains
from .ruptures import Rupture, rupture_near
from .survey import Survey

ToothKind = Literal["adhesion", "unfolding", "detachment", "unbroken"]

# What lets go this close to the surface is taken for the tip's sticking to it, nm.
_ADHESION_RANGE = 15.0
# A stuck tip seems to move by up to this share of its deflection when the sensitivity is off.
_SENSITIVITY_ERROR = 0.4
# Shares of the curve's usual spacing and drop.
_MINOR_SPACING, _MINOR_DROP = 0.45, 0.65
_LOWEST_PEAK = 2.5  # noise sd
_FEWEST_SAMPLES = 3


class Span(NamedTuple):
    start: int
    stop: int
    kind: ToothKind
    rupture: Rupture | None = None
    edited: bool = False
    removed: bool = False
    """A removed tooth still tells its neighbour's increment of contour length."""


def find_spans(trace: Trace, found: Survey, *, free_from: int | None) -> list[Span]:
    """One span up to each rupture, and one after the last if the molecule still pulls there."""
    force, k = trace.force, trace.spring_constant
    contact = find_contact(trace.stage, force, spring_constant=k, noise=found.noise)
    start = contact.sample if contact else 0
    ruptures = [
        rupture
        for rupture in found.ruptures
        if rupture.stop > start and rupture.force > _LOWEST_PEAK * found.noise
    ]
    minor = _minor(ruptures)
    spans: list[Span] = []
    for index, rupture in enumerate(ruptures):
        if rupture in minor:
            end = next((later.stop for later in ruptures[index:] if later not in minor), len(trace))
            # Early in a tooth it is cut off; later it stays in, for the checks to point at.
            if spans and rupture.settled - spans[-1].stop < (end - spans[-1].stop) / 3:
                start = rupture.settled
            continue
        reach = trace.stage[rupture.stop - 1] - rupture.force / k
        limit = max(_ADHESION_RANGE, _SENSITIVITY_ERROR * rupture.force / k)
        # Without a contact the origin of extension is anyone's, and only a stuck tip is telling.
        stuck = reach < limit if contact else abs(reach - trace.extension[0]) < 1
        if stuck and all(span.kind == "adhesion" for span in spans):
            spans = [Span(spans[0].start if spans else start, rupture.stop, "adhesion", rupture)]
        elif rupture.stop - start >= _FEWEST_SAMPLES:
            spans.append(Span(start, rupture.stop, "unfolding", rupture))
        start = rupture.settled
    if free_from is not None:
        if spans and spans[-1].kind == "unfolding":
            spans[-1] = spans[-1]._replace(kind="detachment")
    elif len(trace) - start >= (16 if spans else 2) and _pulls(trace, start, found.noise):
        spans.append(Span(start, len(trace), "unbroken"))
    molecule = any(span.kind != "adhesion" for span in spans)
    return [span for span in spans if span.stop - span.start >= 2] if molecule else []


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
        if stop - start >= _FEWEST_SAMPLES:
            kept.append(span._replace(start=start, stop=stop, removed=removed))
    return _without_shared_ruptures(sorted(kept + added, key=lambda span: span.start))


def _minor(ruptures: list[Rupture]) -> set[Rupture]:
    """Falls that are both small for this curve and crowded against a larger one."""
    if len(ruptures) < 4:
        return set()
    spacings = sorted(later.middle - earlier.middle for earlier, later in pairwise(ruptures))
    drops = sorted(rupture.drop for rupture in ruptures)
    near = _MINOR_SPACING * spacings[2 * len(spacings) // 3]
    small = _MINOR_DROP * drops[2 * len(drops) // 3]
    return {
        min(pair, key=lambda rupture: rupture.drop)
        for pair in pairwise(ruptures)
        if pair[1].middle - pair[0].middle < near and min(pair[0].drop, pair[1].drop) < small
    } - {ruptures[-1]}


def _pulls(trace: Trace, start: int, noise: float) -> bool:
    rest = trace.force[start:]
    quarters = np.array_split(rest, min(4, rest.size))
    return max(abs(float(part.mean())) for part in quarters) > noise


def _samples(trace: Trace, ends: TimeRange) -> tuple[int, int]:
    start = int(np.searchsorted(trace.time, ends[0]))
    return start, int(np.searchsorted(trace.time, ends[1], side="right"))


def _added(trace: Trace, ends: TimeRange, spans: list[Span], found: Survey) -> Span | None:
    """A range ends in the fall that is seen at its end, or else in that of the tooth it is in."""
    start, stop = _samples(trace, ends)
    if stop - start < _FEWEST_SAMPLES:
        return None
    shared = [span for span in spans if overlap((start, stop), span[:2]) > 0]
    # A range that only strays past a rupture into the next tooth belongs to the one before.
    while len(shared) > 1 and not mostly_shared((start, stop), shared[-1][:2]):
        shared.pop()
    kind, rupture = (shared[-1].kind, shared[-1].rupture) if shared else ("unbroken", None)
    if found.ruptures or trace.kind == "afm":
        seen = rupture_near(trace.force, stop, step=found.step, noise=found.noise)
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
