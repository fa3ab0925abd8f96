"""The landmarks of a retract that do not depend on its zero: noise, ruptures and the free part."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .levels import (
    BLOCK,
    FEWEST_SAMPLES,
    STILL,
    climbs,
    is_held,
    level_run,
    steepest_baseline,
    tightens,
)
from .noise import Noise, measure_noise, reach_of
from .ringing import after_ringing
from .ruptures import Rupture, find_ruptures
from .series import line, scatter

# A cantilever forgets its past within drag/k of travel, which is less than this, nm.
_MEMORY = 1.5
_FEWEST_FOR_NOISE = 256
# A protein tether can rise as gently as a tilted baseline, but not for longer than this, nm.
_SLACK_TRAVEL = 40.0
# Over less travel than this, nm, a slack tether looks like a baseline.
SLIVER = 10.0
# A slack tether pulls with less than this, so a level beyond it is the detector's offset, pN.
_SLACK_FORCE = 100.0


@dataclass(frozen=True, kw_only=True)
class Landmarks:
    step: float
    """Stage travel per sample, nm."""
    noise: float
    """The sd of the force, thermal and instrumental together, pN."""
    ruptures: list[Rupture]
    free: slice | None
    """The level stretch after the last rupture, if the recording ends on one."""
    lets_go: bool = False
    """Whether the force falls to that stretch, in a rupture or slowly as a cell's adhesion does."""


def find_landmarks(stage: Floats, force: Floats, spring_constant: float) -> Landmarks:
    step = max(float(stage[-1] - stage[0]) / (stage.size - 1), 1e-12)
    if (probe := probe_noise(force, step, spring_constant)) is None:
        return Landmarks(step=step, noise=float(force.std()) + 1e-6, ruptures=[], free=None)
    noise = probe.sd
    ruptures = after_ringing(force, find_ruptures(force, probe), noise)
    start = max(ruptures[-1].settled if ruptures else 0, _lifted(force))
    free = _free_part(force, start, ruptures, step, noise, spring_constant)
    if free and is_held(stage, force, free, step, noise, spring_constant):
        free = None
    if (
        free
        and not ruptures
        and climbs(force[_off_surface(force, noise) :], step=step, noise=noise)
    ):
        free = None
    fall = force[: free.start + 1].max() - force[free].max() if free else 0.0
    lets_go = bool(ruptures or fall > _SLACK_FORCE + 5 * noise)
    return Landmarks(step=step, noise=noise, ruptures=ruptures, free=free, lets_go=lets_go)


def probe_noise(force: Floats, step: float, spring_constant: float) -> Noise | None:
    """The noise off the surface; None if there are too few samples to tell."""
    if force.size < FEWEST_SAMPLES:
        return None
    start = max(0, min(_lifted(force), force.size - _FEWEST_FOR_NOISE))
    # If the lower forces are as lively, they are a slack tether's and no contact.
    if scatter(force[:start], 2) > STILL * scatter(force[start:], 2):
        start = 0
    reach = reach_of(step, force.size)
    return measure_noise(force[start:], reach=reach, step=step, spring_constant=spring_constant)


def _lifted(force: Floats) -> int:
    """The first sample with as much force as the last quarter has throughout."""
    return int(np.argmax(force >= force[-force.size // 4 :].min()))


def _off_surface(force: Floats, noise: float) -> int:
    """The end of the steep rise out of contact, whatever the force does later."""
    return int(np.argmax(force >= np.median(force[: force.size // 4]) - noise))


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
    if samples < max(tail.size / 3, FEWEST_SAMPLES // 2):
        return None
    level = float(tail[run].mean())
    if run.stop < tail.size and tail[-1 - tail.size // 50 :].mean() > level + 5 * noise:
        return None  # a slack tether that tightens steeply at the end
    if tightens(tail[run], step=step, noise=noise):
        return None
    travel = samples * step
    slope = line(tail, run.start, run.stop)[1] / step
    doubt = 2 * noise * np.sqrt(12 * max(step, _MEMORY / 3) / travel) / travel
    steepest = steepest_baseline(spring_constant)
    is_flat = travel > BLOCK and slope < max(doubt, steepest / 4)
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
