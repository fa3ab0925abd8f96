"""A long computation that shows its results as they come, and gives way to the sliders."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

from spa_core import InputError

from .jobs import Lane

_Item = TypeVar("_Item")
# Results are handed over after this many seconds; each handover costs the browser a redraw.
TURN = 0.15
_log = logging.getLogger(__name__)


class Stream(Generic[_Item]):
    """Draws from one iterator at a time, in short turns. Call it from the session's thread only."""

    def __init__(self, lane: Lane, on_progress: Callable[[], None]) -> None:
        self._lane, self._on_progress = lane, on_progress
        self._key: object = None
        self._source: Iterator[_Item] = iter(())
        self._paused = False
        self.items: tuple[_Item, ...] = ()
        self.done = True
        self.problem = ""
        """Why the iterator ended early, if it did."""

    def follow(self, key: object, start: Callable[[], Iterator[_Item]]) -> None:
        """Go on if `key` is as before; or else drop all items, and begin again with `start()`."""
        if key != self._key:
            self._key, self._source = key, start()
            self.items, self.done, self.problem = (), False, ""
        self._paused = False
        self._advance()

    def pause(self) -> None:
        self._paused = True

    def _advance(self) -> None:
        if not (self.done or self._paused or self._lane.busy):
            self._lane.submit(partial(_take_turn, self._source), partial(self._add, self._source))

    def _add(self, source: Iterator[_Item], turn: tuple[list[_Item], bool, str]) -> None:
        if source is self._source:
            items, self.done, self.problem = turn
            self.items += tuple(items)
            self._on_progress()
        self._advance()


def _take_turn(source: Iterator[_Item]) -> tuple[list[_Item], bool, str]:
    items: list[_Item] = []
    deadline = time.monotonic() + TURN
    try:
        for item in source:
            items.append(item)
            if time.monotonic() > deadline:
                return items, False, ""
    except InputError as error:
        return items, True, str(error)
    except Exception as error:
        _log.exception("A background job failed")
        return items, True, f"SPA Lab failed ({error!r}). Please report this."
    return items, True, ""
