"""The default fit: which model of the recording the data, and the free baseline, call for."""

from dataclasses import replace

import numpy as np
from scipy import special

from . import low_pass
from .dynamics import Dynamics, Freedom, fit_dynamics
from .equipartition import low_frequency_amplitude
from .guess import Guess, first_guesses
from .likelihood import NOISE
from .mean_path import Fluctuations, deviation_from, fit_mean_path
from .noise import NoiseScheme
from .solution import TIGHT_NOISE_SPREAD, Anomaly, Solution, hides_thermal_motion, with_filter
from .windows import Partition, Pull, lagged_products

# Below this share of equipartition's variance, the tied likelihood invents a huge friction.
_QUIET = 0.3
# Halfway, on a log scale, between a right spring constant and one that is wrong twofold.
_AMPLITUDE_TOLERANCE = float(np.log(2) / 2)
# A steep filter inflates the estimate by up to a quarter.
_FILTERED_AMPLITUDE_TOLERANCE = 0.42
# A simulation's spring is exact, and its slow hidden motions add to the variance.
_SIMULATION_AMPLITUDE_TOLERANCE = float(np.log(4))
_AMPLITUDE_Z = 3.0
_FEWEST_RELAXATIONS = 8.0
_NEAR_SAMPLING_LIMIT = 1.0
# The log likelihood by which slow thermal motion under noise must beat fast thermal motion.
_SLOW_MOTION_MARGIN = 4.0
# What it gains on a baseline from ordinary drift alone.
_DRIFT_GAIN_PER_SAMPLE = 0.01
_NOISE_SPREAD_WITH_BASELINE = 0.15
# The p-value at which the default leaves one white noise for a richer model.
_EVIDENCE = 1e-3
_HINT = 5e-3
_COLOUR_LAGS = 4
# A fit whose slow fluctuations are off by this much has taken the filter for the probe.
_FAR_OFF = float(np.log(3))
# More degrees of freedom than this in the mean path may be slow thermal motion in disguise.
_WIGGLY = 6.0
_FILTER_CHECK_BAND = np.linspace(0.4, 0.5, 6)
_FILTER_LARGEST_GAIN = 0.7


def solve(pull: Pull, windows: Partition, *, level: bool = False) -> Solution:
    """The force always comes from this fit, whichever noise scheme is asked for.

    `level` holds σ² the same all along.
    """
    tied, plain = first_guesses(pull, windows)
    anomaly = _inherited_anomaly(pull)
    # Slow motion is quiet within a window too, but then it is also smooth.
    quiet = plain.variance < _QUIET * plain.compliance and plain.rate > _NEAR_SAMPLING_LIMIT / 2
    if quiet and pull.trace.kind == "afm":
        anomaly = "quiet"
    doubtful = anomaly in ("quiet", "fast") or hides_thermal_motion(tied.fluctuations, windows)
    weights = (plain if doubtful else tied).fluctuations
    path = fit_mean_path(pull, windows, weights)
    if doubtful and anomaly is None and path.spline.freedom > _WIGGLY:
        weights = tied.fluctuations
        path = fit_mean_path(pull, windows, weights)
    deviation = deviation_from(path, pull, windows, weights.rate)
    if anomaly in ("quiet", "fast"):
        start, freedom = plain.dynamics(path), Freedom(noise=0, amplitude=True)
    else:
        start, freedom = _shared_with_baseline(pull, tied.dynamics(path), plain)
        freedom = replace(freedom, amplitude=anomaly == "amplitude")
    estimate = fit_dynamics(deviation, windows, path, start, replace(freedom, shape=not level))
    scheme: NoiseScheme = "filtered" if start.low_pass.size else "joint"
    solution = Solution(pull, windows, path, deviation, estimate, scheme, anomaly)
    if solution.hides_thermal_motion:
        solution = _with_fast_motion_if_it_fits(solution, plain)
    solution, weights = _reweighted(solution, weights)
    solution = _with_noise_as_seen(solution)
    solution = _with_filter_if_seen(solution, _with_amplitude_if_wrong(solution))
    return _reweighted(_within_sampling_limits(solution), weights)[0]


