"""The figures of one analysis, each drawn from the same numbers as on the page."""

from typing import TYPE_CHECKING, Any

from ..content import model as model_plots
from ..content import notes, sawtooth, theme, work
from ..content.fit_results import FitResults
from ..content.tables import Drawing, span
from ..render.print import Canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RAW_WIDTH = 0.4
_LETTER: Any = {"fontsize": 10, "weight": "bold"}


def overview(figure: "Figure", results: FitResults) -> None:
    """The Fit tab as one lettered figure."""
    panels = (curve, force, gradient, diffusion, ridges, q_test)
    grid = figure.subplot_mosaic("aa;bc;de;fe", height_ratios=[0.8, 1, 1, 0.8])
    for (letter, axes), draw in zip(sorted(grid.items()), panels, strict=True):
        draw(axes, results)
        axes.annotate(letter, (0, 1), (-30, 6), "axes fraction", "offset points", **_LETTER)


def curve(axes: "Axes", results: FitResults) -> None:
    analysis, units = results.analysis, results.units
    drawing = sawtooth.overview(analysis.curve, units) | sawtooth.selection(analysis, units)
    canvas = Canvas(axes, drawing | (_tested(results) if analysis.result else Drawing()))
    canvas.strips("selection", "start", "end", theme.MODEL, 0.15, label="fitted")
    canvas.strips("rejected", "start_time", "end_time", theme.REJECTED, 0.3, label="rejected")
    canvas.uprights("transitions", "time", theme.TRANSITION, label="transition")
    canvas.line("recording", "time", "force", theme.LIGHT.muted, _RAW_WIDTH)
    canvas.texts("teeth", "end", "peak", (-4, 3), ha="right")
    limits = drawing.limits["time"], drawing.limits["recording"]
    canvas.frame(units.time.axis("Time"), units.force.axis("Force"), *limits)


def force(axes: "Axes", results: FitResults) -> None:
    canvas, units = _against_extension(axes, results), results.units
    canvas.line("samples", "extension", "force", theme.RAW, _RAW_WIDTH, alpha=0.8, label="raw")
    canvas.line("smoothed", "extension", "force", theme.MEASURED, label="smoothed")
    _estimates(canvas, "force")
    canvas.line("chain", "extension", "force", theme.CHAIN, 0.9, ls="--", label="worm-like chain")
    limits = canvas.drawing.limits
    wanted = span(limits["force"], limits["model_force"])
    _frame(canvas, results, units.force.axis("Force"), wanted)


def gradient(axes: "Axes", results: FitResults) -> None:
    canvas = _against_extension(axes, results)
    _estimates(canvas, "gradient")
    label = results.units.stiffness.axis("Force gradient")
    # On the page one can zoom out to a stray window; in print it has to be in sight.
    wanted = span(canvas.drawing.limits["gradient"], *canvas.columns("windows", "gradient"))
    _frame(canvas, results, label, wanted)


def diffusion(axes: "Axes", results: FitResults) -> None:
    canvas = _against_extension(axes, results)
    _estimates(canvas, "diffusion")
    for limits in zip(*canvas.columns("probe", "low", "high"), strict=True):
        axes.axhspan(*limits, color=theme.RAW, alpha=0.25, linewidth=0, zorder=0)
    canvas.levels("probe", "value", theme.REFERENCE, label="free cantilever")
    canvas.levels("probe_bound", "low", theme.REFERENCE, ls="--", label="cantilever’s bound")
    canvas.whiskers("windows", "extension", "diffusion_low", "diffusion_high", theme.MODEL)
    canvas.line("diffusion_bound", "extension", "low", theme.MODEL, ls="--", label="lower bound")
    look = {"marker": "^", "label": "window’s bound"}
    canvas.points("windows", "extension", "diffusion_bound", theme.MODEL, 4.5, **look)
    remark = notes.caveats(results.result).get("diffusion", "")
    if not results.result.model.resolution.resolved:
        remark = "σ² is unresolved: only bounds are shown."
    label = results.units.diffusion.axis("σ²")
    low, high = canvas.drawing.limits["diffusion"]
    highest = span([high], *canvas.columns("windows", "diffusion_high"))[1]
    _frame(canvas, results, label, (low, min(highest, 2 * high)), remark)


def q_test(axes: "Axes", results: FitResults) -> None:
    canvas = _against_extension(axes, results)
    canvas.line("q_lines", "extension", "five", theme.MEASURED, 0.9, ls="--", label="5%")
    canvas.line("q_lines", "extension", "one", theme.REJECTED, 0.9, label="1%")
    canvas.levels("normal_lines", "statistic", theme.REFERENCE, ls=":", label="N(0, 1)")
    canvas.points("q", "extension", "statistic", theme.MODEL, 3.5)
    canvas.points("q", "extension", "rejected", theme.REJECTED, 4.5, marker="D")
    remark = notes.caveats(results.result).get("q", "")
    _frame(canvas, results, "Q", canvas.drawing.limits["q"], remark)


