"""Rows of numbers in text, parsed by pandas a block at a time."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from .limits import check_shape

if TYPE_CHECKING:
    import pandas as pd

# Small enough that a stray word sends little of a large file down the slow path.
_BLOCK_CHARACTERS = 4_000_000
# Spreadsheets start their error values with "#" too.
_COMMENT = re.compile(r"[#@](?!N/A|[A-Z/0]+[!?])[^\n]*")
GROUP_MARKS = "'’ \u202f"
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
    if (damage := text.find("\0", start)) >= 0:
        line = lines_before + text.count("\n", 0, damage) + 1
        raise InputError(f"{name}: line {line} holds zero bytes: it is damaged. Copy it again.")
    end, notes = _end_of_whole_rows(text, layout)
    line, rows = lines_before + text.count("\n", 0, start), 0
    capacity = text.count("\n", start, end) + 1
    check_shape(name, capacity - 1, layout.width)
    if capacity * layout.width > 10 * len(text) + 1_000_000:
        raise InputError(f"{name}: nearly all of its cells are empty. Remove the empty rows.")
    columns = np.empty((layout.width, capacity))
    skipped = [np.zeros(line, np.int64)]
    for block in _blocks(text, start, end):
        values, empty = _parse_block(name, block, layout, line)
        line += empty.size
        gaps = np.flatnonzero(empty)
        skipped.append(rows + gaps - np.arange(gaps.size))
        count = empty.size - gaps.size
        for column, part in zip(columns, values, strict=True):
            column[rows : rows + count] = part[~empty] if gaps.size else part
        rows += count
    return Rows(columns=columns[:, :rows], skipped=np.concatenate(skipped), notes=notes)


def _blocks(text: str, start: int, end: int) -> Iterator[str]:
    while start < end:
        stop = text.find("\n", start + _BLOCK_CHARACTERS, end) + 1 or end
        block = text[start:stop]
        yield _COMMENT.sub("", block) if "#" in block or "@" in block else block
        start = stop


def _end_of_whole_rows(text: str, layout: Layout) -> tuple[int, tuple[str, ...]]:
    """Leave out a last line that stops inside a number: -2.3 may be the start of -2.3e-11."""
    *before, last = text[-20_000:].split("\n")[-12:]

    def shape(line: str) -> tuple[int, int]:
        cells = line.strip().split(layout.separator.strip() or None) or [""]
        tail = re.search(r"[.,eE].*", cells[-1])
        return len(cells), len(tail[0]) if tail else 0

    shapes = [shape(line) for line in before if re.match(r"\s*[-+]?\d", line)]
    if not shapes or not re.match(r"\s*[-+\d]", last):
        return len(text), ()
    widths, tails = zip(*shapes, strict=True)
    width, tail = shape(last)
    lost_exponent = "e" not in last[-6:].lower() and all("e" in x[-7:].lower() for x in before)
    if width < min(widths) or tail < min(tails) == max(tails) or lost_exponent:
        return len(text) - len(last), ("The last line is cut short and was left out.",)
    return len(text), ()


def _parse_block(name: str, block: str, layout: Layout, line: int) -> tuple[list[Floats], Bools]:
    import pandas as pd

    # A first row of full width fixes the number of columns, with one spare to catch overflow.
    ruler = layout.separator.join("0" * (layout.width + 1)) + "\n"
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_csv(
                io.BytesIO((ruler + block).encode(errors="replace")),
                sep=r"\s+" if layout.separator == " " else layout.separator,
                decimal=layout.decimal,
                header=None,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
            ).iloc[1:]
    except pd.errors.ParserError as error:
        found = re.search(r"(?:line|row) (\d+)", str(error))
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
    words = cells.fillna("").astype(str).str.strip().str.replace("−", "-")
    group = f"[{'.' if decimal == ',' else ','}{GROUP_MARKS}]"
    grouped = words.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+([{decimal}]\d*)?")
    words = words.mask(grouped, words.str.replace(group, "", regex=True))
    words = words.str.replace(decimal, ".").str.replace(r"(?<=\d)[dD](?=[-+]\d)", "e", regex=True)
    numbers = pd.to_numeric(words, errors="coerce").to_numpy(np.float64)
    return numbers, ~np.isnan(numbers) | words.str.fullmatch(_NO_VALUE).to_numpy(bool)
