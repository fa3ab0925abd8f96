"""A distance from a camera, which is slower than the force that was saved beside it."""

from dataclasses import replace

import numpy as np

from ...arrays import floats
from ..core.build import calibrate
from ..core.raw_pull import Constants, RawPull
from ..core.sweeps import block_means

# The beads' own distance mirrors each step of the force in full, and a camera's hardly at all.
_LEAST_MIRRORED = 0.5
# A steady trap keeps within this share of its travel from a smooth curve.
_STEADY = 0.02
_REBUILT = (
    "The distance is slower than the force, as a camera's is. The trap was taken to move "
    "smoothly, and the fast part of the extension is from the force."
)
_UNSTEADY = (
    "its distance is slower than its force, and the trap does not move steadily; "
    "export the trap position as well"
)


def with_smooth_trap(sweep: RawPull, given: Constants) -> RawPull:
    """Extension + force/k is the trap's position only on times that the camera follows."""
    if sweep.stage is not None or sweep.extension is None:
        return sweep
    stage, force, known = calibrate(sweep, given)
    if not known.spring_constant:
        return sweep
    bends, moves = np.diff(force, 2) / known.spring_constant, np.diff(sweep.extension, 2)
    if -(bends @ moves) >= _LEAST_MIRRORED * (bends @ bends):
        return sweep
    rows = np.linspace(-1, 1, stage.size)
    smooth = floats(np.polyval(np.polyfit(rows, stage, 3), rows))
    if np.std(block_means(stage - smooth, 16)[0]) > _STEADY * np.ptp(smooth):
        return replace(sweep, altered_noise=sweep.altered_noise or _UNSTEADY)
    return replace(sweep, stage=smooth, extension=None, notes=(*sweep.notes, _REBUILT))
