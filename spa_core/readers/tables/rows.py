"""Rows of numbers in text, parsed by pandas a block at a time."""

import io
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ..core.limits import check_shape

if TYPE_CHECKING:
    import pandas as pd

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Small enough that a stray word sends little of a large file down the slow path.
_BLOCK_CHARACTERS = 1_500_000
# Spreadsheets start their error values with "#" too.
_COMMENT = re.compile(r"[#@](?!N/A|[A-Z/0]+[!?])[^\n]*")
GROUP_MARKS = "'’ \u00a0\u202f"
_NO_VALUE = r"(?i)[-+]?(nan|inf\w*|n/?a|null|none|#.*|\*+)"


@dataclass(frozen=True, kw_only=True)
class Layout:
    width: int
    separator: str = " "
    """A space stands for any run of blanks."""
    decimal: str = "."


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    columns: Floats
    """Columns × rows; NaN where a cell is not a number."""
    skipped: Ints
    """For each line without data, how many rows came before it."""
    notes: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        return f"line {row + 1 + np.searchsorted(self.skipped, row, side='right')}"


def parse_rows(name: str, text: str, layout: Layout, start: int = 0, lines_before: int = 0) -> Rows:
    """The rows from offset `start`. Blank lines, comments and lines of words are passed over."""
    refuse_zero_bytes(name, text, lines_before)
    end, notes = _end_of_whole_rows(text, layout)
    rows = 0
    capacity = text.count("\n", start, end) + 1
    check_shape(name, capacity - 1, layout.width)
    if capacity * layout.width > 10 * len(text) + 1_000_000:
        raise InputError(f"{name}: nearly all of its cells are empty. Remove the empty rows.")
    columns = np.empty((layout.width, capacity))
    skipped = [np.zeros(lines_before + text.count("\n", 0, start), np.int64)]

    def parse(span: tuple[int, int]) -> tuple[list[Floats], Bools]:
        return _parse_block(name, text, span, layout, lines_before)

    for values, empty in _in_parallel(parse, _spans(text, start, end)):
        gaps = np.flatnonzero(empty)
        skipped.append(rows + gaps - np.arange(gaps.size))
        count = empty.size - gaps.size
        for column, part in zip(columns, values, strict=True):
            column[rows : rows + count] = part[~empty] if gaps.size else part
        rows += count
    return Rows(columns=columns[:, :rows], skipped=np.concatenate(skipped), notes=notes)


def refuse_zero_bytes(name: str, text: str, lines_before: int = 0) -> None:
    if (damage := text.find("\0")) >= 0:
        line = lines_before + text.count("\n", 0, damage) + 1
        raise InputError(f"{name}: line {line} holds zero bytes: it is damaged. Copy it again.")


def _spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    edges = [start]
    while edges[-1] < end:
        edges.append(text.find("\n", edges[-1] + _BLOCK_CHARACTERS, end) + 1 or end)
    return list(pairwise(edges))


def _in_parallel(job: Callable[[_Task], _Result], tasks: list[_Task]) -> Iterator[_Result]:
    if len(tasks) < 2:
        yield from map(job, tasks)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield from pool.map(job, tasks)


def _end_of_whole_rows(text: str, layout: Layout) -> tuple[int, tuple[str, ...]]:
    """Leave out a last line that stops inside a number: -2.3 may be the start of -2.3e-11."""
    *before, last = text[-20_000:].split("\n")[-12:]

    def shape(line: str) -> tuple[int, int, int, bool]:
        """The cells; and of the last one its decimals, its digits and whether it has a power."""
        cells = line.strip().split(layout.separator.strip() or None)
        tail = re.search(r"[.,eE].*", cells[-1])
        digits = re.sub(r"\D", "", cells[-1]).lstrip("0")
        return len(cells), len(tail[0]) if tail else 0, len(digits), "e" in cells[-1].lower()

    shapes = [shape(line) for line in before if re.match(r"\s*[-+]?\d", line)]
    if len(shapes) < 3 or not re.match(r"\s*[-+\d]", last):
        return len(text), ()
    widths, tails, digits, powers = zip(*shapes, strict=True)
    width, tail, digit_count, power = shape(last)
    shorter = tail < tails[0] if min(tails) == max(tails) else digit_count < min(digits) - 1
    if width < min(widths) or shorter or (all(powers) and not power):
        return len(text) - len(last), ("The last line is cut short and was left out.",)
    return len(text), ()


def _parse_block(
    name: str, text: str, span: tuple[int, int], layout: Layout, lines_before: int
) -> tuple[list[Floats], Bools]:
    import pandas as pd

    block = text[slice(*span)]
    if "#" in block or "@" in block:
        block = _COMMENT.sub("", block)
    # A first row of full width fixes the number of columns, with one spare to catch overflow.
    ruler = layout.separator.join("0" * (layout.width + 1)) + "\n"
    try:
        frame = pd.read_csv(
            io.BytesIO((ruler + block).encode(errors="replace")),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            header=None,
            low_memory=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
        ).iloc[1:]
    except pd.errors.ParserError as error:
        found = re.search(r"(?:line|row) (\d+)", str(error))
        line = lines_before + text.count("\n", 0, span[0])
        where = f"line {line + int(found[1]) - 1}" if found else "a line"
        raise InputError(
            f"{name}: {where} does not split into {layout.width} columns like the others. "
            "Mend or remove it."
        ) from error
    values, empty = [], np.ones(len(frame), bool)
    for _, cells in frame.items():
        numbers, filled = _numbers(cells, layout.decimal)
        values.append(numbers)
        empty &= ~filled
    misaligned = ~np.isnan(values.pop())
    if layout.separator == " ":  # nothing tells which cell of a short line is the missing one
        misaligned |= frame[layout.width - 1].isna().to_numpy()
    if (misaligned & ~empty).any():
        values = [np.where(misaligned, np.nan, column) for column in values]
    return values, empty


def _numbers(cells: "pd.Series", decimal: str) -> tuple[Floats, Bools]:
    """The column as numbers, and which of its cells are meant as data."""
    import pandas as pd

    if cells.dtype.kind in "fiu":
        numbers = cells.to_numpy(np.float64)
        return numbers, ~np.isnan(numbers)
    # A column of labels has few distinct cells, and each is looked at once.
    codes, distinct = pd.factorize(cells.fillna(""))
    words = pd.Series(distinct).astype(str).str.strip().str.replace("−", "-")
    group = f"[{'.' if decimal == ',' else ','}{GROUP_MARKS}]"
    grouped = words.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+([{decimal}]\d*)?")
    words = words.mask(grouped, words.str.replace(group, "", regex=True))
    words = words.str.replace(decimal, ".").str.replace(r"(?<=\d)[dD](?=[-+]\d)", "e", regex=True)
    numbers = pd.to_numeric(words, errors="coerce").to_numpy(np.float64)
    filled = ~np.isnan(numbers) | words.str.fullmatch(_NO_VALUE).to_numpy(bool)
    return numbers[codes], filled[codes]
