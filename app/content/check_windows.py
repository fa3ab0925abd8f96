"""The rejection map, and the diagnostics of one window."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

import spa_core as spa
from spa_core import MapRow, find_stripes, inspect_window
from spa_core.checks import STRIPE_LEVEL, Spectrum

from ..analysis.analysis import Result
from ..project.units import Unit, Units, number
from . import theme
from .notes import Note
from .tables import MAX_POINTS, Drawing, decimate, outline, span

P_LEVELS = (STRIPE_LEVEL, 0.01, 0.05)
P_COLOURS = (theme.REJECTED, theme.MEASURED, f"{theme.MEASURED}59", f"{theme.RAW}33")
_HALF_ROW = 0.44
_MOST_STRIPES_NAMED = 3


def map_cells(rows: Sequence[MapRow], units: Units) -> Drawing:
    """One rectangle for each window of each fit; "shade" is an index into `P_COLOURS`."""
    if not rows:
        return Drawing()
    counts = np.concatenate([np.full(row.window_count, row.window_count) for row in rows])
    left, right, statistic, p_value = (
        np.concatenate([getattr(row, name) for row in rows])
        for name in ("extension_low", "extension_high", "statistic", "p_value")
    )
    gap = np.minimum(0.002 * (right.max() - left.min()), 0.2 * (right - left))
    table = {
        "windows": counts,
        "left": units.length(left + gap),
        "right": units.length(right - gap),
        "bottom": counts - _HALF_ROW,
        "top": counts + _HALF_ROW,
        "statistic": statistic,
        "p_value": p_value,
        "shade": np.digitize(p_value, P_LEVELS),
    }
    return Drawing(tables={"cells": table})


def map_verdict(rows: Sequence[MapRow], result: Result, alpha: float, units: Units) -> Note:
    """What the finished map says."""
    passed = sum(row.overall_p_value >= alpha for row in rows)
    assessment, tested = result.assessment, result.test.has_power
    tally = f"The whole selection passes the Q-test at {passed} of {len(rows)} window counts"
    if not tested:
        failed = f", yet it fails at {len(rows) - passed} of {len(rows)} window counts"
        tally = "There are too few samples to test the model" + failed * (passed < len(rows))
    if stripes := find_stripes(rows):
        where = ", ".join(
            units.length.interval(*stripe) for stripe in stripes[:_MOST_STRIPES_NAMED]
        )
        more = " and further on" * (len(stripes) > _MOST_STRIPES_NAMED)
        text = f"The model fails at {where}{more}, for at least half of the window counts. {tally}."
        return Note(text=text, tone="warning")
    if 2 * passed < len(rows):
        return Note(text=f"{tally}, though no one place stands out.", tone="warning")
    text = f"No rejection stands as a strong stripe. {tally}."
    if assessment.transitions:
        text += " The transition test, which is keener, finds a change."
    elif assessment.tone == "warning":
        text += f" At the count in use: {assessment.verdict}"
    return Note(text=text, tone=assessment.tone)


def window_near(model: spa.Model, extension: float | None, test: spa.QTest) -> int:
    """The window at this extension in nm, or without one the window that fits worst."""
    if extension is None:
        return int(test.p_value.argmin())
    low, high = model.columns["extension_low"], model.columns["extension_high"]
    return int(np.maximum(low - extension, extension - high).argmin())


def window_diagnostics(model: spa.Model, index: int, lag: int, units: Units) -> Drawing:
    detail = inspect_window(model, index, lag=lag)
    kept = decimate(detail.residuals)
    pairs = slice(None, None, -(-detail.later.size // MAX_POINTS))
    lags = np.arange(1.0, detail.autocorrelation.size + 1)
    edges, limit = detail.bin_edges, detail.autocorrelation_limit
    grid = np.linspace(edges[0], edges[-1], 81)
    start, end = (model.columns[name][[index]] for name in ("extension_low", "extension_high"))
    tables = {
        "chosen": {
            "left": units.length(start),
            "right": units.length(end),
            "bottom": np.array([model.window_count - 0.5]),
            "top": np.array([model.window_count + 0.5]),
        },
        "residuals": {"time": units.time(detail.time[kept]), "residual": detail.residuals[kept]},
        "residual_limits": {"low": np.array([-1.96]), "high": np.array([1.96])},
        "histogram": {
            "left": edges[:-1],
            "right": edges[1:],
            "density": detail.density,
        },
        "normal": {"residual": grid, "density": np.vectorize(NormalDist().pdf)(grid)},
        "correlation": {"lag": lags, "correlation": detail.autocorrelation},
        "correlation_limits": {"low": np.array([-limit]), "high": np.array([limit])},
        "pairs": {"earlier": detail.earlier[pairs], "later": detail.later[pairs]},
    }
    reach = max(1.5 * limit, np.abs(detail.autocorrelation).max())
    limits = {
        "time": span(units.time(detail.time)),
        "residual": (edges[0], edges[-1]),
        "density": (0.0, max(detail.density.max(), 0.42)),
        "lag": (0.0, lags[-1] + 0.5),
        "correlation": (-reach, reach),
    }
    return Drawing(tables=tables, limits=limits) | _spectrum(detail.spectrum, units)


def frequency_unit(units: Units) -> Unit:
    return Unit("kHz", 1e3) if units.time.label == "s" else Unit("THz", 1e12)


def power_unit(units: Units) -> Unit:
    return Unit(f"{units.length.label}²", units.length.size**2).per(frequency_unit(units))


def _spectrum(spectrum: Spectrum, units: Units) -> Drawing:
    frequency, power = frequency_unit(units)(spectrum.frequency), power_unit(units)
    table = {
        "frequency": frequency,
        "measured": power(spectrum.measured),
        "model": power(spectrum.model),
    }
    tables = {
        "spectrum": table,
        "spectrum_band": outline(frequency, power(spectrum.low), power(spectrum.high)),
    }
    # A logarithmic axis has no place for a part that is zero.
    parts = {"thermal": spectrum.thermal, "instrument": spectrum.instrument}
    if (spectrum.gain != 1).any():
        parts["unfiltered"] = spectrum.model / spectrum.gain
    for name, values in parts.items():
        if (values > 0).all():
            tables[name] = {"frequency": frequency, "power": power(values)}
    shown = [tables[name]["power"] for name in parts if name in tables]
    bottom, top = span(table["measured"][table["measured"] > 0], table["model"])
    lowest, highest = span(bottom, top, *shown)
    unsplit = np.isnan(spectrum.thermal).any()
    return Drawing(
        tables=tables,
        limits={"frequency": span(frequency), "power": (max(lowest, bottom / 30), 2 * highest)},
        remarks={"spectrum": "σ² is unresolved, so thermal motion and noise cannot be told apart."}
        if unsplit
        else {},
    )


def window_label(result: Result, index: int) -> str:
    p_value = result.test.p_value[index]
    chance = "p < 0.001" if p_value < 0.001 else f"p = {number(p_value, 2)}"
    return f"Window {index + 1} of {result.model.window_count}: {chance}"
