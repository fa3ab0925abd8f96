"""Scanning a retract for falls of force that noise cannot explain.

A loaded molecule's force only rises. Means before and after each sample are compared over widths
from one sample to a few nanometres, each against the noise that the curve shows at that width.
"""

import numpy as np

from ..arrays import Floats, Ints, kernel
from .series import crossing, robust_sd, scatter

# Densely sampled curves are first averaged, down to this many blocks in the widest comparison.
_FINEST_SHARE = 64
_FEWEST_FOR_END = 140
_VIBRATION_SHARE = 0.8


def find_falls(force: Floats, reach: int, noise: float, noise_from: int) -> tuple[Ints, Ints]:
    """The middle of each significant fall, and the width at which it is largest."""
    grain = max(1, reach // _FINEST_SHARE)
    # Sorted here, since numba takes seconds to compile a sort.
    found = np.array(_candidates(force, grain, reach, noise, noise_from)).reshape(-1, 4)
    widths, middles = _keep_largest(force, grain, found[np.lexsort(found.T[::-1])])
    return middles[widths > 0], widths[widths > 0]


@kernel
def _candidates(
    force: Floats, grain: int, reach: int, noise: float, noise_from: int
) -> list[float]:
    """Four numbers for each: minus the fall, its start, its span, and the force halfway down."""
    blocks = force.size // grain
    totals = np.zeros(blocks + 1)
    for block in range(blocks):
        totals[block + 1] = totals[block] + force[block * grain : (block + 1) * grain].mean()

    # How much more slowly than white noise this noise averages away.
    memory = max(noise / max(scatter(force[noise_from:], 1), 1e-9), 1.0)
    found = [0.0 for _ in range(0)]
    width = 1
    while width * grain <= reach and 6 * width < blocks:
        gap, every = (width - 1) // 4, max(1, width // 4)
        span = 2 * width + gap
        falls = np.empty((blocks - span) // every + 1)
        for j in range(falls.size):
            i = j * every
            before, after = (
                totals[i + width] - totals[i],
                totals[i + span] - totals[i + span - width],
            )
            falls[j] = (before - after) / width
        trials = blocks / width
        usual = _usual_fall(falls[noise_from // grain // every :], (width + gap) // every)
        white = noise * np.sqrt(2 / (width * grain))
        # Teeth of a few samples swamp both bounds; the curve's end is usually free of them.
        at_end = robust_sd(falls[-falls.size // 4 :: 1 + falls.size // 4000].copy())
        at_end = 1.1 * at_end if falls.size > _FEWEST_FOR_END else np.inf
        usual = max(min(usual, max(white * min(memory, np.sqrt(width * grain)), at_end)), white / 4)
        # The second term allows for the error of `usual` in a short curve.
        limit = max(usual * (np.sqrt(2 * np.log(trials)) + 0.1 + 12 / trials), 1.5 * noise)
        for j in range(falls.size):
            if falls[j] > limit and _stands_alone(falls, j, 3 * span // every, limit):
                i = j * every
                halfway = (totals[i + width] - totals[i]) / width - falls[j] / 2
                for number in (-falls[j], float(i * grain), float(span * grain), halfway):
                    found.append(number)
        width = width + 1 if width < 4 else width * 3 // 2
    return found


@kernel
def _keep_largest(force: Floats, grain: int, found: Floats) -> tuple[Ints, Ints]:
    """By block: the width and the middle of a fall that no earlier candidate lies within."""
    blocks = force.size // grain
    taken = np.zeros(blocks + 1, np.int64)
    middles = np.zeros(blocks + 1, np.int64)
    for row in found:
        start, span, halfway = int(row[1]), int(row[2]), row[3]
        if not taken[start // grain : (start + span) // grain + 1].any():
            middle = max(crossing(force, start, start + span, halfway, 0.0), 1)
            taken[middle // grain], middles[middle // grain] = max(span // 2, 1), middle
    return taken, middles


@kernel
def _usual_fall(falls: Floats, lag: int) -> float:
    """The sd that noise alone gives these differences; two upper bounds, as teeth inflate both."""
    if falls.size < 2 * lag + 4:
        return np.inf
    every = 1 + falls.size // 2000
    plain = robust_sd(falls[::every].copy())
    detrended = robust_sd(falls[lag::every] - falls[:-lag:every]) / np.sqrt(2.5)
    return min(plain, detrended)


@kernel
def _stands_alone(falls: Floats, index: int, around: int, limit: float) -> bool:
    """A local maximum, and not one swing of a vibration, which rises as fast on either side."""
    fall = falls[index]
    if fall < falls[max(index - 2, 0) : index + 3].max():
        return False
    before, after = falls[max(index - around, 0) : index + 1], falls[index : index + around]
    return min(-before.min(), -after.min()) < max(_VIBRATION_SHARE * fall, 1.5 * limit)
