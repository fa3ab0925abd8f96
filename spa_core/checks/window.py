"""One window under the microscope: its residuals, and its spectrum against the model's."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..arrays import Floats
from ..errors import InputError, require
from ..fitting.model import Model, engine_parts
from ..fitting.windows import lagged_products, require_count
from ..recording.fluctuations import LocalState
from .q_test import most_lag

_MOST_CORRELATION_LAGS = 20
_BANDS = 28
_WITHIN_BAND = np.arange(0.5, 4) / 4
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
    """The two parts of `model`, both after any filter; NaN if σ² is unresolved, and at
    frequencies that no model describes."""
    gain: Floats
    """The share of the power that the fitted filter lets through; 1 without a filter."""


@dataclass(frozen=True, kw_only=True, eq=False)
class WindowDetail:
    time: Floats
    residuals: Floats
    """Standardised innovations: independent and N(0, 1) if the model is right."""
    bin_edges: Floats
    density: Floats
    """The histogram of the residuals."""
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
    require(model, Model, "inspect_window")
    if (
        not isinstance(index, int | np.integer)
        or isinstance(index, np.timedelta64)
        or index not in range(model.window_count)
    ):
        raise InputError(
            f"{model.trace.name}: there is no window {index!r}. "
            f"Choose one from 0 to {model.window_count - 1}."
        )
    lag = require_count("the lag", lag, most_lag(model), model.trace)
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
        autocorrelation=products[1:] / products[0],
        autocorrelation_limit=float(scipy.special.ndtri(0.975) / np.sqrt(size)),
        earlier=uniform[:-lag],
        later=uniform[lag:],
        spectrum=_spectrum(model, index, engine_parts(model).chosen.deviation[part]),
    )


def _spectrum(model: Model, index: int, deviation: Floats) -> Spectrum:
    size, step = deviation.size, model.trace.time_step
    mean, slope = engine_parts(model).local.offset[index]
    # Without a taper, slow motion would leak into the band that a filter has emptied.
    taper = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    tapered = taper * (deviation - mean - slope * np.arange(1 - size, size, 2) / size)
    # The window's straight line has taken most of the first line's power.
    lines = np.arange(2, (size + 1) // 2)
    power = np.abs(np.fft.rfft(tapered)[lines]) ** 2 / (taper @ taper)
    frequency = lines / size
    starts = _band_starts(lines.size)
    counts = np.diff(starts, append=lines.size)
    # A few frequencies in each band are enough to average the model over it.
    within = (starts[:, None] + 1.5 + counts[:, None] * _WITHIN_BAND).ravel() / size
    spans = np.repeat(counts, _WITHIN_BAND.size) / (_WITHIN_BAND.size * size)
    fitted, own = engine_parts(model).chosen.fluctuations, engine_parts(model).local.state
    state = LocalState(own.stiffness[[index]], own.log_diffusion[[index]], own.noise[[index]])
    parts = fitted.parts(within, spans, state)[:, 0]
    white = fitted.parts(within, spans, replace(state, noise=np.ones(1)))[1, 0]
    described = np.where(within <= fitted.reach, 1.0, np.nan)
    curves = [fitted.total(within, spans, state)[0], parts[0] * described]
    curves += [parts[1:].sum(axis=0) * described, white / white[0]]
    total, thermal, instrument, gain = np.reshape(curves, (4, starts.size, -1)).mean(axis=2)
    unit = 2 * step * engine_parts(model).chosen.scaled.width ** 2

    def banded(values: Floats) -> Floats:
        return np.add.reduceat(values, starts) / counts

    total = unit * total
    overlap = sum(2 * r * np.maximum(1 - d / counts, 0) for d, r in enumerate(_HANN_OVERLAP, 1))
    freedom = 2 * counts / (1 + overlap)
    split = unit if model.resolution.resolved else np.nan
    return Spectrum(
        frequency=banded(frequency) / step,
        measured=unit * banded(power),
        model=total,
        low=total * scipy.special.chdtri(freedom, 0.975) / freedom,
        high=total * scipy.special.chdtri(freedom, 0.025) / freedom,
        thermal=split * thermal,
        instrument=split * instrument,
        gain=gain,
    )


def _band_starts(lines: int) -> np.ndarray:
    """Bands of equal width on a logarithmic axis, as far as the lines allow."""
    groups = lines // _FEWEST_LINES_PER_BAND
    starts = np.unique(np.geomspace(1, groups + 1, _BANDS, endpoint=False).astype(int)) - 1
    return starts * _FEWEST_LINES_PER_BAND
