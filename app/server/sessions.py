"""The work of every browser tab, kept in memory for a while after its page has gone.

Each load of the page is a new session with a key of its own, which the page puts in its address.
A page that arrives with a key starts from that session's work. The work is frozen, so a copied tab
shares its memory with the original, and neither can change the other. Each session also
has a copy on disk, named after its key, which outlasts the program.
"""

import math
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from ..session.allowance import Account, Allowance, ServerMemory
from .autosave import Autosave
from .login import User
from .options import ServerOptions
from .saved_work import SavedCopy, Shelf, expire_copies

KEPT = ("project", "library", "tab", "section", "page", "window_at", "setup", "ghost", "presenting")
"""The parameters of the state that outlast a page."""
_EXPIRY_SECONDS = 3600


@dataclass(kw_only=True, eq=False)
class Session:
    user: User
    allowance: Allowance
    work: dict[str, Any] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    expires: float = math.inf
    autosave: Autosave | None = None


class Sessions:
    """Call it from the server's thread only."""

    def __init__(self, options: ServerOptions, clock: Callable[[], float] = time.monotonic) -> None:
        self.options = options
        self._clock = clock
        self._kept: dict[str, Session] = {}
        self.memory = ServerMemory(options.total_memory_bytes)
        # One thread, so that a copy is never written and deleted at the same time.
        self._disk = ThreadPoolExecutor(1, thread_name_prefix="spa-autosave")
        self._next_expiry = -math.inf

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
        allowance = Allowance(account, earlier.allowance.history if earlier else None)
        session = Session(user=user, allowance=allowance, work=work)
        if shelf := self.shelf(user):
            session.autosave = Autosave(shelf, session.key, earlier.autosave if earlier else None)
        return session

    def shelf(self, user: User) -> Shelf | None:
        """With a password each, a name says who it is. With the group's, only the browser does."""
        if not self.options.autosave:
            return None
        browser = "" if isinstance(self.options.passwords, Mapping) else user.browser
        return Shelf(self.options.autosave, owner=f"{browser}/{user.name}")

    def offers(self, user: User) -> list[SavedCopy]:
        """The user's saved work, apart from that of the tabs that are open here."""
        shelf = self.shelf(user)
        copies = shelf.copies() if shelf else []
        return [copy for copy in copies if copy.title and not self.is_open(copy.name)]

    def is_open(self, copy_name: str) -> bool:
        return any(session.expires == math.inf for session in self._saved_as(copy_name))

    def delete_copy(self, user: User, copy_name: str) -> None:
        if (shelf := self.shelf(user)) and not self.is_open(copy_name):
            for session in self._saved_as(copy_name):
                self.drop(session)
            self._disk.submit(shelf.delete, copy_name)

    def _saved_as(self, copy_name: str) -> list[Session]:
        return [s for s in self._kept.values() if s.autosave and s.autosave.name == copy_name]

    def save(self) -> None:
        """Call it several times a second. The writing is done in the background."""
        now = self._clock()
        if self.options.autosave and now >= self._next_expiry:
            self._next_expiry = now + _EXPIRY_SECONDS
            self._disk.submit(expire_copies, self.options.autosave)
        for session, autosave in self._used():
            autosave.follow(session.work["project"], now, self._disk)

    def save_at_exit(self) -> None:
        self._disk.shutdown()
        for session, autosave in self._used():
            autosave.finish(session.work["project"])

    def _used(self) -> Iterator[tuple[Session, Autosave]]:
        """A page that was only looked at leaves nothing on the disk."""
        for session in self._kept.values():
            if autosave := session.autosave:
                changed = session.allowance.history.back
                if autosave.wanted or changed or session.work["project"].holds_work:
                    autosave.wanted = True
                    yield session, autosave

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
