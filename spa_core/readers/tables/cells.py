"""The lines of a table as numbers, despite labels, comments, blanks and flawed cells."""

import io
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Bools, Floats
from ...errors import InputError

if TYPE_CHECKING:
    import pandas as pd

GROUP_MARKS = "'’ \u00a0\u202f"
# Spreadsheets start their error values with "#" too.
_COMMENT = r"[#@](?!N/A|[A-Z/0]+[!?]).*"
_NO_VALUE = r"(?i)[-+]?(nan|inf\w*|n/?a|null|none|#.*|\*+)"


@dataclass(frozen=True, kw_only=True)
class Layout:
    width: int
    separator: str = " "
    """A space stands for any run of blanks."""
    decimal: str = "."


def parse_cells(
    name: str, block: bytes, layout: Layout, lines_before: int
) -> tuple[list[Floats], Bools]:
    """A value for each line in each column, and which lines hold no data. `block` is UTF-8."""
    import pandas as pd

    block = _without_remarks(block, layout)
    # A first row of full width fixes the number of columns, with one spare to catch overflow.
    ruler = layout.separator.join("0" * (layout.width + 1)) + "\n"
    try:
        frame = pd.read_csv(
            io.BytesIO(ruler.encode() + block),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            header=None,
            low_memory=False,
            skip_blank_lines=False,
            skipinitialspace=b" " in block,
            keep_default_na=False,
            na_values=[""],
        ).iloc[1:]
    except pd.errors.ParserError as error:
        found = re.search(r"(?:line|row) (\d+)", str(error))
        where = f"line {lines_before + int(found[1]) - 1}" if found else "a line"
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


def _without_remarks(block: bytes, layout: Layout) -> bytes:
    """Comments go, and so do the notes that people type beside a spreadsheet's columns."""
    mark = re.escape(layout.separator)
    if b"#" in block or b"@" in block:
        # Between separators, a label such as "curve #1" is a cell like any other.
        before = "" if layout.separator == " " else r"(?m)(?:^[ \t]*|(?<=\d) *)"
        block = re.sub((before + _COMMENT).encode(), b"", block)
    # Far quicker than a search for two bytes.
    marks = np.frombuffer(block, np.uint8) == ord(layout.separator)
    if layout.separator != " " and (marks[1:] & marks[:-1]).any():
        cell = rf'[^{mark}"\n]*+{mark}'
        block = re.sub(rf"(?m)^((?:{cell}){{{layout.width}}}){mark}.*".encode(), rb"\1", block)
    return block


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
