"""AFM Workshop's export: settings, then the extend and the retract side by side."""

import re

from ..core.quantities import UNITS, VOLTS, standard_unit
from ..core.raw_pull import Constants, RawPull, facing_out, positive, with_deflection
from ..core.row_order import clean_rows
from ..tables.table import Table

_STAGE, _SIGNAL = "z-?sense", "(?:t-b|force|deflection)"
_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?"
# What the software writes for a constant that nobody has entered.
_UNSET = 1.0


def workshop_pulls(table: Table) -> list[RawPull]:
    """The retract, with its approach; none if this is another table."""
    stated = _constants(table.preamble)
    retract, approach = (_sweep(table, stated, way) for way in ("retract", "extend"))
    if retract is None:
        return []
    return [facing_out(clean_rows(table.file, retract, reverse=False), approach)]


def _constants(preamble: str) -> Constants:
    def number(name: str, unit: str) -> float | None:
        found = re.search(rf'(?i){name}\W+{unit}:[\s",;]*({_NUMBER})', preamble)
        return positive(found[1].replace(",", ".")) if found else None

    stiffness, gain = number("Force Constant", "nN/nm"), number("Light Lever Gain", "mV/nm")
    return Constants(
        origin="afm",
        spring_constant=1e3 * stiffness if stiffness and stiffness != _UNSET else None,
        sensitivity=1e3 / gain if gain and gain != _UNSET else None,
        speed=number("Z Rate", "nm/s"),
    )


def _sweep(table: Table, stated: Constants, way: str) -> RawPull | None:
    stage, signal = _column(table, f"{way} {_STAGE}"), _column(table, f"{way} {_SIGNAL}")
    if not (stage and signal and stage[1] in UNITS["stage"]):
        return None
    pull = RawPull(
        name=table.name,
        stage=table.columns[stage[0]] * UNITS["stage"][stage[1]],
        stated=stated,
        notes=table.notes,
        place=table.place,
    )
    for unit, sizes in (("V", VOLTS), ("nm", UNITS["stage"]), ("pN", UNITS["force"])):
        if signal[1] in sizes:
            return with_deflection(pull, table.columns[signal[0]] * sizes[signal[1]], unit)
    return None


def _column(table: Table, name: str) -> tuple[int, str] | None:
    """Its position and its unit."""
    for index, heading in enumerate(table.headings):
        if found := re.fullmatch(rf"(?i){name} ?\((.+)\)", heading):
            return index, standard_unit(found[1]) or ""
    return None
