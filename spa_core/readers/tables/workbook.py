"""Excel workbooks. Each sheet is read as the text table that it would be saved as."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count, islice, repeat
from operator import is_not
from typing import Any

from ...errors import InputError
from ..core.archives import Archive
from ..core.files import InputFile, stem
from ..core.limits import MAX_COLUMNS, check_limit
from ..core.questions import UnknownFormat
from ..core.raw_pull import Format, Options, RawPull, Settings
from .table import Table, text_table
from .tabular import read_tables

_EXCEL_ROWS = 1_048_576
_MAX_CELLS = 30_000_000
_CELL_TAGS = (b"<c ", b"<c>", b":c ")


def _refuse_large_sheets(archive: Archive) -> None:
    """Counted in the raw text, since parsing that many cells would take minutes."""
    for name, member in archive.members.items():
        may_be_large = "worksheets/" in name and member.file_size > 4 * _MAX_CELLS
        if may_be_large and archive.count(name, _CELL_TAGS, _MAX_CELLS) > _MAX_CELLS:
            raise _too_many_cells(archive.name)


def _too_many_cells(file: str) -> InputError:
    return InputError(
        f"{file}: a sheet is over the limit of {_MAX_CELLS:,} cells. Save it as CSV, or split it."
    )


def _filled(file: str, row: Sequence[Any]) -> Sequence[Any]:
    """A row up to its last value. Cells after that may have a colour or a border."""
    values = len(row) - row.count(None)
    if None not in row[:values]:
        width = values
    else:
        width = 1 + max(compress(count(), map(is_not, row, repeat(None))))
    check_limit(file, width, MAX_COLUMNS, "columns")
    return row[:width]


def _text(file: str, sheet: Any, rows: int | None) -> bytes:
    sheet.reset_dimensions()  # some writers misstate them
    lines, total = [], 0
    for row in islice(sheet.iter_rows(values_only=True), rows):
        cells = _filled(file, row)
        if (total := total + len(cells)) > _MAX_CELLS:
            raise _too_many_cells(file)
        texts = ("" if cell is None else re.sub(r'[\t\r\n"]', " ", str(cell)) for cell in cells)
        lines.append("\t".join(texts).rstrip("\t"))
        check_limit(file, len(lines), _EXCEL_ROWS, "rows")
    return "\n".join([*lines, ""]).encode(errors="replace")


def _sheets(file: InputFile) -> list[Any]:
    import openpyxl

    _refuse_large_sheets(Archive(file))
    book = openpyxl.load_workbook(
        io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False
    )
    return list(book.worksheets)


def sheet_texts(file: InputFile, *, rows: int) -> list[bytes]:
    """The first rows of each sheet."""
    return [_text(file.name, sheet, rows) for sheet in _sheets(file)]


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    tables: list[Table] = []
    refused: list[RawPull] = []
    for sheet in _sheets(file):
        name = f"{stem(file.name)} {sheet.title}"
        try:
            tables.append(text_table(name, file.name, _text(file.name, sheet, None)))
        except UnknownFormat:
            continue
        except InputError as refusal:
            refused.append(RawPull(name=name, refusal=refusal))
    if refused:
        return [*(read_tables(tables, options) if tables else []), *refused]
    if not tables:
        raise UnknownFormat(
            f"{file.name}: no sheet has rows of two or more numbers. "
            "Use a table of position and force."
        )
    if len(tables) == 1:
        tables = [replace(tables[0], name=stem(file.name))]
    return read_tables(tables, options)


FORMAT = Format(name="Excel", recognise=lambda head: head.container == "xlsx", read=_read)
