"""The page of whole curves laid over each other."""

from dataclasses import replace

import spa_core as spa

from ...content.population.shown import PoolShown
from ...content.population.superposition import peaks_table
from ...ui.board import Card
from ...ui.text import TextTable
from ..base import Content
from .page import Page


class SuperpositionPage(Page):
    title = "Superposition"
    grid = """
        "superposition superposition" 1.15fr
        "contour_lengths peaks" 1fr / minmax(0, 1.2fr) minmax(0, 1fr)
    """
    narrow_grid = '"superposition" 1fr "contour_lengths" 1fr "peaks" 16em / minmax(0, 1fr)'

    def cards(self) -> dict[str, Card]:
        help = (
            "The mean of the fitted contour lengths at each peak, with its standard error over the "
            "curves. A length's error includes how much the curves differed before aligning."
        )
        return {"peaks": self.panel("peaks", TextTable(), "Peaks", help)}

    def describe(self, shown: PoolShown) -> Content[PoolShown]:
        content = super().describe(shown)
        try:
            return replace(content, panels={**content.panels, "peaks": (*peaks_table(shown), -1)})
        except spa.InputError:
            return replace(content, remarks={"peaks": "None, for the reason at the top."})
