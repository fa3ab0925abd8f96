"""The results' folder, and the record in it that lets a run resume.

Each file is put in place whole, after its checksum is recorded, and a job counts as done only
after its files. So whatever an interruption leaves behind is known as the command's own.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spa_core import InputError

from ..analysis.file_order import counting_order
from ..project.safe_text import printable, safe_stem
from ..project.saved import PARTIAL_SUFFIX, replacing
from .listing import in_blocks

JOURNAL = ".spa-journal"
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -500;
"""
# `inputs` is filled by the first pass, and `jobs` by the second.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS run (identity TEXT);
    CREATE TABLE IF NOT EXISTS inputs (
        key TEXT PRIMARY KEY, fingerprint TEXT, demo TEXT, origin TEXT, motions BLOB
    );
    CREATE TABLE IF NOT EXISTS instruments (name TEXT PRIMARY KEY, description TEXT);
    CREATE TABLE IF NOT EXISTS jobs (
        key TEXT PRIMARY KEY, fingerprint TEXT, instruments TEXT, rows TEXT
    );
    CREATE TABLE IF NOT EXISTS stems (folded TEXT PRIMARY KEY, stem TEXT, job TEXT, curve INT);
    CREATE TABLE IF NOT EXISTS files (
        job TEXT, name TEXT, sha256 TEXT, fingerprint TEXT, UNIQUE (job, name, sha256)
    );
    CREATE INDEX IF NOT EXISTS fingerprints ON inputs (fingerprint);
    CREATE INDEX IF NOT EXISTS stems_of_job ON stems (job, curve);
"""
# The job that the summary, the report and their companions are recorded under.
_WHOLE_RUN = ""
_GIVEN = "(SELECT value FROM json_each(?))"
_ASK = "Use another --out, or --overwrite."


@dataclass(kw_only=True)
class CurveResult:
    name: str
    rows: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """By the end of their names, as is each row's "table"."""
    instruments: dict[str, Any] = field(default_factory=dict)
    """By id, the description of any that the curve had to measure for itself."""
    failure: str = ""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    fingerprint: str = ""
    curves: list[CurveResult] = field(default_factory=list)
    failure: str = ""
    warnings: tuple[str, ...] = ()
    motions: bytes = b""
    prepared: bytes = b""
    """Both come from the first pass. Only `motions` is recorded."""


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What a job's files were called, and where they were last seen."""

    names: list[str]
    paths: list[Path]


def connect(folder: Path) -> sqlite3.Connection:
    database = sqlite3.connect(folder / JOURNAL, timeout=1)
    try:
        database.executescript(_SETUP)
        database.execute("SELECT 1 FROM sqlite_master").fetchall()
    except sqlite3.DatabaseError as error:
        database.close()
        code = error.sqlite_errorcode & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            message = "another spa analyze is writing there. Wait for it, or use another --out."
        elif code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            message = (
                f"its {JOURNAL} is damaged ({error}). Delete that file, and run again "
                "with --overwrite."
            )
        else:
            raise
        raise InputError(f"{folder}: {message}") from error
    return database


