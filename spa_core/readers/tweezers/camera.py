"""A distance from a camera, which is slower than the force that was saved beside it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats, floats
from ..core.build import calibrate
from ..core.questions import MissingValue
from ..core.raw_pull import Constants, RawPull
from ..core.row_order import take
from ..core.sweeps import block_means
from .blur import fit_blur
from .shape import SMOOTHED

# The beads' own distance mirrors each step of the force in full, and a camera's hardly at all.
_LEAST_MIRRORED = 0.5
# A steady trap keeps within this share of its travel from a smooth curve.
_STEADY = 0.02
# The lengths of the rips share the relative error of the traps' compliance. That matters where the
# camera's blur is also more than this share of a sweep.
_WORST_ERROR, _WORST_BLUR = 0.06, 1 / 80
# In standard errors.
_CLEAR = 3.0
# The camera rounds the trap's turns off over about this share of a sweep, which is left out.
_CORNER = 0.03
_REBUILT = (
    "The distance is slower than the force, as a camera's is. The trap was taken to move "
    "smoothly, and the fast part of the extension is from the force."
)
_TOO_SLOW = (
    "its distance is much slower than its force, as a camera's is. The lengths of the rips then "
    "need the trap's stiffness."
)
_UNSTEADY = (
    "its distance is slower than its force, and the trap does not move steadily; "
    "export the trap position as well"
)


def with_smooth_trap(sweeps: Sequence[RawPull], given: Constants) -> list[RawPull]:
    """Extension + force/k is the trap's position only on times that the camera follows."""
    if sweeps[0].stage is not None:
        return list(sweeps)
    positions, forces, known = zip(*(calibrate(sweep, given) for sweep in sweeps), strict=True)
    stiffness = known[0].spring_constant
    compliance = 1 / stiffness if stiffness else _own_compliance(sweeps[0], positions, forces)
    rebuilt = []
    for sweep, position, force in zip(sweeps, positions, forces, strict=True):
        deflection, corner = compliance * force, round(_CORNER * force.size)
        stage = position if stiffness else position + deflection
        rows = slice(corner, force.size - corner)
        if _is_mirrored(stage - deflection, deflection):
            rebuilt.append(sweep)
        elif (smooth := _smooth_path(stage[rows])) is None:
            rebuilt.append(replace(sweep, altered_noise=sweep.altered_noise or _UNSTEADY))
        else:
            path = (smooth, None) if stiffness else (None, smooth - deflection[rows])
            sweep = replace(take(sweep, rows), notes=(*sweep.notes, _REBUILT))
            rebuilt.append(replace(sweep, stage=path[0], extension=path[1]))
    return rebuilt


def _own_compliance(first: RawPull, distances: Sequence[Floats], forces: Sequence[Floats]) -> float:
    """0 if the distance is as fast as the force, or the force has no fast motion to lend."""
    moves, bends = (np.concatenate([np.diff(v, 2) for v in each]) for each in (distances, forces))
    # Either may have noise of its own, so only their correlation tells. Neighbours share samples.
    chance = np.sqrt(2 * (moves @ moves) * (bends @ bends) / moves.size)
    if first.altered_noise == SMOOTHED or -(moves @ bends) > _CLEAR * chance:
        return 0.0
    blur = fit_blur(list(zip(distances, forces, strict=True)))
    if blur.samples < 1 or _CLEAR * blur.error > 1:
        return 0.0
    if blur.error > _WORST_ERROR and blur.samples > _WORST_BLUR * max(map(len, forces)):
        raise MissingValue(f"{first.name}: {_TOO_SLOW}", ("spring_constant",))
    return blur.compliance


def _is_mirrored(extension: Floats, deflection: Floats) -> bool:
    bends, moves = np.diff(deflection, 2), np.diff(extension, 2)
    return bool(-(bends @ moves) >= _LEAST_MIRRORED * (bends @ bends))


def _smooth_path(stage: Floats) -> Floats | None:
    rows = np.linspace(-1, 1, stage.size)
    smooth = floats(np.polyval(np.polyfit(rows, stage, 3), rows))
    strays = np.std(block_means(stage - smooth, 16)[0]) > _STEADY * np.ptp(smooth)
    return None if strays else smooth
