"""Short curves wait here between the passes, since reading is a fifth of the work on one."""

import os
from pathlib import Path
from tempfile import TemporaryFile

from ..project.saved import PARTIAL_SUFFIX

_MOST_BYTES = 512 << 20


class Spool:
    """A file that ends with the run, however that ends. What it does not hold is read again."""

    def __init__(self, folder: Path) -> None:
        self._file = TemporaryFile(dir=folder, prefix=".", suffix=PARTIAL_SUFFIX)  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}

    def close(self) -> None:
        self._file.close()

    def put(self, key: str, data: bytes) -> None:
        if data and (end := self._file.seek(0, os.SEEK_END)) + len(data) <= _MOST_BYTES:
            self._file.write(data)
            self._places[key] = end, len(data)

    def get(self, key: str) -> bytes:
        start, size = self._places.get(key, (0, 0))
        self._file.seek(start)
        return self._file.read(size)
