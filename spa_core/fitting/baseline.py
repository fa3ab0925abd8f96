"""The free cantilever: its σ², its drag, and whether it obeys equipartition."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..blas import one_blas_thread
from ..errors import InputError
from ..trace import Baseline, Trace
from .default import solve
from .equipartition import low_frequency_amplitude
from .resolution import diffusion_curve, friction_error
from .solution import Solution
from .windows import Pull, moving_part

_WINDOWS = 4
# Past this, more samples change nothing that matters and only cost time.
_MOST_SAMPLES = 400_000
# The amplitude must be known this well, as a factor, for the calibration to be called good.
_LARGEST_AMPLITUDE_ERROR = 0.2
# With less memory than this from sample to sample, averaging and a wrong spring look alike.
_FASTEST_CHECKED_RATE = 1.5


@one_blas_thread()
def measure_baseline(free: Trace, *, zero_error: float) -> Baseline:
    """Fit the flattened part of a curve in which nothing is attached."""
    unknown = Baseline(
        start_time=float(free.time[0]),
        end_time=float(free.time[-1]),
        force_sd=float(free.force.std()),
        zero_error=zero_error,
        drag=0.0,
        diffusion=np.nan,
        diffusion_interval=(np.nan, np.nan),
        noise_sd=np.nan,
        equipartition=np.nan,
        calibration="unknown",
    )
    try:
        pull = Pull(moving_part(replace(free[:_MOST_SAMPLES], baseline=None)))
    except InputError:
        return unknown
    solution = solve(pull, pull.cut(_WINDOWS), level=True)
    curve = diffusion_curve(solution)
    middle = curve.log_value.size // 2
    low, high = (float(limit[middle] * pull.diffusion_unit) for limit in curve.limits(0.95))
    diffusion = float(np.exp(curve.log_value[middle]) * pull.diffusion_unit)
    to_drag = free.thermal_energy * free.speed
    equipartition, calibration = _calibration(solution)
    measured = replace(
        unknown,
        diffusion=diffusion if curve.resolved[middle] else np.nan,
        diffusion_interval=(low, high),
        equipartition=equipartition,
        calibration=calibration,
        low_pass=tuple(solution.dynamics.low_pass.tolist()),
    )
    if solution.anomaly:
        # The bound on σ² still limits the drag that zeroing may have removed.
        return replace(measured, drag_error=abs(to_drag) / low / 2)
    return replace(
        measured,
        drag=to_drag / diffusion,
        drag_error=float(abs(to_drag) * friction_error(curve)[middle] / pull.diffusion_unit),
        noise_sd=float(solution.noise_limits(solution.dynamics.noise.mean(), np.zeros(()))[0]),
    )


def _calibration(
    solution: Solution,
) -> tuple[float, Literal["ok", "suspect", "averaged", "unknown"]]:
    if solution.anomaly in ("quiet", "smoothed") or (
        solution.anomaly == "fast" and solution.scheme == "filtered"
    ):
        return np.nan, "averaged"
    if solution.anomaly == "amplitude":
        return float(np.exp(solution.dynamics.log_amplitude)), "suspect"
    if solution.scheme == "filtered":
        amplitude, error = low_frequency_amplitude(solution)
    else:
        amplitude, error = solution.refit(amplitude=True).estimate.amplitude
    rate = np.median(solution.fluctuations.rate)
    if solution.anomaly or error > _LARGEST_AMPLITUDE_ERROR or rate > _FASTEST_CHECKED_RATE:
        return np.nan, "unknown"
    return float(np.exp(amplitude)), "ok"
