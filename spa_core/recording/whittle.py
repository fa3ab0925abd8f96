"""Whittle's likelihood of a measured spectrum, maximised by damped Fisher scoring."""

import numpy as np

from ..arrays import Floats, Ints, inner, kernel
from .candidates import FLICKER, MASS, NOISE, SIZE
from .spectrum import AS_TABULATED, COUNT, POWER, Structure, evaluate

# The rows of what is known beforehand about each parameter: its range, and a normal prior.
LOWEST, HIGHEST, EXPECTED, PRECISION = range(4)
Usual = tuple[int, float, float]
"""Which ln σ² sets the thermal plateau, and the usual shares of that for white and 1/f noise."""
_MOST_STEPS = 60
# Scoring stops when a step would gain less deviance than this.
_SETTLED = 0.05
_LONGEST_STEP = 1.5
_NOISE_PRIOR_WEIGHT = 1.5


@kernel
def minimise(
    table: Floats,
    parts: Structure,
    starts: Floats,
    free: Ints,
    known: Floats,
    usual: Usual,
) -> tuple[Floats, float, Floats]:
    """The best parameters, their deviance, and the information on those that are `free`.

    The search begins at the best row of `starts`.
    """
    trial, best, deviance = np.empty(SIZE), starts[0].copy(), np.inf
    score, information = np.zeros(free.size), np.zeros((free.size, free.size))
    step, damping = np.zeros(free.size), 1e-3
    place = AS_TABULATED.copy()
    for turn in range(starts.shape[0] + _MOST_STEPS):
        searching = turn >= starts.shape[0]
        if searching and _step(score, information, damping, best, free, known, step) < _SETTLED:
            break
        for index in range(SIZE):
            trial[index] = best[index] if searching else starts[turn, index]
        share = _trusted_share(step, free) if searching else 0.0
        for row in range(free.size):
            index = free[row]
            moved = trial[index] + share * step[row]
            trial[index] = min(max(moved, known[LOWEST, index]), known[HIGHEST, index])
        model = evaluate(table, parts, trial, place, free)
        found = _deviance(table, model, trial, free, known) + _noise_prior(trial, usual)[0] ** 2
        if found < deviance:
            deviance, damping = found, max(damping / 5, 1e-7) if searching else damping
            for index in range(SIZE):
                best[index] = trial[index]
            _score(table, model, best, free, known, usual, score, information)
        elif searching:
            damping = max(8 * damping, 1e-3)
    return best, deviance, information


@inner
def _trusted_share(step: Floats, free: Ints) -> float:
    """Of a step. A far larger one in ln σ² can land where the spectrum no longer depends on it."""
    largest = _LONGEST_STEP
    for row in range(free.size):
        if free[row] < MASS:
            largest = max(largest, abs(step[row]))
    return _LONGEST_STEP / largest


@inner
def _deviance(table: Floats, model: Floats, parameters: Floats, free: Ints, known: Floats) -> float:
    total = 0.0
    for band in range(table.shape[1]):
        ratio = table[POWER, band] / model[0, 0, band]
        total += table[COUNT, band] * (ratio - 1 - np.log(ratio))
    for index in free:
        total += known[PRECISION, index] * (parameters[index] - known[EXPECTED, index]) ** 2
    return total


@inner
def _noise_prior(parameters: Floats, usual: Usual) -> tuple[float, float, float, float]:
    """A standard normal score, and its derivatives by the noise, the 1/f noise and ln σ².

    Noise behind a filter can imitate any probe, and 1/f noise a slow one, so the data alone
    cannot rule them out.
    """
    # The 1/f noise is taken at the probe's corner.
    white, pink = np.exp(parameters[usual[0]]) / (2 * usual[1]), np.pi / usual[2]
    share = white * parameters[NOISE] + pink * parameters[FLICKER]
    slope = _NOISE_PRIOR_WEIGHT / (1 + share)
    score = _NOISE_PRIOR_WEIGHT * np.log1p(share)
    return score, slope * white, slope * pink, slope * white * parameters[NOISE]


