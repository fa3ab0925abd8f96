"""The friction of a pull with memory, against the time scale of the motion that meets it."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats

_POINTS = 80
# The curve runs on to this many times the longest memory, by when it has levelled off.
_BEYOND = 30.0


def memory_columns(model: spa.Model) -> dict[str, Floats]:
    """In the engine's units; empty unless the pull shows a memory and gives σ² a value."""
    memory = model.memory
    if memory is None or not model.resolution.resolved:
        return {}
    shortest = 1 / (2 * np.pi * memory.highest_frequency)
    duration = float(np.ptp(model.trace.time))
    time = np.geomspace(shortest, min(_BEYOND * max(*memory.times, shortest), duration), _POINTS)
    frequency = 1 / (2 * np.pi * time)
    friction = long_time_friction(model)[0] * memory.friction_share(frequency)
    return {"time_scale": time, "frequency": frequency, "friction": friction}


def long_time_friction(model: spa.Model) -> tuple[float, float, float]:
    """kT/σ², and its 95% limits."""
    value, high, low = (model.trace.thermal_energy / each for each in model.mean_diffusion())
    return value, low, high
