"""The Fit tab: the verdict, the curve, and the model's figures."""

from ..content import notes
from ..content.fit_results import FitResults, Screen
from ..content.readouts import fit_readouts
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes, Readouts
from .base import Content
from .of_fit import FitResultsView, waiting_note

_SIDE = '"numbers" 26em "findings" minmax(0, 1fr) / minmax(0, 1fr)'


class FitView(FitResultsView):
    title = "Fit"
    watches = ("analysis", "display", "activity", "ghost")
    grid = """
        "verdict verdict verdict" max-content
        "curve curve side" 4.3fr
        "force gradient side" 4.7fr
        "diffusion work_histograms side" 4.4fr
        "q_test work_histograms side" 3.8fr / minmax(0, 1fr) minmax(0, 1fr) 19.5em
    """
    narrow_grid = """
        "verdict verdict" max-content
        "curve side" 1fr
        "force side" 1fr
        "diffusion side" 1fr
        "gradient work_histograms" 1fr
        "q_test work_histograms" 1fr / minmax(0, 1fr) minmax(0, 1fr)
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        side = {
            "numbers": self.panel("numbers", Readouts(), "Results"),
            "findings": self.panel("findings", Notes(self._apply_remedy), "Findings"),
        }
        self.build(side=Card(Board(_SIDE, side)))
        self.banner.put([waiting_note(state)])
        self.select_on(self.plots["curve"])
        self.plots["q_test"].on_click(self._inspect_window)

    def screen(self, results: FitResults) -> Screen:
        return Screen(close_up=True, ghost=self.state.ghost)

    def describe(self, results: FitResults) -> Content[FitResults]:
        analysis, ghost = results.analysis, results.screen.ghost
        found = [note for note, _ in notes.findings(analysis, results.units)]
        panels = {
            "numbers": fit_readouts(analysis, results.units),
            "findings": found + (ghost.notes(analysis) if ghost else []),
        }
        return Content(verdict=notes.verdict(analysis), panels=panels)

    describe_unfitted = describe

    def _inspect_window(self, x: float, y: float) -> None:
        if shown := self.shown.results:
            at = shown.units.length.to_engine(x)
            self.state.param.update(window_at=at, section="Windows", tab="Check")

    def _apply_remedy(self, index: int) -> None:
        shown = self.shown.results
        if shown and shown.analysis is self.state.analysis and not self.state.busy:
            _, remedy = notes.findings(shown.analysis, shown.units)[index]
            if remedy:
                self.state.apply(remedy)
