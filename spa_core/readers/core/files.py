"""Files as bytes and as text, whether uploaded or on disk."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from charset_normalizer import from_bytes

from ...errors import InputError, require
from .limits import MAX_FILE_BYTES, check_limit
from .questions import UnknownFormat

HEAD_BYTES = 32_768
# Left to choose among all code pages, the detector turns a lone µ or Å into another letter.
_ENCODINGS = ["utf_8", "cp1252", "latin_1"]
# These write a zero byte with every digit. The detector also sees them in a few bytes of ASCII.
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# Every run of an engine writes these, so only the folder tells them apart.
_DEFAULT_NAMES = {"colvar", "dist_vs_t", "smd"}


@dataclass(frozen=True)
class InputFile:
    """A file held in memory. `name` is only a label: nothing is ever looked up on disk by it."""

    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        require(self.name, str, "InputFile(name=...)")
        if isinstance(self.data, bytearray | memoryview):
            object.__setattr__(self, "data", bytes(self.data))
        require(self.data, bytes, "InputFile(data=...)")

    @property
    def folder(self) -> PurePosixPath:
        return PurePosixPath(self.name).parent

    @property
    def head(self) -> bytes:
        return self.data[:HEAD_BYTES]

    def load(self) -> "InputFile":
        check_limit(self.name, len(self.data), MAX_FILE_BYTES, "bytes")
        if not self.data:
            raise UnknownFormat(f"{self.name}: the file is empty. Save or copy it again.")
        return self


@dataclass(frozen=True)
class DiskFile:
    """A file that is read only when needed, so that a long list of them takes no memory."""

    name: str
    path: Path

    @property
    def folder(self) -> PurePosixPath:
        return PurePosixPath(self.path.absolute().parent.as_posix())

    @property
    def data(self) -> bytes:
        return self._read(whole=True)

    @property
    def head(self) -> bytes:
        return self._read(whole=False)

    def load(self) -> InputFile:
        return InputFile(self.name, self.data).load()

    def _read(self, *, whole: bool) -> bytes:
        try:
            if not self.path.is_file():
                raise InputError(f"{self.name}: there is no such file. Check the path.")
            check_limit(self.name, self.path.stat().st_size, MAX_FILE_BYTES, "bytes")
            with self.path.open("rb") as stream:
                return stream.read(-1 if whole else HEAD_BYTES)
        except OSError as error:
            raise InputError(
                f"{self.name}: it cannot be opened ({error.strerror}). Check its permissions."
            ) from error


File = InputFile | DiskFile
Location = str | os.PathLike[str] | File


@dataclass
class Head:
    """The start of a file, by which its format is recognised."""

    name: str
    data: bytes
    container: str = ""
    """For a zip, the kind that its members show it to be."""

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def words(self) -> str:
        """The text without its rows of numbers, which are most of it and slow to search."""
        lines = self.text.split("\n")
        return "\n".join(line for line in lines if line.lstrip()[:1] not in "0123456789+-") + "\n"


def decode(data: bytes) -> str:
    """The text of a file, with every line ending in LF or CR LF."""
    encodings = _ENCODINGS + _WIDE_ENCODINGS * (b"\0" in data[:HEAD_BYTES])
    text = str(from_bytes(data, cp_isolation=encodings, threshold=1.0).best() or "")
    text = text.replace("\u00a0", " ")
    start = text[:HEAD_BYTES]
    if "\r\r\n" in start:
        return text.replace("\r\r\n", "\n")
    return text.replace("\r", "\n") if start.count("\r") > 2 * start.count("\n") else text


def as_lines(data: bytes) -> bytes:
    """Text whose digits are ASCII and whose lines end in LF. Most files are, and are not copied."""
    start = data[:HEAD_BYTES]
    is_wide = b"\0" in start
    ends_in_cr = start.replace(b"\r\r\n", b"\n").count(b"\r") > 2 * start.count(b"\n")
    return decode(data).encode(errors="replace") if is_wide or ends_in_cr else data


def base_name(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def stem(name: str) -> str:
    """A short name. A numeric extension stays, since Nanoscope counts its curves there."""
    *folders, base = name.replace("\\", "/").split("/")
    start, _, extension = base.rpartition(".")
    short = start if start and not extension.isdigit() else base
    return f"{folders[-1]} {short}" if folders and short.lower() in _DEFAULT_NAMES else short
