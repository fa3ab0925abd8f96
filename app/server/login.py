"""Panel's password login, with our page, a limit on guessing, and users told apart by browser."""

import hmac
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, ClassVar
from urllib.parse import urlencode

import panel as pn
from panel.auth import BasicAuthProvider, BasicLoginHandler, LogoutHandler, cookie_options
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import HTTPError, RequestHandler, decode_signed_value

from ..content import theme
from .options import Passwords, plain_name

GUESSES_PER_MINUTE = 10
_LONGEST_NAME = 60
_BROWSER_DAYS = 365
_PAGE = files("spa_lab") / "web" / "login.html"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'"


@dataclass(frozen=True)
class User:
    """Anyone who knows a group's password can type any name, so work belongs to both fields."""

    browser: str = ""
    name: str = ""


def current_user() -> User:
    """Whose page is being built. Without a login, everyone is the same blank user."""
    browser, _, name = (pn.state.user or "").partition(":")
    return User(browser, name)


class Login(BasicAuthProvider):
    def __init__(self, passwords: Passwords) -> None:
        self._passwords = passwords
        super().__init__(login_template=str(_PAGE))

    @property
    def login_handler(self) -> Any:
        attributes = {"passwords": self._passwords, "failures": [], "page": self._login_template}
        return type("LoginHandler", (_LoginHandler,), attributes)

    @property
    def logout_handler(self) -> Any:
        return _LogoutHandler

    @property
    def get_user(self) -> Callable[[Any], Any]:
        # Panel's own also counts connections by user, and that table never empties.
        return lambda handler: _signed_user(handler.request)

    @property
    def rule(self) -> Rule:
        """Panel guards its pages and the websocket only. This guards every other route too."""
        return Rule(_Stranger(), _ToLogin)

    def _remove_user(self, session_context: object) -> None:
        """No connections were counted."""


def _signed_user(request: HTTPServerRequest) -> str | None:
    cookie = request.cookies.get("user")
    user = decode_signed_value(
        pn.config.cookie_secret, "user", cookie.value if cookie else None, pn.config.oauth_expiry
    )
    return user.decode() if user else None


class _Stranger(Matcher):
    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        return None if request.path == "/login" or _signed_user(request) else {}


class _ToLogin(RequestHandler):
    def prepare(self) -> None:
        if self.request.path != "/":
            raise HTTPError(403)
        self.redirect(f"/login?{urlencode({'next': self.request.uri})}")


class _LoginHandler(BasicLoginHandler):
    passwords: ClassVar[Passwords]
    failures: ClassVar[list[tuple[float, str]]]
    """When, and from which address, in the last minute."""
    page: ClassVar[Any]

    def get(self) -> None:
        self._show()

    def post(self) -> None:
        name = plain_name(self.get_body_argument("username", ""))[:_LONGEST_NAME]
        now, source = time.monotonic(), str(self.request.remote_ip)
        self.failures[:] = [failure for failure in self.failures if failure[0] > now - 60]
        if sum(address == source for _, address in self.failures) >= GUESSES_PER_MINUTE:
            self._show(429, "Too many wrong passwords. Wait a minute, then try again.", name)
        elif not self._validate(name, self.get_body_argument("password", "")):
            self.failures.append((now, source))
            self._show(403, "The name or the password is wrong.", name)
        else:
            self.set_current_user(f"{self._browser()}:{name}")
            # Only the query is taken, so that the way back cannot lead to another site.
            query = self.get_query_argument("next", "").partition("?")[2]
            self.redirect(f"/?{query}" if query and query.isascii() else "/", status=303)

    def _validate(self, username: str, password: str) -> bool:
        """Unlike Panel's, it takes equal time, and never mistakes the password for a path."""
        known = self.passwords
        right = known if isinstance(known, str) else known.get(username, "")
        return hmac.compare_digest(password.encode(), right.encode()) and bool(username and right)

    def decode_argument(self, value: bytes, name: str | None = None) -> str:
        """Tornado would log a password that is not UTF-8."""
        return value.decode(errors="replace")

    def _browser(self) -> str:
        known = self.get_signed_cookie("spa_browser", max_age_days=_BROWSER_DAYS)
        browser = known.decode() if known else secrets.token_hex(16)
        self.set_signed_cookie("spa_browser", browser, _BROWSER_DAYS, **cookie_options(self))
        return browser

    def _show(self, status: int = 200, problem: str = "", name: str = "") -> None:
        self.set_status(status)
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("Cache-Control", "no-store")
        logo = (files("spa_lab_assets") / "logo.svg").read_text("utf-8")
        shared = isinstance(self.passwords, str)
        self.write(
            self.page.render(problem=problem, name=name, logo=logo, theme=theme, shared=shared)
        )


class _LogoutHandler(LogoutHandler):
    def get(self) -> None:
        for cookie in ("user", "id_token"):
            self.clear_cookie(cookie)
        self.redirect("/login")
