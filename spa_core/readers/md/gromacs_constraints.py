"""GROMACS pulls without a spring: constraints, and forces that came with nothing else."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...units import KJ_PER_MOL, PICOSECOND
from ..core.build import refuse_constant
from ..core.questions import MissingValue, PartMissing
from ..core.raw_pull import Constants, RawPull
from .gromacs_springs import Pulled, check_interval, fitted_spring
from .readings import mismatch
from .records import check_values
from .xvg import Output

_FROM_LOWER_END = (
    "No file tells where the pull began, so positions count from the lower end of its range."
)


def is_constraint(run: Pulled) -> bool:
    """The .mdp says so. Without one, only a constraint keeps a position exactly on schedule."""
    stated = run.stated
    if stated and (stated.is_angle or stated.kind not in ("umbrella", "constraint")):
        return False
    if stated and stated.kind == "constraint":
        return True
    on_schedule = _is_on_schedule(run)
    if on_schedule and stated:
        raise mismatch(run.file, "its positions are a constraint's, not those of umbrella pulling")
    return on_schedule


def _is_on_schedule(run: Pulled) -> bool:
    if (position := run.position) is None:
        return False
    assert run.positions
    time, position = run.positions.time[1:], position[1:]
    straight = np.polyval(np.polyfit(time, position, 1), time)
    # GROMACS holds a constraint to 1e-6 nm by default, and prints six digits.
    rounding = 2e-6 + 1e-5 * np.abs(position).max()
    return bool(np.abs(position - straight).max() < rounding < np.ptp(straight) / 100)


def constraint_pull(run: Pulled) -> RawPull | None:
    """None if the constraint stands still. Every row of the forces is kept, whatever pullx has."""
    if run.stated and run.stated.rate == 0 and not _is_on_schedule(run):
        return None
    if not run.forces or run.force is None:
        raise PartMissing(
            f"{run.file}: it holds the positions of a constraint pull, which say nothing of its "
            "force. Open it together with its pullf.xvg."
        )
    if run.positions and _has_spring(run):
        raise mismatch(run.file, "its forces are a spring's, not those of constraint pulling")
    if run.mdp:
        check_interval(replace(run, positions=None), run.forces)
    stage, notes = _schedule(run, run.forces.time)
    return _pull(run.forces, run.force, stage, notes)


def _has_spring(run: Pulled) -> bool:
    assert run.positions
    assert run.forces
    time = np.intersect1d(run.positions.time, run.forces.time)
    if time.size < 8 or _is_on_schedule(run):
        return False
    shared = replace(run, positions=run.positions.at(time), forces=run.forces.at(time))
    return bool(fitted_spring(shared))


def _schedule(run: Pulled, time: Floats) -> tuple[Floats, tuple[str, ...]]:
    """The constrained position at these times. The rate multiplies the time itself."""
    stated, position = run.stated, run.position
    start, rate = (stated.start, stated.rate) if stated else (None, None)
    is_relative = not stated or stated.adds_first_position
    if position is not None:
        assert run.positions
        moments, position = _moments(run, run.positions)[1:], position[1:]
        rate = float(np.polyfit(moments, position, 1)[0]) if rate is None else rate
        if start is None or is_relative:
            start = float(np.mean(position - rate * moments))
        check_values(run.file, "the constrained position", start + rate * moments, position)
        return start + rate * time, ()
    if rate is None:
        raise PartMissing(
            f"{run.file}: its .mdp gives no number for the rate. Open it together with its "
            "pullx.xvg, or with the .mdp that the run used."
        )
    if start is None or is_relative:
        return _from_lower_end(rate * time), (_FROM_LOWER_END,)
    return start + rate * time, ()


def _moments(run: Pulled, output: Output) -> Floats:
    """An averaged row is the mean over the steps since the row before it."""
    step = (run.mdp and run.mdp.time_step) or 0
    return output.time - output.averaged * (output.interval - step) / 2


def _from_lower_end(stage: Floats) -> Floats:
    """So that forward and reverse pulls over one range share their positions."""
    return stage - stage.min()


def forces_alone(file: str, forces: Output, given: Constants) -> RawPull:
    """Nothing tells a constraint's forces from a spring's, but their work is the same integral."""
    if len(forces.values) > 1:
        raise PartMissing(
            f"{file}: it holds the forces on several coordinates, and nothing tells which of them "
            "move. Open it together with its pullx.xvg or its .mdp."
        )
    refuse_constant(file, "force", forces.values[0])
    if not given.speed:
        raise MissingValue(
            f"{file}: it holds forces only. Without its .mdp or its pullx.xvg, nothing tells the "
            "temperature or the pulling speed, which is negative for a reverse pull.",
            ("speed", "temperature"),
            rate_serves=False,
        )
    way = "forward" if given.speed > 0 else "reverse"
    note = (
        f"The file holds forces only. By the speed given it is a {way} pull. If a spring pulled, "
        "open it with its .mdp or its pullx.xvg, which allow a fit."
    )
    stage = _from_lower_end(given.speed * PICOSECOND * forces.time)
    pull = _pull(forces, forces.values[0], stage, (note, _FROM_LOWER_END))
    return replace(pull, stated=replace(pull.stated, speed=given.speed))


def _pull(forces: Output, force: Floats, stage: Floats, notes: tuple[str, ...]) -> RawPull:
    """GROMACS writes the force that acts on the coordinate, so tension is positive."""
    return RawPull(
        name="",
        time=forces.time * PICOSECOND,
        stage=stage,
        force=force * KJ_PER_MOL,
        stated=Constants(origin="simulation"),
        simulated=True,
        springless=True,
        averaged=forces.averaged,
        notes=forces.series.notes + notes,
        place=forces.series.place,
    )
