"""Starting values, from the variogram of the extension about each window's straight line."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .dynamics import SEGMENTS, Dynamics
from .mean_path import Fluctuations, MeanPath
from .spline import DEGREE
from .windows import Partition, Pull, lagged_products, remove_trends, variogram

_RATES = np.geomspace(1e-5, 4.0, 64)[:, None]
_MOST_LAGS = 11
_ENOUGH_SAMPLES = 2**_MOST_LAGS


@dataclass(frozen=True)
class Guess:
    """The same in every window. Lengths are in thermal widths, time in samples."""

    rate: float
    variance: float
    noise: float
    compliance: float
    windows: int

    @property
    def fluctuations(self) -> Fluctuations:
        ones = np.ones(self.windows)
        return Fluctuations(self.rate * ones, self.variance * ones, self.noise * ones)

    def dynamics(self, path: MeanPath) -> Dynamics:
        return Dynamics(
            abscissa=(path.extension - path.extension[0]) / np.ptp(path.extension),
            coefficients=np.full(SEGMENTS + DEGREE, np.log(self.rate * self.compliance)),
            noise=np.full(self.windows, self.noise),
            log_amplitude=float(np.log(self.variance / self.compliance)),
        )


def first_guesses(pull: Pull, windows: Partition) -> tuple[Guess, Guess]:
    """One that obeys equipartition, and one that takes all the scatter for thermal motion."""
    extension = pull.trace.extension
    if windows.lengths[0] > 2 * _ENOUGH_SAMPLES:
        samples, windows = windows.middles(_ENOUGH_SAMPLES)
        extension = extension[samples]
    scatter = (extension - pull.stage_low) / pull.width
    remove_trends(scatter, windows.edges, windows.progress * pull.travel - windows.force)
    moved = (windows.progress[-1, 0] - windows.progress[0, 0]) * pull.travel
    compliance = float(np.clip(1 - (windows.force[-1, 0] - windows.force[0, 0]) / moved, 0.05, 1))
    lags = 2 ** np.arange(min(int(np.log2(windows.lengths.min())), _MOST_LAGS))
    whole = windows.edges[[0, -1]]
    observed: Floats = (
        np.array([variogram(scatter, whole, lag)[0] for lag in lags.tolist()]) + 1e-12
    )
    rate, noise = _match_variogram(lags, observed, compliance)
    total = lagged_products(scatter, 0)[0] / scatter.size + 1e-12
    return (
        Guess(rate, compliance, noise, compliance, len(windows)),
        Guess(-np.log1p(-min(observed[0] / total, 0.9)), total, 0.0, compliance, len(windows)),
    )


def robust_guess(pull: Pull) -> Guess:
    """From medians over short stretches, so that a few large jumps leave it alone."""
    windows = pull.cut(int(np.clip(len(pull.trace) // 60, 2, 16)))
    scatter = (pull.trace.extension - pull.stage_low) / pull.width
    trends = windows.progress * pull.travel - windows.force
    remove_trends(scatter, windows.edges, trends)
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = np.nan_to_num(trends[:, 1] / (windows.progress[:, 1] * pull.travel))
    compliance = float(np.clip(np.median(slopes), 0.05, 1))
    lags = 2 ** np.arange(min(int(np.log2(windows.lengths.min())) - 1, _MOST_LAGS))
    observed = np.median([variogram(scatter, windows.edges, lag) for lag in lags.tolist()], axis=1)
    rate, noise = _match_variogram(lags, observed + 1e-12, compliance, slowest=0.75 / lags[-1])
    return Guess(rate, compliance, noise, compliance, 1)


def _match_variogram(
    lags: Ints, observed: Floats, variance: float, slowest: float = 0.0
) -> tuple[float, float]:
    thermal = -variance * np.expm1(-_RATES * lags)
    noise = np.maximum(observed[0] - thermal[:, :1], 0)
    misfit = (np.log((thermal + noise) / observed) ** 2).sum(axis=1)
    best = np.where(_RATES[:, 0] < slowest, np.inf, misfit).argmin()
    return _RATES[best, 0], noise[best, 0]
