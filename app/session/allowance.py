"""A user's memory allowance: files as uploaded, as unpacked and as parsed, over all their tabs.

It only ever refuses what is new. Nothing that is open is dropped to make room.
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
from .footprint import Blocks, blocks_of, entry_blocks, unpacked_size


class OverAllowance(InputError):
    """Nothing is wrong with the file, so it is tried again when there may be room."""


class Account:
    """What the tabs of one user hold between them. Worker threads use it too."""

    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self.lock = threading.RLock()
        self._tabs: set[Allowance] = set()
        self._settled: tuple[Blocks, int] | None = None

    def join(self, tab: "Allowance") -> None:
        with self.lock:
            self._tabs.add(tab)
            self.recount()

    def leave(self, tab: "Allowance") -> None:
        with self.lock:
            self._tabs.discard(tab)
            self.recount()

    def recount(self) -> None:
        with self.lock:
            self._settled = None

    @property
    def used(self) -> int:
        with self.lock:
            return self._count()[1] + sum(sum(tab.claims.values()) for tab in self._tabs)

    def extra(self, blocks: Blocks) -> int:
        """How much of this is not held already."""
        held, _ = self._count()
        return sum(size for key, size in blocks.items() if key not in held)

    def _count(self) -> tuple[Blocks, int]:
        with self.lock:
            if self._settled is None:
                blocks: Blocks = {}
                for tab in self._tabs:
                    blocks |= tab.blocks()
                self._settled = blocks, sum(blocks.values())
            return self._settled


class Allowance:
    """One tab's part of an account. Without an account, there is no limit."""

    def __init__(self, account: Account | None = None) -> None:
        self.account = account or Account()
        self.claims: dict[object, int] = {}
        """Bytes on their way into the project or the library."""
        self.refusals = 0
        self._uploads: tuple[Upload, ...] = ()
        self._library = Library()

    def follow(self, project: Project, library: Library) -> None:
        """Count what the tab now holds."""
        if project.uploads is self._uploads and library is self._library:
            return
        with self.account.lock:
            self._uploads, self._library = project.uploads, library
            wanted = {upload.key for upload in project.uploads} - library.entries.keys()
            for key in [key for key in self.claims if isinstance(key, str) and key not in wanted]:
                del self.claims[key]
            self.account.recount()

    def blocks(self) -> Blocks:
        return blocks_of(self._uploads, self._library.entries.values())

    def admit(self, entries: Sequence[Entry]) -> None:
        """Refuse curves that were made here, such as simulated ones, if they do not fit."""
        size = self.account.extra(blocks_of((entry.upload for entry in entries), entries))
        with self._holding(object(), size, "The simulated or demo data"):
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
        drop, size = object(), sum(len(file.data) for file in files)
        with self.account.lock:
            self.claims[drop] = size

        def job(unfinished: Sequence[Upload]) -> Intake:
            if self.account.limit == math.inf:
                with self._holding(drop, 0, name):
                    return unpack(files, unfinished)
            with self._holding(drop, size + sum(map(unpacked_size, files)), name):
                # Zips within zips show their size only as they are opened.
                room = int(self.account.limit - self.account.used) + self.claims[drop] - size
                return unpack(files, unfinished, max_unpacked_bytes=min(room, MAX_UNPACKED_BYTES))

        return job

    def read(self, upload: Upload, edits: Mapping[str, CurveEdits], old: Entry | None) -> Entry:
        """`read_upload`, but a refusal if the curves do not fit. Open curves are never refused."""
        if self.account.limit == math.inf or (old and old.curves):
            return read_upload(upload, edits, old)
        expected = sum(max(len(file.data), unpacked_size(file)) for file in upload.files)
        try:
            with self._holding(object(), expected, upload.name):
                entry = read_upload(upload, edits, old)
            self._claim(upload.key, sum(entry_blocks(entry).values()), upload.name)
        except OverAllowance as error:
            # A new error, since this one's traceback holds the curves.
            return Entry(upload=upload, error=OverAllowance(str(error)))
        return entry

    @contextmanager
    def _holding(self, key: object, size: int, name: str) -> Iterator[None]:
        self._claim(key, size, name)
        try:
            yield
        finally:
            self._claim(key, 0, name)

    def _claim(self, key: object, size: int, name: str) -> None:
        account = self.account
        with account.lock:
            self.claims.pop(key, None)
            if not size or account.limit == math.inf:
                return
            if size > account.limit - account.used:
                self.refusals += 1
                raise OverAllowance(_refusal(name, size, account))
            self.claims[key] = size


def without_refusals(library: Library) -> Library:
    """Forget what did not fit, so that it is read again."""
    kept = {k: e for k, e in library.entries.items() if not isinstance(e.error, OverAllowance)}
    return library if len(kept) == len(library.entries) else Library(kept)


def _refusal(name: str, size: int, account: Account) -> str:
    free = max(account.limit - account.used, 0)
    remedy = (
        "Open less at a time"
        if size > account.limit
        else "Remove curves that you no longer need, here or in your other tabs"
    )
    return (
        f"{name} needs {_megabytes(size)} of memory, and {_megabytes(free)} of your allowance of "
        f"{_megabytes(account.limit)} is free. {remedy}, or ask for the server to be started with "
        "a larger --memory. Everything that was open is still there."
    )


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB"
