"""Limits on memory: one for each user's files and curves, and one for the server as a whole.

They only ever refuse what is new. Nothing that is open is dropped to make room, but what is held
only for Undo is.
"""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from spa_core import InputError
from spa_core.curves import CurveEdits
from spa_core.readers import MAX_UNPACKED_BYTES, InputFile

from ..analysis.intake import Intake
from ..analysis.library import Entry, Library, read_upload
from ..project.project import Project, Upload
from . import heap
from .footprint import Blocks, blocks_of, unpacked_size
from .history import History

# Worker threads claim memory too.
_lock = threading.RLock()


class OverAllowance(InputError):
    """Nothing is wrong with the file, so it is tried again when there may be room."""


class ServerMemory:
    """It goes by what the process really holds, so pages, fits and exports count as well."""

    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self.accounts: dict[str, Account] = {}

    def free(self, wanted: int = 0) -> float:
        if self.limit == math.inf:
            return math.inf
        with _lock:
            room = self.limit - sum(account.claimed for account in self.accounts.values())
        if room - heap.resident() < wanted:
            heap.release(unless_recent=True)
        return room - heap.resident()


class Account:
    """What the tabs of one user hold between them."""

    def __init__(self, limit: float = math.inf, server: ServerMemory | None = None) -> None:
        self.limit, self.server = limit, server or ServerMemory()
        self.unlimited = self.limit == self.server.limit == math.inf
        self.blocks: Blocks = {}
        self._tabs: set[Allowance] = set()
        self._held = 0

    def recount(self, *, join: "Allowance | None" = None, leave: "Allowance | None" = None) -> None:
        with _lock:
            self._tabs = {tab for tab in (*self._tabs, join) if tab and tab is not leave}
            tabs = () if self.unlimited else self._tabs
            self.blocks = {key: size for tab in tabs for key, size in tab.blocks().items()}
            self._held = sum(self.blocks.values())

    @property
    def claimed(self) -> int:
        return sum(sum(tab.claims.values()) for tab in self._tabs)

    @property
    def used(self) -> int:
        with _lock:
            return self._held + self.claimed

    def require_room(self, size: int, name: str) -> None:
        self._make_room(size)
        if size > (free := self.limit - self.used):
            whose, option = f"your allowance of {_megabytes(self.limit)}", "--memory"
        elif size > (free := self.server.free(size)):
            whose, option = f"the server's {_megabytes(self.server.limit)}", "--total-memory"
        else:
            return
        raise OverAllowance(
            f"{name} needs {_megabytes(size)} of memory, and {_megabytes(max(free, 0))} of {whose} "
            "is free. Open less at a time, remove curves here or in your other tabs, or ask for "
            f"the server to be started with a larger {option}. Everything that was open is still "
            "there."
        )

    def _make_room(self, size: int) -> None:
        """Undo gives way, from its oldest step on, but only if that lets the new data in."""
        if not any(tab.history.heavy for tab in self._tabs):
            return
        lacking = size - min(self.limit - self.used, self.server.free(size))
        if lacking <= 0:
            return
        goal = self._held - lacking
        if sum({k: n for tab in self._tabs for k, n in tab.open_blocks().items()}.values()) <= goal:
            while self._held > goal and any(tab.history.forget() for tab in self._tabs):
                self.recount()
            heap.release()


class Allowance:
    """One tab's part of an account. Without an account, there is no limit."""

    def __init__(self, account: Account | None = None, history: History | None = None) -> None:
        self.account, self.history = account or Account(), History(history)
        self.claims: dict[object, int] = {}
        """Bytes on their way into the project or the library."""
        self.refusals = 0
        self._uploads: tuple[Upload, ...] = ()
        self._library = Library()
        self._steps: list[int] = []

    def follow(self, project: Project, library: Library) -> None:
        """Count what the tab now holds."""
        steps = list(map(id, self.history.heavy))
        if project.uploads is self._uploads and library is self._library and steps == self._steps:
            return
        with _lock:
            self._uploads, self._library, self._steps = project.uploads, library, steps
            wanted = {upload.key for upload in project.uploads} - library.entries.keys()
            for key in [key for key in self.claims if isinstance(key, str) and key not in wanted]:
                del self.claims[key]
            self.account.recount()

    def blocks(self) -> Blocks:
        return self.open_blocks() | self.history.blocks()

    def open_blocks(self) -> Blocks:
        return blocks_of(self._uploads, self._library.entries.values())

    def admit(self, entries: Sequence[Entry]) -> None:
        """Refuse curves that were made here, such as simulated ones, if they do not fit."""
        blocks = blocks_of((entry.upload for entry in entries), entries)
        size = sum(blocks[key] for key in blocks.keys() - self.account.blocks.keys())
        with self.holding(size, "The simulated or demo data"):
            pass

    def receive(self, size: int) -> None:
        """Set aside room for an upload in progress, in place of the last; 0 ends it."""
        self._claim(Allowance.receive, size, "What you dropped")

    def receive_series(self, size: int) -> None:
        """The same for companion files, which are held until they have been read."""
        self._claim(Allowance.receive_series, size, "The companion series")

    def unpacking(
        self, files: Sequence[InputFile], unpack: Callable[..., Intake]
    ) -> Callable[[Sequence[Upload]], Intake]:
        """Wrap the job that unpacks a drop. Its files count from now, while they wait for it."""
        name = files[0].name if len(files) == 1 else "What you dropped"
        account, drop, size = self.account, object(), sum(len(file.data) for file in files)
        with _lock:
            self.claims[drop] = size

        def job(present: Sequence[Upload]) -> Intake:
            unpacked = 0 if account.unlimited else sum(map(unpacked_size, files))
            with self._holding(drop, size + unpacked, name):
                # Zips within zips show their size only as they are opened.
                room = unpacked + min(account.limit - account.used, account.server.free())
                most = int(min(room, MAX_UNPACKED_BYTES))
                return unpack(files, present, max_unpacked_bytes=most)

        return job

    def read(
        self, upload: Upload, edits: Mapping[str, CurveEdits], old: Entry | None, cut: bool
    ) -> Entry:
        """`read_upload`, but a refusal if the curves do not fit. Open curves are never refused."""
        if self.account.unlimited or (old and old.curves):
            return read_upload(upload, edits, old, cut)
        expected = sum(max(len(file.data), unpacked_size(file)) for file in upload.files)
        try:
            with self.holding(expected, upload.name):
                entry = read_upload(upload, edits, old, cut)
            self._claim(upload.key, sum(blocks_of((), [entry]).values()), upload.name)
        except OverAllowance as error:
            # A new error, since this one's traceback holds the curves.
            return Entry(upload=upload, error=OverAllowance(str(error)))
        return entry

    @contextmanager
    def holding(self, size: int, name: str) -> Iterator[None]:
        """Set aside room for something while it is being loaded."""
        with self._holding(object(), size, name):
            yield

    @contextmanager
    def _holding(self, key: object, size: int, name: str) -> Iterator[None]:
        self._claim(key, size, name)
        try:
            yield
        finally:
            self._claim(key, 0, name)

    def _claim(self, key: object, size: int, name: str) -> None:
        with _lock:
            self.claims.pop(key, None)
            if size:
                try:
                    self.account.require_room(size, name)
                except OverAllowance:
                    self.refusals += 1
                    raise
                self.claims[key] = size


def without_refusals(library: Library) -> Library:
    """Forget what did not fit, so that it is read again."""
    kept = {k: e for k, e in library.entries.items() if not isinstance(e.error, OverAllowance)}
    return library if len(kept) == len(library.entries) else Library(kept)


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB"
