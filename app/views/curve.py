"""The Curve tab: teeth, baseline and contact point, each open to correction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..analysis.analysis import Analysis
from ..content import sawtooth, theme
from ..content.notes import Note
from ..content.tables import Drawing, Limits
from ..project.units import Units
from ..render.live import Plot, Sources
from ..session.state import State
from ..ui.board import Board, Card, Key
from ..ui.text import Notes, TextTable
from .base import View
from .captions import waiting_note
from .curve_tools import ToothTools, ZeroTools
from .sawtooth import SawtoothPlot

_GRID = """
    "summary summary summary" max-content
    "teeth teeth tooth_tools" minmax(160px, 3fr)
    "zero chains zero_tools" minmax(180px, 4fr)
    "table table zero_tools" minmax(120px, 3.6fr) / minmax(0, 1fr) minmax(0, 1fr) 19.5em
"""


@dataclass(frozen=True)
class _Content:
    analysis: Analysis
    units: Units
    drawing: Drawing


class CurveView(View[_Content | Note]):
    title = "Curve"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._shown: _Content | None = None
        self._sources = sources = Sources("curve")
        self._teeth = SawtoothPlot(state, sources, "teeth", self.refresh)
        self._zero, self._chains = zero, chains = Plot(sources, "zero"), Plot(sources, "chains")
        zero.line("raw", "stage", "force", theme.REFERENCE, 1)
        zero.line("raw", "stage", "baseline", theme.MEASURED)
        zero.uprights("contact", "stage", theme.MODEL, line_dash="dashed")
        chains.line("stretch", "extension", "force", theme.RAW, 1)
        chains.line("chains", "extension", "force", theme.CHAIN, 1.5)
        for plot in (zero, chains):
            plot.on_zoom(self.refresh)
        zero.on_click(self._clicked_on_raw)
        self._summary, self._table = Notes(look="banner"), TextTable(self._pick_tooth)
        self._tooth_tools, self._zero_tools = ToothTools(state), ZeroTools(state)
        cards = {
            "summary": Card(self._summary),
            "teeth": Card(
                self._teeth.pane,
                "Teeth",
                "Click a tooth to select it. Drag over a range to add a tooth or to trim one.",
                (Key("tooth", theme.RAW, "band"), Key("selected", theme.MODEL, "band")),
            ),
            "tooth_tools": Card(self._tooth_tools.panel, "Edit teeth", scrolls=True),
            "zero": Card(
                zero.pane,
                "As recorded",
                "The force before its baseline is subtracted. Lengths count from the contact.",
                (Key("baseline", theme.MEASURED), Key("contact", theme.MODEL, "dash")),
            ),
            "chains": Card(
                chains.pane,
                "Worm-like chains",
                "Each tooth's chain, with a persistence length of 0.4 nm. It describes the "
                "internal force, so in a fast pull it lies above the zeroed curve by the drag.",
                (Key("zeroed curve", theme.RAW), Key("chain", theme.CHAIN)),
            ),
            "zero_tools": Card(self._zero_tools.panel, "Correct the zero", scrolls=True),
            "table": Card(
                self._table,
                "Ruptures",
                "The rupture force allows for the cantilever's drag. The increment is the contour "
                "length that an unfolding released. ± is a standard error.",
                scrolls=True,
            ),
        }
        self.board = Board(_GRID, cards)

    def job(self) -> Callable[[], _Content | Note]:
        analysis = self.state.analysis
        if analysis is None:
            note = waiting_note(self.state)
            return lambda: note
        units = self.state.display.units(analysis.curve.trace)
        same = self._teeth.shows(analysis, units)
        zooms = [plot.x.zoom if same else None for plot in (self._teeth, self._zero, self._chains)]
        return partial(_compute, analysis, units, *zooms)

    def draw(self, data: _Content | Note) -> None:
        self._shown = None if isinstance(data, Note) else data
        for tools in (self._tooth_tools, self._zero_tools):
            tools.show(self._shown.analysis if self._shown else None)
        self._explain_gaps()
        if isinstance(data, Note):
            self._summary.put([data])
            self._sources.show({})
            self._table.rows = []
            return
        analysis, units, limits = data.analysis, data.units, data.drawing.limits
        curve = analysis.curve
        summary = f"{curve.trace.name}: {curve.summary}"
        self._summary.put(
            [Note(text=summary, tone="good" if curve.status == "sawtooth" else "info")]
        )
        self._sources.show(data.drawing.tables)
        header, rows = sawtooth.teeth_table(curve, units)
        selected = -1 if analysis.tooth_index is None else analysis.tooth_index
        self._table.param.update(header=header, rows=rows, selected=selected)
        reset = not self._teeth.shows(analysis, units)
        self._teeth.frame(analysis, units, limits)
        self._zero.label(units.length.axis("Stage λ"), units.force.axis("Force"))
        self._chains.label(units.length.axis("Extension"), units.force.axis("Force"))
        self._zero.x.follow(limits["stage"], reset=reset)
        self._zero.y.follow(limits["raw"], reset=reset)
        self._chains.x.follow(limits["stretch"], reset=reset)
        self._chains.y.follow(limits["chains"], reset=reset)

    def _explain_gaps(self) -> None:
        teeth = self._shown.analysis.curve.teeth if self._shown else ()
        if not self._shown:
            gaps = dict.fromkeys(("teeth", "zero", "chains", "table"), "No curve is open.")
        else:
            gaps = {} if teeth else {"table": "No tooth was found. Drag over one to add it."}
        hidden = [] if any(tooth.chain for tooth in teeth) else ["chain"]
        if self._shown and "contact" not in self._shown.drawing.tables:
            hidden.append("contact")
        self.board.status.param.update(empty=list(gaps), remarks=gaps, hidden_keys=hidden)

    def _pick_tooth(self, index: int) -> None:
        if self._shown:
            curve = self._shown.analysis.curve
            self.state.select(curve.key, tooth_at=sum(curve.teeth[index].time_range) / 2)

    def _clicked_on_raw(self, stage: float, force: float) -> None:
        if self._shown:
            raw = self._shown.drawing.tables["raw"]
            baseline = raw["baseline"][abs(raw["stage"] - stage).argmin()]
            self._zero_tools.place(self._shown.units.length.to_engine(stage), force - baseline)


def _compute(
    analysis: Analysis,
    units: Units,
    teeth_zoom: Limits | None,
    zero_zoom: Limits | None,
    chains_zoom: Limits | None,
) -> _Content:
    curve = analysis.curve
    drawing = (
        sawtooth.overview(curve, units, teeth_zoom)
        | sawtooth.selection(analysis, units)
        | sawtooth.zeroing(curve, units, zero_zoom)
        | sawtooth.chains(curve, units, chains_zoom)
    )
    return _Content(analysis, units, drawing)
