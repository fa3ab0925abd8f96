"""How results are put into words: units, estimates and the sentences that hold numbers."""

from .estimate import Estimate
from .statement import Quantity, Statement, Tone
from .units import (
    ENERGY_UNITS,
    LENGTH_UNITS,
    Unit,
    Units,
    count,
    energy_unit,
    number,
    probability,
    units_for,
)
from .wording import CAUSES

__all__ = [
    "CAUSES",
    "ENERGY_UNITS",
    "LENGTH_UNITS",
    "Estimate",
    "Quantity",
    "Statement",
    "Tone",
    "Unit",
    "Units",
    "count",
    "energy_unit",
    "number",
    "probability",
    "units_for",
]
