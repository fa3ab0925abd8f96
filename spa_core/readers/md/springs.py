"""The steering spring of a simulation, from what the engines write about it."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.pull import Pull
from ..core.row_order import take


@dataclass(frozen=True, kw_only=True)
class Spring:
    """One pulled coordinate, in the engine's own units."""

    stage: Floats
    extension: Floats
    stiffness: float | None

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.stage) > 0.01 * np.std(self.stage - self.extension))


def fit_spring(time: Floats, position: Floats, force: Floats) -> Spring | None:
    """force = k (start + speed × time − position) holds exactly, which gives k and the target."""
    elapsed = (time - time[0]) / np.ptp(time)
    # In averaged output the first row alone is not an average.
    design = np.column_stack([np.ones_like(time), elapsed, -force])[1:]
    scales = np.abs(design).max(axis=0) + 1e-300
    start, travel, compliance = np.linalg.lstsq(design / scales, position[1:])[0] / scales
    stage = start + travel * elapsed
    misfit = np.std((stage - compliance * force - position)[1:])
    # Against what a straight line leaves, so that a steady rise alone explains nothing.
    wobble = np.std(force - np.polyval(np.polyfit(elapsed, force, 1), elapsed))
    if compliance > 0 and misfit < 0.05 * compliance * wobble:
        return Spring(stage=stage, extension=position, stiffness=1 / compliance)
    return None


def exact_ratio(force: Floats, stretch: Floats) -> float | None:
    """k, if force = k × stretch holds to within the rounding of printed numbers."""
    if not stretch.any():
        return None
    ratio = float(force @ stretch / (stretch @ stretch))
    exact = np.linalg.norm(force - ratio * stretch) < 0.02 * np.linalg.norm(force)
    return ratio if exact and ratio > 0 else None


def at_steady_stiffness(pull: Pull, stiffness: Floats) -> Pull:
    """A spring is often switched on gradually: keep the steady stretch that pulls furthest."""
    assert pull.stage is not None
    starts = np.flatnonzero(np.diff(stiffness, prepend=np.nan) != 0)
    stops = np.append(starts[1:], stiffness.size)
    travel = np.abs(pull.stage[stops - 1] - pull.stage[starts]) * (stiffness[starts] > 0)
    best = int(np.argmax(travel))
    steady = replace(pull, stated=replace(pull.stated, spring_constant=stiffness[starts[best]]))
    if starts.size == 1 and stiffness[0] > 0:
        return steady
    if travel[best] < 0.25 * np.ptp(pull.stage):
        raise InputError(
            f"{pull.name}: the spring constant changes while the target moves. "
            "Use a pull with a constant spring."
        )
    note = "The spring constant changes during the run; only the pull at a steady value is used."
    return replace(take(steady, slice(starts[best], stops[best])), notes=(*pull.notes, note))


def moving(file: str, springs: dict[str, Spring], name: str) -> dict[str, Spring]:
    """The springs whose target moves, under the names of their traces."""
    steered = {label: spring for label, spring in springs.items() if spring.moves}
    if not steered:
        raise InputError(
            f"{file}: the spring's target never moves, as in an umbrella window. "
            "Use a constant-velocity pull."
        )
    return {name if len(steered) == 1 else f"{name} {label}": s for label, s in steered.items()}


def not_a_distance(file: str) -> InputError:
    return InputError(
        f"{file}: the steered coordinate is an angle or another quantity, not a distance. "
        "Use a pull along a distance."
    )
