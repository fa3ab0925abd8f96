"""Each pull's work along the common range, and how much of it is thermal and instrument noise."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ..arrays import Bools, Floats, running_integral
from ..blas import one_blas_thread
from ..energy.ensemble import counted_from_first, work_between
from ..fitting.mean_path import cosines
from ..fitting.model import Model, engine_parts
from ..trace import Baseline, Trace
from ..units import Z_95
from ..work.simulate import MOST_CHECKPOINTS, WorkPlan, simulate_work
from .alignment import Alignment, ChainMap

CHECKPOINTS = 40
QUARTERS = 4
# From the work up to each checkpoint to the same, followed by the work within each quarter.
_QUARTER_ENDS = np.eye(CHECKPOINTS)[:, CHECKPOINTS // QUARTERS - 1 :: CHECKPOINTS // QUARTERS]
_MARKS_AND_QUARTERS = np.hstack([np.eye(CHECKPOINTS), np.diff(_QUARTER_ENDS, prepend=0.0)])


@dataclass(frozen=True, kw_only=True, eq=False)
class WorkTable:
    """Rows are `members`, columns are checkpoints. Work is in pN·nm, variances in its square."""

    members: tuple[int, ...]
    stage: Floats = field(repr=False)
    """The aligned λ at each checkpoint. Work is zero at the start of the range, not listed."""
    measured: Floats = field(repr=False)
    thermal: Floats = field(repr=False)
    noise: Floats = field(repr=False)
    """From the detector's noise and from vibration."""
    baseline: Floats = field(repr=False)
    """From the uncertain zero of force, and the drag that went with it."""
    quarter_variance: Floats = field(repr=False)
    """Of the work done in each quarter of the range, from all three sources."""
    bound: Bools = field(repr=False)
    """σ² is unresolved, so `thermal` is an upper limit."""
    _simulators: Sequence[Callable[[], Floats]] = field(repr=False)

    @cached_property
    @one_blas_thread()
    def simulated(self) -> Floats:
        """Members × paths: the final work that each pull's model gives."""
        return np.array([simulate() for simulate in self._simulators])

    @property
    def final(self) -> Floats:
        """Each pull's measured work over the whole range."""
        return self.measured[:, -1]

    @property
    def final_variance(self) -> Floats:
        """How much `final` would vary if the same molecule were pulled again."""
        return (self.thermal + self.noise + self.baseline)[:, -1]


@one_blas_thread()
def tabulate_work(
    models: Sequence[Model], alignment: Alignment, paths: int, seed: int
) -> WorkTable:
    marks = np.linspace(alignment.start, alignment.end, CHECKPOINTS + 1)
    rows, simulators = zip(
        *(_row(models[index], index, alignment, marks, paths, seed) for index in alignment.members),
        strict=True,
    )
    return WorkTable(
        members=alignment.members,
        stage=marks[1:],
        bound=np.array([not models[index].resolution.resolved for index in alignment.members]),
        _simulators=simulators,
        **{name: np.array([row[name] for row in rows]) for name in rows[0]},
    )


def aligned_work(trace: Trace, chain: ChainMap | None, marks: Floats) -> Floats:
    """The same in the aligned coordinate; on a common chain, without the drag."""
    if chain is None:
        return work_between(trace, marks)
    aligned = np.interp(trace.stage, chain.stage, chain.aligned)
    drag = trace.baseline.drag if trace.baseline else 0.0
    force = trace.force + drag * np.interp(trace.stage, chain.stage, chain.held)
    work = running_integral(force, aligned)
    return counted_from_first(marks, aligned, work)


