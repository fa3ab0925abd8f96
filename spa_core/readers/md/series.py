"""The rows of numbers that MD engines write, across restarts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.build import check_length
from ..core.clock import new_starts, surviving_rows
from ..core.files import stem
from ..core.raw_pull import Constants
from ..tables.cells import Layout
from ..tables.rows import parse_rows
from ..tables.table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class OutputSeries:
    columns: Floats
    """Columns × rows; the first is the time or the step."""
    place: Callable[[int], str]
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def parse_series(name: str, text: str) -> OutputSeries:
    first = re.search(r"(?m)^[ \t]*[-+]?\d[^#\n]*", text)
    if not first:
        raise InputError(f"{name}: it has no rows of numbers. Check that the run wrote output.")
    layout, skip = Layout(width=len(first[0].split())), text.count("\n", 0, first.start())
    rows = parse_rows(name, text.encode(), layout, skip)
    whole = np.logical_and.reduce(np.isfinite(rows.columns))
    time = rows.columns[0]
    for row in np.flatnonzero(~whole[:-1]).tolist():
        # A run that was killed leaves half a line, which its restart then writes again.
        if not (row and time[row + 1] <= time[row - 1]):
            raise InputError(
                f"{name}: {rows.place(row)} is incomplete or holds something other than numbers. "
                "Mend it, or keep only the part before it."
            )
    kept = np.flatnonzero(whole)
    if not kept.size:
        check_length(name, 0)
    return OutputSeries(
        columns=rows.columns[:, kept], place=lambda row: rows.place(kept[row]), notes=rows.notes
    )


def named_series(name: str, text: str, header: str) -> OutputSeries:
    """Rows under a header line, which a restart repeats. The pattern captures the names."""
    headers = {tuple(names.split()) for names in re.findall(header, text)}
    # A vector has one name; it cannot be a pulled distance, so a zero keeps its place.
    series = parse_series(name, re.sub(r"\( [-+.,\deE ]*\)", "0", text))
    if len(headers) != 1 or len(names := headers.pop()) != len(series.columns):
        raise InputError(
            f"{name}: its rows do not all match one header of plain numbers. "
            "Keep only the part with the pull."
        )
    return replace(series, names=names)


def join_parts(name: str, parts: Sequence[OutputSeries]) -> OutputSeries:
    """One run from its parts, without the rows that a restart repeated."""
    parts = sorted(parts, key=lambda part: part.columns[0, 0])
    if len({(len(part.columns), part.names) for part in parts}) > 1:
        raise InputError(f"{name}: the parts of this run differ in their columns. Open each alone.")
    columns = np.concatenate([part.columns for part in parts], axis=1)
    time = columns[0]
    if new_starts(time):
        raise InputError(
            f"{name}: its clock starts again from the beginning, so it holds several runs. "
            "Keep each run in a file of its own."
        )
    kept = np.flatnonzero(surviving_rows(time))
    starts = np.cumsum([0, *(part.columns.shape[1] for part in parts)])
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    if kept.size < time.size or len(parts) > 1:
        notes += ("The run was restarted; its parts were joined.",)

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, kept[row], side="right")) - 1
        where = parts[part].place(kept[row] - starts[part])
        return f"{where} of part {part + 1}" if len(parts) > 1 else where

    check_length(name, kept.size)
    return OutputSeries(columns=columns[:, kept], place=place, names=parts[0].names, notes=notes)


def series_table(file: str, series: OutputSeries) -> Table:
    """For output whose columns or units the user has to name."""
    return Table(
        name=stem(file),
        file=file,
        headings=series.names,
        columns=list(series.columns),
        stated=Constants(origin="simulation"),
        notes=series.notes,
        place=series.place,
    )
