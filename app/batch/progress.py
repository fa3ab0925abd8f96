"""One line that says how far a run has got."""

import sys
import time
from datetime import timedelta

from ..project.safe_text import printable

# A terminal's line is redrawn; a log gets a new one now and then.
_PAUSE_ON_TERMINAL = 0.2
_PAUSE_IN_LOG = 5.0


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


class Progress:
    def __init__(self, total: int, verb: str) -> None:
        self._total, self._verb, self._done = total, verb, 0
        self._live = sys.stderr.isatty()
        self._started = self._shown = time.monotonic()
        self._width = 0
        self._show()

    def advance(self) -> None:
        self._done += 1
        pause = _PAUSE_ON_TERMINAL if self._live else _PAUSE_IN_LOG
        if self._done == self._total or time.monotonic() - self._shown > pause:
            self._show()

    def say(self, text: str) -> None:
        self.clear()
        print(text, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0

    def _show(self) -> None:
        self._shown = time.monotonic()
        text = f"{self._done:,} of {self._total:,} {self._verb}"
        if 0 < self._done < self._total:
            left = (self._shown - self._started) * (self._total / self._done - 1)
            text += f", {timedelta(seconds=round(left))} to go"
        self.clear()
        print(text, end="" if self._live else "\n", file=sys.stderr, flush=True)
        self._width = len(text) * self._live
