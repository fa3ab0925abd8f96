"""The page of the overlaid curves and the population's Q."""

from itertools import combinations
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh import models

from ...content import theme
from ...content.population.curves import compared_groups, curves_sheet
from ...content.population.sheet import PoolShown, Sheet
from ...session.state import State
from ...ui.board import Board, Card, Key
from ...ui.widgets import as_option, field
from .page import OUTLIER, Page, set_pooling

_GRID = """
    "force gradient" minmax(170px, 1fr)
    "diffusion q" minmax(170px, 1fr)
    {} minmax(90px, 0.52fr) / minmax(0, 1fr) minmax(0, 1fr)
"""
_MOST_GROUPS_OFFERED = 12
_DIFFER = Key("groups differ", theme.REFERENCE, "band")


class CurvesPage(Page):
    title = "Curves"
    compute = staticmethod(curves_sheet)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        force = self.plot("force")
        gradient, diffusion = self.plot("gradient", x=force.x), self.plot("diffusion", x=force.x)
        for name, plot in (("force", force), ("gradient", gradient), ("diffusion", diffusion)):
            plot.strips(f"{name}.differs", "start", "end", theme.REFERENCE)
            self.lines(name, plot)
        diffusion.line("diffusion.bounds", "x", "y", theme.REFERENCE, 1, line_dash="dashed")
        q = self.plot("q")
        q.figure.xaxis.ticker = models.BasicTicker(min_interval=1)
        q.levels("q.lines", "five", theme.REFERENCE, line_dash="dashed")
        q.levels("q.lines", "one", theme.REFERENCE)
        self.lines("q", q)
        q.line("q.mean", "x", "y", theme.REFERENCE, 4)
        q.points("q.rejected", "x", "y", theme.REJECTED, 6)
        self._pairs: dict[str, tuple[str, str]] = {}
        self._pair = field(pmui.Select, "Compare", "The two groups whose differences are shaded.")
        self._pair.param.watch(self._pair_chosen, "value")
        self._following = False
        shading = " Grey marks where the two groups' means differ by more than their errors."
        cards = {
            "force": Card(
                force.pane,
                "Internal force",
                "Every model's force, in its group's colour. Click a curve to open it." + shading,
                (_DIFFER, OUTLIER),
            ),
            "gradient": Card(
                gradient.pane,
                "Gradient",
                "The slope of that force. Against relative extension it is multiplied by the "
                "contour length L." + shading,
            ),
            "diffusion": Card(
                diffusion.pane,
                "Diffusion σ²",
                "Every model's effective diffusion coefficient." + shading,
                (Key("lower bound", theme.REFERENCE, "dash"),),
            ),
            "q": Card(
                q.pane,
                "Q per window",
                "Every model's Q and, in grey, their mean. The lines are for a single model. Dots "
                "are the failing windows of the models that are rejected as a whole.",
                (
                    Key("rejected", theme.REJECTED, "dot"),
                    Key("5%", theme.REFERENCE, "dash"),
                    Key("1%", theme.REFERENCE),
                ),
            ),
            "findings": self.findings(),
            "pair": Card(pn.Column(self._pair, sizing_mode="stretch_width"), "Groups"),
        }
        self.board = Board(_GRID.format('"findings findings"'), cards)

    def draw(self, sheet: Sheet, results: PoolShown | None) -> None:
        super().draw(sheet, results)
        names = results.pool.membership.group_names[:_MOST_GROUPS_OFFERED] if results else []
        self._pairs = {as_option(f"{a} and {b}"): (a, b) for a, b in combinations(names, 2)}
        choice = len(self._pairs) > 1
        self.board.template = _GRID.format('"findings pair"' if choice else '"findings findings"')
        tables = sheet.drawing.tables
        unused = {"outlier": "force.rare", "lower bound": "diffusion.bounds"}
        self.board.status.hidden_keys = [
            key
            for key, table in unused.items()
            if table not in tables or not tables[table]["x"].size
        ] + ["groups differ"] * (not self._pairs)
        if results and choice:
            shown = as_option(" and ".join(compared_groups(results.pool)))
            self._following = True
            self._pair.param.update(options=list({**self._pairs, shown: None}), value=shown)
            self._following = False

    def _pair_chosen(self, event: Any) -> None:
        if not self._following and event.new in self._pairs:
            set_pooling(self.state, compared=self._pairs[event.new])
