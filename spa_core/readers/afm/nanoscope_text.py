"""Nanoscope's text export: an optional quoted header, then `_Ex` and `_Rt` columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.files import Head, InputFile, stem
from ..core.quantities import UNITS, VOLTS, standard_unit
from ..core.raw_pull import (
    Constants,
    Format,
    Options,
    RawPull,
    Settings,
    facing_out,
    outward,
    with_deflection,
)
from ..core.row_order import clean_rows, take
from ..core.sweeps import surface_end
from ..tables.table import Table, text_table
from ..tables.tabular import read_tables
from .nanoscope_header import NanoscopeHeader

_STAGES = (r"(\w+_)?(z|height)_?sensor", r"(calc_)?ramp")
_DEFLECTION = r"defl(ection)?(_error)?"


def _recognise(head: Head) -> bool:
    return bool(re.search(r'(?im)^"\\.?Force file list|\bDefl\w*_(nm|V|[pn]N)_Rt\b', head.words))


def _column(table: Table, name: str, role: str, way: str) -> tuple[Floats, str] | None:
    """The first column of that name and direction in a unit of that role, scaled, and its unit."""
    pattern = rf"(?i){name}_(?:{way}_(?P<late>[^_]+)|(?P<unit>[^_]+)_{way})"
    for heading, values in zip(table.headings, table.columns, strict=True):
        found = re.fullmatch(pattern, heading)
        if found and (unit := standard_unit(found["unit"] or found["late"])) in UNITS[role]:
            engine_unit = "pN" if role == "force" else "V" if unit in VOLTS else "nm"
            return values * UNITS[role][unit], engine_unit
    return None


def _sweep(table: Table, stated: Constants, way: str) -> RawPull | None:
    stages = (_column(table, name, "stage", way) for name in _STAGES)
    signals = (_column(table, _DEFLECTION, role, way) for role in ("deflection", "force"))
    stage, signal = next(filter(None, stages), None), next(filter(None, signals), None)
    if not stage or not signal:
        return None
    time = _column(table, "time", "time", way)
    pull = RawPull(
        name=table.name,
        time=time[0] if time else None,
        stage=stage[0],
        stated=stated,
        notes=table.notes,
        place=table.place,
    )
    return with_deflection(pull, *signal)


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    table = text_table(stem(file.name), file.name, file.data)
    header = NanoscopeHeader(file.name, table.preamble + "\n")
    stated, promised = replace(table.stated, origin="afm"), 0
    if channel := header.channel("Deflection"):
        named = header.sensitivity("[Sens. DeflSens]") or header.sensitivity("[Sens. Deflection]")
        stated, promised = header.constants(channel, named), int(channel["Samps/line"].split()[0])
    retract, approach = _sweep(table, stated, "Rt"), _sweep(table, stated, "Ex")
    if not retract:  # some other selection of columns, which the user can map
        return read_tables([replace(table, stated=stated)], options)
    if table.columns[0].size < promised:
        raise InputError(
            f"{file.name}: it is cut short, with {table.columns[0].size:,} of the {promised:,} "
            "rows that its header promises. Export it again."
        )
    retract = clean_rows(file.name, retract, reverse=False)
    signal = next(v for v in (retract.volts, retract.deflection, retract.force) if v is not None)
    # Some exports list the retract from its far end, row for row beside the approach.
    if retract.time is None and surface_end(np.arange(signal.size, dtype=np.float64), signal) > 0:
        retract = take(retract, slice(None, None, -1))
    assert retract.stage is not None
    # A ramp that counts up in both directions does not place the approach against the retract.
    if (
        approach
        and approach.stage is not None
        and outward(approach.stage) == outward(retract.stage)
    ):
        approach = None
    return [facing_out(retract, approach)]


FORMAT = Format(name="Nanoscope text", recognise=_recognise, read=_read)
