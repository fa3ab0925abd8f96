"""Whether a batch of pulls fixes the free energy, and by which estimator. Energies are in kT."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from ..arrays import Floats, Ints
from ..mixture import fit_mixture
from .courses import Course, Resampler, Weighted, cumulant_course, weighted_course
from .crooks import Crooks, compare_directions
from .ensemble import THERMAL_CELLS, Batch, Ensemble
from .estimators import FEWEST_FOR_ERROR, exponential_mean, upper_bound, widening
from .exponential_bias import TOLERATED_BIAS, JarzynskiError
from .jumps import jumps_one_way

Estimator = Literal["jarzynski", "cumulant", "bidirectional", "zero-speed"]

LARGEST_ERROR = 1.5
"""The standard error up to which a profile counts as converged."""
GAUSSIAN_LEVEL = 0.01
# The band is widened by what noise may do to the estimate, up to this.
_LARGEST_NOISE = 2 * LARGEST_ERROR
# The first and the last stretch of a pull, and their parts, in cells.
_END_CELLS, _PART_CELLS = 40, 5
_UNFINISHED_LEVEL = 0.05
# Two estimates disagree if their limits lie further apart than this.
_TOLERATED_GAP = 0.5
_STRETCH_CELLS = (THERMAL_CELLS, 40)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one batch shows, with its mirror image and the other speeds as witnesses."""

    ensemble: Ensemble
    batch: Batch
    resampler: Resampler
    zero_speed: Course | None

    @cached_property
    def pair(self) -> tuple[Batch, Batch] | None:
        """Forward, then reverse."""
        if not (mirror := self.ensemble.mirror(self.batch)):
            return None
        return (self.batch, mirror) if self.batch.forward else (mirror, self.batch)

    @property
    def two_way(self) -> bool:
        return bool(self.pair and min(map(len, self.pair)) >= FEWEST_FOR_ERROR)

    @cached_property
    def crooks(self) -> Crooks | None:
        if not self.pair:
            return None
        kT = self.ensemble.thermal_energy
        return compare_directions(self.pair[0].final * kT, self.pair[1].final * kT, kT)

    @cached_property
    def jarzynski(self) -> Weighted:
        return weighted_course([self.batch], self.resampler)

    @cached_property
    def cumulant(self) -> Course:
        return cumulant_course(self.batch, self.resampler)

    @cached_property
    def bidirectional(self) -> Weighted | None:
        return self.pair and weighted_course(self.pair, self.resampler)

    def course(self, estimator: Estimator) -> Course | None:
        return getattr(self, estimator.replace("-", "_"))

    @cached_property
    def dissipation(self) -> float:
        """The most that the spread of the work shows anywhere along the pull."""
        work = self.batch.work[:, self.ensemble.edges]
        variance = max(self.batch.summed_variance(cells).max() for cells in _STRETCH_CELLS)
        variance = max(variance, work.var(axis=0, ddof=int(len(work) > 1)).max())
        return float(max(variance / 2, (work.mean(axis=0) - exponential_mean(work)).max()))

    @cached_property
    def straying(self) -> JarzynskiError:
        return JarzynskiError(float(np.sqrt(2 * self.dissipation)))

    @cached_property
    def near_equilibrium(self) -> bool:
        """Whether the pulls have met the rare ones of low work that decide the free energy."""
        return self.straying.bias_and_sd(len(self.batch))[0] < TOLERATED_BIAS

    @cached_property
    def gaussian_p(self) -> float:
        """By the test of Shapiro and Wilk."""
        work = self.batch.final
        testable = work.size >= FEWEST_FOR_ERROR and np.ptp(work) > 1e-9
        return float(scipy.stats.shapiro(work[:5000]).pvalue) if testable else np.nan

    @cached_property
    def modes(self) -> list[Ints]:
        """The rows of each mode of the work, the lowest first; none if there is only one."""
        work = self.batch.final
        if work.size < 2 * FEWEST_FOR_ERROR or np.ptp(work) < 1e-9:
            return []
        thermal = min(self.batch.summed_variance(THERMAL_CELLS).max(), work.var(ddof=1))
        density = fit_mixture(work, np.full(work.size, thermal))
        peaks = density.modes()
        between = np.linspace(peaks[:-1], peaks[1:], 50, axis=1)
        cuts = between[np.arange(len(between)), density.density(between).argmin(axis=1)]
        rows = [np.flatnonzero(np.searchsorted(cuts, work) == i) for i in range(peaks.size)]
        rows = [own for own in rows if own.size >= FEWEST_FOR_ERROR]
        return rows if len(rows) > 1 else []

    @cached_property
    def jumping(self) -> bool:
        return jumps_one_way(self.batch.path, forward=self.batch.forward)

    @cached_property
    def unfinished(self) -> bool:
        """Whether the pulls begin alike, but end in states that differ and last.

        They are then part of the way through a slow change, which may be long overdue.
        """
        work = self.batch.work[:, self.ensemble.edges][:, :: 1 if self.batch.forward else -1]
        ends = np.array([work[:, : _END_CELLS + 1], work[:, -_END_CELLS - 1 :]])
        steps = np.diff(ends[..., ::_PART_CELLS])
        whole = steps.sum(axis=2).var(axis=1) + 1e-300
        lasting = whole / (steps.var(axis=1).sum(axis=1) + 1e-300)
        growth = min(whole[1] / whole[0], lasting[1] / max(lasting[0], 1))
        chance = scipy.special.fdtrc(len(work) - 1, len(work) - 1, growth)
        return bool(lasting[1] > 2 and chance < _UNFINISHED_LEVEL)

    def noise(self, estimator: Estimator) -> float:
        """The most that errors in the measured work can shift this estimate."""
        if estimator != "bidirectional" or not self.pair:
            return self.batch.noise_bias
        # Noise widens the work of both directions, but does not part their means.
        hysteresis = sum(batch.final.mean() for batch in self.pair)
        spread = sum(batch.final.var() for batch in self.pair) / 2
        return float(np.clip((spread - hysteresis) / 2, 0, self.batch.noise_bias))

    @cached_property
    def best(self) -> Estimator:
        if self.two_way:
            return "bidirectional"
        if self.near_equilibrium or self.modes:
            return "jarzynski"
        return "zero-speed" if self.zero_speed else "cumulant"

    def fault(self, estimator: Estimator) -> str:
        """Why this estimate has not converged; empty if it has."""
        course, best = self.course(estimator), self.course(self.best)
        assert course
        assert best
        counted = self.pair if self.pair and estimator == "bidirectional" else [self.batch]
        if min(map(len, counted)) < FEWEST_FOR_ERROR:
            return "too few pulls"
        if not self.ensemble.settled:
            return "unsettled"
        if self.two_way and self.crooks and self.crooks.fault:
            return self.crooks.fault
        fault = "" if estimator == "bidirectional" else self._one_way_fault(estimator)
        # Where noise makes most of the spread, slower pulls would be the wrong advice.
        if self.noise(estimator) > max(_LARGEST_NOISE, self.dissipation / 2 * bool(fault)):
            return "too noisy"
        if fault:
            return fault
        if course.error.max() > LARGEST_ERROR:
            return "imprecise"
        return "estimators disagree" if course is not best and self.disagree(course, best) else ""

    def _one_way_fault(self, estimator: Estimator) -> str:
        if estimator == "jarzynski" or not (self.two_way or self.zero_speed):
            if not self.near_equilibrium:
                return "too fast"
        elif self.cumulant.error.max() > LARGEST_ERROR:
            # A motion that no speed lets keep up shows only in the spread of the work.
            return "too fast"
        if not self.two_way and self.jumping:
            return "one-way jumps"
        if not self.two_way and self.unfinished:
            return "unfinished"
        if estimator != "jarzynski" and (self.modes or self.gaussian_p < GAUSSIAN_LEVEL):
            return "not Gaussian"
        checked = self.zero_speed if not (self.two_way or self.near_equilibrium) else None
        return "speeds disagree" if checked and self.disagree(checked, self.cumulant) else ""

    def limits(self, course: Course) -> Floats:
        """At the edges."""
        return course.value[self.ensemble.edges] + course.reach

    def disagree(self, first: Course, second: Course) -> bool:
        (low, high), (other_low, other_high) = self.limits(first), self.limits(second)
        return bool(np.maximum(low - other_high, other_low - high).max() > _TOLERATED_GAP)


