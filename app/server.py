"""The web server behind `spa`. It answers this machine alone."""

import socket
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from bokeh.server.server import Server
from panel.io.server import get_server
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import ErrorHandler

import spa_core

from .demos import opening_demos
from .page import open_session

LOOPBACK_NAMES = ("localhost", "127.0.0.1")


class ForeignRequest(Matcher):
    """Matches a request addressed to another name, or sent by another site's page.

    Binding to loopback is not enough: any web page can point its own name at 127.0.0.1.
    """

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        origin = request.headers.get("Origin")
        own_origin = origin is None or origin.lower() == f"http://{request.host.lower()}"
        return None if own_origin and request.host_name in LOOPBACK_NAMES else {}


def make_server(port: int) -> Server:
    """A server bound to loopback, not yet running. Port 0 takes any free port."""
    port = port or _free_port()
    # Threads suffice because the kernels release the GIL.
    executor = ThreadPoolExecutor(thread_name_prefix="spa")
    server = get_server(
        {"/": lambda: open_session(executor)},
        address="127.0.0.1",
        port=port,
        websocket_origin=[f"{name}:{port}" for name in LOOPBACK_NAMES],
        title="SPA Lab",
        show=False,
        start=False,
    )
    refusal = Rule(ForeignRequest(), ErrorHandler, {"status_code": 403})
    server._tornado.default_router.rules.insert(0, refusal)
    return server


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _warm_up() -> None:
    """Load or compile the kernels while the browser starts, those that the demo needs first."""
    opening_demos()
    spa_core.warm_up()


def serve(server: Server, *, open_browser: bool) -> None:
    """Run until interrupted."""
    url = f"http://localhost:{server.port}/"
    threading.Thread(target=_warm_up, daemon=True).start()
    server.start()
    print(f"SPA Lab is at {url} (Ctrl+C stops it)", flush=True)
    if open_browser:
        # A text-mode browser would block the server.
        threading.Thread(target=partial(webbrowser.open, url), daemon=True).start()
    server.run_until_shutdown()
