"""Is the recording what the model expects of a detector: calibrated, unfiltered, fast enough?"""

from dataclasses import replace

import numpy as np
import scipy

from . import low_pass
from .equipartition import low_frequency_amplitude
from .guess import robust_guess
from .solution import Solution, with_filter
from .windows import lagged_products

# Halfway, on a log scale, between a right spring constant and one that is wrong twofold.
_AMPLITUDE_TOLERANCE = float(np.log(2) / 2)
# A steep filter inflates the estimate by up to a quarter.
_FILTERED_AMPLITUDE_TOLERANCE = 0.42
# A simulation's spring is exact, and its slow hidden motions add to the variance.
_SIMULATION_AMPLITUDE_TOLERANCE = float(np.log(4))
_AMPLITUDE_Z = 3.0
_FEWEST_RELAXATIONS = 8.0
NEAR_SAMPLING_LIMIT = 1.0
# The p-value at which the default leaves one white noise for a richer model.
EVIDENCE = 1e-3
_HINT = 5e-3
_COLOUR_LAGS = 4
# A fit whose slow fluctuations are off by this much has taken the filter for the probe.
_FAR_OFF = float(np.log(3))
_FILTER_CHECK_BAND = np.linspace(0.4, 0.5, 6)
_FILTER_LARGEST_GAIN = 0.7
# Innovations whose squared correlations add up to more than this were not whitened.
_MOST_COLOUR_LEFT = 0.08
_LONG_LAGS = 64
_SAMPLES_FOR_MEDIANS = 500
_BEYOND_SAMPLING = 2.1


def with_detector_as_seen(tied: Solution) -> Solution:
    return _within_sampling_limits(_with_filter_if_seen(tied, _with_amplitude_if_wrong(tied)))


def _with_amplitude_if_wrong(tied: Solution) -> Solution:
    """The thermal variance stays tied to kT unless the data deny it."""
    if tied.anomaly or abs(tied.estimate.amplitude_z) < _AMPLITUDE_Z:
        return tied
    if tied.estimate.amplitude_z < 0 and tied.typical_rate > NEAR_SAMPLING_LIMIT / 3:
        # Near the sampling limit any missing variance is mistaken for slower relaxation.
        start = replace(tied.dynamics, noise=np.zeros(len(tied.windows)))
        plain = tied.refit(start, noise=0, amplitude=True)
        missing = plain.dynamics.log_amplitude < 0 and is_off(*plain.estimate.amplitude, 0.0)
        if missing and plain.typical_rate > NEAR_SAMPLING_LIMIT:
            return replace(plain, anomaly="quiet")
    free = tied.refit(amplitude=True)
    simulated = tied.pull.trace.kind == "smd"
    tolerance = _SIMULATION_AMPLITUDE_TOLERANCE if simulated else _AMPLITUDE_TOLERANCE
    return (
        replace(free, anomaly="amplitude") if is_off(*free.estimate.amplitude, tolerance) else tied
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
    colour = scipy.special.chdtrc(
        _COLOUR_LAGS - 1, len(trace) * ((products[1:] / products[0]) ** 2).sum()
    )
    # Filtered thermal motion asks for a negative noise variance. Filtered noise passes for fast
    # thermal motion, which leaves the slow fluctuations too large.
    excess, excess_error = white.slow_excess
    direct = scipy.special.ndtr(min(white.estimate.noise_z, -excess / excess_error))
    if not min(colour, direct) < _HINT:
        return white
    filtered = with_filter(white if white.anomaly == "quiet" else tied)
    coefficients = filtered.dynamics.low_pass
    gained = 2 * (filtered.estimate.log_likelihood - white.estimate.log_likelihood)
    evidence = scipy.special.chdtrc(coefficients.size, max(gained, 0))
    convincing = evidence < EVIDENCE or (direct < EVIDENCE and evidence < _HINT * 10)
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
    if excess < 0 and is_off(excess, error, _FAR_OFF):
        return replace(filtered, anomaly="quiet")
    # A filter and a slow probe look alike, unless the slow fluctuations can be checked. And
    # smoothing over many samples leaves zeros in the spectrum, which no poles can fit.
    innovations = filtered.estimate.likelihood.series[0]
    products = lagged_products(innovations, min(_LONG_LAGS, innovations.size // 4))
    left = ((products[1:] / products[0]) ** 2).sum() - 1.5 * products.size / innovations.size
    smoothed = np.isinf(error) or left > _MOST_COLOUR_LEFT
    return replace(filtered, anomaly="smoothed") if smoothed else filtered


def is_off(log_amplitude: float, error: float, tolerance: float = _AMPLITUDE_TOLERANCE) -> bool:
    return bool(abs(log_amplitude) > max(tolerance, _AMPLITUDE_Z * error))


def _memory_is_borrowed(solution: Solution) -> bool:
    """Near the sampling limit, a filter or one sharp feature can supply all the correlation."""
    if solution.scheme == "filtered":
        return True
    pull = solution.pull
    return len(pull.trace) >= _SAMPLES_FOR_MEDIANS and robust_guess(pull).rate > _BEYOND_SAMPLING


def _within_sampling_limits(solution: Solution) -> Solution:
    if solution.anomaly:
        return solution
    if solution.typical_rate > NEAR_SAMPLING_LIMIT and _memory_is_borrowed(solution):
        return replace(solution, anomaly="fast")
    # Without noise, a simulation's steps give σ² however slow the relaxation.
    unsure = solution.pull.trace.kind == "afm" or solution.hides_thermal_motion
    if unsure and solution.fluctuations.rate @ solution.windows.lengths < _FEWEST_RELAXATIONS:
        return replace(solution, anomaly="slow")
    return solution
