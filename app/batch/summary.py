"""The tables about a whole run. They are streamed, so a long run needs no more memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from ..content.tables.glossary import all_columns, define
from ..content.tables.summary import SUMMARY_COLUMNS
from ..render.spreadsheets import csv_parts, units_text

COLUMNS = (*SUMMARY_COLUMNS, "instrument_id", "table")


def streamed_csv(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> Iterator[bytes]:
    units = chain([units_text(columns)], repeat(""))
    return csv_parts([*columns, "units"], ([*map(row.get, columns), next(units)] for row in rows))


def failures_csv(failures: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    return csv_parts(["source_file", "cause"], failures)


def columns_text() -> Iterator[bytes]:
    yield b"Columns of the tables in this folder: name, unit and meaning.\n\n"
    for name in all_columns():
        unit, meaning = define(name)
        yield f"{name:<22}{unit:<8}{meaning}\n".encode()
