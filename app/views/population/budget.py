"""The page of the noise budget."""

from bokeh import models

from ...content import theme
from ...content.population.budget import LANES, SOURCE_COLOURS, budget_sheet
from ...render.live import Plot
from ...session.state import State
from ...ui.board import Board, Card, Key
from .page import Page

_GRID = """
    "shares course" minmax(190px, 1fr)
    "density findings" minmax(190px, 1.15fr) / minmax(0, 1.15fr) minmax(0, 1fr)
"""


class BudgetPage(Page):
    title = "Noise budget"
    compute = staticmethod(budget_sheet)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        shares, course = self.plot("shares"), self.plot("course")
        shares.figure.update(min_border_left=14, toolbar_location=None, tools=[])
        shares.figure.yaxis.visible = shares.figure.grid.visible = False
        ticks = {floor + share: str(share) for floor in LANES for share in (0, 100)}
        course.figure.yaxis.update(ticker=sorted(ticks), major_label_overrides=ticks)
        for source, colour in SOURCE_COLOURS.items():
            _bar(shares, f"shares.{source}", colour)
            course.band(f"course.{source}.interval", colour, alpha=0.2)
            course.band(f"course.{source}.range", colour, 0.6).glyph.line_color = colour
            course.line(f"course.{source}", "stage", "share", colour, 2.5)
        cards = {
            "shares": Card(
                shares.pane,
                "Noise budget",
                "Where the variance of the final work comes from. The models give the shares of "
                "thermal motion, of the detector's noise and of the error in each curve's zero of "
                "force. What the measured work varies beyond them is conformational. "
                "A pale bar is the range that the doubt about σ² leaves open.",
            ),
            "course": Card(
                course.pane,
                "Along λ",
                "The budget of the work done up to each position of the stage, with pale 95% "
                "limits. A strong band is a range that the doubt about σ² leaves open.",
                tuple(Key(source, colour) for source, colour in SOURCE_COLOURS.items()),
            ),
            "density": density_card(self.plot("density")),
            "findings": self.findings(),
        }
        self.board = Board(_GRID, cards)


def density_card(plot: Plot) -> Card:
    plot.band("density.fill", theme.TRANSITION, alpha=0.18)
    plot.line("density", "work", "gaussian", theme.REFERENCE, 1.2)
    plot.line("density", "work", "kernel", theme.REFERENCE, 1.2, line_dash="dashed")
    plot.line("density", "work", "paper", theme.CHAIN, 1.6)
    plot.line("density", "work", "mixture", theme.TRANSITION, 3)
    marks = plot.whiskers("density.measured", "work", "low", "high", theme.REFERENCE)
    marks.glyph.update(line_width=2, line_alpha=1)
    return Card(
        plot.pane,
        "Density",
        "The density of the final work; ticks are the measured values. The mixture uses each "
        "model's thermal width once. The paper's resampling of simulated work counts it twice, and "
        "so is too wide. The Gaussian and the kernel estimate use the measured values alone.",
        (
            Key("mixture", theme.TRANSITION),
            Key("paper", theme.CHAIN),
            Key("Gaussian", theme.REFERENCE),
            Key("kernel", theme.REFERENCE, "dash"),
        ),
    )


def _bar(plot: Plot, table: str, colour: str) -> None:
    for columns, alpha in (("left=zero right=least", 0.9), ("left=least right=most", 0.35)):
        look = {"fill_color": colour, "fill_alpha": alpha, "line_color": None}
        plot.layer(models.Quad, table, f"{columns} bottom=bottom top=top", **look)
    look = {"line_color": theme.REFERENCE, "line_width": 2}
    plot.layer(models.Segment, table, "x0=low x1=high y0=height y1=height", **look)
    for end in ("low", "high"):
        plot.points(table, end, "height", colour, 11, marker="dash", angle=1.5708, **look)
    plot.texts(
        table, "zero", "label_height", "label", text_font_size="14px", text_font_style="bold"
    )
    plot.texts(
        table, "right", "label_height", "interval", text_align="right", text_font_size="12px"
    )
