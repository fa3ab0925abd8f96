"""The Curve tab: teeth, baseline and contact point, each open to correction, and the polymer."""

from ..content.fit_results import FitResults
from ..content.notes import Note
from ..content.teeth import teeth_table
from ..session.state import State
from ..ui.board import Card
from ..ui.text import TextTable
from ..ui.widgets import page_menu
from .base import Content
from .curve_tools import ToothTools, ZeroTools
from .of_fit import FitResultsView
from .polymer_tools import PolymerTools

_POLYMER_GRID = """
    "verdict verdict menu" max-content
    "chains chain_residual polymer" 1.2fr
    "table table polymer" minmax(13em, 1fr) / minmax(0, 1.3fr) minmax(0, 1fr) 19.5em
"""
_NARROW_POLYMER_GRID = """
    "verdict menu" max-content
    "chains polymer" 1fr
    "chain_residual polymer" 1fr
    "table table" minmax(16em, 1fr) / minmax(0, 1fr) 19.5em
"""


class CurveView(FitResultsView):
    title = "Curve"
    grid = """
        "verdict verdict menu" max-content
        "curve curve tooth_tools" 3fr
        "baseline chains zero_tools" 4fr
        "table table zero_tools" minmax(13em, 3.6fr) / minmax(0, 1fr) minmax(0, 1fr) 19.5em
    """
    narrow_grid = """
        "verdict menu" max-content
        "curve tooth_tools" 1fr
        "baseline zero_tools" 1fr
        "chains zero_tools" 1fr
        "table table" minmax(16em, 1fr) / minmax(0, 1fr) 19.5em
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._tooth_tools, self._zero_tools = ToothTools(state), ZeroTools(state)
        grids = {
            "Teeth and zero": (self.grid, self.narrow_grid),
            "Polymer model": (_POLYMER_GRID, _NARROW_POLYMER_GRID),
        }
        self.polymer_tools = PolymerTools(state)
        self.menu = page_menu(list(grids), sizing_mode="stretch_width")
        self.menu.param.watch(lambda event: self.arrange(*grids[event.new]), "value")
        self.build(
            menu=Card(self.menu),
            polymer=Card(self.polymer_tools.panel, "Polymer model of all curves", scrolls=True),
            tooth_tools=Card(self._tooth_tools.panel, "Edit teeth", scrolls=True),
            zero_tools=Card(self._zero_tools.panel, "Correct the zero", scrolls=True),
            table=self.panel(
                "table",
                TextTable(self._pick_row),
                "Ruptures",
                "The rupture force allows for a cantilever's drag. The increment is the contour "
                "length that an unfolding released. ± is a standard error. * marks a chain that "
                "fits only after a fall of force within its tooth. In tweezers, the jump is the "
                "change of distance during a rip, and the gap is that at equal force.",
            ),
        )
        self._unplaced.remove("chain_residual")  # its place is on the other page
        self.arrange(self.grid, self.narrow_grid)
        self.select_on(self.plots["curve"])
        self.plots["baseline"].on_click(self._place_zero)

    def describe(self, results: FitResults) -> Content[FitResults]:
        curve, index = results.analysis.curve, results.analysis.tooth_index
        return Content(
            verdict=Note(
                text=curve.summary,
                tone="good" if curve.status in ("sawtooth", "stretch", "relax") else "info",
            ),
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
