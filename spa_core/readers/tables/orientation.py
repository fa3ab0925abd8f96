"""Signs and retracts of a table: read from the shape of the curve, or else asked for."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats
from ...curves.survey import survey
from ..core.sweeps import block_means, find_sweeps, first_slope, surface_end, without_pauses
from .mapping import Plan

# Against a hard surface the force changes by about k for each nm of the stage.
_CONTACT_SLOPES = (0.4, 2.5)
_CONTACT_MARGIN = 10.0  # nm
# The drops of one sign decide once they sum to this many times those of the other.
_OUTWEIGHS = 2


@dataclass(frozen=True, kw_only=True)
class Orientation:
    stage_sign: int
    force_sign: int
    retracts: list[slice]
    approaches: list[slice | None]
    """The sweep before each retract."""


def orient(
    plan: Plan, stage: Floats, bend: Floats, time: Floats | None, roles: tuple[str, str]
) -> Orientation:
    """`bend` is force / k. `roles` name the columns that gave the stage and the force."""
    position, signal = roles
    signed = [role for role in roles if plan.choices[role].sign]
    # A stage computed from the extension already fixes the one sign against the other.
    tied = "extension" in roles
    sweeps = find_sweeps(stage, time)
    rising = [_rises(stage[sweep]) for sweep in sweeps]
    if not sweeps:
        raise plan.question(f"the {position} never moves.")

    def retracts(sign: int) -> list[int]:
        return [index for index, up in enumerate(rising) if up == (sign > 0)]

    @cache
    def moving(index: int) -> slice:
        sweep, sign = sweeps[index], 1 if rising[index] else -1
        part = without_pauses(stage[sweep], sign, alone=len(sweeps) == 1)
        return slice(sweep.start + part.start, sweep.start + part.stop)

    def longest(sign: int) -> tuple[Floats, Floats]:
        rows = moving(max(retracts(sign), key=lambda index: np.ptp(stage[sweeps[index]][::16])))
        return stage[rows], bend[rows]

    stage_sign = 1
    if position not in signed and not (tied and signed) and retracts(-1):
        end = surface_end(stage, bend)
        if end > 0 and _is_contact(*first_slope(*longest(-1))):
            stage_sign = -1
        elif end >= 0 and retracts(1):
            raise plan.question(
                f"it is not clear whether the {position} grows away from the surface (sign 1) "
                "or towards it (sign -1).",
                **{position: 1},
            )
    if not retracts(stage_sign):
        raise plan.question(
            f"the {position} only falls, as in an approach. If this is a retract, give the "
            f'{position} the sign -1, or set "reverse" if the rows are stored last to first.'
        )
    force_sign = stage_sign if tied else 1
    if signal not in signed and not (tied and signed):
        sign, is_sure = _tension_sign(*longest(stage_sign))
        if sign * force_sign < 0 and is_sure and not tied:
            force_sign = -1
        elif sign * force_sign < 0:
            raise plan.question(
                f"it is not clear whether tension is positive (sign 1) or negative (sign -1) in "
                f"the {signal}.",
                **{signal: -1},
            )
    chosen = retracts(stage_sign)
    return Orientation(
        stage_sign=stage_sign,
        force_sign=force_sign,
        retracts=[moving(index) for index in chosen],
        approaches=[sweeps[i - 1] if i and rising[i - 1] != rising[i] else None for i in chosen],
    )


def _is_contact(slope: float, at_once: bool) -> bool:
    return at_once and _CONTACT_SLOPES[0] < abs(slope) < _CONTACT_SLOPES[1]


def _tension_sign(stage: Floats, bend: Floats) -> tuple[int, bool]:
    """The likely sign of tension along a retract, and whether the curve proves it.

    It rises out of a contact, and falls at a rupture. Where these disagree, -1 leads to a question.
    """
    stage, bend = (block_means(values, 20_000)[0] for values in (stage, bend))
    slope, at_once = first_slope(stage, bend)
    sign, in_contact = int(np.sign(slope)), _is_contact(slope, at_once)
    # A coarsely sampled contact line looks like a rupture of the other sign, and the reverse.
    pressed = abs(bend[0] - np.median(bend)) + _CONTACT_MARGIN if in_contact else 0
    start = int(pressed / np.ptp(stage) * stage.size)
    falls, rises = (_drops(stage, way * bend, start) for way in (1, -1))
    if max(sum(falls), sum(rises)) <= _OUTWEIGHS * min(sum(falls), sum(rises)):
        return (sign, in_contact) if in_contact or not falls else (-1, False)
    ruptured, several = 1 if sum(falls) > sum(rises) else -1, max(len(falls), len(rises)) > 1
    if in_contact and not several:
        return (sign, True) if sign == ruptured else (-1, False)
    return ruptured, several


def _drops(stage: Floats, bend: Floats, start: int) -> list[float]:
    ramp = np.linspace(0, np.ptp(stage), stage.size)
    return [found.drop for found in survey(ramp, bend, 1.0).ruptures if found.middle >= start]


def _rises(stage: Floats) -> bool:
    half = stage.size // 2
    return bool(stage[half:].mean() > stage[: max(half, 1)].mean())
