"""Nanoscope's text export: an optional quoted header, then `_Ex` and `_Rt` columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .files import Head, InputFile, decode, stem
from .nanoscope import Header
from .pull import Constants, Format, Options, Pull, Settings, outward
from .quantities import UNITS, VOLTS, standard_unit
from .row_order import clean_rows, take
from .sweeps import surface_end
from .table import Table, text_table

_STAGES = (r"(\w+_)?(z|height)_?sensor", r"(calc_)?ramp")
_DEFLECTION = r"defl(ection)?(_error)?"


def _recognise(head: Head) -> bool:
    return bool(re.search(r'(?im)^"\\.?Force file list|\bDefl\w*_(nm|V|[pn]N)_Rt\b', head.text))


def _column(table: Table, pattern: str, role: str) -> tuple[Floats, str] | None:
    """The first retract column of that name in a unit of that role, scaled, and its unit."""
    for heading, values in zip(table.headings, table.columns, strict=True):
        found = re.fullmatch(rf"(?i){pattern}_(?:Rt_(?P<late>[^_]+)|(?P<unit>[^_]+)_Rt)", heading)
        if found and (unit := standard_unit(found["unit"] or found["late"])) in UNITS[role]:
            return values * UNITS[role][unit], unit
    return None


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    (file,) = files
    table = text_table(stem(file.name), file.name, decode(file.data))
    header = Header(file.name, table.preamble + "\n")
    channel = header.channel("Deflection")
    stated, expected = Constants(), 0
    if channel:
        named = header.sensitivity("[Sens. DeflSens]") or header.sensitivity("[Sens. Deflection]")
        stated, expected = header.constants(channel, named), int(channel["Samps/line"].split()[0])
    stage = next(filter(None, (_column(table, name, "stage") for name in _STAGES)), None)
    bend, force = (_column(table, _DEFLECTION, role) for role in ("deflection", "force"))
    time = _column(table, "time", "time")
    if not stage or not (bend or force):
        raise InputError(
            f"{file.name}: it lacks the retract's deflection, or its ramp or Z sensor. "
            "Export it again with those columns."
        )
    if stage[0].size < expected:
        raise InputError(
            f"{file.name}: it has {stage[0].size:,} of the {expected:,} rows that its header "
            "promises. Export it again."
        )
    pull = Pull(
        name=table.name,
        time=time[0] if time else None,
        stage=stage[0],
        stated=stated,
        notes=table.notes,
        place=table.place,
    )
    if bend and bend[1] in VOLTS:
        pull = replace(pull, volts=-bend[0])
    elif bend:
        pull = replace(pull, deflection=-bend[0])
    elif force and stated.spring_constant:
        pull = replace(pull, deflection=-force[0] / stated.spring_constant)
    elif force:
        pull = replace(pull, force=-force[0])
    pull = clean_rows(file.name, pull, reverse=False)
    signal = next(
        values for values in (pull.volts, pull.deflection, pull.force) if values is not None
    )
    # Some exports list the retract from its far end, row for row beside the approach.
    if not time and surface_end(np.arange(signal.size, dtype=np.float64), signal) > 0:
        pull = take(pull, slice(None, None, -1))
    assert pull.stage is not None
    return [replace(pull, stage=outward(pull.stage))]


FORMAT = Format(name="Nanoscope text", recognise=_recognise, read=_read)
