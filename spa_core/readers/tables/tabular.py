"""From a table to pulls: clean rows in time order, the right signs, one pull for each retract."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.build import calibrate, check_length, merged, origin_of, refuse_constant
from ..core.clock import new_starts, surviving_rows
from ..core.quantities import VOLTS
from ..core.questions import MappingNeeded
from ..core.raw_pull import Constants, Options, RawPull, numbered, position_of, positive
from ..core.row_order import (
    BadRow,
    check_order,
    clean_rows,
    past_time_jumps,
    patch_rows,
    take,
    turned,
)
from ..core.salvage import attempt
from ..core.sweeps import noise_of, turns_with_force
from ..core.thermal import stands_still
from .mapping import ColumnPlan, plan_columns
from .orientation import orient
from .still import thermal_pull, with_still_stage
from .table import Table
from .trap_columns import with_trap_columns
from .trap_pulls import is_trapped, trap_pulls


def read_tables(tables: Sequence[Table], options: Options) -> list[RawPull]:
    """The pulls of every sheet or group. One that holds something else is passed over."""
    pulls: list[RawPull] = []
    unclear: list[Table] = []
    for table in tables:
        plan = _plan(table, options) or _plan(with_trap_columns(table, options), options)
        # Beside other sheets or channels, a lone force is rather a part of their pulls.
        if plan is None or (plan.has_no_position and len(tables) > 1):
            unclear.append(table)
        else:
            pulls += _pulls(plan) if len(tables) == 1 else attempt(table.name, _one_of_many, plan)
    if not pulls:
        largest = max(unclear, key=_rows)
        pulls = _pulls(plan_columns(with_trap_columns(largest, options), options))
        unclear.remove(largest)
    notes = tuple(f"{table.name} has other columns and was left out." for table in unclear[:5])
    return [replace(pull, notes=pull.notes + notes) for pull in pulls]


def _plan(table: Table, options: Options) -> ColumnPlan | None:
    try:
        return plan_columns(table, options)
    except MappingNeeded:
        return None


def _rows(table: Table) -> int:
    return table.columns[0].size


def _one_of_many(plan: ColumnPlan) -> list[RawPull]:
    """No answer would mend a dead channel, so it must not hold up the others with a question."""
    for role in _roles(plan):
        refuse_constant(plan.table.name, role, plan.values(role))
    return _pulls(plan)


def _pulls(plan: ColumnPlan) -> list[RawPull]:
    rows = _all_rows(plan)
    if plan.has_no_position:
        return [thermal_pull(plan, _whole_rows(plan, with_still_stage(rows)))]
    try:
        return _retracts(plan, rows)
    except BadRow:
        patched, cycles = patch_rows(rows), []
        with suppress(InputError):
            cycles = _retracts(plan, patched)
        if len(cycles) < 2:
            raise
    note = f"Some rows lack a value, the first at {_first_patched(patched)}. They are not used."
    return [_without_patches(replace(cycle, notes=(*cycle.notes, note))) for cycle in cycles]


def _first_patched(pull: RawPull | None) -> str | None:
    if pull is None or pull.patched is None or not pull.patched.any():
        return None
    return pull.place(int(np.argmax(pull.patched)))


def _without_patches(cycle: RawPull) -> RawPull:
    if place := _first_patched(cycle):
        cause = f"{cycle.name}: at {place} a value is missing or not a number. Mend that row."
        return RawPull(name=cycle.name, refusal=InputError(cause))
    return replace(cycle, approach=None) if _first_patched(cycle.approach) else cycle


def _retracts(plan: ColumnPlan, rows: RawPull) -> list[RawPull]:
    given = plan.options.given
    pull = _whole_table(plan, rows)
    roles = _roles(plan)
    if not _is_simulation(pull, given) and is_trapped(plan, pull):
        return trap_pulls(plan, pull, roles)
    stage, force, known = calibrate(pull, given)
    assert known.spring_constant
    if stands_still(stage) and not _is_simulation(pull, known):
        return [thermal_pull(plan, pull)]
    _check_scales(plan, pull, force, known.spring_constant, roles)
    if roles[0] == "extension" and not all(plan.choices[role].sign for role in roles):
        pull = _with_smooth_stage(plan, pull, force / known.spring_constant, roles)
        stage, force, _ = calibrate(pull, given)
    bend = force / known.spring_constant
    if pull.time is None:
        check_order(plan.table.file, pull, bend)
    if _is_simulation(pull, known):
        _check_steered(plan, stage, force, roles)
        return _runs(pull)
    found = orient(plan, stage, force, known.spring_constant, pull.time, roles)
    pull = turned(pull, roles[0], found.stage_sign)
    pull = turned(pull, roles[1], found.force_sign)
    pulls = []
    for retract, approach in zip(found.retracts, found.approaches, strict=True):
        part = take(pull, retract)
        part = past_time_jumps(part) if _length(part) < stage.size else part
        pulls.append(replace(part, approach=take(pull, approach) if approach else None))
    if len(pulls) > 1:
        return numbered(pulls)
    if (kept := _length(pulls[0])) < stage.size:
        note = f"The retract is {kept:,} of the table's {stage.size:,} rows."
        return [replace(pulls[0], notes=(*pulls[0].notes, note))]
    return pulls


def _check_scales(
    plan: ColumnPlan, pull: RawPull, force: Floats, stiffness: float, roles: tuple[str, str]
) -> None:
    """Headings and spring constants do come in the wrong unit. Units from the user are final."""
    mapping = plan.options.columns or {}
    if all((mapping.get(role) or {}).get("unit") for role in roles):
        return
    every = 1 + force.size // 100_000
    travel, span = np.ptp(getattr(pull, roles[0])[::every]), np.ptp(force[::every])
    if travel and span and (min(travel, span) < 0.01 or span / stiffness > 20 * travel):
        raise plan.question(
            f"the {roles[0]} spans {travel:.3g} nm and the force {span:.3g} pN, which is not "
            f"credible with a spring of {stiffness:.4g} pN/nm. Check that value and the units."
        )


def _length(pull: RawPull) -> int:
    return position_of(pull).size


def _roles(plan: ColumnPlan) -> tuple[str, str]:
    """The two columns that are used; a third would only repeat them."""
    first, second, *_ = (
        r for r in ("stage", "force", "deflection", "extension") if r in plan.choices
    )
    return (first, second) if first == "stage" else ("extension", first)


def _all_rows(plan: ColumnPlan) -> RawPull:
    table = plan.table
    signals = {role: plan.values(role) for role in plan.choices}
    if "deflection" in signals and plan.choices["deflection"].unit in VOLTS:
        signals["volts"] = signals.pop("deflection")
    return RawPull(
        name=table.name,
        stated=table.stated,
        notes=table.notes,
        warnings=table.warnings,
        needs_zero=plan.switch("zero"),
        place=table.place,
        **signals,  # type: ignore[arg-type]
    )


def _whole_rows(plan: ColumnPlan, rows: RawPull) -> RawPull:
    pull = clean_rows(plan.table.file, rows, reverse=plan.switch("reverse"))
    check_length(plan.table.file, _length(pull))
    return pull


def _whole_table(plan: ColumnPlan, rows: RawPull) -> RawPull:
    pull = _whole_rows(plan, rows)
    if pull.stage is not None and pull.extension is not None and pull.force is not None:
        slope = _exact_slope(pull.stage - pull.extension, pull.force)
        if slope and not pull.stated.spring_constant:
            pull = replace(pull, stated=replace(pull.stated, spring_constant=abs(slope)))
        if slope and not any(plan.choices[role].sign for role in ("stage", "force")):
            pull = turned(pull, "force", int(np.sign(slope)))
    return replace(pull, extension=None) if "extension" not in _roles(plan) else pull


def _exact_slope(stretch: Floats, force: Floats) -> float | None:
    """The spring constant, with its sign, where three columns agree on one."""
    stretch, force = stretch - stretch.mean(), force - force.mean()
    product = float(stretch @ force)
    if product**2 <= 0.999 * (stretch @ stretch) * (force @ force):
        return None
    return product / float(stretch @ stretch) if positive(abs(product)) else None


def _with_smooth_stage(
    plan: ColumnPlan, pull: RawPull, bend: Floats, roles: tuple[str, str]
) -> RawPull:
    assert pull.extension is not None
    sign = turns_with_force(pull.extension, bend)
    if not sign:
        raise plan.sign_question(f"the sign of the {roles[1]} is not clear.", roles[1], extension=1)
    return turned(pull, "extension" if plan.choices[roles[1]].sign else roles[1], sign)


def _is_simulation(pull: RawPull, given: Constants) -> bool:
    stage, known = position_of(pull), merged(pull.stated, given)
    if pull.time is not None:
        step = float(np.ptp(pull.time)) / (stage.size - 1)
    elif known.sample_rate:
        step = 1 / known.sample_rate
    else:
        step = np.ptp(stage) / stage.size / (known.speed or 1)
    return origin_of(pull, known, float(step)) == "simulation"


def _check_steered(plan: ColumnPlan, stage: Floats, force: Floats, roles: tuple[str, str]) -> None:
    if not np.ptp(stage):
        raise InputError(f"{plan.table.file}: the target never moves. Use a steered run.")
    if (
        roles[0] == "stage"
        and np.abs(np.diff(stage)).sum() > 20 * np.ptp(stage)
        and noise_of(stage) > np.ptp(stage) / stage.size
    ):
        raise plan.question("the column taken as the stage jitters, which a steered target cannot.")
    unsigned = (
        plan.choices.keys() - {"time"} == {"stage", "force"} and not plan.choices["force"].sign
    )
    if unsigned and force.mean() < 0 and stage[-1] > stage[0]:
        raise plan.sign_question("it is not clear whether tension is positive.", "force", force=-1)


def _runs(pull: RawPull) -> list[RawPull]:
    """Each steered run whole and as it is, in either direction, with its restarts joined."""
    if (time := pull.time) is None:
        return [pull]
    edges = [0, *new_starts(time), time.size]
    return numbered(
        [take(pull, a + np.flatnonzero(surviving_rows(time[a:b]))) for a, b in pairwise(edges)]
    )
