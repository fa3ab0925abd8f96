"""Every format, in the order in which they are tried."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from .afm import igor, jpk, jpk_text, jpk_thermal, nanoscope, nanoscope_text, nanosurf
from .core.archives import ZIP_MAGIC, Archive, Expansion, starts_as_jpk
from .core.files import File, Head, InputFile
from .core.limits import MAX_UNPACKED_BYTES
from .core.questions import UnknownFormat
from .core.raw_pull import Format, Options, RawPull, Settings
from .md import amber, colvars, gromacs, lammps, namd, plumed
from .md.by_products import is_engine_file
from .md.inputs.recognition import settings_kind
from .tables import delimited, hdf5, numpy_files, tdms, workbook


def _explain_archive(
    files: Sequence[InputFile], settings: Settings, options: Options
) -> list[RawPull]:
    """A plain zip is still whole only if unpacking it failed; doing so again raises the reason."""
    Expansion(MAX_UNPACKED_BYTES).unpack(files[0])
    raise InputError(f"{files[0].name}: the archive cannot be unpacked here. Unpack it first.")


def _refuse_document(
    files: Sequence[InputFile], settings: Settings, options: Options
) -> list[RawPull]:
    raise UnknownFormat(
        f"{files[0].name}: it is an office document, not a recording. If it holds a table, save "
        "that as CSV or .xlsx."
    )


_DOCUMENT = Format(
    name="document", recognise=lambda head: head.container == "document", read=_refuse_document
)
_ARCHIVE = Format(name="zip", recognise=lambda head: bool(head.container), read=_explain_archive)
# Binary formats come first, so that they are never decoded as text.
_FORMATS = (
    nanoscope.FORMAT,
    nanosurf.FORMAT,
    jpk.FORMAT,
    workbook.FORMAT,
    numpy_files.FORMAT,
    _DOCUMENT,
    _ARCHIVE,
    hdf5.FORMAT,
    tdms.FORMAT,
    igor.FORMAT,
    nanoscope_text.FORMAT,
    jpk_text.FORMAT,
    jpk_thermal.FORMAT,
    lammps.LOG_FORMAT,
    lammps.FORMAT,
    plumed.FORMAT,
    colvars.FORMAT,
    gromacs.FORMAT,
    namd.FORMAT,
    amber.SMD_FORMAT,
    amber.JAR_FORMAT,
)


@dataclass(frozen=True, eq=False)
class Known:
    """A file and what it is: data in some format, settings of some kind, both or neither."""

    file: File
    format: Format | None
    settings_kind: str | None = None


def identify(file: File) -> Known:
    try:
        head = Head(file.name, file.head)
        if head.data.startswith(ZIP_MAGIC):
            head.container = "jpk" if starts_as_jpk(head.data) else Archive(file.load()).kind
    except InputError:  # said again when the file is read
        return Known(file, _ARCHIVE)
    for candidate in _FORMATS:
        if candidate.recognise(head):
            return Known(file, candidate, candidate.doubles_as)
    kind = None if is_engine_file(file.name) else settings_kind(head)
    return Known(file, None if kind or is_engine_file(file.name) else delimited.FORMAT, kind)
