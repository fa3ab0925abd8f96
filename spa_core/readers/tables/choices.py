"""The column, unit and sign of each role, as the headings or the user's mapping give them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ..core.quantities import ROLES, UNITS
from .headings import parse_heading
from .table import Table

VAGUE_LENGTHS = {"distance", "dist", "position", "coordinate", "x", "cv"}
_NOT_THE_TENSION = "lat|set|err|sd|std|fit|smooth|filt|peak|max|rupt|adhes|friction|noise|base"


@dataclass(frozen=True, kw_only=True)
class ColumnChoice:
    column: int
    unit: str | None = None
    sign: int | None = None
    """None leaves the sign to be read from the shape of the curve."""
    scale: float = 1.0


def spelled_out(columns: Any) -> dict[str, Any] | None:
    """A mapping in its full form, from the shorter ones that `read` accepts."""
    if columns is None:
        return None
    entries: list[tuple[Any, Any]]
    if isinstance(columns, list | tuple):
        entries = [(role, position) for position, role in enumerate(columns) if role]
    elif isinstance(columns, Mapping):
        entries = list(columns.items())
    else:
        raise InputError('Give the columns by role, as in {"stage": 0, "force": 1}.')
    mapping: dict[str, Any] = {}
    for key, entry in entries:
        heading = parse_heading(str(key))
        if (role := heading.role or key) in mapping:
            raise InputError(f"The column mapping names the {role} twice. Give it one column.")
        if heading.role and entry is not None:
            if isinstance(entry, list | tuple) and len(entry) == 2:
                entry = {"column": entry[0], "unit": entry[1]}
            elif not isinstance(entry, Mapping):
                entry = {"column": entry}
            entry = {"unit": heading.unit, **entry}
        mapping[role] = entry
    return mapping


def is_enough(roles: Mapping[str, Any]) -> bool:
    positions = len({"stage", "extension"} & roles.keys())
    return positions + bool({"force", "deflection"} & roles.keys()) >= 2


def from_headings(table: Table) -> dict[str, ColumnChoice]:
    headings = [parse_heading(heading) for heading in table.headings]
    choices = {}
    for role in ROLES:
        columns = [index for index, heading in enumerate(headings) if heading.role == role]
        if len(columns) == 1:
            choices[role] = ColumnChoice(column=columns[0], unit=headings[columns[0]].unit)
    clocks = [index for index, heading in enumerate(headings) if heading.unit in UNITS["time"]]
    if len(clocks) == 1 and not any(heading.role == "time" for heading in headings):
        choices["time"] = ColumnChoice(column=clocks[0], unit=headings[clocks[0]].unit)
    forces = [index for index, heading in enumerate(headings) if heading.unit in UNITS["force"]]
    if len(forces) == 1 and not is_enough(choices) and "deflection" not in choices:
        heading = headings[forces[0]]  # "N" alone may be a count
        if heading.unit != "N" and not re.search(_NOT_THE_TENSION, heading.words):
            choices.setdefault("force", ColumnChoice(column=forces[0], unit=heading.unit))
    vague = [index for index, heading in enumerate(headings) if heading.words in VAGUE_LENGTHS]
    if choices.keys() - {"time"} == {"stage"} and len(vague) == 1:
        unit = headings[vague[0]].unit
        if unit in UNITS["extension"]:
            choices["extension"] = ColumnChoice(column=vague[0], unit=unit)
    for role in ("deflection", "extension"):  # a spare column is no reason to ask for its unit
        spare = role in choices and (not choices[role].unit or role == "deflection")
        if spare and is_enough(rest := {r: c for r, c in choices.items() if r != role and c.unit}):
            choices = {r: c for r, c in choices.items() if r in rest or r == "time"}
    return choices


def find_column(table: Table, wanted: Any) -> int | None:
    """By position, or by heading: exact, in any letter case, or without its unit."""
    names, text = table.names, str(wanted)
    if isinstance(wanted, int | np.integer):
        return int(wanted) % len(names) if -len(names) <= wanted < len(names) else None
    if text in names:
        return names.index(text)
    alike = [index for index, name in enumerate(names) if name.casefold() == text.casefold()]
    if not alike and not (short := parse_heading(text)).unit and short.words:
        alike = [i for i, h in enumerate(table.headings) if parse_heading(h).words == short.words]
    return alike[0] if len(alike) == 1 else None


def guesses(table: Table, choices: dict[str, ColumnChoice]) -> dict[str, ColumnChoice]:
    """Likely columns for the roles still open. These are only ever offered, never used unasked."""
    choices = dict(choices)
    sample = table.preview().values
    headings = [parse_heading(heading) for heading in table.headings]
    for column in sorted(range(len(headings)), key=lambda i: headings[i].role is None):
        values, heading = sample[np.isfinite(sample[:, column]), column], headings[column]
        if values.size < 3 or not np.ptp(values) or column in {c.column for c in choices.values()}:
            continue
        steps = np.diff(values)
        steady = steps.min() > 0 and np.ptp(steps) < 0.05 * steps.mean()
        fitting = [role for role in ROLES if not heading.unit or heading.unit in UNITS[role]]
        wanted = {
            "time": steady or heading.role == "time" or fitting == ["time"],
            "stage": not {"stage", "extension"} & choices.keys(),
            "force": not is_enough(choices) and "deflection" not in choices,
        }
        for role in fitting:
            if wanted.get(role) and role not in choices and heading.role in (None, role):
                choices[role] = ColumnChoice(column=column, unit=heading.unit)
                break
    return choices
