"""A fitted model against extension: force, gradient, σ² and the Q-test."""

from statistics import NormalDist

import numpy as np

import spa_core as spa
from spa_core.display import Units

from ...analysis.decimation import decimate, visible
from .. import notes, theme
from ..chart import Axis, Chart, Layer, Limits, band, estimates, layer, lively, span, without_flares
from ..figure import TWO_COLUMNS, Plate
from ..fit_results import FitResults
from ..model_curves import ModelCurves, model_curves
from .albums import FIT
from .curve import faults

_MOST_DOTS = 600
_Q_LEVELS = (0.05, 0.01)

FIT.plates["overview"] = Plate(
    "The fit in six panels",
    "aa;bc;de;fe",
    ("curve", "force", "gradient", "diffusion", "work_histograms", "q_test"),
    (TWO_COLUMNS, 200.0),
    heights=(0.8, 1, 1, 0.8),
    alone_too=True,
)


def _against_extension(fit: FitResults, y: Axis, layers: list[Layer], caveat: str = "") -> Chart:
    result, length = fit.result, fit.units.length
    rejected = result.test.rejected(fit.analysis.settings.alpha)
    marks = faults(
        length(result.model.columns["extension_low"][rejected]),
        length(result.model.columns["extension_high"][rejected]),
        length(np.array([found.extension for found in result.assessment.transitions])),
    )
    reach = fit.remember(_reach, result.model.trace)[0]
    pinned = _pinned(fit)
    limits = span(reach, result.model.extension_range, pinned.extension if pinned else [])
    x = Axis(length.axis("Extension"), (length(limits[0]), length(limits[1])))
    return Chart(x, y, [*marks, *layers], caveat)


def _reach(trace: spa.Trace) -> list[Limits]:
    """Of the extension and of the force."""
    return [(values.min(), values.max()) for values in (trace.extension, trace.force)]


def _pinned(fit: FitResults) -> ModelCurves | None:
    ghost = fit.screen.ghost
    return ghost.curves_beside(fit.analysis) if ghost else None


def _curve(fit: FitResults, name: str) -> tuple[list[Layer], np.ndarray]:
    """The model's curve, with its band and any pinned fit; and the values that must be in sight."""
    curves, units = fit.remember(model_curves, fit.model_for_any_m), fit.units
    unit = {"force": units.force, "gradient": units.stiffness, "diffusion": units.diffusion}[name]
    x = units.length(curves.extension)
    value, low, high = unit(curves.estimates[name])
    bound = np.where(np.isinf(high) & (low > 0), low, np.nan)
    ghost: tuple = [], []
    if pinned := _pinned(fit):
        ghost = units.length(pinned.extension), unit(pinned.value_or_bound(name))
    layers = [
        band("band", theme.MODEL, x, low, high, key=name != "force" and "95%"),
        layer("pinned", "line", theme.GHOST, *ghost, key=True, size=2.5, style="dotted"),
        layer("model", "line", theme.MODEL, x, value, key=True, size=2.5),
        layer("lower bound", "line", theme.MODEL, x, bound, key=True, style="dashed"),
    ]
    # A band also widens where its curve grows steep, and that part of the curve must be seen.
    sure = value[(low > 0) | (high < 0)]
    return layers, np.r_[without_flares(low, high), sure, 1.5 * bound, ghost[1]]


def _windows(fit: FitResults, label: str, values: np.ndarray) -> Layer:
    x = fit.units.length(fit.result.model.columns["extension"])
    dots = layer("windows", "points", theme.MODEL, x, values)
    return dots.but(hover={"x": "extension", "y": label}, lively=True)


@FIT.add(
    "Fit",
    "Internal force",
    "The force that the molecule itself exerts, with its 95% band; dots are single windows. It "
    "differs from the smoothed measured force by the drag.",
    zooms=True,
    shared_x="extension",
)
def force(fit: FitResults, zoom: Limits | None) -> Chart:
    model, units, tooth = fit.result.model, fit.units, fit.analysis.tooth
    curves = fit.remember(model_curves, fit.model_for_any_m)
    own, in_sight = _curve(fit, "force")
    chain: tuple = [], []
    if tooth and tooth.chain and fit.display.chain:
        chain = units.length(curves.extension), tooth.chain.force(curves.extension)
    extension, smoothed = curves.smoothed
    layers = [
        # Without a stride these are the same samples at every M, and are not sent again.
        *fit.remember(_samples, model.trace, units, zoom),
        layer("smoothed", "line", theme.MEASURED, units.length(extension), smoothed, key=True),
        *own,
        _windows(fit, "force", model.columns["force"]),
        layer("chain", "line", theme.CHAIN, *chain, key=True, size=1.5, style="dashed"),
    ]
    limits = span(fit.remember(_reach, model.trace)[1], in_sight)
    return _against_extension(fit, Axis(units.force.axis("Force"), limits), layers)


def _samples(trace: spa.Trace, units: Units, zoom: Limits | None) -> list[Layer]:
    zoom = zoom and (units.length.to_engine(zoom[0]), units.length.to_engine(zoom[1]))
    kept = decimate(trace.force, *visible(trace.extension, zoom))
    x, y = units.length(trace.extension[kept]), trace.force[kept]
    few = slice(None if kept.size <= _MOST_DOTS else 0)
    return [
        layer("raw", "line", theme.RAW, x, y, key=True, size=1, alpha=0.5),
        layer("samples", "points", theme.REFERENCE, x[few], y[few], size=3, alpha=0.6),
    ]


