"""JPK's container, for AFM and tweezers alike: a zip of Java properties and big-endian channels."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from .archives import Archive
from .files import InputFile
from .raw_pull import positive, refuse_blank_stretch

Properties = dict[str, str]

_SEGMENT = re.compile(r"((?:index/(\d+)/)?segments/(\d+)/)segment-header\.properties")
_SHARED = "shared-data/header.properties"
_TYPES = {
    "signedshort": ">i2",
    "unsignedshort": ">u2",
    "signedinteger": ">i4",
    "unsignedinteger": ">u4",
    "signedlong": ">i8",
    "float": ">f4",
    "double": ">f8",
}


def _under(text: str, prefix: str) -> Properties:
    """The keys that start so, without that start. Few of a header's keys matter."""
    found = re.findall(rf"\n{re.escape(prefix)}([^=\n]*)=([^\r\n]*)", text)
    return {key.strip(): value.strip() for key, value in found}


class JpkArchive:
    def __init__(self, file: InputFile) -> None:
        self.name, self.zip = file.name, Archive(file)
        self._shared = self.text(_SHARED) if _SHARED in self.zip.members else ""
        self._blocks: dict[str, Properties] = {}

    def text(self, member: str) -> str:
        return "\n" + self.zip.read(member).decode("latin-1")

    @property
    def curves(self) -> list[list[str]]:
        """The folders of the segments of each curve, or of each pixel of a map, in order."""
        found = filter(None, map(_SEGMENT.fullmatch, self.zip.members))
        curves: dict[str | None, list[str]] = defaultdict(list)
        for match in sorted(found, key=lambda match: (int(match[2] or 0), int(match[3]))):
            curves[match[2]].append(match[1])
        return list(curves.values())

    def with_shared(self, own: Properties) -> Properties:
        """Newer files replace a block of keys by `name.*=N`, a pointer into the shared header."""
        for key, index in own.items():
            if key.endswith(".*") and key.count(".") == 1:
                if (prefix := f"{key[:-1]}{index}.") not in self._blocks:
                    self._blocks[prefix] = _under(self._shared, prefix)
                own = self._blocks[prefix] | own
        return own


class Channel:
    def __init__(self, archive: JpkArchive, folder: str, properties: Properties) -> None:
        # Older files keep the type and the encoder under "data.".
        older = {key[5:]: value for key, value in properties.items() if key.startswith("data.")}
        self._keys = keys = older | properties
        kind = keys.get("encoder.type", keys["type"]).removesuffix("-data").removesuffix("-limited")
        raw = np.frombuffer(archive.zip.read(folder + keys["file.name"]), _TYPES[kind])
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


class Segment:
    """One move or pause."""

    def __init__(self, archive: JpkArchive, folder: str) -> None:
        self._archive, self._folder = archive, folder
        self._text = archive.text(f"{folder}segment-header.properties")

    @cached_property
    def header(self) -> Properties:
        return self._archive.with_shared(_under(self._text, "force-segment-header."))

    @property
    def samples(self) -> int:
        return int(self.header.get("num-points", 0))

    @property
    def duration(self) -> float:
        return float(self.header["duration"])

    @property
    def style(self) -> str | None:
        if self.samples <= 2:  # an aborted scan leaves these behind
            return None
        keys = ("settings.style", "settings.segment-settings.style")
        return next(filter(None, map(self.header.get, keys)), None)

    @cached_property
    def labels(self) -> list[str]:
        return _under(self._text, "channels.")["list"].split()

    def channel(self, label: str) -> Channel:
        keys = self._archive.with_shared(_under(self._text, f"channel.{label}."))
        channel = Channel(self._archive, self._folder, keys)
        if channel.base.size != self.samples:
            raise InputError(f"{self._archive.name}: a channel is cut short. Copy the file again.")
        return channel
