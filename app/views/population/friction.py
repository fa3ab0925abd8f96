"""The page of the molecule's friction and of the residuals pooled by force."""

from ...content import theme
from ...content.population.friction import friction_sheet
from ...session.state import State
from ...ui.board import Board, Card, Key
from ...ui.text import Readouts
from .page import Page

_GRID = """
    "residual friction" minmax(190px, 1fr)
    "scatter findings" minmax(190px, 1fr) / minmax(0, 1.4fr) minmax(0, 1fr)
"""


class FrictionPage(Page):
    title = "Friction"
    compute = staticmethod(friction_sheet)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        residual, scatter = self.plot("residual"), self.plot("scatter")
        for name, plot in (("residual", residual), ("scatter", scatter)):
            plot.levels(f"{name}.expected", "value", theme.REFERENCE, line_dash="dashed")
            plot.whiskers(name, "force", "low", "high", theme.MODEL)
            plot.points(name, "force", "value", theme.MODEL, 6)
        residual.uprights("residual.hump", "force", theme.TRANSITION)
        self.readouts = {"friction": Readouts()}
        keys = Key("mean, 95%", theme.MODEL, "dot"), Key("expected", theme.REFERENCE, "dash")
        cards = {
            "residual": Card(
                residual.pane,
                "Residuals by force",
                "The measured force less each pull's worm-like chain, or less a smooth curve where "
                "no chain fits, averaged over the pulls. A transition that every molecule makes at "
                "one force shows as a wave, and a pink line marks it if the test finds one.",
                keys,
            ),
            "scatter": Card(
                scatter.pane,
                "Fluctuations by force",
                "The variance of the residuals over what the models predict. It rises above 1 at "
                "a force where the molecules hop between two states.",
                keys,
            ),
            "friction": Card(
                self.readouts["friction"],
                "The molecule's friction",
                "The friction in the teeth, less that of the bare probe at the same distance from "
                "the surface, which the approaches and the misses give.",
                scrolls=True,
            ),
            "findings": self.findings(),
        }
        self.board = Board(_GRID, cards)
