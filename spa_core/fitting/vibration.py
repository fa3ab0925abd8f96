"""Mains hum and other steady vibrations, which would pass for slow thermal motion."""

import numpy as np
import scipy

from ..arrays import Floats
from ..instrument.instrument import Vibration
from ..recording.bands import Whitened
from ..recording.candidates import MOST_LINES
from .windows import ScaledTrace

# A vibration keeps its frequency and phase over about this many samples.
_STRETCH = 2**17
_FEWEST_CYCLES = 8
_FALSE_ALARMS = 1e-4
_NEIGHBOURS = 24
_PADDING = 4


def find_vibrations(
    scaled: ScaledTrace, deviation: Floats, whitened: Whitened
) -> tuple[list[Vibration], Floats]:
    """The lines in the spectrum, and their sum at each sample in nm; both empty if none."""
    trace, width = scaled.trace, scaled.width
    if not _has_peak(whitened.parts([0], min(deviation.size, _STRETCH))[0]):
        return [], np.zeros(0)
    rest = deviation.copy()
    stretches = np.array_split(rest, -(-rest.size // _STRETCH))
    lines = [_take_out_lines(stretch) for stretch in stretches]
    found = [
        Vibration(frequency=frequency * trace.sample_rate, amplitude=amplitude * width)
        for frequency, amplitude in max(lines, key=len)
    ]
    return found, (deviation - rest) * width


def _power(values: Floats, padding: int = 1) -> Floats:
    waves = scipy.fft.rfft(values, scipy.fft.next_fast_len(padding * values.size, real=True))
    return waves.real**2 + waves.imag**2


def _threshold(samples: int) -> float:
    return float(np.log(samples / _FALSE_ALARMS))


def _has_peak(innovations: Floats) -> bool:
    """A quick first look. It can be lenient, since a line between two bins loses half its power."""
    power = _power(innovations.astype(np.float32))[_FEWEST_CYCLES:]
    return bool(power.max() > 0.7 * _threshold(innovations.size) * power.mean())


def _take_out_lines(values: Floats) -> list[tuple[float, float]]:
    """In place. Returns each line's frequency in cycles per sample, and its amplitude."""
    lines: list[tuple[float, float]] = []
    while len(lines) < MOST_LINES and (frequency := _strongest_line(values)):
        phase = 2 * np.pi * frequency * np.arange(values.size)
        waves = np.array([np.cos(phase), np.sin(phase)])
        gram, moments = np.einsum("it,jt->ij", waves, waves), np.einsum("it,t->i", waves, values)
        weights = np.linalg.lstsq(gram, moments, rcond=1e-3)[0]
        values -= np.einsum("i,it->t", weights, waves)
        lines.append((frequency, float(np.hypot(*weights))))
    return lines


def _strongest_line(values: Floats) -> float | None:
    """A line must stand out from the spectrum on both sides, which an edge or a hump does not."""
    from scipy.ndimage import median_filter

    power = _power(values, _PADDING)
    coarse = median_filter(power[::_PADDING], _NEIGHBOURS // 2 * 2 - 1, mode="mirror") / np.log(2)
    shift = _NEIGHBOURS // 2
    padded = np.pad(coarse, shift, mode="edge")
    background = np.maximum(padded[: coarse.size], padded[2 * shift :]) + 1e-300
    prominence = power / np.repeat(background, _PADDING)[: power.size]
    prominence[: _FEWEST_CYCLES * _PADDING] = 0
    peak = int(prominence[:-1].argmax())
    if prominence[peak] < 1.5 * _threshold(values.size):
        return None
    peak += int(power[peak - _PADDING : min(peak + _PADDING, power.size - 1)].argmax()) - _PADDING
    before, top, after = np.sqrt(power[peak - 1 : peak + 2])
    offset = np.clip(0.5 * (before - after) / (before - 2 * top + after), -0.5, 0.5)
    return float((peak + offset) / scipy.fft.next_fast_len(_PADDING * values.size, real=True))
