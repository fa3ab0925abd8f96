"""The part of an approach in which the cantilever is free."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..trace import Trace
from .landmarks import Landmarks
from .levels import level_run
from .series import block_means, scatter
from .stage import denoise_stage

_FEWEST_SAMPLES = 32
# Even where its force looks level, the approach feels the sample within this distance, nm.
_SURFACE_RANGE = 10.0
# How far the zero may drift within one cycle, pN.
_DRIFT = 20.0


def free_approach(
    approach: tuple[ArrayLike, ArrayLike], retract: Trace, found: Landmarks
) -> Trace | None:
    """Running away from the surface, on the retract's clock; None if it has no level part."""
    stage, force = map(floats, approach)
    if stage.ndim != 1 or stage.shape != force.shape or stage.size < _FEWEST_SAMPLES:
        return None
    if not np.isfinite(stage + force).all():
        return None
    if stage[0] > stage[-1]:
        stage, force = floats(stage[::-1]), floats(force[::-1])
    step = float(stage[-1] - stage[0]) / (stage.size - 1)
    if not step > 0:
        return None
    k, noise = retract.spring_constant, max(scatter(force, 2), found.noise / 2)
    run = level_run(force, step=step, noise=noise, spring_constant=k)
    start, stop = run.start + round(_SURFACE_RANGE / step), run.stop
    if stop - start < max(_FEWEST_SAMPLES, 3 * _SURFACE_RANGE / step):
        return None
    if found.free is None and _is_relaxation(force, slice(start, stop), retract, found.noise):
        return None
    ramp, samples = denoise_stage(stage[start:stop]), np.arange(stop - start)
    return replace(
        retract,
        time=samples * retract.time_step,
        stage=ramp,
        extension=ramp - force[start:stop] / k,
    )


def _is_relaxation(force: Floats, level: slice, retract: Trace, noise: float) -> bool:
    """Whether the tether that holds the retract at its end held this sweep at its start too."""
    far, taut = (float(f[-1 - f.size // 50 :].mean()) for f in (force, retract.force))
    return bool(far - block_means(force[level], 8).min() > max(taut - far, 0) + noise)


def parts_from(retract: Trace, approach: Trace, free: slice, noise: float) -> bool:
    """Whether the retract rises ever further above its approach, as only a tether makes it do.

    Tilt and interference are the same in both, and the drag between them is constant.
    """
    shared = (approach.stage[0] <= retract.stage) & (retract.stage <= approach.stage[-1])
    if min(shared.sum() // 2, shared[free].sum()) < _FEWEST_SAMPLES:
        return False
    along, level = (block_means(values, 8) for values in (approach.stage, approach.force))
    stage, force = (block_means(values[shared], 8) for values in (retract.stage, retract.force))
    gap = force - np.interp(stage, along, level)
    # The gap of a tether never shrinks, while drift between the two sweeps goes either way.
    rise, sag = gap[-1] - gap[0], (np.maximum.accumulate(gap) - gap).max()
    return bool(rise > _DRIFT + noise / 2 and sag < rise / 4)
