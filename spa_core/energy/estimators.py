"""Free-energy differences from values of the work."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..display import Estimate
from ..errors import InputError

FEWEST_FOR_ERROR = 5
"""Fewer values say too little of their own spread to give an estimate an error."""


def jarzynski(work: ArrayLike, thermal_energy: float) -> Estimate:
    """−kT ln⟨e^(−W/kT)⟩. The error holds only where the bias is small."""
    values = reduced(work, thermal_energy)
    factors = np.exp(values.min() - values)
    error = factors.std() / factors.mean() / np.sqrt(values.size)
    return _estimate(exponential_mean(values), error, values.size, thermal_energy)


def second_cumulant(work: ArrayLike, thermal_energy: float) -> Estimate:
    """⟨W⟩ − ⟨(W − ⟨W⟩)²⟩/2kT, with the error that Gaussian work gives it."""
    values = reduced(work, thermal_energy)
    count, variance = values.size, values.var()
    error = cumulant_error(variance, count)
    return _estimate(values.mean() - variance / 2, error, count, thermal_energy)


def cumulant_error(variance: float, count: int) -> float:
    return float(np.sqrt(variance / count + variance**2 / (2 * max(count - 1, 1))))


def bennett(work: ArrayLike, reverse_work: ArrayLike, thermal_energy: float) -> Estimate:
    """Bennett's acceptance ratio, with the error of the maximum-likelihood estimate that it is."""
    forward, back = reduced(work, thermal_energy, 1), -reduced(reverse_work, thermal_energy, 1)
    both = np.concatenate([forward, back])
    value = bennett_roots(both, forward.size, np.ones((1, both.size)))[0]
    distance = both + np.log(forward.size / back.size) - value
    information = max(
        (scipy.special.expit(distance) * scipy.special.expit(-distance)).sum(), 1e-300
    )
    error = np.sqrt(max(1 / information - 1 / forward.size - 1 / back.size, 0.0))
    return _estimate(value, error, both.size, thermal_energy)


def bennett_roots(work: Floats, forward: int, counts: Floats) -> Floats:
    """Bennett's estimate in kT, for each row of `counts`, which says how often each pull is taken.

    The first `forward` values are forward work, and the others are negated reverse work.
    """
    shifted = work + np.log(forward / (work.size - forward))
    sign = np.where(np.arange(work.size) < forward, 1.0, -1.0)

    def imbalance(change: Floats) -> tuple[Floats, Floats]:
        """The log ratio of the two directions' acceptances, and its slope."""
        logs = -np.logaddexp(0, sign * (shifted - change[:, None]))
        ratio = slope = np.zeros(change.size)
        for side, part in ((1, np.s_[:, :forward]), (-1, np.s_[:, forward:])):
            top = np.where(counts[part] > 0, logs[part], -np.inf).max(axis=1, keepdims=True)
            terms = counts[part] * np.exp(np.minimum(logs[part] - top, 0))
            total = terms.sum(axis=1)
            ratio = ratio + side * (np.log(total) + top[:, 0])
            slope = slope - (terms * np.expm1(logs[part])).sum(axis=1) / total
        return ratio, slope

    low, high = (np.full(len(counts), end) for end in (shifted.min() - 20, shifted.max() + 20))
    change = (low + high) / 2
    for _ in range(100):
        ratio, slope = imbalance(change)
        if np.abs(ratio).max() < 1e-11:
            break
        low, high = np.where(ratio < 0, change, low), np.where(ratio > 0, change, high)
        newton = change - ratio / np.maximum(slope, 1e-300)
        change = np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
    return change


def exponential_mean(work: Floats) -> Floats:
    """Jarzynski's estimate in kT, over the first axis."""
    least = work.min(axis=0)
    return least - np.log(np.exp(least - work).mean(axis=0))


def upper_bound(work: Floats, attempts: int = 1) -> Floats:
    """What the free energy exceeds at most once in 40 times, whatever the work's density is.

    That follows from Markov's inequality. `attempts` is how many such bounds the least is kept of.
    """
    return exponential_mean(work) + np.log(40 * attempts)


def widening(pulls: int) -> float:
    """The standard errors that 95% limits span on each side, where `pulls` also gave the error."""
    return float(scipy.special.stdtrit(pulls - 1, 0.975) * np.sqrt(pulls / (pulls - 1)))


def reduced(work: ArrayLike, thermal_energy: float, fewest: int = 2) -> Floats:
    values = floats(work).ravel()
    if values.size < fewest or not np.isfinite(values).all():
        raise InputError(f"A free energy takes at least {fewest} finite work values. Add pulls.")
    if not 0 < thermal_energy < np.inf:
        raise InputError(f"kT cannot be {thermal_energy}. Give a positive number, in work's unit.")
    return values / thermal_energy


def _estimate(value: Floats | float, error: float, count: int, thermal_energy: float) -> Estimate:
    error = error if count >= FEWEST_FOR_ERROR else np.nan
    return Estimate(value=float(value * thermal_energy), error=float(error * thermal_energy))
