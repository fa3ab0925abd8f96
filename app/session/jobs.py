"""Background work for one browser session: one job at a time, and the latest request wins."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from spa_core import InputError

_Result = TypeVar("_Result")
# Results are handed over after this many seconds; each handover costs the browser a redraw.
TURN = 0.15
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where jobs run, and how their results get back to the thread that owns the session."""

    executor: Executor
    post: Callable[[Callable[[], None]], object]


class Lane:
    """Runs one job at a time. Of the jobs submitted meanwhile, only the last one runs next.

    Results arrive in order, also those that are already overtaken, so that plots follow a
    slider while it moves. `busy` is then still true. Call it from the session's thread only.
    """

    def __init__(self, workers: Workers, on_error: Callable[[BaseException], None]) -> None:
        self._workers = workers
        self._on_error = on_error
        self._running = False
        self._waiting: tuple[Callable[[], Any], Callable[[Any], None]] | None = None

    @property
    def busy(self) -> bool:
        return self._running

    def submit(self, job: Callable[[], _Result], deliver: Callable[[_Result], None]) -> None:
        self._waiting = (job, deliver)
        if not self._running:
            self._start_next()

    def _start_next(self) -> None:
        waiting, self._waiting = self._waiting, None
        self._running = waiting is not None
        if waiting:
            job, deliver = waiting
            self._workers.executor.submit(job).add_done_callback(
                lambda future: self._workers.post(partial(self._finish, future, deliver))
            )

    def _finish(self, future: Future[Any], deliver: Callable[[Any], None]) -> None:
        self._start_next()
        if error := future.exception():
            self._on_error(error)
        else:
            deliver(future.result())


class Stream(Generic[_Result]):
    """Long work on a lane: it draws from an iterator in short turns, so that it can show its
    results as they come, give way to the sliders, and be stopped."""

    def __init__(self, lane: Lane, on_progress: Callable[[], None]) -> None:
        self._lane, self._on_progress = lane, on_progress
        self._key: object = None
        self._source: Iterator[_Result] = iter(())
        self._paused = False
        self.items: tuple[_Result, ...] = ()
        self.done = True
        self.problem = ""
        """Why the iterator ended early, if it did."""

    def follow(self, key: object, start: Callable[[], Iterator[_Result]]) -> None:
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

    def _add(self, source: Iterator[_Result], turn: tuple[list[_Result], bool, str]) -> None:
        if source is self._source:
            items, self.done, self.problem = turn
            self.items += tuple(items)
            self._on_progress()
        self._advance()


def _take_turn(source: Iterator[_Result]) -> tuple[list[_Result], bool, str]:
    items: list[_Result] = []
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
