"""How a text table is laid out: separator, decimal mark, header and first row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError
from ..core.files import decode
from ..core.limits import MAX_HEADER_BYTES, check_shape
from ..core.quantities import is_unit
from ..core.questions import UnknownFormat
from .cells import GROUP_MARKS, Layout
from .headings import parse_heading

_SAMPLE_BYTES = 400_000
_ENDING_LINES = 300
_SEPARATORS = ("\t", ";", ",", "|", " ")
_NUMBER = re.compile(
    rf"[-+−]?(?:[1-9]\d{{0,2}}(?:[.,{GROUP_MARKS}]\d{{3}})+(?:[.,]\d+)?|\d+(?:[.,]\d+|\.)?|[.,]\d+)"
    r"(?:[eEdD][-+−]?\d+)?"
)
_MAY_BE_ROW = re.compile(r'(?![\s"]*[#@\\])\D{0,80}\d')
# As in "Hold time, s: 1.0", which may well split into as many words as there are columns.
_SETTING = re.compile(r"^[^:=]*[:=][\s\",;]+[-+]?\d[\d.,eE+-]*[\s\",;]*$")
_COMMENT_MARKS = "#@%!/ \t"


@dataclass(frozen=True, kw_only=True)
class Outline:
    layout: Layout
    skip: int
    """How many lines precede the first row of data."""
    headings: tuple[str, ...]
    """One for each column; empty strings where there is no header."""
    preamble: str


class _Sample(NamedTuple):
    rows: list[list[str]]
    shape: tuple[str, int, int]
    """The separator, and how many cells and how many numbers most rows have."""
    purity: float
    """The share of a row's cells that are numbers."""


def outline(name: str, data: bytes) -> Outline:
    lines = _first_lines(data, _SAMPLE_BYTES)
    sample = _sample(lines)
    if sample.purity < 1:  # these may be lines of a long header
        ending = _sample(decode(data[-_SAMPLE_BYTES:]).split("\n")[1:][-_ENDING_LINES:])
        if ending.purity > sample.purity and ending.shape != sample.shape:
            sample = ending
    if not sample.rows:
        raise UnknownFormat(
            f"{name}: it is in no known format and has no rows of two or more numbers. "
            "Export the curves from the instrument's software as a table of position and force."
        )
    rows, (separator, width, usual) = sample.rows, sample.shape
    check_shape(name, 0, width)
    first = _first_row(lines, separator, usual)
    if first is None or (first > len(lines) - 6 and len(data) > _SAMPLE_BYTES):
        lines = _first_lines(data, MAX_HEADER_BYTES)
        first = _first_row(lines, separator, usual)
    if first is None:
        if len(data) > MAX_HEADER_BYTES:
            raise InputError(
                f"{name}: the text above its rows is over the limit of {MAX_HEADER_BYTES:,} bytes. "
                "Shorten it."
            )
        first = len(lines) - 1
    while first and _is_flawed_row(lines[first - 1], separator, width):
        first -= 1
    headings = _headings(lines[:first], separator, width)
    if _counts_rows(lines[first : first + 5], separator):
        # R leaves the column of row numbers without a heading, and without a place for one.
        shorter = _headings(lines[:first], separator, width - 1)
        headings = ["", *shorter] if _roles(shorter) > _roles(headings) else headings
    width = max(width, len(headings))
    return Outline(
        layout=Layout(width=width, separator=separator, decimal=_decimal_mark(name, rows)),
        skip=first,
        headings=(*headings, *[""] * (width - len(headings))),
        preamble="\n".join(lines[:first]),
    )


def _first_lines(data: bytes, size: int) -> list[str]:
    end = data.rfind(b"\n", 0, size) + 1 if len(data) > size else len(data)
    return decode(data[:end]).split("\n")


