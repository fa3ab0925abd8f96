"""How a camera's distance mirrors the force, once its blur and its delay are allowed for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...thresholds import STIFFEST_TRAP

# The blur is sought among about so many means of a sweep, and no fewer than the second.
_POINTS, _FEWEST_POINTS = 400, 16
_MOST_SWEEPS = 20


class Blur(NamedTuple):
    compliance: float = 0.0
    """How far the position gives way to the force, nm/pN."""
    error: float = math.inf
    """Relative to the compliance."""
    samples: float = 0.0
    """The sd of the blur."""


def fit_blur(sweeps: Sequence[tuple[Floats, Floats]]) -> Blur:
    """Each sweep is its position and its tension. The trap is taken to move smoothly."""
    from scipy.ndimage import gaussian_filter1d

    sweeps = sorted(sweeps, key=lambda sweep: -np.ptp(sweep[1]))[:_MOST_SWEEPS]
    size = max(sweeps[0][0].size // _POINTS, 1)
    means = [
        _without_cubic(np.array(sweep)[:, : count * size].reshape(2, count, size).mean(axis=2))
        for sweep in sweeps
        if (count := sweep[0].size // size) >= _FEWEST_POINTS
    ]
    if not means:
        return Blur()
    moves, fits = np.concatenate([position for position, _ in means]), []
    for blur in np.geomspace(0.25, means[0].shape[1] / 16, 24).tolist():
        # The second column, the force's slope, takes up a delay.
        blurred = ([gaussian_filter1d(force, blur, order=n) for n in (0, 1)] for _, force in means)
        columns = np.concatenate([_without_cubic(np.array(pair)) for pair in blurred], axis=1)
        weights = np.linalg.lstsq(columns.T, moves, rcond=None)[0]
        left, mirrored = moves - weights @ columns, weights[0] * columns[0]
        fits.append((float(left @ left), float(mirrored @ mirrored), -float(weights[0]), blur))
    unexplained, explained, compliance, blur = min(fits)
    independent = moves.size / max(4 * blur, 1)
    if compliance < 1 / (2 * STIFFEST_TRAP) or not explained:
        return Blur()
    return Blur(compliance, math.sqrt(unexplained / explained / independent), blur * size)


def _without_cubic(rows: Floats) -> Floats:
    cubic = np.linalg.qr(np.vander(np.linspace(-1, 1, rows.shape[1]), 4))[0]
    return rows - rows @ cubic @ cubic.T
