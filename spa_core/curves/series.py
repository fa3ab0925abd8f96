"""Small compiled measurements on a noisy series, shared by the steps that read a curve."""

import numpy as np

from ..arrays import Floats, inner, kernel

_MOST_VALUES = 1500
# Normal noise cut at 3 sd keeps this share of its sd.
CLIPPED_SHARE = 0.9866


@kernel
def robust_sd(values: Floats) -> float:
    """The sd of the bulk of the values, with outliers clipped until it settles."""
    centre, limit, sd = 0.0, np.inf, 0.0
    for turn in range(8):
        count, total, squares = 0.0, 0.0, 0.0
        for value in values:
            inside = 1.0 if abs(value - centre) <= limit else 0.0
            count += inside
            total += inside * value
            squares += inside * value * value
        if count < 2:
            break
        centre = total / count
        sd = np.sqrt(max(squares / count - centre**2, 0.0))
        # Clipping hard at first keeps a fair minority of outliers from holding the limit open.
        limit = (1.8 if turn < 3 else 3.0) * sd
    return sd / CLIPPED_SHARE


@kernel
def scatter(values: Floats, lag: int) -> float:
    """The sd of noise that is uncorrelated at `lag`, on top of a trend with a few jumps."""
    count = values.size - 2 * lag
    if count < 2:
        return 0.0
    every = 1 + count // _MOST_VALUES
    bends = np.empty((count - 1) // every + 1)
    for i in range(bends.size):
        bends[i] = values[i * every] - 2 * values[i * every + lag] + values[i * every + 2 * lag]
    return robust_sd(bends) / np.sqrt(6)


@inner
def mean_of(values: Floats, start: int, stop: int) -> float:
    """A slice's own `mean` takes numba far longer, both to compile and to run."""
    total = 0.0
    for i in range(start, stop):
        total += values[i]
    return total / (stop - start)


@kernel
def block_means(values: Floats, blocks: int) -> Floats:
    means = np.empty(blocks)
    for block in range(blocks):
        start, stop = block * values.size // blocks, (block + 1) * values.size // blocks
        means[block] = mean_of(values, start, stop)
    return means


@kernel
def line(values: Floats, start: int, stop: int) -> tuple[float, float]:
    """The least-squares line through `values[start:stop]`: its value at `start`, and its slope."""
    count = stop - start
    middle = (count - 1) / 2
    total = moment = 0.0
    for i in range(count):
        total += values[start + i]
        moment += values[start + i] * (i - middle)
    slope = 12 * moment / (count * (count**2 - 1.0)) if count > 1 else 0.0
    return total / count - slope * middle, slope


@kernel
def crossing(values: Floats, start: int, stop: int, level: float, slope: float) -> int:
    """The first sample after the values fall through a line that has `level` at `start`.

    It is the split that leaves the most area above the line before it, which single noisy
    samples cannot move far.
    """
    best, area, most = start, 0.0, 0.0
    for i in range(start, stop):
        area += values[i] - level - slope * (i - start)
        if area > most:
            best, most = i + 1, area
    return best
