"""Cutting a retract into the stretches that will be its teeth."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats
from ..trace import Trace
from .chain import fit_chain, protein_length
from .contact import Contact, find_contact
from .landmarks import Landmarks
from .ruptures import Rupture
from .series import block_means

ToothKind = Literal["adhesion", "unfolding", "refolding", "detachment", "unbroken"]

# What lets go this close to the surface is taken for the tip's sticking to it, nm.
_ADHESION_RANGE = 15.0
_ADHESION_STEP = 10.0
# Ragged, unspecific forces reach this far from the surface, nm.
_SURFACE_RANGE = 75.0
_CLEAR_RISE = 6.0  # noise sd
_HIDDEN_MISFIT = 1.0  # noise sd
# A stuck tip seems to move by up to this share of its deflection when the sensitivity is off.
_SENSITIVITY_ERROR = 0.4
# Shares of the curve's usual spacing and drop.
_MINOR_SPACING, _MINOR_DROP = 0.6, 0.65
_LARGEST_MINOR = 8.0  # noise sd
_LOWEST_PEAK = 2.5  # noise sd
FEWEST_SAMPLES = 3


class Segment(NamedTuple):
    """The samples of one tooth, and how it ends."""

    start: int
    stop: int
    kind: ToothKind
    rupture: Rupture | None = None
    edited: bool = False
    removed: bool = False
    """A removed tooth still tells its neighbour's increment of contour length."""


def find_segments(trace: Trace, found: Landmarks, *, free_from: int | None) -> list[Segment]:
    """One segment up to each rupture, and one after the last if the molecule still pulls there."""
    contact = contact_of(trace, found)
    start = contact.sample if contact else 0
    ruptures = [
        rupture
        for rupture in found.ruptures
        if rupture.stop > start and rupture.force > _LOWEST_PEAK * found.noise
    ]
    minor = _minor(trace, ruptures, found.noise)
    segments: list[Segment] = []
    for index, rupture in enumerate(ruptures):
        if rupture in minor:
            end = next((later.stop for later in ruptures[index:] if later not in minor), len(trace))
            # Early in a tooth it is cut off; later it stays in, for the checks to point at.
            if segments and rupture.settled - segments[-1].stop < (end - segments[-1].stop) / 3:
                start = rupture.settled
            continue
        if all(segment.kind == "adhesion" for segment in segments) and _sticks(
            trace, rupture, segments, touched=contact is not None
        ):
            segments = [
                Segment(segments[0].start if segments else start, rupture.stop, "adhesion", rupture)
            ]
        elif rupture.stop - start >= FEWEST_SAMPLES:
            segments.append(Segment(start, rupture.stop, "unfolding", rupture))
        start = rupture.settled
    if free_from is not None:
        if segments and segments[-1].kind == "unfolding":
            segments[-1] = segments[-1]._replace(kind="detachment")
    elif len(trace) - start >= (16 if segments else 2) and _pulls(
        trace.force[start:], found.noise, alone=start == 0
    ):
        segments.append(Segment(start, len(trace), "unbroken"))
    segments = [segment for segment in segments if segment.stop - segment.start >= 2]
    if contact is None or free_from is None or not segments:
        return segments
    return _beyond_the_surface(trace, segments, ruptures, found.noise)


def contact_of(trace: Trace, found: Landmarks) -> Contact | None:
    return find_contact(
        trace.stage,
        trace.force,
        spring_constant=trace.spring_constant,
        noise=found.noise,
        zero_error=trace.baseline.zero_error if trace.baseline else 0.0,
    )


def _reach(trace: Trace, rupture: Rupture) -> float:
    """The extension at which it happens."""
    return float(trace.stage[rupture.onset - 1] - rupture.force / trace.spring_constant)


def _sticks(trace: Trace, rupture: Rupture, adhesion: list[Segment], *, touched: bool) -> bool:
    reach = _reach(trace, rupture)
    if not touched:  # the origin of extension is anyone's, so only a tip that stays put is telling
        return abs(reach - trace.extension[0]) < 1
    limit = max(_ADHESION_RANGE, _SENSITIVITY_ERROR * rupture.force / trace.spring_constant)
    # Adhesion often lets go in a quick series of steps.
    if adhesion and trace.stage[rupture.stop] - trace.stage[adhesion[0].stop] < _ADHESION_STEP:
        limit += _ADHESION_STEP / 2
    return reach < limit


def _beyond_the_surface(
    trace: Trace, segments: list[Segment], ruptures: list[Rupture], noise: float
) -> list[Segment]:
    """Nothing if all is sticking: close to the surface, with no sign of a stretched molecule."""
    last = segments[-1]
    assert last.rupture
    reach = _reach(trace, last.rupture)
    if last.kind == "adhesion":
        # A short tether on a soft cantilever breaks within the range of adhesion.
        start = ruptures[-2].settled if len(ruptures) > 1 else last.start
        tether = Segment(start, last.stop, "detachment", last.rupture)
        if reach < _ADHESION_STEP / 2 or not _is_stretched(trace, tether, noise, chain_only=True):
            return []
        if len(ruptures) == 1:
            return [tether]
        return [Segment(last.start, ruptures[-2].stop, "adhesion", ruptures[-2]), tether]
    teeth = (segment for segment in segments if segment.kind != "adhesion")
    caught = reach > _SURFACE_RANGE or any(
        _is_stretched(trace, segment, noise) for segment in teeth
    )
    return segments if caught else []


def _is_stretched(
    trace: Trace, segment: Segment, noise: float, *, chain_only: bool = False
) -> bool:
    if segment.stop - segment.start < FEWEST_SAMPLES:
        return False
    part = trace[segment.start : segment.stop]
    means = block_means(part.force, min(len(part), 8))
    rise = means[-1] - means.min()
    if rise > _CLEAR_RISE * noise and not chain_only:
        return True
    chain = fit_chain(part) if rise > _LOWEST_PEAK * noise else None
    # A weak tooth's misfit is mostly the noise that its few samples fail to average away.
    return chain is not None and chain.misfit < max(0.05 * means[-1], _HIDDEN_MISFIT * noise)


def _minor(trace: Trace, ruptures: list[Rupture], noise: float) -> set[Rupture]:
    """Unspecific falls near the surface: small for this curve, and crowded against a larger one."""
    if len(ruptures) < 4:
        return set()
    # Spacing is judged in contour length, in which like domains are even whatever their strength.
    lengths = [protein_length(_reach(trace, r), r.force, trace.thermal_energy) for r in ruptures]
    spacings = [later - earlier for earlier, later in pairwise(lengths)]
    near = _MINOR_SPACING * sorted(spacings)[2 * len(spacings) // 3]
    small = _MINOR_DROP * sorted(rupture.drop for rupture in ruptures)[2 * len(ruptures) // 3]
    crowded = (
        min(pair, key=lambda rupture: rupture.drop)
        for pair, spacing in zip(pairwise(ruptures), spacings, strict=True)
        if spacing < near
    )
    minor = {
        r
        for r in crowded
        if r.drop < min(small, _LARGEST_MINOR * noise) and _reach(trace, r) < _SURFACE_RANGE
    }
    return minor - {ruptures[-1]}


def _pulls(rest: Floats, noise: float, *, alone: bool) -> bool:
    """Whether there is tension. A recording that holds nothing else need only differ from zero."""
    means = block_means(rest, min(12, rest.size))
    if alone and means.size > 2:
        noise = min(noise, 2 * float(np.diff(means).std()))
    return float(np.abs(block_means(means, min(3, means.size))).max()) > noise
