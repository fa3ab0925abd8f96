"""Units as people write them, and constants written above a table."""

import re
import unicodedata

from scipy.constants import zero_Celsius

from ...units import ANGSTROM, KCAL_PER_MOL, KJ_PER_MOL
from .pull import Constants, positive

_TIME = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "ps": 1e-12, "fs": 1e-15, "min": 60.0}
_LENGTH = {"nm": 1.0, "µm": 1e3, "mm": 1e6, "m": 1e9, "Å": ANGSTROM, "pm": 1e-3}
_FORCE = {
    "pN": 1.0,
    "nN": 1e3,
    "µN": 1e6,
    "mN": 1e9,
    "N": 1e12,
    "fN": 1e-3,
    "kJ/mol/nm": KJ_PER_MOL,
    "kcal/mol/Å": KCAL_PER_MOL / ANGSTROM,
}
VOLTS = {"V": 1.0, "mV": 1e-3}

UNITS = {
    "time": _TIME,
    "stage": _LENGTH,
    "extension": _LENGTH,
    "force": _FORCE,
    "deflection": _LENGTH | VOLTS,
}
"""For each role of a column, its units and their sizes in s, nm, pN or V."""
ROLES = tuple(UNITS)


def _ratios(above: dict[str, float], below: dict[str, float]) -> dict[str, float]:
    return {f"{a}/{b}": above[a] / below[b] for a in above for b in below}


_RATES = {"Hz": 1.0, "kHz": 1e3, "MHz": 1e6}
_STIFFNESS = _ratios(_FORCE, _LENGTH) | {
    "kJ/mol/nm2": KJ_PER_MOL,
    "kcal/mol/Å2": KCAL_PER_MOL / ANGSTROM**2,
}
_CONSTANTS = {
    "spring_constant": (r"k|kc|spring ?const(?:ant)?(?: k)?|stiffness|force constant", _STIFFNESS),
    "temperature": (r"t|temp|temperature", {"K": 1.0, "°C": 1.0, "C": 1.0, "celsius": 1.0}),
    "speed": (
        r"v|(?:(?:pull|pulling|retract|retraction) )?(?:speed|velocity)",
        _ratios(_LENGTH, _TIME),
    ),
    "sample_rate": (r"fs|rate|sampl(?:e|ing) ?(?:rate|freq|frequency)", _RATES),
    "sensitivity": (r"(?:defl(?:ection)? )?sens(?:itivity)?|invols", _ratios(_LENGTH, VOLTS)),
}
_SPELLINGS = (
    (r"[ _]per[ _]|_", "/"),
    (r"[\s^*()]", ""),
    ("μ|micro(?!ns?$)", "u"),
    ("^microns?$", "um"),
    ("nano", "n"),
    ("pico", "p"),
    ("milli", "m"),
    ("femto", "f"),
    ("met(er|re)s?", "m"),
    ("newtons?", "n"),
    ("sec(ond)?s?", "s"),
    ("volts?", "v"),
    ("kelvin", "k"),
    ("[aå]ngstr[oö]ms?|ang$|å", "a"),
)


def _plain(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).casefold().strip()
    for pattern, replacement in _SPELLINGS:
        unit = re.sub(pattern, replacement, unit)
    return unit


_STANDARD = {
    _plain(unit): unit
    for units in (*UNITS.values(), *(units for _, units in _CONSTANTS.values()))
    for unit in units
}


def standard_unit(text: str) -> str | None:
    """The usual spelling of a unit written in any letter case: "UM" gives "µm"."""
    return _STANDARD.get(_plain(text)) if len(text) < 40 else None


def is_unit(text: str) -> bool:
    return standard_unit(text) is not None


def stated_constants(text: str, *, decimal: str = ".") -> Constants:
    """Constants from lines like `k_pN_per_nm=50` or `Spring constant: 0,05 N/m`.

    One without a unit, or stated twice with different values, is left to be asked for.
    """
    found: dict[str, float | None] = {}
    text = text[:100_000].replace("_", " ").replace('"', "")
    for name, (words, units) in _CONSTANTS.items():
        pattern = (
            rf"(?im)(?:^|[#,;(\t]|  | (?=[kt] ?=))[ %]{{0,8}}(?:cantilever )?(?:{words})\b"
            r"(?P<before>[^\d=:,;\t\n]{0,24}(?:2[)\] ]?(?=[ ]?[=:,;\t]))?)[=:,;\t ]{1,8}"
            r"(?P<value>-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)[,;\t ]{0,4}(?P<after>[^\s,;]{0,24})"
        )
        values = set()
        for match in re.finditer(pattern, text):
            written = (
                match["before"].strip(" ()[]").removeprefix("in "),
                match["after"].strip("()[]."),
            )
            unit = next((unit for unit in map(standard_unit, written) if unit in units), None)
            # "Spring constant error" is another quantity; 20,000 Hz may be twenty or 20 kHz.
            qualified = written[0] and not is_unit(written[0])
            doubtful = decimal != "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", match["value"])
            if unit and not qualified and not doubtful:
                value = float(match["value"].replace(",", ".")) * units[unit]
                celsius = name == "temperature" and unit != "K"
                values.add(positive(value + zero_Celsius if celsius else value))
        found[name] = values.pop() if len(values) == 1 else None
    return Constants(**found)
