"""Background work for one browser session: one job at a time, and the latest request wins."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

_Result = TypeVar("_Result")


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
