"""What the tab's pages have in common: figures that draw a Sheet, and a list of findings."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from ...analysis.members import Member
from ...analysis.pool import Pool
from ...content import theme
from ...content.notes import Note
from ...content.population.sheet import PoolShown, Sheet, nearest_pull
from ...project.pooling import Pooling
from ...render.live import Plot, Sources
from ...session.state import State
from ...ui.board import Board, Card, Key
from ...ui.text import Notes, Readouts

_CROWD = 60
# A remark stands at the top of its figure, and must not cover the data.
_REMARK_ROOM = 0.22
OUTLIER = Key("outlier", theme.REJECTED, "band")


def set_pooling(state: State, pooling: Pooling | None = None, **changes: Any) -> None:
    pooling = replace(pooling or state.project.pooling, **changes)
    if pooling != state.project.pooling:
        state.project = replace(state.project, pooling=pooling)


def open_pull(state: State, pull: Member) -> None:
    state.select(pull.curve.key, tooth_at=pull.middle)
    state.tab = "Fit"


class Page:
    """A subclass builds `board` from `plot`, `lines` and `findings`."""

    title: ClassVar[str]
    compute: ClassVar["staticmethod[[PoolShown], Sheet]"]
    board: Board

    def __init__(self, state: State) -> None:
        self.state = state
        self.readouts: dict[str, Readouts] = {}
        self._sources = Sources("population")
        self._plots: dict[str, Plot] = {}
        self._notes = Notes(self._note_pressed, look="list")
        self._sheet = Sheet(verdict=Note(text=""))
        self._pool: Pool | None = None
        self._scene: object = None
        self._lines: list[Any] = []

    def plot(self, name: str, **options: Any) -> Plot:
        self._plots[name] = Plot(self._sources, f"population.{name}.figure", **options)
        return self._plots[name]

    def lines(self, name: str, plot: Plot) -> None:
        """Draw the bundle of this name, and open the pull whose line is clicked."""
        plot.line(f"{name}.rare", "x", "y", theme.REJECTED, 7, line_alpha=0.4)
        plot.line(f"{name}.open", "x", "y", theme.RAW, 6, line_alpha=0.45)
        for number, colour in enumerate(theme.GROUPS):
            self._lines.append(plot.line(f"{name}.{number}", "x", "y", colour, 1.4).glyph)
        plot.on_click(partial(self._clicked, name))

    def findings(self) -> Card:
        return Card(self._notes, "Findings", scrolls=True)

    def draw(self, sheet: Sheet, shown: PoolShown | None) -> None:
        self._sheet, self._pool = sheet, shown.pool if shown else None
        self._sources.show(sheet.drawing.tables)
        # Among many pulls, the last group to be drawn would hide the others.
        crowded = shown and len(shown.pool.pulls) > _CROWD
        for line in self._lines:
            line.line_alpha = 0.25 if crowded else 0.85
        self._notes.put([note for note, _ in sheet.notes])
        for name, readouts in self.readouts.items():
            readouts.put(sheet.readouts.get(name, ()))
        self.board.status.remarks = sheet.drawing.remarks
        scene = shown and (shown.pool.membership.current, sheet.labels)
        reset, self._scene = scene != self._scene, scene
        for name, plot in self._plots.items():
            plot.label(*sheet.labels.get(name, ("", "")))
            # Numbers on the axes of an empty figure would mean nothing.
            plot.figure.visible = f"{name}.y" in sheet.drawing.limits
            for axis, key in ((plot.x, f"{name}.x"), (plot.y, f"{name}.y")):
                if key in sheet.drawing.limits:
                    low, high = sheet.drawing.limits[key]
                    if axis is plot.y and sheet.drawing.remarks.get(name):
                        high += _REMARK_ROOM * (high - low)
                    axis.follow((low, high), reset=reset)

    def _clicked(self, name: str, x: float, y: float) -> None:
        plot = self._plots[name]
        width, height = (axis.range.end - axis.range.start for axis in (plot.x, plot.y))
        index = nearest_pull(self._sheet.drawing, name, (x, y), (width, height))
        if self._pool and index is not None:
            open_pull(self.state, self._pool.pulls[index])

    def _note_pressed(self, index: int) -> None:
        if pull := self._sheet.notes[index][1]:
            open_pull(self.state, pull)
