"""Long lists of files and jobs, kept on disk and taken a block at a time, so memory stays flat."""

import os
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from spa_core.readers import MAX_FILES

MOST_FILES = 1_000_000
MOST_AT_ONCE = MAX_FILES
_Item = TypeVar("_Item")


def in_blocks(items: Iterable[_Item], total: int) -> Iterator[list[_Item]]:
    """Blocks of half the most, so that the last can take the rest and none is small."""
    remaining = iter(items)
    while total > 0:
        size = total if total <= MOST_AT_ONCE else MOST_AT_ONCE // 2
        yield list(islice(remaining, size))
        total -= size


class Listing(Generic[_Item]):
    """Items in the order of their names, in a temporary database that ends with the process."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript("""
            CREATE TABLE items (name BLOB PRIMARY KEY, path BLOB, item BLOB) WITHOUT ROWID;
            CREATE INDEX paths ON items (path);
        """)
        self._held: dict[bytes, _Item] = {}

    def close(self) -> None:
        self._db.close()

    def put(self, name: str, item: _Item, path: Path | None = None, *, large: bool = False) -> None:
        """A `large` item is in memory anyway, such as a zip's member, and is not copied to disk."""
        if large:
            self._held[os.fsencode(name)] = item
        stored = None if large else pickle.dumps(item)
        row = os.fsencode(name), path and os.fsencode(os.path.realpath(path)), stored
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", row)

    def get(self, name: str) -> _Item | None:
        return next(self._items("WHERE name = ?", os.fsencode(name)), None)

    def has_path(self, path: Path) -> bool:
        query, resolved = "SELECT 1 FROM items WHERE path = ?", os.fsencode(os.path.realpath(path))
        return bool(self._db.execute(query, [resolved]).fetchone())

    def __contains__(self, name: str) -> bool:
        query = "SELECT 1 FROM items WHERE name = ?"
        return bool(self._db.execute(query, [os.fsencode(name)]).fetchone())

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM items").fetchone()[0]

    def __iter__(self) -> Iterator[_Item]:
        return self._items("ORDER BY name")

    def _items(self, clause: str, *values: bytes) -> Iterator[_Item]:
        for name, stored in self._db.execute(f"SELECT name, item FROM items {clause}", values):
            yield pickle.loads(stored) if stored else self._held[name]
