"""The density behind a few values, each of which is blurred by a known variance.

A pull's work is the centre of its conformation's mode, plus a spread within the mode, plus thermal
and instrument noise whose size the pull's model gives. Variational Bayes fits each number of modes
with each spread, and the fits are averaged by their evidence.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .arrays import Floats
from .blas import one_blas_thread

_MOST_MODES = 5
# As shares of the scatter that noise does not explain: finest where one broad mode would lie.
_SPREADS = np.array([0.06, 0.12, 0.2, 0.3, 0.42, 0.56, 0.72, 0.87, 1.0, 1.15, 1.4, 1.8])
# In noise widths. A smaller spread cannot be told from none.
_LEAST_SPREAD = 0.7
_ITERATIONS = 30
# Prior odds of "the modes have a spread of their own", and of each further mode.
_SPREAD_ODDS = 0.4
_MODE_ODDS = 0.5
# The prior count of pulls in each mode.
_PSEUDO_COUNT = 1.0
# Centres are expected within this many noise widths of the mean, if the values lie no wider.
_NARROWEST_PRIOR = 2.0
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, kw_only=True, eq=False)
class Mixture:
    """A weighted sum of Gaussians."""

    weights: Floats
    means: Floats
    variances: Floats

    @one_blas_thread()
    def density(self, x: ArrayLike) -> Floats:
        x = np.asarray(x, dtype=float)
        flat, total = x.reshape(-1, 1), np.zeros(x.size)
        heights = self.weights / np.sqrt(2 * np.pi * self.variances)
        at_once = max(500_000 // max(x.size, 1), 1)
        for first in range(0, heights.size, at_once):
            part = slice(first, first + at_once)
            squares = (flat - self.means[part]) ** 2 / self.variances[part]
            total += np.exp(-0.5 * squares) @ heights[part]
        return total.reshape(x.shape)[()]

    @property
    def mean(self) -> float:
        return float(self.weights @ self.means)

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.weights @ (self.variances + (self.means - self.mean) ** 2)))

    def grid(self, widths: float, points: int) -> Floats:
        """Even points that reach `widths` sd beyond every component."""
        reach = widths * np.sqrt(self.variances)
        return np.linspace((self.means - reach).min(), (self.means + reach).max(), points)

    def modes(self) -> Floats:
        """Where the density peaks, leaving out peaks under a twentieth of the highest."""
        x = self.grid(3, 2001)
        y = self.density(x)
        peak = (y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:]) & (y[1:-1] > y.max() / 20)
        return x[1:-1][peak]


def fit_mixture(values: Floats, variances: Floats, *, best_only: bool = False) -> Mixture:
    """The density of one more value.

    `best_only` gives the likeliest fit alone, with its centres as if exactly known. Use that for
    the far tails, which in the average belong to wide and unlikely fits.
    """
    centre, unit = values.mean(), np.sqrt(variances.mean())
    order = np.argsort(values)
    x, noise = (values[order] - centre) / unit, variances[order] / unit**2
    scatter = max(x.std(), 1.0)
    spreads = _SPREADS * np.sqrt(max(scatter**2 - 1, 1.0))
    steps = np.gradient(np.log(spreads))[spreads >= _LEAST_SPREAD]
    spreads = np.append(0.0, spreads[spreads >= _LEAST_SPREAD])
    spread_prior = np.log(np.append(1.0, _SPREAD_ODDS * steps / steps.sum()))
    total = noise + spreads[:, None] ** 2
    prior = max(scatter, _NARROWEST_PRIOR) ** 2

    fits = []
    for count in range(1, min(_MOST_MODES, x.size) + 1):
        evidence, shares, means, widths, doubt = _fit_modes(x, total, count, prior)
        evidence += spread_prior + count * np.log(_MODE_ODDS)
        fits.append((evidence, shares, means, widths if best_only else widths + doubt))
    best = max(fit[0].max() for fit in fits)
    odds = [fit[0] == best if best_only else np.exp(fit[0] - best) for fit in fits]
    weights = np.concatenate([(o[:, None] * f[1]).ravel() for o, f in zip(odds, fits, strict=True)])
    kept = weights > _NEGLIGIBLE * weights.sum()
    return Mixture(
        weights=weights[kept] / weights[kept].sum(),
        means=centre + unit * np.concatenate([fit[2].ravel() for fit in fits])[kept],
        variances=unit**2 * np.concatenate([fit[3].ravel() for fit in fits])[kept],
    )


@one_blas_thread()
def _fit_modes(x: Floats, total: Floats, count: int, prior: float) -> list[Floats]:
    """For each row of `total`: the log evidence, then each mode's share, centre, variance, and
    the variance of its centre. Arrays run over starts, spreads, modes and values."""
    precision = 1 / total[:, None, :]
    member = np.repeat(_starts(x, count)[:, None], total.shape[0], axis=1)
    for _ in range(_ITERATIONS if count > 1 else 1):
        counts = member.sum(axis=-1) + _PSEUDO_COUNT
        weighted = member * precision
        doubt = 1 / (weighted.sum(axis=-1) + 1 / prior)
        means = doubt * (weighted @ x)
        log_share = scipy.special.digamma(counts) - scipy.special.digamma(
            x.size + count * _PSEUDO_COUNT
        )
        misfit = ((x - means[..., None]) ** 2 + doubt[..., None]) * precision
        log_member = log_share[..., None] - 0.5 * (misfit - np.log(precision))
        top = log_member.max(axis=-2, keepdims=True)
        member = np.exp(log_member - top)
        summed = member.sum(axis=-2, keepdims=True)
        member /= summed

    evidence = (top + np.log(summed)).sum(axis=(-2, -1))
    evidence -= 0.5 * ((means**2 + doubt) / prior - 1 - np.log(doubt / prior)).sum(axis=-1)
    evidence += (scipy.special.gammaln(counts) - (counts - _PSEUDO_COUNT) * log_share).sum(axis=-1)
    evidence += scipy.special.gammaln(count * _PSEUDO_COUNT) - count * scipy.special.gammaln(
        _PSEUDO_COUNT
    )
    evidence -= scipy.special.gammaln(x.size + count * _PSEUDO_COUNT)
    # Modes that differ can be numbered in any order, and each order is as good a fit.
    evidence += scipy.special.gammaln(count + 1)
    # A mode that holds no pull is a fit with fewer modes, which is counted there.
    evidence[counts.min(axis=-1) < _PSEUDO_COUNT + 0.5] = -np.inf
    share = member + 1e-12
    widths = (share / precision).sum(axis=-1) / share.sum(axis=-1)
    chosen = evidence.argmax(axis=0), np.arange(total.shape[0])
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return [table[chosen] for table in (evidence, shares, means, widths, doubt)]


def _starts(x: Floats, count: int) -> Floats:
    """Two first guesses at who belongs where: cut at the widest gaps, and into equal numbers."""
    position = np.arange(x.size)
    gaps = np.sort(np.argsort(-np.diff(x))[: count - 1])
    labels = np.array([np.searchsorted(gaps, position), position * count // x.size])
    return (labels[:, None, :] == np.arange(count)[:, None]).astype(float)
