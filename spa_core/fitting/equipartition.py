"""The thermal variance of a filtered recording, from the frequencies that the filter lets through.

A flexible filter can absorb a wrong spring constant, so the likelihood cannot test for one. Below
its cutoff any filter acts, to second order, as a constant taken from the Lorentzian spectrum.
"""

import numpy as np
import scipy

from ..arrays import Floats
from . import low_pass
from .solution import Solution

_MOST_SAMPLES = 2**18
_BINS = 48
# The band ends where the spectrum has fallen this far: about three corner frequencies.
_FALL = 1 / 10
# A constant below this share of the plateau means that the filter, not the probe, sets the corner.
_LOWEST_CONSTANT = -0.15
_FASTEST_RATE = 1.2
_RATE_FACTORS = np.geomspace(0.25, 4.0, 57)[:, None]


def low_frequency_amplitude(solution: Solution) -> tuple[float, float]:
    """ln of the thermal variance over equipartition's, and its error, infinite if unknown."""
    found, deviation = solution.fluctuations, solution.deviation[:_MOST_SAMPLES]
    rate, variance = np.median(found.rate), found.variance.mean()
    frequency = np.arange(0.5, 512) / 1024
    gain = low_pass.power_gain(solution.dynamics.low_pass, frequency)
    fitted = gain * (variance * _lorentzian(rate, frequency) + found.noise.mean())
    beyond = (fitted < _FALL * fitted[0]) | (frequency == frequency[-1])
    highest = frequency[beyond.argmax()]
    # The slowest cosines went into the mean path.
    first = int(solution.path.spline.freedom) + 2
    count = int(2 * highest * deviation.size - first) // _BINS
    if count < 1 or rate > _FASTEST_RATE:
        return 0.0, np.inf
    used = np.arange(first, first + count * _BINS).reshape(_BINS, count)
    power = (scipy.fft.dct(deviation, norm="ortho")[used] ** 2).mean(axis=1)
    frequency = used.mean(axis=1) / (2 * deviation.size)

    # Whittle's likelihood, by reweighted least squares at each trial rate.
    shapes = _lorentzian(rate * _RATE_FACTORS, frequency)
    design = np.stack([shapes, np.ones_like(shapes)], axis=-1)
    model = np.tile(np.interp(frequency, np.arange(0.5, 512) / 1024, fitted), (len(shapes), 1))
    for _ in range(4):
        scaled = design / model[:, :, None]
        terms = np.linalg.pinv(scaled) @ (power / model)[:, :, None]
        model = np.maximum((design @ terms)[:, :, 0], 1e-2 * np.median(power))
    best = int((np.log(model) + power / model).sum(axis=1).argmin())
    thermal, constant = terms[best, :, 0]
    inside = 0 < best < len(shapes) - 1
    if not inside or thermal <= 0 or constant < _LOWEST_CONSTANT * model[best, 0]:
        return 0.0, np.inf
    # The filter's droop inflates the Lorentzian by as much as it lowers the constant.
    amplitude = thermal / variance * (1 + min(constant, 0) / model[best, 0])
    by_rate = shapes[best + 1] - shapes[best - 1]
    gradients = np.array([thermal * shapes[best], by_rate, np.ones(_BINS)]) / model[best]
    error = np.sqrt(np.linalg.inv(count / 2 * gradients @ gradients.T + 1e-9 * np.eye(3))[0, 0])
    return float(np.log(amplitude) + solution.dynamics.log_amplitude), float(error)


def _lorentzian(rate: Floats | float, frequency: Floats) -> Floats:
    """The spectrum of a sampled Ornstein–Uhlenbeck process of unit variance."""
    return np.sinh(rate) / (np.cosh(rate) - np.cos(2 * np.pi * frequency))
