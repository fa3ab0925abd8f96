"""The spring of one `fix smd`, from the seven values that it offers for output.

They are the force on the fix's group (1 to 3), its part along the pull (4), the spring's length
(5), the distance between the spring's ends (6), and a running integral of the force (7).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...units import (
    ANGSTROM,
    BOHR,
    BOLTZMANN,
    ELECTRONVOLT,
    FEMTOSECOND,
    HARTREE,
    KCAL_PER_MOL,
    PICOSECOND,
)
from ..core.build import SIMULATION_TEMPERATURE
from ..core.raw_pull import RawPull
from .inputs.lammps_setup import Setup
from .inputs.texts import to_number
from .readings import mismatch
from .records import check_force, check_work
from .series import OutputSeries
from .springs import Spring, last_digit, spring_pull

# Length, energy and time, in nm, pN·nm and s.
_UNITS = {
    "real": (ANGSTROM, KCAL_PER_MOL, FEMTOSECOND),
    "metal": (ANGSTROM, ELECTRONVOLT, PICOSECOND),
    "nano": (1.0, 1.0, 1e-9),
    "electron": (BOHR, HARTREE, FEMTOSECOND),
}
# The fix applies no force while the spring is stretched by less than this, in any units.
_SLACK = 0.001
_TETHERED = (
    "The coordinate is the distance from the tether point, so a pull towards that point runs in "
    "reverse."
)


@dataclass(frozen=True, kw_only=True)
class Smd:
    """The arguments of a `fix smd`, in the script's own units."""

    fix: str
    stiffness: float
    velocity: float
    is_tether: bool
    axes: tuple[str, ...]
    offset: float

    @property
    def reports_coordinate(self) -> bool:
        """Value 6 is a distance in all three dimensions, whatever the spring acts on."""
        return "NULL" not in self.axes if self.is_tether else set(self.axes) == {"auto"}


def parse_smd(file: str, setup: Setup, fix: str, words: tuple[str, ...]) -> Smd:
    match words:
        case ("cvel", k, v, "tether", x, y, z, offset) | (
            "cvel",
            k,
            v,
            "couple",
            _,
            x,
            y,
            z,
            offset,
        ):
            stiffness, velocity, rest = map(to_number, (k, v, offset))
        case ("cfor", *_):
            raise InputError(
                f"{file}: this is constant-force pulling (cfor), which has no spring. Use cvel."
            )
        case _:
            stiffness = velocity = rest = None
    if stiffness is None or velocity is None or rest is None:
        raise InputError(
            f"{file}: {setup.name} does not give the numbers of fix {fix}, which may come from the "
            "command line or a loop. Open the output with the run's log file instead."
        )
    is_tether = words[3] == "tether"
    if not is_tether and (rest or ("auto" in (x, y, z) and {x, y, z} - {"auto", "NULL"})):
        raise InputError(
            f"{file}: with an R0 other than 0, or a direction that is only partly auto, the couple "
            "style of fix smd is no plain spring on one distance. Run it without those."
        )
    return Smd(
        fix=fix,
        stiffness=stiffness,
        velocity=velocity,
        is_tether=is_tether,
        axes=(x, y, z),
        offset=rest,
    )


def smd_pull(file: str, setup: Setup, smd: Smd, series: OutputSeries) -> RawPull:
    """The first column of `series` is the step or the time, as its name says."""
    length, energy, second = _units(file, setup)
    columns = dict(zip(series.names, series.columns, strict=True))
    values = {i: columns[name] for i in range(1, 8) if (name := f"f_{smd.fix}[{i}]") in columns}
    tension, clock = _tension(file, smd, values), series.columns[0]
    target = _target(file, smd, values, tension)
    stage, rate, jumps = _schedule(file, clock, target)
    notes = (_TETHERED,) * smd.is_tether + _jump_notes(file, smd, jumps, energy)
    tick = 1.0 if series.names[0] == "time" else setup.time_step or rate / smd.velocity
    if not abs(rate - smd.velocity * tick) < 0.01 * abs(rate) or tick <= 0:
        raise mismatch(file, f"its target does not move at the velocity that {setup.name} gives")
    if 5 in values:
        # By the time that it is written, the length has moved on by one step.
        step = setup.time_step or (0.0 if series.names[0] == "time" else tick)
        stage = stage - smd.velocity * step
    extension = values[6] if tension is None else stage - tension / smd.stiffness
    spring = Spring(stage=stage, extension=extension, stiffness=smd.stiffness)
    _check_records(file, smd, spring, values)
    return spring_pull(
        file,
        spring,
        series,
        length=length,
        energy=energy,
        time=clock * tick * second,
        notes=notes,
    )


