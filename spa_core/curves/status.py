"""Sorting curves: a regular sawtooth, a miss, or something else."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..display import count as counted
from ..display import number
from ..errors import require_each
from .teeth import Tooth
from .tweezers import Sweep

# Like domains release lengths that agree within this share.
_AGREEMENT = 0.2
_REGULAR_SHARE = 0.6


@dataclass(frozen=True, kw_only=True)
class CurveStatus:
    label: Literal["sawtooth", "miss", "irregular", "stretch", "relax"]
    message: str
    """One plain sentence."""


def curve_status(teeth: list[Tooth]) -> CurveStatus:
    """What `find_teeth` found in a curve. One clean pull with no rupture counts as a sawtooth."""
    teeth = require_each(teeth, Tooth, "curve_status")
    stretches = [tooth for tooth in teeth if tooth.kind != "adhesion"]
    if not stretches:
        return CurveStatus(label="miss", message="No molecule was caught.")
    if teeth[0].sweep:
        return _of_sweep(teeth[0].sweep)
    count, first = len(stretches), stretches[0]
    if count == 1 and first.kind == "unbroken":
        return CurveStatus(label="sawtooth", message="One pull with no rupture, analysed whole.")
    if count == 1:
        after = ", after adhesion" * (len(teeth) > 1)
        if np.isfinite(first.rupture_force):
            return _irregular(f"A single rupture at {number(first.rupture_force)} pN{after}.")
        return _irregular(f"One tooth only{after}: nothing is seen to unfold.")
    # The same count as in a list of all the teeth.
    stuck = len(teeth) - count
    found = f"{len(teeth)} peaks ({stuck} from adhesion)" if stuck else f"{count} peaks"
    chains = sum(tooth.chain is not None for tooth in stretches)
    gains = np.array([tooth.contour_increment for tooth in stretches])
    gains = gains[np.isfinite(gains)]
    if chains < _REGULAR_SHARE * count or gains.size == 0:
        return _irregular(f"{found}, of which a worm-like chain describes {chains}.")
    typical = float(np.median(gains))
    if gains.size == 1 and count > 2:
        return _irregular(f"{found}, but only one increment of contour length can be measured.")
    if gains.size == 1 and typical > 0:
        message = f"{found}; the one unfolding adds {typical:.1f} nm of contour length."
        return CurveStatus(label="sawtooth", message=message)
    alike = np.count_nonzero(np.abs(gains - typical) < _AGREEMENT * typical)
    if alike < _REGULAR_SHARE * max(gains.size, count - 2):
        return _irregular(f"{found} at uneven spacing: several molecules, or unlike domains.")
    return CurveStatus(
        label="sawtooth",
        message=f"{found}; each unfolding adds about {typical:.1f} nm of contour length.",
    )


def _of_sweep(sweep: Sweep) -> CurveStatus:
    label: Literal["stretch", "relax"] = "stretch" if sweep.speed > 0 else "relax"
    parts = []
    for kind, word in (("unfolding", "rip"), ("refolding", "refold")):
        if forces := [rip.force for rip in sweep.rips if rip.kind == kind]:
            low, high = number(min(forces)), number(max(forces))
            where = low if low == high else f"{low} to {high}"
            parts.append(f"{counted(len(forces), word)} at {where} pN")
    found = " and ".join(parts) or "no rip or refold above the noise"
    broken = " Then the tether breaks." * sweep.breaks
    return CurveStatus(label=label, message=f"A {label} with {found}.{broken}")


def _irregular(message: str) -> CurveStatus:
    return CurveStatus(label="irregular", message=message)
