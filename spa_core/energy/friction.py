"""The friction along λ, from the work that the pulls dissipate (Wolf and Stock, 2018)."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import scipy

from ..arrays import Floats
from ..errors import require_each
from ..fitting.model import Model
from ..units import Z_95
from .convergence import Evidence
from .courses import anchored, central_range, either_way
from .estimators import FEWEST_FOR_ERROR, widening

SMOOTHING = 0.05
"""The default sd of the smoothing, as a share of the range."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Friction:
    """The dissipated force over the speed, in pN·s/nm, with 95% limits."""

    stage: Floats = field(repr=False)
    value: Floats = field(repr=False)
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    two_way: bool
    """From the gap between forward and reverse pulls. Otherwise it is from the work's spread."""
    extension: Floats = field(repr=False)
    """The pulls' mean at each λ."""
    following: Floats = field(repr=False)
    """The slope of that mean against λ."""

    def of_fits(self, models: Iterable[Model]) -> Floats:
        """The median of the models' kT/σ², as the stage feels it. NaN where few have a value.

        The molecule moves only `following` times as fast as the stage, which scales its friction by
        the square of that.
        """
        rows = [
            model.trace.thermal_energy / model.diffusion(self.extension)
            for model in require_each(models, Model, "of_fits")
        ]
        # The pulls whose σ² has no value are those with the least friction.
        if not rows:
            return np.nan * self.stage
        table = np.array(rows)
        known = np.isfinite(table).mean(axis=0) > 0.5
        median = np.full(self.stage.size, np.nan)
        median[known] = np.nanmedian(table[:, known], axis=0)
        return median * self.following**2


def dissipated_work(evidence: Evidence) -> tuple[Floats, Floats]:
    """In kT along λ, and at the edges how far the truth may lie from that."""
    batch, resampler = evidence.batch, evidence.resampler
    if evidence.two_way and (pair := evidence.pair):
        ahead, back = (own.path.mean(axis=0) for own in pair)
        scatter = anchored(resampler.moments(pair[0])[0] - resampler.moments(pair[1])[0]) / 2
        return (ahead - back) / 2, either_way(scatter, widening(min(map(len, pair))) / Z_95)
    half = anchored(batch.work.var(axis=0)) / (2 if batch.forward else -2)
    variances = anchored(resampler.moments(batch)[1]) / (2 if batch.forward else -2)
    stretch = widening(len(batch)) / Z_95 if len(batch) >= FEWEST_FOR_ERROR else np.nan
    return half, either_way(variances - half[resampler.edges], stretch)


def friction_along(evidence: Evidence, smoothing: float | None) -> Friction:
    """Each value belongs to the step that ends at its λ."""
    ensemble, batch = evidence.ensemble, evidence.batch
    stage, edges = ensemble.stage, ensemble.stage[ensemble.edges]
    width = SMOOTHING if smoothing is None else smoothing / np.ptp(stage)
    unit = ensemble.thermal_energy / batch.speed / np.ptp(stage)
    work, plausible = dissipated_work(evidence)
    value = _slope(work, width) * unit
    reach = central_range(_slope(plausible, width)) * unit
    order = np.s_[:: 1 if stage[-1] > stage[0] else -1]
    low, high = (value + np.interp(stage, edges[order], side[order]) for side in reach)
    if stage.size > edges.size and width < 2 / edges.size:
        low = high = np.nan * value  # the pulls are not resampled this finely

    rows = [(t.stage, t.extension) for b in evidence.pair or [batch] for t in b.traces]
    extension = np.mean([np.interp(edges, *_rising(*row)) for row in rows], axis=0)
    following = _slope(extension, max(width, SMOOTHING)) / (stage[-1] - stage[0])
    return Friction(
        stage=stage[order],
        value=value[order],
        low=low[order],
        high=high[order],
        two_way=evidence.two_way,
        extension=np.interp(stage[order], edges[order], extension[order]),
        following=np.interp(stage[order], edges[order], following[order]),
    )


def _rising(stage: Floats, extension: Floats) -> tuple[Floats, Floats]:
    way = np.s_[:: 1 if stage[-1] > stage[0] else -1]
    return np.maximum.accumulate(stage[way]), extension[way]


def _slope(values: Floats, width: float) -> Floats:
    """Per whole range, along the last axis, smoothed by a Gaussian that reflects at the ends."""
    slope = np.diff(values) * (values.shape[-1] - 1)
    damping = np.exp(-((np.pi * width * np.arange(slope.shape[-1])) ** 2) / 2)
    slope = scipy.fft.idct(scipy.fft.dct(slope) * damping)
    return np.concatenate([slope[..., :1], slope], axis=-1)
