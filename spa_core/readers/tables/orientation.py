"""Signs and retracts of a table: read from the shape of the curve, or else asked for."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats
from ..core.sweeps import find_sweeps, starts_in_contact, surface_end, without_pauses
from .mapping import ColumnPlan
from .tension import tension_sign


@dataclass(frozen=True, kw_only=True)
class Orientation:
    stage_sign: int
    force_sign: int
    retracts: list[slice]
    approaches: list[slice | None]
    """The sweep before each retract."""


def orient(
    plan: ColumnPlan,
    stage: Floats,
    force: Floats,
    k: float,
    time: Floats | None,
    roles: tuple[str, str],
) -> Orientation:
    """`k` is the spring constant. `roles` name the columns that gave the stage and the force."""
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

    def longest(sign: int) -> int:
        return max(retracts(sign), key=lambda index: np.ptp(stage[sweeps[index]][::16]))

    def approach(index: int) -> slice | None:
        return sweeps[index - 1] if index and rising[index - 1] != rising[index] else None

    stage_sign = 1
    if position not in signed and not (tied and signed) and retracts(-1):
        end = surface_end(stage, force)
        rows = moving(longest(-1))
        if end > 0 and starts_in_contact(stage[rows], force[rows] / k):
            stage_sign = -1
        elif end >= 0 and retracts(1):
            raise plan.sign_question(
                f"it is not clear whether the {position} grows away from or towards the surface.",
                position,
                **{position: 1},
            )
    if not retracts(stage_sign):
        raise plan.direction_question(position)
    force_sign = stage_sign if tied else 1
    if signal not in signed and not (tied and signed):
        index = longest(stage_sign)
        rows, before = moving(index), approach(index)
        sign, proven = tension_sign(stage[rows], force[rows], force[before] if before else None, k)
        if sign == -force_sign and proven and not tied:
            force_sign = -1
        elif sign != force_sign:
            raise plan.sign_question(
                f"it is not clear whether tension is positive or negative in the {signal}.",
                signal,
                **{signal: -1 if sign else 1},
            )
    chosen = retracts(stage_sign)
    return Orientation(
        stage_sign=stage_sign,
        force_sign=force_sign,
        retracts=[moving(index) for index in chosen],
        approaches=[approach(index) for index in chosen],
    )


def _rises(stage: Floats) -> bool:
    half = stage.size // 2
    return bool(stage[half:].mean() > stage[: max(half, 1)].mean())
