"""The columns of a tweezers table whose headings alone do not settle them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from ...arrays import Floats
from ...thresholds import STIFFEST_TRAP
from ..core.build import merged
from ..core.quantities import UNITS
from ..core.raw_pull import Options
from ..tweezers.shape import compliance_in, looks_trapped, tension_sign
from .choices import VAGUE_LENGTHS, from_headings
from .headings import parse_heading
from .table import Table
from .trap_pairs import along_the_tether

_TRAP_WORDS = re.compile(r"(?i)(?<![a-z])(trap|tweezer|bead|mirror position|bluelake|lumicks)")
# A pull is longer than this in nm, and shorter than this in µm.
_TRAVEL = 20.0
# Without a unit to go by: the least force, in pN, at which a pull would end.
_WEAKEST_PULL = 3.0
_AXIS = r"f(orce)?[12]?[xyz]|[xyz]force"
_IN_VOLTS = r"[ _(\[/]m?V[)\]]?\s*$"
# The two light levers of a miniTweezers, which both follow its one trap.
_LEVERS = ("A_dist-Y", "B_dist-Y")


def names_a_trap(table: Table) -> bool:
    return bool(_TRAP_WORDS.search(" ".join([*table.headings, table.preamble[-10_000:]])))


def with_trap_columns(table: Table, options: Options) -> Table:
    """With its columns known, if just one reading of them gives a tether's curve."""
    known = merged(table.stated, options.given)
    said = known.origin == "tweezers" or names_a_trap(table)
    stiff = (known.spring_constant or 0) >= STIFFEST_TRAP
    if known.origin not in (None, "tweezers") or table.known or (stiff and not said):
        return table
    readings = list(_minitweezers(table)) or list(_readings(table, said=said))
    if len(readings) != 1:
        return table
    return readings[0] if "time" in (options.columns or {}) else _without_vague_clock(readings[0])


def _without_vague_clock(table: Table) -> Table:
    """Rips need no clock, so one without a unit is no reason to ask."""
    known = dict(table.known or {})
    if "time" not in known or known["time"]["unit"]:
        return table
    name = table.names[known.pop("time")["column"]][:40]
    note = f"The column {name} has no unit, so it was not used. For rates, give its unit."
    return replace(table, known=known, notes=(*table.notes, note))


def _minitweezers(table: Table) -> Iterator[Table]:
    if {"Y_force", *_LEVERS} <= set(table.names):
        levers = [table.columns[table.names.index(name)] for name in _LEVERS]
        trap = replace(
            table,
            headings=[*table.headings, "Trap position (nm)"],
            columns=[*table.columns, (levers[0] + levers[1]) / 2],
            notes=(*table.notes, f"The trap's position is the mean of {' and '.join(_LEVERS)}."),
        )
        force = {"column": "Y_force", "unit": "pN"}
        yield replace(trap, known=_clock(table) | {"stage": {"column": -1}, "force": force})


def _clock(table: Table) -> dict[str, Any]:
    clock = from_headings(table).get("time")
    return {"time": {"column": clock.column, "unit": clock.unit}} if clock else {}


def _readings(table: Table, *, said: bool) -> Iterator[Table]:
    """Tweezers' programs write forces in pN, and distances in nm or µm."""
    headings = [parse_heading(heading) for heading in table.headings]
    clock = _clock(table)
    is_bare = not any(heading.role or heading.unit for heading in headings)
    if is_bare and len(headings) == 2:
        pairs = list(permutations(range(2)))
    elif not any(table.headings) and len(headings) == 3 and (np.diff(table.columns[0]) > 0).all():
        pairs, clock = list(permutations((1, 2))), {"time": {"column": 0, "unit": None}}
    else:
        forces = [i for i, h in enumerate(headings) if h.role == "force" or h.unit == "pN"]
        if len(forces) > 1 and all(re.fullmatch(_AXIS, headings[i].words) for i in forces):
            table, forces = along_the_tether(table, forces)
            headings = [parse_heading(heading) for heading in table.headings]
        lengths = [
            index
            for index, heading in enumerate(headings)
            if heading.role in ("stage", "extension")
            or (heading.words.rstrip("12") in VAGUE_LENGTHS and heading.unit in (None, "nm", "µm"))
        ]
        # The trap's own position is exact and fast, which a distance beside it may not be.
        own = [i for i in lengths if headings[i].words.startswith(("trap", "mirror"))]
        lengths = [i for i in own or lengths if not re.search(_IN_VOLTS, table.headings[i])]
        pairs = [(forces[0], lengths[0])] if len(forces) == len(lengths) == 1 else []
    for pair in pairs:
        force, position = (table.columns[column] for column in pair)
        whole = np.isfinite(force) & np.isfinite(position)
        if np.count_nonzero(whole) < 16:
            continue
        force, position = force[whole], position[whole]
        force_unit, unit = (headings[column].unit for column in pair)
        has_units = bool(force_unit and unit)
        force_unit, unit = (
            force_unit or "pN",
            unit or ("µm" if np.ptp(position) < _TRAVEL else "nm"),
        )
        force, position = force * UNITS["force"][force_unit], position * UNITS["stage"][unit]
        if has_units and (said or looks_trapped(position, force)):
            warnings: tuple[str, ...] = ()
        elif not has_units and _is_usual_pull(position, force):
            warnings = (
                f"Not all units are stated. From their sizes, {table.names[pair[0]][:40]} was "
                f"taken for a force in {force_unit}, and {table.names[pair[1]][:40]} for a "
                f"distance in {unit}, as optical tweezers record them.",
            )
        else:
            continue
        role = headings[pair[1]].role or _role_of(position, force)
        known = clock | {
            "force": {"column": pair[0], "unit": force_unit},
            role: {"column": pair[1], "unit": unit},
        }
        yield replace(table, known=known, warnings=warnings)


def _role_of(distance: Floats, force: Floats) -> str:
    sign = tension_sign(force)
    return "extension" if compliance_in(sign * distance, sign * force) else "stage"


def _stiffens(position: Floats, tension: Floats) -> bool:
    """Whether the whole table lies along one rising curve that does not flatten, as a chain's."""
    position, tension = ((v - v.min()) / np.ptp(v) for v in (position, tension))
    return bool(np.corrcoef(position, tension)[0, 1] > 0.7 and np.mean(tension - position) < 0.05)


def _is_usual_pull(position: Floats, force: Floats) -> bool:
    """A force is measured, so it is noisy, and falls as well as rises. A clock never does."""
    return bool(
        0.01 < np.mean(np.diff(force) > 0) < 0.99
        and not np.ptp(np.abs(np.diff(force))) < 0.5 * np.abs(np.diff(force)).mean()
        and np.ptp(position) >= _TRAVEL
        and (tension_sign(force) * force).max() > _WEAKEST_PULL
        and looks_trapped(position, force)
        and _stiffens(position, tension_sign(force) * force)
    )
