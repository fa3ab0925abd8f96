"""A whole curve: its teeth, its baseline and its worm-like chains."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from spa_core.curves import Tooth, removed_zero

from ..analysis.analysis import Analysis
from ..analysis.library import Curve
from ..project.units import Units, number
from .tables import Decimator, Drawing, Limits, Table, decimate, span, visible

_CHAIN_POINTS = 60
# Numbers closer together than this share of the axis would overlap.
_NUMBER_WIDTH = 0.025
# What takes a pass over the whole curve, and is the same at every zoom.
_SCANNED: WeakKeyDictionary[Curve, tuple[Decimator, Limits]] = WeakKeyDictionary()


def overview(
    curve: Curve, units: Units, zoom: Limits | None = None, *, close_up: bool = False
) -> Drawing:
    """Force against time, with the teeth numbered. A close-up leaves out most of the baseline."""
    trace = curve.trace
    teeth = [tooth for tooth in curve.teeth if tooth.kind != "unbroken" or len(curve.teeth) > 1]
    ends = units.time(np.array([tooth.time_range for tooth in teeth]).reshape(-1, 2))
    time = span(units.time(trace.time[[0, -1]]))
    if close_up and teeth:
        width = np.ptp(ends)
        time = max(time[0], ends.min() - 0.05 * width), min(time[1], ends.max() + 0.25 * width)
    shown = zoom or time
    start, stop = np.searchsorted(trace.time, units.time.to_engine(np.array(shown)))
    if curve not in _SCANNED:
        _SCANNED[curve] = Decimator(trace.force), _force_limits(curve, trace.force)
    decimator, (low, high) = _SCANNED[curve]
    kept = decimator(max(start - 1, 0), stop + 1)
    top = high + 0.3 * (high - low) * bool(teeth)
    tables: dict[str, Table] = {
        "numbers": _numbers(ends.mean(axis=1), top, _NUMBER_WIDTH * (shown[1] - shown[0])),
        "recording": {"time": units.time(trace.time[kept]), "force": trace.force[kept]},
        "teeth": {
            "start": ends[:, 0],
            "end": ends[:, 1],
            "peak": np.array([tooth.peak_force for tooth in teeth]),
            "label": np.array([str(index + 1) for index in range(len(teeth))]),
        },
    }
    return Drawing(tables=tables, limits={"time": time, "recording": (low, top)})


def _numbers(middles: np.ndarray, top: float, gap: float) -> Table:
    """The teeth's numbers in a row above them, as many as have room."""
    kept: list[int] = []
    for index, middle in enumerate(middles):
        if not kept or middle - middles[kept[-1]] >= gap:
            kept.append(index)
    labels = np.array([str(index + 1) for index in kept])
    return {"time": middles[kept], "force": np.full(len(kept), top), "label": labels}


def _force_limits(curve: Curve, force: np.ndarray) -> Limits:
    """Pressing on the surface takes far more force than any tooth; most of that is cut off."""
    low, high = span([force.min(), force.max()])
    off_surface = curve.trace.stage > 0
    if curve.trace.origin != "simulation" and off_surface.any():
        floor = float(force.min(where=off_surface, initial=high))
        low = max(low, floor - 0.1 * (high - floor))
    return span([low, high])


def selection(analysis: Analysis, units: Units) -> Drawing:
    trace = analysis.result.model.trace if analysis.result else analysis.trace
    if trace is None:
        return Drawing()
    time = units.time(trace.time[[0, -1]])
    return Drawing(tables={"selection": {"start": time[:1], "end": time[1:]}})


def chain(tooth: Tooth, extension_range: Limits, units: Units) -> Drawing:
    if tooth.chain is None:
        return Drawing()
    x = np.linspace(*extension_range, _CHAIN_POINTS)
    return Drawing(tables={"chain": {"extension": units.length(x), "force": tooth.chain.force(x)}})


def chains(curve: Curve, units: Units, zoom: Limits | None = None) -> Drawing:
    """Force against extension, with every tooth's chain drawn from the origin to its peak."""
    trace = curve.trace
    extension = units.length(trace.extension)
    kept = decimate(trace.force, *visible(extension, zoom))
    xs, ys = [np.empty(0)], [np.empty(0)]
    for tooth in curve.teeth:
        if tooth.chain:
            x = np.linspace(0, tooth.contour_length, 4 * _CHAIN_POINTS)
            force = tooth.chain.force(x)
            xs.append(units.length(x))
            ys.append(np.where(force < 1.3 * tooth.peak_force, force, np.nan))
    tables = {
        "stretch": {"extension": extension[kept], "force": trace.force[kept]},
        "chains": {"extension": np.concatenate(xs), "force": np.concatenate(ys)},
    }
    # Past the last tooth there is only baseline.
    end = extension[: curve.teeth[-1].stop].max() if curve.teeth else extension.max()
    reach = min(extension.max(), end + 0.15 * (end - extension.min()))
    limits = {
        "stretch": span([extension.min(), reach]),
        "chains": _force_limits(curve, trace.force),
    }
    return Drawing(tables=tables, limits=limits)


def zeroing(curve: Curve, units: Units, zoom: Limits | None = None) -> Drawing:
    """The force as recorded against the stage, with the baseline and contact that were chosen."""
    trace = curve.trace
    # On a copy, so that the original does not keep a force of its own in memory.
    zero = replace(curve.original).force - trace.force + removed_zero(curve.original)
    raw, stage = trace.force + zero, units.length(trace.stage)
    kept = decimate(raw, *visible(stage, zoom))
    tables = {"raw": {"stage": stage[kept], "force": raw[kept], "baseline": zero[kept]}}
    if trace.origin != "simulation":
        tables["contact"] = {"stage": np.zeros(1)}
    limits = {"stage": span([stage.min(), stage.max()]), "raw": _force_limits(curve, raw)}
    return Drawing(tables=tables, limits=limits)


def teeth_table(curve: Curve, units: Units) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    length = units.length
    header = [
        "Tooth",
        "Ends in",
        "Samples",
        units.force.axis("Rupture force"),
        units.force.per(units.time).axis("Loading rate"),
        length.axis("Contour length"),
        length.axis("Increment"),
    ]
    rows = [
        [
            f"{index}{' (edited)' if tooth.edited else ''}",
            "no rupture" if tooth.kind == "unbroken" else tooth.kind,
            f"{len(tooth.trace):,}",
            number(tooth.rupture_force),
            number(units.force.per(units.time)(tooth.loading_rate)),
            f"{length(tooth.contour_length):.2f} ± {length(tooth.chain.contour_length_error):.2f}"
            if tooth.chain
            else "–",
            number(length(tooth.contour_increment)),
        ]
        for index, tooth in enumerate(curve.teeth, start=1)
    ]
    return header, rows
