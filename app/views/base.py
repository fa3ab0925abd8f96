"""What every tab has in common: it computes only while in view, off the session's thread."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import panel as pn

from ..session.state import State
from ..ui.board import Board

_Data = TypeVar("_Data")


class View(Generic[_Data]):
    """A subclass builds `board` once, and fills in `job` and `draw`."""

    title: ClassVar[str]
    watches: ClassVar[tuple[str, ...]] = ("analysis", "display")
    """The parameters of the state after whose change the view is drawn again."""
    needs_curve: ClassVar[bool] = True
    """Whether the import panel takes this view's place while the selected file has no curve."""
    board: Board

    def __init__(self, state: State) -> None:
        self.state = state
        self._lane = state.lane()
        self._visible = False
        self._outdated = False
        state.param.watch(lambda *events: self.refresh(), list(self.watches))
        state.param.watch(lambda event: self._mark_staleness(), "busy")

    def job(self) -> Callable[[], _Data]:
        """Read the state and the widgets now, and return the work that a worker thread does."""
        raise NotImplementedError

    def draw(self, data: _Data) -> None:
        """Put a job's result on the page. All changes leave in one message."""
        raise NotImplementedError

    def set_visible(self, visible: bool) -> None:
        self._visible = visible
        self.refresh()

    def refresh(self, *events: Any) -> None:
        if self._visible:
            # Until `draw` succeeds, what is on the page counts as outdated.
            self._outdated = True
            self._lane.submit(self.job(), self._deliver)
            self._mark_staleness()

    def _deliver(self, data: _Data) -> None:
        with pn.io.hold():
            self.draw(data)
            self._outdated = self._lane.busy
            self._mark_staleness()

    def _mark_staleness(self) -> None:
        if self._visible:
            self.board.status.stale = bool(self.state.analysis) and (
                self.state.busy or self._outdated
            )
