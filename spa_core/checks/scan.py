"""Search a noisy series for steps and bumps that a smooth curve cannot explain."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Bools, Floats
from ..fitting.spline import basis, ladder

_MOST_FEATURES = 6
_MARGIN = 2
_BUMP_WIDTHS = (0.006, 0.015, 0.04)
_PARSIMONY = 0.5


@dataclass(frozen=True)
class Feature:
    position: float
    """In points of the series; a step at 3 lies between points 2 and 3."""
    size: float
    p_value: float
    """Allows for the search."""
    width: float
    """A bump's sd in points; 0 for a step."""


def scan(values: Floats, error: Floats, *, order: int, bumps: bool, alpha: float) -> list[Feature]:
    """The strongest feature is tested, kept in the model if significant, and the search repeats.

    Smoothness is chosen anew for every candidate. Otherwise the curve would bend to follow a
    real step, and hide it.
    """
    count = values.size
    if count < 2 * _MARGIN + order + 2:
        return []
    points = np.arange(count) + 0.5
    positions, widths = _candidates(count, bumps)
    distance = points[:, None] - positions
    steps = widths == 0
    shapes = np.hstack(
        [distance[:, steps] > 0, np.exp(-0.5 * (distance[:, ~steps] / widths[~steps]) ** 2)]
    )
    shapes /= error[:, None]
    design = basis(points / count, int(np.clip(count // 6, 2, 30))) / error[:, None]
    observed = (values - values.mean()) / error
    allowed = np.ones(positions.size, bool)
    problem = (design, observed, shapes)
    kept: list[Floats] = []
    found: list[Feature] = []
    while len(found) < min(_MOST_FEATURES, count // 8) and allowed.any():
        best, size, p_value = _strongest(*problem, allowed, order)
        if p_value >= alpha:
            break
        found.append(Feature(positions[best], size, p_value, widths[best]))
        allowed &= np.abs(positions - positions[best]) > 2 * (widths + widths[best]) + _MARGIN
        # An unfolding changes the slope as well, and a real hump is seldom symmetric.
        kept += [shapes[:, best], shapes[:, best] * distance[:, best]]
        explained = np.linalg.qr(np.column_stack(kept))[0]
        problem = tuple(
            part - explained @ (explained.T @ part) for part in (design, observed, shapes)
        )
    return found


def _candidates(count: int, bumps: bool) -> tuple[Floats, Floats]:
    """Positions and widths: steps first, then bumps that lie wholly inside."""
    rows = [(np.arange(_MARGIN, count - _MARGIN + 1.0), 0.0)]
    for width in (share * count for share in _BUMP_WIDTHS if bumps and share * count >= 0.8):
        rows.append((np.arange(3 * width, count - 3 * width, width / 2), width))
    return (
        np.concatenate([positions for positions, _ in rows]),
        np.concatenate([np.full(positions.size, width) for positions, width in rows]),
    )


def _strongest(
    design: Floats, observed: Floats, shapes: Floats, allowed: Bools, order: int
) -> tuple[int, float, float]:
    fits = ladder(design.T @ design, observed @ design, order, _PARSIMONY)
    overlap = shapes.T @ (design @ fits.modes)
    signal = (observed @ shapes)[:, None] - overlap @ (fits.variance * fits.moment).T
    energy = (shapes**2).sum(axis=0)[:, None]
    weight = np.maximum(energy - overlap**2 @ fits.variance.T, 1e-9 * energy.max())
    gain = signal**2 / weight + 2 * (fits.evidence - fits.evidence.max())
    gain[~allowed] = -np.inf
    best, rung = np.unravel_index(gain.argmax(), gain.shape)
    # Hunter's bound on the largest of many correlated normal scores.
    shared = (shapes[:, 1:] * shapes[:, :-1]).sum(axis=0)
    shared -= (overlap[1:] * overlap[:-1]) @ fits.variance[rung]
    correlation = np.abs(shared) / np.sqrt(weight[1:, rung] * weight[:-1, rung])
    length = np.arccos(np.minimum(correlation, 1.0)).sum()
    z = np.sqrt(max(gain[best, rung], 0.0))
    p_value = 2 * special.ndtr(-z) + length / np.pi * np.exp(-(z**2) / 2)
    return int(best), float(signal[best, rung] / weight[best, rung]), float(min(p_value, 1.0))
