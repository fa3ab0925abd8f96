"""The instruments of a results' folder, measured from what the first pass kept of each file."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import spa_core as spa
from spa_core.curves import matching_instrument

from ..analysis.measurement import Measurement, measure
from ..project.saved import json_bytes
from .instrument_tables import describe
from .motions import MotionReader, Sighting

_IDS: WeakKeyDictionary[spa.Instrument, str] = WeakKeyDictionary()


def instrument_id(instrument: spa.Instrument) -> str:
    if instrument not in _IDS:
        _IDS[instrument] = _checksum(instrument)
    return _IDS[instrument]


def _checksum(instrument: spa.Instrument) -> str:
    """Changes with anything that was pooled, but not with the files' names or their order."""
    checksum = hashlib.sha256()
    for motion in instrument.motions:
        steps = (stretch.time_step for stretch in motion.stretches)
        numbers = map(float, (motion.spring_constant, motion.temperature, *steps))
        checksum.update(f"{motion.key} {list(numbers)}".encode())
    # The letter keeps a spreadsheet from reading it as a number.
    return f"i{checksum.hexdigest()[:10]}"


@dataclass(frozen=True)
class BlockInstruments:
    measurements: dict[str, Measurement] = field(default_factory=dict)
    """By `Provenance.note`: the user's files are one set, and each demo is another."""
    given: dict[str, list[str]] = field(default_factory=dict)
    """By job, the id of the instrument that matches each recorded curve, or an empty one."""

    @classmethod
    def of(cls, inputs: Iterable[tuple[str, str, bytes]]) -> "BlockInstruments":
        reader, pooling = MotionReader(), cls()
        sets: dict[str, dict[str, Sighting]] = {}
        for key, demo, packed in inputs:
            sets.setdefault(demo, {})[key] = reader.unpack(packed)
        for demo, sightings in sets.items():
            measurement = measure(s.free_parts for s in sightings.values() if s.free_parts)
            pooling.measurements[demo] = measurement
            for key, sighting in sightings.items():
                pooling.given[key] = list(_given(sighting, measurement.instrument))
        return pooling

    @cached_property
    def files_checksum(self) -> str:
        """Of the names, contents and options of the files that were pooled."""
        checksum = hashlib.sha256()
        for _, measurement in sorted(self.measurements.items()):
            for part in measurement.parts:
                pooled = [part.source.files, part.source.sha256, vars(part.options)]
                checksum.update(json_bytes([*pooled, part.removed] if part.removed else pooled))
        return checksum.hexdigest()

    @cached_property
    def instruments(self) -> dict[str, spa.Instrument]:
        """By id. In each set, the one with most curves comes first."""
        return {
            instrument_id(instrument): instrument
            for _, measurement in sorted(self.measurements.items())
            for instrument in measurement.instruments
        }

    def descriptions(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for measurement in self.measurements.values():
            pooled = {key: i for i in measurement.instruments for key in i.keys}
            sources: dict[spa.Instrument, list[Any]] = {}
            for part in measurement.parts:
                for motion in part.motions if pooled else ():
                    sources.setdefault(pooled[motion.key], []).append((part.name, motion))
            found |= {instrument_id(i): describe(i, named) for i, named in sources.items()}
        return found


def _given(sighting: Sighting, pooled: spa.Instrument | None) -> Iterator[str]:
    for spring_constant, motion in sighting.curves:
        found = matching_instrument(pooled, spring_constant, motion) if pooled else None
        yield instrument_id(found) if found else ""