@inner
def _score(
    table: Floats,
    model: Floats,
    parameters: Floats,
    free: Ints,
    known: Floats,
    usual: Usual,
    score: Floats,
    information: Floats,
) -> None:
    """Fill in the score and the information."""
    size, bands, prior = free.size, table.shape[1], np.zeros(SIZE)
    surprise, prior[NOISE], prior[FLICKER], prior[usual[0]] = _noise_prior(parameters, usual)
    # The residuals go in a first row, so that one matrix product gives both.
    rows, weight = np.empty((size + 1, bands)), np.empty(bands)
    for band in range(bands):
        weight[band] = np.sqrt(table[COUNT, band] / 2) / model[0, 0, band]
    for band in range(bands):
        rows[0, band] = weight[band] * (table[POWER, band] - model[0, 0, band])
    for row in range(1, size + 1):
        for band in range(bands):
            rows[row, band] = weight[band] * model[row, 0, band]
    products = np.dot(rows, rows.T)
    for row in range(size):
        index = free[row]
        pull = known[PRECISION, index] * (parameters[index] - known[EXPECTED, index])
        score[row] = products[row + 1, 0] - pull - surprise * prior[index]
        for column in range(size):
            known_before = prior[index] * prior[free[column]]
            information[row, column] = products[row + 1, column + 1] + known_before
        information[row, row] += known[PRECISION, index] + 1e-300


@inner
def _step(
    score: Floats,
    information: Floats,
    damping: float,
    parameters: Floats,
    free: Ints,
    known: Floats,
    step: Floats,
) -> float:
    """Fill in a step that stays within the ranges, and return the deviance that it should gain."""
    size = free.size
    system, pinned = np.empty((size, size + 1)), np.zeros(size)
    for _ in range(size + 1):
        for row in range(size):
            for column in range(size):
                system[row, column] = 0.0 if pinned[row] else information[row, column]
            system[row, row] = 1.0 if pinned[row] else information[row, row] * (1 + damping)
            system[row, size] = step[row] if pinned[row] else score[row]
        _eliminate(system)
        # Of the parameters that would leave their range, hold the one that gets there first.
        first, soonest, edge = -1, 1.0, 0.0
        for row in range(size):
            step[row] = system[row, size] / system[row, row]
            room = known[HIGHEST if step[row] > 0 else LOWEST, free[row]] - parameters[free[row]]
            if not pinned[row] and abs(room) < soonest * abs(step[row]):
                first, soonest, edge = row, abs(room / step[row]), room
        if first < 0:
            break
        pinned[first], step[first] = 1.0, edge
    gain = 0.0
    for row in range(size):
        gain += 2 * score[row] * step[row]
        for column in range(size):
            gain -= step[row] * information[row, column] * step[column]
    # A step that holds the wrong parameters loses; more damping then finds the right ones.
    return np.inf if gain < -_SETTLED else gain


@kernel
def covariance_from(information: Floats, free: Ints) -> Floats:
    """Of all the parameters; zero for those that are not `free`."""
    size = free.size
    system, covariance = np.zeros((size, 2 * size)), np.zeros((SIZE, SIZE))
    for row in range(size):
        for column in range(size):
            system[row, column] = information[row, column]
        # A parameter that the data say nothing about gets a huge variance, but a finite one.
        system[row, row] += 1e-9 * max(information[row, row], 1e-100)
        system[row, size + row] = 1.0
    _eliminate(system)
    for row in range(size):
        for column in range(size):
            covariance[free[row], free[column]] = system[row, size + column] / system[row, row]
    return covariance


@inner
def _eliminate(system: Floats) -> None:
    """Make the leading square diagonal. An information matrix needs no pivoting for that."""
    size, columns = system.shape
    for pivot in range(size):
        for row in range(size):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(pivot, columns):
                system[row, column] -= factor * system[pivot, column]
