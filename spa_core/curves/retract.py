"""From a raw AFM retract to a Trace that is zeroed in force and at contact."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..trace import Baseline, Source, Trace
from ..units import ROOM_TEMPERATURE
from .contact import find_contact
from .stage import denoise_stage
from .survey import Survey, survey
from .zero import Blocks, Zero, fit_zero, in_blocks

# A zero within this many standard errors of where it already is stays there.
_SAME_ZERO = 2.5
# Closer to the surface than this, the approach feels the sample, nm.
_SURFACE_RANGE = 20.0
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
    source: Source = _NO_SOURCE,
    approach: tuple[ArrayLike, ArrayLike] | None = None,
) -> Trace:
    """Denoise the stage, put the free baseline at zero force and the contact at zero extension.

    The stage must increase away from the surface and tension be positive; offsets do not matter.
    All samples are kept. Without a free baseline nothing is zeroed, and without a contact the
    stage keeps its origin.

    Pass `approach=(stage, force)` whenever the file has one, with the same signs and offsets, in
    either order of time. It shows the optical interference under the teeth, which the retract
    can only extrapolate, and it is ignored as far as it disagrees with the retract.
    """
    # Until it is denoised, the stage stands in for nothing: this checks the input as given.
    given = Trace(
        time=time,  # type: ignore[arg-type]
        stage=stage,  # type: ignore[arg-type]
        extension=force,  # type: ignore[arg-type]
        spring_constant=spring_constant,
        temperature=temperature,
        name=name,
        source=source,
    )
    k, stage, force = given.spring_constant, denoise_stage(given.stage), given.extension
    found = survey(stage, force) if given.kind == "afm" and stage[-1] > stage[0] else None
    zero = _find_zero(stage, force, k, found, approach) if found else None
    if found is None or found.free is None or zero is None:
        return replace(given, stage=stage, extension=stage - force / k)

    force = force - zero.at(stage)
    contact = find_contact(stage, force, spring_constant=k, noise=found.noise)
    error = zero.error_between(contact.stage if contact else stage[0], stage[found.free.start])
    if contact and abs(contact.stage) > _SAME_ZERO * contact.error:
        stage, zero = stage - contact.stage, replace(zero, stage=zero.stage - contact.stage)
    trace = Retract(
        time=given.time,
        stage=stage,
        extension=stage - force / k,
        spring_constant=k,
        temperature=temperature,
        name=name,
        source=source,
        zero=zero,
    )
    return replace(trace, baseline=_measure(trace[found.free], error))


def removed_zero(trace: Trace) -> Floats:
    """The baseline that preparation subtracted, pN per sample: add it to see the raw force."""
    return trace.zero.at(trace.stage) if isinstance(trace, Retract) else np.zeros(len(trace))


def baseline_as_it_stands(trace: Trace, found: Survey) -> Baseline | None:
    """Measure the free part of a trace that its owner zeroed, and leave the force alone."""
    if found.free is None:
        return None
    free = trace[found.free]
    blocks = in_blocks(free.stage, free.force, noise=found.noise)
    zero = fit_zero(blocks, None, start=trace.stage[0], stop=trace.stage[-1])
    level = float(free.force.mean())
    # Whatever shape the zero has stays in the teeth, as an error.
    misplaced = replace(zero, error=np.hypot(zero.error, zero.force - level))
    error = misplaced.error_between(max(trace.stage[0], 0), free.stage[0])
    flat = replace(free, extension=free.extension + zero.at(free.stage) / free.spring_constant)
    baseline = _measure(flat, error)
    if baseline is None or abs(level) <= _SAME_ZERO * zero.error.min():
        return baseline
    # A free level above zero is drag that was never taken out, and must not be added again.
    return replace(baseline, drag=baseline.drag - level)


def _measure(free: Trace, zero_error: float) -> Baseline | None:
    try:
        from ..fitting.baseline import measure_baseline
    except ImportError:
        return None
    return measure_baseline(free, zero_error=zero_error)


def _find_zero(
    stage: Floats,
    force: Floats,
    spring_constant: float,
    found: Survey,
    approach: tuple[ArrayLike, ArrayLike] | None,
) -> Zero | None:
    if found.free is None:
        return None
    free = in_blocks(stage[found.free], force[found.free], noise=found.noise)
    contact = find_contact(
        stage, force - free.force[0], spring_constant=spring_constant, noise=found.noise
    )
    # A level stretch that follows neither a rupture nor a contact may be a molecule's plateau.
    if contact is None and not found.ruptures:
        return None
    surface = contact.stage if contact else float(stage[0])
    before = _free_approach(approach, surface + _SURFACE_RANGE) if approach else None
    zero = fit_zero(free, before, start=surface, stop=float(stage[-1]))
    if (np.abs(zero.force) <= _SAME_ZERO * zero.error).all():
        return replace(zero, force=np.zeros_like(zero.force))
    return zero


def _free_approach(approach: tuple[ArrayLike, ArrayLike], nearest: float) -> Blocks | None:
    stage, force = map(floats, approach)
    if stage.ndim != 1 or stage.shape != force.shape:
        return None
    free = np.isfinite(stage + force) & (stage > nearest)
    stage, force = stage[free], force[free]
    if stage.size < 32 or abs(stage[-1] - stage[0]) < _SURFACE_RANGE:
        return None
    return in_blocks(stage, force, noise=float(np.diff(force).std() / np.sqrt(2)) + 1e-6)
