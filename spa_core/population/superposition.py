"""Whole curves laid over each other in contour length."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..curves.chain import Chain, blocks_of
from ..curves.teeth import Tooth, teeth_of_each
from ..display import Estimate
from ..errors import InputError, require
from ..trace import Trace

# In units of the usual distance between teeth: lengths this close are alike, and of two shifts
# that match equally well the smaller wins, by a Gaussian weight of this width.
_ALIKE, _USUAL_SHIFT = 0.08, 2.0
_STEPS, _MOST_STEPS = 3, 20_000  # of the grid, in one `_ALIKE` and in all
_PASSES = 3
_LEAST_SHARE = 0.1  # of the curves, to make a peak
# The distances between teeth are compared with so many sets of random ones.
_UNRELATED_SETS, _MOST_GAPS, _LEVEL = 199, 200, 0.05
_BLOCKS = 100
_CELLS = (160, 80)
# Lower on a tooth, the noise of the force hides the contour length.
_TAUT = 1 / 3


@dataclass(frozen=True, kw_only=True)
class LengthPeak:
    contour_length: Estimate
    increment: Estimate
    """From here to the next peak, in the curves that have a tooth at both."""
    curves: int
    """How many have a tooth here."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Superposition:
    """In pN and nm. A curve counts by the travel of its stage, whatever its sampling rate."""

    members: tuple[int, ...]
    """The indices of the curves that have a chain. The others are left out."""
    shifts: Floats = field(repr=False)
    """What was added to each member's contour lengths. Their mean is zero."""
    extension_edges: Floats = field(repr=False)
    force_edges: Floats = field(repr=False)
    density: Floats = field(repr=False)
    """By extension, then force: the share of all the teeth's travel that lies in each cell."""
    length_edges: Floats = field(repr=False)
    histogram: Floats = field(repr=False)
    """The share, per nm of contour length, of the points that are taut on a chain."""
    peaks: tuple[LengthPeak, ...]
    by_chance: bool
    """Whether random distances between teeth agree as well as theirs. Then there are no `peaks`."""


def superpose(curves: Sequence[Trace | Sequence[Tooth]], *, align: bool = True) -> Superposition:
    """Lay curves over each other, each given as its teeth or as a trace of an unfolded protein.

    A molecule is caught anywhere along its length, which adds the same contour length to all of a
    curve's teeth. With `align`, each curve is shifted by the length that best matches the others.
    """
    require(align, bool, "superpose(align=...)")
    everyone = teeth_of_each(curves, "superpose")
    members = tuple(i for i, teeth in enumerate(everyone) if any(t.chain for t in teeth))
    if not members:
        raise InputError(
            "No chain fits a tooth of these curves, so they have no contour lengths to be laid "
            "over each other by. Choose other curves or another polymer model."
        )
    lengths = [np.array([t.contour_length for t in everyone[i] if t.chain]) for i in members]
    gaps = np.abs(np.concatenate([np.diff(own) for own in lengths]))
    flat = np.concatenate(lengths)
    spacing = float(np.median(gaps) if gaps.any() else np.median(flat) / 2)
    width = max(_ALIKE * spacing, _STEPS * flat.max() / _MOST_STEPS)
    owners = np.repeat(np.arange(len(members)), [own.size for own in lengths])
    shifts = _match(lengths, width) if align else np.zeros(len(members))
    table = _teeth_by_peak(flat, owners, shifts, width)
    if align:
        shifts = _refined(table, shifts)
    by_chance = align and len(members) > 1 and gaps.size > 1 and _is_chance(gaps, width)
    points = [_points(everyone[i], shift) for i, shift in zip(members, shifts, strict=True)]
    extension, force, length, weight = np.concatenate(points, axis=1)
    aligned = flat + shifts[owners]
    # One very strong or very long curve must not squeeze the others into a corner.
    tops = [max(t.peak_force for t in everyone[i] if t.chain) for i in members]
    top = 1.15 * np.quantile(tops, 0.9, method="higher")
    reach = 1.05 * np.quantile([own[0].max() for own in points], 0.98, method="higher")
    density, extension_edges, force_edges = np.histogram2d(
        extension, force, _CELLS, [(min(0, reach - 1), reach), (-0.1 * top, top)], weights=weight
    )
    taut = np.isfinite(length)
    edges = np.arange(min(aligned.min() - 4 * width, 0), aligned.max() + 4 * width, width / 2)
    histogram = np.histogram(length[taut], edges, weights=weight[taut])[0]
    return Superposition(
        members=members,
        shifts=shifts,
        extension_edges=extension_edges,
        force_edges=force_edges,
        density=density / weight.sum(),
        length_edges=edges,
        histogram=histogram / (weight[taut].sum() * width / 2),
        peaks=() if by_chance else _peaks(table, shifts),
        by_chance=by_chance,
    )


def _bump() -> tuple[Ints, Floats]:
    steps = np.arange(-3 * _STEPS, 3 * _STEPS + 1)
    return steps, np.exp(-0.5 * (steps / _STEPS) ** 2)


def _match(lengths: list[Floats], width: float) -> Floats:
    """Each curve's shift onto the sum of all the others, starting from the richest curve."""
    step, (around, bump) = width / _STEPS, _bump()
    usual = _USUAL_SHIFT / _ALIKE * _STEPS
    tried = np.arange(-int(3 * usual), int(3 * usual) + 1)
    preference = np.exp(-0.5 * (tried / usual) ** 2)
    margin = tried[-1] + around[-1] + 1
    places = [np.rint(own / step).astype(int)[:, None] + margin for own in lengths]
    template = np.zeros(max(own.max() for own in places) + margin)
    shifts = np.zeros(len(lengths), int)
    order = sorted(range(len(lengths)), key=lambda i: (-lengths[i].size, lengths[i].sum()))
    for turn in range(_PASSES):
        for i in order:
            bumps = np.tile(bump, (lengths[i].size, 1))
            if turn:
                np.subtract.at(template, places[i] + shifts[i] + around, bumps)
            match = template[places[i] + tried].sum(axis=0) + 1e-6
            shifts[i] = tried[(match * preference).argmax()]
            np.add.at(template, places[i] + shifts[i] + around, bumps)
    return (shifts - shifts.mean()) * step


