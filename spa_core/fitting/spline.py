"""Penalised splines on [0, 1], with the smoothness chosen from the data."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from ..arrays import Floats, kernel

DEGREE = 4
# The prior odds that a curve has no local feature.
_ODDS_OF_SMOOTH = 20.0
# Within one segment, the five B-splines that are not zero there: polynomials, highest power first.
_PIECES = np.array(
    [[1, -4, 6, -4, 1], [-4, 12, -6, -12, 11], [6, -12, -6, 12, 11], [-4, 4, 6, 4, 1],
     [1, 0, 0, 0, 0]]
) / 24  # fmt: skip
GRID = np.linspace(0.0, 1.0, 257)


@kernel
def basis(points: Floats, segments: int) -> Floats:
    """Uniform B-splines at `points`; the end pieces continue as polynomials."""
    design = np.zeros((points.size, segments + DEGREE))
    for row in range(points.size):
        scaled = points[row] * segments
        piece = min(max(int(scaled), 0), segments - 1)
        t = scaled - piece
        for index in range(DEGREE + 1):
            value = 0.0
            for power in range(DEGREE + 1):
                value = value * t + _PIECES[index, power]
            design[row, piece + index] = value
    return design


def mean_basis(nodes: Floats, segments: int) -> Floats:
    """The mean of the basis at two rows of points."""
    both = basis(nodes.ravel(), segments)
    return (both[: nodes.shape[1]] + both[nodes.shape[1] :]) / 2


@cache
def grid_basis(segments: int, derivative: int = 0) -> Floats:
    """The basis on GRID, or its first or second derivative."""
    if derivative == 0:
        return basis(GRID, segments)
    step = 1e-3 / segments
    above, below = basis(GRID + step, segments), basis(GRID - step, segments)
    if derivative == 1:
        return (above - below) / (2 * step)
    return (above - 2 * grid_basis(segments) + below) / step**2


@cache
def difference_penalty(segments: int, order: int) -> Floats:
    differences = np.diff(np.eye(segments + DEGREE), order, axis=0)
    return differences.T @ differences


@dataclass(frozen=True)
class Smooth:
    coefficients: Floats
    covariance: Floats
    freedom: float
    """Effective number of parameters."""


@dataclass(frozen=True)
class Ladder:
    """Fits under ever weaker penalties, in a basis of `modes` that makes each of them diagonal."""

    modes: Floats
    moment: Floats
    variance: Floats
    """Rungs × modes. A mode's estimate is its variance times its moment."""
    evidence: Floats
    """Each rung's log marginal likelihood, up to a constant."""
    freedom: Floats


def ladder(
    information: Floats, moment: Floats, order: int, parsimony: float, families: int = 1
) -> Ladder:
    """Maximise moment·c − c·information·c/2 under penalties on differences of `order`.

    `parsimony` is the log prior odds charged for each degree of freedom. A second of `families`
    rises only as the root of the roughness, which suits a curve with a local feature.
    """
    penalty = difference_penalty(moment.size - DEGREE, order)
    scale = max(information.trace(), 1e-9)
    penalty = penalty * (scale / penalty.trace())
    total = information + penalty
    total.flat[:: moment.size + 1] += 1e-11 * scale
    roughness, modes, failed = scipy.linalg.lapack.dsygv(penalty, total)
    if failed:
        raise np.linalg.LinAlgError("the data do not determine the spline")
    roughness[:order] = 0.0
    moment = moment @ modes
    return Ladder(modes, moment, *_rungs(roughness, moment, order, parsimony, families))


def smooth(
    information: Floats, moment: Floats, order: int, parsimony: float, families: int = 1
) -> Smooth:
    """The ladder's fits averaged by evidence, so that errors allow for unknown smoothness.

    The covariance is the posterior one: it holds the bias that the penalty expects, too.
    """
    fits = ladder(information, moment, order, parsimony, families)
    mean, covariance, freedom = _average(fits.variance, fits.evidence, fits.freedom, fits.moment)
    return Smooth(fits.modes @ mean, fits.modes @ covariance @ fits.modes.T, freedom)


@kernel
def _rungs(
    roughness: Floats, moment: Floats, order: int, parsimony: float, families: int
) -> tuple[Floats, Floats, Floats]:
    """The penalty is diag(roughness), and the information 1 − roughness."""
    size, rungs = moment.size, 32
    variance = np.empty((families * rungs, size))
    evidence, freedom = np.zeros(families * rungs), np.zeros(families * rungs)
    penalty = roughness.copy()
    for family in range(families):
        power, volume = 1 / (1 + family), -2 * family * np.log(_ODDS_OF_SMOOTH)
        for mode in range(order, size):
            known = max(1.0 - roughness[mode], 1e-4)
            penalty[mode] = max(roughness[mode], 1e-14) ** power * known ** (1 - power)
            volume += np.log(penalty[mode])
        stiffest = np.log(30.0 / penalty[order])
        for rung in range(rungs):
            log_weight = stiffest - rung * (stiffest + 14.0 * power) / (rungs - 1)
            weight, row = np.exp(log_weight), family * rungs + rung
            volumes = 1.0
            for mode in range(size):
                known = max(1.0 - roughness[mode], 0.0)
                spread = 1.0 / (known + weight * penalty[mode])
                variance[row, mode] = spread
                freedom[row] += known * spread
                evidence[row] += 0.5 * moment[mode] ** 2 * spread
                # One logarithm serves several factors, as many as cannot overflow.
                volumes *= spread
                if mode % 8 == 7 or mode == size - 1:
                    evidence[row], volumes = evidence[row] + 0.5 * np.log(volumes), 1.0
            evidence[row] += 0.5 * ((size - order) * log_weight + volume) - parsimony * freedom[row]
    return variance, evidence, freedom


@kernel
def _average(
    variance: Floats,
    evidence: Floats,
    freedom: Floats,
    moment: Floats,
) -> tuple[Floats, Floats, float]:
    rungs, size = variance.shape
    share, best, total, mean_freedom = np.empty(rungs), evidence[0], 0.0, 0.0
    for rung in range(rungs):
        best = max(best, evidence[rung])
    for rung in range(rungs):
        share[rung] = np.exp(evidence[rung] - best)
        total += share[rung]
    mean, offset, covariance = np.zeros(size), np.empty(size), np.zeros((size, size))
    for rung in range(rungs):
        share[rung] /= total
        mean_freedom += share[rung] * freedom[rung]
        for mode in range(size):
            mean[mode] += share[rung] * variance[rung, mode] * moment[mode]
            covariance[mode, mode] += share[rung] * variance[rung, mode]
    for rung in range(rungs):
        for mode in range(size):
            offset[mode] = variance[rung, mode] * moment[mode] - mean[mode]
        for row in range(size if share[rung] > 1e-20 else 0):
            weight = share[rung] * offset[row]
            for column in range(size):
                covariance[row, column] += weight * offset[column]
    return mean, covariance, mean_freedom


@kernel
def differentiate(y: Floats, x: Floats) -> Floats:
    """From the parabola through each point and its two nearest neighbours."""
    slopes = np.empty(y.size)
    for index in range(y.size):
        first = min(max(index - 1, 0), y.size - 3)
        left, middle, right = x[first], x[first + 1], x[first + 2]
        early = (y[first + 1] - y[first]) / (middle - left)
        late = (y[first + 2] - y[first + 1]) / (right - middle)
        slopes[index] = early + (late - early) * (2 * x[index] - left - middle) / (right - left)
    return slopes


def pointwise_variance(rows: Floats, covariance: Floats) -> Floats:
    return np.vecdot(rows @ covariance, rows)
