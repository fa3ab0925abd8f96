"""Tables from two traps: the force that stretches the tether, and what one of them cannot tell."""

import re
from dataclasses import replace

import numpy as np

from ..core.raw_pull import RawPull
from ..tweezers.shape import force_span, tension_sign
from ..tweezers.traps import compliance_shares, differential_force
from .headings import parse_heading
from .table import Table

_MEAN = "Mean tension (pN)"
_NUMBERED = (
    r"(?:corrected)?(?:f|force(?:[hl]f)?(?:force|trap|bead)?|trap|bead)[xy]?([1-4])[xy]?"
    r"(?:force[xy]?)?"
)
_OF_ONE_TRAP = r"(?i)trap[ _]?(stiffness|k\b)|k[ _]?trap|kappa|κ"
_ONE_BEAD = (
    "it has the force on only one bead of two; export that of both traps, or head the column "
    '"Force" if a single trap held the tether'
)
_WHICH_STIFFNESS = (
    "The stiffness in the file may be that of one trap, so it was not used. "
    "Give that of both in series."
)


def along_the_tether(table: Table, forces: list[int]) -> tuple[Table, list[int]]:
    """Of the forces on each trap and axis, that which the pull changes, or two traps' mean."""
    loaded = _loaded(table, forces)
    names = [parse_heading(table.headings[index]).words[-2:] for index in loaded]
    if sorted(names) not in (["1x", "2x"], ["1y", "2y"]):
        return table, loaded
    tensions = [tension_sign(np.nan_to_num(f := table.columns[index])) * f for index in loaded]
    first, second = compliance_shares(tensions)
    note = "The force is the mean tension of both traps, " + (
        "whose fluctuations show no difference in stiffness."
        if first == second
        else f"weighted by 1/k. By their fluctuations, the trap of {table.names[loaded[1]][:40]} "
        f"is {first / second:.2f} times as stiff as the other."
    )
    return replace(
        table,
        headings=[*table.headings, _MEAN],
        columns=[*table.columns, differential_force(tensions, [])],
        notes=(*table.notes, note),
    ), [len(table.headings)]


def _loaded(table: Table, forces: list[int]) -> list[int]:
    spans = [force_span(np.nan_to_num(table.columns[index])) for index in forces]
    return [index for index, span in zip(forces, spans, strict=True) if span > max(spans) / 4]


def within_its_traps(table: Table, column: int, pull: RawPull) -> RawPull:
    """Without what the force in this column cannot support."""
    one_of_two = _is_one_of_two(table, column)
    if one_of_two:
        pull = replace(pull, altered_noise=_ONE_BEAD)
    per_trap = re.search(_OF_ONE_TRAP, " ".join([*table.headings, table.preamble]))
    if (
        (one_of_two or table.headings[column] == _MEAN)
        and per_trap
        and table.stated.spring_constant
    ):
        stated = replace(pull.stated, spring_constant=None)
        pull = replace(pull, stated=stated, notes=(*pull.notes, _WHICH_STIFFNESS))
    return pull


def _is_one_of_two(table: Table, column: int) -> bool:
    """A trap with a number has a partner, unless the table shows that one to be empty."""
    headings = [parse_heading(heading) for heading in table.headings]
    traps = {
        index: match[1]
        for index, heading in enumerate(headings)
        if (index == column or heading.unit == "pN" or heading.words.startswith("f"))
        and (match := re.fullmatch(_NUMBERED, heading.words))
    }
    if column not in traps:
        return False
    others = {index for index, trap in traps.items() if trap != traps[column]}
    return not others or bool(others & {*_loaded(table, list(traps))})
