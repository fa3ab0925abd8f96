"""Copies of the tabs' work on disk, which only the server's account can read.

Each copy is a folder: the raw files under their checksums, and a description. A change writes the
files that are new and then replaces the description, so the copy is whole whenever it is cut off.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from spa_core import InputError

from ..project.changes import files_named
from ..project.project import Project
from ..project.saved import json_bytes, replacing, typed
from ..project_file import FORMAT, check_format, restore

KEEP_DAYS = 30
_DESCRIPTION = "work.json"
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True, kw_only=True)
class SavedCopy:
    """The first line of a description, which is all that an offer needs."""

    name: str
    title: str
    """Empty if it holds only demos and settings."""
    time: float
    size: int
    format: int


def copy_name(text: str) -> str:
    """Keys and names come from the browser, so they are never used as paths."""
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


class Shelf:
    """One owner's copies."""

    def __init__(self, root: Path, owner: str) -> None:
        self._folder = root / copy_name(owner)

    def copies(self) -> list[SavedCopy]:
        """The newest first."""
        found = filter(None, (self.find(path.name) for path in self._folder.glob("*")))
        return sorted(found, key=lambda copy: -copy.time)

    def find(self, name: str) -> SavedCopy | None:
        with suppress(*_DAMAGE), (self._folder / name / _DESCRIPTION).open("rb") as stream:
            copy = typed(SavedCopy, json.loads(stream.readline()))
            return copy if copy.name == name else None
        return None

    def read(self, copy: SavedCopy) -> Project:
        check_format("The saved work", copy.format)
        folder = self._folder / copy.name
        try:
            description = json.loads((folder / _DESCRIPTION).read_bytes().partition(b"\n")[2])
            names = {name for upload in description["uploads"] for name in upload["checksums"]}
            # By their true checksums, so that altered data shows as missing.
            found = ((folder / name).read_bytes() for name in names)
            contents = {hashlib.sha256(data).hexdigest(): data for data in found}
            return restore(description, contents, copy.format)
        except _DAMAGE as error:
            raise InputError(
                "That saved work is damaged, or has been restored or deleted elsewhere. "
                "Open your files or your saved project again."
            ) from error

    def write(self, name: str, project: Project, sources: Collection[str] = ()) -> None:
        """Raw files that the copies named in `sources` hold are linked, not written again."""
        folder = self._folder / name
        for level in (self._folder.parent.parent, self._folder.parent, self._folder, folder):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        description, contents = project.to_json()
        present = set(os.listdir(folder))
        for checksum in contents.keys() - present:
            for source in sources:
                with suppress(OSError):
                    os.link(self._folder / source / checksum, folder / checksum)
            if not (folder / checksum).exists():
                _write(folder / checksum, contents[checksum])
        size = sum(map(len, contents.values()))
        copy = SavedCopy(
            name=name, title=_title(project), time=time.time(), size=size, format=FORMAT
        )
        heading = json.dumps(asdict(copy)).encode()
        _write(folder / _DESCRIPTION, b"%s\n%s" % (heading, json_bytes(description)))
        for unused in present - {_DESCRIPTION, *contents}:
            (folder / unused).unlink()

    def renew(self, name: str) -> bool:
        """Put off a copy's expiry, and say whether it is still there."""
        with suppress(OSError):
            os.utime(self._folder / name)
            return (self._folder / name / _DESCRIPTION).exists()
        return False

    def delete(self, name: str) -> None:
        _delete(self._folder / name)


def expire_copies(root: Path) -> None:
    oldest = time.time() - KEEP_DAYS * 86_400
    for folder in list(root.glob("*/*")):
        with suppress(OSError):
            if folder.stat().st_mtime < oldest:
                _delete(folder)


def _write(path: Path, data: bytes) -> None:
    with replacing(path, mode=0o600) as stream:
        stream.write(data)


def _delete(folder: Path) -> None:
    """It is moved aside first, so that another server never finds half a copy."""
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(folder.with_name(uuid.uuid4().hex)))


def _title(project: Project) -> str:
    if own := [upload for upload in project.uploads if upload.provenance.kind != "demo"]:
        return files_named(own)
    return "Your edits to the demos" if project.holds_work else ""
