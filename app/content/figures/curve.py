"""A whole curve: its teeth, its baseline and its chains."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.curves import removed_zero
from spa_core.display import Units

from ...analysis.decimation import Decimator, decimate, visible
from ...analysis.library import THERMAL, Curve
from .. import theme
from ..chart import Axis, Chart, Layer, Limits, band, joined, layer, lively, span
from ..figure import TWO_COLUMNS
from ..fit_results import FitResults
from ..model_curves import model_curves
from .albums import FIT

_CHAIN_POINTS = 80
# Numbers closer together than this share of the axis would overlap.
_NUMBER_WIDTH = 0.025
# What takes a pass over the whole curve, and is the same at every zoom.
_SCANNED: WeakKeyDictionary[Curve, tuple[Decimator, Limits]] = WeakKeyDictionary()


def _recording(fit: FitResults) -> object:
    return fit.analysis.curve.original, fit.units


def _pulled(fit: FitResults) -> Curve:
    if fit.analysis.curve.status == THERMAL:
        raise spa.InputError("A thermal recording holds no pull.")
    return fit.analysis.curve


@FIT.add(
    "Fit",
    "Curve",
    "Click a numbered tooth to select it, press ← and →, or drag over any range. On the Curve tab, "
    "a range can become a tooth or trim one. Scroll to zoom; the button at the right resets it.",
    scene=_recording,
    zooms=True,
    size=(TWO_COLUMNS, 60.0),
)
def curve(fit: FitResults, zoom: Limits | None) -> Chart:
    analysis, units = fit.analysis, fit.units
    whole = fit.remember(_whole_curve, _pulled(fit), units, zoom, fit.screen.close_up)
    teeth, *front = whole.layers
    selected = analysis.result.model.trace if analysis.result else analysis.trace
    ends = units.time(selected.time[[0, -1], None]) if selected else np.empty((2, 0))
    marks = [layer("selected", "x_strips", theme.MODEL, *ends, key=True, alpha=0.2)]
    if result := analysis.result:
        rejected = result.test.rejected(analysis.settings.alpha)
        starts, stops = (result.model.columns[end][rejected] for end in ("start_time", "end_time"))
        transitions = np.array([found.time for found in result.assessment.transitions])
        marks += faults(units.time(starts), units.time(stops), units.time(transitions))
    return replace(whole, layers=[teeth, *marks, *front])


def faults(starts: Floats, ends: Floats, transitions: Floats) -> list[Layer]:
    """The rejected windows and the transitions."""
    return [
        *lively(layer("rejected", "x_strips", theme.REJECTED, starts, ends, key=True, alpha=0.2)),
        layer("transition", "uprights", theme.TRANSITION, transitions, key=True),
    ]


def _whole_curve(curve: Curve, units: Units, zoom: Limits | None, close_up: bool) -> Chart:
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
    middles = ends.mean(axis=1)
    numbered = _with_room(middles, _NUMBER_WIDTH * (shown[1] - shown[0]))
    numbers = middles[numbered], high, [index + 1 for index in numbered]
    seen = units.time(trace.time[kept]), trace.force[kept]
    return Chart(
        Axis(units.time.axis("Time"), time),
        Axis(units.force.axis("Force"), (low, high + 0.3 * (high - low) * bool(teeth))),
        [
            layer("teeth", "x_strips", theme.RAW, *ends.T, alpha=0.13),
            layer("recording", "line", theme.REFERENCE, *seen, size=1),
            layer("numbers", "texts", theme.MODEL, *numbers, size=12, style="center"),
        ],
    )


def _with_room(places: Floats, gap: float) -> list[int]:
    kept: list[int] = []
    for index, place in enumerate(places):
        if not kept or place - places[kept[-1]] >= gap:
            kept.append(index)
    return kept


def _force_limits(curve: Curve, force: Floats) -> Limits:
    """Pressing on the surface takes far more force than any tooth; most of that is cut off."""
    low, high = span([force.min(), force.max()])
    off_surface = curve.trace.stage > 0
    if curve.trace.origin != "simulation" and off_surface.any():
        floor = float(force.min(where=off_surface, initial=high))
        low = max(low, floor - 0.1 * (high - floor))
    return span([low, high])


@FIT.add(
    "Curve",
    "As recorded",
    "The force before its baseline is subtracted. Lengths count from the contact.",
    scene=_recording,
    zooms=True,
)
def baseline(fit: FitResults, zoom: Limits | None) -> Chart:
    curve, units = _pulled(fit), fit.units
    trace = curve.trace
    # On a copy, so that the original does not keep a force of its own in memory.
    zero = replace(curve.original).force - trace.force + removed_zero(curve.original)
    raw, stage = trace.force + zero, units.length(trace.stage)
    kept = decimate(raw, *visible(stage, zoom))
    contact = [0.0] * (trace.origin == "afm")
    return Chart(
        Axis(units.length.axis("Stage λ"), span([stage.min(), stage.max()])),
        Axis(units.force.axis("Force"), _force_limits(curve, raw)),
        [
            layer("recorded", "line", theme.REFERENCE, stage[kept], raw[kept], size=1),
            layer("baseline", "line", theme.MEASURED, stage[kept], zero[kept], key=True),
            layer("contact", "uprights", theme.MODEL, contact, key=True, style="dashed"),
        ],
    )


@FIT.add(
    "Curve",
    "Chains",
    "Each tooth's chain, of the chosen polymer model. It describes the internal force, so "
    "in a fast pull it lies above the zeroed curve by the drag.",
    scene=_recording,
    zooms=True,
)
def chains(fit: FitResults, zoom: Limits | None) -> Chart:
    curve, units = _pulled(fit), fit.units
    extension, force = units.length(curve.trace.extension), curve.trace.force
    kept = decimate(force, *visible(extension, zoom))
    drawn = []
    for tooth in curve.teeth:
        if tooth.chain:
            y = 1.3 * tooth.peak_force * np.linspace(0, 1, _CHAIN_POINTS) ** 3
            drawn.append((units.length(tooth.chain.under(y).extension), y))
    # Past the last tooth there is only baseline.
    end = extension[: curve.teeth[-1].stop].max() if curve.teeth else extension.max()
    reach = min(extension.max(), end + 0.15 * (end - extension.min()))
    seen = extension[kept], force[kept]
    return Chart(
        Axis(units.length.axis("Extension"), span([extension.min(), reach])),
        Axis(units.force.axis("Force"), _force_limits(curve, force)),
        [
            layer("zeroed curve", "line", theme.RAW, *seen, key=bool(drawn), size=1),
            layer("chain", "line", theme.CHAIN, *joined(drawn), key=True, size=1.5),
        ],
    )


@FIT.add(
    "Curve",
    "Residual of the chain",
    "The selected tooth's fitted internal force less its chain, with the fit's 95% band. Dots are "
    "the measured force less the chain's, with drag allowed for. A bend means that the polymer "
    "model does not suit the molecule.",
)
def chain_residual(fit: FitResults) -> Chart:
    tooth, unit = fit.analysis.tooth, fit.units.force
    if tooth and tooth.sweep:
        raise spa.InputError("No chain is fitted in tweezers: lengths are taken between branches.")
    if not (tooth and (chain := tooth.chain)):
        raise spa.InputError("Select a tooth that has a chain.")
    own, residual = chain.residuals(tooth.trace)
    layers = [
        layer("chain", "levels", theme.CHAIN, 0.0, key=True, size=1.5),
        layer("measured", "points", theme.MEASURED, unit(own + residual), unit(residual), key=True),
    ]
    if fit.analysis.result:
        curves = fit.remember(model_curves, fit.model_for_any_m)
        described = curves.extension >= (chain.under(own[0]).extension if chain.start else -np.inf)
        forces = curves.estimates["force"][:, described]
        value, low, high = unit(forces - chain.force(curves.extension[described]))
        layers += [
            band("band", theme.MODEL, unit(forces[0]), low, high),
            layer("fitted", "line", theme.MODEL, unit(forces[0]), value, key=True),
        ]
    return Chart(Axis(unit.axis("Internal force")), Axis(unit.axis("Residual force")), layers)
