"""Which sign of a retract's force is tension.

Tension builds up no faster than the stage bends the spring, and is lost in an instant. The start
of the curve, its sudden changes and the skew of its teeth are each asked, and none may dissent.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...curves.landmarks import SLIVER, probe_noise
from ...curves.levels import steepest_baseline
from ...curves.noise import Noise
from ...curves.ruptures import find_ruptures
from ...curves.swings import Swing, find_swings
from ...curves.zero import FRINGE
from ...units import BOLTZMANN, ROOM_TEMPERATURE
from ..core.sweeps import CONTACT_SLOPES, block_means, starts_in_contact

# The recoil from a rupture is over within this travel, nm, or this many samples.
_RECOIL, _RECOIL_SAMPLES = 3.0, 2
# One direction decides once it has this many times the size or the steepness of the other.
_OUTWEIGHS = 2
# The most that noise changes the force by: from one sample to the next, and at all.
_NOISE_JUMP, _NOISE_RANGE = 5, 8  # sd
# No single molecule bears this force, pN.
_STRONGEST_TETHER = 2000.0


class Tension(NamedTuple):
    sign: int
    """0 if the evidence conflicts, or there is none."""
    proven: bool
    """Whether it is sure enough to turn the force over unasked."""


def tension_sign(stage: Floats, force: Floats, approach: Floats | None, k: float) -> Tension:
    """`approach` is the force on the way in."""
    stage, force = (block_means(values, 20_000)[0] for values in (stage, force))
    step = max(float(np.ptp(stage)) / max(stage.size - 1, 1), 1e-12)
    if (noise := probe_noise(force, step, k)) is None:
        return Tension(int(np.sign(force[-1] - force[0])), proven=False)
    swings = find_swings(force, noise)
    if not any(_tells(swing, noise, step, k) for swing in swings):
        return Tension(0, proven=False)
    first, (slowest, fastest) = swings[0], (share * k * step for share in CONTACT_SLOPES)
    lasts = first.samples > _RECOIL_SAMPLES and abs(first.change) / first.slope * step > _RECOIL
    at_once = starts_in_contact(stage, force / k)
    is_hard = at_once and slowest < first.slope < fastest
    is_loading = lasts and first.slope < fastest and not _is_stepped(first, force, noise, is_hard)
    loading = int(np.sign(first.change)) if is_loading else 0
    # Rising out of a contact can be steeper than any later fall.
    later = swings[1:] if lasts or is_hard else swings
    sudden = _outweighing([swing for swing in later if swing.slope > fastest])
    skew = _steeper(later)
    votes = {loading, -sudden, -skew} - {0}
    if len(votes) != 1:
        return Tension(0, proven=False)
    pressed = at_once or _is_indented(first, approach)
    return Tension(votes.pop(), bool(sudden or (loading and pressed) or (skew and len(later) > 2)))


def _tells(swing: Swing, noise: Noise, step: float, k: float) -> bool:
    """Whether it is more than a fringe of interference, or a rare swing of thermal motion."""
    size, steepest = abs(swing.change), steepest_baseline(k)
    if swing.slope < steepest * step:
        return size > steepest * FRINGE / np.pi
    # Few samples can hide some of the thermal sd, but much less means averaging or a wrong k.
    thermal = min((k * BOLTZMANN * ROOM_TEMPERATURE) ** 0.5, 3 * noise.sd)
    # Noise is quick, so a slow change need only be well beyond the thermal sd.
    if (swing.stop - swing.start) * step > SLIVER and size > _NOISE_RANGE / 2 * thermal:
        return True
    return bool(size > _NOISE_RANGE * max(noise.sd, thermal))


def _is_stepped(swing: Swing, force: Floats, noise: Noise, is_hard: bool) -> bool:
    """Whether ruptures make up much of it, as they do where several tethers break in turn."""
    falling = -np.sign(swing.change) * force
    drops = [r.drop for r in find_ruptures(falling, noise) if swing.start <= r.middle < swing.stop]
    if is_hard and (len(drops) < 2 or swing.samples > 2 * noise.reach):
        return False  # the corner of a contact can pass for one
    # One at the very start, or between few samples, shows only as a jump beyond the noise's.
    jump = -np.diff(falling[swing.start : swing.stop]).min() - _NOISE_JUMP * noise.sd
    return bool(3 * max(sum(drops), jump) > abs(swing.change))


def _outweighing(swings: list[Swing]) -> int:
    """The direction that has most of their change."""
    up, down = (sum(max(way * swing.change, 0) for swing in swings) for way in (1, -1))
    return (up > _OUTWEIGHS * down) - (down > _OUTWEIGHS * up)


def _steeper(swings: list[Swing]) -> int:
    """The direction in which the force changes much faster."""
    if len(swings) < 2:
        return 0
    up, down = (
        float(np.average(np.log([s.slope for s in alike]), weights=[s.change**2 for s in alike]))
        for alike in ([swing for swing in swings if way * swing.change > 0] for way in (1, -1))
    )
    return int(np.sign(up - down)) if abs(up - down) > np.log(_OUTWEIGHS) else 0


def _is_indented(first: Swing, approach: Floats | None) -> bool:
    """A soft sample: the approach builds up a force beyond any tether's, which `first` undoes."""
    if approach is None:
        return False
    means = block_means(approach, 200)[0]
    return bool((means[0] - means[-1]) * np.sign(first.change) > _STRONGEST_TETHER)
