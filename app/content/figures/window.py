"""The rejection map, and the diagnostics of one window."""

from collections.abc import Sequence
from functools import partial
from statistics import NormalDist

import numpy as np

import spa_core as spa
from spa_core.checks import STRIPE_LEVEL, map_counts
from spa_core.display import Unit, Units

from ...analysis.decimation import MAX_POINTS, decimate
from .. import theme
from ..chart import Axis, Chart, Layer, band, layer, span
from ..figure import TWO_COLUMNS, Plate
from ..fit_results import FitResults
from .albums import FIT
from .instrument import UNSPLIT

P_LEVELS = (STRIPE_LEVEL, 0.01, 0.05)
_SHADES = ((theme.REJECTED, 1.0), (theme.MEASURED, 1.0), (theme.MEASURED, 0.35), (theme.RAW, 0.2))
_HALF_ROW = 0.44
_BEYOND = "No model describes the fastest motion, so there the line follows the data."

_add = partial(FIT.add, "Windows", diagnostic=True)
FIT.plates["window"] = Plate(
    "Diagnostics of one window",
    "abc;dee",
    ("residuals", "residual_histogram", "autocorrelation", "lag_plot", "window_spectrum"),
    (TWO_COLUMNS, 110.0),
)


@_add(
    "Rejection map",
    "Each row is a whole fit with M windows, and each cell a window, coloured by the p-value of "
    "its Q-test. A real fault stands as a stripe of p < 0.001; faint stripes arise by chance, "
    "since all rows test the same samples. Click a cell to use that M and look at that window. "
    "The blue outline is the M in use.",
    shared_x="extension",
)
def rejection_map(fit: FitResults) -> Chart:
    model, length = fit.result.model, fit.units.length
    counts, count = map_counts(fit.selected, model.stride), model.window_count
    low, high = map(length, model.extension_range)
    ends = (model.columns[end] for end in ("extension_low", "extension_high"))
    left, right = (length(end[[fit.window] if fit.screen.marks_window else []]) for end in ends)
    transitions = length(np.array([found.extension for found in fit.result.assessment.transitions]))
    outline = partial(layer, style="hollow")
    return Chart(
        Axis(length.axis("Extension"), span(low, high)),
        Axis("Windows M", (counts[0] - 0.5, counts[-1] + 0.5), whole=True),
        [
            *fit.remember(_cells, fit.rejections, fit.units),
            outline("in use", "boxes", theme.MODEL, low, count - 0.5, high, count + 0.5, size=1.5),
            outline("shown", "boxes", theme.MODEL, left, count - 0.5, right, count + 0.5, size=3.5),
            layer("transition", "uprights", theme.TRANSITION, transitions, key=True),
        ],
        "" if count in counts else f"The M in use, {count}, is off this map.",
    )


def _cells(rows: Sequence[spa.MapRow], units: Units) -> list[Layer]:
    counts = np.array([row.window_count for row in rows for _ in row.p_value])
    left, right, statistic, p_value = (
        np.concatenate([[], *(getattr(row, name) for row in rows)])
        for name in ("extension_low", "extension_high", "statistic", "p_value")
    )
    gap = np.minimum(0.002 * np.ptp(span(left, right)), 0.2 * (right - left))
    x0, x1 = units.length(left + gap), units.length(right - gap)
    cells = np.array([x0, counts - _HALF_ROW, x1, counts + _HALF_ROW])
    names = [*(f"p < {level:g}" for level in P_LEVELS), "passed"]
    layers = []
    for shade, (name, (colour, alpha)) in enumerate(zip(names, _SHADES, strict=True)):
        own = np.digitize(p_value, P_LEVELS) == shade
        boxes = layer(name, "boxes", colour, *cells[:, own], alpha=alpha, key=name != "passed")
        facts = {"m": ("M", counts[own]), "q": ("Q", statistic[own]), "p": ("p", p_value[own])}
        layers.append(boxes.hovering(**facts))
    return layers


def _detail(fit: FitResults) -> spa.WindowDetail:
    return fit.remember(spa.inspect_window, fit.result.model, fit.window, lag=fit.result.test.lag)


def _expected(reach: float) -> Layer:
    return layer("95% expected", "y_strips", theme.MODEL, -reach, reach, key=True)


def _window_scene(fit: FitResults) -> object:
    """A zoom into one window's time would leave the next window's figure empty."""
    result = fit.analysis.result
    return FIT.scene(fit), result and (fit.window, result.model.window_count)


