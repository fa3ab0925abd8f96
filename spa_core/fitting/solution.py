"""The fit of the whole pull: which model of the recording the data call for, and its estimate."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from ..arrays import Floats
from . import low_pass
from .dynamics import SEGMENTS, Dynamics, Estimate, Freedom, fit_dynamics
from .likelihood import NOISE
from .mean_path import Fluctuations, MeanPath, deviation_from, fit_mean_path
from .noise import NoiseScheme, modified_tsrv_noise, tsrv_noise
from .spline import DEGREE
from .windows import Partition, Pull, lagged_products, remove_trends, variogram

# Why the fluctuations cannot be read as thermal motion, if they cannot.
Anomaly = Literal["quiet", "amplitude", "slow"] | None

# Below this share of equipartition's variance, the tied likelihood invents a huge friction.
_QUIET = 0.3
# Halfway, on a log scale, between a right spring constant and one that is wrong twofold.
AMPLITUDE_TOLERANCE = float(np.log(2) / 2)
# A simulation's spring is exact, and its slow hidden motions add to the variance.
_SIMULATION_AMPLITUDE_TOLERANCE = float(np.log(4))
_AMPLITUDE_Z = 3.0
_FEWEST_RELAXATIONS = 8.0
# The p-value at which the default leaves one white noise for a richer model.
_EVIDENCE = 1e-3
_COLOUR_LAGS = 4
_FILTER_CHECK_BAND = np.linspace(0.25, 0.5, 8)
_FILTER_LARGEST_GAIN = 0.7


@dataclass(frozen=True)
class Solution:
    pull: Pull
    windows: Partition
    path: MeanPath
    deviation: Floats
    estimate: Estimate
    scheme: NoiseScheme = "joint"
    anomaly: Anomaly = None

    @property
    def dynamics(self) -> Dynamics:
        return self.estimate.dynamics

    @property
    def fluctuations(self) -> Fluctuations:
        return self.dynamics.fluctuations(self.path, self.windows)

    def refit(self, freedom: Freedom, start: Dynamics | None = None) -> "Solution":
        start = start or self.dynamics
        estimate = fit_dynamics(self.deviation, self.windows, self.path, start, freedom)
        return replace(self, estimate=estimate)


def solve(pull: Pull, windows: Partition, *, level: bool = False) -> Solution:
    """The default fit. The force always comes from it, whichever noise scheme is asked for.

    `level` holds σ² the same all along.
    """
    guess = _Guess(pull, windows)
    quiet = guess.total_variance < _QUIET * guess.compliance.mean()
    baseline = pull.trace.baseline
    expected = np.nan_to_num(baseline.noise_sd / pull.width) ** 2 if baseline else 0.0
    freedom = Freedom(shape=not level, expected_noise=expected, amplitude=bool(quiet))
    weights = guess.fluctuations(freedom.amplitude)
    path = fit_mean_path(pull, windows, weights)
    deviation = deviation_from(path, pull, windows, weights.rate)
    start = guess.dynamics(path, freedom.amplitude)
    estimate = fit_dynamics(deviation, windows, path, start, freedom)
    solution, weights = _reweighted(Solution(pull, windows, path, deviation, estimate), weights)
    if _noise_varies(solution):
        solution = solution.refit(replace(freedom, noise=len(windows)))
    solution = _with_filter_if_seen(solution)
    solution = _with_anomaly(solution, quiet)
    return _reweighted(solution, weights)[0]


def with_scheme(default: Solution, scheme: NoiseScheme) -> Solution:
    """σ² and noise by the scheme that the user chose."""
    if scheme in ("auto", default.scheme):
        return default
    if scheme == "filtered":
        return _with_filter(default)
    start = replace(default.dynamics, low_pass=np.zeros(0))
    chosen = replace(default, scheme=scheme)
    if scheme == "joint":
        return chosen.refit(replace(default.estimate.freedom, low_pass=False), start)
    held, edges = Freedom(noise=0), default.windows.edges
    noise = np.zeros(edges.size - 1) if scheme == "none" else tsrv_noise(default.deviation, edges)
    chosen = chosen.refit(held, replace(start, noise=noise))
    if scheme == "modified-tsrv":
        fitted = chosen.fluctuations
        noise = modified_tsrv_noise(default.deviation, edges, fitted.rate * fitted.variance)
        chosen = chosen.refit(held, replace(chosen.dynamics, noise=noise))
    return chosen


class _Guess:
    """Starting values, from the variogram of the extension about each window's straight line."""

    _RATES = np.geomspace(1e-5, 4.0, 64)[:, None]

    def __init__(self, pull: Pull, windows: Partition) -> None:
        extension = windows.progress * pull.travel - windows.force
        scatter = (pull.trace.extension - pull.stage_low) / pull.width
        remove_trends(scatter, windows.edges, extension)
        self.lags = 2 ** np.arange(int(np.log2(windows.lengths.min())))[:11]
        whole = windows.edges[[0, -1]]
        self.variogram = np.array([variogram(scatter, whole, lag)[0] for lag in self.lags]) + 1e-12
        self.total_variance = lagged_products(scatter, 0)[0] / scatter.size
        moved = windows.progress[-1, 0] - windows.progress[0, 0]
        slope = 1 - (windows.force[-1, 0] - windows.force[0, 0]) / (moved * pull.travel)
        self.compliance = np.full(len(windows), np.clip(slope, 0.05, 1.0))

    def _match(self, free_amplitude: bool) -> tuple[float, float, float]:
        variance = self.compliance[0]
        if free_amplitude:
            variance = max(self.total_variance - self.variogram[0] / 2, self.variogram[0] / 2)
        thermal = -variance * np.expm1(-self._RATES * self.lags)
        noise = np.maximum(self.variogram[0] - thermal[:, :1], 0)
        best = (np.log((thermal + noise) / self.variogram) ** 2).sum(axis=1).argmin()
        return self._RATES[best, 0], variance, noise[best, 0]

    def fluctuations(self, free_amplitude: bool) -> Fluctuations:
        return Fluctuations(
            *(np.full(self.compliance.size, x) for x in self._match(free_amplitude))
        )

    def dynamics(self, path: MeanPath, free_amplitude: bool) -> Dynamics:
        rate, variance, noise = self._match(free_amplitude)
        return Dynamics(
            abscissa=(path.extension - path.extension[0]) / np.ptp(path.extension),
            coefficients=np.full(SEGMENTS + DEGREE, np.log(rate * self.compliance[0])),
            noise=np.full(self.compliance.size, noise),
            log_amplitude=float(np.log(variance / self.compliance[0])),
        )