@FIT.add(
    "Fit",
    "Force gradient",
    "The slope F′ of the internal force: the molecule's stiffness, with its 95% band; dots are "
    "single windows. Where it is negative the molecule is giving way.",
    shared_x="extension",
)
def gradient(fit: FitResults) -> Chart:
    unit = fit.units.stiffness
    own, in_sight = _curve(fit, "gradient")
    values = unit(fit.result.model.columns["gradient"])
    usual = np.sort(values[np.isfinite(values)])
    usual = usual[usual.size // 10 : usual.size - usual.size // 10]
    # The estimates of very short windows scatter so widely that they would flatten the curve.
    low, high = span(in_sight)
    usual = usual.clip(low - 2 * (high - low), high + 2 * (high - low))
    y = Axis(unit.axis("F′"), span(in_sight, usual))
    return _against_extension(fit, y, [*own, _windows(fit, "gradient", values)])


@FIT.add(
    "Fit",
    "Diffusion σ²",
    "How fast thermal motion spreads the extension; kT/σ² is the friction. In AFM most of it is "
    "the cantilever's, whose value with nothing attached is drawn behind, as all the curves "
    "measure it together (see Instrument). Dots are single windows. Dashes and triangles are "
    "lower bounds: the true value lies above them.",
    shared_x="extension",
)
def diffusion(fit: FitResults) -> Chart:
    model, unit = fit.result.model, fit.units.diffusion
    own, in_sight = _curve(fit, "diffusion")
    value, low, high = (unit(model.columns[f"diffusion{end}"]) for end in ("", "_low", "_high"))
    x = fit.units.length(model.columns["extension"])
    limits, _, bounds = estimates(theme.MODEL, x, value, low, high)
    free = np.full(3, np.nan)
    if instrument := model.instrument:
        free = unit(np.array([instrument.diffusion, *instrument.diffusion_interval]))
    measured = np.isfinite(free).all()
    free_bound = [free[1]] * bool(not measured and free[1] > 0)
    probe = free[:, None][:, : int(measured)]
    layers = [
        layer("cantilever’s limits", "y_strips", theme.RAW, *probe[1:], alpha=0.25),
        layer("free cantilever", "levels", theme.REFERENCE, probe[0], key=True, size=1),
        layer("cantilever’s bound", "levels", theme.REFERENCE, free_bound, key=True).but(
            size=1, style="dashed"
        ),
        *own,
        *lively(limits, _windows(fit, "σ²", value), bounds.but(key=False)),
    ]
    typical = span(0, in_sight, value, bounds.data["y"], 1.1 * np.r_[probe[0], free_bound])[1]
    # One wide interval must not squash the curve.
    top = min(span(typical, 0, limits.data["y1"])[1], 3 * typical)
    caveat = notes.caveats(fit.result).get("diffusion", "")
    return _against_extension(fit, Axis(unit.axis("σ²"), (0.0, top)), layers, caveat)


@FIT.add(
    "Fit",
    "Q-test",
    "How far each window's residuals are from the independent noise that the model predicts. A "
    "correct model crosses the 5% line in one window out of twenty, so go by the verdict, which "
    "allows for the number of windows. Diamonds are rejected. Click a window to inspect it.",
    shared_x="extension",
)
def q_test(fit: FitResults) -> Chart:
    columns, test, length = fit.result.model.columns, fit.result.test, fit.units.length
    x, rejected = length(columns["extension"]), test.rejected(fit.analysis.settings.alpha)
    ends = length(np.column_stack([columns["extension_low"], columns["extension_high"]]))
    order = np.argsort(ends[:, 0])
    five, one = (
        (ends[order].ravel(), np.repeat(test.critical_value(level)[order], 2))
        for level in _Q_LEVELS
    )
    normal = [NormalDist().inv_cdf(1 - level) for level in _Q_LEVELS if fit.display.normal_lines]
    shown = ends[[fit.window] if fit.screen.marks_window else []]
    failed = x[rejected], test.statistic[rejected]
    layers = [
        layer("window shown", "x_strips", theme.MODEL, *shown.T, key=True),
        layer("5%", "line", theme.MEASURED, *five, key=True, size=1.5, style="dashed"),
        layer("1%", "line", theme.REJECTED, *one, key=True, size=1.5),
        layer("N(0, 1)", "levels", theme.REFERENCE, normal, key=True, size=1, style="dotted"),
        layer("windows", "points", theme.MODEL, x, test.statistic, size=6).hovering(
            y=("Q", test.statistic), p_value=("p", test.p_value)
        ),
        layer("failed", "points", theme.REJECTED, *failed, size=9, style="diamond"),
    ]
    low, high = span(test.statistic, one[1], normal)
    # The figure is low, and a marker at its edge would be cut in half.
    room = 0.08 * (high - low)
    caveat = notes.caveats(fit.result).get("q", "")
    return _against_extension(fit, Axis("Q", (low - room, high + room)), lively(*layers), caveat)
