"""Asylum Research conventions: the wave note, and what it says of the retract."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.raw_pull import Constants, RawPull, numbered, positive
from ..core.row_order import clean_rows, take
from ..core.salvage import attempt
from ..tables.table import Table

_SENSORS = ("ZSnsr", "LVDT", "Raw")
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf)\b)"


class WaveNote:
    """`Key: value` entries in SI units, one to a line or else separated by commas."""

    def __init__(self, text: str) -> None:
        self._text = text

    def numbers(self, key: str) -> list[float]:
        entry = rf"(?:^|[\r\n,#]){key}:[ \t]*((?:{_NUMBER} *[,;]? *)*+)"
        found = re.search(entry, self._text)
        return [float(part) for part in re.findall(_NUMBER, found[1] if found else "")]

    def number(self, key: str) -> float:
        return next(iter(self.numbers(key)), np.nan)

    def constants(self) -> Constants:
        return Constants(
            origin="afm",
            spring_constant=positive(self.number("SpringConstant"), 1e3),
            temperature=positive(self.number("ThermalTemperature")),
            sensitivity=positive(self.number("InvOLS"), 1e9),
        )


def force_curve_pulls(table: Table) -> list[RawPull]:
    """The retracts of a force curve as the instrument saves it; none if this is another wave."""
    note, columns = WaveNote(table.preamble), dict(zip(table.headings, table.columns, strict=True))
    edges, directions = note.numbers("Indexes"), note.numbers("Direction")
    sensor = next((columns[name] for name in _SENSORS if name in columns), None)
    bend = columns.get("Defl", columns.get("DeflV"))
    if sensor is None or bend is None or not edges:
        return []
    spans = [slice(int(start), int(end) + 1) for start, end in pairwise(edges)]
    if -1 not in directions[1 : len(edges)] or spans[-1].stop > bend.size + 1:
        raise InputError(f"{table.file}: it has no complete retract. Choose a whole force curve.")
    whole = RawPull(
        name=table.name,
        stage=-1e9 * sensor,
        deflection=-1e9 * bend if "Defl" in columns else None,
        volts=None if "Defl" in columns else -bend,
        stated=replace(note.constants(), sample_rate=table.stated.sample_rate),
    )

    def retract(span: slice, approach: RawPull | None) -> list[RawPull]:
        rows = clean_rows(table.file, take(whole, span), reverse=False)
        return [replace(rows, approach=approach)]

    pulls, approach = [], None
    for span, direction in zip(spans, directions[1:], strict=False):
        if direction == 1:
            approach = take(whole, span)
        elif direction == -1:
            pulls += attempt(table.name, retract, span, approach)
    return numbered(pulls)


def separation_pulls(table: Table) -> list[RawPull]:
    """Time, separation and force in SI units, under a note that says when the retract begins."""
    note = WaveNote(table.preamble)
    start = note.number("TriggerTime") + note.number("DwellTime")
    order = [0, 1, 2] if not any(table.headings) else _named(table.headings)
    if len(table.columns) != 3 or len(order) != 3 or np.isnan(start):
        return []
    time, separation, force = (table.columns[index] for index in order)
    if not (_largest(separation) < 1e-3 and _largest(force) < 1e-5):
        return []
    whole = RawPull(
        name=table.name,
        time=time,
        extension=1e9 * separation,
        force=-1e12 * force,
        stated=note.constants(),
        notes=table.notes,
        place=table.place,
    )
    if stiffness := whole.stated.spring_constant:
        # The instrument made both columns from its stage and deflection, with this very value.
        bend = -1e12 * force / stiffness
        stage = 1e9 * separation + bend
        whole = replace(whole, stage=stage, deflection=bend, extension=None, force=None)
    whole = clean_rows(table.file, whole, reverse=False)
    assert whole.time is not None
    # Single-precision times may fall a hair short of the start.
    first = int(np.searchsorted(whole.time, start * (1 - 1e-7)))
    if first == whole.time.size:
        raise InputError(f"{table.file}: it ends before the retract begins. Copy it again.")
    approach = take(whole, whole.time < note.number("TriggerTime"))
    return [replace(take(whole, slice(first, None)), approach=approach)]


def _named(headings: Sequence[str]) -> list[int]:
    return [headings.index(name) for name in ("Time", "Sep", "Force") if name in headings]


def _largest(values: Floats) -> float:
    return float(np.nanmax(np.abs(values), initial=0))
