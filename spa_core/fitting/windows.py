"""Which samples are fitted, and how they are cut into windows."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

import numpy as np

from ..arrays import Floats, Ints, kernel
from ..curves.stage import denoise_stage
from ..errors import InputError, require
from ..instrument.instrument import Instrument
from ..trace import SpringlessTrace, ThermalRecording, Trace

FEWEST_SAMPLES = 40
# With the instrument known, only the force is left to find.
FEWEST_WITH_INSTRUMENT = 12
# Two Gauss points in a window, on a scale of -1 to 1.
_NODES = np.array([[-1.0], [1.0]]) / np.sqrt(3)
SHORTEST_WINDOW = 20
MOST_WINDOWS = 200
MOST_STRIDE = 100
# Long sums are kept in this many parts side by side, since one would wait for each addition.
_LANES = 128
# With less travel than this, in thermal widths, the slope of the mean path is mostly noise.
_SHORTEST_TRAVEL = 1.5
# A stage that goes back by more than this share of its travel has turned round.
_LARGEST_RETREAT = 0.05


def max_windows(trace: Trace, stride: int = 1) -> int:
    """The largest number of windows that `fit` takes."""
    start, stop = _moving_span(require(trace, Trace, "max_windows").stage)
    stride = require_count("the stride", stride, len(trace), trace)
    return min(max(len(range(start, stop, stride)) // SHORTEST_WINDOW, 1), MOST_WINDOWS)


def max_stride(trace: Trace) -> int:
    """The largest stride that `fit` takes."""
    _require_spring_pull(require(trace, Trace, "max_stride"))
    start, stop = _moving_span(trace.stage)
    return min(max((stop - start) // FEWEST_SAMPLES, 1), MOST_STRIDE)


def automatic_windows(samples: int) -> int:
    """Balances the noise of short windows against the curvature within long ones."""
    return min(max(round(0.7 * samples ** (1 / 3)), 4), 100, max(samples // 30, 1))


def require_count(name: str, value: object, most: int, trace: Trace) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, np.timedelta64) or not (whole and 1 <= int(value) <= most):  # type: ignore[call-overload]
        raise InputError(
            f"{trace.name}: {name} cannot be {value!r} for these {len(trace):,} samples. "
            f"Choose a whole number from 1 to {most}, or select a longer range."
        )
    return int(value)  # type: ignore[call-overload]


def _require_spring_pull(trace: Trace) -> None:
    if isinstance(trace, ThermalRecording):
        raise InputError(
            f"{trace.name}: it is a thermal recording, in which the stage does not move, so there "
            "is no pull to fit. It serves to measure the instrument."
        )
    if trace.source.altered_noise:
        raise InputError(
            f"{trace.name}: it gives no σ², since {trace.source.altered_noise}. "
            "Its forces and its work can still be used."
        )
    lacks_spring = isinstance(trace, SpringlessTrace) and trace.origin == "tweezers"
    if lacks_spring or not trace.has_clock:
        lacking = ["the trap's stiffness"] * lacks_spring
        lacking += ["the sampling rate"] * (not trace.has_clock)
        raise InputError(
            f"{trace.name}: σ² needs {' and '.join(lacking)}, which the file does not state. "
            f"Give {'them' if len(lacking) > 1 else 'it'} to fit this pull. "
            "Its forces and its work can be used as they are."
        )
    if isinstance(trace, SpringlessTrace):
        raise InputError(
            f"{trace.name}: no spring is known for this pull, so it has no fluctuations to fit and "
            "gives no σ². Its work still counts towards a free energy."
        )


def moving_part(trace: Trace) -> Trace:
    """The pull proper: without a hold at either end, and with a smooth stage."""
    _require_spring_pull(trace)
    fewest = FEWEST_WITH_INSTRUMENT if trace.instrument else FEWEST_SAMPLES
    trace = _without_holds(trace) if len(trace) >= fewest else trace
    if len(trace) < fewest:
        raise InputError(
            f"{trace.name}: {len(trace)} samples are too few to fit; it takes at least "
            f"{fewest}. Select a longer range, or record at a higher rate."
        )
    if not _is_monotone(trace.stage):
        trace = _with_smooth_stage(trace)
    travel = abs(trace.stage[-1] - trace.stage[0])
    if travel < _SHORTEST_TRAVEL * thermal_width(trace):
        raise InputError(
            f"{trace.name}: the stage moves only {travel:.2g} nm, too little to tell from thermal "
            "motion. Select a longer range."
        )
    return trace


def steady_part(trace: Trace) -> Trace:
    """The same of any pull, whether or not it can be fitted."""
    trace = _without_holds(trace)
    return trace if _is_monotone(trace.stage) else _with_smooth_stage(trace)


def _without_holds(trace: Trace) -> Trace:
    start, stop = _moving_span(trace.stage)
    if start >= stop - 1:
        raise InputError(f"{trace.name}: the stage does not move. Select part of a pull.")
    return trace[start:stop] if stop - start < len(trace) else trace


def _with_smooth_stage(trace: Trace) -> Trace:
    """Sensor noise goes, and the force stays as it was measured."""
    stage = denoise_stage(trace.stage)
    forward = stage if stage[-1] >= stage[0] else -stage
    retreat = (np.maximum.accumulate(forward) - forward).max()
    if retreat > max(_LARGEST_RETREAT * (forward[-1] - forward[0]), thermal_width(trace)):
        raise InputError(f"{trace.name}: the stage turns round. Select one direction of the pull.")
    return replace(trace, stage=stage, extension=trace.extension + (stage - trace.stage))


def thermal_width(trace: Trace) -> float:
    """√(kT/k) in nm: the unit of length inside the fit."""
    return float(np.sqrt(trace.thermal_energy / trace.spring_constant))


@dataclass(frozen=True)
class ScaledTrace:
    """A trace in the fit's units. `progress` runs from 0 to 1 as the stage position rises."""

    trace: Trace
    stride: int = 1
    """By which it was thinned."""

    @cached_property
    def instrument(self) -> Instrument | None:
        trace = self.trace
        own = trace.instrument
        return own and own.calibrated(trace.spring_constant, trace.temperature)

    @cached_property
    def tick(self) -> float:
        """The unit of time in the model of the recording, s."""
        return self.instrument.tick if self.instrument else self.trace.time_step / self.stride

    @cached_property
    def step(self) -> float:
        return self.trace.time_step / self.tick

    @property
    def dwell(self) -> float:
        return self.step / self.stride

    def progress_of(self, samples: Ints) -> Floats:
        return (self.trace.stage[samples] - self.stage_low) / (self.width * self.travel)

    @cached_property
    def width(self) -> float:
        return thermal_width(self.trace)

    @cached_property
    def stage_low(self) -> float:
        return float(min(self.trace.stage[0], self.trace.stage[-1]))

    @cached_property
    def travel(self) -> float:
        return float(abs(self.trace.stage[-1] - self.trace.stage[0])) / self.width

    @property
    def diffusion_unit(self) -> float:
        return self.width**2 / self.trace.time_step

    @property
    def thermal_friction(self) -> float:
        """The unit of friction, pN·s/nm."""
        return self.trace.spring_constant * self.trace.time_step

    @property
    def force_unit(self) -> float:
        return self.width * self.trace.spring_constant

    def cut(self, count: int) -> "Partition":
        edges = np.arange(count + 1) * len(self.trace) // count
        progress = linear_trends(self.trace.stage, edges)
        progress[:, 0] -= self.stage_low
        return Partition(edges, edges[1:] - edges[:-1], progress / (self.width * self.travel))

    def force_in(self, windows: "Partition") -> Floats:
        """The trends of the spring's force."""
        extension = linear_trends(self.trace.extension, windows.edges)
        extension[:, 0] -= self.stage_low
        return windows.progress * self.travel - extension / self.width