def _sample(lines: list[str]) -> _Sample:
    candidates = list(filter(_MAY_BE_ROW.match, lines[:: max(1, len(lines) // 1000) | 1]))
    chosen = candidates[:: max(1, len(candidates) // 60)][-60:]
    separator = max(_SEPARATORS, key=lambda mark: _score(chosen, mark))
    rows = [cells for line in chosen if _count(cells := _split(line, separator)) >= 2]
    if not rows or 2 * len(rows) < len(chosen):
        return _Sample([], (separator, 0, 0), 0.0)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    usual = Counter(map(_count, rows)).most_common(1)[0][0]
    return _Sample(rows, (separator, width, usual), usual / width)


def _first_row(lines: list[str], separator: str, usual: int) -> int | None:
    return next((i for i, line in enumerate(lines) if _is_row(line, separator, usual)), None)


def _split(line: str, separator: str) -> list[str]:
    line = line.replace("\r", "").replace("\0", "?")[:100_000]
    if separator == " ":
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _count(cells: list[str]) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for cell in cells)


def _score(sample: list[str], separator: str) -> tuple[int, int]:
    """Lines that give numbers, less the cells with digits that this separator leaves garbled."""
    rows = [_split(line, separator) for line in sample if separator in line or separator == " "]
    rows = [cells for cells in rows if _count(cells) >= 2]
    garbled = sum(
        bool(re.match(r"[-+]?\d.*[;,|\s]", cell)) and not _NUMBER.fullmatch(cell)
        for cells in rows
        for cell in cells
    )
    return round(10 * len(rows) / max(len(sample), 1)), -garbled


def _is_row(line: str, separator: str, usual: int) -> bool:
    if line.lstrip().startswith(tuple(_COMMENT_MARKS)) or _SETTING.search(line):
        return False
    cells = _split(line, separator)
    return _count(cells) >= usual and not _is_numbered_header(cells) and len(cells) < 2 * usual + 8


def _is_flawed_row(line: str, separator: str, width: int) -> bool:
    """A row with a bad cell must be reported as one, not taken for a heading."""
    cells = _split(line, separator)
    if len(cells) != width or not _count(cells) or _is_numbered_header(cells):
        return False
    words = [cell for cell in cells if re.search(r"[^\W\d]{3}", cell)]
    return len(words) <= 1 and not line.startswith(("# ", "@")) and not any(map(is_unit, cells))


def _is_numbered_header(cells: list[str]) -> bool:
    return cells == [str(index) for index in range(len(cells))]


def _decimal_mark(name: str, rows: list[list[str]]) -> str:
    numbers = [cell for cells in rows for cell in cells if _NUMBER.fullmatch(cell)]
    marked = [(cell, found[1]) for cell in numbers if (found := re.search(r"([.,])[^.,]*$", cell))]
    votes = Counter(
        mark
        for cell, mark in marked
        if not re.fullmatch(rf"[-+−]?[1-9]\d?\d?([{mark}]\d\d\d)+", cell)
    )
    if votes:
        return votes.most_common(1)[0][0]
    if doubtful := [cell for cell, mark in marked if mark == ","]:
        raise InputError(
            f"{name}: the comma in {doubtful[0]} may mark decimals or thousands. "
            "Save the table with decimal points and without thousands separators."
        )
    return "."


def _headings(lines: list[str], separator: str, width: int) -> list[str]:
    """The line above the data that best names its columns, joined with any line of units."""
    above = [line.lstrip(_COMMENT_MARKS.strip()) for line in lines if re.search(r"\w", line)][-6:]
    above = [line for line in above if not _SETTING.search(line)]
    rows = [cells for line in above if (cells := _heading_cells(line, separator, width))]
    if not rows:
        return []

    def merit(index: int) -> tuple[int, bool, int]:
        return _roles(rows[index]), not _is_unit_row(rows[index]), index

    best = max(range(len(rows)), key=merit)
    for units in rows[best + 1 :]:
        if _is_unit_row(units):
            units = [unit.strip("()[]") for unit in units] + [""] * len(rows[best])
            return [f"{a} ({b})" if b else a for a, b in zip(rows[best], units, strict=False)]
    return rows[best]


def _roles(cells: list[str]) -> int:
    return sum(parse_heading(cell).role is not None for cell in cells[:50])


def _counts_rows(lines: list[str], separator: str) -> bool:
    firsts = "".join("".join(_split(line, separator)[:1]) for line in lines)
    return firsts in ("01234", "12345")


def _is_unit_row(cells: list[str]) -> bool:
    return 2 * sum(is_unit(cell.strip("()[]")) for cell in cells) > len([c for c in cells if c])


def _heading_cells(line: str, separator: str, width: int) -> list[str]:
    line = re.sub(r"(?i)^\s*(columns|fields|units)\s*[:=]\s*", "", line)
    if separator != " " and len(cells := _split(line, separator)) >= width:
        return cells if _roles(cells) or len(cells) == width else []
    ways = [_split(line, mark) for mark in _SEPARATORS]
    ways += [re.split(r"\s{2,}", line.strip()), re.split(r"(?<=\S)\s++(?![(\[])", line.strip())]
    return next((cells for cells in ways if len(cells) == width), [])
