"""Search a noisy series for steps and bumps that a smooth curve cannot explain."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from ..arrays import Bools, Floats
from ..blas import one_blas_thread
from ..fitting.spline import basis, ladder

_MOST_FEATURES = 6
_MARGIN = 2
_BUMP_WIDTHS = (0.006, 0.015, 0.04)
_PARSIMONY = 0.5
# The chi-square that a change of slope must bring before it counts towards a step.
_KINK_COST = 8.0


@dataclass(frozen=True)
class Feature:
    position: float
    """In points of the series; a step at 3 lies between points 2 and 3."""
    size: float
    p_value: float
    """Allows for the search."""
    width: float
    """A bump's sd in points; 0 for a step."""


@one_blas_thread()
def scan(values: Floats, error: Floats, *, order: int, bumps: bool, alpha: float) -> list[Feature]:
    """The strongest feature is tested, kept in the model if significant, and the search repeats.

    Smoothness is chosen anew for every candidate. Otherwise the curve would bend to follow a
    real step, and hide it.
    """
    count = values.size
    if count < 2 * _MARGIN + order + 2:
        return []
    points = np.arange(count) + 0.5
    positions, widths, distance, shapes = _candidates(count, bumps)
    steps = slice(np.count_nonzero(widths == 0))
    shapes = shapes / error[:, None]
    design = basis(points / count, int(np.clip(count // 6, 2, 30))) / error[:, None]
    observed = (values - values.mean()) / error
    allowed = np.ones(positions.size, bool)
    ramps = shapes[:, steps] * distance[:, steps]
    problem = (design, observed, shapes, ramps)
    kept: list[Floats] = []
    found: list[Feature] = []
    while len(found) < min(_MOST_FEATURES, count // 10) and allowed.any():
        best, size, p_value = _strongest(*problem, allowed, order, 1.5 * np.ptp(values))
        if p_value >= alpha:
            break
        found.append(Feature(positions[best], size, p_value, widths[best]))
        allowed &= np.abs(positions - positions[best]) > 2 * (widths + widths[best]) + _MARGIN
        # An unfolding changes the slope as well, and a real hump is seldom symmetric.
        kept += [shapes[:, best] * distance[:, best] ** power for power in range(3)]
        if not widths[best]:
            # The jump itself happens somewhere within the points on either side.
            kept += list(np.eye(count)[np.abs(distance[:, best]) < 1])
        explained = np.linalg.qr(np.column_stack(kept))[0]
        problem = tuple(
            part - explained @ (explained.T @ part) for part in (design, observed, shapes, ramps)
        )
    return found


@lru_cache(maxsize=8)
def _candidates(count: int, bumps: bool) -> tuple[Floats, Floats, Floats, Floats]:
    """Positions and widths, and at each point the distance from each candidate and its shape.

    Steps come first, then bumps that lie wholly inside.
    """
    rows = [(np.arange(_MARGIN, count - _MARGIN + 1.0), 0.0)]
    for width in (share * count for share in _BUMP_WIDTHS if bumps and share * count >= 0.8):
        rows.append((np.arange(3 * width, count - 3 * width, width / 2), width))
    positions = np.concatenate([positions for positions, _ in rows])
    widths = np.concatenate([np.full(positions.size, width) for positions, width in rows])
    distance = np.arange(count)[:, None] + 0.5 - positions
    # Far tails are cut off, since subnormal numbers slow every product that they enter.
    reach = np.minimum(np.abs(distance) / np.maximum(widths, 1e-9), 10.0)
    return positions, widths, distance, np.where(widths > 0, np.exp(-(reach**2) / 2), distance > 0)


def _strongest(
    design: Floats,
    observed: Floats,
    shapes: Floats,
    ramps: Floats,
    allowed: Bools,
    order: int,
    largest: float,
) -> tuple[int, float, float]:
    fits = ladder(design.T @ design, observed @ design, order, _PARSIMONY)
    modes = design @ fits.modes

    def project(columns: Floats) -> tuple[Floats, Floats, Floats]:
        """Overlap with the modes; and at each rung, the column's score and its variance."""
        overlap = columns.T @ modes
        signal = (observed @ columns)[:, None] - overlap @ (fits.variance * fits.moment).T
        energy = (columns**2).sum(axis=0)[:, None]
        return (
            overlap,
            signal,
            np.maximum(energy - overlap**2 @ fits.variance.T, 1e-10 * energy + 1e-12),
        )

    overlap, signal, weight = project(shapes)
    gain = signal**2 / weight + 2 * (fits.evidence - fits.evidence.max())
    # After a large unfolding the force also climbs more gently, and a step alone fits badly.
    steps = slice(ramps.shape[1])
    ramp_overlap, ramp_signal, ramp_weight = project(ramps)
    cross = (ramps * shapes[:, steps]).sum(axis=0)[:, None]
    cross = cross - (ramp_overlap * overlap[steps]) @ fits.variance.T
    share = cross / weight[steps]
    kink = (ramp_signal - share * signal[steps]) ** 2
    kink /= np.maximum(ramp_weight - share * cross, 1e-3 * ramp_weight)
    gain[steps] += np.clip(kink - _KINK_COST, 0, signal[steps] ** 2 / weight[steps])
    gain[~allowed] = -np.inf
    # Where the curve can nearly cancel a shape, both could grow far beyond the data.
    gain[np.abs(signal) > largest * weight] = -np.inf
    best, rung = np.unravel_index(gain.argmax(), gain.shape)
    # Hunter's bound on the largest of many correlated normal scores.
    shared = (shapes[:, 1:] * shapes[:, :-1]).sum(axis=0)
    shared -= (overlap[1:] * overlap[:-1]) @ fits.variance[rung]
    correlation = np.abs(shared) / np.sqrt(weight[1:, rung] * weight[:-1, rung])
    length = np.arccos(np.minimum(correlation, 1.0)).sum()
    z = np.sqrt(max(gain[best, rung], 0.0))
    p_value = 2 * scipy.special.ndtr(-z) + length / np.pi * np.exp(-(z**2) / 2)
    return int(best), float(signal[best, rung] / weight[best, rung]), float(min(p_value, 1.0))
