"""The units and number formats of the screen, which are the engine's."""

from spa_core.display import (
    ENERGY_UNITS,
    LENGTH_UNITS,
    Unit,
    Units,
    count,
    number,
    probability,
    units_for,
)

__all__ = [
    "ENERGY_UNITS",
    "LENGTH_UNITS",
    "Unit",
    "Units",
    "count",
    "number",
    "probability",
    "units_for",
]
