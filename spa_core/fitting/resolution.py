"""Where the data give σ² a value, and where only a bound."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..arrays import Bools, Floats, kernel
from .dynamics import SEGMENTS, SLOWEST_RATE, relaxation_rate
from .solution import Solution
from .spline import GRID, basis, pointwise_variance

# Past this κΔt a sample keeps under 14% of the one before, which any drift can mimic.
_FASTEST_RESOLVED_RATE = 2.0
# The most that the 95% limits may differ by, for the estimate between them to be printed.
_WIDEST_RATIO = 15.0
_COMFORTABLE_RATE = 0.7


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """Whether σ² has a value along the curve."""

    resolved: bool
    reason: str
    """Why not, in a plain sentence; empty if it has."""
    sample_rate_needed: float
    """The least sampling rate, in Hz, that could resolve it; NaN where no rate would."""


@dataclass(frozen=True, kw_only=True)
class DiffusionCurve:
    """ln σ² at some points, in thermal widths and samples."""

    log_value: Floats
    log_error: Floats
    rate: Floats
    resolved: Bools
    """Elsewhere no upper limit can be trusted, whatever the error says."""

    def limits(self, level: float) -> tuple[Floats, Floats]:
        """Symmetric in ln(1 − φ): like ln σ² for slow relaxation, and like φ for fast."""
        z = scipy.special.ndtri(0.5 + level / 2)
        return _limits(self.log_value, self.log_error, self.rate, self.resolved, z)


@kernel
def _limits(
    log_value: Floats, log_error: Floats, rate: Floats, resolved: Bools, z: float
) -> tuple[Floats, Floats]:
    low, high = np.empty(rate.size), np.full(rate.size, np.inf)
    for point in range(rate.size):
        decay, error = -np.expm1(-rate[point]), log_error[point]
        spread = min(z * error * rate[point] * (1 - decay) / decay, 20.0)
        # With few samples the likelihood falls off slowly towards more noise and slower motion.
        slowest = -np.log1p(-decay * np.exp(-spread * min(1 + 2 * error**2, 1.4)))
        scale = np.exp(log_value[point]) / rate[point]
        if not resolved[point]:
            slowest = min(slowest, _FASTEST_RESOLVED_RATE / 1.5)
        elif decay * np.exp(spread) < 1:
            high[point] = -scale * np.log1p(-decay * np.exp(spread))
        low[point] = scale * slowest
    return low, high


def judged(
    log_value: Floats, log_error: Floats, compliance: Floats, trusted: bool
) -> DiffusionCurve:
    """Point by point. `trusted` says whether the pull as a whole resolves σ²."""
    rate = relaxation_rate(log_value, compliance)
    resolved = trusted & (rate < 1.5 * _FASTEST_RESOLVED_RATE)
    return DiffusionCurve(log_value=log_value, log_error=log_error, rate=rate, resolved=resolved)


def is_sharp(curve: DiffusionCurve) -> Bools:
    low, high = curve.limits(0.95)
    return high < _WIDEST_RATIO * low


def diffusion_curve(solution: Solution) -> DiffusionCurve:
    if solution.anomaly:
        return _plateau_bound(solution, GRID.size)
    rows = basis(solution.dynamics.abscissa, SEGMENTS)
    trusted = bool(diffusion_level(solution).resolved[0])
    return _from_rows(solution, rows, solution.path.compliance, trusted)


def diffusion_level(solution: Solution) -> DiffusionCurve:
    """The geometric mean of σ² along the pull, as a curve of one point."""
    if solution.anomaly:
        return _plateau_bound(solution, 1)
    rows = basis(solution.dynamics.abscissa, SEGMENTS).mean(axis=0, keepdims=True)
    compliance = np.exp(np.log(solution.path.compliance).mean(keepdims=True))
    level = _from_rows(solution, rows, compliance, trusted=True)
    return replace(level, resolved=is_sharp(level) & (level.rate < _FASTEST_RESOLVED_RATE))


def _from_rows(
    solution: Solution, rows: Floats, compliance: Floats, trusted: bool
) -> DiffusionCurve:
    variance = pointwise_variance(rows, solution.estimate.covariance) + detector_variance(solution)
    return judged(rows @ solution.dynamics.coefficients, np.sqrt(variance), compliance, trusted)


def detector_variance(solution: Solution) -> float:
    """What an imperfect model of the detector adds to the variance of ln σ²."""
    trace, filtered = solution.pull.trace, solution.dynamics.low_pass.size > 0
    if trace.kind == "smd" or not solution.freedom.noise:
        return 0.0
    excess, error = solution.slow_excess
    # With a filter, any disagreement with the slow fluctuations counts; without, a clear one.
    variance = max(excess**2 - (1 if filtered else 4) * error**2, 0.0)
    if filtered and solution.freedom.low_pass:
        variance += min(error, 1.0) ** 2 / 4
    elif filtered and trace.baseline and trace.baseline.full_drag:
        variance += (trace.baseline.drag_error / trace.baseline.full_drag) ** 2
    return variance


def _plateau_bound(solution: Solution, points: int) -> DiffusionCurve:
    """The slow fluctuations of the force, 2kT²/σ², survive averaging, and noise only adds."""
    fluctuations = solution.fluctuations
    compliance = solution.path.compliance_at(solution.windows.progress[:, 0])
    value = 2 * (compliance**2).mean() / fluctuations.plateau.mean()
    if solution.anomaly == "smoothed":
        value *= np.exp(-max(solution.slow_excess[0], 0.0)) / 2
    if solution.anomaly == "amplitude":
        # A wrong spring constant or a wrong sensitivity: take whichever gives less.
        value *= min(1.0, np.exp(2 * solution.dynamics.log_amplitude))
    if (baseline := solution.pull.trace.baseline) and baseline.diffusion_interval[0] > 0:
        # A molecule adds friction, so a tooth cannot be bounded higher than the free probe.
        value = min(value, 1.5 * baseline.diffusion_interval[0] / solution.pull.diffusion_unit)
    relaxations = np.minimum(fluctuations.rate, 1.0) @ solution.windows.lengths
    everywhere = np.ones(points)
    return DiffusionCurve(
        log_value=np.log(value) * everywhere,
        log_error=np.minimum(np.sqrt(0.01 + 8 / relaxations), everywhere),
        rate=SLOWEST_RATE * everywhere,
        resolved=np.zeros(points, bool),
    )


def friction_error(curve: DiffusionCurve) -> Floats:
    """The standard error of 1/σ², from its larger limit; finite even where σ² is a bound."""
    largest = 1 / curve.limits(0.95)[0]
    if curve.rate.max() <= SLOWEST_RATE:
        return largest / 2
    return (largest - np.exp(-curve.log_value)) / 2


def blames_calibration(solution: Solution) -> bool:
    """A wrong amplitude points at the spring constant, unless a baseline has vouched for that."""
    baseline = solution.pull.trace.baseline
    return solution.anomaly == "amplitude" and (not baseline or baseline.calibration == "suspect")


def describe(solution: Solution, curve: DiffusionCurve) -> Resolution:
    if curve.resolved.any():
        return Resolution(resolved=True, reason="", sample_rate_needed=np.nan)
    trace, needed = solution.pull.trace, np.nan
    amplitude = np.exp(solution.dynamics.log_amplitude)
    if solution.anomaly == "quiet":
        reason = (
            "the signal fluctuates less than this spring must at this temperature, so the "
            "recording was averaged or the spring constant is wrong"
        )
        bound = np.median(curve.limits(0.95)[0] / solution.path.compliance)
        needed = trace.sample_rate * max(bound / _COMFORTABLE_RATE, 2.0)
    elif solution.anomaly == "smoothed":
        reason = "smoothing hides the shape of the thermal motion; use the unsmoothed recording"
    elif solution.anomaly == "amplitude" and not blames_calibration(solution):
        reason = (
            f"the selection fluctuates with {amplitude:.2g} times the variance that one smooth "
            "force allows, as from adhesion or unresolved transitions; select a cleaner part"
        )
    elif solution.anomaly == "amplitude":
        if trace.baseline and trace.baseline.calibration == "suspect":
            amplitude = trace.baseline.equipartition
        reason = (
            f"the thermal motion has {amplitude:.2g} times the variance that the spring constant "
            "allows; check the spring constant and the deflection sensitivity"
        )
    elif solution.anomaly == "slow":
        reason = (
            "the selection spans too few relaxation times; select a longer range or pull slower"
        )
    elif solution.anomaly == "fast" or np.median(curve.rate) > 1.0:
        reason = "the extension relaxes between one sample and the next"
        needed = trace.sample_rate * max(np.median(curve.rate), 2.0) / _COMFORTABLE_RATE
    else:
        reason = "there are too few samples to tell thermal motion from instrument noise"
        needed = 4 * trace.sample_rate
    return Resolution(
        resolved=False, reason=f"σ² has only a lower bound: {reason}.", sample_rate_needed=needed
    )
