"""The web server behind `spa` and `spa serve`."""

import atexit
import logging
import secrets
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import panel as pn
from bokeh.server.auth_provider import NullAuth
from bokeh.server.server import Server
from bokeh.settings import settings
from panel.io.server import get_server
from panel.viewable import Viewable
from tornado.ioloop import PeriodicCallback
from tornado.iostream import StreamClosedError
from tornado.routing import Rule
from tornado.websocket import WebSocketClosedError

from .. import blas
from ..render.private_hooks import drop_busy_flag, send_messages_whole, web_application
from ..session import heap
from .access_rules import PrivateHeaders, access_rules
from .engine_start import EngineStart
from .local_accounts import ACCOUNT_HEADER, NoteAccount
from .login import COOKIE, Logins, User
from .options import LOOPBACK_NAMES, ServerOptions
from .page import open_session
from .sessions import Sessions

_SWEEP_MS = 1000
_AUTOSAVE_MS = 200
# How long a page may take to connect. Once it has, its document ends with its connection.
_CONNECT_MS = 120_000
# Files come through the websocket, so the largest request is the login form.
_MAX_REQUEST_BYTES = 65_536


def make_server(port: int, options: ServerOptions) -> Server:
    """A server that is bound, but not yet running. Port 0 takes any free port."""
    # Threads suffice because the kernels release the GIL.
    engine = EngineStart()
    executor = ThreadPoolExecutor(thread_name_prefix="spa", initializer=engine.wait)
    sessions = Sessions(options)
    logins = Logins(options.passwords) if options.passwords else None

    def page() -> Viewable:
        engine.begin_soon()
        local = User(browser=str(pn.state.headers.get(ACCOUNT_HEADER, "")))
        if (user := logins.user(pn.state.cookies.get(COOKIE)) if logins else local) is None:
            return pn.pane.Str("This login has ended. Reload the page to sign in.")
        return open_session(executor, sessions, user)

    tls = options.certificate.context if options.certificate else None
    server = get_server(
        {"/": page},
        address=options.address,
        port=port,
        title="SPA Lab",
        auth_provider=logins or NullAuth(),
        cookie_secret=secrets.token_hex(32),
        # Otherwise a client could choose a session's id, and share it with another.
        sign_sessions=True,
        secret_key=secrets.token_bytes(32),
        # Bokeh copies these into the page, where scripts can read them.
        include_cookies=[COOKIE] if logins else [],
        include_headers=[] if logins else [ACCOUNT_HEADER],
        check_unused_sessions_milliseconds=_SWEEP_MS,
        unused_session_lifetime_milliseconds=_CONNECT_MS,
        http_server_kwargs={"ssl_options": tls, "max_body_size": _MAX_REQUEST_BYTES},
    )
    application = web_application(server)
    rules = access_rules((*LOOPBACK_NAMES, *options.names))
    application.default_router.rules[:0] = rules + (
        logins.rules if logins else [Rule(NoteAccount(), None)]
    )
    application.add_transform(PrivateHeaders)
    # Our rules are stricter than Bokeh's list, which knows neither IPv6 nor a tunnel's port.
    application.websocket_origins.add("*")
    PeriodicCallback(partial(_sweep, sessions), _SWEEP_MS).start()
    if options.autosave:
        PeriodicCallback(sessions.save, _AUTOSAVE_MS).start()
        atexit.register(sessions.save_at_exit)
    return server


def _sweep(sessions: Sessions) -> None:
    if sessions.expire():
        heap.release()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """It is no fault if a tab closes in mid-message, or a browser turns the certificate down."""
    if str(record.msg).startswith("SSL Error"):
        return False
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, WebSocketClosedError | StreamClosedError)


def serve(server: Server, options: ServerOptions, *, open_browser: bool) -> None:
    """Run until interrupted."""
    name = options.names[0] if options.names else "localhost"
    url = f"{'https' if options.certificate else 'http'}://{name}:{server.port}/"
    for logger in ("asyncio", "tornado.application", "tornado.general"):
        logging.getLogger(logger).addFilter(_is_worth_logging)
    heap.prepare()
    blas.use_one_thread()
    drop_busy_flag()
    send_messages_whole()
    # Panel probes for attributes at each update, and Bokeh would search for similar names.
    settings.perform_error_diagnostics = False
    server.start()
    print(f"SPA Lab is at {url} (Ctrl+C stops it)")
    if options.certificate:
        print(f"Its certificate's SHA-256 fingerprint is {options.certificate.fingerprint}")
        print("If a browser warns about the certificate, compare that before accepting it.")
    elif not options.is_loopback:
        print("With --no-https, passwords and curves cross the network unencrypted.")
    if options.autosave:
        print(f"Work is saved as it changes, in {options.autosave}")
    sys.stdout.flush()
    if open_browser:
        # A text-mode browser would block the server.
        threading.Thread(target=partial(webbrowser.open, url), daemon=True).start()
    server.run_until_shutdown()
