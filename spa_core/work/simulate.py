"""Work paths of the fitted model under the recorded stage motion."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..arrays import Floats, Ints, inner, kernel, running_integral
from ..display import Estimate
from ..errors import InputError, require, require_number
from ..fitting.model import Model, engine_parts
from ..fitting.windows import require_count

MOST_PATHS = 1_000_000
MOST_CHECKPOINTS = 500
_MOST_VALUES = 50_000_000
_PATH_POINTS = 4000
_TABLE_SIZE = 512
_STEP_LIMITS = (80, 4000)
# The square of the stiffness's relative change over a thermal width; a quarter of it is about
# the share of the work's variance that long steps miss.
_NEGLIGIBLE_BEND = 0.02
# How far the tables reach beyond the data, in thermal widths.
_TABLE_MARGIN = 8.0
_PATHS_AT_ONCE = 512


@dataclass(frozen=True, kw_only=True, eq=False)
class WorkSample:
    """Work in pN·nm as an experiment would measure it, instrument noise included."""

    stage: Floats
    """λ at each checkpoint; the last is the end of the pull."""
    values: Floats
    """Paths × checkpoints."""
    measured: Floats
    """The recording's own work at each checkpoint."""
    instrument_variance: Floats
    """The part of the variance of `values` that instrument noise adds."""
    spread_is_bound: bool
    """σ² is unresolved, so the paths were run at its bound and their spread is an upper limit."""

    def spread(self, checkpoint: int = -1) -> Estimate:
        """The standard deviation of the work, as it may be quoted."""
        sd = float(self.values[:, checkpoint].std(ddof=1))
        return Estimate(high=sd) if self.spread_is_bound else Estimate(sd)


def simulate_work(
    model: Model, paths: int = 2500, seed: int = 0, checkpoints: int = 40
) -> WorkSample:
    """Simulate `paths` pulls from the recorded start, and record W = ∫ k(λ − ξ) dλ along each.

    The noise-free path is followed closely. Deviations from it, and their time integral, take
    exact Ornstein–Uhlenbeck steps, so the number of steps follows the curvature of the model and
    not the number of samples.
    """
    require(model, Model, "simulate_work")
    for what, number in (("`paths`", paths), ("`seed`", seed), ("`checkpoints`", checkpoints)):
        require_number(number, what)
    trace = model.recording
    paths = require_count("the number of paths", paths, MOST_PATHS, trace)
    checkpoints = require_count("the number of checkpoints", checkpoints, MOST_CHECKPOINTS, trace)
    if paths * checkpoints > _MOST_VALUES:
        raise InputError(f"Paths × checkpoints is limited to {_MOST_VALUES:,}. Ask for fewer.")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed cannot be {seed!r}. Use a whole number, 0 or more.")
    return WorkPlan(model, checkpoints).sample(paths, seed)


