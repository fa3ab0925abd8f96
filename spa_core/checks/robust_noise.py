"""A pull's fluctuations by medians over short stretches, which a few large jumps leave alone."""

import numpy as np

from ..arrays import Floats, median
from ..fitting.windows import ScaledTrace, linear_trends, variogram, without_trends
from ..recording.innovations import LONGEST_MEMORY

_RATES = np.geomspace(1e-5, 4.0, 64)[:, None]
_MOST_LAGS = 11


def robust_covariance(pull: ScaledTrace) -> tuple[Floats, float]:
    """Of the paper's model at lags from 0, and its spectrum at zero frequency."""
    windows = pull.cut(min(max(len(pull.trace) // 60, 2), 16))
    scatter = (pull.trace.extension - pull.stage_low) / pull.width
    trends = linear_trends(scatter, windows.edges)
    scatter = without_trends(scatter, windows.edges, trends)
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = np.nan_to_num(trends[:, 1] / (windows.progress[:, 1] * pull.travel))
    variance = min(max(median(slopes), 0.05), 1.0)
    lags = 2 ** np.arange(min(int(np.log2(windows.lengths.min())) - 1, _MOST_LAGS))
    observed = np.array([median(variogram(scatter, windows.edges, lag)) for lag in lags.tolist()])
    thermal = -variance * np.expm1(-_RATES * lags)
    noise = np.maximum(observed[0] - thermal[:, :1], 0)
    misfit = (np.log((thermal + noise) / (observed + 1e-12)) ** 2).sum(axis=1)
    best = np.where(_RATES[:, 0] < 0.75 / lags[-1], np.inf, misfit).argmin()
    covariance = variance * np.exp(-_RATES[best] * np.arange(LONGEST_MEMORY + 1))
    covariance[0] += noise[best, 0]
    return covariance, float(variance / np.tanh(_RATES[best, 0] / 2) + noise[best, 0])
