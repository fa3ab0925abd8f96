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
_FILTERED_GROWTH = 1.6
_BLOCK = 10.0  # nm
_MOST_BLOCKS = 64
# A protein tether can rise as gently as a tilted baseline, but not for longer than this, nm.
_SLACK_TRAVEL = 40.0
# Over less travel than this, nm, a slack tether looks like a baseline.
SLIVER = 10.0
# A slack tether pulls with less than this, so a level beyond it is the detector's offset, pN.
_SLACK_FORCE = 100.0


@dataclass(frozen=True, kw_only=True)
class Survey:
    step: float
    """Stage travel per sample, nm."""
    noise: float
    """The sd of the force, thermal and instrumental together, pN."""
    ruptures: list[Rupture]
    free: slice | None
    """The level stretch after the last rupture, if the recording ends on one."""


def survey(stage: Floats, force: Floats, spring_constant: float) -> Survey:
    step = max(float(stage[-1] - stage[0]) / (stage.size - 1), 1e-12)
    if force.size < _FEWEST_SAMPLES:
        return Survey(step=step, noise=float(force.std()) + 1e-6, ruptures=[], free=None)
    # Pressed on the surface the cantilever is quieter than anywhere that matters.
    lifted = int(np.argmax(force >= force[-force.size // 4 :].min()))
    quiet = max(0, min(lifted, force.size - _FEWEST_FOR_NOISE))
    noise = _noise(force[quiet:], step)
    ruptures = find_ruptures(force, step=step, noise=noise, noise_from=quiet)
    start = max(ruptures[-1].settled if ruptures else 0, lifted)
    free = _free_part(force, start, ruptures, step, noise, spring_constant)
    return Survey(step=step, noise=noise, ruptures=ruptures, free=free)


def steepest_baseline(spring_constant: float) -> float:
    """Tilt and interference stay below this slope, and a loaded molecule exceeds it, pN/nm."""
    return max(1.0, 0.005 * spring_constant)


def level_run(force: Floats, *, step: float, noise: float, spring_constant: float) -> slice:
    """The longest stretch with no steep change: no fading adhesion, repulsion or jolt."""
    blocks = int(min(force.size * step / _BLOCK, force.size // 8, _MOST_BLOCKS))
    if blocks < 3:
        return slice(0, force.size)
    means = block_means(force, blocks)
    limit = steepest_baseline(spring_constant) * min(step * force.size / blocks, 100) + 2 * noise
    edges = np.concatenate(([0], np.flatnonzero(np.abs(np.diff(means)) > limit) + 1, [blocks]))
    longest = int(np.argmax(np.diff(edges)))
    first, last = int(edges[longest]), int(edges[longest + 1])
    # The block next to a steep change holds some of it.
    first, last = first + (first > 0), last - (last < blocks)
    return slice(first * force.size // blocks, max(first, last) * force.size // blocks)


def _noise(force: Floats, step: float) -> float:
    longest = force.size / 16
    lag = int(max(2, min(_MEMORY / step, longest)))
    noise, finer = scatter(force, lag), scatter(force, lag // 2)
    # Noise that grows faster than a random walk is filtered, and has not reached its size yet.
    for _ in range(3):
        if noise > _FILTERED_GROWTH * finer and 2 * lag <= longest:
            lag *= 2
            noise, finer = scatter(force, lag), noise
    # A short curve's noise is poorly known, and too low a value would invent ruptures.
    noise *= 1 + 4 * lag / force.size
    # The floor gives a noiseless curve a scale.
    return max(noise, 1e-4 * float(np.ptp(force)), 1e-6)


def _free_part(
    force: Floats,
    start: int,
    ruptures: list[Rupture],
    step: float,
    noise: float,
    spring_constant: float,
) -> slice | None:
    tail = force[start:]
    run = level_run(tail, step=step, noise=noise, spring_constant=spring_constant)
    samples = run.stop - run.start
    if samples < max(tail.size / 3, _FEWEST_SAMPLES // 2):
        return None
    level = float(tail[run].mean())
    if run.stop < tail.size and tail[-1 - tail.size // 50 :].mean() > level + 5 * noise:
        return None  # a slack tether that tightens at the end
    travel = samples * step
    slope = line(tail, run.start, run.stop)[1] / step
    doubt = 2 * noise * np.sqrt(12 * max(step, _MEMORY / 3) / travel) / travel
    steepest = steepest_baseline(spring_constant)
    is_flat = travel > _BLOCK and slope < max(doubt, steepest / 4)
    if slope + doubt < steepest and (travel > _SLACK_TRAVEL or is_flat):
        is_free = True
    else:
        is_free = slope < max(steepest, doubt) and _is_lowest(level, ruptures, noise, travel)
    return slice(start + run.start, start + run.stop) if is_free else None


def _is_lowest(level: float, ruptures: list[Rupture], noise: float, travel: float) -> bool:
    """Settles a stretch whose slope leaves a doubt: a tether always pulls a little."""
    troughs = [rupture.force - rupture.drop for rupture in ruptures[:-1]]
    telling = bool(troughs) and (travel > SLIVER or abs(level) > _SLACK_FORCE)
    return abs(level) < noise / 3 or (telling and level < min(troughs))
