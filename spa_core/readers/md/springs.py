"""The steering spring of a simulation, from what the engines write about it."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats
from ...errors import InputError
from ..core.questions import UnknownFormat
from ..core.raw_pull import Constants, RawPull, positive
from ..core.row_order import take
from .series import OutputSeries

TAKEN_AS_DISTANCE = "No input file defines the steered coordinate; it is taken to be a distance."
OTHER_BIASES = "Another bias acts on the steered coordinate, and counts as part of the molecule."


@dataclass(frozen=True, kw_only=True, eq=False)
class Spring:
    """One pulled coordinate, in the engine's own units."""

    stage: Floats
    extension: Floats
    stiffness: Floats | float | None

    @property
    def stiffnesses(self) -> Floats:
        """For each row; NaN if it is not known."""
        return np.broadcast_to(np.array(self.stiffness, float), self.stage.shape)

    @property
    def stiffness_changes(self) -> Bools:
        """From each row to the next."""
        return np.abs(np.diff(self.stiffnesses)) > 1e-9 * self.stiffnesses[1:]

    @property
    def force(self) -> Floats:
        return self.stiffnesses * (self.stage - self.extension)

    def or_stiffness(self, given: float | None) -> "Spring":
        """With the user's spring constant, if it has none of its own."""
        return replace(self, stiffness=given) if self.stiffness is None else self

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


def last_digit(values: Floats) -> float:
    """The step to which a column was rounded when it was printed."""
    sample = values[:: 1 + values.size // 1000]
    for decimals in range(10):
        if np.abs(sample - sample.round(decimals)).max() < 1e-12:
            return 10.0 ** -max(decimals, 2)  # a column of round numbers is not a coarse one
    return 0.0


def spring_pull(
    name: str,
    spring: Spring,
    series: OutputSeries,
    *,
    length: float,
    energy: float,
    time: Floats | None,
    notes: tuple[str, ...] = (),
) -> RawPull:
    """`length` and `energy` are the engine's units, in nm and pN·nm; `time` is in s."""
    _refuse_jumps(name, spring.stage)
    rows = _steady_rows(name, spring)
    pull = RawPull(
        name=name,
        time=time,
        stage=spring.stage * length,
        extension=spring.extension * length,
        stated=Constants(
            spring_constant=positive(spring.stiffnesses[rows][0], energy / length**2),
            origin="simulation",
        ),
        simulated=True,
        notes=series.notes + notes,
        place=series.place,
    )
    if not spring.stiffness_changes.any():
        return pull
    note = "The spring constant changes during the run; only the pull at a steady value is used."
    return replace(take(pull, rows), notes=(*pull.notes, note))


def _refuse_jumps(name: str, stage: Floats) -> None:
    """The rows do not show the force at a jump, so its work cannot be told."""
    moves = np.abs(np.diff(stage, prepend=stage[0], append=stage[-1]))
    alone = (moves[:-2] == 0) & (moves[2:] == 0) & (moves[1:-1] > 1.5 * last_digit(stage))
    if moves[1:-1][alone].sum() > moves.sum() / 2:
        raise moves_in_stages(name)


def _steady_rows(name: str, spring: Spring) -> slice:
    """A spring is often switched on gradually: keep the steady stretch that pulls furthest."""
    starts = np.flatnonzero(np.append(True, spring.stiffness_changes))
    stops = np.append(starts[1:], spring.stage.size)
    is_on = spring.stiffnesses[starts] != 0
    travel = np.abs(spring.stage[stops - 1] - spring.stage[starts]) * is_on
    best = int(np.argmax(travel))
    if not is_on.any():
        raise InputError(f"{name}: its spring constant is zero. Use a run in which a spring pulls.")
    if starts.size > 1 and travel[best] < 0.25 * np.ptp(spring.stage):
        raise stiffness_changes(name)
    return slice(starts[best], stops[best])


def moving(file: str, springs: dict[str, Spring], name: str) -> dict[str, Spring]:
    """The springs whose target moves, under the names of their traces."""
    steered = {label: spring for label, spring in springs.items() if spring.moves}
    if not steered:
        raise never_moves(file)
    return {name if len(steered) == 1 else f"{name} {label}": s for label, s in steered.items()}


def never_moves(file: str) -> UnknownFormat:
    return UnknownFormat(
        f"{file}: the target never moves, as in an umbrella window. Use a constant-velocity pull."
    )


def not_a_distance(file: str) -> InputError:
    return InputError(
        f"{file}: the steered coordinate is an angle or another quantity, not a distance. "
        "Use a pull along a distance."
    )


def moves_in_stages(file: str) -> InputError:
    return InputError(
        f"{file}: the spring's target moves in jumps, as in a series of umbrella windows. "
        "Use a constant-velocity pull."
    )


def stiffness_changes(file: str) -> InputError:
    return InputError(
        f"{file}: the spring constant changes during the pull. Use a pull with a constant spring."
    )
