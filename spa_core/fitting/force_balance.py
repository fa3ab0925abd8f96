"""The mean force balance: measured force = internal force + drag + what thermal motion adds."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..thresholds import TOOTH_TO_PROBE_SPREAD
from ..units import Z_95
from .resolution import DiffusionCurve
from .solution import Solution
from .spline import GRID, differentiate, grid_basis, pointwise_variance

# Curvature is averaged over this many thermal widths, so that its noise is not amplified.
_CURVATURE_SCALE = 3.0
_LARGEST_CURVATURE_CORRECTION = 0.2


@dataclass(frozen=True)
class ForceBalance:
    """Tables on GRID, in thermal widths and samples."""

    speed: Floats
    """Of the extension."""
    without_drag: Floats
    """The measured mean force, less what thermal motion adds to it through curvature."""
    friction: Floats
    """That whose drag is taken off; zero where σ² is rejected."""
    most_friction: float
    """However little is known, drag cannot be much more than all the force that was measured."""
    ito: Floats
    """d ln σ²/dξ, by which the force in Itô's drift differs from the mean force."""
    zero_drag: float
    """The drag that zeroing the baseline took out of the measured force."""
    shared_error: Floats
    """Of the drag and the zero: the part of the force's error that all windows share."""

    @property
    def reverses_force(self) -> bool:
        """Whether the drag turns a clear pull of the spring into a clear push of the molecule."""
        return bool(((self.without_drag > 1) & (self.internal < -1)).any())

    @property
    def internal(self) -> Floats:
        return self.without_drag - self.friction * self.speed - self.ito + self.zero_drag


def force_balance(solution: Solution, curve: DiffusionCurve, *, rejected: bool) -> ForceBalance:
    """`rejected` says that the data deny the model that σ² comes from."""
    scaled, path = solution.scaled, solution.path
    compliance = np.maximum(path.compliance, 0.2)
    stage_speed = _stage_speed(solution)
    speed, mean_speed = stage_speed * path.compliance, stage_speed.mean()
    bend = grid_basis(path.segments, 2) @ path.spline.coefficients / scaled.travel**2
    thermal = _blur(0.5 * bend / compliance**2, _CURVATURE_SCALE / (scaled.travel * GRID[1]))
    limit = _LARGEST_CURVATURE_CORRECTION
    force = path.force - limit * np.tanh(thermal / limit)
    # The correction is of first order, which matters under a very soft spring.
    doubt = np.minimum(np.abs(thermal), 2 * limit) / 2

    most = float(max(np.abs(force).mean(), 1.0) / np.abs(speed).mean())
    tethered = scaled.trace.origin != "simulation" and not scaled.trace.baseline and mean_speed > 0
    room = np.minimum(_room_for_drag(solution) / speed, most) if tethered else np.full(2, most)
    # A pull that starts from rest has less drag at first, so the limits do not rely on its start.
    friction, error = _own_friction(curve, room.min(), room[room.size // 4 :].min(), rejected)
    ito = np.zeros(GRID.size)
    if curve.resolved and friction.any():
        ito = differentiate(curve.log_value, GRID) / (scaled.travel * compliance)
    variance, zero_drag = doubt**2, 0.0
    baseline, unit = scaled.trace.baseline, scaled.thermal_friction
    free, free_error = (
        np.divide(scaled.instrument.known_friction, unit) if scaled.instrument else (0, 0)
    )
    own = 1.0
    if free:
        # A short tooth's friction leans on the free probe's, which is most of it.
        spread = TOOTH_TO_PROBE_SPREAD**2 + (free_error / free) ** 2
        own = spread / (spread + (curve.below * curve.above).mean())
        own = own if curve.resolved and not rejected else 0.0
        friction, ito = friction**own * free ** (1 - own), own * ito
        error = np.hypot(own * error, (1 - own) * TOOTH_TO_PROBE_SPREAD * friction)
    elif baseline:
        # All that is known is that tooth and baseline have much the same friction.
        free, own = friction.mean(), 0.0
        free_error = min(error.mean(), free_error or np.inf)
        friction, error = np.full(GRID.size, free), TOOTH_TO_PROBE_SPREAD * (friction + free_error)
    if baseline:
        zero_drag = float(free * mean_speed - baseline.level / scaled.force_unit)
        variance = variance + (baseline.zero_error / scaled.force_unit) ** 2
    # What is borrowed from a baseline cancels against its zero, error and all.
    variance = variance + (free_error * (bool(baseline) * mean_speed - (1 - own) * speed)) ** 2
    error = np.sqrt(variance + (error * speed) ** 2)
    return ForceBalance(speed, force, friction, most, ito, zero_drag, error)


def _room_for_drag(solution: Solution) -> Floats:
    """A tether can only pull, so at steady speed the drag never exceeds the measured force."""
    path = solution.path
    error = np.sqrt(pointwise_variance(grid_basis(path.segments), path.spline.covariance))
    return np.maximum(path.force + error, 1.0)


def _own_friction(
    curve: DiffusionCurve, likely: float, most: float, rejected: bool
) -> tuple[Floats, Floats]:
    """1/σ² and its standard error. None is taken off where the data reject the model behind it."""
    with np.errstate(divide="ignore", over="ignore"):
        largest, least = 1 / np.array(curve.limits(0.95))
    if rejected:
        return 0 * least, np.minimum(largest, most) / Z_95
    # The whole curve is scaled, within its limits, so that it keeps its shape.
    friction = np.exp(-curve.log_value)
    friction *= min(max(likely / friction.mean(), (least / friction).mean()), 1.0)
    largest = np.minimum(largest, np.maximum(most, 2 * friction - least))
    return friction, np.maximum(largest - friction, friction - least) / Z_95


def _stage_speed(solution: Solution) -> Floats:
    scaled = solution.scaled
    last, count = len(scaled.trace) - 1, min(len(scaled.trace), 2000)
    samples = np.arange(count) * last // (count - 1)
    progress = scaled.progress_of(samples)
    sign = 1 if progress[-1] > progress[0] else -1
    time = np.interp(GRID, np.maximum.accumulate(progress[::sign]), samples[::sign])
    # Sensor noise left in the stage makes the speed over any short stretch unreliable.
    pace = np.empty(GRID.size)
    pace[1:-1], pace[0], pace[-1] = (
        (time[2:] - time[:-2]) / 2,
        time[1] - time[0],
        time[-1] - time[-2],
    )
    pace = np.abs(_blur(pace, GRID.size / 16)) / (GRID[1] * scaled.travel)
    return sign / np.maximum(pace, 0.1 * pace.sum() / pace.size)


def _blur(table: Floats, cells: float) -> Floats:
    """By a Gaussian of this sd, cut at three times that. The ends continue level."""
    cells = min(cells, GRID.size / 4)
    reach = int(3 * cells + 0.5)
    weights = np.exp(np.arange(-reach, reach + 1.0) ** 2 / (-2 * cells**2))
    padded = table.take(np.arange(-reach, table.size + reach), mode="clip")
    return np.correlate(padded, weights / weights.sum())
