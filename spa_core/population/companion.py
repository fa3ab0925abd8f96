"""A second series recorded with a pull, such as its RMSD."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import InputError, require
from ..readers.core.clock import surviving_rows
from ..readers.core.files import DiskFile, InputFile, Location, decode, stem
from ..readers.core.quantities import UNITS
from ..readers.core.questions import UnknownFormat
from ..readers.md.series import parse_series
from ..readers.tables.headings import parse_heading
from ..readers.tables.table import Table, text_table
from ..trace import Trace


@dataclass(frozen=True, kw_only=True, eq=False)
class Companion:
    label: str
    """What the values are, with their unit, as the file words it."""
    values: Floats = field(repr=False)
    time: Floats = field(repr=False)
    timed: bool
    """`time` is in s on the pull's clock. Otherwise the rows are taken to span the whole pull."""

    def along(self, trace: Trace) -> tuple[Floats, Floats]:
        """The stage position and the value of each row that falls within the pull."""
        start, stop = require(trace, Trace, "along").time[[0, -1]]
        time = self.time if self.timed else np.interp(self.time, self.time[[0, -1]], (start, stop))
        inside = (time >= start - trace.time_step) & (time <= stop + trace.time_step)
        if inside.sum() < 2:
            raise InputError(
                f"{trace.name}: the series runs from {time[0]:.4g} to {time[-1]:.4g} s and the "
                f"pull from {start:.4g} to {stop:.4g} s. Check the unit of its time column."
            )
        return np.interp(time[inside], trace.time, trace.stage), self.values[inside]


def read_companion(path: Location) -> Companion:
    """Read an xvg file or a text table: a time, a frame number or both, then the value."""
    if not isinstance(path, str | os.PathLike | InputFile | DiskFile):
        raise InputError("That is not a file. Give a path, or InputFile(name, data).")
    file = path if isinstance(path, InputFile | DiskFile) else DiskFile(str(path), Path(path))
    text = decode(file.load().data)
    unusable = InputError(
        f"{file.name}: it is no table of a series. Put a rising time or frame number in the first "
        "column, and the value in the second."
    )
    axes = dict(re.findall(r'(?m)^@\s*([xy])axis\s+label\s+"(.*)"', text))
    if axes:
        columns = list(parse_series(file.name, text).columns)
        headings = [axes.get("x", ""), axes.get("y", "")]
    else:
        try:
            table = text_table(stem(file.name), file.name, text.encode())
        except UnknownFormat as error:
            raise unusable from error
        order = _clock_and_value(table)
        columns, headings = [table.columns[i] for i in order], [table.headings[i] for i in order]
    whole = np.isfinite(columns[:2]).all(axis=0)
    if len(columns) < 2 or whole.sum() < 2 or (np.diff(columns[0][whole]) > 0).mean() < 0.9:
        raise unusable
    time, values = columns[0][whole], columns[1][whole]
    kept = surviving_rows(time)
    unit = _time_unit(headings[0])
    return Companion(
        label=headings[1].strip()[:80] or "Companion series",
        values=values[kept],
        time=time[kept] * (unit or 1.0),
        timed=unit is not None,
    )


def _clock_and_value(table: Table) -> list[int]:
    """Tools write a frame number, a time or both before the value."""
    indices = range(len(table.columns))
    clock = next((i for i in indices if _time_unit(table.headings[i])), 0)
    others = [i for i in indices if i != clock]
    values = [i for i in others if not _counts_rows(table.headings[i], table.columns[i])]
    return [clock, *(values or others[-1:])][:2]


def _counts_rows(heading: str, column: Floats) -> bool:
    named, steps = parse_heading(heading), np.diff(column)
    is_even = steps.size > 1 and np.ptp(steps) < 0.01 * steps.min()
    return bool(named.role == "time" or named.words in ("frame", "step", "index") or is_even)


def _time_unit(heading: str) -> float | None:
    """In s."""
    return UNITS["time"].get(parse_heading(heading).unit or "")