def ridges(axes: "Axes", results: FitResults) -> None:
    units = results.units
    canvas = Canvas(axes, work.ridges(results.work, units))
    canvas.band("ridges", theme.MODEL, 0.55, label="simulated")
    look = {"linewidth": 1.2, "label": "measured"}
    canvas.whiskers("ridge_marks", "measured", "stage", "top", theme.MEASURED, **look)
    canvas.texts("ridge_marks", "left", "stage")
    labels = units.energy.axis("Work − mean"), units.length.axis("Stage λ")
    limits = canvas.drawing.limits
    canvas.frame(*labels, limits["work_deviation"], limits["ridge_stage"], _work_remark(results))


def work_along(axes: "Axes", results: FitResults) -> None:
    units = results.units
    canvas = Canvas(axes, work.along_pull(results.work, units))
    canvas.line("path", "stage", "mean", theme.MODEL, 2.4, label="simulated mean")
    canvas.line("path", "stage", "measured", theme.MEASURED, 0.9, label="measured")
    canvas.frame(units.length.axis("Stage λ"), units.energy.axis("Work"))


def work_spread(axes: "Axes", results: FitResults) -> None:
    units = results.units
    canvas = Canvas(axes, work.along_pull(results.work, units))
    canvas.band("outer", theme.MODEL, label="95% of paths")
    canvas.band("inner", theme.MODEL, 0.45, label="50%")
    canvas.line("path", "stage", "deviation", theme.MEASURED, label="measured")
    labels = units.length.axis("Stage λ"), units.energy.axis("Work − mean")
    canvas.frame(*labels, remark=_work_remark(results))


def work_histogram(axes: "Axes", results: FitResults) -> None:
    energy = results.units.energy
    canvas = Canvas(axes, work.histogram(results.work, -1, results.units))
    canvas.band("histogram", theme.MODEL, 0.55, label="simulated")
    canvas.uprights("cursor", "measured", theme.MEASURED, 1.5, label="measured")
    limits = canvas.drawing.limits
    labels = energy.axis("Final work"), f"Density (per {energy.label})"
    canvas.frame(*labels, limits["histogram"], limits["density"], _work_remark(results))


def zeroing(axes: "Axes", results: FitResults) -> None:
    units = results.units
    canvas = Canvas(axes, sawtooth.zeroing(results.analysis.curve, units))
    canvas.line("raw", "stage", "force", theme.LIGHT.muted, _RAW_WIDTH, label="as recorded")
    canvas.line("raw", "stage", "baseline", theme.MEASURED, label="baseline")
    canvas.uprights("contact", "stage", theme.MODEL, ls="--", label="contact")
    limits = canvas.drawing.limits
    labels = units.length.axis("Stage λ"), units.force.axis("Force")
    canvas.frame(*labels, limits["stage"], limits["raw"])


def chains(axes: "Axes", results: FitResults) -> None:
    units = results.units
    canvas = Canvas(axes, sawtooth.chains(results.analysis.curve, units))
    canvas.line(
        "stretch", "extension", "force", theme.LIGHT.muted, _RAW_WIDTH, label="zeroed curve"
    )
    canvas.line("chains", "extension", "force", theme.CHAIN, 0.9, label="worm-like chains")
    limits = canvas.drawing.limits
    labels = units.length.axis("Extension"), units.force.axis("Force")
    canvas.frame(*labels, limits["stretch"], limits["chains"])


def _tested(results: FitResults) -> Drawing:
    alpha, lines = results.analysis.settings.alpha, results.display.normal_lines
    return model_plots.q_test(results.result, alpha, results.units, normal_lines=lines)


def _against_extension(axes: "Axes", results: FitResults) -> Canvas:
    model, units, tooth = results.result.model, results.units, results.analysis.tooth
    drawing = model_plots.samples(model.trace, units) | model_plots.curves(model, units)
    if tooth and results.display.chain:
        drawing |= sawtooth.chain(tooth, model.extension_range, units)
    canvas = Canvas(axes, drawing | _tested(results))
    canvas.strips("rejected", "start", "end", theme.REJECTED, theme.SHADE_ALPHA, label="rejected")
    canvas.uprights("transitions", "extension", theme.TRANSITION, label="transition")
    return canvas


def _estimates(canvas: Canvas, name: str) -> None:
    canvas.band(f"{name}_band", theme.MODEL)
    canvas.line("curves", "extension", name, theme.MODEL, label="model, 95%")
    canvas.points("windows", "extension", name, theme.MODEL, label="windows")


def _frame(
    canvas: Canvas, results: FitResults, label: str, limits: tuple[float, float], remark: str = ""
) -> None:
    known = canvas.drawing.limits
    shared = span(known["extension"], known["model_extension"])
    canvas.frame(results.units.length.axis("Extension"), label, shared, limits, remark)


def _work_remark(results: FitResults) -> str:
    return notes.caveats(results.result).get("work", "")
