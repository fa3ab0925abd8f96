"""What the shape of a tether's curve shows: its signs, and which position was recorded."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Floats
from ...thresholds import STIFFEST_TRAP
from ..core.sweeps import block_means, find_sweeps, noise_of, without_pauses
from .blur import fit_blur

# In pN. A trap holds no more, and a cantilever's thermal motion alone is louder.
_STRONGEST, _LOUDEST = 200.0, 2.5
# The change of a step, over its size: 1.4 for free diffusion, and 0.8 behind a slow photodiode.
_LEAST_ROUGHNESS = 0.6
# How many times weaker than both its sides a notch in the spectrum is.
_NOTCH = 30.0
# A chance correlation stays under this many standard errors.
_CLEAR = 4.0
# A recording is surveyed at no more samples than this.
_MOST_SAMPLES, _MOST_SWEEPS = 200_000, 20
# While the kind of position is unknown, only a turn by this share of its range is trusted.
_SURE_REVERSAL = 0.4

SMOOTHED = "smoothing has taken the thermal motion out of it"


def _moving_sweeps(position: Floats, force: Floats) -> list[tuple[Floats, Floats]]:
    """Without their pauses, in which a tether may break. With no sweep, the whole recording."""
    position, force = (block_means(values, _MOST_SAMPLES)[0] for values in (position, force))
    sweeps = []
    for rows in find_sweeps(position, None, _SURE_REVERSAL * float(np.ptp(position))):
        moving = without_pauses(position[rows], direction(position[rows]), alone=False)
        rows_used = moving if position[rows][moving].size >= 8 else slice(None)
        sweeps.append((position[rows][rows_used], force[rows][rows_used]))
    return sweeps or [(position, force)]


def _longest_sweep(position: Floats, force: Floats) -> tuple[Floats, Floats]:
    """That in which the force changes most."""
    return max(_moving_sweeps(position, force), key=lambda sweep: force_span(sweep[1]))


def direction(position: Floats) -> int:
    half = max(position.size // 2, 1)
    return 1 if position[-half:].mean() >= position[:half].mean() else -1


def force_span(force: Floats) -> float:
    """The range of the force without its noise."""
    return float(np.ptp(block_means(force, 16)[0]))


def tension_sign(force: Floats) -> int:
    """A tether only pulls, so its force goes far from zero one way alone."""
    means = block_means(force, 1000)[0]
    return 1 if np.quantile(means, [0.01, 0.99]).sum() >= 0 else -1


def stretching_sign(position: Floats, tension: Floats) -> int:
    """1 if the tension grows with the position. Rips and breaks are sudden, and count little."""
    total = 0.0
    for sweep in _moving_sweeps(position, tension):
        moves, changes = (np.diff(block_means(values, 32)[0]) for values in sweep)
        # Hopping beads move against the force, so the sweep's own direction counts as well.
        ways = np.sign(moves) + direction(sweep[0])
        vote = (ways * np.sign(changes)) @ np.sqrt(np.abs(changes))
        # Squared, so that many sweeps of mere noise do not outvote a few that pull.
        total += sweep[0].size * vote * abs(vote)
    return 1 if total >= 0 else -1


def compliance_in(position: Floats, tension: Floats) -> float:
    """How far the position gives way when the tension rises, nm/pN; 0 for a trap's position.

    The trap moves steadily whatever the molecule does. The beads' distance does not: it mirrors
    every fluctuation and rip of the force, in the ratio of the traps' stiffness.
    """
    best, compliance = _CLEAR, 0.0
    sweeps = sorted(_moving_sweeps(position, tension), key=lambda sweep: -force_span(sweep[1]))
    alike = [s for s in sweeps[:_MOST_SWEEPS] if force_span(s[1]) >= force_span(sweeps[0][1]) / 2]
    # A slow camera shows the mirroring only on long scales, of which one sweep has too few.
    for scale in zip(*(_departures(*sweep) for sweep in alike), strict=True):
        bends, pulls = np.concatenate([signals for signals, _ in scale], axis=1)
        independent = sum(count for _, count in scale)
        mirrored = -float(bends @ pulls)
        # No trap is so stiff; rounding or a slightly bent scale would look like one.
        if mirrored <= (pulls @ pulls) / (2 * STIFFEST_TRAP):
            continue
        correlation = min(mirrored / float(np.sqrt((bends @ bends) * (pulls @ pulls))), 0.999)
        if (clarity := np.arctanh(correlation) * np.sqrt(independent)) > best:
            best, compliance = clarity, mirrored / float(pulls @ pulls)
    if compliance:
        return compliance
    # Between soft traps the beads move so little that only the force shows where they turn.
    blur = fit_blur([sweep[::-1] for sweep in _moving_sweeps(tension, position)])
    # Many blurs are tried, so chance reaches further.
    return blur.compliance * (1.5 * _CLEAR * blur.error < 1)


def _departures(*signals: Floats) -> Iterator[tuple[list[Floats], float]]:
    """From steady change, on several scales of time, with about how many are independent."""
    coarse = [block_means(values, 32)[0] for values in signals]
    steps = np.arange(coarse[0].size)
    yield [means - np.polyval(np.polyfit(steps, means, 1), steps) for means in coarse], 8
    for blocks in (16, 64, 256, 1024):
        bends = [np.diff(block_means(values, blocks)[0], 2) for values in signals]
        yield bends, bends[0].size / 2


def is_smoothed(force: Floats) -> bool:
    """A bead's steps are all but independent. Those of a smoothed curve follow each other."""
    steps = np.diff(force[:_MOST_SAMPLES])
    size = np.median(np.abs(steps - np.median(steps)))
    return bool(np.median(np.abs(np.diff(steps))) < _LEAST_ROUGHNESS * size) or _has_notch(steps)


def _has_notch(steps: Floats) -> bool:
    """A moving average removes some frequencies altogether, and lets higher ones pass."""
    length = min(steps.size // 16, 1024)
    if length < 32:
        return False
    pieces = (steps - steps.mean())[: steps.size // length * length].reshape(-1, length)
    power = (np.abs(np.fft.rfft(pieces * np.hanning(length))) ** 2).mean(axis=0)
    # Vibration lines are no shoulders of a notch.
    level = np.median(sliding_window_view(np.pad(power, 4, "edge"), 9), axis=1)
    # The first side lobe is at 1.4 times the frequency of the first notch.
    lines = np.arange(power.size)
    below, above = (np.interp(share * lines, lines, level) for share in (0.5, 1.4))
    return bool((_NOTCH * power < np.minimum(below, above))[4:-4].any())


def looks_trapped(position: Floats, force: Floats) -> bool:
    """Whether the force is as weak, as quiet and as slow to build as only a trap records it."""
    tension = tension_sign(force) * force
    position, tension = _longest_sweep(position, tension)
    noise = noise_of(tension)
    position, tension = (block_means(values, 100)[0] for values in (position, tension))
    low, high = tension.min(), tension.max()
    if not (noise < _LOUDEST and max(2 * noise, 1) < high - low and -high / 4 < low < high):
        return False
    upper = position[tension > (low + high) / 2]
    return bool(high < _STRONGEST and (high - low) / 2 < STIFFEST_TRAP * np.ptp(upper))
