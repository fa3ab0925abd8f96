"""Excel workbooks. Each sheet is read as the text table that it would be saved as."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..core.archives import Archive
from ..core.files import InputFile, stem
from ..core.limits import MAX_COLUMNS, check_limit
from ..core.pull import Format, Options, Pull, Settings
from ..core.questions import UnknownFormat
from .table import Table, text_table
from .tabular import read_tables

_EXCEL_ROWS = 1_048_576
_MAX_CELLS = 30_000_000


def _text(file: str, sheet: Any) -> bytes:
    sheet.reset_dimensions()  # some writers misstate them
    lines, count = [], 0
    for row in sheet.iter_rows(values_only=True):
        count += len(row)
        check_limit(file, count, _MAX_CELLS, "cells")
        cells = (
            "" if cell is None else re.sub(r'[\t\r\n"]', " ", str(cell))
            for cell in row[:MAX_COLUMNS]
        )
        lines.append("\t".join(cells).rstrip("\t"))
        check_limit(file, len(lines), _EXCEL_ROWS, "rows")
    return "\n".join([*lines, ""]).encode(errors="replace")


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    import openpyxl

    (file,) = files
    Archive(file)  # checks the unpacked size
    book = openpyxl.load_workbook(
        io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False
    )
    tables: list[Table] = []
    for sheet in book.worksheets:
        try:
            name = f"{stem(file.name)} {sheet.title}"
            tables.append(text_table(name, file.name, _text(file.name, sheet)))
        except UnknownFormat:
            continue
    if not tables:
        raise UnknownFormat(
            f"{file.name}: no sheet has rows of two or more numbers. "
            "Use a table of position and force."
        )
    if len(tables) == 1:
        tables = [replace(tables[0], name=stem(file.name))]
    return read_tables(tables, options)


FORMAT = Format(name="Excel", recognise=lambda head: head.container == "xlsx", read=_read)