class Journal:
    """Open in one run at a time. `identity` tells runs apart whose results must not be mixed."""

    def __init__(
        self, folder: Path, identity: str, own_files: list[str], *, overwrite: bool
    ) -> None:
        self.folder, self._overwrite = folder, overwrite
        self.failures: list[tuple[str, str]] = []
        """Each job and cause, of this run alone."""
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / JOURNAL).exists():
            self._require_free(own_files, recorded=False)
        self._db, self._place = connect(folder), folder.resolve()
        try:
            self._db.executescript(_SCHEMA)
            self._claim(identity)
            self._require_free(own_files)
        except BaseException:
            self.close()
            raise
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith(".") and entry.name.endswith(PARTIAL_SUFFIX):
                    os.unlink(entry)

    def close(self) -> None:
        self._db.close()

    def _claim(self, identity: str) -> None:
        if self._db.execute("SELECT 1 FROM run WHERE identity = ?", [identity]).fetchone():
            return
        results = "SELECT 1 FROM jobs WHERE rows != '[]' UNION SELECT 1 FROM files WHERE job != ''"
        if not self._overwrite and self._db.execute(results).fetchone():
            raise InputError(f"{self.folder} holds results of other settings. {_ASK}")
        with self._db:
            for (job,) in self._db.execute("SELECT DISTINCT job FROM files").fetchall():
                self._delete_files(job)
            for table in ("inputs", "instruments", "jobs", "stems", "run"):
                self._db.execute(f"DELETE FROM {table}")
            self._db.execute("INSERT INTO run VALUES (?)", [identity])

    def _require_free(self, names: list[str], *, recorded: bool = True) -> None:
        for name in names:
            if not self._may_replace(name, self._published(name) if recorded else set()):
                raise InputError(
                    f"{self.folder / name} exists, and is not as spa analyze left it. {_ASK}"
                )

    def _may_replace(self, name: str, checksums: set[str]) -> bool:
        return self._overwrite or self._on_disk(name) in {None, *checksums}

    def _on_disk(self, name: str) -> str | None:
        """A file's checksum. An empty file, as a power cut leaves, counts as none."""
        try:
            with (self.folder / name).open("rb") as stream:
                checksum = hashlib.file_digest(stream, "sha256").hexdigest()
        except FileNotFoundError:
            return None
        return None if checksum == _checksum(b"") else checksum

    def _published(self, name: str) -> set[str]:
        return {checksum for found, checksum in self._files(_WHOLE_RUN) if found == name}

    def _files(self, job: str) -> list[tuple[str, str]]:
        return self._db.execute("SELECT name, sha256 FROM files WHERE job = ?", [job]).fetchall()

    def keys(self, fingerprint: str | None = None) -> Iterator[str]:
        """Of the jobs that have been read, or of those with this fingerprint."""
        clause, values = ("WHERE fingerprint = ?", [fingerprint]) if fingerprint else ("", [])
        query = f"SELECT key FROM inputs {clause} ORDER BY key"
        return (key for (key,) in self._db.execute(query, values))

    def blocks(self) -> Iterator[list[str]]:
        """The keys in the order of recording, in the blocks that each measure an instrument."""
        self._db.create_function("counting_order", 1, counting_order)
        (total,) = self._db.execute("SELECT count(*) FROM inputs").fetchone()
        ordered = self._db.execute("SELECT key FROM inputs ORDER BY counting_order(key), key")
        return in_blocks((key for (key,) in ordered), total)

    def fingerprint(self, key: str) -> str | None:
        """None for a job that has not been read."""
        found = self._db.execute("SELECT fingerprint FROM inputs WHERE key = ?", [key]).fetchone()
        return found and found[0]

    def add_input(self, key: str, demo: str, origin: Origin, outcome: Outcome) -> None:
        row = [key, outcome.fingerprint, demo, self._origin_text(origin), outcome.motions]
        with self._db:
            self._withdraw(key, outcome.fingerprint)
            self._db.execute("INSERT OR REPLACE INTO inputs VALUES (?, ?, ?, ?, ?)", row)

    def relocate(self, origins: Iterable[tuple[str, Origin]]) -> None:
        rows = ((self._origin_text(origin), key) for key, origin in origins)
        with self._db:
            self._db.executemany("UPDATE inputs SET origin = ? WHERE key = ?", rows)

    def _origin_text(self, origin: Origin) -> str:
        """Paths lead from the results' folder, so that both can be moved or shared together."""
        paths = [path.parent.resolve() / path.name for path in origin.paths]
        with suppress(ValueError):  # on different drives
            paths = [Path(os.path.relpath(path, self._place)) for path in paths]
        return json.dumps([origin.names, [path.as_posix() for path in paths]])

    def origin(self, key: str) -> Origin:
        (text,) = self._db.execute("SELECT origin FROM inputs WHERE key = ?", [key]).fetchone()
        names, paths = json.loads(text)
        return Origin(names=names, paths=[Path(os.path.abspath(self._place / p)) for p in paths])

    def drop_inputs(self, keys: Iterable[str]) -> None:
        """They no longer measure the instrument, and their rows leave the summary."""
        with self._db:
            for key in keys:
                self._db.execute("DELETE FROM inputs WHERE key = ?", [key])
                self._withdraw(key, "")

    def sweep(self) -> None:
        """If asked to overwrite, delete the tables of inputs that were dropped."""
        query = "SELECT DISTINCT job FROM stems WHERE job NOT IN (SELECT key FROM inputs)"
        with self._db:
            for (key,) in self._db.execute(query).fetchall() if self._overwrite else ():
                self._delete_files(key)
                self._db.execute("DELETE FROM stems WHERE job = ?", [key])

    def motions(self, keys: Collection[str]) -> Iterator[tuple[str, str, bytes]]:
        """Each input's key, its demo's description, and what the first pass kept of it."""
        query = f"SELECT key, demo, motions FROM inputs WHERE key IN {_GIVEN} ORDER BY key"
        return self._db.execute(query, [json.dumps(list(keys))])

    def add_instruments(self, descriptions: Mapping[str, Any]) -> None:
        rows = [(name, json.dumps(description)) for name, description in descriptions.items()]
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO instruments VALUES (?, ?)", rows)

    def keep_instruments(self, names: Collection[str]) -> None:
        """The descriptions of all others are forgotten."""
        with self._db:
            query = f"DELETE FROM instruments WHERE name NOT IN {_GIVEN}"
            self._db.execute(query, [json.dumps(list(names))])

    def instrument(self, name: str) -> Any:
        query = "SELECT description FROM instruments WHERE name = ?"
        return json.loads(self._db.execute(query, [name]).fetchone()[0])

    def fitted_with(self, keys: Collection[str]) -> dict[str, list[str] | None]:
        """The instruments that each job was given; None if it was cut off while being redone."""
        query = f"SELECT key, instruments FROM jobs WHERE key IN {_GIVEN}"
        rows = self._db.execute(query, [json.dumps(list(keys))])
        return {key: json.loads(names) for key, names in rows}

    def is_done(self, key: str) -> bool:
        """Whether the job has succeeded on its present input, and its files are as it left them."""
        query = "SELECT 1 FROM jobs JOIN inputs USING (key, fingerprint) WHERE key = ?"
        return bool(self._db.execute(query, [key]).fetchone()) and all(
            self._on_disk(name) == checksum for name, checksum in self._files(key)
        )

    def start_afresh(self, summaries: Iterable[str]) -> None:
        """Delete the summaries, so that an unfinished run does not look complete."""
        for name in summaries:
            if self.has_published(name):
                (self.folder / name).unlink()

    def has_published(self, name: str) -> bool:
        """Whether this file is there, as `publish` left it."""
        return self._on_disk(name) in self._published(name)

    def record(self, key: str, outcome: Outcome, instruments: list[str]) -> list[str]:
        """Write a job's files. Returns the causes of its failures."""
        self.add_instruments({k: v for c in outcome.curves for k, v in c.instruments.items()})
        files: dict[str, bytes] = {}
        rows: list[dict[str, Any]] = []
        with self._db:
            for index, curve in enumerate(outcome.curves):
                stem = self._stem(key, index, curve.name) if curve.files else ""
                files |= {f"{stem}_{ending}": data for ending, data in curve.files.items()}
                rows += (
                    r | {"table": f"{stem}_{r['table']}"} if "table" in r else r for r in curve.rows
                )
        causes = [outcome.failure] if outcome.failure else []
        causes += (f"{key}: {curve.failure}" for curve in outcome.curves if curve.failure)
        checksums = {name: _checksum(data) for name, data in files.items()}
        if obstacle := self._obstacle(key, outcome.fingerprint, checksums):
            causes += [f"{key}: {obstacle} holds other results. {_ASK}"] * (not outcome.failure)
            with self._db:
                self._withdraw(key, outcome.fingerprint)
        else:
            self._write(key, outcome.fingerprint, files, checksums)
            done = "" if causes else outcome.fingerprint
            job = [key, done, json.dumps(instruments), json.dumps(rows)]
            with self._db:
                self._db.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)", job)
        self.failures += ((key, printable(cause)) for cause in causes)
        return causes

    def _write(
        self, key: str, fingerprint: str, files: dict[str, bytes], checksums: dict[str, str]
    ) -> None:
        """The job's earlier rows go first, so that they never stand beside its new tables."""
        with self._db:
            self._db.execute(
                "UPDATE jobs SET fingerprint = '', instruments = 'null', rows = '[]' WHERE key = ?",
                [key],
            )
            self._delete_files(key)
            self._db.executemany(
                "INSERT INTO files VALUES (?, ?, ?, ?)",
                [(key, *file, fingerprint) for file in checksums.items()],
            )
        for name, data in files.items():
            with replacing(self.folder / name, durable=False) as stream:
                stream.write(data)

    def _withdraw(self, key: str, fingerprint: str) -> None:
        """Rows that describe another input leave the summary. Their tables stay on disk."""
        self._db.execute(
            "DELETE FROM jobs WHERE key = ? AND (fingerprint != ? OR fingerprint = '')",
            [key, fingerprint],
        )

    def _obstacle(self, key: str, fingerprint: str, checksums: dict[str, str]) -> str | None:
        """A file that this job would change or remove, other than its own of this very input."""
        query = "SELECT name, sha256 FROM files WHERE job = ? AND fingerprint = ?"
        own = dict(self._db.execute(query, [key, fingerprint]))
        for name in [*checksums, *(name for name, _ in self._files(key))]:
            if not self._may_replace(name, {checksums.get(name, ""), own.get(name, "")}):
                return name
        return None

    def _delete_files(self, job: str) -> None:
        """Only what is still as it was written, and nothing outside the folder."""
        for name, checksum in self._files(job):
            if name == Path(name).name and self._on_disk(name) == checksum:
                (self.folder / name).unlink()
        self._db.execute("DELETE FROM files WHERE job = ?", [job])

    def _stem(self, key: str, curve: int, name: str) -> str:
        """Unlike that of any other curve, in any letter case."""
        query = "SELECT stem FROM stems WHERE job = ? AND curve = ?"
        if found := self._db.execute(query, [key, curve]).fetchone():
            return safe_stem(found[0])
        stem = safe_stem(name)
        if self._db.execute("SELECT 1 FROM stems WHERE folded = ?", [stem.casefold()]).fetchone():
            stem = safe_stem(f"{stem}_{_checksum(f'{key}/{curve}'.encode())[:10]}")
        self._db.execute(
            "INSERT INTO stems VALUES (?, ?, ?, ?)", [stem.casefold(), stem, key, curve]
        )
        return stem

    def publish(self, name: str, parts: Iterable[bytes]) -> None:
        """Write a file about the whole run. It is recorded first, since its contents may change."""
        self._require_free([name])
        checksum = hashlib.sha256()
        with replacing(self.folder / name) as stream:
            for part in parts:
                stream.write(part)
                checksum.update(part)
            with self._db:
                known = [_WHOLE_RUN, name, checksum.hexdigest()]
                self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?, '')", known)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Of everything that the folder holds, by file name."""
        return (row for _, row in self.rows_by_job())

    def rows_by_job(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for key, rows in self._db.execute("SELECT key, rows FROM jobs ORDER BY key"):
            yield from ((key, row) for row in json.loads(rows))


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