@dataclass(frozen=True)
class Partition:
    """Windows of equal duration. Trends are (mean, change from the middle to the end)."""

    edges: Ints
    lengths: Ints
    progress: Floats

    def __len__(self) -> int:
        return self.lengths.size

    @cached_property
    def nodes(self) -> Floats:
        """The progress at two Gauss points in each window, as 2 × windows."""
        return self.progress[:, 0] + self.progress[:, 1] * _NODES

    def subdivided(self, each: int) -> "Partition":
        """Every window in this many pieces, on its own straight line."""
        cuts = self.edges[:-1, None] + self.lengths[:, None] * np.arange(each) // each
        edges, progress = (
            np.concatenate([cuts.ravel(), self.edges[-1:]]),
            self.progress.repeat(each, 0),
        )
        progress[:, 1] /= each
        progress[:, 0] += progress[:, 1] * (2 * (np.arange(len(progress)) % each) + 1 - each)
        return Partition(edges, edges[1:] - edges[:-1], progress)

    def resampled(self, values: Floats, source: "Partition") -> Floats:
        """The means over these windows of `values`, which hold one number per source window."""
        if source is self:
            return values
        total = np.zeros(values.size + 1)
        (values * source.lengths).cumsum(out=total[1:])
        total = np.interp(self.edges, source.edges, total)
        return np.maximum((total[1:] - total[:-1]) / self.lengths, 0)