def _row(
    model: Model, index: int, alignment: Alignment, marks: Floats, paths: int, seed: int
) -> tuple[dict[str, Floats], Callable[[], Floats]]:
    """One pull's row of each table, and what simulates its final work."""
    trace, chain = model.recording, alignment.maps.get(index)
    start, end = alignment.aligned(index, trace.stage[[0, -1]])
    cells = min(round(2 * CHECKPOINTS * (end - start) / (marks[-1] - marks[0])), MOST_CHECKPOINTS)
    plan = WorkPlan(model, cells, with_mean=False)
    edges = plan.edges
    weights, straddling = _weights(np.diff(edges), alignment.aligned(index, edges), marks)
    measured = aligned_work(trace, chain, marks)[1:]
    if chain:
        weights = _after_chain_fit(weights, edges, chain)
    weights = weights @ _MARKS_AND_QUARTERS

    # A seed of the pull's own keeps its paths the same whichever others are there.
    own_seed = zlib.crc32(trace.extension[:64].tobytes()) + (seed << 32)
    thermal, in_cells = plan.thermal_variances(weights, paths, own_seed)
    colour = _noise_colour(model, len(weights))
    noise = colour @ (cosines(len(weights)) @ (np.sqrt(plan.noise)[:, None] * weights)) ** 2
    baseline = _baseline_variance(model, edges, weights, chain)
    row = {
        "measured": measured,
        "thermal": thermal[:CHECKPOINTS] + in_cells @ straddling,
        "noise": noise[:CHECKPOINTS] + colour[-1] * plan.noise @ straddling,
        "baseline": baseline[:CHECKPOINTS],
        "quarter_variance": (thermal + noise + baseline)[CHECKPOINTS:],
    }
    last = CHECKPOINTS - 1
    final = weights[:, last].copy(), measured[last], (thermal + noise)[last]
    return row, partial(_simulated, model, *final, paths, own_seed)


def _simulated(
    model: Model, weights: Floats, measured: float, variance: float, paths: int, seed: int
) -> Floats:
    """The paths hold the noise as if it were white, so they are scaled to the true `variance`."""
    sample = simulate_work(model, paths, seed, weights.size)
    departure = np.diff(sample.values - sample.measured, prepend=0.0) @ weights
    return measured + departure * np.sqrt(variance / departure.var(ddof=1))


def _noise_colour(model: Model, cells: int) -> Floats:
    """The detector's power in each cosine along the pull, over its power in the slowest.

    That slowest is what the work of the whole pull feels. A part of the pull feels faster ones,
    which have less 1/f noise, and so does a tooth whose chain has taken up the slow ones.
    """
    solution, samples = engine_parts(model).chosen, len(model.trace)
    frequency = np.arange(cells).clip(1, samples) / (2 * samples)
    power = solution.fluctuations.parts(frequency, 1 / samples, solution.state)[1:].sum(axis=(0, 1))
    return power / power[0] if power[0] > 0 else np.ones(cells)


def _weights(moved: Floats, edges: Floats, marks: Floats) -> tuple[Floats, Floats]:
    """Cells × marks: what each cell's own work adds to the aligned work up to each later mark.

    A cell that is only partly inside has more variance than its weight says. The second table is
    that remainder, as a share of the cell's variance.
    """
    width, zeros = np.diff(edges), np.zeros(moved.size)
    scale = np.divide(width, moved, out=zeros.copy(), where=moved != 0)[:, None]
    per_width = np.divide(1, width, out=zeros, where=width != 0)[:, None]
    inside = ((marks - edges[:-1, None]) * per_width).clip(0, 1)
    inside = inside[:, 1:] - inside[:, :1]
    return inside * scale, inside * (1 - inside) * scale**2


def _after_chain_fit(weights: Floats, edges: Floats, chain: ChainMap) -> Floats:
    """The contour length was fitted to this same tooth, and took up part of its noise."""
    sensitivity = np.interp((edges[1:] + edges[:-1]) / 2, chain.stage, chain.sensitivity)
    moved, used = np.diff(edges), np.diff(edges.clip(*chain.fitted))
    on_length = sensitivity * used / np.maximum(moved, 1e-12) / (used @ sensitivity**2)
    return weights - np.outer(on_length, (sensitivity * moved) @ weights)


def _baseline_variance(
    model: Model, edges: Floats, weights: Floats, chain: ChainMap | None
) -> Floats:
    baseline = model.recording.baseline
    if baseline is None:
        return np.zeros(weights.shape[1])
    moved = np.diff(edges)
    variance = (np.nan_to_num(baseline.zero_error) * (moved @ weights)) ** 2
    if chain:
        held = np.interp((edges[1:] + edges[:-1]) / 2, chain.stage, chain.held)
        variance += (_drag_error(model, baseline) * ((held * moved) @ weights)) ** 2
    return variance


def _drag_error(model: Model, baseline: Baseline) -> float:
    """A short baseline may allow almost any drag, but the tooth does not.

    A molecule only adds friction, and a probe held back by more than the tooth's own force would
    not have followed the stage.
    """
    trace, slowest = model.recording, model.mean_diffusion()[1]
    by_friction = abs(baseline.speed) * trace.thermal_energy / slowest if slowest > 0 else np.inf
    most = min(by_friction, float(np.abs(trace.force).mean()))
    return min(float(np.nan_to_num(baseline.drag_error)), most / Z_95)
