"""Where the tip leaves the surface."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..trace import Trace
from .levels import steepest_baseline
from .series import line, scatter

_FEWEST_SAMPLES = 4


class Contact(NamedTuple):
    sample: int
    """The first sample that is no longer pressed on the surface."""
    stage: float
    """Where the force passes through zero, nm."""
    error: float


def find_contact(
    stage: Floats, force: Floats, *, spring_constant: float, noise: float, zero_error: float = 0.0
) -> Contact | None:
    """Continues the last of the rise out of compression to zero force. `force` must be zeroed.

    Only the last part counts, because a soft layer bends the contact line, and the crossing
    itself is not used, because without adhesion the force only flattens into the noise there.
    """
    # With the zero too high, a slack tooth would pass for the end of the contact line.
    doubt = min(2 * zero_error, -0.3 * min(float(force[0]), 0.0))
    stop = int(np.argmax(force > -1.5 * noise - doubt))
    if stop == 0 or force[:stop].min() > -5 * noise - doubt:
        return None
    travel = float(stage[stop] - stage[0])
    if (
        -force[:stop].min()
        < min(steepest_baseline(spring_constant), 0.05 * spring_constant) * travel
    ):
        return None
    start = max(0, min(int(np.argmax(force > -10 * noise - doubt)), stop - _FEWEST_SAMPLES))
    count = stop - start
    step = line(stage, start, stop + 1)[1]
    slope = spring_constant
    if count >= _FEWEST_SAMPLES and step > 0:
        slope = min(max(line(force, start, stop)[1] / step, 0.01 * slope), 2 * slope)
    zero = float(stage[start:stop].mean() - force[start:stop].mean() / slope)
    sample = stop + int(np.argmax(stage[stop:] >= zero))
    # Pressed on a hard surface, the cantilever is quieter than it is when free.
    pressed = min(scatter(force[max(0, start - 32) : stop], 2) or noise, noise)
    return Contact(
        sample, zero, float(np.hypot(pressed / np.sqrt(min(count, 8)), zero_error) / slope)
    )


def tethered_times(trace: Trace) -> tuple[float, float]:
    """When a molecule may be held: after the tip leaves the surface, and before it is free."""
    start, end = float(trace.time[0]), float(trace.time[-1])
    if trace.origin == "simulation" or trace.speed <= 0:
        return start, end
    lifted = np.flatnonzero(trace.force > 0)
    start = float(trace.time[lifted[0]]) if lifted.size else end
    return start, min(end, trace.baseline.start_time) if trace.baseline else end