@_add(
    "Residuals",
    "How far each sample lies from the model's prediction, in standard deviations. They should "
    "look like featureless noise: no step, spike or change of width.",
    scene=_window_scene,
)
def residuals(fit: FitResults) -> Chart:
    detail, time = _detail(fit), fit.units.time
    kept = decimate(detail.residuals)
    series = time(detail.time[kept]), detail.residuals[kept]
    return Chart(
        Axis(f"{time.axis('Time')}, window {fit.window + 1}"),
        Axis("Residual", span(detail.bin_edges)),
        [_expected(1.96), layer("residuals", "line", theme.MEASURED, *series, size=1)],
    )


@_add(
    "Histogram",
    "The residuals should follow the normal curve. Wide tails mean spikes or a change of noise; "
    "two peaks mean a vibration or hopping between two states.",
)
def residual_histogram(fit: FitResults) -> Chart:
    detail = _detail(fit)
    edges = detail.bin_edges
    grid = np.linspace(edges[0], edges[-1], 81)
    normal = [NormalDist().pdf(x) for x in grid]
    bars = layer("bars", "boxes", theme.MEASURED, edges[:-1], 0, edges[1:], detail.density)
    layers = [bars.but(alpha=0.7), layer("normal", "line", theme.MODEL, grid, normal, key=True)]
    return Chart(Axis("Residual"), Axis("Density"), layers)


@_add(
    "Autocorrelation",
    "How much each residual resembles the one so many samples earlier. About one bar in twenty "
    "leaves the band by chance. A large first bar points to a filter, inertia or the wrong noise "
    "scheme; a wave, to a vibration.",
)
def autocorrelation(fit: FitResults) -> Chart:
    values, limit = _detail(fit).autocorrelation, _detail(fit).autocorrelation_limit
    lags, reach = np.arange(1, values.size + 1), max(1.5 * limit, np.abs(values).max())
    bars = layer("bars", "boxes", theme.MEASURED, lags - 0.3, 0, lags + 0.3, values)
    x, y = Axis("Lag (samples)", whole=True), Axis("Correlation", (-reach, reach))
    return Chart(x, y, [_expected(limit), bars])


@_add(
    "Lag plot",
    "Each residual against the one before it (or as far back as the Q-test's lag), both as "
    "quantiles of the normal distribution. Under a correct model the points fill the square "
    f"evenly, and Q measures how unevenly they do. At most {MAX_POINTS:,} are drawn.",
)
def lag_plot(fit: FitResults) -> Chart:
    detail = _detail(fit)
    every = -(-detail.later.size // MAX_POINTS)
    pairs = detail.earlier[::every], detail.later[::every]
    dots = layer("pairs", "points", theme.MEASURED, *pairs, size=3, alpha=0.7)
    return Chart(Axis("Earlier residual’s quantile", (0, 1)), Axis("Later", (0, 1)), [dots])


@_add(
    "Spectrum",
    "The power of this window's fluctuations at each frequency. The model's is the sum of thermal "
    "motion and instrument noise, both after any low-pass filter; a part that is zero is not "
    "drawn. If the model is right, 95% of the measured points lie in the band.",
)
def window_spectrum(fit: FitResults) -> Chart:
    spectrum, length = _detail(fit).spectrum, fit.units.length
    frequency = Unit("kHz", 1e3) if fit.units.time.label == "s" else Unit("THz", 1e12)
    power = Unit(f"{length.label}²", length.size**2).per(frequency)
    x = frequency(spectrum.frequency)
    measured, model = power(spectrum.measured), power(spectrum.model)
    unfiltered = model / spectrum.gain if (spectrum.gain != 1).any() else 0 * model
    # A logarithmic axis has no place for a part that is zero.
    parts = [
        layer(name, "line", colour, x, np.where(y > 0, y, np.nan), key=True, style="dashed")
        for name, colour, y in (
            ("thermal", theme.CHAIN, power(spectrum.thermal)),
            ("instrument", theme.TRANSITION, power(spectrum.instrument)),
            ("without the filter", theme.REFERENCE, unfiltered),
        )
    ]
    resolved = fit.result.model.resolution.resolved
    bottom, top = span(measured[measured > 0], model)
    lowest, highest = span(bottom, top, *(part.data["y"] for part in parts))
    return Chart(
        Axis(frequency.axis("Frequency"), log=True),
        Axis(power.axis("Power"), (max(lowest, bottom / 30), 2 * highest), log=True),
        [
            band("band", theme.MODEL, x, power(spectrum.low), power(spectrum.high)),
            layer("model", "line", theme.MODEL, x, model, key=True),
            *parts,
            layer("measured", "points", theme.MEASURED, x, measured, key=True, size=6),
        ],
        _BEYOND * bool(np.isnan(spectrum.thermal).any()) if resolved else UNSPLIT,
    )
