"""Tables as CSV and as workbooks."""

import codecs
import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any

from ..content.tables.glossary import define
from ..content.tables.sheet import Sheet
from ..project.safe_text import printable

# openpyxl takes about ten seconds for this many.
MOST_CELLS = 1_000_000
# Where semicolons separate cells, a spreadsheet also starts a new cell after one.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@])""")


def units_text(columns: Iterable[str]) -> str:
    by_unit = defaultdict(list)
    for column in columns:
        by_unit[define(column)[0]].append(column)
    return " | ".join(f"{unit}: {' '.join(names)}" for unit, names in by_unit.items() if unit)


def csv_parts(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> Iterator[bytes]:
    """A CSV in pieces. It opens with the mark that makes Excel read UTF-8."""
    cells = (map(_csv_cell, row) for row in chain([header], rows))
    yield codecs.BOM_UTF8
    while block := list(islice(cells, 100)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(block)
        yield text.getvalue().encode()


def _csv_cell(value: Any) -> Any:
    return _guarded(value) if isinstance(value, str) else None if value != value else value


@lru_cache(maxsize=256)
def _guarded(text: str) -> str:
    return _FORMULA.sub(r"\1'", printable(text))


def to_csv(sheet: Sheet) -> bytes:
    """One header line and plain rows, with every digit."""
    about = {name: value for name, value in sheet.about.items() if name not in sheet.columns}
    about["units"] = units_text([*sheet.columns, *about])
    first = tuple(about.values())
    endings = chain([first], repeat((None,) * len(first) if sheet.long else first))
    return b"".join(csv_parts([*sheet.columns, *about], map(tuple.__add__, sheet.rows(), endings)))


def to_xlsx(sheets: Sequence[Sheet]) -> bytes:
    """A worksheet for each table, then "About" with the provenance and "Columns" with the units."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    about: dict[tuple[str, str], tuple[Any, list[str]]] = {}
    for sheet in sheets:
        rows: Iterable[Iterable[Any]] = chain([sheet.columns], sheet.rows())
        if len(sheet) * len(sheet.columns) > MOST_CELLS:
            rows = [[f"This table has {len(sheet):,} rows, too many for a workbook. Use its CSV."]]
        _add_worksheet(book, sheet.name, rows, [max(len(name) + 2, 12) for name in sheet.columns])
        for name, value in sheet.about.items():
            about.setdefault((name, repr(value)), (value, []))[1].append(sheet.name)
    facts = [
        (name, value, define(name)[0], ", ".join(tables))
        for (name, _), (value, tables) in about.items()
    ]
    _add_worksheet(book, "About", [("name", "value", "unit", "tables"), *facts], [22, 90, 10, 40])
    names = dict.fromkeys(name for sheet in sheets for name in (*sheet.columns, *sheet.about))
    meanings = [("column", "unit", "meaning"), *((name, *define(name)) for name in names)]
    _add_worksheet(book, "Columns", meanings, [22, 10, 90])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _add_worksheet(book: Any, title: str, rows: Iterable[Iterable[Any]], widths: list[int]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    worksheet = book.create_sheet(title)
    worksheet.freeze_panes = "A2"
    for index, width in enumerate(widths, start=1):
        worksheet.column_dimensions[get_column_letter(index)].width = width

    def cell(value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            value = "" if math.isnan(value) else str(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(worksheet, printable(value))
        # openpyxl takes a leading = for a formula, and #N/A for an error.
        text.data_type = "s"
        return text if value else None

    for row in rows:
        worksheet.append([cell(value) for value in row])
