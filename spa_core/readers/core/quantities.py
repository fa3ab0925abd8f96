"""Units as people write them."""

import re
import unicodedata

from ...units import ANGSTROM, KCAL_PER_MOL, KJ_PER_MOL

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
CONSTANT_UNITS = {
    "spring_constant": _STIFFNESS,
    "temperature": {"K": 1.0, "°C": 1.0},
    "speed": _ratios(_LENGTH, _TIME),
    "sample_rate": _RATES,
    "sensitivity": _ratios(_LENGTH, VOLTS),
}
LOADING_RATES = _ratios(_FORCE, _TIME)
_SPELLINGS = (
    (r"[ _]per[ _]|_", "/"),
    (r"[\s·⋅*.]+([^\W\d]+)\^?[-−]1\b", r"/\1"),
    (r"[\s·⋅*.]+([^\W\d]+)\^?[-−]2\b", r"/\g<1>2"),
    (r"/\(?mol[\s·⋅*.]+", "/mol/"),
    (r"[\s^*()]", ""),
    ("^(°|o|deg(rees?)?)?c(elsius)?$", "°c"),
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
    for units in (*UNITS.values(), *CONSTANT_UNITS.values(), LOADING_RATES)
    for unit in units
}


def standard_unit(text: str) -> str | None:
    """The usual spelling of a unit written in any letter case: "UM" gives "µm"."""
    return _STANDARD.get(_plain(text)) if len(text) < 40 else None


def is_unit(text: str) -> bool:
    return standard_unit(text) is not None
