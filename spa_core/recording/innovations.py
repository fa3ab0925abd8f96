"""The one filter: each sample's error of prediction from those before it.

It knows only a model's covariance matrix, through the Durbin–Levinson recursion. That gives the
innovations of the Kalman filter for any stationary model, without a state to design for each.
"""

import numpy as np

from ..arrays import Floats, Ints, inner, kernel

LONGEST_MEMORY = 48
# Samples further back are dropped once they would change a prediction by less than this.
_NEGLIGIBLE = 1e-4


def _quadrature() -> tuple[Floats, Floats]:
    """Gauss's rule on 0 to ½, in panels that shrink towards a slow probe's narrow peak at 0."""
    slow, fast = np.append(0, np.geomspace(1e-7, 1 / 40, 12)), np.linspace(1 / 40, 0.5, 20)
    points, weights = [], []
    for edges, count in ((slow, 5), (fast, 8)):
        x, w = np.polynomial.legendre.leggauss(count)
        half = np.diff(edges)[:, None] / 2
        points.append((edges[:-1, None] + half * (1 + x)).ravel())
        weights.append((2 * half * w).ravel())
    return np.concatenate(points), np.concatenate(weights)


FREQUENCIES, WEIGHTS = _quadrature()
_COSINES = WEIGHTS[:, None] * np.cos(2 * np.pi * np.outer(FREQUENCIES, range(LONGEST_MEMORY + 1)))


def covariances(spectra: Floats) -> Floats:
    """At lags from 0, of spectra that are given at FREQUENCIES along the last axis."""
    return spectra @ _COSINES


def innovations(
    series: Floats, edges: Ints, starts: Ints, covariance: Floats, *, in_place: bool = False
) -> tuple[Floats, float]:
    """Standardised innovations, and the log likelihood.

    Piece i runs from edges[i] to edges[i + 1], has covariance[i], and looks back to starts[i].
    """
    result = series if in_place else series.copy()
    log_scale = _filter_pieces(result, edges, starts, covariance)
    squares = float(np.einsum("i,i", result, result))
    return result, -log_scale - (squares + series.size * float(np.log(2 * np.pi))) / 2


@kernel
def _filter_pieces(series: Floats, edges: Ints, starts: Ints, covariance: Floats) -> float:
    """In place. The last piece goes first, since each looks back into those before it."""
    log_scale = 0.0
    for piece in range(starts.size - 1, -1, -1):
        start, stop, own = edges[piece], edges[piece + 1], covariance[piece]
        errors, target = np.empty(stop - start), series[start:stop]
        log_scale += predict(series, starts[piece], start, stop, _levinson(own), own[0], errors)
        for index in range(errors.size):
            target[index] = errors[index]
    return log_scale


@inner
def _levinson(covariance: Floats) -> Floats:
    """The partial correlations, as far as they matter."""
    reflections, taps = np.zeros(covariance.size - 1), np.zeros(covariance.size - 1)
    variance, order = covariance[0] * (1 + 1e-13), 0
    for lag in range(reflections.size):
        unexplained = covariance[lag + 1]
        for back in range(lag):
            unexplained -= taps[back] * covariance[lag - back]
        reflection = unexplained / variance
        if not abs(reflection) < 1:
            break
        reflections[lag] = reflection
        variance *= 1 - reflection * reflection
        step_up(taps, lag, reflection)
        if abs(reflection) > _NEGLIGIBLE:
            order = lag + 1
    return reflections[:order]


@inner
def step_up(taps: Floats, order: int, reflection: float) -> None:
    """From the predictor of this order to the next, in place."""
    for low in range((order + 1) // 2):
        early, late = taps[low], taps[order - 1 - low]
        taps[low], taps[order - 1 - low] = early - reflection * late, late - reflection * early
    taps[order] = reflection


@kernel
def predict(
    series: Floats,
    first: int,
    start: int,
    stop: int,
    reflections: Floats,
    variance: float,
    result: Floats,
) -> float:
    """Fill `result` from `start` to `stop`, looking back as far as `first`. Returns Σ ln sd."""
    taps, log_scale = np.zeros(reflections.size + 3), 0.0
    for order in range(reflections.size):
        index = first + order
        if start <= index < stop:
            error = series[index]
            for back in range(order):
                error -= taps[back] * series[index - 1 - back]
            result[index - start] = error / np.sqrt(variance)
            log_scale += np.log(variance) / 2
        step_up(taps, order, reflections[order])
        variance *= 1 - reflections[order] ** 2
    settled, scale = max(start, first + reflections.size), 1 / np.sqrt(variance)
    # In stretches that stay in the cache.
    for begin in range(settled, stop, 2048):
        target, own = result[begin - start : min(begin + 2048, stop) - start], series[begin:]
        for index in range(target.size):
            target[index] = scale * own[index]
        # Four taps in each pass. Those beyond the last are zero.
        for back in range(0, reflections.size, 4):
            a, b, c, d = taps[back], taps[back + 1], taps[back + 2], taps[back + 3]
            at = begin - 1 - back
            one, two = series[at:], series[max(at - 1, 0) :]
            three, four = series[max(at - 2, 0) :], series[max(at - 3, 0) :]
            for index in range(target.size):
                near, far = a * one[index] + b * two[index], c * three[index] + d * four[index]
                target[index] -= scale * (near + far)
    return log_scale + max(stop - settled, 0) * np.log(variance) / 2
