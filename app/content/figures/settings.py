"""The same selection under every noise scheme and at every stride, and the friction's memory."""

from functools import partial

import numpy as np

import spa_core as spa
from spa_core.display import Unit

from .. import theme
from ..chart import Axis, Chart, Layer, band, estimates, layer, span
from ..check_memory import long_time_friction, memory_columns
from ..figure import TWO_COLUMNS, Plate
from ..fit_results import FitResults
from ..model_curves import CURVE_POINTS
from .albums import FIT

_COLOURS = (theme.REJECTED, theme.MEASURED, theme.TRANSITION, theme.MODEL, theme.CHAIN)
_ROW = (TWO_COLUMNS, 64.0)

_add_scheme = partial(FIT.add, "Noise schemes", diagnostic=True, shared_x="extension")
_add_stride = partial(FIT.add, "Stride", diagnostic=True, shared_x="stride")
FIT.plates["schemes"] = Plate(
    "Noise schemes", "abc", ("scheme_diffusion", "scheme_noise", "scheme_q"), _ROW
)
FIT.plates["strides"] = Plate("Strides", "ab", ("stride_diffusion", "stride_q"), _ROW)


def _by_scheme(fit: FitResults, label: str, curves: list[tuple], *others: Layer) -> Chart:
    """`curves` has the extension and the values of each scheme."""
    length, layers = fit.units.length, list(others)
    for scheme, colour, (x, y) in zip(fit.schemes.fits, _COLOURS, curves, strict=True):
        # Without a filter, "filtered" would hide "joint".
        style = "dashed" if scheme == "filtered" else ""
        layers.append(layer(scheme, "line", colour, length(x), y, key=True, style=style))
        dots = slice(0 if len(x) == CURVE_POINTS else None)
        layers.append(layer(f"{scheme} dots", "points", colour, length(x[dots]), y[dots], size=4))
    limits = span(0, *(y for _, y in curves), *(1.2 * other.data["y"] for other in others))
    reach = span(length(np.array(fit.result.model.extension_range)))
    chart = Chart(Axis(length.axis("Extension"), reach), Axis(label, limits), layers)
    return chart if chart.shown else Chart(caveat="No scheme gives a value: see the table.")


@_add_scheme(
    "Diffusion σ²",
    "Noise that is taken for thermal motion makes σ² too large, and thermal motion that is taken "
    "for noise makes it too small. A scheme that gives only a bound has no line.",
)
def scheme_diffusion(fit: FitResults) -> Chart:
    unit, x = fit.units.diffusion, np.linspace(*fit.result.model.extension_range, CURVE_POINTS)
    curves = [(x, unit(found.model.diffusion(x))) for found in fit.schemes.fits.values()]
    return _by_scheme(fit, unit.axis("σ²"), curves)


@_add_scheme(
    "Instrument noise",
    "The standard deviation of the noise in each window. A scheme that gives only a bound has no "
    "line.",
)
def scheme_noise(fit: FitResults) -> Chart:
    length, curves = fit.units.length, []
    for found in fit.schemes.fits.values():
        columns, known = found.model.columns, found.noise.kind == "value"
        curves.append((columns["extension"], np.where(known, length(columns["noise_sd"]), np.nan)))
    return _by_scheme(fit, length.axis("Noise"), curves)


@_add_scheme("Q-test", "Q in each window. A wrong scheme can pass this test, so go by the table.")
def scheme_q(fit: FitResults) -> Chart:
    fits = fit.schemes.fits.values()
    curves = [(found.model.columns["extension"], found.test.statistic) for found in fits]
    five = fit.result.test.critical_value(0.05).mean()
    line = layer("5%", "levels", theme.REFERENCE, five, key=True, size=1, style="dotted")
    return _by_scheme(fit, "Q", curves, line)


def _by_stride(fit: FitResults, y: Axis, values: np.ndarray, marks: list[Layer]) -> Chart:
    strides, in_use = fit.strides.strides, fit.result.model.stride
    layers = [
        layer("in use", "uprights", theme.REFERENCE, in_use, key=True, size=1, style="dashed"),
        layer("line", "line", theme.MODEL, strides, values),
        *marks,
    ]
    return Chart(Axis("Stride", (0.0, max(strides[-1], in_use) + 1.0), whole=True), y, layers)


@_add_stride(
    "σ² against stride",
    "The mean σ² with its 95% limits when only every so many samples are used. It is the long-time "
    "σ², so the right model gives a level line, even for MD with inertia and memory. Triangles are "
    "lower bounds: the thinned samples are too far apart to resolve σ².",
)
def stride_diffusion(fit: FitResults) -> Chart:
    scan, unit = fit.strides, fit.units.diffusion
    value = unit(scan.diffusion)
    marks = estimates(
        theme.MODEL, scan.strides.astype(float), value, unit(scan.low), unit(scan.high)
    )
    highs, bounds = marks[0].data["y1"], marks[2].data["y"]
    top = min(span(0, highs, 1.2 * bounds)[1], 2.5 * span(0, value, bounds)[1])
    return _by_stride(fit, Axis(unit.axis("σ²"), (0.0, top)), value, marks)


@_add_stride(
    "Q against stride",
    "The mean Q of the windows, at lag 1. Thinning leaves fewer samples to test, so a pass at a "
    "large stride proves little.",
)
def stride_q(fit: FitResults) -> Chart:
    x, q = fit.strides.strides, fit.strides.mean_statistic
    fails = fit.strides.overall_p_value < fit.analysis.settings.alpha
    marks = [
        layer("values", "points", theme.MODEL, x, q),
        layer("fails the test", "points", theme.REJECTED, x[fails], q[fails], key=True).but(
            size=11, style="diamond"
        ),
    ]
    return _by_stride(fit, Axis("Mean Q", span(-1, 1, q)), q, marks)


@FIT.add(
    "Stride",
    "Friction's memory",
    "The friction that a motion meets, against that motion's time scale. Fast motion meets less, "
    "because the surroundings cannot keep up with it. The long-time friction is kT/σ², and sets "
    "the spread of the work. One pull gives the shape of the curve only roughly, and cannot show a "
    "memory as slow as the pull itself.",
)
def memory(fit: FitResults) -> Chart:
    model, time, length = fit.result.model, fit.units.time, fit.units.length
    if not (columns := memory_columns(model)):
        return Chart(caveat=_why_no_memory(model))
    unit = Unit(f"pN·{time.label}", time.size).per(length)
    x = time(columns["time_scale"])
    value, low, high = unit(np.array(long_time_friction(model)))
    return Chart(
        Axis(time.axis("Time scale 1/(2πf)"), log=True),
        Axis(unit.axis("Friction"), log=True),
        [
            band("limits", theme.REFERENCE, x, low, high),
            layer("long-time, 95%", "line", theme.REFERENCE, x, value, key=True, style="dashed"),
            layer("model", "line", theme.MODEL, x, unit(columns["friction"]), key=True),
        ],
    )


def _why_no_memory(model: spa.Model) -> str:
    if model.memory:
        return "The friction has memory, but σ² is unresolved, so it has no long-time value."
    if model.trace.origin == "simulation":
        return "At this stride the pull shows no memory: one friction suits all its time scales."
    return "Memory in the friction is fitted only to simulations."
