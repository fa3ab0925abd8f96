"""The landmarks of a retract that do not depend on its zero: noise, ruptures and the free part."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .ruptures import Rupture, find_ruptures
from .series import block_means, line, scatter

# A cantilever forgets its past within drag/k of travel, which is less than this, nm.
_MEMORY = 1.5
_FEWEST_SAMPLES = 16
_FEWEST_FOR_NOISE = 256
# Tilt and interference stay below this slope, and a loaded molecule exceeds it, pN/nm.
STEEPEST_BASELINE = 1.0
_BLOCK = 10.0  # nm


@dataclass(frozen=True, kw_only=True)
class Survey:
    step: float
    """Stage travel per sample, nm."""
    noise: float
    """The sd of the force, thermal and instrumental together, pN."""
    ruptures: list[Rupture]
    free: slice | None
    """The level stretch after the last rupture, if the recording ends on one."""


def survey(stage: Floats, force: Floats) -> Survey:
    step = max(float(stage[-1] - stage[0]) / (stage.size - 1), 1e-12)
    if force.size < _FEWEST_SAMPLES:
        return Survey(step=step, noise=float(force.std()), ruptures=[], free=None)
    # Pressed on the surface the cantilever is quieter than anywhere that matters.
    lifted = int(np.argmax(force >= force[-force.size // 4 :].min()))
    lifted = max(0, min(lifted, force.size - _FEWEST_FOR_NOISE))
    lag = int(max(2, min(_MEMORY / step, (force.size - lifted) / 20)))
    # The floor gives a noiseless curve a scale.
    noise = max(scatter(force[lifted:], lag), 1e-3 * float(np.ptp(force[lifted:])), 1e-9)
    ruptures = find_ruptures(force, step=step, noise=noise, noise_from=lifted)
    free = _free_part(force, ruptures, lifted, step, noise)
    return Survey(step=step, noise=noise, ruptures=ruptures, free=free)


def _free_part(
    force: Floats, ruptures: list[Rupture], lifted: int, step: float, noise: float
) -> slice | None:
    start = max(ruptures[-1].settled if ruptures else 0, lifted)
    tail = force[start:]
    if tail.size < _FEWEST_SAMPLES // 2:
        return None
    blocks = int(min(tail.size * step / _BLOCK, tail.size // 8))
    first, last = _longest_level_run(tail, blocks, step, noise) if blocks >= 3 else (0, tail.size)
    if last - first < tail.size / 3:
        return None
    level = float(tail[first:last].mean())
    if last < tail.size and tail[-tail.size // blocks :].mean() > level + 5 * noise:
        return None  # a slack tether that tightens at the end
    slope = line(tail, first, last)[1] / step
    travel = (last - first) * step
    slope_error = noise * np.sqrt(12 * max(step, _MEMORY / 3) / travel) / travel
    if slope > STEEPEST_BASELINE:
        is_free = slope < 2 * slope_error and _is_lowest(level, ruptures, noise)
    else:
        is_free = slope + 2 * slope_error < STEEPEST_BASELINE or _is_lowest(level, ruptures, noise)
    return slice(start + first, start + last) if is_free else None


def _longest_level_run(tail: Floats, blocks: int, step: float, noise: float) -> tuple[int, int]:
    """Leaves out adhesion that fades slowly, and the jolt when the stage turns."""
    means = block_means(tail, blocks)
    limit = STEEPEST_BASELINE * step * tail.size / blocks + 2 * noise
    edges = np.concatenate(([0], np.flatnonzero(np.abs(np.diff(means)) > limit) + 1, [blocks]))
    longest = int(np.argmax(np.diff(edges)))
    first, last = int(edges[longest]), int(edges[longest + 1])
    # The block next to a steep change holds some of it.
    first, last = first + (first > 0), last - (last < blocks)
    return first * tail.size // blocks, last * tail.size // blocks


def _is_lowest(level: float, ruptures: list[Rupture], noise: float) -> bool:
    """Settles a stretch too short to show a slope: a tether always pulls a little."""
    troughs = [rupture.force - rupture.drop for rupture in ruptures[:-1]]
    return abs(level) < noise or (bool(troughs) and level < min(troughs))