def _units(file: str, setup: Setup) -> tuple[float, float, float]:
    if setup.units in _UNITS:
        return _UNITS[setup.units]
    if setup.units == "lj":
        cause = "the run is in reduced (lj) units, which do not tell lengths, energies or times"
        remedy = "Convert its output to a table in real units."
    elif setup.units:
        cause, remedy = f"{setup.units} units are not read", "Give a column mapping."
    else:
        cause, remedy = f"{setup.name} does not state its units", "Add its `units` command to it."
    raise InputError(f"{file}: {cause}. {remedy}")


def _tension(file: str, smd: Smd, values: Mapping[int, Floats]) -> Floats | None:
    """The force that lengthens the coordinate. None where values 5 and 6 have to give it."""
    # A tether's value 4 is the force along its first direction, which the group then leaves.
    is_along = not smd.is_tether or smd.axes.count("NULL") == 2
    if 4 in values and is_along:
        return -values[4]
    if smd.reports_coordinate and {5, 6} <= values.keys():
        return None
    used = [index for index, axis in enumerate(smd.axes, start=1) if axis != "NULL"]
    if smd.is_tether and {4, *used} <= values.keys():
        size = np.linalg.norm([values[index] for index in used], axis=0)
        if np.any(np.abs(values[4]) < 0.2 * size):
            raise InputError(
                f"{file}: the group turns so far around its tether point that the output loses "
                "the sign of the force. Use a tether point that is further away."
            )
        return -np.sign(values[4]) * size
    raise _too_few(file, smd)


def _target(file: str, smd: Smd, values: Mapping[int, Floats], tension: Floats | None) -> Floats:
    if 5 in values:
        return values[5] + smd.offset
    if tension is None or not (smd.reports_coordinate and 6 in values):
        raise _too_few(file, smd)
    return values[6] + tension / smd.stiffness


def _too_few(file: str, smd: Smd) -> InputError:
    return InputError(
        f"{file}: its columns do not tell both the force and the target of fix {smd.fix}. "
        f"Write all its values, as f_{smd.fix}[*] does."
    )


def _schedule(file: str, clock: Floats, target: Floats) -> tuple[Floats, float, Floats]:
    """The target without its rounding, its rate, and the sizes of its jumps."""
    rounding = 2 * (_SLACK + last_digit(target) + 1e-5 * np.abs(target).max())
    surprise = np.diff(target) - np.median(np.diff(target) / np.diff(clock)) * np.diff(clock)
    jumped = np.abs(surprise) > rounding
    if jumped.mean() > 0.1:
        raise mismatch(file, "it does not show a steadily moving target")
    part = np.append(0, np.cumsum(jumped))
    middle, level = ((np.bincount(part, v) / np.bincount(part))[part] for v in (clock, target))
    rate = float((clock - middle) @ (target - level) / np.sum((clock - middle) ** 2))
    stage = level + rate * (clock - middle)
    if np.abs(stage - target).max() > rounding:
        raise mismatch(file, "its target does not move at one speed")
    return stage, rate, surprise[jumped]


def _jump_notes(file: str, smd: Smd, jumps: Floats, energy: float) -> tuple[str, ...]:
    """Each `run` command puts the target where the group is, and so lets the spring go slack."""
    lost = smd.stiffness * float(jumps @ jumps) / 2 * energy / (BOLTZMANN * SIMULATION_TEMPERATURE)
    cause = f"fix smd set its target anew at a `run` command, which released {lost:.2g} kT"
    if lost > 1:
        raise InputError(
            f"{file}: {cause} from the spring, so this is not one pull. Pull in one run, or go on "
            "with `run N pre no`."
        )
    return (f"During the pull, {cause} from the spring.",) if jumps.size else ()


def _check_records(file: str, smd: Smd, spring: Spring, values: Mapping[int, Floats]) -> None:
    if smd.reports_coordinate and 6 in values:
        by_distance = replace(spring, extension=values[6])
        if {1, 2, 3} <= values.keys() and smd.is_tether:
            size = np.linalg.norm([values[index] for index in (1, 2, 3)], axis=0)
            check_force(file, by_distance, np.sign(by_distance.force) * size)
        elif not smd.is_tether:
            check_force(file, by_distance, spring.force)
    if 7 not in values:
        return
    if not smd.is_tether:
        # Here the fix adds up minus the tension times the speed, whichever way it pulls.
        check_work(file, [spring], -np.sign(smd.velocity) * values[7])
    elif 4 in values:
        along = replace(spring, extension=spring.stage + values[4] / smd.stiffness)
        check_work(file, [along], values[7])
