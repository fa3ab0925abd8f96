"""The page of the rupture histograms."""

from bokeh import models

from ...content import theme
from ...content.population.ruptures import ruptures_sheet
from ...session.state import State
from ...ui.board import Board, Card
from .page import Page

_GRID = '"rupture" minmax(170px, 1fr) "increment" minmax(170px, 1fr) / minmax(0, 1fr)'


class RupturesPage(Page):
    title = "Ruptures"
    compute = staticmethod(ruptures_sheet)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        plots = {name: self.plot(name) for name in ("rupture", "increment")}
        for name, plot in plots.items():
            plot.figure.yaxis.ticker = models.BasicTicker(min_interval=1, desired_num_ticks=4)
            for number, colour in enumerate(theme.GROUPS):
                columns = "left=left right=right bottom=bottom top=top"
                look = {"fill_color": colour, "fill_alpha": 0.7, "line_color": colour}
                plot.layer(models.Quad, f"{name}.{number}", columns, **look)
        cards = {
            "rupture": Card(
                plots["rupture"].pane,
                "Rupture force",
                "The force at which each included tooth unfolded, stacked by group. Detachments "
                "are counted only if nothing unfolded.",
            ),
            "increment": Card(
                plots["increment"].pane,
                "Contour-length increment",
                "The contour length that each unfolding released, from the worm-like chains before "
                "and after it.",
            ),
        }
        self.board = Board(_GRID, cards)
