"""The Work tab: the simulated work at any point of the pull, with a player."""

import panel as pn
import panel_material_ui as pmui

from ..content import notes
from ..content.fit_results import FitResults, Screen
from ..content.readouts import work_readouts
from ..session.state import State
from ..ui.board import Card
from ..ui.text import Readouts
from .base import Content
from .of_fit import FitResultsView

CHECKPOINTS = 40


class WorkView(FitResultsView):
    title = "Work"
    grid = """
        "verdict verdict verdict" max-content
        "work final_work final_work" 1fr
        "work_spread final_work final_work" minmax(40px, 1fr)
        "work_spread player numbers" 16.5em / minmax(0, 2fr) minmax(0, 1.2fr) 19.5em
    """
    narrow_grid = """
        "verdict verdict" max-content
        "work final_work" 1fr
        "work_spread final_work" 1fr
        "player numbers" 15em / minmax(0, 1fr) minmax(0, 1fr)
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._player = pmui.Player(
            label="Checkpoint",
            start=1,
            end=CHECKPOINTS,
            value=CHECKPOINTS,
            interval=200,
            loop_policy="loop",
            show_loop_controls=False,
            visible_buttons=["first", "previous", "pause", "play", "next", "last"],
            width=None,
            sizing_mode="stretch_width",
            margin=(30, 20),
        )
        self._player.param.watch(self.refresh, "value")
        self.build(
            player=Card(
                pn.Column(self._player, sizing_mode="stretch_width"),
                "Player",
                "Step or play through the pull to see the histogram evolve with the stage λ.",
            ),
            numbers=self.panel("numbers", Readouts(), "At this checkpoint"),
        )

    def set_visible(self, visible: bool) -> None:
        self._player.direction = 0
        super().set_visible(visible)

    def screen(self, results: FitResults) -> Screen:
        self._player.disabled = not results.analysis.result
        return Screen(checkpoint=self._player.value - 1)

    def describe(self, results: FitResults) -> Content[FitResults]:
        numbers = work_readouts(results.work, results.checkpoint, results.units)
        return Content(verdict=notes.verdict(results.analysis), panels={"numbers": numbers})