def _is_chance(gaps: Floats, width: float) -> bool:
    """Aligning makes peaks out of anything. Real ones need distances between teeth that recur."""
    gaps = np.sort(gaps)[:: gaps.size // _MOST_GAPS + 1]

    def agreement(values: Floats) -> float:
        return float(np.exp(-0.5 * ((values[:, None] - values) / width) ** 2).sum())

    unrelated = np.random.default_rng(0).uniform(0.25, 1.75, (_UNRELATED_SETS, gaps.size))
    unrelated *= np.median(gaps) / np.median(unrelated, axis=1, keepdims=True)
    as_good = np.array([*map(agreement, unrelated)]) >= agreement(gaps)
    return bool((as_good.sum() + 1) / (_UNRELATED_SETS + 1) > _LEVEL)


def _teeth_by_peak(lengths: Floats, owners: Ints, shifts: Floats, width: float) -> Floats:
    """A row for each peak, with the unshifted length of each curve's tooth there, or NaN."""
    aligned, step, (around, bump) = lengths + shifts[owners], width / _STEPS, _bump()
    places = np.rint((aligned - aligned.min()) / step).astype(int)
    heights = np.convolve(np.bincount(places), bump)
    tops = np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:])) + 1
    fewest = max(min(2, shifts.size), _LEAST_SHARE * shifts.size)
    rows, free = {}, np.ones(lengths.size, bool)
    for top in tops[np.argsort(-heights[tops], kind="stable")]:
        # A ripple on a level background does not fall to half its height on both sides.
        sides = heights[max(top - 6 * _STEPS, 0) : top], heights[top : top + 6 * _STEPS]
        if max(side.min() for side in sides) > heights[top] / 2:
            continue
        distance = np.abs(places - (top - around[-1]))
        near = np.flatnonzero(free & (distance <= 2 * _STEPS))
        near = near[np.argsort(distance[near], kind="stable")]
        curves, nearest = np.unique(owners[near], return_index=True)
        if curves.size >= fewest:
            rows[top] = np.full(shifts.size, np.nan)
            rows[top][curves] = lengths[near[nearest]]
            free &= distance > 3 * _STEPS
    return np.array([rows[top] for top in sorted(rows)]).reshape(-1, shifts.size)


def _refined(table: Floats, shifts: Floats) -> Floats:
    """By least squares, so that the shifts do not depend on the grid."""
    shifts, matched = shifts.copy(), np.isfinite(table).any(axis=0)
    for _ in range(20 if matched.any() else 0):
        centres = np.nanmean(table + shifts, axis=1, keepdims=True)
        shifts[matched] = np.nanmean((centres - table)[:, matched], axis=0)
    return shifts - shifts.mean()


def _peaks(table: Floats, shifts: Floats) -> tuple[LengthPeak, ...]:
    # Aligning hides how much the curves differ in length, but that still limits a peak's place.
    origin = shifts.var(ddof=1) / shifts.size if shifts.size > 1 else 0.0
    gains = np.diff(table, axis=0, append=np.nan)
    # Two or three curves can agree by luck, so no increment scatters less than all of them do.
    known = [gain[np.isfinite(gain)] for gain in gains]
    repeated = [gain for gain in known if gain.size > 1]
    squares = sum(gain.size * gain.var() for gain in repeated)
    usual = squares / max(sum(gain.size - 1 for gain in repeated), 1)
    return tuple(
        LengthPeak(
            contour_length=_mean(row + shifts, added=origin),
            increment=_mean(gain, least=usual),
            curves=int(np.isfinite(row).sum()),
        )
        for row, gain in zip(table, gains, strict=True)
    )


def _mean(values: Floats, *, least: float = 0.0, added: float = 0.0) -> Estimate:
    """`least` is a variance of the values, and `added` one of their mean."""
    values = values[np.isfinite(values)]
    if values.size < 2:
        return Estimate(float(values[0])) if values.size else Estimate()
    error = np.sqrt(max(values.var(ddof=1), least) / values.size + added)
    return Estimate(float(values.mean()), error=float(error))


def _points(teeth: list[Tooth], shift: float) -> Floats:
    """Rows of the shifted extension, the force, the shifted contour length and the weight."""
    any_chain: Chain = next(tooth.chain for tooth in teeth if tooth.chain)
    parts = []
    for tooth in teeth:
        if tooth.kind == "adhesion":
            continue
        chain = tooth.chain or any_chain
        _, stage, force, k, drag = blocks_of(tooth.trace, _BLOCKS)
        extension = stage - force / k
        force = force + drag / (1 + k * chain.under(np.maximum(force, 0)).compliance)
        expected, _, relative = chain.under(np.maximum(force, 0))
        taut = (force > max(_TAUT * tooth.peak_force, 0)) & (tooth.chain is not None)
        taut[: chain.start * force.size // len(tooth.trace)] = False
        length = chain.contour_length + (extension - expected) / np.where(taut, relative, np.nan)
        weight = np.full(force.size, np.ptp(tooth.trace.stage[[0, -1]]) / force.size)
        parts.append([extension + shift * relative, force, length + shift, weight])
    return np.concatenate(parts, axis=1)
