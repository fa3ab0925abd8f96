"""The free energy of molecule and spring along λ, by each estimator, with resampled pulls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy

from ..arrays import Floats
from ..units import Z_95
from .ensemble import THERMAL_CELLS, Batch, Ensemble
from .estimators import bennett, bennett_roots, widening

# The p-value below which the mean work does not follow a straight line in the speed.
_LINEAR_LEVEL = 0.05


@dataclass(frozen=True, kw_only=True, eq=False)
class Course:
    """An estimate in kT, which is zero at its first point."""

    value: Floats = field(repr=False)
    scatter: Floats = field(repr=False)
    """Resamples × edges: each resample's estimate less `value`."""
    plausible: Floats = field(repr=False)
    """Draws × edges: what the truth may be, less `value`."""

    @cached_property
    def error(self) -> Floats:
        return np.sqrt(np.mean((self.scatter - self.scatter.mean(axis=0)) ** 2, axis=0))

    @cached_property
    def reach(self) -> Floats:
        """The two 95% limits less `value`, at the edges."""
        return central_range(self.plausible)


@dataclass(frozen=True, kw_only=True, eq=False)
class Weighted(Course):
    """An average of e^(−W), whose weights also make the pulls' extensions an equilibrium sample."""

    batches: tuple[Batch, ...]
    log_weights: Floats = field(repr=False)
    """With these, the sum of e^(log weight − path + value) is 1 all along λ."""
    reweighted: Floats = field(repr=False)
    """Resamples × pulls: the factor by which each resample changes a pull's weight."""
    stretch: float
    """What `scatter` understates the truth's distance by."""


class Resampler:
    """Every estimator sees the same resamples of a batch."""

    def __init__(self, ensemble: Ensemble, resamples: int, seed: int) -> None:
        self.edges = ensemble.edges
        self._counts: dict[Batch, Floats] = {}
        self._moments: dict[Batch, tuple[Floats, Floats]] = {}
        for batch in ensemble.batches:
            rng, size = np.random.default_rng([seed, len(self._counts)]), len(batch)
            drawn = rng.integers(size, size=(resamples, size))
            drawn += size * np.arange(resamples)[:, None]
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
            # Going by rank keeps the bands the same whatever order the pulls come in.
            self._counts[batch] = counts[:, batch.final.argsort().argsort()].astype(float)

    def counts(self, batch: Batch) -> Floats:
        """Resamples × pulls: how often each is drawn."""
        return self._counts[batch]

    def moments(self, batch: Batch) -> tuple[Floats, Floats]:
        """At the edges: how far each resample's mean work lies from the mean, and its variance."""
        if batch not in self._moments:
            work = batch.work[:, self.edges]
            work = work - work.mean(axis=0)
            shift, square = self.counts(batch) @ np.array([work, work**2]) / len(batch)
            self._moments[batch] = shift, np.maximum(square - shift**2, 0.0)
        return self._moments[batch]

    def plausible_moments(self, batch: Batch) -> tuple[Floats, Floats]:
        """The same of the truth: it stands to the pulls as they stand to a resample."""
        shift, variances = self.moments(batch)
        variance = batch.work[:, self.edges].var(axis=0)
        logs = np.log((variance + 1e-300) / np.maximum(variances, 1e-3 * variance + 1e-300))
        # A sample that happens to lack its tails makes its resamples too much alike.
        gaussian = np.sqrt(scipy.special.polygamma(1, max(len(batch) - 1, 1) / 2))
        ratio = np.exp(logs * np.maximum(gaussian / np.maximum(logs.std(axis=0), 0.01), 1.0))
        plausible = np.maximum(variance * ratio, batch.summed_variance(THERMAL_CELLS))
        return -shift * np.sqrt(plausible / (variance + 1e-300)), plausible


def central_range(draws: Floats) -> Floats:
    """The two limits that hold 95% of each column. A sort is quicker than two selections."""
    outside = len(draws) // 40
    return np.sort(draws.T)[:, [outside, -1 - outside]].T


def anchored(values: Floats) -> Floats:
    return values - values[..., :1]


