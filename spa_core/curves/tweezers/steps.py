"""Finding the steps of a sweep: generously at first, and then keeping those that are sure."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints, floats, kernel
from ..series import robust_sd
from .branches import Branches, Points

_PASSES = 3
_PIECES, _SPANS_IN_A_PIECE = (2, 5, 12, 24), 6
_MOST_LEVELS, _MOST_STEPS = 600, 300
# In standard errors, beyond the largest that so many independent values reach by chance.
# A step needs twice that margin unless another of about its size has it.
_MARGIN, _ALIKE = 1.0, 1.4
# A filter's ringing or tail leaves this share of a step in the response time next to it.
_RINGING = 0.05
# Nor does its ringing come near this share of the step's own steepest slope.
_SHOULDER = 0.2
_CLEAR = 4.0  # sd of the noise in a slope
_AROUND = 25  # responses, within which that noise is measured


def find_steps(points: Points) -> Branches:
    """A supple curve can hide a step, and a stiff one needs false steps. So several are tried."""
    spans = max(len(points) / points.response, 20)
    chance = math.sqrt(2 * math.log(spans))
    # As Student's t, for a noise that few spans measure poorly.
    chance *= 1 + (chance**2 + 1) / spans

    def cost(found: Branches) -> float:
        steps = (chance + _MARGIN) ** 2 * found.edges.size
        return found.misfit + math.log(spans) * found.points.pieces + steps

    best = _settled(replace(points, pieces=_PIECES[0]), chance)
    for pieces in _PIECES[1:]:
        if spans < _SPANS_IN_A_PIECE * pieces:
            break
        if cost(found := _settled(replace(points, pieces=pieces), chance)) > cost(best):
            break
        best = found
    edges = _with_shoulders(best)
    return Branches.fit(best.points, edges) if edges.size > best.edges.size else best


def _settled(points: Points, chance: float) -> Branches:
    found = Branches.fit(points, np.empty(0, np.int64))
    for _ in range(_PASSES):
        earlier = found.edges
        found = _sure(Branches.fit(points, _candidates(found, chance)), chance)
        if not np.array_equal(edges := _centred(found), found.edges):
            found = _sure(Branches.fit(points, edges), chance)
        if not (abrupt := _abruptness(found) > chance).all():
            found = _sure(Branches.fit(points, found.edges[abrupt]), chance)
        if np.array_equal(earlier, found.edges):
            break
    return found


def _candidates(found: Branches, chance: float) -> Ints:
    points = found.points
    left = points.force - found.trend
    power = float(points.noise.power_at(2.0 * points.response))
    count = int(np.clip(4 * np.ptp(left) / math.sqrt(power / points.response), 2, _MOST_LEVELS))
    levels, weights = np.linspace(left.min(), left.max(), count), 1 / power / points.noise.local**2
    penalty = 0.7 * chance**2
    while (edges := _level_runs(floats(left), weights, levels, penalty)).size > _MOST_STEPS:
        penalty *= 2
    return edges


@kernel
def _level_runs(values: Floats, weights: Floats, levels: Floats, penalty: float) -> Ints:
    """Where to change level, so that the squared misfit and `penalty` for each change are least."""
    costs, since = np.zeros(levels.size), np.zeros(levels.size, np.int64)
    run_start, best = np.zeros(values.size, np.int64), 0.0
    for i in range(values.size):
        fresh, best = best + penalty, np.inf
        for level in range(levels.size):
            if fresh < costs[level]:
                costs[level], since[level] = fresh, i
            costs[level] += weights[i] * (values[i] - levels[level]) ** 2
            if costs[level] < best:
                best, run_start[i] = costs[level], since[level]
    edges, count, start = np.empty(values.size, np.int64), 0, run_start[-1]
    while start > 0:
        edges[count], count, start = start, count + 1, run_start[start - 1]
    return edges[:count][::-1].copy()


def _sure(found: Branches, chance: float) -> Branches:
    """Drop the weakest steps in turn, since each one that goes strengthens its neighbours."""
    while found.edges.size:
        scores, sizes = _scores(found), np.log(np.abs(found.jumps) + 1e-300)
        surest = sizes[scores > chance + 2 * _MARGIN]
        known = (np.abs(sizes[:, None] - surest) < math.log(_ALIKE)).any(axis=1)
        scores -= chance + _MARGIN * (2 - known)
        beside = np.pad(scores, 1, constant_values=np.inf)
        weak = (scores < 0) & (scores < beside[:-2]) & (scores <= beside[2:])
        if not weak.any():
            break
        found = Branches.fit(found.points, found.edges[~weak])
    return found


def _scores(found: Branches) -> Floats:
    """Each jump in standard errors; 0 for one that only completes the jump beside it."""
    response, jumps = found.points.response, found.jumps
    lengths = np.diff(np.concatenate([[0], found.edges, [len(found.points)]]))
    sizes = np.pad(np.abs(jumps), 1)
    ringing = _RINGING * np.minimum(1, 2 * response / lengths)
    variance = found.jump_errors**2 + (ringing[:-1] * sizes[:-2]) ** 2
    scores = np.abs(jumps) / np.sqrt(variance + (ringing[1:] * sizes[2:]) ** 2)
    passing = (lengths[1:-1] <= 1.5 * response) & (jumps[1:] * jumps[:-1] > 0)
    smaller = np.arange(passing.size) + (sizes[2:-1] < sizes[1:-2])
    scores[smaller[passing]] = 0
    # One stray sample is no state, and a filter is unsettled at both ends of the data.
    brief = lengths < max(response / 2, 2)
    brief[[0, -1]] = lengths[[0, -1]] < 2 * response
    scores[(brief[:-1] | brief[1:]) & ~(np.append(passing, False) | np.append(False, passing))] = 0
    return floats(scores)


def _abruptness(found: Branches) -> Floats:
    """Each jump in standard errors, from the points next to it alone. Drift makes no such jump."""
    points, edges = found.points, found.edges
    sums = np.cumsum(np.append(0.0, points.force - found.trend))
    lengths = np.diff(np.concatenate([[0], edges, [len(points)]]))
    blur = np.minimum(points.response // 2, lengths // 4)
    spans = np.minimum(max(points.noise.quietest, points.response), lengths - 2 * blur)
    stops, starts = edges - blur[:-1], edges + blur[1:]
    before = (sums[stops] - sums[stops - spans[:-1]]) / spans[:-1]
    after = (sums[starts + spans[1:]] - sums[starts]) / spans[1:]
    variances = points.noise.cautious_power(spans) / spans
    errors = np.sqrt(variances[:-1] + variances[1:]) * points.noise.local[edges]
    return floats((after - before) * np.sign(found.jumps) / errors)


def _centred(found: Branches) -> Ints:
    """Each step where the force passes half way between its two levels."""
    left, edges = found.points.force - found.trend, found.edges.copy()
    for index, jump in enumerate(found.jumps.tolist()):
        start = edges[index - 1] if index else 0
        stop = edges[index + 1] if index + 1 < edges.size else left.size
        beyond = (left[start : stop - 1] - found.levels[index] - jump / 2) * jump
        edges[index] = start + 1 + np.argmin(np.cumsum(beyond))
    return edges


def _with_shoulders(found: Branches) -> Ints:
    """A blurred step is steepest once. If it slows down in between, it is two steps."""
    points = found.points
    if points.response < 3 or not found.edges.size:
        return found.edges
    left, half = points.force - found.trend, max(points.response // 8, 1)
    slopes = np.pad(left[2 * half - 1 :] - left[: 1 - 2 * half], (half, half - 1))
    bounds, edges = np.concatenate([[0], found.edges, [len(points)]]), []
    for index, edge in enumerate(found.edges.tolist()):
        start = max(edge - 2 * points.response, (bounds[index] + edge) // 2 + 1)
        stop = min(edge + 2 * points.response, (bounds[index + 2] + edge) // 2 - 1) + 1
        near = slopes[start:stop] * np.sign(found.jumps[index])
        edges.append(edge)
        if near.size < 3:
            continue
        top = int(np.argmax(near))
        valleys = np.minimum.accumulate(near[top::-1])[:0:-1], np.minimum.accumulate(near[top:])
        rises = near - np.maximum(np.concatenate(valleys), 0)
        other = int(np.argmax(rises))
        noise = robust_sd(
            slopes[max(edge - _AROUND * points.response, 0) : edge + _AROUND * points.response]
        )
        if rises[other] > max(_CLEAR * noise, _SHOULDER * near[top]):
            edges[-1:] = sorted([start + top, start + other])
    return np.array(edges, np.int64)
