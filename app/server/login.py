"""The password login: who is signed in, a limit on guessing, and signing out."""

import hmac
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlencode
from weakref import WeakSet

import jinja2
from bokeh.server.auth_provider import AuthProvider
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, PathMatches, Rule
from tornado.web import HTTPError, RequestHandler
from tornado.websocket import WebSocketHandler

from ..content import theme
from .options import Passwords, plain_name

COOKIE = "spa_login"
GUESSES_PER_MINUTE = 10
_LOGIN_DAYS, _BROWSER_DAYS = 1, 365
_LONGEST_NAME = 60
_PAGE = jinja2.Template((files("spa_lab") / "web" / "login.html").read_text("utf-8"))
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'"


@dataclass(frozen=True)
class User:
    """Anyone who knows a group's password can type any name, so work belongs to both fields.

    Without a login, `browser` names any other account on this machine, and is blank for our own.
    """

    browser: str = ""
    name: str = ""


class Logins(AuthProvider):
    """The cookie holds only a random token. What it stands for is kept here, so it can be ended."""

    login_url = "/login"

    def __init__(self, passwords: Passwords) -> None:
        super().__init__()
        self.passwords = passwords
        self.failures: list[tuple[float, str]] = []
        """When, and from which address, in the last minute."""
        self.signed_out_of: dict[User, str] = {}
        """The key of the work that signing in again leads back to."""
        self._users: dict[str, tuple[User, float]] = {}
        self._sockets: dict[str, WeakSet[WebSocketHandler]] = defaultdict(WeakSet)

    def begin(self, user: User) -> str:
        now, token = time.time(), secrets.token_urlsafe(32)
        self._users = {key: login for key, login in self._users.items() if login[1] > now}
        self._users[token] = user, now + 86_400 * _LOGIN_DAYS
        return token

    def end(self, browser: str) -> None:
        """End every login of this browser, and disconnect all its tabs."""
        self._users = {k: login for k, login in self._users.items() if login[0].browser != browser}
        for socket in self._sockets.pop(browser, ()):
            socket.close()

    def user(self, token: str | None) -> User | None:
        user, ends = self._users.get(token or "", (None, 0.0))
        return user if ends > time.time() else None

    def get_user(self, handler: Any) -> str | None:  # type: ignore[override]
        """Asked for every page and websocket. Panel ties a page to the answer."""
        token: str | None = handler.get_cookie(COOKIE)
        if (user := self.user(token)) and isinstance(handler, WebSocketHandler):
            self._sockets[user.browser].add(handler)
        return token if user else None

    @property
    def rules(self) -> list[Rule]:
        """Panel guards its pages and the websocket only. These guard every other route too."""
        return [
            Rule(PathMatches("/login"), _SignIn, {"logins": self}),
            Rule(PathMatches("/logout"), _SignOut, {"logins": self}),
            Rule(_Stranger(self), _ToLogin),
        ]


class _Stranger(Matcher):
    def __init__(self, logins: Logins) -> None:
        self._logins = logins

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        cookie = request.cookies.get(COOKIE)
        return None if cookie and self._logins.user(cookie.value) else {}


class _ToLogin(RequestHandler):
    def prepare(self) -> None:
        if self.request.path != "/":
            raise HTTPError(403)
        self.redirect(f"/login?{urlencode({'next': self.request.uri})}")


class _LoginPage(RequestHandler):
    def initialize(self, logins: Logins) -> None:
        self.logins = logins
        self.set_header("Cache-Control", "no-store")

    @property
    def browser(self) -> str:
        """A random token. It is not signed, since it must lead to saved work after a restart."""
        return self.get_cookie("spa_browser", "")


class _SignIn(_LoginPage):
    def get(self) -> None:
        self._show()

    def post(self) -> None:
        name = plain_name(self.get_body_argument("username", ""))[:_LONGEST_NAME]
        now, source, failures = time.monotonic(), str(self.request.remote_ip), self.logins.failures
        failures[:] = [failure for failure in failures if failure[0] > now - 60]
        if sum(address == source for _, address in failures) >= GUESSES_PER_MINUTE:
            self._show(429, "Too many wrong passwords. Wait a minute, then try again.", name)
        elif not self._is_right(name, self.get_body_argument("password", "")):
            failures.append((now, source))
            self._show(403, "The name or the password is wrong.", name)
        else:
            self._admit(User(self.browser or secrets.token_hex(16), name))

    def _is_right(self, name: str, password: str) -> bool:
        known = self.logins.passwords
        right = known if isinstance(known, str) else known.get(name, "")
        return hmac.compare_digest(password.encode(), right.encode()) and bool(name and right)

    def _admit(self, user: User) -> None:
        private: dict[str, Any] = {"httponly": True, "samesite": "Lax"}
        private["secure"] = self.request.protocol == "https"
        self.set_cookie("spa_browser", user.browser, expires_days=_BROWSER_DAYS, **private)
        self.set_cookie(COOKIE, self.logins.begin(user), expires_days=_LOGIN_DAYS, **private)
        # Only the query is taken, so that the way back cannot lead to another site.
        query = dict(parse_qsl(self.get_query_argument("next", "").partition("?")[2]))
        if key := self.logins.signed_out_of.pop(user, ""):
            query.setdefault("session", key)
        self.redirect(f"/?{urlencode(query)}" if query else "/", status=303)

    def decode_argument(self, value: bytes, name: str | None = None) -> str:
        """Tornado would log a password that is not UTF-8."""
        return value.decode(errors="replace")

    def _show(self, status: int = 200, problem: str = "", name: str = "") -> None:
        self.set_status(status)
        self.set_header("Content-Security-Policy", _POLICY)
        logo = (files("spa_lab_assets") / "logo.svg").read_text("utf-8")
        shared = isinstance(self.logins.passwords, str)
        self.write(_PAGE.render(problem=problem, name=name, logo=logo, theme=theme, shared=shared))


class _SignOut(_LoginPage):
    def get(self) -> None:
        if self.request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise HTTPError(403)  # a link on another site must not sign anyone out
        if user := self.logins.user(self.get_cookie(COOKIE)):
            self.logins.signed_out_of[user] = self.get_query_argument("session", "")
        # Tabs that were connected outlast their login, so the browser's own cookie counts too.
        self.logins.end(user.browser if user else self.browser)
        self.clear_cookie(COOKIE)
        self.redirect("/login")
