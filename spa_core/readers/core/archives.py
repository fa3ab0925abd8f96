"""Folders and zip archives. Nothing is ever unpacked to disk."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import InputError
from .files import DiskFile, File, InputFile, Location
from .limits import MAX_FILE_BYTES, MAX_FILES, MAX_UNPACKED_BYTES, check_limit

ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_MAX_DEPTH = 3
# A JPK map has some twenty members for each of its curves.
_MAX_MEMBERS = 25 * MAX_FILES
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
# Of Microsoft Office, of OpenDocument, and of Apple's Pages, Numbers and Keynote.
_DOCUMENT_MARKS = {"[Content_Types].xml", "META-INF/manifest.xml", "Index/Document.iwa"}
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
    OverflowError,
)


class Archive:
    """A zip whose members are read within the limits."""

    def __init__(self, file: InputFile) -> None:
        self.name = file.name
        check_limit(self.name, file.data.count(b"PK\x01\x02"), _MAX_MEMBERS, "members")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(file.data))
        except _ZIP_ERRORS as error:
            raise self._damaged() from error
        members = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        self.members = {member.filename: member for member in members}
        self.size = sum(member.file_size for member in members)
        check_limit(self.name, self.size, MAX_UNPACKED_BYTES, "bytes when unpacked")
        for member in members:
            check_limit(self.name, member.file_size, MAX_FILE_BYTES, "bytes in one member")
            if member.flag_bits & 1:
                raise InputError(f"{self.name}: the archive has a password. Unpack it first.")
            # Only for these two does zipfile bound what one read may expand to.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{self.name}: its compression is not deflate. Unpack it first.")

    @property
    def kind(self) -> str:
        """The formats that are zips themselves: "jpk", "xlsx", "npz" or "document"; else "zip"."""
        if "header.properties" in self.members:
            return "jpk"
        if "xl/workbook.xml" in self.members:
            return "xlsx"
        if self.members.keys() & _DOCUMENT_MARKS:
            return "document"
        arrays = self.members and all(name.endswith(".npy") for name in self.members)
        return "npz" if arrays and not self.name.lower().endswith(".zip") else "zip"

    def read(self, name: str) -> bytes:
        try:
            member = self.members[name]
            with self._zip.open(member) as stream:
                # The size that was checked, even if the stream holds more; the CRC then fails.
                return stream.read(member.file_size + 1)
        except (KeyError, *_ZIP_ERRORS) as error:
            raise self._damaged() from error

    def count(self, name: str, marks: Iterable[bytes], most: int) -> int:
        """About how often these occur in a member. Counting stops once it has passed `most`."""
        found = 0
        try:
            with self._zip.open(self.members[name]) as stream:
                while found <= most and (block := stream.read(1 << 20)):
                    found += sum(map(block.count, marks))
        except _ZIP_ERRORS as error:
            raise self._damaged() from error
        return found

    def _damaged(self) -> InputError:
        return InputError(f"{self.name}: the archive is cut short or damaged. Copy it again.")


class Expansion:
    """Replaces folders and zips by their files, within one allowance for all of them."""

    def __init__(self, max_unpacked_bytes: int) -> None:
        self._allowance = max_unpacked_bytes
        self._unpacked = 0

    def files(self, locations: Iterable[Location]) -> list[File]:
        found: list[File] = []
        for location in locations:
            for file in _walk(location):
                found += self._open(file)
                check_limit(file.name, len(found), MAX_FILES, "files")
        return found

    def _open(self, file: File) -> list[File]:
        """A zip that cannot be unpacked stays whole; reading it then gives the reason."""
        try:
            return self.unpack(file)
        except _OverAllowance:
            raise
        except InputError:
            return [file]

    def unpack(self, file: File, depth: int = 1) -> list[File]:
        if not (head := file.head).startswith(ZIP_MAGIC) or starts_as_jpk(head):
            return [file]
        archive = Archive(file.load())
        if archive.kind != "zip":
            return [file]
        if depth > _MAX_DEPTH:
            raise InputError(f"{file.name}: the archives are nested too deeply. Unpack them first.")
        check_limit(file.name, len(archive.members), MAX_FILES, "files")
        self._unpacked += archive.size
        if self._unpacked > self._allowance:
            raise _OverAllowance(
                f"{file.name}: the archives unpack to more than the limit of "
                f"{self._allowance:,} bytes. Open fewer at a time."
            )
        found: list[File] = []
        for name in sorted(archive.members):
            parts = [part for part in name.replace("\\", "/").split("/") if part.strip(".")]
            if parts and not any(map(is_clutter, parts)):
                member = InputFile("/".join([file.name, *parts]), archive.read(name))
                found += self.unpack(member, depth + 1)
                check_limit(file.name, len(found), MAX_FILES, "files")
        if not found:
            raise InputError(f"{file.name}: the archive holds no files. Pack it again.")
        return found


class _OverAllowance(InputError):
    pass


def starts_as_jpk(head: bytes) -> bool:
    """JPK writes its header first, which spares listing a map's thousands of members."""
    return head[26:28] == b"\x11\0" and head[30:47] == b"header.properties"


def is_clutter(name: str) -> bool:
    backup = name.startswith("#") and name.endswith("#")  # GROMACS keeps overwritten files so
    return backup or name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _walk(location: Location) -> Iterator[File]:
    if isinstance(location, InputFile | DiskFile):
        yield location
        return
    if not isinstance(location, str | os.PathLike):
        raise InputError(
            "That is not a file's path. Give a path, a list of paths, or InputFile(name, data)."
        )
    root = Path(os.path.expanduser(location))
    if not os.path.isdir(root):
        yield DiskFile(root.name, root)
        return
    found: list[File] = []
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = [Path(folder, name) for name in sorted(names) if not is_clutter(name)]
        found += [DiskFile(path.relative_to(root).as_posix(), path) for path in paths]
        check_limit(root.name, len(found), MAX_FILES, "files")
    yield from found
