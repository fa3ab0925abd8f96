"""The figures of the Population tab."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..content import theme
from ..content.population.budget import LANES, SOURCE_COLOURS, budget_sheet
from ..content.population.curves import curves_sheet
from ..content.population.energy import energy_sheet
from ..content.population.friction import friction_sheet
from ..content.population.results import PopulationResults
from ..content.population.ruptures import ruptures_sheet
from ..content.population.sheet import COLOURS, PoolShown, Sheet, stage_axis
from ..content.population.work import work_sheet
from ..content.tables import Drawing
from ..render.print import Canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Layers = Callable[[Canvas, str, PopulationResults], None]


def _figure(
    name: str, page: Callable[[PoolShown], Sheet], layers: _Layers
) -> Callable[["Axes", PopulationResults], None]:
    def draw(axes: "Axes", pooled: PopulationResults) -> None:
        sheet = pooled.page(page)
        canvas, limits = Canvas(axes, sheet.drawing), sheet.drawing.limits
        layers(canvas, name, pooled)
        remark = sheet.drawing.remarks.get(name, "")
        canvas.frame(*sheet.labels[name], limits.get(f"{name}.x"), limits.get(f"{name}.y"), remark)

    return draw


def _group_labels(pooled: PopulationResults) -> list[str]:
    """By colour. The space keeps Matplotlib from hiding a name that begins with an underscore."""
    names = pooled.pool.membership.group_names
    labels = [" " + ", ".join(names[colour::COLOURS]) for colour in range(COLOURS)]
    return labels if len(names) > 1 else [""] * COLOURS


def _lines(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    canvas.strips(f"{name}.differs", "start", "end", theme.REFERENCE, 0.16, label="groups differ")
    canvas.line(f"{name}.rare", "x", "y", theme.REJECTED, 3, alpha=0.4, label="outlier")
    for number, (colour, label) in enumerate(zip(theme.GROUPS, _group_labels(pooled), strict=True)):
        canvas.line(f"{name}.{number}", "x", "y", colour, 0.7, alpha=0.85, label=label)
    canvas.line(f"{name}.bounds", "x", "y", theme.REFERENCE, 0.7, ls="--", label="lower bound")


def _q(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    _lines(canvas, name, pooled)
    canvas.line("q.mean", "x", "y", theme.LIGHT.text, 1.6, label="mean")
    canvas.points("q.rejected", "x", "y", theme.REJECTED, label="rejected")
    canvas.levels("q.lines", "five", theme.REFERENCE, ls="--", label="5%")
    canvas.levels("q.lines", "one", theme.REFERENCE, label="1%")
    canvas.axes.locator_params(axis="x", integer=True)


def _histograms(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    canvas.band("histograms.pooled", theme.RAW, 0.35, label="pooled")
    _lines(canvas, name, pooled)


def _profiles(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    canvas.band("profile.band", theme.RAW, 0.35, label="95% of one pull")
    _lines(canvas, name, pooled)


def _shares(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    axes = canvas.axes
    for source, colour in SOURCE_COLOURS.items():
        row = {key: value[0] for key, value in canvas.drawing.tables[f"shares.{source}"].items()}
        axes.barh(row["height"], row["least"], 0.4, color=colour, alpha=0.9)
        axes.barh(
            row["height"], row["most"] - row["least"], 0.4, row["least"], color=colour, alpha=0.35
        )
        ends = [row["low"], row["high"]]
        axes.plot(
            ends, [row["height"]] * 2, "|-", color=theme.LIGHT.text, linewidth=0.8, clip_on=False
        )
        canvas.texts(f"shares.{source}", "zero", "label_height", (0, 0), fontsize=8)
    canvas.key("95% limits", theme.LIGHT.text, marker="|", linewidth=0.8)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)


def course(axes: "Axes", pooled: PopulationResults) -> None:
    """A lane for each source, since wide bands on one axis hide one another."""
    budget = pooled.pool.population.noise_budget()
    along, stage = budget.course, pooled.units.length(budget.course.stage)
    canvas = Canvas(axes, Drawing())
    for row, (source, colour) in enumerate(SOURCE_COLOURS.items()):
        limits, doubt = (along.low, along.high), (along.range_low, along.range_high)
        for ends, alpha, width in ((limits, 0.18, 0), (doubt, 0.7, 1.2)):
            low, high = (LANES[row] + 100 * end[row] for end in ends)
            axes.fill_between(stage, low, high, color=colour, alpha=alpha, lw=width)
        canvas.key(source, colour)
    axes.set_yticks(
        [floor + share for floor in LANES for share in (0, 100)], ["0", "100"] * len(LANES)
    )
    axes.grid(axis="y", linewidth=0.3)
    remark = "Pale: 95% limits." + " Dark: what σ² leaves open." * (budget.kind != "value")
    shares = (-1, LANES[0] + 100)
    canvas.frame(stage_axis(pooled.shown), "Share of the variance (%)", None, shares, remark)


def _density(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    canvas.band("density.fill", theme.TRANSITION, 0.18)
    canvas.line("density", "work", "mixture", theme.TRANSITION, 1.6, label="mixture", zorder=3)
    canvas.line("density", "work", "paper", theme.CHAIN, 0.9, label="resampled")
    canvas.line("density", "work", "gaussian", theme.REFERENCE, 0.7, label="Gaussian")
    canvas.line("density", "work", "kernel", theme.REFERENCE, 0.7, ls="--", label="kernel")
    canvas.whiskers("density.measured", "work", "low", "high", theme.LIGHT.text)


def _by_force(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    canvas.levels(f"{name}.expected", "value", theme.REFERENCE, ls="--", label="expected")
    canvas.whiskers(name, "force", "low", "high", theme.MODEL)
    canvas.points(name, "force", "value", theme.MODEL, label="mean, 95%")
    canvas.uprights(f"{name}.hump", "force", theme.TRANSITION, label="hump")


def _counts(canvas: Canvas, name: str, pooled: PopulationResults) -> None:
    for number, (colour, label) in enumerate(zip(theme.GROUPS, _group_labels(pooled), strict=True)):
        canvas.boxes(f"{name}.{number}", colour, label=label, edgecolor="white", linewidth=0.3)
    canvas.axes.locator_params(axis="y", integer=True)


shares = _figure("shares", budget_sheet, _shares)
density = _figure("density", work_sheet, _density)
force = _figure("force", curves_sheet, _lines)
gradient = _figure("gradient", curves_sheet, _lines)
diffusion = _figure("diffusion", curves_sheet, _lines)
q_test = _figure("q", curves_sheet, _q)
residuals = _figure("residual", friction_sheet, _by_force)
scatter = _figure("scatter", friction_sheet, _by_force)
paths = _figure("paths", work_sheet, _lines)
histograms = _figure("histograms", work_sheet, _histograms)
companion = _figure("companion", work_sheet, _lines)
profiles = _figure("profile", energy_sheet, _profiles)
ruptures = _figure("rupture", ruptures_sheet, _counts)
increments = _figure("increment", ruptures_sheet, _counts)
