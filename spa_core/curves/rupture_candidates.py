"""Scanning a retract for falls of force that noise cannot explain.

A loaded molecule's force only rises. Means before and after each sample are compared over widths
from one sample to a few nanometres, each against what the probe's noise gives at that width.
"""

import numpy as np

from ..arrays import Floats, Ints, inner, kernel
from .noise import GAPS, WIDTHS, Noise
from .series import crossing, mean_of

# The chance that noise alone passes the limit of one width, anywhere in a level recording. A curve
# must pass the strict limit once. It is then known to hold ruptures, and smaller ones are likely.
_STRICT, _LENIENT = 0.001, 0.1
_VIBRATION_SHARE = 0.8


def find_candidates(force: Floats, noise: Noise) -> tuple[Ints, Ints]:
    """The middle of each significant fall, and the width at which it is largest."""
    grain, blocks = noise.grain, force.size // noise.grain
    used = int(np.count_nonzero((WIDTHS * grain <= noise.reach) & (blocks > 6 * WIDTHS)))
    limits = np.maximum(_limits(noise, blocks, used, _LENIENT), 1.5 * noise.sd)
    found = np.array(_candidates(force, grain, WIDTHS, GAPS, limits)).reshape(-1, 4)
    width = np.searchsorted((2 * WIDTHS + GAPS) * grain, found[:, 2])
    if not (-found[:, 0] > _limits(noise, blocks, used, _STRICT)[width]).any():
        found = found[:0]
    # Sorted here, since numba takes seconds to compile a sort.
    widths, middles = _keep_largest(force, grain, found[np.lexsort(found.T[::-1])])
    return middles[widths > 0], widths[widths > 0]


def _limits(noise: Noise, blocks: int, used: int, chance: float) -> Floats:
    """The largest falls that noise gives, with Student's allowance for its uncertain size."""
    # Rice's formula: a difference of means swings upwards about once in three widths.
    squared = 2 * np.log(blocks / (3 * WIDTHS[:used]) / chance)
    freedom = noise.freedom[:used]
    return np.asarray(noise.fall_sd[:used] * np.sqrt(freedom * np.expm1(squared / freedom)))


@kernel
def _candidates(force: Floats, grain: int, widths: Ints, gaps: Ints, limits: Floats) -> list[float]:
    """Four numbers for each: minus the fall, its start, its span, and the force halfway down."""
    blocks = force.size // grain
    totals = np.zeros(blocks + 1)
    for block in range(blocks):
        totals[block + 1] = totals[block] + mean_of(force, block * grain, (block + 1) * grain)

    found = [0.0 for _ in range(0)]
    for index in range(limits.size):
        width, gap, limit = widths[index], gaps[index], limits[index]
        every = max(1, width // 4)
        span = 2 * width + gap
        falls = np.empty((blocks - span) // every + 1)
        for j in range(falls.size):
            i = j * every
            before, after = (
                totals[i + width] - totals[i],
                totals[i + span] - totals[i + span - width],
            )
            falls[j] = (before - after) / width
        for j in range(falls.size):
            if falls[j] > limit and _stands_alone(falls, j, 3 * span // every, limit):
                i = j * every
                halfway = (totals[i + width] - totals[i]) / width - falls[j] / 2
                for number in (-falls[j], float(i * grain), float(span * grain), halfway):
                    found.append(number)
    return found


@kernel
def _keep_largest(force: Floats, grain: int, found: Floats) -> tuple[Ints, Ints]:
    """By block: the width and the middle of a fall that no earlier candidate lies within."""
    blocks = force.size // grain
    taken = np.zeros(blocks + 1, np.int64)
    middles = np.zeros(blocks + 1, np.int64)
    for row in range(len(found)):
        start, span, halfway, others = int(found[row, 1]), int(found[row, 2]), found[row, 3], 0
        for block in range(start // grain, min((start + span) // grain, blocks) + 1):
            others += taken[block]
        if not others:
            middle = max(crossing(force, start, start + span, halfway, 0.0), 1)
            taken[middle // grain], middles[middle // grain] = max(span // 2, 1), middle
    return taken, middles


@inner
def _stands_alone(falls: Floats, index: int, around: int, limit: float) -> bool:
    """A local maximum, and not one swing of a vibration, which rises as fast on either side."""
    fall, before, after = falls[index], -np.inf, -np.inf
    for other in range(max(index - 2, 0), min(index + 3, falls.size)):
        if fall < falls[other]:
            return False
    for other in range(max(index - around, 0), index + 1):
        before = max(before, -falls[other])
    for other in range(index, min(index + around, falls.size)):
        after = max(after, -falls[other])
    return min(before, after) < max(_VIBRATION_SHARE * fall, 1.5 * limit)
