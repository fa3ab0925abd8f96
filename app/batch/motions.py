"""What the first pass keeps of each curve, as MessagePack: plain numbers, with every digit."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

import spa_core as spa
from spa_core.curves import motion_of
from spa_core.instrument import Bands, Direction, FreeMotion, Stretch

from ..analysis.measurement import FreeParts
from ..content.fit_results import given
from ..project.project import ReadOptions
from ..project.safe_text import printable

_FLOAT = "<f8"


@dataclass(frozen=True, slots=True)
class Sighting:
    """All that it takes to pool a job's curves, and to match them to instruments."""

    free_parts: FreeParts | None
    curves: list[tuple[float, FreeMotion | None]]
    """Each one's spring constant and free motion. Simulated pulls are left out."""


class _Stretch(msgspec.Struct):
    direction: Direction
    time_step: float
    grid: bytes
    """The bands' index, frequency, span and count, one after the other."""
    power: bytes


class _Curve(msgspec.Struct):
    name: str
    spring_constant: float
    temperature: float
    sensitivity: float | None
    speed: float = 0.0
    gap_friction: float = np.nan
    stretches: list[_Stretch] = []


class _Job(msgspec.Struct):
    source: str
    """The format, names and checksums, as JSON, which can hold a name that is not Unicode."""
    options: str
    curves: list[_Curve]
    removed: list[int] = []


def pack_motions(traces: list[spa.Trace], options: ReadOptions, removed: frozenset[int]) -> bytes:
    """The spectra by distance from the surface are left out: no result of a batch uses them."""
    source = traces[0].source
    kept = (trace for index, trace in enumerate(traces) if index not in removed)
    job = _Job(
        source=json.dumps([source.format, source.files, source.sha256]),
        options=json.dumps(given(options)),
        curves=[_curve(trace) for trace in kept if trace.origin != "simulation"],
        removed=sorted(removed),
    )
    return msgspec.msgpack.encode(job)


def _curve(trace: spa.Trace) -> _Curve:
    motion = motion_of(trace)
    stated, sensitivity = motion or trace, (motion or trace.source).sensitivity
    curve = _Curve(
        name=printable(stated.name),
        spring_constant=float(stated.spring_constant),
        temperature=float(stated.temperature),
        sensitivity=None if sensitivity is None else float(sensitivity),
    )
    if motion:
        curve.speed, curve.gap_friction = float(motion.speed), float(motion.gap_friction)
        curve.stretches = [_stretch(stretch) for stretch in motion.stretches]
    return curve


def _stretch(stretch: Stretch) -> _Stretch:
    bands = stretch.bands
    return _Stretch(
        direction=stretch.direction,
        time_step=float(stretch.time_step),
        grid=np.array([bands.index, bands.frequency, bands.span, bands.count], _FLOAT).tobytes(),
        power=bands.power.astype(_FLOAT).tobytes(),
    )


class MotionReader:
    """Stretches of one length share their grid, which would otherwise take most of the memory."""

    def __init__(self) -> None:
        self._grids: dict[bytes, dict[str, np.ndarray]] = {}
        self._options: dict[str, ReadOptions] = {}

    def unpack(self, packed: bytes) -> Sighting:
        job = msgspec.msgpack.decode(packed, type=_Job)
        curves = [(curve.spring_constant, self._motion(curve)) for curve in job.curves]
        motions = tuple(motion for _, motion in curves if motion)
        kind, names, checksums = json.loads(job.source)
        source = spa.Source(format=kind, files=tuple(names), sha256=tuple(checksums))
        options = self._options.setdefault(job.options, ReadOptions(**json.loads(job.options)))
        parts = FreeParts(
            source=source, options=options, motions=motions, removed=frozenset(job.removed)
        )
        return Sighting(parts if motions else None, curves)

    def _motion(self, curve: _Curve) -> FreeMotion | None:
        stretches = tuple(
            Stretch(direction=s.direction, time_step=s.time_step, bands=self._bands(s))
            for s in curve.stretches
        )
        fields: dict[str, Any] = msgspec.structs.asdict(curve) | {"stretches": stretches}
        return FreeMotion(**fields) if stretches else None

    def _bands(self, stretch: _Stretch) -> Bands:
        if stretch.grid not in self._grids:
            index, frequency, span, count = np.frombuffer(stretch.grid, _FLOAT).reshape(4, -1)
            self._grids[stretch.grid] = {
                "index": index.astype(np.int64),
                "frequency": frequency,
                "span": span,
                "count": count,
            }
        power = np.array(np.frombuffer(stretch.power, _FLOAT), float, ndmin=2)
        return Bands(**self._grids[stretch.grid], power=power)
