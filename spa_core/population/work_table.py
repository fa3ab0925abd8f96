"""Each pull's work along the common range, and how much of it is thermal and instrument noise."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy

from ..arrays import Bools, Floats
from ..blas import one_blas_thread
from ..energy.ensemble import counted_from_first, work_between
from ..fitting.model import Model, engine_parts
from ..trace import Baseline, Trace
from ..units import Z_95
from ..work.simulate import MOST_CHECKPOINTS, simulate_work
from .alignment import Alignment, ChainMap

CHECKPOINTS = 40
QUARTERS = 4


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
    simulated: Floats = field(repr=False)
    """Members × paths: the final work that each pull's model gives."""
    bound: Bools = field(repr=False)
    """σ² is unresolved, so `thermal` is an upper limit."""

    @property
    def final(self) -> Floats:
        """Each pull's measured work over the whole range."""
        return self.measured[:, -1]

    @property
    def final_variance(self) -> Floats:
        """How much `final` would vary if the same molecule were pulled again."""
        return (self.thermal + self.noise + self.baseline)[:, -1]


def tabulate_work(
    models: Sequence[Model], alignment: Alignment, paths: int, seed: int
) -> WorkTable:
    marks = np.linspace(alignment.start, alignment.end, CHECKPOINTS + 1)
    rows = [
        _row(models[index], index, alignment, marks, paths, seed) for index in alignment.members
    ]
    return WorkTable(
        members=alignment.members,
        stage=marks[1:],
        bound=np.array([not models[index].resolution.resolved for index in alignment.members]),
        **{name: np.array([row[name] for row in rows]) for name in rows[0]},
    )


def aligned_work(trace: Trace, chain: ChainMap | None, marks: Floats) -> Floats:
    """The same in the aligned coordinate; on a common chain, without the drag."""
    if chain is None:
        return work_between(trace, marks)
    aligned = np.interp(trace.stage, chain.stage, chain.aligned)
    drag = trace.baseline.drag if trace.baseline else 0.0
    force = trace.force + drag * np.interp(trace.stage, chain.stage, chain.held)
    work = scipy.integrate.cumulative_trapezoid(force, aligned, initial=0)
    return counted_from_first(marks, aligned, work)


@one_blas_thread()
def _row(
    model: Model, index: int, alignment: Alignment, marks: Floats, paths: int, seed: int
) -> dict[str, Floats]:
    trace, chain = model.recording, alignment.maps.get(index)
    aligned = alignment.aligned(index, trace.stage)
    cells = round(2 * CHECKPOINTS * (aligned[-1] - aligned[0]) / (marks[-1] - marks[0]))
    # A seed of the pull's own keeps its paths the same whichever others are there.
    own_seed = zlib.crc32(trace.extension[:64].tobytes()) + (seed << 32)
    sample = simulate_work(model, paths, own_seed, min(cells, MOST_CHECKPOINTS))
    edges = np.append(trace.stage[0], sample.stage)
    moved = np.diff(edges)
    weights, straddling = _weights(moved, alignment.aligned(index, edges), marks[1:], marks[0])
    measured = aligned_work(trace, chain, marks)[1:]
    if chain:
        weights = _after_chain_fit(weights, edges, chain)

    steps = np.diff(sample.values - sample.measured, prepend=0.0)
    noise_steps = np.diff(sample.instrument_variance, prepend=0.0)
    thermal_steps = np.maximum(steps.var(axis=0) - noise_steps, 0.0)
    colour = _noise_colour(model, moved.size)

    def variances(weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Thermal, detector and baseline. The paths hold the noise as if it were white."""
        thermal = (steps @ weights).var(axis=0, ddof=1) - noise_steps @ weights**2
        waves = scipy.fft.dct(np.sqrt(noise_steps)[:, None] * weights, axis=0, norm="ortho")
        baseline = _baseline_variance(model, edges, weights, chain)
        return np.maximum(thermal, 0.0), colour @ waves**2, baseline

    thermal, noise, baseline = variances(weights)
    departure = steps @ weights[:, -1]
    departure *= np.sqrt((thermal + noise)[-1] / departure.var(ddof=1))
    quarter = slice(CHECKPOINTS // QUARTERS - 1, None, CHECKPOINTS // QUARTERS)
    return {
        "measured": measured,
        "thermal": thermal + thermal_steps @ straddling,
        "noise": noise + colour[-1] * noise_steps @ straddling,
        "baseline": baseline,
        "quarter_variance": np.sum(variances(np.diff(weights[:, quarter], prepend=0.0)), axis=0),
        "simulated": measured[-1] + departure,
    }


def _noise_colour(model: Model, cells: int) -> Floats:
    """The detector's power in each cosine along the pull, over its power in the slowest.

    That slowest is what the work of the whole pull feels. A part of the pull feels faster ones,
    which have less 1/f noise, and so does a tooth whose chain has taken up the slow ones.
    """
    solution, samples = engine_parts(model).chosen, len(model.trace)
    frequency = np.arange(cells).clip(1, samples) / (2 * samples)
    power = solution.fluctuations.parts(frequency, 1 / samples, solution.state)[1:].sum(axis=(0, 1))
    return power / power[0] if power[0] > 0 else np.ones(cells)


def _weights(moved: Floats, edges: Floats, marks: Floats, start: float) -> tuple[Floats, Floats]:
    """Cells × marks: what each cell's own work adds to the aligned work up to each mark.

    A cell that is only partly inside has more variance than its weight says. The second table is
    that remainder, as a share of the cell's variance.
    """
    width = np.diff(edges)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = np.clip((marks - edges[:-1, None]) / width, 0, 1)
        inside = np.nan_to_num(inside - np.clip((start - edges[:-1, None]) / width, 0, 1))
        scale = np.nan_to_num(width / moved[:, None], posinf=0.0, neginf=0.0)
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
