"""Finding the sudden falls of force in a retract.

A loaded molecule's force only rises, so any fall that noise cannot explain is a rupture. Falls
are sought by comparing means before and after each sample, over widths from one sample to a few
nanometres, each against the noise that the curve itself shows at that width.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, kernel
from .series import crossing, line, robust_sd

# Smaller falls are left inside their tooth, for the search for transitions.
SMALLEST_DROP = 3.7  # noise sd
_REACH = 4.0  # nm
_FEWEST_IN_REACH = 8
_FINEST_SHARE = 64


class Rupture(NamedTuple):
    stop: int
    """The samples before this one are untouched by the fall."""
    middle: int
    """The first sample that is more than half way down."""
    settled: int
    """The first sample after the recoil."""
    force: float
    """Just before the fall, pN."""
    drop: float


def find_ruptures(force: Floats, *, step: float, noise: float, noise_from: int) -> list[Rupture]:
    """Ruptures in time order. `step` is nm per sample; noise is read from `noise_from` on."""
    reach = _reach(step, force.size)
    middles, widths = _candidates(force, reach, noise, noise_from)
    while True:
        table = _measure(force, middles, widths, reach, noise)
        margins = table[:, 5]
        if (margins >= 0).all():
            return _with_recoil(table, force.size, noise, shortest=max(reach // 3, 3))
        # A false fall spoils its neighbours' measurements, so only the worst of a run goes.
        padded = np.concatenate(([np.inf], margins, [np.inf]))
        keep = (margins >= 0) | (margins > padded[:-2]) | (margins > padded[2:])
        middles, widths = middles[keep], widths[keep]


def rupture_near(force: Floats, index: int, *, step: float, noise: float) -> Rupture | None:
    """A fall that the user points at, which may be half as large as those found unaided."""
    reach = _reach(step, force.size)
    start, stop = max(index - reach, 0), min(index + reach, force.size)
    middle = crossing(force, start, stop, float(force[start:stop].mean()), 0.0)
    if not start + 1 < middle < stop - 1:
        return None
    table = _measure(force, np.array([middle]), np.array([reach // 2]), reach, noise)
    [rupture] = _with_recoil(table, force.size, noise)
    return rupture if rupture.drop > SMALLEST_DROP / 2 * noise else None


def _reach(step: float, samples: int) -> int:
    return int(max(_FEWEST_IN_REACH, min(_REACH / step, samples / 12)))


def _with_recoil(table: Floats, samples: int, noise: float, shortest: int = 0) -> list[Rupture]:
    """The recoil lasts until a fifth of the noise is left of it."""
    # One cantilever made every fall, so a relaxation that looks quicker than the rest is luck.
    typical = sorted(table[:, 2])[len(table) // 2] if len(table) else 0.0
    ruptures: list[Rupture] = []
    for onset, middle, own, force, drop, _ in table.tolist():
        relaxation = max(own, typical)
        settled = onset + 1 + round(relaxation * np.log(max(5 * drop / noise, 1)))
        stop = min(onset, middle - round(0.7 * typical)) - round(0.3 * typical)
        rupture = Rupture(int(max(stop, 1)), int(middle), int(min(settled, samples)), force, drop)
        if ruptures and rupture.stop - ruptures[-1].settled < shortest:
            # Force that falls in two steps, with no rise between them, is one rupture.
            first = ruptures.pop()
            rupture = first._replace(
                settled=max(rupture.settled, first.settled),
                drop=max(first.force - force + drop, first.drop),
            )
        ruptures.append(rupture)
    return ruptures


@kernel
def _candidates(force: Floats, reach: int, noise: float, noise_from: int) -> tuple[Ints, Ints]:
    """The middle of each significant fall, and the width at which it is largest."""
    grain = max(1, reach // _FINEST_SHARE)
    blocks = force.size // grain
    totals = np.zeros(blocks + 1)
    for block in range(blocks):
        totals[block + 1] = totals[block] + force[block * grain : (block + 1) * grain].mean()

    found = [(0.0, 0, 0, 0.0) for _ in range(0)]
    width = 1
    while width * grain <= reach and 6 * width < blocks:
        gap, every = width // 3, max(1, width // 4)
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
        usual = max(usual, noise * np.sqrt(1 / (width * grain)) / 4)
        # The second term allows for the error of `usual` in a short curve.
        limit = max(usual * (np.sqrt(2 * np.log(trials)) + 0.6 + 12 / trials), 1.5 * noise)
        for j in range(falls.size):
            if falls[j] > limit and falls[j] == falls[max(j - 2, 0) : j + 3].max():
                i = j * every
                halfway = (totals[i + width] - totals[i]) / width - falls[j] / 2
                found.append((-falls[j], i * grain, span * grain, halfway))
        width = width + 1 if width < 4 else width * 3 // 2

    found.sort()
    taken = np.zeros(blocks + 1, np.int64)
    middles = np.zeros(blocks + 1, np.int64)
    for _, start, span, halfway in found:
        if not taken[start // grain : (start + span) // grain + 1].any():
            middle = max(crossing(force, start, start + span, halfway, 0.0), 1)
            taken[middle // grain], middles[middle // grain] = max(span // 2, 1), middle
    return middles[taken > 0], taken[taken > 0]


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
def _measure(force: Floats, middles: Ints, widths: Ints, reach: int, noise: float) -> Floats:
    """Per fall: onset, middle, relaxation in samples, force, drop and its excess over the least."""
    table = np.zeros((middles.size, 6))
    earliest = 0
    for row, middle in enumerate(middles):
        latest = middles[row + 1] if row + 1 < middles.size else force.size
        if middle - earliest < 3 or latest - middle < 3:
            table[row, 1], table[row, 5] = middle, -np.inf
            continue
        onset, rest = middle, middle
        relaxation = peak = drop = error = 0.0
        # The lines on either side and the extent of the fall between them refine each other.
        for _ in range(3):
            first = max(earliest, onset - reach)
            level, slope = line(force, first, onset)
            peak = level + slope * (onset - 1 - first)
            last = min(latest - (middle - onset), rest + 2 * reach)
            last = max(last, rest + 1)
            floor, rise = line(force, rest, last)
            if rise < 0:
                floor, rise = force[rest:last].mean(), 0.0
            floor -= rise * (rest - middle)
            drop = peak - floor
            error = 2 * noise * np.sqrt(1 / (onset - first) + 1 / (last - rest))
            if drop <= 0:
                break
            start = max(first + 2, middle - 2 * widths[row])
            height = level + slope * (start - first) - min(1.5 * noise, drop / 4)
            onset = crossing(force, start, middle, height, slope)
            # An exponential has done three quarters of its area when a quarter of it is left.
            quarter = crossing(force, middle, last, floor + drop / 4, rise)
            area = (force[onset:quarter] - floor).sum() / drop
            relaxation = min(max(area / 0.75 + 0.4, 0.4), reach)
            rest = min(max(middle, onset + int(2.5 * relaxation)), (middle + latest) // 2)
        table[row, 0], table[row, 1], table[row, 2] = onset, middle, relaxation
        table[row, 3], table[row, 4] = peak, drop
        table[row, 5] = drop + min(error, noise) - SMALLEST_DROP * noise
        if table[row, 5] >= 0:
            earliest = rest
    return table
