"""The page of the pulls' work and their companion series."""

from spa_core import InputFile

from ...analysis.companions import attach
from ...content import theme
from ...content.population.sheet import PoolShown, Sheet
from ...content.population.work import work_sheet
from ...project.pooling import Series
from ...session.state import State
from ...ui.board import Board, Card, Key
from ...ui.drop_zone import DropZone
from ...ui.widgets import button, row, slider
from .budget import density_card
from .page import Page, set_pooling

_GRID = """
    "paths histograms" minmax(180px, 1fr)
    "companion density" minmax(180px, 1fr)
    "files range" max-content / minmax(0, 1fr) minmax(0, 1.15fr)
"""


class WorkPage(Page):
    title = "Work"
    compute = staticmethod(work_sheet)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        paths, histograms = self.plot("paths"), self.plot("histograms")
        companion = self.plot("companion", x=paths.x)
        histograms.band("histograms.pooled", theme.RAW, alpha=0.3)
        for name, plot in (("paths", paths), ("histograms", histograms), ("companion", companion)):
            self.lines(name, plot)
        self._lane = state.lane()
        self._share = slider(
            "Share of the range (%)",
            "Count the work only this far along the common range. It applies to every page.",
            start=5,
            end=100,
            step=5,
            value=100,
        )
        self._share.param.watch(lambda e: set_pooling(state, work_share=e.new / 100), "value")
        self._files = DropZone(
            self._add_files,
            state.tell,
            state.allowance.receive_series,
            label="Add companion series",
            description="An xvg file or a table for each pull, named after it: time, then value.",
            margin=(17, 6),
        )
        clear = button(
            "Remove", "Remove these pulls' companion series.", self._clear, margin=(12, 6)
        )
        cards = {
            "paths": Card(
                paths.pane,
                "Measured work",
                "Each pull's work from the start of the common range. Click a curve to open it.",
            ),
            "histograms": Card(
                histograms.pane,
                "Each model's work",
                "The final work that each model simulates. The lines add up to the grey bars, "
                "which are too wide: each model already follows its own pull's thermal luck.",
                (Key("pooled", theme.RAW, "band"),),
            ),
            "companion": Card(
                companion.pane,
                "Companion series",
                "Any quantity recorded with each pull, such as RMSD, in the same colours.",
            ),
            "density": density_card(self.plot("density")),
            "files": Card(row(self._files, clear)),
            "range": Card(row(self._share)),
        }
        self.board = Board(_GRID, cards)

    def draw(self, sheet: Sheet, shown: PoolShown | None) -> None:
        super().draw(sheet, shown)
        self._share.value = round(100 * self.state.project.pooling.work_share)

    def _add_files(self, files: list[InputFile]) -> None:
        pulls = self._pool.membership.current.pulls if self._pool else ()
        curves = list(dict.fromkeys(pull.curve for pull in pulls))
        selected, allowance = self.state.project.selection.curve, self.state.allowance

        def job() -> tuple[dict[str, Series], list[str]]:
            try:
                return attach(files, curves, selected)
            finally:
                allowance.receive_series(0)

        self._lane.submit(job, self._attached)

    def _attached(self, outcome: tuple[dict[str, Series], list[str]]) -> None:
        found, problems = outcome
        for problem in problems[:3]:
            self.state.tell(problem)
        if len(problems) > 3:
            self.state.tell(f"{len(problems) - 3} more companion files could not be used.")
        set_pooling(self.state, companions={**self.state.project.pooling.companions, **found})

    def _clear(self) -> None:
        shown = (
            {pull.curve.key for pull in self._pool.membership.current.pulls} if self._pool else ()
        )
        saved = self.state.project.pooling.companions
        set_pooling(self.state, companions={k: s for k, s in saved.items() if k not in shown})
