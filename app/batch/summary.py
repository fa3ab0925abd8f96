"""The tables about a whole run. They are streamed, so a long run needs no more memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..content.glossary import all_columns, define
from ..content.summary import SUMMARY_COLUMNS
from ..render.spreadsheets import csv_header, csv_line, units_text

COLUMNS = (*SUMMARY_COLUMNS, "instrument_id", "table")


def streamed_csv(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> Iterator[bytes]:
    yield csv_header([*columns, "units"])
    units = units_text(columns)
    for row in rows:
        yield csv_line([*map(row.get, columns), units])
        units = ""


def failures_csv(failures: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    yield csv_header(["source_file", "cause"])
    yield from map(csv_line, failures)


def columns_text() -> Iterator[bytes]:
    yield b"Columns of the tables in this folder: name, unit and meaning.\n\n"
    for name in all_columns():
        unit, meaning = define(name)
        yield f"{name:<22}{unit:<8}{meaning}\n".encode()
