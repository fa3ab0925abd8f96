"""Removing the sensor's noise from the stage position."""

import numpy as np
import pywt
import scipy
from numpy.typing import ArrayLike

from ..arrays import Floats, floats

_WAVELET = pywt.Wavelet("db5")
_FEWEST_SAMPLES = 16
_FEWEST_COEFFICIENTS = 32
_MOST_COEFFICIENTS = 4096
# No sensor is quieter than the first, or noisier in one octave than the second, nm.
_ROUNDING = 1e-4
_LARGEST_NOISE = 2.0


def denoise_stage(stage: ArrayLike) -> Floats:
    """The stage's true path, nm. A stage without sensor noise comes back as it is.

    The ramp is taken out, and the rest is thresholded with the db5 wavelet. Each octave has its
    own threshold, as real sensors' noise is not white. Starts, stops and turns survive, and a
    stage that only its noise made run backwards comes out monotone.
    """
    stage = floats(stage)
    if stage.size < _FEWEST_SAMPLES:
        return stage
    steps = stage[1:] - stage[:-1]
    resolution = _resolution(steps)
    if resolution == 0 and _is_clean(stage, steps):
        return stage
    ramp = _ramp(stage)
    smooth = ramp + _threshold(stage - ramp, resolution)
    return _straighten(smooth, tolerance=3 * float(np.std(stage - smooth)))


def _resolution(steps: Floats) -> float:
    """The step of a sensor so coarse that it often repeats its reading, or else 0."""
    still = steps == 0
    if np.count_nonzero(still[1:] != still[:-1]) < max(16, steps.size // 5000):
        return 0.0
    resolution = float(np.abs(steps[~still]).min())
    return resolution if _ROUNDING < resolution < _LARGEST_NOISE else 0.0


def _is_clean(stage: Floats, steps: Floats) -> bool:
    middle = max(0, stage.size // 2 - _MOST_COEFFICIENTS)
    roughness = _spread(np.diff(stage[middle : middle + 2 * _MOST_COEFFICIENTS], 4)) / np.sqrt(70)
    # Low-pass filtered noise is smooth too, but it makes the stage run back and forth.
    return roughness < _ROUNDING / 100 or (
        roughness < _ROUNDING and (steps.min() >= 0 or steps.max() <= 0)
    )


def _ramp(stage: Floats) -> Floats:
    """A cubic, since open-loop piezos bow: what is left is level, so its mirrored ends are too."""
    position = np.arange(stage.size) * (2 / (stage.size - 1)) - 1
    every = 1 + stage.size // 100_000
    x = position[::every]
    powers = np.array([np.ones(x.size), x, x * x, x * x * x])
    a, b, c, d = np.linalg.solve(powers @ powers.T, powers @ stage[::every]).tolist()
    return a + position * (b + position * (c + position * d))


def _threshold(rest: Floats, resolution: float) -> Floats:
    size = rest.size
    multiple = max(5.0, np.sqrt(2 * np.log(size)) + 1)
    details: list[Floats] = []
    noise = 0.0
    while rest.size >= _FEWEST_SAMPLES:
        rest, detail = pywt.dwt(rest, _WAVELET, "symmetric")
        # The coarsest octaves are too short to tell noise from motion: they keep the last level.
        if detail.size >= _FEWEST_COEFFICIENTS or not details:
            largest = _LARGEST_NOISE * 2 ** (len(details) / 2)
            noise = min(max(_spread(detail), resolution / 2, 0.7 * noise), largest)
        detail[np.abs(detail) < multiple * noise] = 0
        details.append(detail)
    for detail in reversed(details):
        rest = pywt.idwt(rest[: detail.size], detail, _WAVELET, "symmetric")
    return rest[:size]


def _straighten(stage: Floats, *, tolerance: float) -> Floats:
    rising = bool(stage[-1] >= stage[0])
    if (np.diff(stage) * (1 if rising else -1)).min() >= 0:
        return stage
    monotone = scipy.optimize.isotonic_regression(stage, increasing=rising).x
    return monotone if np.abs(monotone - stage).max() <= tolerance else stage


def _spread(values: Floats) -> float:
    """The sd of centred noise, unmoved by a minority of large values."""
    sizes = np.abs(values[:: (values.size // _MOST_COEFFICIENTS) | 1])
    sizes.partition(sizes.size // 2)
    return float(sizes[sizes.size // 2]) / 0.6745
