"""A user's corrections to one curve, small enough to keep in a project file."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..errors import InputError, require, require_number
from ..times import moment
from ..trace import SpringlessTrace, Trace
from .retract import Retract

TimeRange = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class CurveEdits:
    """Corrections, always relative to the trace as it was read. Each method returns new edits.

    `find_teeth(edits.apply(trace), edits=edits)` gives the corrected teeth. Teeth are named by
    their range of time, which a new spring constant or zero does not move.
    """

    force_offset: float = 0.0
    """The zero of force belongs this much higher at the contact, pN."""
    tilt: float = 0.0
    """And it rises by this much more with the stage, pN/nm."""
    contact: float = 0.0
    """The contact belongs at this extension, nm."""
    added: tuple[TimeRange, ...] = ()
    removed: tuple[TimeRange, ...] = ()

    def __post_init__(self) -> None:
        try:
            for name in ("force_offset", "tilt", "contact"):
                object.__setattr__(self, name, _finite(getattr(self, name)))
            for name in ("added", "removed"):
                ranges = ((_finite(moment(a)), _finite(moment(b))) for a, b in getattr(self, name))
                object.__setattr__(self, name, tuple(sorted((min(r), max(r)) for r in ranges)))
        except (TypeError, ValueError) as error:
            raise InputError(
                "The curve's corrections are not all finite numbers. Enter them again."
            ) from error

    def add_tooth(self, start_time: float, end_time: float) -> "CurveEdits":
        """Make this range a tooth. It replaces teeth that it mostly covers, and shortens others."""
        ends = moment(start_time), moment(end_time)
        new = (min(ends), max(ends))
        kept = (part for old in self.added if (part := what_remains(old, new)))
        return replace(self, added=(*kept, new))

    def remove_tooth(self, tooth_range: TimeRange) -> "CurveEdits":
        """Leave out the tooth whose `time_range` this is."""
        (tooth_range,) = CurveEdits(removed=(tooth_range,)).removed
        kept = tuple(old for old in self.added if not mostly_shared(old, tooth_range))
        return replace(self, added=kept, removed=(*self.removed, tooth_range))

    def trim_tooth(
        self, tooth_range: TimeRange, start_time: float, end_time: float
    ) -> "CurveEdits":
        """Give a tooth new ends. It keeps its rupture, and never ends later than it did."""
        ((_, last),) = CurveEdits(removed=(tooth_range,)).removed
        start, end = sorted((moment(start_time), moment(end_time)))
        if start >= last:
            raise InputError("That range begins after the tooth. Choose a part of the tooth.")
        return self.remove_tooth(tooth_range).add_tooth(start, min(end, last))

    def apply(self, trace: Trace) -> Trace:
        """The trace with its zero of force and its contact moved."""
        require(trace, Trace, "CurveEdits.apply")
        if not (self.force_offset or self.tilt or self.contact):
            return trace
        stage = trace.stage - self.contact
        force = trace.force - self.force_offset - self.tilt * stage
        if isinstance(trace, SpringlessTrace):
            return replace(trace, stage=stage, recorded_force=force)
        trace = replace(trace, stage=stage, extension=stage - force / trace.spring_constant)
        if not isinstance(trace, Retract):
            return trace
        zero = trace.zero.from_stage(stage.min() + self.contact)
        knots = zero.stage - self.contact
        removed = zero.force + self.force_offset + self.tilt * knots
        return replace(trace, zero=replace(zero, stage=knots, force=removed))

    def rescaled(self, ratio: float) -> "CurveEdits":
        """For the same curve with its force multiplied by `ratio`, as by a new spring constant."""
        return replace(self, force_offset=self.force_offset * ratio, tilt=self.tilt * ratio)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "CurveEdits":
        return cls(**{name: saved[name] for name in cls.__dataclass_fields__ if name in saved})


def overlap(first: TimeRange, second: TimeRange) -> float:
    return min(first[1], second[1]) - max(first[0], second[0])


def mostly_shared(first: TimeRange, second: TimeRange) -> bool:
    """Whether more than half of the shorter range lies in the other."""
    return overlap(first, second) > min(first[1] - first[0], second[1] - second[0]) / 2


def what_remains(old: TimeRange, new: TimeRange) -> TimeRange | None:
    """The longer part of `old` outside `new`, unless `new` covers most of it."""
    if overlap(old, new) < 0:
        return old
    before, after = (
        (old[0], math.nextafter(new[0], -math.inf)),
        (math.nextafter(new[1], math.inf), old[1]),
    )
    part = max(before, after, key=lambda ends: ends[1] - ends[0])
    return part if part[1] - part[0] > (old[1] - old[0]) / 4 else None


def _finite(value: float) -> float:
    return require_number(value, "A correction")
