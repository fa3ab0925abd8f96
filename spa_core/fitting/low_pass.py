"""The instrument's low-pass filter, as part of the likelihood.

A recording r is taken to be the model passed through 1/a(L), with a(L) = 1 + (1 − L)·b(L) and L
the delay by one sample. Whatever the coefficients b, slow signals pass unchanged, which is what
pins σ² down. The family covers analogue filters and averaging alike.
"""

import numpy as np

from ..arrays import Floats, Ints, kernel
from .likelihood import LEVEL, NOISE, SCALE, SLOPE, Likelihood


def order_for(samples: int) -> int:
    return int(np.clip(samples // 60, 2, 8))


def taps(coefficients: Floats) -> Floats:
    """a(L), lowest power first."""
    result = np.convolve([1.0, -1.0], coefficients) if coefficients.size else np.zeros(1)
    result[0] += 1
    return result


def is_stable(coefficients: Floats) -> bool:
    polynomial = taps(coefficients)
    return bool(polynomial[0] > 0.2 and np.abs(np.roots(polynomial)).max(initial=0) < 0.95)


def power_gain(coefficients: Floats, frequency: Floats) -> Floats:
    """What the filter lets through, at frequencies in cycles per sample."""
    return np.abs(np.polyval(taps(coefficients), np.exp(2j * np.pi * frequency))) ** -2.0


def noise_gain(coefficients: Floats) -> float:
    """The share of white noise's variance that passes."""
    if not coefficients.size:
        return 1.0
    return float(power_gain(coefficients, np.arange(0.5, 128) / 256).mean())


def undo(deviation: Floats, coefficients: Floats) -> Floats:
    """The deviation as it was before the filter."""
    return _convolve(deviation, taps(coefficients)) if coefficients.size else deviation


def with_filter_terms(
    likelihood: Likelihood, edges: Ints, coefficients: Floats
) -> tuple[Floats, Floats]:
    """Each window's score and information, extended by the filter's coefficients."""
    polynomial = taps(coefficients)
    count, size = edges.size - 1, 4 + coefficients.size
    score, information = np.zeros((count, size)), np.zeros((count, size, size))
    _prediction_terms(likelihood.series, edges, polynomial, score, information)
    score[:, :4], information[:, :4, :4] = likelihood.score, likelihood.information
    # The leading coefficient also rescales the innovations, as SCALE does.
    spread = np.eye(4, size)
    spread[SCALE, 4] = -2 / polynomial[0]
    score[:, 4:] += likelihood.score @ spread[:, 4:]
    through_scale = spread.T @ likelihood.information @ spread
    through_scale[:, :4, :4] = 0
    return score, information + through_scale


@kernel
def _convolve(values: Floats, polynomial: Floats) -> Floats:
    result = np.zeros(values.size)
    for delay in range(polynomial.size):
        target = result[delay:]
        for index in range(target.size):
            target[index] += polynomial[delay] * values[index]
    # The first samples have no past to undo, so those after them stand in, mirrored.
    order = polynomial.size - 1
    for index in range(order):
        result[index] = result[2 * order - index]
    return result


@kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(first.size):
        total += first[index] * second[index]
    return total


@kernel
def _prediction_terms(
    series: Floats, edges: Ints, polynomial: Floats, score: Floats, information: Floats
) -> None:
    """Filters commute, so a coefficient moves the innovation by a delayed (1 − L)/a(L) of it."""
    order = polynomial.size - 1
    feedback = polynomial / polynomial[0]
    for window in range(edges.size - 1):
        start, stop = edges[window], edges[window + 1]
        innovation = series[0, start:stop]
        response = np.zeros(order + innovation.size)
        previous = 0.0
        for index in range(innovation.size):
            value = (innovation[index] - previous) / polynomial[0]
            for delay in range(order, 0, -1):
                value -= feedback[delay] * response[order + index - delay]
            response[order + index] = value
            previous = innovation[index]
        leading = response[order:] - innovation / polynomial[0]
        by_level = series[1, start:stop]
        by_slope = by_level * (np.arange(1 - by_level.size, by_level.size, 2) / by_level.size)
        for row in range(order):
            moved = response[order - row :][: innovation.size] if row else leading
            score[window, 4 + row] = -_dot(innovation, moved)
            for other, line in (
                (LEVEL, by_level),
                (SLOPE, by_slope),
                (NOISE, series[2, start:stop]),
            ):
                cross = -_dot(line, moved)
                information[window, other, 4 + row] = information[window, 4 + row, other] = cross
            for column in range(row + 1):
                cross = _dot(moved, response[order - column :] if column else leading)
                information[window, 4 + row, 4 + column] = cross
                information[window, 4 + column, 4 + row] = cross
