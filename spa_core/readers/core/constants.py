"""Constants written above a table, or among a channel's attributes."""

import re
from collections.abc import Iterator
from typing import Any

from ...units import ZERO_CELSIUS
from .limits import MAX_HEADER_BYTES
from .quantities import CONSTANT_UNITS, is_unit, standard_unit
from .raw_pull import Constants, positive

_NAMES = {
    "spring_constant": r"k|k ?c|spring ?(?:const(?:ant)?(?: k)?|k)|force constant"
    r"|(?:trap )?(?:stiffness|kappa|κ)|trap k|k ?trap",
    "temperature": r"t|temp|temperature",
    "speed": r"v|(?:(?:pull|pulling|retract|retraction) )?(?:speed|velocity)",
    "sample_rate": r"fs|rate|sampl(?:e|ing) ?(?:rate|freq|frequency)",
    "sensitivity": r"(?:defl(?:ection)? )?sens(?:itivity)?|invols",
}
_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?"
_STATEMENT = (
    r"(?P<before>[^\d=:,;\t\n]{0,24}(?:2[)\] ]?(?=[ ]?[=:,;\t]))?)[=:,;\t ]{1,8}"
    rf"(?P<value>-?{_NUMBER})(?: ?(?:±|\+/?-) ?{_NUMBER})?"
    r"(?=(?P<gap>[,;\t ]{0,4})(?P<after>[^\t\r\n,;]{0,32}))"
)
# Where water is liquid, kelvin cannot be mistaken for Celsius or Fahrenheit.
_SURELY_KELVIN = (270, 400)


def stated_constants(text: str, *, decimal: str = ".") -> Constants:
    """Constants from lines like `k_pN_per_nm=50` or `Spring constant: 0,05 N/m`.

    One without a unit, or stated twice with different values, is left to be asked for.
    """
    text = text[-MAX_HEADER_BYTES:].replace("_", " ").replace('"', "")
    found = {name: set(_values(name, text, decimal)) for name in _NAMES}
    single: dict[str, Any] = {name: one.pop() for name, one in found.items() if len(one) == 1}
    return Constants(**single)


def _values(name: str, text: str, decimal: str) -> Iterator[float | None]:
    units = CONSTANT_UNITS[name]
    start = r"(?im)(?:^|[#,;({\t]|  | (?=[kt] ?=))[ %]{0,8}(?:cantilever )?"
    for match in re.finditer(rf"{start}(?P<name>{_NAMES[name]})\b{_STATEMENT}", text):
        before, after = match["before"].strip(" ()[]").removeprefix("in "), match["after"].split()
        # "Spring constant error" is another quantity; 20,000 Hz may be twenty or 20 kHz.
        qualified = before and not is_unit(before)
        doubtful = decimal != "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", match["value"])
        # As in "5 000" and "5 x 10^-2".
        unfinished = match["gap"] in ("", " ") and re.match(r"['’.x×*·]? ?\d", match["after"])
        if qualified or doubtful or unfinished:
            continue
        value = float(match["value"].replace(",", "."))
        written = [before, *(" ".join(after[:words]).strip("[].}") for words in (3, 2, 1))]
        unit = next((unit for unit in map(standard_unit, written) if unit in units), None)
        is_bare = not (before or after) and match["name"].lower().startswith("temp")
        if is_bare and _SURELY_KELVIN[0] < value < _SURELY_KELVIN[1]:
            unit = "K"
        if unit:
            yield positive(value * units[unit] + (ZERO_CELSIUS if unit == "°C" else 0))