def _inherited_anomaly(pull: Pull) -> Anomaly:
    baseline = pull.trace.baseline
    if baseline is None:
        return None
    if baseline.calibration in ("suspect", "averaged"):
        return "amplitude" if baseline.calibration == "suspect" else "quiet"
    # A molecule only stiffens the probe, so what is too fast there is too fast here.
    too_fast = np.isnan(baseline.diffusion) and baseline.diffusion_interval[0] > pull.diffusion_unit
    return "fast" if too_fast else None


def _shared_with_baseline(pull: Pull, start: Dynamics, plain: Guess) -> tuple[Dynamics, Freedom]:
    """Noise and filter belong to the instrument, and the long baseline shows them best."""
    baseline = pull.trace.baseline
    if baseline is None or np.isnan(baseline.noise_sd):
        return start, Freedom()
    coefficients = np.array(baseline.low_pass)
    noise = (baseline.noise_sd / pull.width) ** 2 / low_pass.noise_gain(coefficients)
    diffusion = np.nan_to_num(baseline.diffusion / pull.diffusion_unit, nan=plain.rate)
    start = replace(
        start,
        coefficients=np.full_like(start.coefficients, np.log(diffusion)),
        noise=np.full_like(start.noise, noise),
        low_pass=coefficients,
    )
    return start, Freedom(expected_noise=noise, noise_spread=_NOISE_SPREAD_WITH_BASELINE)


def _with_fast_motion_if_it_fits(slow: Solution, guess: Guess) -> Solution:
    start = replace(guess.dynamics(slow.path), low_pass=slow.dynamics.low_pass)
    plain = slow.refit(start, noise=0, amplitude=True)
    drift = 0 if slow.freedom.shape else _DRIFT_GAIN_PER_SAMPLE * slow.deviation.size
    margin = _SLOW_MOTION_MARGIN + drift
    if plain.estimate.log_likelihood < slow.estimate.log_likelihood - margin:
        return slow
    excess = np.expm1(plain.dynamics.log_amplitude)
    if slow.anomaly or (excess < 0 and _is_off(*plain.estimate.amplitude)):
        return replace(plain, anomaly=slow.anomaly or "quiet")
    noise = max(excess, 0) * guess.compliance
    tied = replace(plain.dynamics, log_amplitude=0.0, noise=np.full(len(slow.windows), noise))
    return slow.refit(tied, expected_noise=noise, noise_spread=TIGHT_NOISE_SPREAD)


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
        solution = replace(solution, deviation=deviation).refit()
    return solution, weights


def _with_noise_as_seen(solution: Solution) -> Solution:
    """Free a noise variance that was held at zero, or one for each window, if the scores ask."""
    likelihood = solution.estimate.likelihood
    score, information = likelihood.score[:, NOISE], likelihood.information[:, NOISE, NOISE]
    common = solution.estimate.noise_z
    if not solution.freedom.noise:
        return solution.refit(noise=1) if special.ndtr(-common) < _EVIDENCE else solution
    scatter = max((score**2 / information).sum() - common**2, 0)
    if solution.dynamics.noise[0] > 0 and special.chdtrc(score.size - 1, scatter) < _EVIDENCE:
        return solution.refit(noise=score.size)
    return solution


