"""Telling a table from optical tweezers, and cutting it into sweeps."""

from dataclasses import replace

import numpy as np

from ...thresholds import STIFFEST_TRAP
from ..core.build import calibrate, merged
from ..core.clock import new_starts
from ..core.raw_pull import RawPull, numbered, position_of
from ..core.row_order import take, turned
from ..core.sweeps import block_means
from ..core.thermal import stands_still
from ..tweezers.camera import with_smooth_trap
from ..tweezers.cycles import cut_cycles, trap_position
from ..tweezers.shape import (
    SMOOTHED,
    compliance_in,
    is_smoothed,
    looks_trapped,
    stretching_sign,
    tension_sign,
)
from .headings import parse_heading
from .mapping import ColumnPlan
from .still import thermal_pull
from .trap_columns import names_a_trap
from .trap_pairs import within_its_traps

_GUESSED = "It was taken for a recording from optical tweezers, so nothing was zeroed."


def is_trapped(plan: ColumnPlan, pull: RawPull) -> bool:
    known = merged(pull.stated, plan.options.given)
    if origin := pull.stated.origin or known.origin:
        return origin == "tweezers"
    if (known.spring_constant or 0) >= STIFFEST_TRAP:
        return False
    if names_a_trap(plan.table):
        return True
    if pull.force is not None:
        return looks_trapped(position_of(pull), pull.force)
    needs_volts = pull.volts is not None and not known.sensitivity
    if not known.spring_constant or needs_volts:
        return False
    return looks_trapped(*calibrate(replace(pull, trapped=True), plan.options.given)[:2])


def trap_pulls(plan: ColumnPlan, pull: RawPull, roles: tuple[str, str]) -> list[RawPull]:
    """`roles` name the columns that give the position and the force."""
    given = plan.options.given
    pull = _in_time_order(replace(pull, trapped=True))
    force = calibrate(pull, given)[1]
    upright = tension_sign(force) * force
    if stands_still(position_of(pull)) and stands_still(trap_position(pull, upright)):
        return [thermal_pull(plan, pull)]
    if not (given.origin or pull.stated.origin):
        pull = replace(pull, notes=(*pull.notes, _GUESSED))
    if is_smoothed(force):
        pull = replace(pull, altered_noise=SMOOTHED)
    position, signal = roles
    if signal == "force":
        pull = within_its_traps(plan.table, plan.choices[signal].column, pull)
    is_open = _may_be_either(plan, position)
    # From a stage and an extension, the force's sign is not free.
    sign = 1 if plan.choices[signal].sign or signal == "extension" else tension_sign(force)
    pull, tension = turned(pull, signal, sign), sign * force
    # The beads' distance cannot be upside down by itself.
    may_turn = sign < 0 or (position == "stage" and not is_open)
    if may_turn and signal != "extension" and not plan.choices[position].sign:
        pull = turned(pull, position, stretching_sign(position_of(pull), tension))
    if is_open and signal != "extension":
        pull = _as_its_shape_shows(pull, bool(compliance_in(position_of(pull), tension)))
    return numbered(with_smooth_trap(cut_cycles(plan.table.file, pull, tension, given), given))


def _may_be_either(plan: ColumnPlan, role: str) -> bool:
    """Labs say "distance" both of the traps and of the beads. The user's own word is final."""
    heading = parse_heading(plan.table.headings[plan.choices[role].column])
    mapped = "column" in ((plan.options.columns or {}).get(role) or {})
    return not mapped and (heading.role is None or heading.words == "piezodistance")


def _as_its_shape_shows(pull: RawPull, gives_way: bool) -> RawPull:
    position = position_of(pull)
    if gives_way:
        note = "The distance mirrors the force's fluctuations, so it was taken for the extension."
        return replace(pull, stage=None, extension=position, notes=(*pull.notes, note))
    note = (
        "The distance does not clearly follow the force, so it was taken for the trap's position. "
        "If it is that of the beads, map it as the extension."
    )
    return replace(pull, stage=position, extension=None, notes=(*pull.notes, note))


def _in_time_order(pull: RawPull) -> RawPull:
    """For rows that were sorted by distance, with a clock too coarse to tell them all apart."""
    time = pull.time
    if time is None or not (time[1:] < time[:-1]).any():
        return pull
    rows = np.arange(time.size)
    if (np.diff(block_means(time, 16)[0]) < 0).all():
        rows = rows[::-1]
    elif any(time[row - 1] - time[row] > np.ptp(time) / 4 for row in new_starts(time)):
        return pull
    rows = rows[np.argsort(time[rows], kind="stable")]
    return replace(take(pull, rows), notes=(*pull.notes, "The rows were put in time order."))
