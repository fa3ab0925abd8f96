"""Which column plays which role: from the headings where they are clear, else from the user."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.quantities import ROLES, UNITS, standard_unit
from ..core.questions import MappingNeeded
from ..core.raw_pull import Options
from .choices import ColumnChoice, find_column, from_headings, guesses, is_enough
from .headings import parse_heading
from .table import Table

_SWITCHES = {"zero": True, "reverse": False}
_ROLE_KEYS = {"column", "unit", "sign", "scale"}


@dataclass(frozen=True, kw_only=True)
class ColumnPlan:
    """A checked mapping for one table."""

    table: Table
    options: Options
    choices: dict[str, ColumnChoice]
    switches: dict[str, bool] = field(default_factory=dict)

    def switch(self, name: str) -> bool:
        return self.switches.get(name, _SWITCHES[name])

    @property
    def has_no_position(self) -> bool:
        """Whether a force or deflection is all that changes in time, as in a thermal recording."""
        used = {choice.column for choice in self.choices.values()}
        others = (column for i, column in enumerate(self.table.columns) if i not in used)
        timed = self.table.stated.sample_rate or self.options.given.sample_rate
        return (
            self.choices.keys() - {"time"} in ({"force"}, {"deflection"})
            and bool("time" in self.choices or timed)
            and all(
                (known := c[np.isfinite(c)]).size == 0 or known.min() == known.max() for c in others
            )
        )

    def values(self, role: str) -> Floats:
        choice = self.choices[role]
        assert choice.unit
        factor = UNITS[role][choice.unit] * choice.scale * (choice.sign or 1)
        column = self.table.columns[choice.column]
        return column if factor == 1 else column * factor

    def question(self, cause: str, **signs: int) -> MappingNeeded:
        """The refusal that opens the import panel, filled in as far as possible."""
        table, given = self.table, self.options.given
        chosen = self.choices
        if table.known and not chosen.keys() - {"time"}:
            chosen = _apply(self, table.known).choices
        choices = guesses(table, chosen)
        suggestion: dict[str, Any] = dict(self.switches)
        for role, choice in choices.items():
            suggestion[role] = asdict(choice) | {
                "column": table.names[choice.column],
                "sign": signs.get(role, choice.sign),
            }
        clock = table.stated.sample_rate or table.stated.speed or given.sample_rate or given.speed
        lacks = {
            "spring_constant": not (table.stated.spring_constant or given.spring_constant)
            and not {"stage", "extension", "force"} <= choices.keys(),
            "speed": "time" not in choices and not clock,
        }
        shown = ", ".join(name[:40] for name in table.names[:12])
        question = MappingNeeded(
            f"{table.file}: {cause}",
            table.preview(),
            table.shape_key,
            suggestion,
            tuple(name for name, lacking in lacks.items() if lacking),
        )
        question.remedy = f"Its columns are: {shown}. {table.remedy}"
        return question

    def sign_question(self, cause: str, role: str, **signs: int) -> MappingNeeded:
        """`signs` are the likelier ones, to start from."""
        question = self.question(cause, **signs)
        question.topic, question.role = "sign", role
        question.remedy = (
            f'Give a column mapping, as in {{"{role}": {{"sign": -1}}}}: 1 if the values grow with '
            "tension or away from the surface, and -1 if they fall."
        )
        return question

    def direction_question(self, role: str) -> MappingNeeded:
        question = self.question(f"the {role} only falls, as in an approach.")
        question.topic, question.role = "direction", role
        question.remedy = (
            f"If this is a retract, give the {role} the sign -1 in a column mapping, or set "
            '"reverse" there if the rows are stored last to first.'
        )
        return question


def plan_columns(table: Table, options: Options) -> ColumnPlan:
    plan = ColumnPlan(
        table=table, options=options, choices={} if table.known else from_headings(table)
    )
    for mapping in (table.known, options.columns):
        if mapping:
            plan = _apply(plan, mapping)
    if not (is_enough(plan.choices) or plan.has_no_position):
        raise plan.question(
            "it is not clear which columns hold the stage or the extension, and the force."
        )
    if _is_spare_clock(plan):
        return plan_columns(
            table, replace(options, columns={**(options.columns or {}), "time": None})
        )
    if unknown := [role for role, choice in plan.choices.items() if not choice.unit]:
        raise plan.question(f"no unit is stated for the {', '.join(unknown)}.")
    if len({choice.column for choice in plan.choices.values()}) < len(plan.choices):
        raise plan.question("one column has been given two roles.")
    if "time" not in plan.choices and "time" not in (options.columns or {}):
        roles = [parse_heading(heading).role for heading in table.headings]
        if roles.count("time") > 1:
            raise plan.question("more than one column may be the time.")
    return plan


def _is_spare_clock(plan: ColumnPlan) -> bool:
    """Even times without a unit add nothing to a speed or a rate that the user gave."""
    clock, given = plan.choices.get("time"), plan.options.given
    if not clock or clock.unit or not (given.speed or given.sample_rate):
        return False
    steps = np.diff(plan.table.columns[clock.column])
    return bool(steps.size and np.ptp(steps) < 0.5 * steps.min())


def _apply(plan: ColumnPlan, mapping: Mapping[str, Any]) -> ColumnPlan:
    """A mapping that names enough columns replaces the headings; a smaller one amends them."""
    if mapping.keys() - {*ROLES, *_SWITCHES}:
        raise InputError(
            f"{plan.table.file}: the column mapping is not understood. "
            f"Its keys may be {', '.join([*ROLES, *_SWITCHES])}."
        )
    switches = {name: mapping[name] for name in _SWITCHES if name in mapping}
    if not all(isinstance(value, bool) for value in switches.values()):
        raise InputError(
            f"{plan.table.file}: in the mapping, give zero and reverse as true or false."
        )
    named = {
        role: _choice(plan, role, mapping[role]) for role in ROLES if mapping.get(role) is not None
    }
    taken = {choice.column for choice in named.values()}
    kept = {
        role: choice
        for role, choice in plan.choices.items()
        if role not in mapping
        and choice.column not in taken
        and (role == "time" or not is_enough(named))
    }
    return replace(plan, choices=kept | named, switches=plan.switches | switches)


def _choice(plan: ColumnPlan, role: str, entry: Any) -> ColumnChoice:
    table, earlier = plan.table, plan.choices.get(role)
    entry = entry if isinstance(entry, Mapping) else {"column": entry}
    sign, scale = entry.get("sign"), entry.get("scale", 1.0)
    scale_is_valid = isinstance(scale, int | float) and 0 < scale < np.inf
    if entry.keys() - _ROLE_KEYS or sign not in (None, 1, -1) or not scale_is_valid:
        raise InputError(
            f"{table.file}: the mapping of the {role} is not understood. Give a column, and "
            "optionally a unit, a sign of 1 or -1 and a positive scale."
        )
    wanted = entry.get("column", earlier.column if earlier else None)
    column = find_column(table, wanted)
    if column is None:
        raise plan.question(f"it has no column {wanted!r} for the {role}.")
    if entry.get("unit"):
        unit = standard_unit(str(entry["unit"]))
        if unit not in UNITS[role]:
            raise InputError(
                f"{table.file}: {entry['unit']!r} is not a unit of {role}. "
                f"Use one of {', '.join(UNITS[role])}."
            )
    elif earlier and earlier.column == column:
        unit = earlier.unit
    else:
        unit = parse_heading(table.headings[column]).unit
    return ColumnChoice(
        column=column, unit=unit if unit in UNITS[role] else None, sign=sign, scale=scale
    )
