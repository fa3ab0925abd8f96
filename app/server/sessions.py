"""The work of every browser tab, kept in memory for a while after its page has gone.

Each load of the page is a new session with a key of its own, which the page puts in its address.
A page that arrives with a key starts from that session's work. The work is frozen, so a copied tab
shares its memory with the original, and neither can change the other.
"""

import math
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..session.allowance import Account, Allowance, ServerMemory
from .login import User
from .options import ServerOptions

KEPT = ("project", "library", "tab", "section", "page", "window_at", "setup", "ghost", "presenting")
"""The parameters of the state that outlast a page."""


@dataclass(kw_only=True, eq=False)
class Session:
    user: User
    allowance: Allowance
    work: dict[str, Any] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    expires: float = math.inf


class Sessions:
    """Call it from the server's thread only."""

    def __init__(self, options: ServerOptions, clock: Callable[[], float] = time.monotonic) -> None:
        self.options = options
        self._clock = clock
        self._kept: dict[str, Session] = {}
        self.memory = ServerMemory(options.total_memory_bytes)

    def find(self, key: str, user: User) -> Session | None:
        session = self._kept.get(key)
        return session if session and session.user == user else None

    def admits(self, key: str, user: User) -> bool:
        """A full server opens no new page, but kept work can be reached, to save or remove it."""
        return bool(self.find(key, user)) or self.memory.free() > 0

    def start(self, user: User, earlier: Session | None = None) -> Session:
        new = Account(self.options.memory_bytes, self.memory)
        account = self.memory.accounts.setdefault(user.name, new)
        work = dict(earlier.work) if earlier else {}
        return Session(user=user, allowance=Allowance(account), work=work)

    def keep(self, session: Session) -> None:
        """A browser shows this session. One that none ever showed is not worth keeping."""
        if session.key not in self._kept:
            self._kept[session.key] = session
            session.allowance.account.recount(join=session.allowance)

    def close(self, session: Session) -> None:
        session.expires = self._clock() + self.options.keep_seconds
        session.allowance.receive(0)
        session.allowance.receive_series(0)

    def closed(self, user: User) -> list[Session]:
        return [s for s in self._kept.values() if s.user == user and s.expires < math.inf]

    def drop(self, session: Session | None) -> None:
        if session and self._kept.pop(session.key, None):
            session.allowance.account.recount(leave=session.allowance)

    def expire(self) -> int:
        """Drop what is overdue, and say how many that was."""
        now = self._clock()
        overdue = [session for session in self._kept.values() if session.expires <= now]
        for session in overdue:
            self.drop(session)
        return len(overdue)
