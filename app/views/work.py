"""The Work tab: the simulated work at any point of the pull, with a player."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import panel as pn
import panel_material_ui as pmui

import spa_core as spa

from ..analysis.analysis import Analysis
from ..content import notes, theme, work
from ..content.notes import Note
from ..content.readouts import Readout
from ..content.tables import Drawing
from ..project.units import Units
from ..render.live import Plot, Sources
from ..session.state import State
from ..ui.board import Board, Card, Key
from ..ui.text import Notes, Readouts
from .base import View
from .captions import waiting_note

CHECKPOINTS = 40
_GRID = """
    "verdict verdict verdict" max-content
    "total histogram histogram" minmax(160px, 1fr)
    "spread histogram histogram" minmax(40px, 1fr)
    "spread player numbers" 16.5em / minmax(0, 2fr) minmax(0, 1.2fr) 19.5em
"""
_MEASURED = Key("measured", theme.MEASURED)


@dataclass(frozen=True, kw_only=True)
class _Content:
    verdict: Note
    subject: object = None
    units: Units | None = None
    drawing: Drawing = field(default_factory=Drawing)
    readouts: list[Readout] = field(default_factory=list)


class WorkView(View[_Content]):
    title = "Work"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._subject: object = None
        self._simulate = lru_cache(1)(spa.simulate_work)
        self._sources = sources = Sources("work")
        self._total = total = Plot(sources, "total")
        self._spread = spread = Plot(sources, "spread", x=total.x)
        self._histogram = histogram = Plot(sources, "histogram")
        total.line("path", "stage", "mean", theme.MODEL, 4)
        total.line("path", "stage", "measured", theme.MEASURED, 1.5)
        spread.band("outer", theme.MODEL)
        spread.band("inner", theme.MODEL, alpha=0.35)
        spread.line("path", "stage", "deviation", theme.MEASURED)
        for plot in (total, spread):
            plot.uprights("cursor", "stage", theme.REFERENCE, 1)
        histogram.band("histogram", theme.MODEL, alpha=0.55)
        histogram.uprights("cursor", "measured", theme.MEASURED, 3)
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
        self._verdict, self._readouts = Notes(look="banner"), Readouts()
        cards = {
            "verdict": Card(self._verdict),
            "total": Card(
                total.pane,
                "Work along the pull",
                "The work done by the stage since the start of the selection.",
                (Key("simulated mean", theme.MODEL), _MEASURED),
            ),
            "spread": Card(
                spread.pane,
                "Spread",
                "Where half and 95% of the simulated repeats lie, about their mean.",
                (Key("50% and 95%", theme.MODEL, "band"), _MEASURED),
            ),
            "histogram": Card(
                histogram.pane,
                "Work histogram",
                "The simulated work at the player's checkpoint. The axis moves with the mean and "
                "keeps its width.",
                (Key("simulated", theme.MODEL, "band"), _MEASURED),
            ),
            "player": Card(
                pn.Column(self._player, sizing_mode="stretch_width"),
                "Player",
                "Step or play through the pull to see the histogram evolve with the stage λ.",
            ),
            "numbers": Card(self._readouts, "At this checkpoint", scrolls=True),
        }
        self.board = Board(_GRID, cards)

    def set_visible(self, visible: bool) -> None:
        self._player.direction = 0
        super().set_visible(visible)

    def job(self) -> Callable[[], _Content]:
        analysis = self.state.analysis
        if analysis is None:
            return partial(_Content, verdict=waiting_note(self.state))
        units = self.state.display.units(analysis.curve.trace)
        return partial(self._compute, analysis, units, self._player.value - 1)

    def _compute(self, analysis: Analysis, units: Units, checkpoint: int) -> _Content:
        if not analysis.result:
            return _Content(verdict=notes.verdict(analysis))
        settings = analysis.settings
        sample = self._simulate(analysis.result.model, settings.paths, settings.seed, CHECKPOINTS)
        checkpoint = min(checkpoint, sample.stage.size - 1)
        drawing = work.along_pull(sample, units) | work.histogram(sample, checkpoint, units)
        caveat = notes.caveats(analysis.result).get("work", "")
        return _Content(
            verdict=notes.verdict(analysis),
            subject=(analysis.selected, units),
            units=units,
            drawing=drawing | Drawing(remarks={"spread": caveat, "histogram": caveat}),
            readouts=work.work_readouts(sample, checkpoint, units),
        )

    def draw(self, data: _Content) -> None:
        self._sources.show(data.drawing.tables)
        self._verdict.put([data.verdict])
        self._readouts.put(data.readouts)
        self.board.status.remarks = data.drawing.remarks
        reset, self._subject = data.subject != self._subject, data.subject
        self.board.status.empty = [] if data.units else ["total", "spread", "histogram", "numbers"]
        self._player.disabled = not data.units
        if not (units := data.units):
            self.board.status.remarks = dict.fromkeys(self.board.status.empty, notes.NO_FIT)
            return
        limits, stage = data.drawing.limits, units.length.axis("Stage λ")
        self._total.label(stage, units.energy.axis("Work"))
        self._spread.label(stage, units.energy.axis("Work − mean"))
        self._histogram.label(units.energy.axis("Work"), f"Density (per {units.energy.label})")
        self._total.x.follow(limits["stage"], reset=reset)
        self._total.y.follow(limits["work"], reset=reset)
        self._spread.y.follow(limits["deviation"], reset=reset)
        self._histogram.x.follow(limits["histogram"], reset=reset)
        self._histogram.y.follow(limits["density"], reset=reset)
