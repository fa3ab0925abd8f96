"""A fitted model against extension: force, gradient, σ² and the Q-test."""

from statistics import NormalDist

import numpy as np

import spa_core as spa

from ..analysis.analysis import Result
from ..project.units import Units
from .tables import Drawing, Limits, Table, decimate, outline, span, visible

CURVE_POINTS = 120
_MOST_DOTS = 600
Q_LEVELS = (0.05, 0.01)


def samples(trace: spa.Trace, units: Units, zoom: Limits | None = None) -> Drawing:
    """The measured force against extension."""
    zoom = zoom and (units.length.to_engine(zoom[0]), units.length.to_engine(zoom[1]))
    kept = decimate(trace.force, *visible(trace.extension, zoom))
    table = {"extension": units.length(trace.extension[kept]), "force": trace.force[kept]}
    limits = {
        "extension": span(units.length(np.array([trace.extension.min(), trace.extension.max()]))),
        "force": span([trace.force.min(), trace.force.max()]),
    }
    few = {"few_samples": table} if kept.size <= _MOST_DOTS else {}
    return Drawing(tables={"samples": table, **few}, limits=limits)


def curves(model: spa.Model, units: Units) -> Drawing:
    """The global curves with their 95% bands, and each window's own estimates."""
    x = np.linspace(*model.extension_range, CURVE_POINTS)
    shown_x = units.length(x)
    curve: Table = {"extension": shown_x}
    tables = {"curves": curve}
    bands = {}
    for name, values, unit in (
        ("force", model.force(x), units.force),
        ("gradient", model.gradient(x), units.stiffness),
        ("diffusion", model.diffusion(x), units.diffusion),
    ):
        low, high = bands[name] = tuple(map(unit, model.band(name, x)))  # type: ignore[arg-type]
        curve[name] = unit(values)
        tables[f"{name}_band"] = outline(shown_x, low, high)
    low, high = bands["diffusion"]
    if (bounded := np.isinf(high) & np.isfinite(low)).any():
        tables["diffusion_bound"] = {"extension": shown_x, "low": np.where(bounded, low, np.nan)}

    smooth = np.unique(np.linspace(0, len(model.trace) - 1, CURVE_POINTS).astype(int))
    extension, force = model.smoothed(model.trace.stage[smooth])
    tables["smoothed"] = {"extension": units.length(extension), "force": force}
    windows = tables["windows"] = _windows(model, units)
    probe, probe_top = _free_cantilever(model.instrument, units)
    usual_top = span(high, windows["diffusion_high"], probe_top, [0])[1]
    bounds = 1.5 * low, windows["diffusion_bound"]
    typical = span(curve["diffusion"], windows["diffusion"], probe_top, *bounds, [0])[1]
    # One wide interval must not squash the curve, and a remark needs room above a bound.
    top = min(max(usual_top, typical), 3 * typical) * (1 if model.resolution.resolved else 1.4)
    limits = {
        "model_extension": span(shown_x),
        "model_force": span(*bands["force"]),
        "gradient": span(*bands["gradient"], _bulk(windows["gradient"])),
        "diffusion": (0.0, top),
    }
    return Drawing(tables=tables | probe, limits=limits)


def _bulk(values: np.ndarray) -> np.ndarray:
    known = values[np.isfinite(values)]
    return np.percentile(known, [10, 90]) if known.size else known


def _windows(model: spa.Model, units: Units) -> Table:
    columns = model.columns
    resolved, low = columns["resolved"], units.diffusion(columns["diffusion_low"])
    high = units.diffusion(columns["diffusion_high"])
    return {
        "extension": units.length(columns["extension"]),
        "force": columns["force"],
        "gradient": units.stiffness(columns["gradient"]),
        "diffusion": units.diffusion(columns["diffusion"]),
        "diffusion_low": np.where(resolved, low, np.nan),
        "diffusion_high": np.where(resolved, high, np.nan),
        "diffusion_bound": np.where(resolved, np.nan, low),
    }


def _free_cantilever(
    instrument: spa.Instrument | None, units: Units
) -> tuple[dict[str, Table], list[float]]:
    """Its σ² with the interval, or else its bound; and how high that reaches."""
    if instrument is None:
        return {}, []
    low, high = map(units.diffusion, instrument.diffusion_interval)
    value = units.diffusion(instrument.diffusion)
    if np.isfinite([value, low, high]).all():
        table = {"value": np.array([value]), "low": np.array([low]), "high": np.array([high])}
        return {"probe": table}, [1.1 * value]
    return ({"probe_bound": {"low": np.array([low])}}, [1.1 * low]) if low > 0 else ({}, [])


def q_test(result: Result, alpha: float, units: Units, *, normal_lines: bool = False) -> Drawing:
    """Q for each window with its calibrated lines, the rejected windows, and the transitions."""
    columns, test = result.model.columns, result.test
    rejected = test.rejected(alpha)
    start, end = units.length(columns["extension_low"]), units.length(columns["extension_high"])
    five, one = (test.critical_value(level) for level in Q_LEVELS)
    transitions = result.assessment.transitions
    tables = {
        "q": {
            "extension": units.length(columns["extension"]),
            "statistic": test.statistic,
            "p_value": test.p_value,
            "rejected": np.where(rejected, test.statistic, np.nan),
        },
        "q_lines": {
            "extension": np.column_stack([start, end])[np.argsort(start)].ravel(),
            "five": np.repeat(five[np.argsort(start)], 2),
            "one": np.repeat(one[np.argsort(start)], 2),
        },
        "rejected": {
            "start": start[rejected],
            "end": end[rejected],
            "start_time": units.time(columns["start_time"][rejected]),
            "end_time": units.time(columns["end_time"][rejected]),
        },
        "transitions": {
            "extension": units.length(np.array([found.extension for found in transitions])),
            "time": units.time(np.array([found.time for found in transitions])),
        },
    }
    normal = np.array([NormalDist().inv_cdf(1 - level) for level in Q_LEVELS if normal_lines])
    tables["normal_lines"] = {"statistic": normal}
    low, high = span(test.statistic, one, normal)
    # The figure is low, and a marker at its edge would be cut in half.
    room = 0.08 * (high - low)
    return Drawing(tables=tables, limits={"q": (low - room, high + room)})
