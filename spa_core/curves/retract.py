"""From a raw AFM retract to a Trace that is zeroed in force and at contact."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, unmasked
from ..errors import InputError
from ..instrument.free_motion import Direction
from ..instrument.instrument import Instrument
from ..times import has_time_type
from ..trace import LARGEST_VALUE, Baseline, Origin, Source, Trace
from ..units import ROOM_TEMPERATURE
from .approach import free_approach, parts_from
from .contact import find_contact
from .free_parts import free_motion, motion_of
from .landmarks import SLIVER, Landmarks, find_landmarks
from .stage import denoise_stage
from .zero import FreeBlocks, Zero, below_troughs, fit_zero, in_blocks

# A zero within this many standard errors of where it already is stays there.
_SAME_ZERO = 2.5
# How far the zero at the surface may be from that of the free part, pN.
_ROUGH_ZERO = 40.0
# What a tether that has just gained a domain's length pulls with, at the least, pN.
_TROUGH_FORCE = 10.0
_NOT_ZEROED = "No free baseline was found, so the force and the extension keep the file's zeros."
_APPROACH_ONLY = "The retract has no free baseline, so the zero of force comes from the approach."
_NO_SOURCE = Source()


@dataclass(frozen=True, kw_only=True, eq=False)
class Retract(Trace):
    """A prepared Trace, which remembers the zero that was taken out of its force."""

    zero: Zero = field(repr=False)


def prepare_retract(
    time: ArrayLike,
    stage: ArrayLike,
    force: ArrayLike,
    *,
    spring_constant: float,
    temperature: float = ROOM_TEMPERATURE,
    name: str = "trace",
    origin: Origin | None = None,
    source: Source = _NO_SOURCE,
    approach: tuple[ArrayLike, ArrayLike] | None = None,
) -> Trace:
    """Denoise the stage, put the free baseline at zero force and the contact at zero extension.

    The stage must increase away from the surface and tension be positive; offsets do not matter.
    All samples are kept. Without a free baseline or an approach nothing is zeroed, and without
    a contact the stage keeps its origin.

    Pass `approach=(stage, force)` whenever the file has one, with the same signs and offsets, in
    either order of time. It shows the optical interference under the teeth, which the retract
    can only extrapolate, and it is ignored as far as it disagrees with the retract.
    """
    force = _checked_force(force, name)
    if approach is not None:
        approach = _checked_approach(approach, name)
    # Held in a Trace for its checks; the force stands in for the extension.
    given = Trace(
        time=time,  # type: ignore[arg-type]
        stage=stage,  # type: ignore[arg-type]
        extension=force,
        spring_constant=spring_constant,
        temperature=temperature,
        name=name,
        origin=origin,  # type: ignore[arg-type]
        source=source,
    )
    k, stage, force = given.spring_constant, denoise_stage(given.stage), given.extension
    raw = replace(given, stage=stage, extension=_extension(stage, force, k))
    if raw.origin == "simulation" or raw.speed <= 0:
        return raw
    found = find_landmarks(stage, force, k)
    before = free_approach(approach, raw, found) if approach else None
    if (
        before
        and found.free
        and not found.ruptures
        and parts_from(raw, before, found.free, found.noise)
    ):
        found = replace(found, free=None)
    zero = _zero_from_retract(raw, found, before)
    free = found.free if zero else None
    if zero is None and before is not None:
        zero, source = _zero_from_approach(raw, before), _noted(source, _APPROACH_ONLY)
    if zero is None:
        return replace(raw, source=_noted(source, _NOT_ZEROED))

    removed = zero.at(stage)
    force = np.subtract(force, removed, out=removed)
    error = zero.error_between(zero.stage[0], stage[free.start if free else -1])
    contact = find_contact(stage, force, spring_constant=k, noise=found.noise, zero_error=error)
    shift = contact.stage if contact and abs(contact.stage) > contact.error else 0.0
    stage, zero = stage - shift, replace(zero, stage=zero.stage - shift)
    parts: dict[Direction, Trace | None] = {
        "retract": _moved(raw[free], shift) if free else None,
        "approach": _moved(before, shift) if before else None,
    }
    motion = free_motion(raw, parts, zero, touched=contact is not None)
    instrument, baseline = Instrument.of(motion) if motion else None, None
    if free:
        baseline = _baseline(raw[free], error, instrument)
        baseline = replace(baseline, contact_error=contact.error if contact else 0.0)
    return Retract(
        time=given.time,
        stage=stage,
        extension=_extension(stage, force, k, out=force),
        spring_constant=k,
        temperature=temperature,
        name=name,
        origin=given.origin,
        source=source,
        zero=zero,
        baseline=baseline,
        free_motion=motion,
        instrument=instrument,
    )


def _numbers(values: object, what: str) -> Floats:
    with suppress(TypeError, ValueError):
        if not (has_time_type(values) or np.iscomplexobj(values)):  # type: ignore[arg-type]
            return unmasked(values)
    raise InputError(f"{what} is not numeric. Give numbers.")


def _checked_force(values: ArrayLike, name: str) -> Floats:
    force = _numbers(values, f"{name}: the force")
    if not (sound := np.abs(force) < LARGEST_VALUE).all():
        raise InputError(
            f"{name}: the force has no finite value, or an impossible one, at sample "
            f"{np.argmin(sound) + 1}. Use the part before or after it."
        )
    return force


def _checked_approach(approach: object, name: str) -> tuple[Floats, Floats]:
    both = _numbers(approach, f"{name}: the approach")
    if both.ndim != 2 or len(both) != 2:
        raise InputError(f"{name}: give the approach as (stage, force), two arrays of one length.")
    return both[0], both[1]


def _moved(part: Trace, shift: float) -> Trace:
    return replace(part, stage=part.stage - shift, extension=part.extension - shift)


def _extension(stage: Floats, force: Floats, k: float, out: Floats | None = None) -> Floats:
    """Without a temporary array: on a long curve, fresh memory costs more than the arithmetic."""
    bend = np.divide(force, k, out=out)
    return np.subtract(stage, bend, out=bend)


def removed_zero(trace: Trace) -> Floats:
    """The baseline that preparation subtracted, pN per sample: add it to see the raw force."""
    return trace.zero.at(trace.stage) if isinstance(trace, Retract) else np.zeros(len(trace))


def with_baseline_as_it_stands(trace: Trace, found: Landmarks) -> Trace:
    """Measure the free part of a trace that its owner zeroed, and leave the force alone."""
    if found.free is None:
        return trace
    free = trace[found.free]
    blocks = in_blocks(free.stage, free.force, noise=found.noise)
    zero = fit_zero(blocks, None, start=trace.stage[0], stop=trace.stage[-1])
    level = float(free.force.mean())
    # Whatever shape the zero has stays in the teeth, as an error.
    misplaced = replace(zero, error=np.hypot(zero.error, zero.force - level))
    error = misplaced.error_between(max(trace.stage[0], 0), free.stage[0])
    motion = motion_of(trace)
    instrument = trace.instrument or (Instrument.of(motion) if motion else None)
    baseline = _baseline(free, error, instrument)
    if abs(level) > _SAME_ZERO * zero.error.min():
        # A free level above zero is drag that was never taken out, and must not be added again.
        baseline = replace(baseline, level=level)
    return replace(trace, baseline=baseline, free_motion=motion, instrument=instrument)


def _baseline(free: Trace, zero_error: float, instrument: Instrument | None) -> Baseline:
    return Baseline(
        start_time=float(free.time[0]),
        end_time=float(free.time[-1]),
        speed=free.speed,
        zero_error=zero_error,
        instrument=instrument,
    )


def _zero_from_retract(raw: Trace, found: Landmarks, approach: Trace | None) -> Zero | None:
    if found.free is None:
        return None
    stage, force, k = raw.stage, raw.force, raw.spring_constant
    free = in_blocks(stage[found.free], force[found.free], noise=found.noise)
    contact = find_contact(
        stage, force - free.force[0], spring_constant=k, noise=found.noise, zero_error=_ROUGH_ZERO
    )
    # A level stretch that follows neither a fall nor a contact may be a molecule's plateau.
    if contact is None and not found.lets_go:
        return None
    before = in_blocks(approach.stage, approach.force) if approach else None
    surface = float(np.clip(contact.stage, stage[0], free.stage[0])) if contact else stage[0]
    zero = fit_zero(free, before, start=surface, stop=stage[-1])
    earlier = found.ruptures[:-1]
    troughs = FreeBlocks(
        stage[[rupture.middle for rupture in earlier]],
        np.array([rupture.force - rupture.drop - _TROUGH_FORCE for rupture in earlier]),
        np.full(len(earlier), _TROUGH_FORCE**2 + found.noise**2 / 4),
    )
    if lowered := below_troughs(free, zero, troughs):
        zero = fit_zero(lowered, before, start=surface, stop=stage[-1])
    # A sliver of baseline that reads zero can confirm the file's zero, but not improve on it.
    sliver = np.ptp(stage[found.free]) <= SLIVER and abs(free.force.mean()) < found.noise
    if (sliver and not approach) or (np.abs(zero.force) <= _SAME_ZERO * zero.error).all():
        return replace(zero, force=np.zeros_like(zero.force))
    return zero


def _zero_from_approach(raw: Trace, approach: Trace) -> Zero:
    """The straight cantilever's reading: the approach, less the drag that pushed against it."""
    blocks = in_blocks(approach.stage, approach.force)
    zero = fit_zero(blocks, None, start=raw.stage[0], stop=raw.stage[-1])
    # The drag follows from the fluctuations per nanometre, so it needs no true clock.
    motion = free_motion(raw, {"approach": approach}, zero)
    drag = Instrument.of(motion).known_friction[0] * approach.speed if motion else 0.0
    return replace(zero, force=zero.force + drag)


def _noted(source: Source, note: str) -> Source:
    return replace(source, notes=(*source.notes, note))
