"""What the sections of the Check tab have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import panel_material_ui as pmui

from ..analysis.analysis import Analysis, Result
from ..content import notes
from ..content.notes import NO_FIT, Note
from ..content.tables import Drawing, Limits
from ..project.units import Units
from ..render.live import Sources
from ..session.links import SECTIONS
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes
from .base import View
from .captions import waiting_note


@dataclass(frozen=True, kw_only=True)
class Content:
    verdict: Note
    drawing: Drawing = field(default_factory=Drawing)
    rows: list[list[str]] = field(default_factory=list)
    """Of the section's table, if it has one."""
    chosen: int = -1
    """The row or the window in use."""
    empty: list[str] = field(default_factory=list)
    """Areas that have only a remark to show."""
    analysis: Analysis | None = None
    units: Units | None = None
    """Both are None without a fit."""


class Section(View[Content]):
    """A subclass calls `build`, and fills in `prepare` and `frame`."""

    optional_keys: ClassVar[Mapping[str, str]] = {}
    """Legend entries that show only while the table named with them has rows."""

    def __init__(self, state: State, prefix: str) -> None:
        super().__init__(state)
        self.sources = Sources(prefix)
        self.shown = Content(verdict=Note(text="Checking…"))
        self._verdict = Notes(look="banner")
        self._verdict.put([self.shown.verdict])

    def build(self, grid: str, cards: Mapping[str, Card]) -> None:
        """`grid` has the areas "switch" and "verdict" besides those of `cards`."""
        state = self.state
        switch = pmui.RadioButtonGroup(
            options=list(SECTIONS),
            value=self.title,
            size="small",
            sizing_mode="stretch_width",
            margin=(5, 0, 0, 0),
            sx={
                "& button": {
                    "whiteSpace": "nowrap",
                    "flex": "auto",
                    "width": "auto",
                    "fontSize": "calc(13px * var(--spa-scale, 1))",
                }
            },
        )
        switch.param.watch(lambda event: state.param.update(section=event.new), "value")
        state.param.watch(
            lambda event: setattr(switch, "value", event.new or SECTIONS[0]), "section"
        )
        self._cards = cards
        self.board = Board(grid, {"switch": Card(switch), "verdict": Card(self._verdict), **cards})
        self.board.status.hidden_keys = list(self.optional_keys)

    def prepare(self, analysis: Analysis, result: Result, units: Units) -> Callable[[], Content]:
        """Like `job`, for when there is a fit."""
        raise NotImplementedError

    def frame(self, units: Units, limits: dict[str, Limits], *, reset: bool) -> None:
        """Label the axes and set their ranges."""
        raise NotImplementedError

    def job(self) -> Callable[[], Content]:
        analysis = self.state.analysis
        if analysis and analysis.result:
            units = self.state.display.units(analysis.curve.trace)
            return self.prepare(analysis, analysis.result, units)
        titled = (area for area, card in self._cards.items() if card.title)
        remarks = dict.fromkeys(titled, NO_FIT)
        verdict = notes.verdict(analysis) if analysis else waiting_note(self.state)
        return partial(
            Content, verdict=verdict, drawing=Drawing(remarks=remarks), empty=list(self._cards)
        )

    def draw(self, data: Content) -> None:
        tables, old = data.drawing.tables, self.shown
        self.shown = data
        self.sources.show(tables)
        self._verdict.put([data.verdict])
        filled = {name for name, table in tables.items() if len(next(iter(table.values())))}
        self.board.status.param.update(
            remarks=data.drawing.remarks,
            empty=data.empty,
            hidden_keys=[key for key, table in self.optional_keys.items() if table not in filled],
        )
        if data.analysis and data.units:
            same = old.analysis and old.analysis.selected == data.analysis.selected
            self.frame(data.units, data.drawing.limits, reset=not same or old.units != data.units)
