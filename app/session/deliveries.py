"""The files that the user has asked for. They belong to the page, whichever tab is in view."""

from collections.abc import Callable

import param

from .jobs import Lane, Workers

Download = tuple[str, bytes]
"""A file's name and contents."""


class Deliveries(param.Parameterized):
    """Makes one file at a time, in the order of asking, and the next once that one is `sent`."""

    waiting = param.Parameter[tuple[str, ...]]((), doc="The keys of those not yet sent in full.")
    ready = param.Parameter[Download | None](doc="The first of them, once it is made.")

    def __init__(self, workers: Workers, on_error: Callable[[BaseException], None]) -> None:
        super().__init__()
        self._lane, self._on_error = Lane(workers, self._failed), on_error
        self._makers: dict[str, Callable[[], Download]] = {}

    def request(self, key: str, make: Callable[[], Download]) -> None:
        self._makers.setdefault(key, make)
        self._advance()

    def sent(self) -> None:
        del self._makers[self.waiting[0]]
        self.ready = None
        self._advance()

    def _advance(self) -> None:
        self.waiting = tuple(self._makers)
        if self.waiting and not (self._lane.busy or self.ready):
            self._lane.submit(self._makers[self.waiting[0]], self._made)

    def _made(self, download: Download) -> None:
        self.ready = download

    def _failed(self, error: BaseException) -> None:
        self.sent()
        self._on_error(error)
