"""Measuring each fall of force: where it starts, how deep it is and how long the recoil lasts."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, inner, kernel
from .noise import Noise, reach_of
from .rupture_candidates import find_candidates
from .series import crossing, line, mean_of

# Smaller falls are left inside their tooth, for the search for transitions.
_SMALLEST_DROP = 3.4  # noise sd
# Between lines three times as long a fall must still show this size, and this share of itself.
_LASTING_DROP, _LASTING_SHARE = 2.2, 0.35
_SURE_DROP = 7.0  # noise sd
# The recoil is over when this much is left of it.
_SETTLED = 0.2  # noise sd

# The columns of a table of falls. The tail runs from the middle to where noise hides the recoil.
_ONSET, _MIDDLE, _TAIL_END, _TAIL_FOLDS, _FORCE, _DROP, _MARGIN = range(7)


class Rupture(NamedTuple):
    stop: int
    """The samples before this one are untouched by the fall."""
    onset: int
    """The first sample of the fall, as nearly as can be told."""
    middle: int
    """The first sample that is more than half way down."""
    settled: int
    """The first sample after the recoil."""
    force: float
    """Just before the fall, pN."""
    drop: float


def find_ruptures(force: Floats, probe: Noise) -> list[Rupture]:
    """Ruptures in time order."""
    reach, noise = probe.reach, probe.sd
    middles, widths = find_candidates(force, probe)
    while True:
        table = _measure(force, 0, middles, widths, reach, noise, 1.0)
        margins = table[:, _MARGIN]
        if (margins >= 0).all():
            break
        # A false fall spoils its neighbours' measurements, so only the worst of a run goes.
        padded = np.concatenate(([np.inf], margins, [np.inf]))
        keep = (margins >= 0) | (margins > padded[:-2]) | (margins > padded[2:])
        middles, widths = middles[keep], widths[keep]
    ruptures = _joined(_with_recoil(table, force.size, noise), shortest=max(reach // 3, 2))
    while ruptures and _is_chance(force, ruptures[-1], reach, noise):
        ruptures.pop()
    return ruptures


def rupture_near(
    force: Floats, index: int, *, step: float, noise: float, since: int
) -> Rupture | None:
    """A fall that the user points at, which may be half as large as those found unaided.

    Its tooth begins at the sample `since`.
    """
    reach = reach_of(step, force.size)
    start, stop = max(index - reach // 2, since), min(index + reach // 2, force.size)
    middle = crossing(force, start, stop, float(force[start:stop].mean()), 0.0)
    table = _measure(force, since, np.array([middle]), np.array([reach // 2]), reach, noise, 0.5)
    if table[0, _MARGIN] < 0:
        return None
    return _with_recoil(table, force.size, noise)[0]


def _is_chance(force: Floats, rupture: Rupture, reach: int, noise: float) -> bool:
    """A swing of the free cantilever: a little way off, the force is alike on both sides."""
    start = rupture.onset - 3 * reach // 2
    if start < 0 or rupture.drop > _SURE_DROP * noise:
        return False
    before = force[start : rupture.onset - reach // 4].mean()
    level = force[rupture.middle : rupture.settled + 2 * reach]
    if force.size - rupture.middle < 4 * reach and start >= 4 * reach:
        level = force[start - 4 * reach : start]  # too little follows to show the level
    return abs(before - level.mean()) < 1.4 * noise


def _with_recoil(table: Floats, samples: int, noise: float) -> list[Rupture]:
    """The recoil is followed into the noise, and from there by the cantilever's relaxation time."""
    rows = table.tolist()
    times = sorted((row[_TAIL_END] - row[_MIDDLE]) / row[_TAIL_FOLDS] for row in rows)
    relaxation = (times[len(times) // 2] + times[(len(times) - 1) // 2]) / 2 if rows else 0.0
    ruptures = []
    for onset, middle, tail_end, folds, force, drop, _ in rows:
        tail_end = max(tail_end, middle + relaxation * folds)
        hidden = max(math.log(drop / 2 / (_SETTLED * noise)) - folds, 0.0)
        settled = min(round(tail_end + relaxation * hidden) + 1, samples)
        # The onset is seen only once the fall has left the noise, which is a little late.
        onset = max(int(min(onset, middle - round(0.7 * relaxation))), 1)
        stop = max(onset - 1 - round(0.5 * relaxation), 1)
        ruptures.append(Rupture(stop, onset, int(middle), settled, force, drop))
    return ruptures


def _joined(ruptures: list[Rupture], *, shortest: int) -> list[Rupture]:
    """Force that falls in two steps, with no rise between them, is one rupture."""
    joined: list[Rupture] = []
    for rupture in ruptures:
        if joined and rupture.stop - joined[-1].settled < shortest:
            first = joined.pop()
            rupture = first._replace(
                settled=max(rupture.settled, first.settled),
                drop=max(first.force - rupture.force + rupture.drop, first.drop),
            )
        joined.append(rupture)
    return joined


@kernel
def _measure(
    force: Floats,
    earliest: int,
    middles: Ints,
    widths: Ints,
    reach: int,
    noise: float,
    strictness: float,
) -> Floats:
    """The table of falls. The margin is the drop's excess over the smallest that counts."""
    table = np.zeros((middles.size, 7))
    for row in range(middles.size):
        middle = middles[row]
        latest = middles[row + 1] if row + 1 < middles.size else force.size
        if middle - earliest < 3 or latest - middle < 3:
            table[row, _MARGIN] = -np.inf
            continue
        # A tooth is straight enough for a line over a third of its length, or its first half.
        before = min(reach, max((middle - earliest) // 3, 4))
        after = min(2 * reach, max((latest - middle) // 2, 4))
        onset = middle - min(widths[row], before) // 5
        rest = middle + min(widths[row], after) // 5
        # The lines on either side and the extent of the fall between them refine each other.
        for _ in range(3):
            first = max(earliest, onset - before)
            level, slope = line(force, first, onset)
            peak = level + slope * (onset - 0.5 - first)
            if first - earliest >= before:
                # A line under a rising curve ends too low, by a twelfth of the change in slope.
                peak += max(slope - line(force, first - before, first)[1], 0.0) * before / 12
            last = max(min(latest - (middle - onset), rest + after), rest + 1)
            floor, rise = line(force, rest, last)
            if rise < 0:
                floor, rise = mean_of(force, rest, last), 0.0
            floor -= rise * (rest - middle)
            drop = peak - floor
            error = 2 * noise * np.sqrt(1 / (onset - first) + 1 / (last - rest))
            table[row, _FORCE], table[row, _DROP] = peak, drop
            table[row, _MARGIN] = (
                drop + min(error, 0.7 * noise) - strictness * _SMALLEST_DROP * noise
            )
            if drop <= 0:
                break
            start = min(max(first + 2, middle - 2 * widths[row]), middle)
            height = level + slope * (start - first) - min(1.5 * noise, drop / 4)
            onset = crossing(force, start, middle, height, slope)
            hidden = min(max(1.5 * noise, drop / 50), drop / 6)
            tail_end = crossing(force, middle, last, floor + hidden, rise)
            rest = min(tail_end + (tail_end - middle) // 2, (2 * middle + latest) // 3)
            table[row, _ONSET], table[row, _MIDDLE] = onset, middle
            table[row, _TAIL_END], table[row, _TAIL_FOLDS] = tail_end, np.log(drop / 2 / hidden)
        if drop > 0:
            first, last = max(earliest, onset - 3 * reach), min(latest, rest + 3 * reach)
            lasting = _step(force, first, onset, rest, last)
            lasting -= max(strictness * _LASTING_DROP * noise, _LASTING_SHARE * drop)
            table[row, _MARGIN] = min(table[row, _MARGIN], lasting)
        if table[row, _MARGIN] >= 0:
            earliest = rest
    return table


@inner
def _step(force: Floats, first: int, onset: int, rest: int, last: int) -> float:
    """How far the line after a fall lies below the line before it. A swing of noise leaves none."""
    level, slope = line(force, first, onset)
    floor, rise = line(force, rest, last)
    return level + slope * (onset - first) - floor + rise * (rest - onset)
