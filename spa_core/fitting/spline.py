"""Penalised splines on [0, 1], with the smoothness chosen from the data."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, kernel

DEGREE = 4
GRID = np.linspace(0.0, 1.0, 257)


@kernel
def basis(points: Floats, segments: int) -> Floats:
    """Uniform B-splines at `points`; the end pieces continue as polynomials."""
    design = np.zeros((points.size, segments + DEGREE))
    for row in range(points.size):
        scaled = points[row] * segments
        piece = min(max(int(scaled), 0), segments - 1)
        design[row, piece] = 1.0
        for degree in range(1, DEGREE + 1):
            for index in range(degree, -1, -1):
                rise = scaled - piece + degree - index
                left = design[row, piece + index - 1] if index else 0.0
                own = design[row, piece + index]
                design[row, piece + index] = (rise * left + (degree + 1 - rise) * own) / degree
    return design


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


def smooth(information: Floats, moment: Floats, order: int, parsimony: float) -> Smooth:
    """Maximise moment·c − c·information·c/2 under a penalty on differences of `order`.

    The result is averaged over the penalty's weight by marginal likelihood, so that the
    covariance allows for not knowing the smoothness. `parsimony` is the log prior odds charged
    for each degree of freedom.
    """
    penalty = difference_penalty(moment.size - DEGREE, order)
    penalty = penalty * (information.trace() / penalty.trace())
    roughness, modes, failed = lapack.dsygv(penalty, information + penalty)
    if failed:
        raise np.linalg.LinAlgError("the data do not determine the spline")
    roughness[:order] = 0.0
    mean, covariance, freedom = _average(roughness, moment @ modes, order, parsimony)
    return Smooth(modes @ mean, modes @ covariance @ modes.T, freedom)


@kernel
def _average(
    roughness: Floats, moment: Floats, order: int, parsimony: float
) -> tuple[Floats, Floats, float]:
    """In a basis where the penalty is diag(roughness) and the information is 1 − roughness."""
    size, trials = moment.size, 32
    stiffest = np.log(30.0 / max(roughness[order], 1e-14))
    variance = np.empty((trials, size))
    evidence, freedom = np.zeros(trials), np.zeros(trials)
    for trial in range(trials):
        log_weight = stiffest - trial * (stiffest + 14.0) / (trials - 1)
        weight = np.exp(log_weight)
        for mode in range(size):
            known = max(1.0 - roughness[mode], 0.0)
            spread = 1.0 / (known + weight * roughness[mode])
            variance[trial, mode] = spread
            freedom[trial] += known * spread
            evidence[trial] += 0.5 * (moment[mode] ** 2 * spread + np.log(spread))
        evidence[trial] += 0.5 * (size - order) * log_weight - parsimony * freedom[trial]
    share = np.exp(evidence - evidence.max())
    share /= share.sum()
    spread_mean = np.zeros(size)
    for trial in range(trials):
        for mode in range(size):
            spread_mean[mode] += share[trial] * variance[trial, mode]
    covariance = np.zeros((size, size))
    for row in range(size):
        covariance[row, row] = spread_mean[row]
        for trial in range(trials):
            offset = share[trial] * (variance[trial, row] - spread_mean[row]) * moment[row]
            for column in range(size):
                other = (variance[trial, column] - spread_mean[column]) * moment[column]
                covariance[row, column] += offset * other
    return spread_mean * moment, covariance, (share * freedom).sum()


def pointwise_variance(rows: Floats, covariance: Floats) -> Floats:
    return ((rows @ covariance) * rows).sum(axis=1)
