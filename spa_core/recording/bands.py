"""A measured spectrum: the power of a series in frequency bands, in each of its windows.

The series is first whitened by a short autoregression, whose gain is divided out afterwards.
Otherwise strong slow motion would leak into the bands that a filter has emptied.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..arrays import Floats, Ints, kernel
from .innovations import predict, step_up

_SAMPLES_FOR_WHITENING = 8192
_HIGHEST_ORDER = 16
_SAMPLES_IN_CACHE = 2**16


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
        sizes = np.diff(edges)[:, None]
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
        reflections, self._taps, variance = _burg(
            series[middle : middle + _SAMPLES_FOR_WHITENING], order
        )
        self._variance = variance * np.prod(1 - reflections**2)
        self.series = np.empty(series.size)
        predict(series, 0, 0, series.size, reflections, variance, self.series)

    def colour(self, frequency: Floats) -> Floats:
        """The spectrum of the autoregression: a smooth likeness of the measured one."""
        return self._variance / _power_gain(self._taps, frequency)

    def bands(self, edges: Ints, left: Floats, grid: Floats) -> Bands:
        """`edges` cut windows of equal length.

        `left` is the share of the power that taking out a trend has left in each of their slowest
        cosines. Those that have lost much of it are dropped.
        """
        length = int(np.diff(edges).min())
        if length > 256:
            length = scipy.fft.prev_fast_len(length)
        shares = np.ones(length)
        shares[: left.size] = left[:length]
        skipped = min(int(np.argmax(shares >= 0.7)), length - 2)
        cuts = np.ceil(2 * length * grid - 1e-9).astype(np.int64).clip(skipped, length)
        index = np.flatnonzero(cuts[1:] > cuts[:-1])
        first, stop = cuts[index], cuts[index + 1]
        count = np.add.reduceat(np.maximum(shares, 0.1), first)
        frequency = (first + stop - 1) / (4 * length)
        power = np.concatenate(list(self._cosine_power(edges[:-1], length, first))) / count
        power = np.maximum(power, 1e-12) * self.colour(frequency)
        span = (stop - first) / (2 * length)
        return Bands(index=index, frequency=frequency, span=span, count=count, power=power)

    def _cosine_power(self, starts: Ints, length: int, first: Ints) -> Iterator[Floats]:
        """Summed from each of `first` to the next, for a few windows at a time."""
        together = max(_SAMPLES_IN_CACHE // length, 1)
        for begin in range(0, starts.size, together):
            group = starts[begin : begin + together].tolist()
            windows = np.array([self.series[start : start + length] for start in group])
            cosines = scipy.fft.dct(windows, norm="ortho", overwrite_x=True)
            yield np.add.reduceat(np.square(cosines, out=cosines), first, axis=1)


@kernel
def _burg(series: Floats, order: int) -> tuple[Floats, Floats, float]:
    """Partial correlations, the predictor that they make, and the variance."""
    forward, backward = series.copy(), series.copy()
    reflections, taps = np.zeros(order), np.zeros(order)
    total = 1e-24 + np.dot(series, series)
    for lag in range(order):
        ahead, behind = forward[lag + 1 :], backward[: series.size - lag - 1]
        energy = 1e-12 * total + np.dot(ahead, ahead) + np.dot(behind, behind)
        reflections[lag] = reflection = 2 * np.dot(ahead, behind) / energy
        for index in range(ahead.size):
            late, early = ahead[index], behind[index]
            ahead[index], behind[index] = late - reflection * early, early - reflection * late
        step_up(taps, lag, reflection)
    return reflections, taps, total / series.size


@kernel
def _power_gain(taps: Floats, frequency: Floats) -> Floats:
    gain = np.empty(frequency.size)
    for index in range(frequency.size):
        angle = 2 * np.pi * frequency[index]
        delay, total = complex(np.cos(angle), np.sin(angle)), 0j
        for back in range(taps.size - 1, -1, -1):
            total = (total + taps[back]) * delay
        gain[index] = (1 - total.real) ** 2 + total.imag**2
    return gain
