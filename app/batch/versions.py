"""Results of another version of SPA Lab are kept whole, and apart from this version's."""

import json
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

from ..project.safe_text import safe_stem
from .journal import JOURNAL, connect


def set_aside(folder: Path, version: str) -> Path | None:
    """Move them into a subfolder, and return that. Files that a user added stay where they are.

    The journal goes last, so that the next run finishes an interrupted move.
    """
    if not (folder / JOURNAL).exists():
        return None
    with closing(connect(folder)) as database:
        if (other := _version(database)) in (None, version):
            return None
        written = {name for (name,) in database.execute("SELECT name FROM files")}
        names = sorted(written & {path.name for path in folder.iterdir()} - {JOURNAL})
        target = _free_folder(folder / f"spa-lab-{safe_stem(str(other))}", [*names, JOURNAL])
        target.mkdir(exist_ok=True)
        for name in names:
            (folder / name).rename(target / name)
    (folder / JOURNAL).rename(target / JOURNAL)
    return target


def _version(database: sqlite3.Connection) -> str | None:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'run'").fetchone():
        return None
    run = database.execute("SELECT identity FROM run").fetchone()
    return json.loads(run[0])[0] if run else None


def _free_folder(first: Path, names: list[str]) -> Path:
    folders = (first.with_name(first.name + f"_{n}" * (n > 1)) for n in count(1))
    return next(
        folder
        for folder in folders
        if not (folder.is_file() or folder.is_symlink())
        and not any((folder / name).exists() for name in names)
    )
