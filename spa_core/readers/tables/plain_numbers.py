"""A compiled parser for lines that hold only numbers and labels: nearly all of any table.

It only ever accepts or declines. Whatever it declines goes to the general parser, which alone
decides what is wrong with a line.
"""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, kernel

_TAB, _LF, _CR, _SPACE, _PLUS, _MINUS, _ZERO, _NINE, _LOWER_E, _UPPER_E = b"\t\n\r +-09eE"
_LOWER_A, _LOWER_Z = b"az"
_NOT_IN_LABELS = tuple(b'\0"#@')
_POWERS = np.array([float(f"1e{power}") for power in range(100)])
# Unsigned positions spare numba its test for an index from the end.
_ONE, _TEN = np.uint64(1), np.uint64(10)
_MOST_DIGITS = 19


def parse_plain(block: memoryview, separator: str, decimal: str, columns: Floats, row: int) -> bool:
    """Put the lines into `columns` (columns × rows) from `row` on. False if any is not plain."""
    # The final line feed is what stops every loop of the kernel.
    text = block if block[-1] == _LF else bytes(block) + b"\n"
    return _parse(np.frombuffer(text, np.uint8), ord(separator), ord(decimal), columns, row)


@kernel
def _parse(text: NDArray[np.uint8], separator: int, decimal: int, out: Floats, row: int) -> bool:
    at, width = np.uint64(0), len(out)
    blank = _SPACE if separator == _TAB else _TAB
    while at < np.uint64(text.size):
        labels = 0
        for column in range(width):
            while text[at] == _SPACE or text[at] == blank:
                at += _ONE
            negative = text[at] == _MINUS
            at += np.uint64(negative or text[at] == _PLUS)

            first, mantissa, power = at, np.uint64(0), 0
            while _ZERO <= text[at] <= _NINE:
                mantissa = _TEN * mantissa + np.uint64(text[at] - _ZERO)
                at += _ONE
            digits = np.int64(at - first)
            if text[at] == decimal:
                at += _ONE
                while _ZERO <= text[at] <= _NINE:
                    mantissa = _TEN * mantissa + np.uint64(text[at] - _ZERO)
                    at += _ONE
                    power -= 1
                digits -= power
            if not digits:
                if separator == _SPACE or not _LOWER_A <= text[at] | _SPACE <= _LOWER_Z:
                    return False
                while text[at] != separator and text[at] != _LF:
                    if text[at] in _NOT_IN_LABELS:
                        return False
                    at += _ONE
                labels += 1
                if labels == width or (text[at] == _LF and column < width - 1):
                    return False
                at += np.uint64(text[at] == separator)
                out[column, row] = np.nan
                continue
            if digits > _MOST_DIGITS:
                while text[first] == _ZERO or text[first] == decimal:
                    digits -= text[first] == _ZERO
                    first += _ONE
                if digits > _MOST_DIGITS:
                    return False

            if text[at] == _LOWER_E or text[at] == _UPPER_E:
                at += _ONE
                sign = -1 if text[at] == _MINUS else 1
                at += np.uint64(sign < 0 or text[at] == _PLUS)
                first, exponent = at, 0
                while _ZERO <= text[at] <= _NINE and exponent < 1000:
                    exponent = 10 * exponent + int(text[at] - _ZERO)
                    at += _ONE
                if at == first:
                    return False
                power += sign * exponent
            if abs(power) >= _POWERS.size:
                return False
            scale = _POWERS[abs(power)]
            value = float(mantissa) / scale if power < 0 else float(mantissa) * scale
            out[column, row] = -value if negative else value

            if column < width - 1:
                if text[at] != separator and not (separator == _SPACE and text[at] == _TAB):
                    return False
                at += _ONE
        while text[at] != _LF:
            if text[at] != separator and text[at] != _SPACE and text[at] not in (_TAB, _CR):
                return False
            at += _ONE
        at += _ONE
        row += 1
    return True
