"""Lumicks Bluelake exports, in file formats 1 and 2: which channels make the pull, and how."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.build import check_length
from ..core.files import stem
from ..core.raw_pull import Constants, RawPull, numbered, position_of
from ..core.thermal import as_thermal, stands_still
from .bluelake_items import Attributes, Export, Signal
from .cycles import cut_cycles
from .shape import SMOOTHED, force_span, is_smoothed, stretching_sign, tension_sign
from .traps import Trap, calibrated_motion, differential_force, is_too_quiet, series_stiffness

MARKS = "Force [HL]F"
"""Patterns of paths: those that show a Bluelake file, and those worth loading from one."""
NEEDED = (
    r"Force [HL]F(/(Corrected )?(Force|Trap) [12][xy]?)?|Trap position/[12][XY]|Distance/[^/]+"
    r"|FD Curve/[^/]+|Calibration/[^/]+(/Force [12][xy])?"
)
MAPPABLE = r"(?!Photon|Info wave|Kymograph|Scan|Point Scan|Confocal|Calibration).*"

_NEWEST_FORMAT = 2
_DISTANCES = ("Distance/Piezo Distance", "Distance/Distance 1", "Distance/Distance 2")
# A bead whose force changes by less than this share of the other's is not on the tether.
_LEAST_LOAD = 0.5
# The camera's check of the trap's scale rests on the stiffness, which can be this far out.
_SCALE_TOLERANCE = 0.15
_SLOW = "it has only the camera's rate; export Force HF and the trap position as well"
_ONE_BEAD = "only one of its two beads was exported; export the force of both traps"


def is_among(paths: Iterable[str]) -> bool:
    return any(re.match(f"/{MARKS}(/|$)", path) for path in paths)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Channels:
    """Those that lie along the tether."""

    axis: str
    forces: dict[int, Signal]
    """By the number of their trap."""
    trap: Signal | None
    distance: Signal | None

    @property
    def clock(self) -> Signal:
        """The force is never interpolated up to a faster rate, nor is a distance."""
        force = next(iter(self.forces.values()))
        if self.trap or not self.distance or self.distance.time.size >= 0.9 * force.time.size:
            return force
        return self.distance


def read_bluelake(
    file: str, arrays: Mapping[str, np.ndarray], notes: Mapping[str, Attributes], given: Constants
) -> list[RawPull]:
    export = Export(file, arrays, notes)
    if export.version > _NEWEST_FORMAT:
        raise InputError(
            f"{file}: Bluelake's file format {export.version:g} is newer than SPA Lab knows. "
            "Save the force and the trap position as a table with Pylake."
        )
    channels = _channels(export)
    sweeps: list[RawPull] = []
    refusals = []
    for start, stop in _spans(export, channels):
        try:
            sweeps += _sweeps(export, channels, start, stop, given)
        except InputError as refusal:
            refusals.append(refusal)
    if not sweeps:
        raise refusals[0]
    note = f"Parts of the recording that hold no pull were left out: {len(refusals)}."
    return numbered([replace(s, notes=s.notes + (note,) * bool(refusals)) for s in sweeps])


def _channels(export: Export) -> _Channels:
    traps = {axis: _separation(export, axis.upper()) for axis in "xy"}
    forces = {axis: _forces(export, axis) for axis in "xy"}
    if not (axes := [axis for axis in "xy" if forces[axis]]):
        raise InputError(f"{export.file}: it has no force of trap 1 or 2. Export the force too.")

    def travel(axis: str) -> float:
        trap = traps[axis]
        return float(np.ptp(trap.values)) if trap else 0.0

    axis = max(axes, key=travel)
    distance = export.first_of(*_DISTANCES)
    if distance:
        # The camera writes 0 for a frame in which it lost a bead.
        seen = distance.values > 0 if distance.rate is None else slice(None)
        distance = replace(distance, time=distance.time[seen], values=1e3 * distance.values[seen])
    distance = distance if distance and distance.time.size > 1 else None
    trap = traps[axis]
    if trap and distance and stands_still(trap.values) and not stands_still(distance.values):
        trap = None  # something else moves, such as the other trap or the stage
    return _Channels(axis=axis, forces=forces[axis], trap=trap, distance=distance)


def _separation(export: Export, axis: str) -> Signal | None:
    first, second = (export.first_of(f"Trap position/{trap}{axis}") for trap in (1, 2))
    if first and second:
        return replace(first, values=1e3 * (first.values - second.at(first)))
    return replace(one, values=1e3 * one.values) if (one := first or second) else None


def _forces(export: Export, axis: str) -> dict[int, Signal]:
    """At the high rate if there is one, and with the baseline corrected if that was done."""
    fast = ("Force HF/Corrected Force {}" + axis, "Force HF/Force {}" + axis)
    magnitudes = ("Force LF/Force {}", "Force LF/Trap {}") * (axis == "x")
    for paths in filter(None, (fast, ("Force LF/Force {}" + axis,), magnitudes)):
        found = {trap: export.first_of(*(path.format(trap) for path in paths)) for trap in (1, 2)}
        if forces := {trap: force for trap, force in found.items() if force}:
            return forces
    return {}


def _spans(export: Export, channels: _Channels) -> list[tuple[float, float]]:
    """Where all channels have data, within the marked curves, cut at each new calibration."""
    used = [*channels.forces.values(), channels.trap or channels.distance or channels.clock]
    first, last = max(s.time[0] for s in used), np.nextafter(min(s.time[-1] for s in used), np.inf)
    marked = [(max(a, first), min(b, last)) for a, b in export.marked if a < last and b > first]
    changes = {c.since for n in (1, 2) for c in export.calibrations(f"Force {n}{channels.axis}")}
    return [
        span
        for start, stop in marked or [(first, last)]
        for span in pairwise([start, *sorted(t for t in changes if start < t < stop), stop])
    ]


def _traps(export: Export, axis: str, time: float, used: Iterable[int]) -> dict[int, Trap]:
    """The calibrations that applied then."""
    traps = {}
    for number in (1, 2):
        earlier = [c for c in export.calibrations(f"Force {number}{axis}") if c.since <= time]
        if earlier and earlier[-1].trap:
            traps[number] = earlier[-1].trap
        elif earlier and list(used) == [number]:
            raise InputError(
                f"{export.file}: trap {number} was not calibrated, so its force is in volts. "
                "Calibrate it with Pylake, and save the force as a table."
            )
    return traps


def _sweeps(
    export: Export, channels: _Channels, start: float, stop: float, given: Constants
) -> list[RawPull]:
    clock = channels.clock
    rows = slice(*np.searchsorted(clock.time, [start, stop]))
    check_length(export.file, clock.time[rows].size)
    forces = {
        number: (force.values if force.time is clock.time else force.averaged_like(clock))[rows]
        for number, force in channels.forces.items()
    }
    moved = channels.trap or channels.distance
    position = moved.at(clock)[rows] if moved else np.zeros(clock.time[rows].size)
    if not all(np.isfinite(values).all() for values in (position, *forces.values())):
        raise InputError(f"{export.file}: a channel lacks some of its values. Export it again.")
    still = stands_still(position)
    pull = _on_one_spring(export, channels, forces, start, still=still)
    pull, force = replace(pull, time=clock.time[rows]), pull.force
    assert force is not None
    if still:
        if not moved and force_span(force) > 3 * np.std(np.diff(force)):
            raise InputError(
                f"{export.file}: it has a force but no position. Export the trap position or the "
                "distance too."
            )
        if pull.altered_noise:
            raise InputError(f"{export.file}: nothing moves in it, and {pull.altered_noise}.")
        return [as_thermal(export.file, replace(pull, stage=position), force)]
    if channels.trap:
        pull = replace(pull, stage=stretching_sign(position, force) * position)
    else:
        pull = replace(pull, extension=position)
    if export.marked:
        pull = replace(pull, notes=(*pull.notes, "Only the file's FD curves were read."))
    return cut_cycles(export.file, _placed(pull, channels, given), force, given)


def _on_one_spring(
    export: Export, channels: _Channels, forces: dict[int, Floats], time: float, *, still: bool
) -> RawPull:
    """The force on the tether, with the stiffness and the calibration that go with it."""
    traps, notes, warnings = _traps(export, channels.axis, time, forces), [], []
    spans = {number: force_span(force) for number, force in forces.items()}
    idle = {
        n for n, span in spans.items() if not still and span < _LEAST_LOAD * max(spans.values())
    }
    loaded = [number for number in forces if number not in idle]
    traps = {number: trap for number, trap in traps.items() if number not in idle}
    used = [number for number in loaded if number in traps] or loaded
    if not set(used) <= traps.keys():
        traps = {}
    if traps and len(loaded) > len(used):
        warnings.append(
            f"Only trap {used[0]} has a calibration, so the stiffness is that trap's alone. "
            "If two traps held the tether, give their stiffness in series."
        )
    # Free beads have no tension to go by, so they keep the signs of the usual arrangement.
    signs = {n: (1 if n == 1 else -1) if still else tension_sign(forces[n]) for n in used}
    if still:
        traps = {number: traps[number] for number in used if traps}
    force = differential_force(
        [signs[n] * forces[n] for n in used], [traps[n] for n in used if traps]
    )
    notes.append(f"The force is from {' and '.join(channels.forces[n].path for n in used)}.")
    if len(traps) == 2:
        each = " and ".join(f"{trap.stiffness:.3g}" for trap in traps.values())
        notes.append(f"The stiffness is that of both traps in series ({each} pN/nm).")
    calibrated, rate = list(traps.values()), channels.clock.rate
    altered = _SLOW if not rate else _ONE_BEAD if len(traps) > len(used) else ""
    reason = altered or _down_sampled(calibrated, rate)
    if rate and not reason and (is_smoothed(force) or is_too_quiet(force, calibrated, rate)):
        reason = SMOOTHED
    name = stem(export.file)
    return RawPull(
        name=name,
        format="Lumicks Bluelake",
        force=force,
        trapped=True,
        stated=Constants(
            origin="tweezers",
            spring_constant=series_stiffness(calibrated) if traps else None,
            temperature=calibrated[0].temperature if traps else None,
        ),
        calibration=calibrated_motion(name, calibrated, rate) if rate and not altered else None,
        altered_noise=reason,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )


def _down_sampled(traps: list[Trap], rate: float | None) -> str:
    recorded = max((trap.sample_rate or 0 for trap in traps), default=0)
    if rate and recorded > 1.5 * rate:
        return f"it was down-sampled from {recorded:,.0f} Hz; export the force at that rate"
    return ""


def _placed(pull: RawPull, channels: _Channels, given: Constants) -> RawPull:
    """The trap's position has no zero of its own. The beads' distance supplies one."""
    stiffness, distance = given.spring_constant or pull.stated.spring_constant, channels.distance
    if pull.stage is None:
        return pull
    assert pull.time is not None
    assert pull.force is not None
    rows = slice(*np.searchsorted(distance.time, pull.time[[0, -1]])) if distance else slice(0)
    if not (distance and stiffness) or distance.time[rows].size < 8:
        note = "The position is the trap's, whose zero is arbitrary."
        return replace(pull, notes=(*pull.notes, note))
    frames = replace(distance, time=distance.time[rows], values=distance.values[rows])
    trap, force = (
        Signal(path="", time=pull.time, values=values).averaged_like(frames)
        for values in (pull.stage, pull.force)
    )
    separation = frames.values + force / stiffness
    (scale, _), covariance = np.polyfit(trap - trap.mean(), separation, 1, cov=True)
    if scale > 0 and abs(scale - 1) > _SCALE_TOLERANCE + 3 * np.sqrt(covariance[0, 0]):
        warning = (
            f"By {distance.path}, the trap moves {scale:.2f} times as far as its position says, "
            "and was scaled so. If the mirror is well calibrated, check the stiffness."
        )
        pull = replace(pull, warnings=(*pull.warnings, warning))
    else:
        scale = 1.0
    note = f"The zero of the trap's position is from {distance.path}."
    stage = scale * position_of(pull) + np.median(separation - scale * trap)
    return replace(pull, stage=stage, notes=(*pull.notes, note))
