"""Loading or compiling the kernels while the browser lays out the first page."""

import sys
import threading
import time
from contextlib import ExitStack

from tornado.ioloop import IOLoop

from spa_core.warm_up import compiling_the_fit, warm_up

from ..demos.curves import opening_demos

_SENDING_SECONDS = 0.25
_UNASKED_SECONDS = 3.0
_SWITCH_SECONDS = 2e-4


class EngineStart:
    """Begins once a page has gone out, which it would slow down, or else after a few seconds."""

    def __init__(self) -> None:
        self._thread = threading.Thread(target=self._load, daemon=True)
        self._demos_read = threading.Event()
        IOLoop.current().call_later(_UNASKED_SECONDS, self.begin_soon)

    def begin_soon(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def wait(self) -> None:
        """Until the libraries are loaded, which two threads must not import at once."""
        self._demos_read.wait()

    def _load(self) -> None:
        time.sleep(_SENDING_SECONDS)
        # Compiling holds the GIL, and the server would wait out a whole turn after each write.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        with ExitStack() as helpers:
            try:
                helpers.enter_context(compiling_the_fit())
                opening_demos()
            finally:
                self._demos_read.set()
        warm_up()
        sys.setswitchinterval(usual)
