"""The mean force balance: measured force = internal force + drag + what thermal motion adds."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..arrays import Floats
from .resolution import DiffusionCurve, friction_error
from .solution import Solution
from .spline import GRID, grid_basis, pointwise_variance

# Curvature is averaged over this many thermal widths, so that its noise is not amplified.
_CURVATURE_SCALE = 3.0
_LARGEST_CURVATURE_CORRECTION = 0.2
# How far ln σ² on a tooth strays from the free cantilever's, whose friction it mostly is.
_TOOTH_TO_BASELINE_SD = 0.3


@dataclass(frozen=True)
class ForceBalance:
    """Tables on GRID, in thermal widths and samples."""

    speed: Floats
    """Of the extension."""
    without_drag: Floats
    """The measured mean force, less what thermal motion adds to it through curvature."""
    friction: Floats
    most_friction: float
    """However little is known, drag cannot be much more than all the force that was measured."""
    ito: Floats
    """d ln σ²/dξ, by which the force in Itô's drift differs from the mean force."""
    zero_drag: float
    """The drag that zeroing the baseline took out of the measured force."""
    shared_error: Floats
    """Of the drag and the zero: the part of the force's error that all windows share."""

    @property
    def internal(self) -> Floats:
        return self.without_drag - self.friction * self.speed - self.ito + self.zero_drag


def force_balance(solution: Solution, curve: DiffusionCurve) -> ForceBalance:
    pull, path = solution.pull, solution.path
    baseline, compliance = pull.trace.baseline, np.maximum(path.compliance, 0.2)
    stage_speed = _stage_speed(solution)
    speed, mean_speed = stage_speed * path.compliance, stage_speed.mean()
    bend = grid_basis(path.segments, 2) @ path.spline.coefficients / pull.travel**2
    thermal = _blur(0.5 * bend / compliance**2, _CURVATURE_SCALE / (pull.travel * GRID[1]))
    limit = _LARGEST_CURVATURE_CORRECTION
    force = path.force - limit * np.tanh(thermal / limit)
    # The correction is of first order, which matters under a very soft spring.
    doubt = np.minimum(np.abs(thermal), 2 * limit) / 2

    friction, error, ito = np.zeros(GRID.size), friction_error(curve), np.zeros(GRID.size)
    if solution.anomaly is None:
        friction = np.exp(-curve.log_value)
    most = float(max(np.abs(force).mean(), 1.0) / np.abs(speed).mean())
    if not curve.resolved.any():
        friction, error = np.minimum(friction, most), np.minimum(error, most / 2)
    if curve.resolved.any():
        ito = np.gradient(curve.log_value, GRID[1] * pull.travel, edge_order=2) / compliance

    if baseline is None:
        if solution.anomaly is None and pull.trace.kind == "afm" and mean_speed > 0:
            friction = friction * _share_that_fits(solution, curve, friction * speed)
        return ForceBalance(speed, force, friction, most, ito, 0.0, np.hypot(error * speed, doubt))

    free_friction = baseline.full_drag / pull.force_unit / mean_speed
    free_error = baseline.drag_error / pull.force_unit / abs(mean_speed)
    if free_friction <= 0:
        # All that is known is that tooth and baseline have much the same friction.
        free_friction, own = min(friction.mean(), free_error or np.inf), 0.0
        free_error = min(error.mean(), free_error or np.inf)
    elif solution.anomaly is None:
        spread = _TOOTH_TO_BASELINE_SD**2 + (free_error / free_friction) ** 2
        own = spread / (spread + (curve.log_error**2).mean()) * curve.resolved.any()
    else:
        own = 0.0
    friction = friction**own * free_friction ** (1 - own)
    # What is borrowed from the baseline cancels against its zero, error and all.
    variance = (free_error * (mean_speed - (1 - own) * speed)) ** 2
    variance += (own * friction * curve.log_error * speed) ** 2
    variance += ((1 - own) * _TOOTH_TO_BASELINE_SD * friction * speed) ** 2
    variance += (baseline.zero_error / pull.force_unit) ** 2 + doubt**2
    zero_drag = float(free_friction * mean_speed - baseline.level / pull.force_unit)
    return ForceBalance(speed, force, friction, most, ito, zero_drag, np.sqrt(variance))


def _stage_speed(solution: Solution) -> Floats:
    pull = solution.pull
    samples = np.linspace(0, len(pull.trace) - 1, min(len(pull.trace), 2000)).astype(int)
    progress = (pull.trace.stage[samples] - pull.stage_low) / (pull.width * pull.travel)
    forward = slice(None, None, 1 if progress[-1] > progress[0] else -1)
    time = np.interp(GRID, np.maximum.accumulate(progress[forward]), samples[forward])
    # Sensor noise left in the stage makes the speed over any short stretch unreliable.
    pace = _blur(np.gradient(time, GRID[1] * pull.travel), GRID.size / 16)
    return 1 / np.copysign(np.maximum(np.abs(pace), 0.1 * np.abs(pace).mean()), pace.mean())


def _share_that_fits(solution: Solution, curve: DiffusionCurve, drag: Floats) -> float:
    """A tether does not push. Within its 95% limits, the drag is cut until that holds."""
    path = solution.path
    room = path.force / drag
    if room.min() >= 1:
        return 1.0
    error = np.sqrt(pointwise_variance(grid_basis(path.segments), path.spline.covariance))
    least = (np.exp(curve.log_value) / curve.limits(0.95)[1]).mean()
    return float(np.clip((room + error / drag).min(), least, 1.0))


def _blur(table: Floats, cells: float) -> Floats:
    if np.ptp(table) <= 1e-9 * abs(table[0]):
        return table
    return scipy.ndimage.gaussian_filter1d(
        table, min(cells, GRID.size / 4), mode="nearest", truncate=3
    )
