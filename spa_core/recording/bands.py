"""A measured spectrum: the power of a series in frequency bands, in each of its windows.

The series is first whitened by a short autoregression, whose gain is divided out afterwards.
Otherwise strong slow motion would leak into the bands that a filter has emptied.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..arrays import Floats, Ints, kernel
from .innovations import predict, step_up

_SAMPLES_FOR_WHITENING = 8192
_HIGHEST_ORDER = 16
_SAMPLES_IN_CACHE = 2**16
# Past this, the transform's time matters, and is halved by single precision. Whitened cosines are
# all of one size, so each still keeps six digits.
_LONG_SERIES = 2**19


def _edges(widest: float, ratio: float) -> Floats:
    """In cycles per sample: evenly spaced on a log scale at first, then on a linear one."""
    knee = round(1 / (ratio - 1)) * widest
    return np.concatenate(
        [[0.0], knee * ratio ** -np.arange(60.0, 0, -1), np.arange(knee, 0.5 + widest / 2, widest)]
    )


FINE, COARSE = _edges(1 / 128, 1.25), _edges(1 / 48, 1.5)


@dataclass(frozen=True, kw_only=True, eq=False)
class Bands:
    """Frequencies are in cycles per sample, and power is such that its mean is the variance."""

    index: Ints
    """Which bands of their grid these are."""
    frequency: Floats
    span: Floats
    count: Floats
    """How many squared normal numbers each power is the mean of."""
    power: Floats
    """Windows × bands."""

    def joined(self, edges: Ints) -> "Bands":
        """The windows between each two of `edges` as one. `count` becomes windows × bands too."""
        sizes = (edges[1:] - edges[:-1])[:, None]
        power = np.add.reduceat(self.power, edges[:-1]) / sizes
        return replace(self, power=power, count=sizes * self.count)


def pooled(spectra: Sequence[Bands]) -> Bands:
    """The mean of spectra of one window each, on one grid and at one sampling rate."""
    # Summed one by one, since a night's curves would take much memory side by side.
    sums = np.zeros((4, max(s.index[-1] for s in spectra) + 1))
    for s in spectra:
        sums[:, s.index] += s.count * [np.ones(s.index.size), s.frequency, s.span, s.power[0]]
    index = np.flatnonzero(sums[0])
    count = sums[0, index]
    frequency, span, power = (total[index] / count for total in sums[1:])
    return Bands(index=index, frequency=frequency, span=span, count=count, power=power[None])


class Whitened:
    def __init__(self, series: Floats) -> None:
        middle = max(series.size - _SAMPLES_FOR_WHITENING, 0) // 2
        order = int(min(max(np.sqrt(series.size) / 3, 1), _HIGHEST_ORDER))
        self._series = series
        self._reflections, self._taps, self._before, self._after = _burg(
            series[middle : middle + _SAMPLES_FOR_WHITENING], order
        )

    def parts(self, starts: Sequence[int], length: int) -> Floats:
        """Rows of the whitened series. All of it would take as much memory as the series itself."""
        rows = np.empty((len(starts), length))
        for start, row in zip(starts, rows, strict=True):
            predict(self._series, 0, start, start + length, self._reflections, self._before, row)
        return rows

    def colour(self, frequency: Floats) -> Floats:
        """The spectrum of the autoregression: a smooth likeness of the measured one."""
        return self._after / _power_gain(self._taps, frequency)

    def bands(self, edges: Ints, left: Floats, grid: Floats) -> Bands:
        """`edges` cut windows of equal length.

        `left` is the share of the power that taking out a trend has left in each of their slowest
        cosines. Those that have lost much of it are dropped.
        """
        length = min((edges[1:] - edges[:-1]).tolist())
        if length > 256:
            length = scipy.fft.prev_fast_len(length)
        index, first, (frequency, span, count) = _layout(length, left, grid)
        # A few windows at a time, which stay in the cache.
        power, together = (
            np.empty((edges.size - 1, index.size)),
            max(_SAMPLES_IN_CACHE // length, 1),
        )
        for begin in range(0, len(power), together):
            windows = self.parts(edges[:-1][begin : begin + together].tolist(), length)
            if self._series.size > _LONG_SERIES:
                windows = windows.astype(np.float32)
            cosines = scipy.fft.dct(windows, norm="ortho", overwrite_x=True)
            power[begin:][:together] = np.add.reduceat(np.square(cosines, out=cosines), first, 1)
        power = np.maximum(power / count, 1e-12) * self.colour(frequency)
        return Bands(index=index, frequency=frequency, span=span, count=count, power=power)


@kernel
def _layout(length: int, left: Floats, grid: Floats) -> tuple[Ints, Ints, Floats]:
    """Of each band that holds a cosine: its index; its first cosine; frequency, span and count."""
    skipped = 0
    while skipped < min(left.size, length - 2) and left[skipped] < 0.7:
        skipped += 1
    index, first = np.empty(grid.size, np.int64), np.empty(grid.size, np.int64)
    used, first[0] = 0, skipped
    for band in range(grid.size - 1):
        stop = min(int(np.ceil(2 * length * grid[band + 1] - 1e-9)), length)
        if stop > first[used]:
            index[used], first[used + 1], used = band, stop, used + 1
    table = np.empty((3, used))
    for band in range(used):
        start, stop = first[band], first[band + 1]
        table[0, band], table[1, band] = (
            (start + stop - 1) / (4 * length),
            (stop - start) / (2 * length),
        )
        table[2, band] = stop - start
        for cosine in range(start, min(stop, left.size)):
            table[2, band] -= 1 - max(left[cosine], 0.1)
    return index[:used], first[:used], table


@kernel
def _burg(series: Floats, order: int) -> tuple[Floats, Floats, float, float]:
    """Partial correlations, the predictor that they make, and the variance before and after it."""
    forward, backward = series.copy(), series.copy()
    reflections, taps = np.zeros(order), np.zeros(order)
    total, unexplained = 1e-24 + np.dot(series, series), 1.0
    for lag in range(order):
        ahead, behind = forward[lag + 1 :], backward[: series.size - lag - 1]
        energy = 1e-12 * total + np.dot(ahead, ahead) + np.dot(behind, behind)
        reflections[lag] = reflection = 2 * np.dot(ahead, behind) / energy
        for index in range(ahead.size):
            late, early = ahead[index], behind[index]
            ahead[index], behind[index] = late - reflection * early, early - reflection * late
        step_up(taps, lag, reflection)
        unexplained *= 1 - reflection * reflection
    return reflections, taps, total / series.size, unexplained * total / series.size


@kernel
def _power_gain(taps: Floats, frequency: Floats) -> Floats:
    gain = np.empty(frequency.size)
    for index in range(frequency.size):
        angle = 2 * np.pi * frequency[index]
        cosine, sine, real, imaginary = np.cos(angle), np.sin(angle), 0.0, 0.0
        for back in range(taps.size - 1, -1, -1):
            real += taps[back]
            real, imaginary = real * cosine - imaginary * sine, real * sine + imaginary * cosine
        gain[index] = (1 - real) ** 2 + imaginary**2
    return gain