@kernel
def linear_trends(values: Floats, edges: Ints) -> Floats:
    trends, totals, tilts = np.empty((edges.size - 1, 2)), np.empty(_LANES), np.empty(_LANES)
    for window in range(edges.size - 1):
        part = values[edges[window] : edges[window + 1]]
        length, first = part.size, part[0]
        lanes, middle = min(length, _LANES), 0.5 * (length - 1)
        for lane in range(lanes):
            totals[lane] = tilts[lane] = 0.0
        for start in range(0, length, _LANES):
            row, offset = part[start : start + _LANES], start - middle
            for lane in range(row.size):
                rise = row[lane] - first
                totals[lane] += rise
                tilts[lane] += rise * (offset + lane)
        total = tilt = 0.0
        for lane in range(lanes):
            total, tilt = total + totals[lane], tilt + tilts[lane]
        trends[window, 0] = part[0] + total / length
        trends[window, 1] = 6.0 * tilt / (length**2 - 1.0)
    return trends


@kernel
def without_trends(values: Floats, edges: Ints, trends: Floats) -> Floats:
    result = np.empty(values.size)
    for window in range(edges.size - 1):
        part, rest = values[edges[window] : edges[window + 1]], result[edges[window] :]
        mean, slope = trends[window, 0], 2.0 * trends[window, 1] / part.size
        for index in range(part.size):
            rest[index] = part[index] - (mean + slope * (index - 0.5 * (part.size - 1)))
    return result


@kernel
def variogram(values: Floats, edges: Ints, lag: int) -> Floats:
    """Half the mean squared change over `lag` samples, in each window."""
    result, totals = np.empty(edges.size - 1), np.empty(_LANES)
    for window in range(edges.size - 1):
        early = values[edges[window] : edges[window + 1] - lag]
        late = values[edges[window] + lag : edges[window + 1]]
        lanes, total = min(early.size, _LANES), 0.0
        for lane in range(lanes):
            totals[lane] = 0.0
        for start in range(0, early.size, _LANES):
            before, after = early[start : start + _LANES], late[start:]
            for lane in range(before.size):
                totals[lane] += (after[lane] - before[lane]) ** 2
        for lane in range(lanes):
            total += totals[lane]
        result[window] = 0.5 * total / early.size
    return result


@kernel
def lagged_products(values: Floats, lags: int) -> Floats:
    products = np.zeros(lags + 1)
    for lag in range(lags + 1):
        later, total = values[lag:], 0.0
        for index in range(later.size):
            total += values[index] * later[index]
        products[lag] = total
    return products


@kernel
def _moving_span(stage: Floats) -> tuple[int, int]:
    start, stop = 0, stage.size
    while start < stop - 1 and stage[start + 1] == stage[0]:
        start += 1
    while stop > start + 1 and stage[stop - 2] == stage[-1]:
        stop -= 1
    return start, stop


@kernel
def _is_monotone(stage: Floats) -> bool:
    direction, later, backward = stage[-1] - stage[0], stage[1:], 0
    for index in range(later.size):
        backward += direction * (later[index] - stage[index]) < 0
    return direction != 0 and backward == 0
