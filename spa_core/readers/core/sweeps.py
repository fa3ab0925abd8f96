"""The geometry of a recorded stage: its sweeps, and the end at which the surface lies."""

from itertools import pairwise

import numpy as np

from ...arrays import Bools, Floats
from .clock import new_starts

# By default a reversal counts once the stage has gone back by this share of its whole range.
_REVERSAL = 0.1
_PIECE = 16_000
# Against a hard surface the force changes by about k for each nm of the stage.
CONTACT_SLOPES = (0.4, 2.5)


def block_means(values: Floats, blocks: int) -> tuple[Floats, int]:
    """At least `blocks` means of consecutive samples, and how many samples each holds."""
    size = max(1, values.size // blocks)
    return values[: values.size // size * size].reshape(-1, size).mean(axis=1), size


def noise_of(values: Floats) -> float:
    """The sd of the sample-to-sample noise, unmoved by ramps and jumps."""
    return float(np.median(np.abs(np.diff(values[:200_000], 2)))) / 1.652 if values.size > 2 else 0


def find_sweeps(stage: Floats, time: Floats | None, reversal: float | None = None) -> list[slice]:
    """Runs in one direction, in order. A jump back or a restarted clock also ends one.

    `reversal` is how far the stage must go back for a turn to count, in nm.
    """
    breaks = _jumps(stage, max(0.5, 20 / stage.size) * np.ptp(stage))
    if time is not None:
        breaks[np.array(new_starts(time), int) - 1] = True
    edges = [0, *(np.flatnonzero(breaks) + 1), stage.size]
    if len(edges) > stage.size / 16:  # not a stage at all, or a clock that stands still
        edges = [0, stage.size]
    return [
        slice(start + a, start + b + 1)
        for start, stop in pairwise(edges)
        for a, b in pairwise(_turning_points(stage[start:stop], reversal))
    ]


def _jumps(stage: Floats, limit: float) -> Bools:
    """In pieces that stay in the cache."""
    pieces = (stage[start : start + _PIECE + 1] for start in range(0, stage.size, _PIECE))
    return np.concatenate([np.abs(np.diff(piece)) > limit for piece in pieces])


def _turning_points(stage: Floats, reversal: float | None) -> list[int]:
    means, size = block_means(stage, 20_000)
    reversal = max(reversal or _REVERSAL * np.ptp(means), 10 * noise_of(means))
    if not reversal:
        return []
    # Only where the coarse level changes can a reversal be confirmed.
    changes = np.flatnonzero(np.diff(np.floor(means / (reversal / 4)), prepend=np.inf))
    turns, direction, low, high = [], 0, 0, 0
    for index in changes.tolist():
        low = index if means[index] < means[low] else low
        high = index if means[index] > means[high] else high
        if direction <= 0 and means[index] - means[low] > reversal:
            turns.append((index, -1))
            direction, high = 1, index
        elif direction >= 0 and means[high] - means[index] > reversal:
            turns.append((index, 1))
            direction, low = -1, index
    points = [0]
    for (before, _), (after, side) in pairwise(turns):
        around = stage[before * size : (after + 1) * size]
        points.append(before * size + int(np.argmax(side * around)))
    return [*points, stage.size - 1]


def without_pauses(stage: Floats, sign: int, *, alone: bool) -> slice:
    """The moving part of a sweep in direction `sign`. A lone sweep keeps a gentle start."""
    fine, size = block_means(stage, 20_000)
    fine = sign * fine
    means, _ = block_means(fine, 400)
    # The extremes of a noisy position lie beyond where it rested.
    noise = noise_of(means)
    low, high = means.min() + noise, means.max() - noise
    travel = high - low

    def pause(distance: Floats) -> int:
        near, further = (np.count_nonzero(distance < share * travel) for share in (0.03, 0.13))
        samples = size * (near - 0.3 * (further - near))
        return round(samples) if samples > max(4, (0.05 if alone else 0.01) * stage.size) else 0

    return slice(pause(fine - low), stage.size - pause(high - fine))


def surface_end(stage: Floats, force: Floats) -> int:
    """-1 or 1 if the force is far livelier at the low or the high end of the range; else 0."""
    stride = max(1, stage.size // 200_000)
    stage, force = stage[::stride], force[::stride]
    margin = 0.1 * np.ptp(stage)
    low = np.ptp(force[stage <= stage.min() + margin])
    high = np.ptp(force[stage >= stage.max() - margin])
    return -1 if low > 2 * high else 1 if high > 2 * low else 0


def starts_in_contact(stage: Floats, bend: Floats) -> bool:
    """Whether the first clear change of force / k comes at once, with a hard surface's slope."""
    bend, _ = block_means(bend, 4000)
    noise = noise_of(bend)
    change = bend - np.median(bend[:3])
    clear = np.abs(change) > max(10 * noise, 0.1 * np.ptp(bend))
    if not clear.any():
        return False
    stop = max(int(np.argmax(clear)), 1)
    step = np.ptp(block_means(stage, 100)[0]) / bend.size
    # A detector that is saturated at first stays flat for a while.
    start = int(np.flatnonzero(np.abs(change[:stop]) <= max(2 * noise, np.abs(change[0])))[-1])
    slope = change[stop] / ((stop - start) * step)
    return bool(start < 0.2 * bend.size and CONTACT_SLOPES[0] < abs(slope) < CONTACT_SLOPES[1])


def turns_with_force(extension: Floats, bend: Floats) -> int:
    """The sign s for which extension + s × bend is a smooth stage; 0 if the data cannot tell."""
    extension, bend = (np.diff(block_means(values, 1000)[0], 2) for values in (extension, bend))
    plus, minus = (float(np.sum((extension + sign * bend) ** 2)) for sign in (1, -1))
    return 1 if plus <= minus else -1 if minus < 0.7 * plus else 0
