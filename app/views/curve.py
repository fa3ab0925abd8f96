"""The Curve tab: teeth, baseline and contact point, each open to correction."""

from ..content.fit_results import FitResults
from ..content.notes import Note
from ..content.teeth import teeth_table
from ..session.state import State
from ..ui.board import Card
from ..ui.text import TextTable
from .base import Content
from .curve_tools import ToothTools, ZeroTools
from .of_fit import FitResultsView


class CurveView(FitResultsView):
    title = "Curve"
    grid = """
        "verdict verdict verdict" max-content
        "curve curve tooth_tools" 3fr
        "baseline chains zero_tools" 4fr
        "table table zero_tools" minmax(13em, 3.6fr) / minmax(0, 1fr) minmax(0, 1fr) 19.5em
    """
    narrow_grid = """
        "verdict verdict" max-content
        "curve tooth_tools" 1fr
        "baseline zero_tools" 1fr
        "chains zero_tools" 1fr
        "table table" minmax(16em, 1fr) / minmax(0, 1fr) 19.5em
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._tooth_tools, self._zero_tools = ToothTools(state), ZeroTools(state)
        self.build(
            tooth_tools=Card(self._tooth_tools.panel, "Edit teeth", scrolls=True),
            zero_tools=Card(self._zero_tools.panel, "Correct the zero", scrolls=True),
            table=self.panel(
                "table",
                TextTable(self._pick_row),
                "Ruptures",
                "The rupture force allows for the cantilever's drag. The increment is the contour "
                "length that an unfolding released. ± is a standard error.",
            ),
        )
        self.select_on(self.plots["curve"])
        self.plots["baseline"].on_click(self._place_zero)

    def describe(self, results: FitResults) -> Content[FitResults]:
        curve, index = results.analysis.curve, results.analysis.tooth_index
        return Content(
            verdict=Note(text=curve.summary, tone="good" if curve.status == "sawtooth" else "info"),
            panels={"table": (*teeth_table(curve, results.units), -1 if index is None else index)},
            remarks={}
            if curve.teeth
            else {"table": "No tooth was found. Drag over one to add it."},
        )

    describe_unfitted = describe

    def draw(self, content: Content[FitResults]) -> None:
        super().draw(content)
        for tools in (self._tooth_tools, self._zero_tools):
            tools.show(content.results.analysis if content.results else None)

    def _pick_row(self, index: int) -> None:
        if shown := self.shown.results:
            curve = shown.analysis.curve
            self.state.select(curve.key, tooth_at=sum(curve.teeth[index].time_range) / 2)

    def _place_zero(self, stage: float, force: float) -> None:
        if shown := self.shown.results:
            stages, baseline = self.shown.charts["baseline"]["baseline"].columns
            shift = force - baseline[abs(stages - stage).argmin()]
            self._zero_tools.place(shown.units.length.to_engine(stage), shift)
