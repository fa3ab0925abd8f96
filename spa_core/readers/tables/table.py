"""Columns of numbers from any kind of file, before anything is known of their meaning."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Floats
from ..core.constants import stated_constants
from ..core.files import as_lines
from ..core.questions import Preview
from ..core.raw_pull import Constants
from .layout import outline
from .rows import parse_rows

PREVIEW_ROWS = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    name: str
    """For the traces made from it."""
    file: str
    """For messages."""
    headings: Sequence[str]
    columns: Sequence[Floats]
    stated: Constants = field(default_factory=Constants)
    preamble: str = ""
    """Any text that came with the numbers."""
    known: Mapping[str, Any] | None = None
    """A mapping that the format implies, in place of what the headings say."""
    remedy: str = 'Give a column mapping, as in {"force": {"column": 2, "unit": "nN"}}.'
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    place: Callable[[int], str] = field(default=lambda row: f"row {row + 1}")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The headings, made unique."""
        seen: Counter[str] = Counter()
        names = []
        for index, heading in enumerate(self.headings):
            name = heading or f"column {index + 1}"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
        return tuple(names)

    @property
    def shape_key(self) -> str:
        return hashlib.sha256(repr(self.names).encode()).hexdigest()[:16]

    def preview(self) -> Preview:
        rows = self.columns[0].size
        stride = -(-rows // PREVIEW_ROWS)
        return Preview(
            names=self.names,
            first=np.column_stack([column[:8] for column in self.columns]),
            values=np.column_stack([column[::stride] for column in self.columns]),
            rows=rows,
        )


def text_table(name: str, file: str, data: bytes) -> Table:
    data = as_lines(data)
    shape = outline(file, data)
    rows = parse_rows(file, data, shape.layout, shape.skip)
    return Table(
        name=name,
        file=file,
        headings=shape.headings,
        columns=list(rows.columns),
        stated=stated_constants(
            shape.preamble + _steady_columns(shape.headings, rows.columns),
            decimal=shape.layout.decimal,
        ),
        preamble=shape.preamble,
        notes=rows.notes,
        place=rows.place,
    )


def _steady_columns(headings: Sequence[str], columns: Floats) -> str:
    """Tidy tables repeat a constant in every row. It is read as if it stood above the table."""
    return "".join(
        f"\n{heading}={column[0]:.9e}"
        for heading, column in zip(headings, columns, strict=True)
        if column.size > 1 and column[0] == column[-1] and (column == column[0]).all()
    )
