"""A fit of the whole pull, and the refits that lead from one model of the recording to another."""

import statistics
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..arrays import Floats
from . import low_pass
from .dynamics import Dynamics, Estimate, Freedom, fit_dynamics
from .mean_path import Fluctuations, MeanPath
from .noise import NoiseScheme, modified_tsrv_noise, tsrv_noise
from .windows import Partition, Pull, linear_trends

# Why the fluctuations cannot be read as thermal motion, if they cannot: they are far too small,
# their size breaks equipartition, they relax too slowly or too fast for the recording, or
# smoothing has hidden their shape.
Anomaly = Literal["quiet", "amplitude", "slow", "fast", "smoothed"] | None

# "Mostly noise, and thermal motion too slow to see" fits any near-white signal, and implies an
# absurd drag. It is believed only once the thermal motion has relaxed often enough. These are
# pairs of the noise as a share of the thermal variance, and the relaxations needed above it.
_RELAXATIONS_TO_SEE = ((0.6, 40.0), (0.1, 10.0))
TIGHT_NOISE_SPREAD = 0.1
_SLOW_RELAXATIONS = 4.0


@dataclass(frozen=True, kw_only=True)
class Vibration:
    frequency: float
    """Hz."""
    amplitude: float
    """nm."""


@dataclass(frozen=True)
class Solution:
    pull: Pull
    windows: Partition
    path: MeanPath
    deviation: Floats
    estimate: Estimate
    scheme: NoiseScheme = "joint"
    anomaly: Anomaly = None
    vibrations: tuple[Vibration, ...] = ()
    """Already taken out of the extension in `pull`."""

    @property
    def dynamics(self) -> Dynamics:
        return self.estimate.dynamics

    @property
    def freedom(self) -> Freedom:
        return self.estimate.freedom

    @cached_property
    def fluctuations(self) -> Fluctuations:
        return self.dynamics.fluctuations(self.path, self.windows)

    @cached_property
    def typical_rate(self) -> float:
        return statistics.median(self.fluctuations.rate.tolist())

    @property
    def hides_thermal_motion(self) -> bool:
        passed = low_pass.noise_gain(self.dynamics.low_pass)
        return hides_thermal_motion(self.fluctuations, self.windows, passed)

    @cached_property
    def slow_excess(self) -> tuple[float, float]:
        """ln of the slow fluctuations' power over the model's, and its error.

        They fix σ² whatever the detector does, while the likelihood heeds mostly the fast ones.
        """
        innovations = self.estimate.likelihood.series[0]
        length = max(_SLOW_RELAXATIONS / self.typical_rate, 8)
        count = int(innovations.size / length)
        freedom = count - self.path.spline.freedom
        if freedom < 4:
            return 0.0, np.inf
        edges = np.arange(count + 1) * innovations.size // count
        power = np.diff(edges) @ linear_trends(innovations, edges)[:, 0] ** 2 / freedom
        return float(np.log(power + 1e-12) + 1 / freedom), float(np.sqrt(2 / (freedom - 1)))

    def noise_limits(self, variance: Floats, margin: Floats) -> Floats:
        """The noise sd as recorded, after any filter, then its lower and upper limit, in nm."""
        if self.anomaly in ("quiet", "fast") and self.scheme in ("joint", "filtered"):
            # White noise cannot be told from motion that is this fast; it may be all or none.
            found = self.fluctuations
            white = (-found.variance * np.expm1(-found.rate)).mean()
            margin = np.maximum(margin, white)
        limits = np.maximum([variance, variance - margin, variance + margin], 0)
        return np.sqrt(limits * low_pass.noise_gain(self.dynamics.low_pass)) * self.pull.width

    def refit(self, start: Dynamics | None = None, **changes: Any) -> "Solution":
        """Score again from `start`, with `changes` to what is free."""
        freedom, start = replace(self.freedom, **changes), start or self.dynamics
        estimate = fit_dynamics(self.deviation, self.windows, self.path, start, freedom)
        return replace(self, estimate=estimate)


def hides_thermal_motion(found: Fluctuations, windows: Partition, passed: float = 1.0) -> bool:
    noise = passed * found.noise.sum() / found.variance.sum()
    relaxations = found.rate @ windows.lengths
    return any(noise > share and relaxations < needed for share, needed in _RELAXATIONS_TO_SEE)


def with_filter(white: Solution) -> Solution:
    """The same recording, with a low-pass filter estimated from it."""
    start = replace(white.dynamics, low_pass=np.zeros(low_pass.order_for(white.deviation.size)))
    filtered = white.refit(start, low_pass=True)
    if filtered.hides_thermal_motion and not white.hides_thermal_motion:
        filtered = white.refit(start, low_pass=True, noise_spread=TIGHT_NOISE_SPREAD / 10)
    return replace(filtered, scheme="filtered")


def with_scheme(default: Solution, scheme: NoiseScheme) -> Solution:
    """σ² and noise by the scheme that the user chose."""
    if scheme in ("auto", default.scheme):
        return default
    if scheme == "filtered":
        return with_filter(default)
    chosen, edges = replace(default, scheme=scheme), default.windows.edges
    steps = tsrv_noise(default.deviation, edges)
    if scheme == "joint":
        return chosen.refit(_white_start(default, steps, 0 * steps), low_pass=False)
    noise = np.zeros(steps.size) if scheme == "none" else steps
    # Scoring crawls on a model that is wrong, and these schemes' bias dwarfs the last 0.5%.
    tolerance = max(0.1, 2e-6 * default.deviation.size)
    start, rough = _white_start(default, steps, noise), scheme == "modified-tsrv"
    chosen = chosen.refit(start, noise=0, low_pass=False, tolerance=np.inf if rough else tolerance)
    if rough:
        fitted = chosen.fluctuations
        noise = modified_tsrv_noise(default.deviation, edges, fitted.rate * fitted.variance)
        chosen = chosen.refit(replace(chosen.dynamics, noise=noise), tolerance=tolerance)
    return chosen


def _white_start(default: Solution, steps: Floats, noise: Floats) -> Dynamics:
    """Without noise, the thermal motion alone must make the steps between samples."""
    start = replace(default.dynamics, low_pass=np.zeros(0), noise=noise)
    if noise.any():
        return start
    found = default.fluctuations
    rate = -np.log1p(-np.clip(steps / found.variance, 1e-9, 0.8))
    return replace(start, coefficients=start.coefficients + np.log(rate / found.rate).mean())
