"""Sudden changes of force or of noise inside a tooth, which the Q-test barely sees."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import scipy

from ..arrays import Floats, Ints, median
from ..errors import require
from ..fitting.model import Model, engine_parts
from ..fitting.solution import Solution
from ..fitting.spline import GRID
from ..fitting.windows import Partition, ScaledTrace, lagged_products, linear_trends, variogram
from ..recording.candidates import FLICKER
from ..recording.innovations import LONGEST_MEMORY, innovations
from .q_test import require_level
from .robust_noise import robust_covariance
from .scan import Feature, scan

_MOST_BLOCKS = 250
_SHORTEST_FORCE_BLOCK = 4
_SHORTEST_NOISE_BLOCK = 12
# A mean path whose compliance leaves this range may have been bent by a jump.
_BENT = (0.15, 1.1)
_UNMISTAKABLE = 1e-4
# A change of scatter below this factor is of no consequence, however sure a long trace makes it.
_SMALLEST_NOISE_CHANGE = 1.1
# Between two standard normal numbers.
_MEDIAN_DIFFERENCE = NormalDist(0, 2**0.5).inv_cdf(0.75)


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


# No setting but α changes them, so the last ones are kept for as long as their pull's fit lives.
_FOUND: WeakKeyDictionary[Solution, tuple[float, list[Transition]]] = WeakKeyDictionary()


def find_transitions(model: Model, alpha: float = 0.05) -> list[Transition]:
    """Transitions in time order. A trace without any gets one with probability at most `alpha`.

    The search ignores the windows' edges and the chosen noise scheme.
    """
    require(model, Model, "find_transitions")
    require_level(alpha)
    if len(model.trace) < 2 * _SHORTEST_NOISE_BLOCK:
        return []
    solution = engine_parts(model).automatic
    level, found = _FOUND.get(solution, (None, []))
    if level != alpha:
        found = [*_force_transitions(model, alpha / 2), *_noise_transitions(model, alpha / 2)]
        _FOUND[solution] = alpha, found
    return sorted(found, key=lambda transition: transition.time)


def _blocks(samples: int, shortest: int) -> Ints:
    count = min(samples // shortest, _MOST_BLOCKS)
    return np.arange(count + 1) * samples // count


def _force_transitions(model: Model, alpha: float) -> list[Transition]:
    solution, pull = (
        _without_own_flicker(engine_parts(model).automatic),
        engine_parts(model).automatic.scaled,
    )
    blocks = pull.cut(_blocks(len(pull.trace), _SHORTEST_FORCE_BLOCK).size - 1)
    features = []
    # A large jump bends the fit and passes for slow thermal motion, and so would hide itself.
    compliance = solution.path.compliance
    if solution.rejected or compliance.max() > _BENT[1] or compliance.min() < _BENT[0]:
        features = _scan_force(blocks, *_whitened_robustly(pull, blocks), alpha)
    if not features or features[0].p_value > _UNMISTAKABLE:
        expected = np.interp(blocks.progress[:, 0], GRID, solution.path.force)
        slow = solution.plateau(solution.state, max(blocks.lengths[0], LONGEST_MEMORY))
        plateau = blocks.resampled(slow, solution.windows)
        features = _scan_force(blocks, expected, solution.innovations, plateau, alpha)
    return [
        _transition(model, blocks.edges, feature, "force", feature.size * pull.force_unit)
        for feature in features
    ]


def _without_own_flicker(solution: Solution) -> Solution:
    """1/f noise that was fitted to this pull alone may be the very transition that is sought."""
    parameters = solution.fluctuations.parameters.copy()
    if solution.scaled.instrument or not parameters[FLICKER]:
        return solution
    parameters[FLICKER] = 0.0
    return replace(solution, fluctuations=replace(solution.fluctuations, parameters=parameters))


def _scan_force(
    blocks: Partition, expected: Floats, series: Floats, plateau: Floats, alpha: float
) -> list[Feature]:
    """Innovations are white, so blocks of them give independent readings of the mean force."""
    means = linear_trends(series, blocks.edges)[:, 0]
    force = expected - means * np.sqrt(plateau)
    error = np.sqrt(plateau / blocks.lengths)
    error *= max(_local_scatter(means * np.sqrt(blocks.lengths)), 1.0)
    return scan(force, error, order=4, bumps=True, alpha=alpha)


def _whitened_robustly(pull: ScaledTrace, blocks: Partition) -> tuple[Floats, Floats, Floats]:
    """A constant force, the innovations about it, and the spectral plateau."""
    covariance, plateau = robust_covariance(pull)
    force = pull.trace.force / pull.force_unit
    start, ends = force[: blocks.lengths[0]].mean(), blocks.edges[[0, -1]]
    series = innovations(start - force, ends, ends[:1], covariance[None])[0]
    return np.full(len(blocks), start), series, np.full(len(blocks), plateau)


def _noise_transitions(model: Model, alpha: float) -> list[Transition]:
    deviation = engine_parts(model).automatic.deviation
    edges = _blocks(deviation.size, _SHORTEST_NOISE_BLOCK)
    level = np.log(variogram(deviation, edges, 1) + 1e-12)
    products = lagged_products(np.diff(deviation[:200_000]), 3) + 1e-300
    independent = (np.diff(edges) - 1) / (1 + 2 * ((products[1:] / products[0]) ** 2).sum())
    error = np.sqrt(scipy.special.zeta(2, independent / 2))  # the trigamma function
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
    scatter = median(np.abs(values[1:] - values[:-1])) / _MEDIAN_DIFFERENCE
    return float(scatter * (1 - 1.3 / np.sqrt(values.size)))


def _transition(
    model: Model, edges: Ints, feature: Feature, kind: Literal["force", "noise"], size: float
) -> Transition:
    trace = model.trace
    sample = int(np.interp(feature.position, np.arange(edges.size), edges))
    block_time = trace.time_step * edges[-1] / (edges.size - 1)
    return Transition(
        time=float(trace.time[sample]),
        extension=float(
            np.interp(
                trace.stage[sample],
                engine_parts(model).curves.stage,
                engine_parts(model).curves.extension,
            )
        ),
        stage=float(trace.stage[sample]),
        kind=kind,
        size=size,
        duration=float(np.sqrt(8 * np.log(2)) * feature.width * block_time),
        p_value=min(1.0, 2 * feature.p_value),
    )
