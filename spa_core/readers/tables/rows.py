"""Rows of numbers in text, parsed from its bytes a block at a time."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from ...arrays import Floats, Ints
from ...errors import InputError
from ...threads import in_parallel
from ..core.files import decode
from ..core.limits import check_shape
from .cells import Layout, parse_cells

# Blocks are parsed side by side, and a stray word slows only its own.
_BLOCK_BYTES = 2_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    columns: Floats
    """Columns × rows; NaN where a cell is not a number."""
    skipped: Ints
    """For each line without data, how many rows came before it."""
    notes: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        return f"line {row + 1 + np.searchsorted(self.skipped, row, side='right')}"


def parse_rows(
    name: str, data: bytes, layout: Layout, skip: int = 0, lines_before: int = 0
) -> Rows:
    """The rows after `skip` lines. Blank lines, comments and lines of words are passed over.

    `data` is text in an encoding that extends ASCII; see `as_lines`.
    """
    start = 0
    for _ in range(skip):
        start = data.find(b"\n", start) + 1 or len(data)
    refuse_zero_bytes(name, data[:start], lines_before)
    lines_before += skip
    cut = _cut_short(data[max(start, len(data) - 20_000) :].decode("latin-1"), layout)
    blocks = _blocks(data, start, len(data) - cut)
    edges = [0, *accumulate(in_parallel(lambda index: _lines(blocks[index]), len(blocks)))]
    check_shape(name, edges[-1], layout.width)
    if edges[-1] * layout.width > 10 * len(data) + 1_000_000:
        raise InputError(f"{name}: nearly all of its cells are empty. Remove the empty rows.")
    columns = np.empty((layout.width, edges[-1]))
    empty = np.zeros(edges[-1], bool)

    def parse(index: int) -> None:
        block, rows = bytes(blocks[index]), slice(*edges[index : index + 2])
        line = lines_before + rows.start
        refuse_zero_bytes(name, block, line)
        # Only a line feed ends a line, so that pandas finds the rows that were counted.
        block = block.replace(b"\r", b"") + b"\n" * (not block.endswith(b"\n"))
        text = block if block.isascii() else decode(block).encode(errors="replace")
        values, blank = parse_cells(name, text, layout, line)
        if blank.size != rows.stop - rows.start:
            raise InputError(
                f"{name}: a quoted cell after line {line} runs over several lines. "
                "Remove the line break or the stray quote."
            )
        columns[:, rows], empty[rows] = values, blank

    in_parallel(parse, len(blocks))
    gaps = np.flatnonzero(empty)
    rows = edges[-1] - gaps.size
    for column in columns if gaps.size and gaps[0] < rows else ():
        column[:rows] = column[~empty]
    return Rows(
        columns=columns[:, :rows],
        skipped=np.append(np.zeros(lines_before, np.int64), gaps - np.arange(gaps.size)),
        notes=("The last line is cut short and was left out.",) if cut else (),
    )


def refuse_zero_bytes(name: str, data: bytes, lines_before: int = 0) -> None:
    if (damage := data.find(b"\0")) >= 0:
        line = lines_before + data.count(b"\n", 0, damage) + 1
        raise InputError(f"{name}: line {line} holds zero bytes: it is damaged. Copy it again.")


def _blocks(data: bytes, start: int, end: int) -> list[memoryview]:
    edges = [start]
    while edges[-1] < end:
        edges.append(data.find(b"\n", edges[-1] + _BLOCK_BYTES, end) + 1 or end)
    return [memoryview(data)[a:b] for a, b in pairwise(edges)]


def _lines(block: memoryview) -> int:
    return 1 + int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n")))


def _cut_short(ending: str, layout: Layout) -> int:
    """The length of a last line that stops inside a number: -2.3 may be the start of -2.3e-11."""
    *before, last = ending.split("\n")[-12:]

    def shape(line: str) -> tuple[int, int, int, bool]:
        """The cells; and of the last one its decimals, its digits and whether it has a power."""
        cells = line.strip().split(layout.separator.strip() or None)
        tail = re.search(r"[.,eE].*", cells[-1])
        digits = re.sub(r"\D", "", cells[-1]).lstrip("0")
        return len(cells), len(tail[0]) if tail else 0, len(digits), "e" in cells[-1].lower()

    shapes = [shape(line) for line in before if re.match(r"\s*[-+]?\d", line)]
    if len(shapes) < 3 or not re.match(r"\s*[-+\d]", last) or "\0" in last:
        return 0
    widths, tails, digits, powers = zip(*shapes, strict=True)
    width, tail, digit_count, power = shape(last)
    shorter = tail < tails[0] if min(tails) == max(tails) else digit_count < min(digits) - 1
    return len(last) if width < min(widths) or shorter or (all(powers) and not power) else 0