def _with_amplitude_if_wrong(tied: Solution) -> Solution:
    """The thermal variance stays tied to kT unless the data deny it."""
    if tied.anomaly or abs(tied.estimate.amplitude_z) < _AMPLITUDE_Z:
        return tied
    if tied.estimate.amplitude_z < 0 and _median_rate(tied) > _NEAR_SAMPLING_LIMIT / 3:
        # Near the sampling limit any missing variance is mistaken for slower relaxation.
        start = replace(tied.dynamics, noise=np.zeros(len(tied.windows)))
        plain = tied.refit(start, noise=0, amplitude=True)
        if _median_rate(plain) > _NEAR_SAMPLING_LIMIT and _is_off(*plain.estimate.amplitude, 0.0):
            return replace(plain, anomaly="quiet")
    free = tied.refit(amplitude=True)
    simulated = tied.pull.trace.kind == "smd"
    tolerance = _SIMULATION_AMPLITUDE_TOLERANCE if simulated else _AMPLITUDE_TOLERANCE
    return (
        replace(free, anomaly="amplitude") if _is_off(*free.estimate.amplitude, tolerance) else tied
    )


def _with_filter_if_seen(tied: Solution, white: Solution) -> Solution:
    """`white` is the best fit without a filter; `tied` is it before any change of amplitude."""
    trace = white.pull.trace
    if trace.source.averaged:
        return with_filter(white)
    # No instrument stands between a simulation and its output: smooth motion there is inertia.
    if trace.kind == "smd" or white.scheme == "filtered":
        return white
    products = lagged_products(white.estimate.likelihood.series[0], _COLOUR_LAGS)
    colour = special.chdtrc(
        _COLOUR_LAGS - 1, len(trace) * ((products[1:] / products[0]) ** 2).sum()
    )
    # Filtered thermal motion asks for a negative noise variance. Filtered noise passes for fast
    # thermal motion, which leaves the slow fluctuations too large.
    excess, excess_error = white.slow_excess
    direct = special.ndtr(min(white.estimate.noise_z, -excess / excess_error))
    if not min(colour, direct) < _HINT:
        return white
    filtered = with_filter(white if white.anomaly == "quiet" else tied)
    coefficients = filtered.dynamics.low_pass
    gained = 2 * (filtered.estimate.log_likelihood - white.estimate.log_likelihood)
    evidence = special.chdtrc(coefficients.size, max(gained, 0))
    convincing = evidence < _EVIDENCE or (direct < _EVIDENCE and evidence < _HINT * 10)
    gain = low_pass.power_gain(coefficients, _FILTER_CHECK_BAND).mean()
    if not (convincing and gain < _FILTER_LARGEST_GAIN):
        return white
    return filtered if filtered.anomaly else _with_amplitude_behind_filter(filtered)


def _with_amplitude_behind_filter(filtered: Solution) -> Solution:
    amplitude, error = low_frequency_amplitude(filtered)
    if abs(amplitude) > max(_FILTERED_AMPLITUDE_TOLERANCE, 2 * error):
        start = replace(filtered.dynamics, log_amplitude=amplitude)
        return replace(filtered.refit(start), anomaly="amplitude")
    excess, error = filtered.slow_excess
    quiet = excess < 0 and _is_off(excess, error, _FAR_OFF)
    return replace(filtered, anomaly="quiet") if quiet else filtered


def _is_off(log_amplitude: float, error: float, tolerance: float = _AMPLITUDE_TOLERANCE) -> bool:
    return bool(abs(log_amplitude) > max(tolerance, _AMPLITUDE_Z * error))


def _median_rate(solution: Solution) -> float:
    return float(np.median(solution.fluctuations.rate))


def _within_sampling_limits(solution: Solution) -> Solution:
    if solution.anomaly:
        return solution
    if solution.scheme == "filtered" and _median_rate(solution) > _NEAR_SAMPLING_LIMIT:
        return replace(solution, anomaly="fast")
    # Without noise, a simulation's steps give σ² however slow the relaxation.
    unsure = solution.pull.trace.kind == "afm" or solution.hides_thermal_motion
    if unsure and solution.fluctuations.rate @ solution.windows.lengths < _FEWEST_RELAXATIONS:
        return replace(solution, anomaly="slow")
    return solution