def bounds(ensemble: Ensemble) -> tuple[float, Floats]:
    """What holds however fast the pulls were: the least change, and the most all along λ.

    Reverse pulls bound only the whole change, since they were in equilibrium only at its end.
    """
    least, most, attempts = -np.inf, np.full(ensemble.stage.size, np.inf), len(ensemble.batches)
    for batch in ensemble.batches:
        work = batch.work if batch.forward else batch.work[:, :1]
        bound = upper_bound(work, attempts) + batch.noise_bias
        if len(batch) >= FEWEST_FOR_ERROR:
            # The second law, with a margin for the error of the mean.
            margin = 1.5 * widening(len(batch)) * work.std(axis=0) / np.sqrt(len(batch))
            bound = np.minimum(bound, work.mean(axis=0) + margin)
        if batch.forward:
            most = np.minimum(most, bound)
        else:
            least = max(least, -bound[0])
    most[0] = 0.0
    return least, most


def contradicted(evidence: Evidence, course: Course, everyone: list[Evidence]) -> bool:
    """Whether pulls at another speed, or in the other direction, rule this estimate out."""
    if len(evidence.ensemble.batches) == 1:
        return False
    (low, high), (least, most) = evidence.limits(course), bounds(evidence.ensemble)
    if max((low - most[evidence.ensemble.edges]).max(), least - high[-1]) > _TOLERATED_GAP:
        return True
    others = (other for other in everyone if other is not evidence and not other.fault(other.best))
    return any(evidence.disagree(course, o.course(o.best) or course) for o in others)
