"""The default fit: which model of the recording the data, and the free baseline, call for."""

from dataclasses import replace

import numpy as np
import scipy

from . import low_pass
from .detector import EVIDENCE, NEAR_SAMPLING_LIMIT, is_off, with_detector_as_seen
from .dynamics import FASTEST_RATE, Dynamics, Freedom, fit_dynamics
from .guess import Guess, first_guesses
from .likelihood import NOISE
from .mean_path import Fluctuations, deviation_from, fit_mean_path
from .noise import NoiseScheme
from .solution import TIGHT_NOISE_SPREAD, Anomaly, Solution, hides_thermal_motion
from .vibration import find_vibrations
from .windows import Partition, Pull

# Below this share of equipartition's variance, the tied likelihood invents a huge friction.
_QUIET = 0.3
# The log likelihood by which slow thermal motion under noise must beat fast thermal motion.
_SLOW_MOTION_MARGIN = 4.0
# What it gains on a baseline from ordinary drift alone.
_DRIFT_GAIN_PER_SAMPLE = 0.01
_NOISE_SPREAD_WITH_BASELINE = 0.15
# More degrees of freedom than this in the mean path may be slow thermal motion in disguise.
_WIGGLY = 6.0
# A fit to this many samples of each window saves a long trace its first passes.
_PILOT_SAMPLES = 1000
_LARGEST_AMPLITUDE = 4.0
_FEWEST_RELAXATIONS = 20.0


def solve(pull: Pull, windows: Partition, *, level: bool = False) -> Solution:
    """The force always comes from this fit, whichever noise scheme is asked for.

    `level` holds σ² the same all along.
    """
    solution, weights = _white_fit(pull, windows, level)
    vibrations, motion = find_vibrations(solution)
    if vibrations:
        pull = Pull(replace(pull.trace, extension=pull.trace.extension - motion))
        solution, weights = _white_fit(pull, pull.cut(len(windows)), level)
        solution = replace(solution, vibrations=tuple(vibrations))
    return _reweighted(with_detector_as_seen(solution), weights)[0]


def _white_fit(pull: Pull, windows: Partition, level: bool) -> tuple[Solution, Fluctuations]:
    """The fit before any new filter, and the fluctuations that weighted its mean path."""
    tied, plain = first_guesses(pull, windows)
    anomaly = _inherited_anomaly(pull)
    # Slow motion is quiet within a window too, but then it is also smooth.
    quiet = plain.variance < _QUIET * plain.compliance and plain.rate > NEAR_SAMPLING_LIMIT / 2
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
    freedom = replace(freedom, shape=not level)
    if windows.lengths[0] > 4 * _PILOT_SAMPLES:
        samples, middles = windows.middles(_PILOT_SAMPLES)
        start = fit_dynamics(deviation[samples], middles, path, start, freedom).dynamics
    estimate = fit_dynamics(deviation, windows, path, start, freedom)
    scheme: NoiseScheme = "filtered" if start.low_pass.size else "joint"
    solution = Solution(pull, windows, path, deviation, estimate, scheme, anomaly)
    if solution.hides_thermal_motion:
        solution = _with_fast_motion_if_it_fits(solution, plain)
    solution, weights = _reweighted(solution, weights)
    return _with_noise_as_seen(solution), weights


def _inherited_anomaly(pull: Pull) -> Anomaly:
    baseline = pull.trace.baseline
    if baseline is None:
        return None
    if baseline.calibration in ("suspect", "averaged"):
        return "amplitude" if baseline.calibration == "suspect" else "quiet"
    # A molecule only stiffens the probe, so what is too fast there is too fast here.
    too_fast = (
        np.isnan(baseline.diffusion) and baseline.diffusion_interval[0] > 0.8 * pull.diffusion_unit
    )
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
    if slow.anomaly or (excess < 0 and is_off(*plain.estimate.amplitude)):
        return replace(plain, anomaly=slow.anomaly or "quiet")
    noise = max(excess, 0) * guess.compliance
    tied = replace(plain.dynamics, log_amplitude=0.0, noise=np.full(len(slow.windows), noise))
    return slow.refit(tied, expected_noise=noise, noise_spread=TIGHT_NOISE_SPREAD)


def _reweighted(solution: Solution, weights: Fluctuations) -> tuple[Solution, Fluctuations]:
    """Fit the mean path again until it is weighted by the fluctuations that were found."""
    pull, windows = solution.pull, solution.windows
    for _ in range(3):
        found = _plausible(solution) if solution.anomaly else solution.fluctuations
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


def _plausible(solution: Solution) -> Fluctuations:
    """Fluctuations that are not thermal must not be let to swallow the force's own shape."""
    found = solution.fluctuations
    excess = max(np.exp(solution.dynamics.log_amplitude) / _LARGEST_AMPLITUDE, 1.0)
    rate = np.maximum(found.rate * excess, _FEWEST_RELAXATIONS / solution.deviation.size)
    return Fluctuations(np.minimum(rate, FASTEST_RATE), found.variance / excess, found.noise)


def _with_noise_as_seen(solution: Solution) -> Solution:
    """Free a noise variance that was held at zero, or one for each window, if the scores ask."""
    likelihood = solution.estimate.likelihood
    score, information = likelihood.score[:, NOISE], likelihood.information[:, NOISE, NOISE]
    common = solution.estimate.noise_z
    if not solution.freedom.noise:
        return solution.refit(noise=1) if scipy.special.ndtr(-common) < EVIDENCE else solution
    scatter = max((score**2 / information).sum() - common**2, 0)
    if solution.dynamics.noise[0] > 0 and scipy.special.chdtrc(score.size - 1, scatter) < EVIDENCE:
        return solution.refit(noise=score.size)
    return solution