def _reweighted(solution: Solution, weights: Fluctuations) -> tuple[Solution, Fluctuations]:
    """Fit the mean path again until it is weighted by the fluctuations that were found."""
    pull, windows = solution.pull, solution.windows
    for _ in range(3):
        found = solution.fluctuations
        change = np.abs(np.log(found.plateau / weights.plateau))
        if change.max() < 0.15:
            break
        weights = found
        solution = replace(solution, path=fit_mean_path(pull, windows, weights))
        if change.mean() < 0.4:
            break
        deviation = deviation_from(solution.path, pull, windows, weights.rate)
        solution = replace(solution, deviation=deviation).refit(solution.estimate.freedom)
    return solution, weights


def _noise_varies(solution: Solution) -> bool:
    likelihood = solution.estimate.likelihood
    score, information = likelihood.score[:, NOISE], likelihood.information[:, NOISE, NOISE]
    scatter = (score**2 / information).sum() - score.sum() ** 2 / information.sum()
    significant = special.chdtrc(score.size - 1, max(scatter, 0)) < _EVIDENCE
    return bool(significant and solution.dynamics.noise[0] > 0)


def _with_filter(solution: Solution) -> Solution:
    order = low_pass.order_for(solution.deviation.size)
    start = replace(solution.dynamics, low_pass=np.zeros(order))
    freedom = replace(solution.estimate.freedom, low_pass=True)
    return replace(solution.refit(freedom, start), scheme="filtered")


def _with_filter_if_seen(white: Solution) -> Solution:
    trace = white.pull.trace
    if trace.source.averaged:
        return _with_filter(white)
    # No instrument stands between a simulation and its output: smooth motion there is inertia.
    if trace.kind == "smd":
        return white
    products = lagged_products(white.estimate.likelihood.series[0], _COLOUR_LAGS)
    colour = len(trace) * ((products[1:] / products[0]) ** 2).sum()
    known = trace.baseline is not None and trace.baseline.filtered
    if not known and special.chdtrc(_COLOUR_LAGS - 1, colour) > _EVIDENCE:
        return white
    filtered = _with_filter(white)
    coefficients = filtered.dynamics.low_pass
    gained = 2 * (filtered.estimate.log_likelihood - white.estimate.log_likelihood)
    convincing = special.chdtrc(coefficients.size, max(gained, 0)) < _EVIDENCE
    gain = low_pass.power_gain(coefficients, _FILTER_CHECK_BAND).mean()
    return filtered if known or (convincing and gain < _FILTER_LARGEST_GAIN) else white


def breaks_equipartition(estimate: Estimate, tolerance: float = AMPLITUDE_TOLERANCE) -> bool:
    excess = abs(estimate.dynamics.log_amplitude)
    return bool(excess > max(tolerance, _AMPLITUDE_Z * estimate.amplitude_error))


def _with_anomaly(solution: Solution, quiet: bool) -> Solution:
    """Hold the thermal variance to equipartition unless the data or the baseline deny it."""
    trace, estimate = solution.pull.trace, solution.estimate
    calibration = trace.baseline.calibration if trace.baseline else "unknown"
    denied = calibration in ("suspect", "averaged")
    free = solution
    if not estimate.freedom.amplitude and (denied or abs(estimate.amplitude_z) > _AMPLITUDE_Z):
        free = solution.refit(replace(estimate.freedom, amplitude=True))
    simulated = trace.kind == "smd"
    tolerance = _SIMULATION_AMPLITUDE_TOLERANCE if simulated else AMPLITUDE_TOLERANCE
    broken = breaks_equipartition(free.estimate, tolerance)
    if calibration == "averaged" or (quiet and (broken or not simulated)):
        return replace(free, anomaly="quiet")
    if broken or denied:
        return replace(free, anomaly="amplitude")
    if quiet:
        tied = replace(solution.dynamics, log_amplitude=0.0)
        solution = solution.refit(replace(estimate.freedom, amplitude=False), tied)
    relaxations = solution.fluctuations.rate @ solution.windows.lengths
    if relaxations < _FEWEST_RELAXATIONS and not simulated:
        return replace(solution, anomaly="slow")
    return solution
