"""The tables and figures of the Check tab."""

from typing import TYPE_CHECKING, Any

import numpy as np

from spa_core import Estimate

from ..content import check_memory, check_settings, check_windows, theme
from ..content.fit_results import FitResults
from ..content.tables import span
from ..render.print import Canvas
from ..render.spreadsheets import Sheet, columns_of
from .tables import diffusion_kinds, estimate_columns, standing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def schemes_table(results: FitResults) -> Sheet:
    comparison, alpha = results.schemes, results.analysis.settings.alpha
    rows = [
        {
            "scheme": scheme,
            "standing": found.standing,
            **estimate_columns("diffusion", Estimate(*found.model.mean_diffusion())),
            **estimate_columns("noise_sd", found.noise),
            "mean_q": float(found.test.statistic.mean()),
            "rejected_windows": int(found.test.rejected(alpha).sum()),
            "overall_p_value": float(found.test.overall_p_value),
            "tested": found.test.tested(alpha),
        }
        for scheme, found in comparison.fits.items()
    ]
    columns = columns_of(rows, rows[0])
    columns["diffusion_kind"] = diffusion_kinds(standing(results), columns)
    return Sheet(name="schemes", columns=columns, about=results.about_fit, long=True)


def memory_table(results: FitResults) -> Sheet:
    model = results.result.model
    names = ("long_time_friction", "long_time_friction_low", "long_time_friction_high")
    about = (
        dict(zip(names, check_memory.long_time_friction(model), strict=True)) | results.about_fit
    )
    return Sheet(name="memory", columns=check_memory.memory_columns(model), about=about, long=True)


def strides_table(results: FitResults) -> Sheet:
    scan = results.strides
    columns: dict[str, Any] = {
        "scanned_stride": scan.strides,
        "diffusion": scan.diffusion,
        "diffusion_low": scan.low,
        "diffusion_high": scan.high,
        "mean_q": scan.mean_statistic,
        "overall_p_value": scan.overall_p_value,
        "tested": [test.tested(results.analysis.settings.alpha) for test in scan.tests],
        "lag": [test.lag for test in scan.tests],
    }
    columns["diffusion_kind"] = diffusion_kinds(
        "value" if scan.level else "this stride only", columns
    )
    return Sheet(name="strides", columns=columns, about=results.about_fit, long=True)


def map_table(results: FitResults) -> Sheet:
    rows = results.rejections
    counts = [row.window_count for row in rows]
    fields = {"q": "statistic"} | {n: n for n in ("p_value", "extension_low", "extension_high")}
    columns = {"scanned_windows": np.repeat(counts, counts)} | {
        column: np.concatenate([getattr(row, name) for row in rows])
        for column, name in fields.items()
    }
    return Sheet(name="rejection_map", columns=columns, about=results.about_fit, long=True)


def rejection_map(axes: "Axes", results: FitResults) -> None:
    canvas = Canvas(axes, check_windows.map_cells(results.rejections, results.units))
    cells = canvas.drawing.tables["cells"]
    labels = [f"p < {level:g}" for level in check_windows.P_LEVELS] + [
        f"p ≥ {check_windows.P_LEVELS[-1]:g}"
    ]
    for shade, (colour, label) in enumerate(zip(check_windows.P_COLOURS, labels, strict=True)):
        canvas.drawing.tables[label] = {n: v[cells["shade"] == shade] for n, v in cells.items()}
        canvas.boxes(label, colour, label=label, linewidth=0)
    axes.locator_params(axis="y", integer=True)
    limits = span(cells["left"], cells["right"]), span(cells["bottom"], cells["top"])
    canvas.frame(results.units.length.axis("Extension"), "Windows M", *limits)


def window(figure: "Figure", results: FitResults) -> None:
    """The diagnostics of the window that the Check tab shows."""
    result, units = results.result, results.units
    low, high = result.model.extension_range
    at = results.window_at if results.window_at and low <= results.window_at <= high else None
    index = check_windows.window_near(result.model, at, result.test)
    drawing = check_windows.window_diagnostics(result.model, index, result.test.lag, units)
    limits, grid = drawing.limits, figure.subplot_mosaic("abc;dee")
    series, histogram, correlation, pairs, spectrum = (Canvas(grid[n], drawing) for n in "abcde")
    figure.suptitle(check_windows.window_label(result, index), fontsize=8)

    for canvas, table in ((series, "residual_limits"), (correlation, "correlation_limits")):
        ends = np.ravel(canvas.columns(table, "low", "high"))
        canvas.axes.axhspan(*ends, color=theme.MODEL, alpha=theme.BAND_ALPHA, linewidth=0)
    series.line("residuals", "time", "residual", theme.MEASURED, 0.5)
    series.axes.locator_params(axis="x", nbins=3)
    series.frame(units.time.axis("Time"), "Residual", limits["time"], limits["residual"])
    left, right, density = histogram.columns("histogram", "left", "right", "density")
    histogram.axes.bar(left, density, right - left, align="edge", color=theme.MEASURED, alpha=0.7)
    histogram.line("normal", "residual", "density", theme.MODEL)
    histogram.frame("Residual", "Density", limits["residual"], limits["density"])
    lags, values = correlation.columns("correlation", "lag", "correlation")
    correlation.axes.bar(lags, values, 0.6, color=theme.MEASURED)
    correlation.axes.locator_params(axis="x", integer=True)
    correlation.frame("Lag (samples)", "Correlation", limits["lag"], limits["correlation"])
    pairs.points("pairs", "earlier", "later", theme.MEASURED, 2, alpha=0.7)
    pairs.frame("Earlier residual’s quantile", "Later residual’s quantile", (0, 1), (0, 1))
    _spectrum(spectrum, results)


