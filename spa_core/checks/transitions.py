"""Sudden changes of force or of noise inside a tooth, which the Q-test barely sees."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from ..arrays import Floats, Ints
from ..fitting import low_pass
from ..fitting.guess import robust_guess
from ..fitting.likelihood import evaluate
from ..fitting.model import Model
from ..fitting.spline import GRID
from ..fitting.windows import Partition, Pull, lagged_products, linear_trends, variogram
from .q_test import require_level
from .scan import Feature, scan

_MOST_BLOCKS = 250
_SHORTEST_FORCE_BLOCK = 4
_SHORTEST_NOISE_BLOCK = 12
# A mean path whose compliance leaves this range may have been bent by a jump.
_BENT = (0.15, 1.1)
_UNMISTAKABLE = 1e-4
# A change of scatter below this factor is of no consequence, however sure a long trace makes it.
_SMALLEST_NOISE_CHANGE = 1.1


@dataclass(frozen=True, kw_only=True)
class Transition:
    time: float
    extension: float
    stage: float
    kind: Literal["force", "noise"]
    size: float
    """For "force", the jump or the hump's height in pN. For "noise", the factor by which the
    scatter from one sample to the next changes."""
    duration: float
    """Of a hump, as its full width at half height in s; 0 for a jump."""
    p_value: float
    """Allows for the search along the whole trace, for both kinds."""


def find_transitions(model: Model, alpha: float = 0.05) -> list[Transition]:
    """Transitions in time order. A trace without any gets one with probability at most `alpha`.

    The search ignores the windows' edges and the chosen noise scheme.
    """
    require_level(alpha)
    found = [*_force_transitions(model, alpha / 2), *_noise_transitions(model, alpha / 2)]
    return sorted(found, key=lambda transition: transition.time)


def _blocks(samples: int, shortest: int) -> Ints:
    count = min(samples // shortest, _MOST_BLOCKS)
    return np.arange(count + 1) * samples // count


def _force_transitions(model: Model, alpha: float) -> list[Transition]:
    solution, pull = model.default, model.default.pull
    blocks = pull.cut(_blocks(len(pull.trace), _SHORTEST_FORCE_BLOCK).size - 1)
    features = []
    # A large jump bends the fit and passes for slow thermal motion, and so would hide itself.
    compliance = solution.path.compliance
    if solution.anomaly or compliance.max() > _BENT[1] or compliance.min() < _BENT[0]:
        features = _scan_force(blocks, *_whitened_robustly(pull, blocks), alpha)
    if not features or features[0].p_value > _UNMISTAKABLE:
        expected = np.interp(blocks.progress[:, 0], GRID, solution.path.force)
        series = solution.estimate.likelihood.series[0]
        plateau = blocks.resampled(solution.fluctuations.plateau, solution.windows)
        features = _scan_force(blocks, expected, series, plateau, alpha)
    return [
        _transition(model, blocks.edges, feature, "force", feature.size * pull.force_unit)
        for feature in features
    ]


def _scan_force(
    blocks: Partition, expected: Floats, series: Floats, plateau: Floats, alpha: float
) -> list[Feature]:
    """Innovations are white, so blocks of them give independent readings of the mean force."""
    innovations = linear_trends(series, blocks.edges)[:, 0]
    force = expected - innovations * np.sqrt(plateau)
    error = np.sqrt(plateau / blocks.lengths)
    error *= max(_local_scatter(innovations * np.sqrt(blocks.lengths)), 1.0)
    return scan(force, error, order=4, bumps=True, alpha=alpha)


def _whitened_robustly(pull: Pull, blocks: Partition) -> tuple[Floats, Floats, Floats]:
    """A constant force, the innovations about it, and the spectral plateau."""
    robust = robust_guess(pull).fluctuations
    force = pull.trace.force / pull.force_unit
    start = force[: blocks.lengths[0]].mean()
    rate, variance = np.full((1, 2), robust.rate[0]), np.full((1, 2), robust.variance[0])
    whole = evaluate(start - force, blocks.edges[[0, -1]], rate, variance, robust.noise, series=1)
    return np.full(len(blocks), start), whole.series[0], np.full(len(blocks), robust.plateau[0])


def _noise_transitions(model: Model, alpha: float) -> list[Transition]:
    deviation = low_pass.undo(model.default.deviation, model.default.dynamics.low_pass)
    edges = _blocks(deviation.size, _SHORTEST_NOISE_BLOCK)
    level = np.log(variogram(deviation, edges, 1) + 1e-12)
    products = lagged_products(np.diff(deviation[:200_000]), 3) + 1e-300
    independent = (np.diff(edges) - 1) / (1 + 2 * ((products[1:] / products[0]) ** 2).sum())
    error = np.sqrt(scipy.special.polygamma(1, independent / 2))
    error *= max(_local_scatter(level / error.mean()), 1.0)
    return [
        _transition(model, edges, feature, "noise", float(np.exp(feature.size / 2)))
        for feature in scan(level, error, order=2, bumps=False, alpha=alpha)
        if abs(feature.size / 2) > np.log(_SMALLEST_NOISE_CHANGE)
    ]


def _local_scatter(values: Floats) -> float:
    """The sd that neighbours' differences show, less its own error; jumps do not count.

    Real recordings scatter more than the model says, and that must not pass for transitions.
    """
    scatter = np.median(np.abs(np.diff(values))) / (scipy.special.ndtri(0.75) * np.sqrt(2))
    return float(scatter * (1 - 1.3 / np.sqrt(values.size)))


def _transition(
    model: Model, edges: Ints, feature: Feature, kind: Literal["force", "noise"], size: float
) -> Transition:
    trace = model.trace
    sample = int(np.interp(feature.position, np.arange(edges.size), edges))
    block_time = trace.time_step * edges[-1] / (edges.size - 1)
    return Transition(
        time=float(trace.time[sample]),
        extension=float(np.interp(trace.stage[sample], model.curves.stage, model.curves.extension)),
        stage=float(trace.stage[sample]),
        kind=kind,
        size=size,
        duration=float(np.sqrt(8 * np.log(2)) * feature.width * block_time),
        p_value=min(1.0, 2 * feature.p_value),
    )
