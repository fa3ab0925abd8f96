"""The page of the overlaid curves and the population's Q."""

from itertools import combinations
from typing import Any

import panel as pn
import panel_material_ui as pmui

from ...content.population.shown import PoolShown
from ...ui.board import Card
from ...ui.widgets import as_option, field
from ..base import Content
from .page import Page, choose

_MOST_GROUPS_OFFERED = 12


class CurvesPage(Page):
    title = "Curves"
    grid = """
        "force gradient" 1fr
        "diffusion q_test" 1fr
        "findings findings" minmax(8em, 0.52fr) / minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "force" 1fr "gradient" 1fr "diffusion" 1fr "q_test" 1fr "findings" 10em / minmax(0, 1fr)
    """

    def cards(self) -> dict[str, Card]:
        self._pairs: dict[str, tuple[str, str]] = {}
        self._pair = field(pmui.Select, "Compare", "The two groups whose differences are shaded.")
        self._pair.param.watch(self._pair_chosen, "value")
        self._following = False
        return {"pair": Card(pn.Column(self._pair, sizing_mode="stretch_width"), "Groups")}

    def draw(self, content: Content[PoolShown]) -> None:
        super().draw(content)
        shown = self.shown.results
        names = shown.pool.membership.group_names[:_MOST_GROUPS_OFFERED] if shown else []
        self._pairs = {as_option(f"{a} and {b}"): (a, b) for a, b in combinations(names, 2)}
        choice = len(self._pairs) > 1
        wide, narrow = self.grid, self.narrow_grid
        if choice:
            wide, narrow = wide.replace('findings"', 'pair"'), f'"pair" 6.5em {narrow}'
        self.arrange(wide, narrow)
        if shown and choice:
            compared = as_option(" and ".join(shown.compared))
            self._following = True
            self._pair.param.update(options=list({**self._pairs, compared: None}), value=compared)
            self._following = False

    def _pair_chosen(self, event: Any) -> None:
        if not self._following and event.new in self._pairs:
            choose(self.state, compared=self._pairs[event.new])
