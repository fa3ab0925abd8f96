"""Signs and retracts of a table: read from the shape of the curve, or else asked for."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ..core.sweeps import find_sweeps, first_slope, surface_end, without_pauses
from .mapping import Plan

# Against a hard surface the force changes by about k for each nm of the stage.
_CONTACT_SLOPES = (0.4, 2.5)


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

    def retracts(sign: int) -> list[slice]:
        return [sweep for sweep, up in zip(sweeps, rising, strict=True) if up == (sign > 0)]

    def contact(sign: int) -> tuple[float, bool]:
        if not retracts(sign):
            return 0.0, False
        sweep = max(retracts(sign), key=lambda part: np.ptp(stage[part]))
        moving = without_pauses(sign * stage[sweep], alone=len(sweeps) == 1)
        slope, at_once = first_slope(stage[sweep][moving], bend[sweep][moving])
        return slope, at_once and _CONTACT_SLOPES[0] < abs(slope) < _CONTACT_SLOPES[1]

    stage_sign = 1
    if position not in signed and not (tied and signed) and retracts(-1):
        end = surface_end(stage, bend)
        if end > 0 and contact(-1)[1]:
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
        slope, is_contact = contact(stage_sign)
        if slope * force_sign < 0 and is_contact and not tied:
            force_sign = -1
        elif slope * force_sign < 0:
            raise plan.question(
                f"it is not clear whether tension is positive (sign 1) or negative (sign -1) in "
                f"the {signal}.",
                **{signal: -1},
            )
    parts, approaches = [], []
    for index, sweep in enumerate(sweeps):
        if rising[index] == (stage_sign > 0):
            moving = without_pauses(stage_sign * stage[sweep], alone=len(sweeps) == 1)
            parts.append(slice(sweep.start + moving.start, sweep.start + moving.stop))
            comes_in = index > 0 and rising[index - 1] != rising[index]
            approaches.append(sweeps[index - 1] if comes_in else None)
    return Orientation(
        stage_sign=stage_sign, force_sign=force_sign, retracts=parts, approaches=approaches
    )


def _rises(stage: Floats) -> bool:
    half = stage.size // 2
    return bool(stage[half:].mean() > stage[: max(half, 1)].mean())
