"""JPK force curves and maps: zips of Java properties and big-endian channels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.archives import Archive
from ..core.files import InputFile, stem
from ..core.raw_pull import (
    Constants,
    Format,
    Options,
    RawPull,
    Settings,
    facing_out,
    numbered,
    positive,
    refuse_blank_stretch,
)
from ..core.salvage import attempt

Properties = dict[str, str]

HEIGHTS = ("measuredHeight", "capacitiveSensorHeight", "strainGaugeHeight", "height")
"""In order of preference: the last is only what the piezo was told."""
NOMINAL_HEIGHT_NOTE = "There is no measured height, so the stage is the piezo's nominal height."
_SEGMENT = re.compile(r"(?:index/(\d+)/)?segments/(\d+)/segment-header\.properties")
_TYPES = {
    "signedshort": ">i2",
    "unsignedshort": ">u2",
    "signedinteger": ">i4",
    "unsignedinteger": ">u4",
    "signedlong": ">i8",
    "float": ">f4",
    "double": ">f8",
}


def _properties(archive: Archive, member: str) -> Properties:
    lines = (line.partition("=") for line in archive.read(member).decode("latin-1").splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def _under(properties: Properties, prefix: str) -> Properties:
    return {
        key[len(prefix) :]: value for key, value in properties.items() if key.startswith(prefix)
    }


def _with_shared(own: Properties, shared: Properties) -> Properties:
    """Newer files replace a block of keys by `name.*=N`, a pointer into the shared header."""
    for key, index in own.items():
        if key.endswith(".*") and key.count(".") == 1:
            own = _under(shared, f"{key[:-1]}{index}.") | own
    return own


class _Channel:
    def __init__(self, archive: Archive, folder: str, properties: Properties) -> None:
        # Older files keep the type and the encoder under "data.".
        self._keys = keys = _under(properties, "data.") | properties
        kind = keys.get("encoder.type", keys["type"]).removesuffix("-data").removesuffix("-limited")
        raw = np.frombuffer(archive.read(folder + keys["file.name"]), _TYPES[kind])
        refuse_blank_stretch(archive.name, raw)
        self.base: Floats = raw.astype(np.float64)
        if "encoder.type" in keys:
            self.base = self._scaled(self.base, "encoder")
        self.default_slot = keys["conversion-set.conversions.default"]

    def _scaled(self, values: Floats, prefix: str) -> Floats:
        multiplier, offset = (self._keys[f"{prefix}.scaling.{k}"] for k in ("multiplier", "offset"))
        return values * float(multiplier) + float(offset)

    def multiplier(self, slot: str, unit: float) -> float | None:
        prefix = f"conversion-set.conversion.{slot}."
        defined = self._keys.get(prefix + "defined") == "true"
        return positive(self._keys.get(prefix + "scaling.multiplier"), unit) if defined else None

    def values(self, slot: str) -> Floats:
        """The conversions form a tree, walked here from the slot back to the base."""
        if slot == self._keys["conversion-set.conversions.base"]:
            return self.base
        prefix = f"conversion-set.conversion.{slot}"
        return self._scaled(self.values(self._keys[f"{prefix}.base-calibration-slot"]), prefix)

    def unit(self, slot: str) -> str:
        keys = (f"conversion-set.conversion.{slot}.scaling.unit", "encoder.scaling.unit", "unit")
        spellings = (key + ending for key in keys for ending in (".unit", ""))
        return next((self._keys[key] for key in spellings if key in self._keys), "")


@dataclass(frozen=True, kw_only=True)
class _Segment:
    archive: Archive
    folder: str
    own: Properties
    shared: Properties

    @cached_property
    def header(self) -> Properties:
        return _with_shared(_under(self.own, "force-segment-header."), self.shared)

    @property
    def style(self) -> str | None:
        if int(self.header.get("num-points", 0)) <= 2:  # an aborted scan leaves these behind
            return None
        keys = ("settings.style", "settings.segment-settings.style")
        return next(filter(None, map(self.header.get, keys)), None)

    def _channel(self, label: str) -> _Channel:
        keys = _with_shared(_under(self.own, f"channel.{label}."), self.shared)
        return _Channel(self.archive, self.folder, keys)

    def pull(self) -> RawPull:
        file, channels = self.archive.name, self.own["channels.list"].split()
        height_name = next((label for label in HEIGHTS if label in channels), None)
        if height_name is None or "vDeflection" not in channels:
            raise InputError(
                f"{file}: it lacks the height or the vertical deflection. Record both."
            )
        height, deflection = self._channel(height_name), self._channel("vDeflection")
        if height.unit(height.default_slot) != "m" or deflection.unit("volts") != "V":
            raise InputError(
                f"{file}: its height is not in metres or its deflection not in volts. "
                "Export the curve as text."
            )
        samples = int(self.header["num-points"])
        if not height.base.size == deflection.base.size == samples:
            raise InputError(f"{file}: a channel is cut short. Copy the file again.")
        return RawPull(
            name=stem(file),
            stage=1e9 * height.values(height.default_slot),
            volts=-deflection.base,
            stated=Constants(
                origin="afm",
                spring_constant=deflection.multiplier("force", 1e3),
                sensitivity=deflection.multiplier("distance", 1e9),
                sample_rate=samples / float(self.header["duration"]),
            ),
            notes=(NOMINAL_HEIGHT_NOTE,) if height_name == "height" else (),
        )


def _retracts(archive: Archive, folders: list[str], shared: Properties) -> list[RawPull]:
    """Those of one curve, or of one pixel of a map."""

    def read(retract: _Segment, before: _Segment | None) -> list[RawPull]:
        return [facing_out(retract.pull(), before.pull() if before else None)]

    pulls, approach = [], None
    for folder in folders:
        own = _properties(archive, f"{folder}segment-header.properties")
        segment = _Segment(archive=archive, folder=folder, own=own, shared=shared)
        if segment.style == "extend":
            approach = segment
        elif segment.style == "retract":
            pulls += attempt(stem(archive.name), read, segment, approach)
            approach = None
    return pulls


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    archive = Archive(file)
    shared_header = "shared-data/header.properties"
    shared = _properties(archive, shared_header) if shared_header in archive.members else {}
    found = filter(None, map(_SEGMENT.fullmatch, archive.members))
    curves: dict[str | None, list[str]] = defaultdict(list)
    for match in sorted(found, key=lambda match: (int(match[1] or 0), int(match[2]))):
        curves[match[1]].append(match[0].removesuffix("segment-header.properties"))
    pulls = [
        pull
        for folders in curves.values()
        for pull in attempt(stem(file.name), _retracts, archive, folders, shared)
    ]
    if not pulls:
        raise InputError(f"{file.name}: it has no retract segment. Choose a complete force curve.")
    return numbered(pulls)


FORMAT = Format(name="JPK", recognise=lambda head: head.container == "jpk", read=_read)
