"""Limits from fits to curves drawn again at random, and from the cantilevers' calibration."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, floats
from ..units import Z_95
from .law import Law
from .likelihood import Likelihood, RateFit
from .sample import Sample

RESAMPLES = 400
# From more curves only this many are drawn, and the scatter is scaled to the whole number.
_MOST_DRAWN = 1000


class Resampled(NamedTuple):
    laws: list[Law]
    log_scales: Floats
    """For each law, the calibration error that all cantilevers share."""
    stretch: float
    """Turns the scatter of these fits into that of the fit to all curves."""
    speed_effect: float
    """By how many standard errors fast pulls break more often than slow ones at one force."""

    def limits(self, best: float, values: Floats, shifts: Floats | float = 0.0) -> Floats:
        return np.asarray(
            best + np.percentile(self.stretch * (values - best) + shifts, [2.5, 97.5])
        )


def resample(likelihood: Likelihood, sample: Sample, best: RateFit) -> Resampled:
    from scipy.special import ndtri, stdtrit

    rng = np.random.default_rng(0)
    curves, error = sample.speeds.size, likelihood.calibration_error
    drawn = min(curves, _MOST_DRAWN)
    pace = np.log(sample.speeds) - np.log(sample.speeds).mean()
    laws, trends = [], []
    for _ in range(RESAMPLES):
        chosen, counts = np.unique(rng.integers(curves, size=drawn), return_counts=True)
        weights = floats(counts * (curves / drawn))
        found = likelihood.maximise(
            likelihood.rows.take(chosen),
            weights,
            start=best.parameters,
            calibrations=rng.normal(0, error * math.sqrt(curves / drawn), likelihood.cantilevers),
        )
        laws.append(found.law)
        trends.append((weights * found.surplus) @ pace[chosen])
    # Few curves scatter less among themselves than new ones would: Student's allowance.
    freedom = len({ramp.curve for ramp in sample.ruptures}) - 1
    few = math.sqrt(1 + 1 / freedom) * float(stdtrit(freedom, 0.975)) / Z_95
    stretch = few * math.sqrt(drawn / curves)
    normal = rng.permutation(ndtri((np.arange(RESAMPLES) + 0.5) / RESAMPLES))
    # Forces that happen to scatter little also understate this error, so the model sets a floor.
    error_of_trend = max(stretch * float(np.std(trends)), _counting_error(sample, pace), 1e-9)
    return Resampled(
        laws=laws,
        log_scales=normal * error / math.sqrt(likelihood.cantilevers),
        stretch=stretch,
        speed_effect=float(best.surplus @ pace / error_of_trend),
    )


def _counting_error(sample: Sample, pace: Floats) -> float:
    """Of the trend with speed: the part of the ruptures' speeds that their forces do not tell."""
    ruptures = sample.ruptures
    known = np.array([[1.0, ramp.forces[-1]] for ramp in ruptures])
    paces = pace[[ramp.curve for ramp in ruptures]]
    return float(np.linalg.norm(paces - known @ np.linalg.lstsq(known, paces)[0]))
