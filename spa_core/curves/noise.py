"""The probe's own noise, modelled so that a fall of force can be told from a swing of it.

The model is a damped oscillator in a heat bath, with white detector noise and a low-pass filter.
Its spectra are weighed by how well they give the scatter that the curve shows over short
distances. Its size is measured too, since averaging or a wrong spring constant upsets
equipartition.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from ..arrays import Bools, Floats, Ints, inner, kernel
from ..blas import one_blas_thread
from ..units import BOLTZMANN, ROOM_TEMPERATURE
from .series import CLIPPED_SHARE, block_means, robust_sd

# A tooth is about straight over this much travel, nm.
_REACH = 4.0
_FEWEST_IN_REACH = 8
# Means are compared over these widths, in blocks of samples.
WIDTHS = np.array([1, 2, 3, 4, 6, 9, 13, 19, 28, 42, 63, 94])
GAPS = (WIDTHS - 1) // 4
# The scatter is measured between means of these widths.
_OCTAVES = 2 ** np.arange(7)
# The spectra that are tried. Frequencies are in cycles a block, and a quality of 0 is no mass.
_CORNERS = 0.5 ** np.arange(0, 10, 2 / 3)
_QUALITIES = (0, 0.7, 1.5, 4)
_WHITES = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)  # over the thermal variance
_CUTOFFS = (np.inf, 0.3, 0.2, 0.1)
# A real probe follows the model to about a tenth in variance, however long the recording.
_MOST_FREEDOM = 200.0
# How far the log of the thermal variance usually is from that of equipartition.
_DOUBT = 0.7
_MOST_BENDS = 1500


@dataclass(frozen=True, kw_only=True, eq=False)
class Noise:
    sd: float
    """Of one sample, thermal and instrumental together, pN."""
    reach: int
    """The longest run of samples over which a tooth can be taken as straight."""
    grain: int
    """Samples in a block."""
    fall_sd: Floats
    """Of the difference between two successive means, for each of `WIDTHS`, pN."""
    freedom: Floats
    """How well each of these is known, as degrees of freedom."""


def reach_of(step: float, samples: int) -> int:
    return int(max(_FEWEST_IN_REACH, min(_REACH / step, samples / 12)))


@one_blas_thread()
def measure_noise(force: Floats, *, reach: int, step: float, spring_constant: float) -> Noise:
    """`step` is the stage's travel per sample, nm."""
    grain = max(1, reach // 64)
    means = block_means(force[: force.size // grain * grain], force.size // grain)
    span = reach // grain
    slack = _slack(means, span, spring_constant * step * grain)
    # Wider means would measure the teeth.
    widest = min(0.6 * reach, _REACH / step) / grain
    octaves = _OCTAVES[: max(2, np.searchsorted(_OCTAVES, widest))]
    variances, freedom = _bend_variances(means, slack, octaves)
    # The floor gives a noiseless curve a scale.
    floor = max(1e-4 * float(np.ptp(force)), 1e-6) ** 2
    variances = np.maximum(variances, floor / octaves)

    per_bend, log_per_bend, falls, scatters, resolved = _responses()
    total = freedom.sum()
    sizes = (variances * freedom / total) @ per_bend[: octaves.size]
    evidence = (freedom @ log_per_bend[: octaves.size] - total * np.log(sizes)) / 2
    # Motion slow enough to be resolved has about the variance of equipartition. The doubt has
    # long tails, so that clear data overrule a wrong spring constant.
    excess = np.log(sizes / (spring_constant * BOLTZMANN * ROOM_TEMPERATURE))
    evidence -= 2 * np.log1p((np.where(resolved, excess, np.maximum(excess, 0)) / _DOUBT) ** 2)
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()
    weights *= sizes
    # A width is known from the scales that are at least half as wide, or else from the widest.
    nearest = np.minimum(np.searchsorted(2 * octaves, WIDTHS), octaves.size - 1)
    between = np.sqrt(weights @ scatters[:, octaves.size - 1])
    return Noise(
        sd=float(np.hypot(between, _within_blocks(force, means, slack))),
        reach=reach,
        grain=grain,
        fall_sd=np.sqrt(weights @ falls),
        freedom=np.cumsum(freedom[::-1])[::-1][nearest],
    )


def _within_blocks(force: Floats, means: Floats, slack: Bools) -> float:
    grain = force.size // means.size
    samples = np.arange(0, means.size * grain, 1 + force.size // (4 * _MOST_BENDS))
    samples = samples[slack[samples // grain]]
    return robust_sd(force[samples] - means[samples // grain])


def _slack(means: Floats, span: int, spring: float) -> Bools:
    """Where the probe is held least, and so moves most.

    A tether or a surface that makes the force rise with a share of the spring's slope takes the
    same share off the thermal variance.
    """
    levels = block_means(means, max(means.size // span, 2))
    held = np.abs(np.gradient(levels)) / (spring * means.size / levels.size)
    slack = held <= np.sort(held)[held.size // 8] + 0.1
    return np.asarray(slack[np.arange(means.size) * levels.size // means.size])


@kernel
def _bend_variances(values: Floats, slack: Bools, widths: Ints) -> tuple[Floats, Floats]:
    """The variance of second differences of means, which no slope moves, and its freedom."""
    totals, usable = np.zeros(values.size + 1), 0
    for i in range(values.size):
        totals[i + 1], usable = totals[i] + values[i], usable + slack[i]
    variances, freedom = np.zeros(widths.size), np.zeros(widths.size)
    every = 1 + usable // _MOST_BENDS
    bends, rises = np.empty(values.size), np.empty(values.size)
    for octave in range(widths.size):
        width, count = widths[octave], 0
        for i in range(0, values.size - 3 * width + 1, every):
            if slack[i + 3 * width // 2]:
                first = totals[i + width] - totals[i]
                middle = totals[i + 2 * width] - totals[i + width]
                last = totals[i + 3 * width] - totals[i + 2 * width]
                bends[count] = (first - 2 * middle + last) / width
                rises[count] = ((last - first) / width) ** 2
                count += 1
        variances[octave], kept = _between_ruptures(bends[:count], rises[:count])
        # Overlapping bends hold about as much as two independent ones in every three widths.
        freedom[octave] = 1 / (1.5 * width / max(kept * every, 1) + 1 / _MOST_FREEDOM)
    return variances, freedom


@inner
def _between_ruptures(bends: Floats, rises: Floats) -> tuple[float, int]:
    """The mean square of the bends that rise least, and their number. `rises` are squared.

    In noise a bend is independent of its rise, so this choice leaves the variance as it is. A
    rupture gives a rise at least as large as its bend, and is left out. The choice is widened
    until it holds a quarter of the bends, and the rises that noise of their size would give.
    """
    variance, count, limit, chosen = 0.0, 0, 0.0, np.empty(bends.size)
    for i in range(rises.size):
        limit += rises[i]
    limit /= max(rises.size, 1) * 2**12
    for _ in range(24):
        size = 0
        for i in range(rises.size):
            size += rises[i] <= limit
        if 4 * size > bends.size:
            count = 0
            for i in range(rises.size):
                chosen[count] = bends[i]
                count += rises[i] <= limit
            variance = _bulk_variance(chosen[:count])
            if limit >= variance / 2:
                break
        limit *= 2
    return variance, count


@inner
def _bulk_variance(values: Floats) -> float:
    """About zero, without outliers. Unlike `robust_sd`, it does not collapse on a few values."""
    total = 0.0
    for i in range(values.size):
        total += abs(values[i])
    variance = np.pi / 2 * (total / values.size) ** 2
    for _ in range(3):
        count, squares = 0, 0.0
        for i in range(values.size):
            inside = values[i] ** 2 <= 9 * variance
            count, squares = count + inside, squares + inside * values[i] ** 2
        variance = squares / count / CLIPPED_SHARE**2
    return float(variance)


@cache
def _responses() -> tuple[Floats, Floats, Floats, Floats, Bools]:
    """For each spectrum: one over the variance of bends and its logarithm, by octave; the variances
    of falls and of samples; and whether it is resolved."""
    edges = np.concatenate([np.geomspace(1e-5, 0.02, 120), np.linspace(0.021, 0.5, 480)])
    frequency = (edges[1:] + edges[:-1]) / 2
    # The sine folds in the aliases.
    folded = np.sin(np.pi * frequency) / np.pi
    spectra, resolved = [], []
    for corner, quality, white, cutoff in product(_CORNERS, _QUALITIES, _WHITES, _CUTOFFS):
        resolved.append(corner < 0.2)
        ratio = folded / corner
        thermal = 1 / ((1 - ratio**2) ** 2 + (ratio / quality) ** 2 if quality else 1 + ratio**2)
        thermal /= 2 * thermal @ np.diff(edges)
        spectra.append((thermal + white) / (1 + (frequency / cutoff) ** 2 / 4.5) ** 4)

    shares, phase = np.array(spectra) * np.diff(edges), np.pi * frequency[:, None]

    def mean_of(widths: Ints) -> Floats:
        return np.sin(phase * widths) / (widths * np.sin(phase))

    bends = mean_of(_OCTAVES) * (2 * np.sin(phase * _OCTAVES)) ** 2
    falls = mean_of(WIDTHS) * 2 * np.sin(phase * (WIDTHS + GAPS))
    about_mean = (1 - mean_of(4 * _OCTAVES) ** 2) / (1 - 1 / (4 * _OCTAVES))
    per_bend = 1 / (bends.T**2 @ shares.T)
    return per_bend, np.log(per_bend), shares @ falls**2, shares @ about_mean, np.array(resolved)
