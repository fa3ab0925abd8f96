"""A distance from a camera, which is slower than the force that was saved beside it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats, floats
from ..core.build import calibrate
from ..core.questions import MissingValue
from ..core.raw_pull import Constants, RawPull
from ..core.sweeps import block_means
from .blur import Blur, fit_blur
from .shape import SMOOTHED

# The beads' own distance mirrors each step of the force in full, and a camera's hardly at all.
_LEAST_MIRRORED = 0.5
# A steady trap keeps within this share of its travel from a smooth curve.
_STEADY = 0.02
# Relative errors of the traps' compliance. The lengths of the rips share the first, and beyond the
# second the force has no step that the distance could have blurred.
_WORST_ERROR, _NO_RIPS = 0.06, 1 / 3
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
    blur = Blur(1 / stiffness, 0.0) if stiffness else _own_blur(sweeps, positions, forces)
    rebuilt = []
    for sweep, position, force in zip(sweeps, positions, forces, strict=True):
        deflection = blur.compliance * force
        stage = position if stiffness else position + deflection
        if _is_mirrored(stage - deflection, deflection):
            rebuilt.append(sweep)
        elif blur.error > _WORST_ERROR:
            raise MissingValue(f"{sweep.name}: {_TOO_SLOW}", ("spring_constant",))
        elif (smooth := _smooth_path(stage)) is None:
            rebuilt.append(replace(sweep, altered_noise=sweep.altered_noise or _UNSTEADY))
        else:
            path = (smooth, None) if stiffness else (None, smooth - deflection)
            notes = (*sweep.notes, _REBUILT)
            rebuilt.append(replace(sweep, stage=path[0], extension=path[1], notes=notes))
    return rebuilt


def _own_blur(
    sweeps: Sequence[RawPull], distances: Sequence[Floats], forces: Sequence[Floats]
) -> Blur:
    """None for a smoothed force, which has no fast motion to lend."""
    if sweeps[0].altered_noise == SMOOTHED:
        return Blur()
    blur = fit_blur(list(zip(distances, forces, strict=True)))
    return blur if blur.samples >= 1 and blur.error < _NO_RIPS else Blur()


def _is_mirrored(extension: Floats, deflection: Floats) -> bool:
    bends, moves = np.diff(deflection, 2), np.diff(extension, 2)
    return bool(-(bends @ moves) >= _LEAST_MIRRORED * (bends @ bends))


def _smooth_path(stage: Floats) -> Floats | None:
    rows = np.linspace(-1, 1, stage.size)
    smooth = floats(np.polyval(np.polyfit(rows, stage, 3), rows))
    strays = np.std(block_means(stage - smooth, 16)[0]) > _STEADY * np.ptp(smooth)
    return None if strays else smooth
