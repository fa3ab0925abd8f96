"""The friction of a pull with memory, against the time scale of the motion that meets it."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats

from ..project.units import Unit, Units
from .tables import Drawing, outline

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


def memory_labels(units: Units) -> tuple[str, str]:
    return units.time.axis("Time scale 1/(2πf)"), _friction_unit(units).axis("Friction")


def memory_curve(model: spa.Model, units: Units) -> Drawing:
    if not (columns := memory_columns(model)):
        return Drawing(remarks={"memory": _why_not(model)})
    unit = _friction_unit(units)
    time, friction = units.time(columns["time_scale"]), unit(columns["friction"])
    value, low, high = unit(np.array(long_time_friction(model)))
    ends = time[[0, -1]]
    return Drawing(
        tables={
            "memory": {"time": time, "friction": friction},
            "memory.long": {"time": ends, "friction": np.full(2, value)},
            "memory.limits": outline(ends, np.full(2, low), np.full(2, high)),
        },
        limits={"memory.x": (ends[0], ends[1]), "memory.y": (min(friction.min(), low), high)},
    )


def _friction_unit(units: Units) -> Unit:
    force, time, length = units.force, units.time, units.length
    return Unit(f"{force.label}·{time.label}/{length.label}", force.size * time.size / length.size)


def _why_not(model: spa.Model) -> str:
    if model.memory:
        return "The friction has memory, but σ² is unresolved, so it has no long-time value."
    if model.trace.origin == "simulation":
        return "At this stride the pull shows no memory: one friction suits all its time scales."
    return "Memory in the friction is fitted only to simulations."