class WorkPlan:
    """The noise-free path of a model, and the steps that deviations from it take.

    A cell is the stretch from one checkpoint to the next.
    """

    def __init__(self, model: Model, checkpoints: int, *, with_mean: bool = True) -> None:
        """Without `with_mean` the path is followed only as closely as the variances need."""
        trace, pull = model.recording, engine_parts(model).automatic.scaled
        cells, landscape = min(checkpoints, len(trace) - 1), _Landscape(model)
        steps = min(landscape.steps // cells + 1, (len(trace) - 1) // cells)
        substeps = (
            min(_PATH_POINTS * (with_mean or landscape.bends), len(trace) - 1) // (steps * cells)
            or 1
        )
        intervals = cells * steps * substeps
        points = np.arange(intervals + 1) * (len(trace) - 1) // intervals
        time = points / model.stride
        stage = (trace.stage[points] - landscape.origin) / pull.width
        if model.resolution.resolved:
            start = (trace.extension[0] - landscape.origin) / pull.width
            centre, work = _noise_free_path(time, stage, start, landscape.cell, landscape.tables)
        else:
            # A bound on σ² limits the spread, but says nothing of the lag: the fitted mean stands.
            centre = (model.smoothed(trace.stage[points])[0] - landscape.origin) / pull.width
            work = running_integral(stage - centre, stage)

        marks = points[:: steps * substeps].copy()
        noise = np.zeros(cells * steps)
        added, self._measured = _along_recording(trace.stage, trace.extension, marks)
        # Noise matters through its slow part, which a low-pass filter leaves as it was.
        added *= _noise_variance(model, marks) / pull.width**2
        noise[steps - 1 :: steps] = added
        self._steps = _plan(time, stage, centre, substeps, noise, landscape.cell, landscape.tables)
        self._model, self._landscape, self._mean = model, landscape, work[:: steps * substeps][1:]
        self.edges = trace.stage[marks]
        """λ at the start, and at each checkpoint."""
        self.noise = added * trace.thermal_energy**2
        """The variance that the instrument's noise adds to each cell's work."""

    def sample(self, paths: int, seed: int) -> WorkSample:
        trace, landscape = self._model.recording, self._landscape
        values = np.empty((paths, self.noise.size))
        rng = np.random.Generator(np.random.SFC64(seed))
        for first in range(0, paths, _PATHS_AT_ONCE):
            block = values[first : first + _PATHS_AT_ONCE]
            _spread(self._steps, landscape.cell, landscape.tables, rng, block)
        values += self._mean
        values *= trace.thermal_energy
        return WorkSample(
            stage=self.edges[1:],
            values=values,
            measured=trace.spring_constant * np.cumsum(self._measured),
            instrument_variance=np.cumsum(self.noise),
            spread_is_bound=not self._model.resolution.resolved,
        )

    def thermal_variances(self, weights: Floats, paths: int, seed: int) -> tuple[Floats, Floats]:
        """Of the cells' work summed with each column of `weights`, and of each cell's alone.

        They are calculated, unless the force bends so sharply that only paths can follow it.
        """
        if self._landscape.bends:
            work = np.diff(self.sample(paths, seed).values, prepend=0.0)
            sums = (work @ weights).var(axis=0, ddof=1) - self.noise @ weights**2
            return np.maximum(sums, 0.0), np.maximum(work.var(axis=0, ddof=1) - self.noise, 0.0)
        sums, cells = _linear_variances(self._steps, weights)
        unit = self._model.recording.thermal_energy**2
        return unit * sums, unit * cells


def _noise_variance(model: Model, marks: Ints) -> Floats:
    """Between checkpoints, in thermal widths squared."""
    solution, samples = engine_parts(model).chosen, len(model.trace)
    slowest = np.array([0.5 / samples])
    detector = solution.fluctuations.parts(slowest, 1 / samples, solution.state)[1:].sum(axis=0)
    total = np.concatenate([[0.0], np.cumsum(detector[:, 0] * solution.windows.lengths)])
    at_marks = np.interp(marks / model.stride, solution.windows.edges, total * model.stride)
    return np.maximum(np.diff(at_marks), 0) / np.diff(marks)


class _Landscape:
    """Force and σ² on an even grid of extension, in thermal widths and fitted samples."""

    def __init__(self, model: Model) -> None:
        pull, extension = engine_parts(model).automatic.scaled, engine_parts(model).curves.extension
        force, diffusion = engine_parts(model).curves.dynamics_tables
        margin = _TABLE_MARGIN * pull.width
        self.origin = extension[0] - margin
        x = np.linspace(self.origin, extension[-1] + margin, _TABLE_SIZE)
        self.cell = (x[1] - x[0]) / pull.width
        # A straight continuation that is softer than the spring would let paths run away.
        floor = -0.5 * pull.trace.spring_constant
        slopes = np.maximum(np.diff(force)[[0, -1]] / np.diff(extension)[[0, -1]], floor)
        beyond = x - x.clip(extension[0], extension[-1])
        force = np.interp(x, extension, force) + beyond * np.where(beyond < 0, *slopes)
        diffusion = np.interp(x, extension, diffusion)
        self.tables = np.column_stack([force / pull.force_unit, diffusion / pull.diffusion_unit])
        force, diffusion = self.tables.T
        reach = min(max(round(1 / self.cell), 1), force.size // 2)
        stiffness = np.maximum(1 + np.gradient(force, self.cell), 0.2)
        bend = (stiffness[reach:] - stiffness[:-reach]) / (reach * self.cell)
        self.bends = bool((bend**2 / stiffness[reach:] ** 3).mean() >= _NEGLIGIBLE_BEND)
        """Whether the force bends within a thermal width. If not, steps may be long."""
        relaxations = len(pull.trace) * float(diffusion @ stiffness) / force.size
        self.steps = int(min(max(2 * relaxations * self.bends, _STEP_LIMITS[0]), _STEP_LIMITS[1]))


@inner
def _look_up(x: float, cell: float, tables: Floats) -> tuple[float, float, float]:
    """Force, σ² and the force's slope at x."""
    position = x / cell
    index = np.uint64(min(max(position, 0.0), tables.shape[0] - 2.0))
    following = index + np.uint64(1)
    rise = tables[following, 0] - tables[index, 0]
    part = position - index
    diffusion = tables[index, 1] + part * (tables[following, 1] - tables[index, 1])
    return tables[index, 0] + part * rise, diffusion, rise / cell


@inner
def _relaxation(span: float) -> tuple[float, float, float]:
    """(1 − e^(−x))/x and the next two functions of that family, safe for small x."""
    if span < 1e-3:
        return 1 - span / 2 + span**2 / 6, 0.5 - span / 6 + span**2 / 24, 1 / 6 - span / 24
    first = -np.expm1(-span) / span
    second = (1 - first) / span
    return first, second, (0.5 - second) / span


@kernel
def _noise_free_path(
    time: Floats, stage: Floats, start: float, cell: float, tables: Floats
) -> tuple[Floats, Floats]:
    position, work = np.empty(time.size), np.zeros(time.size)
    position[0] = start
    for index in range(time.size - 1):
        duration, moved = time[index + 1] - time[index], stage[index + 1] - stage[index]
        x = position[index]
        force, diffusion, slope = _look_up(x, cell, tables)
        mobility = diffusion * duration
        first, second, third = _relaxation(mobility * max(1 + slope, 0.05))
        pull = stage[index] - x - force
        position[index + 1] = x + mobility * (pull * first + moved * second)
        mean = x + mobility * (pull * second + moved * third)
        work[index + 1] = work[index] + (stage[index] + moved / 2 - mean) * moved
    return position, work


@kernel
def _along_recording(stage: Floats, extension: Floats, marks: Ints) -> tuple[Floats, Floats]:
    """Σ(Δλ)² and ∫(λ − y) dλ between checkpoints."""
    squares, work = np.empty(marks.size - 1), np.empty(marks.size - 1)
    for mark in range(marks.size - 1):
        target = stage[marks[mark] : marks[mark + 1] + 1]
        position = extension[marks[mark] : marks[mark + 1] + 1]
        square = total = 0.0
        for index in range(target.size - 1):
            moved = target[index + 1] - target[index]
            stretch = target[index] - position[index] + target[index + 1] - position[index + 1]
            square += moved * moved
            total += 0.5 * stretch * moved
        squares[mark], work[mark] = square, total
    return squares, work


@kernel
def _plan(
    time: Floats,
    stage: Floats,
    centre: Floats,
    substeps: int,
    noise: Floats,
    cell: float,
    tables: Floats,
) -> Floats:
    """For each step, what all paths share. `_spread` names the columns."""
    plan = np.empty((noise.size, 15))
    for step in range(noise.size):
        start, stop = step * substeps, (step + 1) * substeps
        duration, moved = time[stop] - time[start], stage[stop] - stage[start]
        x = target = 0.0
        for index in range(start, stop):
            x += (centre[index] + centre[index + 1]) / (2 * substeps)
            target += (stage[index] + stage[index + 1]) / (2 * substeps)
        force, diffusion, _ = _look_up(x, cell, tables)
        ahead, faster, _ = _look_up(x + 0.5, cell, tables)
        behind, slower, _ = _look_up(x - 0.5, cell, tables)
        drift = diffusion * (target - x - force)
        rate = slower * (target - x + 0.5 - behind) - faster * (target - x - 0.5 - ahead)
        rate = max(rate, 0.05 * diffusion)
        # What is not linear in the drift, averaged over the thermal spread by Gauss–Hermite.
        usual = -drift / 3
        for side in (-1, 1):
            there = x + side * np.sqrt(3 * diffusion / rate)
            force_there, diffusion_there, _ = _look_up(there, cell, tables)
            usual += diffusion_there * (target - there - force_there) / 6
        span = rate * duration
        first, second, third = _relaxation(span)
        twice_first, _, twice_third = _relaxation(2 * span)
        # Per unit σ²: the variance of the deviation, its covariance with its time average,
        # and that average's own variance.
        end_variance = 2 * duration * twice_first
        covariance = duration * first**2
        mean_variance = 4 * duration * (2 * twice_third - third)
        shared = covariance / np.sqrt(end_variance)
        for column, value in enumerate(
            (
                x, target, drift, rate, np.exp(-span), duration * first, np.sqrt(end_variance),
                -moved * first, -moved * duration * second, -moved * shared,
                moved**2 * max(mean_variance - shared**2, 0.0), noise[step], diffusion,
                usual, first,
            )
        ):  # fmt: skip
            plan[step, column] = value
    return plan


@kernel
def _linear_variances(plan: Floats, weights: Floats) -> tuple[Floats, Floats]:
    cells, columns = weights.shape
    steps = plan.shape[0] // cells
    # From the end backwards. `later` is what a deviation at this step adds to each sum.
    sums, later, alone = np.zeros(columns), np.zeros(columns), np.zeros(cells)
    for step in range(plan.shape[0] - 1, -1, -1):
        decay, _, kick, by_deviation, _, by_kick, private, _, diffusion = plan[step, 4:13]
        for column in range(columns):
            weight = weights[step // steps, column]
            shock = weight * by_kick + later[column] * kick
            sums[column] += diffusion * (shock * shock + weight * weight * private)
            later[column] = weight * by_deviation + decay * later[column]
    # Forwards: the variance of the deviation, and its covariance with the cell's work so far.
    spread = shared = 0.0
    for step in range(plan.shape[0]):
        decay, _, kick, by_deviation, _, by_kick, private, _, diffusion = plan[step, 4:13]
        shared *= step % steps > 0
        alone[step // steps] += by_deviation * (by_deviation * spread + 2 * shared)
        alone[step // steps] += diffusion * (by_kick * by_kick + private)
        shared = decay * (shared + by_deviation * spread) + diffusion * kick * by_kick
        spread = decay * decay * spread + diffusion * kick * kick
    return sums, alone


@kernel
def _spread(
    plan: Floats, cell: float, tables: Floats, rng: np.random.Generator, values: Floats
) -> None:
    """Fill `values` with each path's work relative to the noise-free path's."""
    paths, checkpoints = values.shape
    steps = plan.shape[0] // checkpoints
    deviation, work, private = np.zeros(paths), np.zeros(paths), np.zeros(paths)
    for step in range(plan.shape[0]):
        x, target, drift, rate, decay, push, kick = plan[step, :7]
        work_by_deviation, work_by_push, work_by_kick, work_variance, noise = plan[step, 7:12]
        # A path forgets where it was within 1/rate. For the share `memory` of the step its own
        # σ² and nonlinear drift apply, and the typical ones after that.
        typical, usual, memory = plan[step, 12:]
        for path in range(paths):
            before = deviation[path]
            force, diffusion, _ = _look_up(x + before, cell, tables)
            remainder = diffusion * (target - x - before - force) - drift + rate * before
            remainder = usual + memory * (remainder - usual)
            diffusion = typical + memory * (diffusion - typical)
            shock = np.sqrt(diffusion) * rng.standard_normal()
            deviation[path] = decay * before + push * remainder + kick * shock
            work[path] += (
                work_by_deviation * before + work_by_push * remainder + work_by_kick * shock
            )
            private[path] += work_variance * diffusion + noise
        if (step + 1) % steps == 0:
            # The parts of the work that no later step depends on are drawn together.
            for path in range(paths):
                work[path] += np.sqrt(private[path]) * rng.standard_normal()
                private[path] = 0.0
                values[path, step // steps] = work[path]
