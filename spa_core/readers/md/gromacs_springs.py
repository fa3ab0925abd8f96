"""The spring of one GROMACS pull coordinate, from whichever files the run has left."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...units import KJ_PER_MOL, PICOSECOND
from ..core.questions import MissingValue, PartMissing
from ..core.raw_pull import Constants
from .inputs.mdp import Mdp, PullCoordinate
from .readings import Mismatch, mismatch
from .records import check_values, check_work
from .springs import Spring, fit_spring
from .xvg import Output


@dataclass(frozen=True, kw_only=True, eq=False)
class Pulled:
    """One coordinate of a run."""

    file: str
    label: str
    positions: Output | None
    forces: Output | None
    mdp: Mdp | None

    @property
    def stated(self) -> PullCoordinate | None:
        return self.mdp.coordinate(self.label) if self.mdp else None

    @property
    def force(self) -> Floats | None:
        values = self.forces.values if self.forces else []
        return values[int(self.label) - 1] if int(self.label) <= len(values) else None

    @property
    def position(self) -> Floats | None:
        if not (output := self.positions):
            return None
        if not output.legends:
            # Only the first column is sure, unless there is just one for each coordinate.
            count = self.mdp.coordinates if self.mdp else 1
            sure = self.label == "1" or count == len(output.values)
            return output.values[int(self.label) - 1] if sure else None
        components = output.components(self.label)
        if (column := output.column(self.label)) is not None or not components:
            return column
        is_distance = self.stated and self.stated.geometry == "distance"
        return np.linalg.norm(components, axis=0) if is_distance else None


def fitted_spring(run: Pulled) -> Spring | None:
    """Positions and forces at the same moments fix the spring, if there is one."""
    assert run.positions
    if (force := run.force) is None:
        return None
    fits = (fit_spring(run.positions.time, position, force) for position in _candidates(run, force))
    return next(filter(None, fits), None)


def from_both(run: Pulled) -> Spring:
    """With both files, the .mdp is only checked."""
    assert run.positions
    time = run.positions.time
    if not (spring := fitted_spring(run)):
        raise InputError(
            f"{run.file}: the forces are not those of a spring on these positions. The two files "
            "are from different runs, only one is averaged, or this is not umbrella pulling. Open "
            "the pullx and pullf files of one umbrella pull with their .mdp."
        )
    if not (stated := run.stated):
        return spring
    used, rate = spring.stiffnesses[0], (spring.stage[-1] - spring.stage[0]) / np.ptp(time)
    if stated.stiffness is not None and abs(stated.stiffness / used - 1) > 0.01:
        raise _other_run(run, f"k = {stated.stiffness:g}", f"{used:.4g} kJ/mol/nm²")
    allowed = 0.01 * max(abs(rate), float(np.std(spring.stage - spring.extension)) / np.ptp(time))
    if stated.rate is not None and abs(stated.rate - rate) > allowed:
        raise _other_run(run, f"a rate of {stated.rate:g}", f"{rate:.4g} nm/ps")
    return replace(spring, stiffness=stated.stiffness or used)


def _other_run(run: Pulled, stated: str, used: str) -> Mismatch:
    assert run.mdp
    return Mismatch(
        f"{run.file}: {run.mdp.name} gives {stated} but the run used {used}, so it belongs to "
        "another run. Open the files without it."
    )


def _candidates(run: Pulled, force: Floats) -> list[Floats]:
    """Where no legend names the coordinate, it is whatever explains its force."""
    assert run.positions
    if (column := run.positions.column(run.label)) is not None:
        return [column]
    if not (components := run.positions.components(run.label)):
        return run.positions.values
    design = np.column_stack([np.ones_like(force), run.positions.time, *components])
    direction = -np.linalg.lstsq(design, force)[0][2:]
    along = direction @ np.array(components) / (np.linalg.norm(direction) or 1)
    return [np.linalg.norm(components, axis=0), along]


def from_one(run: Pulled) -> Spring:
    """With positions or forces alone, the .mdp or a `ref` column has to place the target."""
    output, stated, position = run.positions or run.forces, run.stated, run.position
    assert output
    stiffness = stated.stiffness if stated else None
    if run.mdp:
        check_interval(run, output)
    if position is not None and (target := output.column(f"{run.label} ref")) is not None:
        if stated and stated.rate is not None and not output.averaged:
            stage = target[0] + stated.rate * (output.time - output.time[0])
            check_values(run.file, "the target", stage, target)
        return Spring(stage=target, extension=position, stiffness=stiffness)
    stage = _stated_target(run, output.time, position)
    if stage is not None and output.averaged:
        stage = _averaged(run, output.time, stage)
    if run.positions:
        if stage is None or position is None:
            raise PartMissing(
                f"{run.file}: it holds positions only, which do not tell where the spring's target "
                "was. Open it together with its pullf.xvg or its .mdp, from the run's first row on."
            )
        return Spring(stage=stage, extension=position, stiffness=stiffness)
    if stage is None or run.force is None or not stiffness:
        raise PartMissing(
            f"{run.file}: it holds forces only, and its .mdp does not give the spring in numbers. "
            "Open it together with its pullx.xvg, or with the .mdp that the run used."
        )
    return Spring(stage=stage, extension=stage - run.force / stiffness, stiffness=stiffness)


def check_interval(run: Pulled, output: Output) -> None:
    """Rows may have been thinned out, but not put in."""
    assert run.mdp
    every = run.mdp.number("pull-nstxout" if run.positions else "pull-nstfout")
    if every is None or not run.mdp.time_step:
        return
    stated = every * run.mdp.time_step
    rows = round(output.interval / stated) if stated else 0
    if not rows or abs(output.interval - rows * stated) > 1.1e-4:  # times have four decimals
        raise mismatch(
            run.file, f"it has a row every {output.interval:.4g} ps, and {run.mdp.name} {stated:g}"
        )


def _stated_target(run: Pulled, time: Floats, position: Floats | None) -> Floats | None:
    """The rate multiplies the time itself, not the time since `tinit`."""
    stated = run.stated
    if not run.mdp or not stated or stated.rate is None or stated.start is None:
        return None
    stage = stated.start + stated.rate * time
    if position is None or not stated.adds_first_position:
        return stage
    first = run.mdp.first_time
    return stage + position[0] if first is not None and abs(time[0] - first) < 1e-4 else None


def _averaged(run: Pulled, time: Floats, target: Floats) -> Floats:
    """An averaged row is the mean over the steps since the row before it."""
    step = (run.mdp and run.mdp.time_step) or 0
    interval = np.ptp(time) / (time.size - 1)
    return target - (target[1] - target[0]) * (1 - step / interval) / 2


def from_unlike(run: Pulled, given: Constants, *, use_positions: bool) -> Spring:
    """One file holds averages that the other does not: it serves only as a check."""
    assert run.positions
    assert run.forces
    position, force, stated = run.position, run.force, run.stated
    if position is None or force is None:
        raise InputError(
            f"{run.file}: nothing tells which column is coordinate {run.label}. Open it with its "
            ".mdp, or use files with their legends."
        )
    times = run.positions.time, run.forces.time
    stiffness = (stated and stated.stiffness) or (given.spring_constant or 0) / KJ_PER_MOL
    if stated:
        target = _stated_target(run, times[0], position)
    else:
        target = _given_target(run, position, force, stiffness, given.speed)
    if target is None or not stiffness:
        raise InputError(
            f"{run.file}: only one of its two files is averaged, so the target has to come from "
            "the .mdp and the run's first row. Open all parts of the run with its own .mdp."
        )
    rate = (target[-1] - target[0]) / np.ptp(times[0])
    time, other = times if use_positions else times[::-1]
    stage = target[0] + rate * (time - times[0][0])
    if use_positions:
        stage = _averaged(run, time, stage) if run.positions.averaged else stage
        spring = Spring(stage=stage, extension=position, stiffness=stiffness)
        mean_force = force[1:]
    else:
        spring = Spring(stage=stage, extension=stage - force / stiffness, stiffness=stiffness)
        mean_force = stiffness * (_averaged(run, other, target) - position)[1:]
    work = np.append(0, np.cumsum(mean_force * rate * np.diff(other)))
    shared = time <= other[-1]
    part = replace(spring, stage=stage[shared], extension=spring.extension[shared])
    check_work(run.file, [part], np.interp(time[shared], other, work))
    return spring


def _given_target(
    run: Pulled, position: Floats, force: Floats, stiffness: float, speed: float | None
) -> Floats | None:
    """The very first row is never an average, so it shows where the target began."""
    assert run.positions
    assert run.forces
    if not (stiffness and speed):
        raise MissingValue(
            f"{run.file}: only one of its two files is averaged, so without the .mdp they tell "
            "neither the spring constant nor the pulling speed.",
            ("spring_constant", "speed"),
            rate_serves=False,
        )
    time = run.positions.time
    if time[0] or run.forces.time[0]:
        return None
    roughly = position + np.interp(time, run.forces.time, force) / stiffness
    sense = np.sign(np.polyfit(time, roughly, 1)[0])
    return roughly[0] + sense * abs(speed) * PICOSECOND * time
