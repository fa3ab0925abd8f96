"""Recordings of a hairpin between DNA handles, simple enough to check a reader against."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import signal

KT = 4.114
DIFFUSION = 2.3e5
"""nm²/s, of the distance between two beads of 4.3 µm in water."""


class Recording(NamedTuple):
    time: np.ndarray
    trap: np.ndarray
    force: np.ndarray
    extension: np.ndarray
    ramps: list
    """The first and last time of each."""


def tension_at(trap, unfolded, stiffness, contour=700.0):
    force = np.geomspace(1e-3, 80, 4000)
    stretch = np.clip(1 - 0.5 * np.sqrt(KT / (45 * force)) + force / 1200, 0, None) + 1e-6 * force
    folded = contour * stretch + force / stiffness
    opened = folded + 20 * force / (force + 2)
    return np.where(unfolded, np.interp(trap, opened, force), np.interp(trap, folded, force))


def thermal_motion(stiffness, rate, rng, diffusion=DIFFUSION):
    """Exact steps of a bead in a well whose stiffness changes slowly."""
    memory = np.exp(-stiffness * diffusion / KT / rate)
    kicks = np.sqrt(KT / stiffness * (1 - memory**2)) * rng.normal(size=memory.size)
    steps = zip(memory.tolist(), kicks.tolist(), strict=True)
    return np.array(list(accumulate(steps, lambda x, step: step[0] * x + step[1], initial=0))[1:])


def cycles(count=3, *, rate=1000.0, pause=0.2, stiffness=0.15, span=(720, 850), hops=False, seed=0):
    """Stretch and relax at 100 nm/s. With `hops`, the hairpin flickers near its rip."""
    rng, duration = np.random.default_rng(seed), np.ptp(span) / 100
    knots = np.cumsum([0, *[pause, duration] * 2 * count, pause])
    levels = np.resize(np.repeat(span, 2), knots.size)
    time = np.arange(round(knots[-1] * rate)) / rate
    trap = np.interp(time, knots, levels)
    flicker = rng.normal(0, 8, time.size)[np.arange(time.size) // round(rate / 50)]
    unfolded = trap + (flicker if hops else -5 * np.sign(np.gradient(trap))) > 785
    mean = tension_at(trap, unfolded, stiffness)
    tether = 1 / (0.1 / (tension_at(trap + 0.1, unfolded, stiffness) - mean) - 1 / stiffness)
    force = mean - stiffness * thermal_motion(stiffness + tether, rate, rng)
    ramps = list(zip(knots[1:-1:2], knots[2::2], strict=True))
    return Recording(time, trap, force, trap - force / stiffness, ramps)


def held(*, clamped, seed=0):
    """Hopping at a fixed trap, or under a feedback that holds 14 pN."""
    rng, time = np.random.default_rng(seed), np.arange(20_000) / 1000
    unfolded = np.repeat(rng.random(40) < 0.5, 500)
    trap = 785 + 0.02 * time
    if clamped:
        trap = 778 + signal.lfilter([0.02], [1, -0.98], 17.5 * unfolded)
    force = tension_at(trap, unfolded, 0.15) + rng.normal(0, 0.3, time.size)
    return Recording(time, trap, force, trap - force / 0.15, [])