def _spectrum(canvas: Canvas, results: FitResults) -> None:
    axes, units = canvas.axes, results.units
    canvas.band("spectrum_band", theme.MODEL)
    canvas.points("spectrum", "frequency", "measured", theme.MEASURED, label="measured", zorder=3)
    canvas.line("spectrum", "frequency", "model", theme.MODEL, label="model")
    for part, colour in (
        ("thermal", theme.CHAIN),
        ("instrument", theme.TRANSITION),
        ("unfiltered", theme.REFERENCE),
    ):
        canvas.line(part, "frequency", "power", colour, 0.9, ls="--", label=part)
    axes.set(xscale="log", yscale="log", ylim=canvas.drawing.limits["power"])
    for axis in (axes.xaxis, axes.yaxis):
        # The usual labels of a logarithmic axis need mathtext, which is off.
        axis.set_major_formatter("{x:g}")
        low, high = axis.get_view_interval()
        axis.set_minor_formatter(_twos_and_fives if high < 30 * low else "")
    labels = (
        check_windows.frequency_unit(units).axis("Frequency"),
        check_windows.power_unit(units).axis("Power"),
    )
    canvas.frame(*labels, remark=canvas.drawing.remarks.get("spectrum", ""))


def _twos_and_fives(tick: float, position: float) -> str:
    return f"{tick:g}" if f"{tick:e}"[0] in "25" else ""


def schemes(figure: "Figure", results: FitResults) -> None:
    units, drawing = results.units, check_settings.scheme_curves(results.schemes, results.units)
    panels = (
        ("curve", "diffusion", units.diffusion.axis("σ²")),
        ("windows", "noise_sd", units.length.axis("Instrument noise")),
        ("windows", "statistic", "Q"),
    )
    handles = {}
    for axes, (table, column, label) in zip(figure.subplots(1, 3), panels, strict=True):
        canvas = Canvas(axes, drawing)
        for scheme, colour in check_settings.SCHEME_COLOURS.items():
            look: Any = {"ls": "--" if scheme == "filtered" else "-"}
            (handles[scheme],) = axes.plot([], [], color=colour, **look)
            look |= {"marker": "o", "markersize": 2} if table == "windows" else {}
            canvas.line(f"{scheme}.{table}", "extension", column, colour, 0.9, **look)
        if column == "statistic":
            canvas.levels("critical", "statistic", theme.REFERENCE, ls=":", label="5%")
        limits = drawing.limits["extension"], drawing.limits[column]
        remark = "No scheme resolves σ²." * (column in drawing.remarks)
        canvas.frame(units.length.axis("Extension"), label, *limits, remark)
    figure.legend(list(handles.values()), list(handles), loc="outside upper center", ncols=5)


def strides(figure: "Figure", results: FitResults) -> None:
    units, alpha = results.units, results.analysis.settings.alpha
    drawing = check_settings.stride_curves(
        results.strides, results.result.model.stride, alpha, units
    )
    diffusion, q = (Canvas(axes, drawing) for axes in figure.subplots(1, 2))
    diffusion.whiskers("scan", "stride", "low", "high", theme.MODEL)
    diffusion.points("scan", "stride", "bound", theme.REFERENCE, 5, marker="^", label="lower bound")
    q.points(
        "scan", "stride", "rejected", theme.REJECTED, 5, marker="D", label="rejected", zorder=3
    )
    for canvas, column, label in (
        (diffusion, "diffusion", units.diffusion.axis("σ²")),
        (q, "statistic", "Mean Q"),
    ):
        canvas.uprights("in_use", "stride", theme.REFERENCE, 0.6, ls="--", label="in use")
        canvas.line("scan", "stride", column, theme.MODEL, marker="o", markersize=3)
        canvas.axes.locator_params(axis="x", integer=True)
        canvas.frame("Stride", label, drawing.limits["stride"], drawing.limits[column])


def memory(axes: "Axes", results: FitResults) -> None:
    canvas = Canvas(axes, check_memory.memory_curve(results.result.model, results.units))
    canvas.band("memory.limits", theme.REFERENCE)
    canvas.line("memory.long", "time", "friction", theme.REFERENCE, ls="--", label="long-time, 95%")
    canvas.line("memory", "time", "friction", theme.MODEL, label="model")
    axes.set(xscale="log", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    canvas.frame(*check_memory.memory_labels(results.units))