def either_way(scatter: Floats, stretch: float) -> Floats:
    """Plausible truths for an estimate whose resamples are skewed by chance alone."""
    return stretch * np.concatenate([scatter, -scatter])


def cumulant_course(batch: Batch, resampler: Resampler) -> Course:
    """The mean work less half its variance, which is exact for Gaussian work."""
    variance = batch.work.var(axis=0)
    scatter, plausible = (
        anchored(shift - (variances - variance[resampler.edges]) / 2)
        for shift, variances in (resampler.moments(batch), resampler.plausible_moments(batch))
    )
    value = anchored(batch.work.mean(axis=0) - variance / 2)
    return Course(value=value, scatter=scatter, plausible=plausible)


def weighted_course(batches: Sequence[Batch], resampler: Resampler) -> Weighted:
    """Jarzynski's estimate from one batch, or that of Minh and Adib (2008) from a mirrored pair.

    The forward batch comes first.
    """
    paths = np.concatenate([batch.path for batch in batches])
    counts = np.hstack([resampler.counts(batch) for batch in batches])
    total, ahead = paths[:, -1], len(batches[0])
    if len(batches) == 1:
        log_weights, reweighted = total * (not batches[0].forward), counts
    else:
        changes = bennett_roots(total, ahead, np.vstack([np.ones(total.size), counts]))
        logs = -np.logaddexp(np.log(ahead / len(batches[1])), changes[:, None] - total)
        log_weights, reweighted = logs[0], counts * np.exp(logs[1:] - logs[0])
    log_weights = log_weights - scipy.special.logsumexp(log_weights)
    terms = log_weights[:, None] - paths
    top = terms.max(axis=0)
    terms = np.exp(terms - top)
    sums = terms.sum(axis=0)
    shares = (terms / sums)[:, resampler.edges]
    scatter = anchored(-np.log(np.maximum(reweighted @ shares, 1e-300)))
    stretch = widening(max(min(map(len, batches)), 2)) / Z_95
    if len(batches) == 2:
        # With little overlap, resamples miss the rare pulls that the likelihood's error allows for.
        stated = np.nan_to_num(bennett(total[:ahead], -total[ahead:], 1.0).error)
        stretch *= max(1.0, stated / max(scatter[:, -1].std(), 1e-12))
    return Weighted(
        value=-top - np.log(sums),
        scatter=scatter,
        plausible=either_way(scatter, stretch),
        batches=tuple(batches),
        log_weights=log_weights,
        reweighted=reweighted,
        stretch=stretch,
    )


def zero_speed_course(batches: Sequence[Batch], resampler: Resampler) -> Course | None:
    """The mean work on a straight line in the speed, without the fastest pulls if they bend it.

    `batches` come slowest first. It takes two speeds.
    """
    if len({batch.speed for batch in batches}) < 2:
        return None
    speeds = np.array([b.speed if b.forward else -b.speed for b in batches]) / batches[0].speed
    finals, sizes = np.array([(b.path[:, -1].mean(), len(b)) for b in batches]).T
    errors = np.array([max(b.final.std(ddof=1), 1e-9) for b in batches]) / np.sqrt(sizes)
    design = np.column_stack([np.ones(speeds.size), speeds]) / errors[:, None]
    solver = np.linalg.pinv(design) / errors
    misfit = np.sum((finals / errors - design @ solver @ finals) ** 2)
    if len(batches) > 2 and scipy.special.chdtrc(len(batches) - 2, misfit) < _LINEAR_LEVEL:
        slower = [batch for batch in batches if batch.speed < batches[-1].speed]
        if found := zero_speed_course(slower, resampler):
            return found
    means = np.array([batch.path.mean(axis=0) for batch in batches])
    shifts = np.array([anchored(resampler.moments(batch)[0]) for batch in batches])
    scatter = np.tensordot(solver[0], shifts, 1)
    plausible = either_way(scatter, widening(int(sizes.min())) / Z_95)
    return Course(value=solver[0] @ means, scatter=scatter, plausible=plausible)
