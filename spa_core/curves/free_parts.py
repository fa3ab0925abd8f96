"""From the parts of a curve in which nothing is attached to the instrument that recorded it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..errors import InputError, require, require_each
from ..instrument.changes import sort_into_instruments
from ..instrument.free_motion import FEWEST_SAMPLES, Direction, FreeMotion, measure_stretch
from ..instrument.instrument import Instrument
from ..trace import Trace
from .landmarks import find_landmarks
from .zero import Zero

# Spring constants closer than this are one value, rounded differently.
_SAME_SPRING = 0.01


def free_motion(
    curve: Trace,
    parts: dict[Direction, Trace | None],
    zero: Zero | None = None,
    *,
    touched: bool = False,
) -> FreeMotion | None:
    """`parts` still hold `zero` in their force. `touched`: their stage is zero at the surface."""
    k, stretches = curve.spring_constant, []
    for direction, part in parts.items():
        if part is not None and len(part) >= FEWEST_SAMPLES:
            deflection = (part.force - zero.at(part.stage) if zero else part.force) / k
            stretch = measure_stretch(
                direction, part.stage, deflection, part.time_step, touched=touched
            )
            stretches.append(stretch)
    if not stretches:
        return None
    return FreeMotion(
        name=curve.name,
        spring_constant=k,
        temperature=curve.temperature,
        sensitivity=curve.source.sensitivity,
        speed=abs(curve.speed),
        stretches=tuple(stretches),
        gap_friction=_gap_friction(parts.get("retract"), parts.get("approach")),
    )


def _gap_friction(retract: Trace | None, approach: Trace | None) -> float:
    """Over the positions that both pass, so that the interference cancels."""
    if retract is None or approach is None:
        return np.nan
    low, high = max(retract.stage[0], approach.stage[0]), min(retract.stage[-1], approach.stage[-1])
    out, back = (
        part.force[(low < part.stage) & (part.stage < high)] for part in (retract, approach)
    )
    if min(out.size, back.size) < FEWEST_SAMPLES:
        return np.nan
    return float(out.mean() - back.mean()) / (retract.speed + approach.speed)


def motion_of(curve: Trace) -> FreeMotion | None:
    """What a curve's preparation measured, or else what it shows as it stands."""
    if curve.free_motion or curve.origin == "simulation":
        return curve.free_motion
    if np.ptp(curve.stage) < np.sqrt(curve.thermal_energy / curve.spring_constant):
        return free_motion(curve, {"still": curve})
    if curve.speed < 0 or curve.origin == "tweezers":
        return None
    free = find_landmarks(curve.stage, curve.force, curve.spring_constant).free
    return free_motion(curve, {"retract": curve[free] if free else None})


def measure_instrument(curves: Trace | Iterable[Trace]) -> Instrument:
    """Pool the free parts of curves, or take a thermal recording with the stage still.

    Give the curves in the order of recording. If the cantilever or the laser's alignment changed
    among them, the result is the instrument with most curves, and `.others` holds the rest.
    Thermal recordings among curves make an instrument of their own, in `.others`.
    """
    curves = require_each(
        [curves] if isinstance(curves, Trace) else curves, Trace, "measure_instrument"
    )
    return pooled_instrument([motion for curve in curves if (motion := motion_of(curve))])


def pooled_instrument(motions: list[FreeMotion]) -> Instrument:
    if not motions:
        raise InputError(
            "None of these curves has a stretch in which the probe is free. Add curves that end "
            "on a baseline or hold their approach, or a thermal recording."
        )
    first, *others = sort_into_instruments(motions)
    return replace(first, others=tuple(others)) if others else first


def alike_in_stiffness(spring_constant: float, other: float) -> bool:
    return abs(spring_constant / other - 1) < _SAME_SPRING


def instrument_for(curve: Trace, instrument: Instrument) -> Instrument | None:
    """Of an instrument and its `.others`, the one that recorded this curve, if that is clear."""
    own = motion_of(curve) if instrument.others else None
    return matching_instrument(instrument, curve.spring_constant, own)


def matching_instrument(
    instrument: Instrument, spring_constant: float, own: FreeMotion | None
) -> Instrument | None:
    """The same, for a curve of which only its spring constant and its free motion are at hand."""
    every = (instrument, *instrument.others)
    for candidate in every if own and instrument.others else ():
        if own and own.key in candidate.keys:
            return candidate
    alike = [c for c in every if alike_in_stiffness(c.spring_constant, spring_constant)]
    alike = [c for c in alike if not c.still] or alike
    return alike[0] if len(alike) == 1 else None


def use_instrument(curve: Trace, instrument: Instrument) -> Trace:
    """The same samples, with their drag, noise and filter taken from a measured instrument."""
    require(curve, Trace, "use_instrument")
    require(instrument, Instrument, "use_instrument")
    found = instrument_for(curve, instrument)
    if found is None:
        springs = ", ".join(f"{i.spring_constant:.4g}" for i in (instrument, *instrument.others))
        raise InputError(
            f"{curve.name}: it cannot be matched to this instrument. Its spring constant is "
            f"{curve.spring_constant:.4g} pN/nm, and the instrument's is {springs}. Measure the "
            "instrument on curves from this cantilever, this one among them."
        )
    found = found.calibrated(curve.spring_constant, curve.temperature)
    baseline = curve.baseline and replace(curve.baseline, instrument=found)
    return replace(curve, instrument=found, baseline=baseline)


def with_instrument(curve: Trace, instrument: Instrument | None) -> Trace:
    """Like `use_instrument`, but a curve that the instrument does not describe keeps its own."""
    if instrument is None or curve.origin == "simulation":
        return curve
    found = instrument_for(curve, instrument)
    # A thermal recording at another rate says nothing of the filter that this curve went through.
    if not found or (found.still and abs(found.tick / curve.time_step - 1) > 0.01):
        return curve
    return use_instrument(curve, instrument)
