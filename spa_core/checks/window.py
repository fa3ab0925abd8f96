"""One window under the microscope: its residuals, and its spectrum against the model's."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..arrays import Floats
from ..errors import InputError
from ..fitting import low_pass
from ..fitting.dynamics import relaxation_rate
from ..fitting.likelihood import LEVEL, NODES, NOISE, SLOPE
from ..fitting.model import Model
from ..fitting.windows import lagged_products, require_count
from .q_test import MOST_LAG

_MOST_CORRELATION_LAGS = 20
_BANDS = 28
_FEWEST_LINES_PER_BAND = 2
# Under a Hann taper, the squared correlation of Fourier terms that are one and two lines apart.
_HANN_OVERLAP = (4 / 9, 1 / 36)


@dataclass(frozen=True, kw_only=True, eq=False)
class Spectrum:
    """One-sided power spectral densities of the extension in nm²/Hz, averaged in bands."""

    frequency: Floats
    """The middle of each band, Hz."""
    measured: Floats
    model: Floats
    low: Floats
    high: Floats
    """If the model is right, 95% of the measured values lie between these."""
    thermal: Floats
    instrument: Floats
    """The two parts of `model`, both after any filter; NaN where σ² is unresolved."""
    gain: Floats
    """The share of the power that the fitted filter lets through; 1 without a filter."""


@dataclass(frozen=True, kw_only=True, eq=False)
class WindowDetail:
    time: Floats
    residuals: Floats
    """Standardised innovations: independent and N(0, 1) if the model is right."""
    bin_edges: Floats
    density: Floats
    normal_density: Floats
    """The histogram of the residuals, and what N(0, 1) puts in the same bins."""
    autocorrelation: Floats
    """At lags 1, 2, …"""
    autocorrelation_limit: float
    """Independent residuals stay within ± this at 95% of the lags."""
    earlier: Floats
    later: Floats
    """Φ(residual), in pairs `lag` samples apart. Q measures how unevenly they fill the square."""
    spectrum: Spectrum


def inspect_window(model: Model, index: int, *, lag: int = 1) -> WindowDetail:
    """`index` counts the rows of `model.windows` from 0."""
    if index not in range(model.window_count):
        raise InputError(
            f"{model.trace.name}: there is no window {index!r}. "
            f"Choose one from 0 to {model.window_count - 1}."
        )
    lag = require_count("the lag", lag, MOST_LAG, model.trace)
    part = slice(model.edges[index], model.edges[index + 1])
    residuals = model.residuals[part].copy()
    size = residuals.size
    reach = max(3.5, np.abs(residuals).max())
    bins = int(np.clip(2.5 * np.cbrt(size), 7, 60))
    density, bin_edges = np.histogram(residuals, bins, (-reach, reach), density=True)
    products = lagged_products(residuals - residuals.mean(), min(_MOST_CORRELATION_LAGS, size // 4))
    uniform = scipy.special.ndtr(residuals)
    return WindowDetail(
        time=model.trace.time[part],
        residuals=residuals,
        bin_edges=bin_edges,
        density=density,
        normal_density=np.diff(scipy.special.ndtr(bin_edges)) / np.diff(bin_edges),
        autocorrelation=products[1:] / products[0],
        autocorrelation_limit=float(scipy.special.ndtri(0.975) / np.sqrt(size)),
        earlier=uniform[:-lag],
        later=uniform[lag:],
        spectrum=_spectrum(model, index, model.chosen.deviation[part]),
    )


def _spectrum(model: Model, index: int, deviation: Floats) -> Spectrum:
    size, step = deviation.size, model.trace.time_step
    mean, slope = model.local.offset[index]
    # Without a taper, slow motion would leak into the band that a filter has emptied.
    taper = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    tapered = taper * (deviation - mean - slope * np.arange(1 - size, size, 2) / size)
    # The window's straight line has taken most of the first line's power.
    lines = np.arange(2, (size + 1) // 2)
    power = np.abs(np.fft.rfft(tapered)[lines]) ** 2 / (taper @ taper)
    frequency = lines / size
    gain = low_pass.power_gain(model.chosen.dynamics.low_pass, frequency)
    thermal = gain * _thermal_power(model, index, frequency)
    instrument = gain * model.local.parameters[index, NOISE]

    starts = _band_starts(lines.size)
    counts = np.diff(starts, append=lines.size)
    unit = 2 * step * model.chosen.pull.width**2

    def banded(values: Floats) -> Floats:
        return np.add.reduceat(values, starts) / counts

    total = unit * banded(thermal + instrument)
    overlap = sum(2 * r * np.maximum(1 - d / counts, 0) for d, r in enumerate(_HANN_OVERLAP, 1))
    freedom = 2 * counts / (1 + overlap)
    split = unit if model.resolution.resolved else np.nan
    return Spectrum(
        frequency=banded(frequency) / step,
        measured=unit * banded(power),
        model=total,
        low=total * scipy.special.chdtri(freedom, 0.975) / freedom,
        high=total * scipy.special.chdtri(freedom, 0.025) / freedom,
        thermal=split * banded(thermal),
        instrument=split * banded(instrument),
        gain=banded(gain),
    )


def _thermal_power(model: Model, index: int, frequency: Floats) -> Floats:
    """A sampled Ornstein–Uhlenbeck process: a Lorentzian with its aliases folded in."""
    solution, parameters = model.chosen, model.local.parameters[index]
    compliance = solution.path.compliance_at(model.local.windows.progress_at(NODES)[index])
    memory = np.exp(-relaxation_rate(parameters[LEVEL] + parameters[SLOPE] * NODES, compliance))
    variance = compliance * np.exp(solution.dynamics.log_amplitude)
    spread = (1 - memory) ** 2 + 4 * memory * np.sin(np.pi * frequency[:, None]) ** 2
    return (variance * (1 - memory**2) / spread).mean(axis=1)


def _band_starts(lines: int) -> np.ndarray:
    """Bands of equal width on a logarithmic axis, as far as the lines allow."""
    groups = lines // _FEWEST_LINES_PER_BAND
    starts = np.unique(np.geomspace(1, groups + 1, _BANDS, endpoint=False).astype(int)) - 1
    return starts * _FEWEST_LINES_PER_BAND
