"""Bruker and Veeco Nanoscope force curves, versions 6 to 9."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.constants import zero_Celsius

from ..arrays import Floats
from ..errors import InputError
from .files import InputFile, stem
from .pull import (
    Constants,
    Format,
    Options,
    Pull,
    Settings,
    outward,
    positive,
    refuse_blank_stretch,
)

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_NANOMETRES = {"nm": 1.0, "~m": 1e3, "um": 1e3, "µm": 1e3, "pm": 1e-3}


class Section:
    """Lines of `\\key: value`, searched on demand, since few of the thousand keys matter."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lower = text.lower()

    def __getitem__(self, key: str) -> str:
        start = self._lower.find(f"\\{key.lower()}:")
        if start < 0:
            return ""
        return self.text[start + len(key) + 2 : self.text.find("\n", start)].strip('" \r')

    def number(self, key: str) -> float:
        """The value that ends the line, or NaN."""
        found = re.search(rf"({_NUMBER})\s*[^\d\s]*$", self[key])
        return float(found[1]) if found else np.nan


class Header:
    """The header that binary files and text exports share."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.whole = Section(text)
        parts = text.split("\\*")
        ramps = [part for part in parts if part.startswith("Ciao force list")]
        self.ramp = Section(ramps[0] if ramps else "")
        self.channels = [Section(part) for part in parts if part.startswith("Ciao force image")]

    def channel(self, pattern: str) -> Section | None:
        found = (c for c in self.channels if re.search(pattern, c["@4:Image Data"], re.IGNORECASE))
        return next(found, None)

    def sensitivity(self, line: str) -> float | None:
        """nm/V of the sensitivity that a line names in square brackets."""
        named = re.search(r"\[(Sens\. [^\]]+)\]", line)
        if not named:
            return None
        key = f"@{named[1]}"
        unit = self.whole[key].rpartition(" ")[2].removesuffix("/V")
        return positive(self.whole.number(key), _NANOMETRES.get(unit, 1.0))

    def length(self, section: Section, key: str) -> float | None:
        """nm, from a line in volts or in a unit of length."""
        line = section[key]
        unit = _NANOMETRES.get(line.rpartition(" ")[2]) or self.sensitivity(line)
        return positive(section.number(key), unit) if unit else None

    def constants(self, channel: Section, sensitivity: float | None) -> Constants:
        samples = positive(channel["Samps/line"].partition(" ")[0]) or np.nan
        forward, reverse = (self.ramp.number(f"{way} vel.") for way in ("Forward", "Reverse"))
        ramps_per_second = 2 * self.ramp.number("Scan rate")
        if positive(reverse) and forward != reverse:  # the speeds are in volts per second
            ramps_per_second = reverse / self.ramp.number("@4:Ramp size Zsweep")
        return Constants(
            spring_constant=positive(channel["Spring Constant"], 1e3),
            temperature=positive(self.ramp.number("Temperature (Celsius)") + zero_Celsius),
            sample_rate=positive(samples * ramps_per_second),
            sensitivity=sensitivity,
        )


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    (file,) = files
    end = file.data.find(b"\\*File list end")
    if end < 0:
        raise InputError(f"{file.name}: the Nanoscope header is cut short. Copy the file again.")
    header = Header(file.name, file.data[:end].decode("latin-1"))
    if not header.channels:
        raise InputError(f"{file.name}: this Nanoscope file is an image. Choose a force curve.")
    channel = header.channel(r"\[Deflection(Error)?\]")
    if channel is None:
        raise InputError(f"{file.name}: no deflection was recorded. Capture that channel too.")
    if "[Zsweep]" not in (channel["@4:Ramp channel"] or "[Zsweep]"):
        raise InputError(f"{file.name}: the ramp does not move Z. Choose a force curve.")
    volts = -_retract_volts(file, header, channel, end)
    stage, notes = _stage(file, header, channel, end, volts.size)
    stated = header.constants(channel, header.sensitivity(channel["@4:Z scale"]))
    return [Pull(name=stem(file.name), stage=stage, volts=volts, stated=stated, notes=notes)]


def _retract_volts(file: InputFile, header: Header, channel: Section, header_end: int) -> Floats:
    offset, length = int(channel["Data offset"]), int(channel["Data length"])
    counts = [int(count) for count in channel["Samps/line"].split()]
    if offset < header_end or offset + length > len(file.data):
        raise InputError(f"{file.name}: the file is cut short. Copy it again.")
    # From version 9.2 on, samples take four bytes whatever the header says.
    width = 4 if int(header.whole["Version"], 16) >= 0x09200000 else int(channel["Bytes/pixel"])
    if length == 4 * max(counts):
        width = 2
    room = (
        int(header.ramp.number("Samps/line, retrace")) if header.ramp["Samps/line, retrace"] else 0
    )
    if min(counts) < 1 or length not in {2 * width * max(counts), 2 * width * max(*counts, room)}:
        raise InputError(
            f"{file.name}: its data is not one approach and one retract. If it is a force volume "
            "or has a recorded hold, export the single curves from the instrument's software."
        )
    raw = np.frombuffer(file.data, f"<i{width}", counts[0], offset + length // 2)
    refuse_blank_stretch(file.name, raw)
    scale = re.search(rf"\(({_NUMBER}) (m?)V/LSB\)", channel["@4:Z scale"])
    if not scale:
        raise InputError(f"{file.name}: the header has no scale for its data. Copy it again.")
    return raw * float(scale[1]) * (1e-3 if scale[2] else 1.0)


def _stage(
    file: InputFile, header: Header, channel: Section, header_end: int, samples: int
) -> tuple[Floats, tuple[str, ...]]:
    ramp = header.length(channel, "@4:Ramp size") or header.length(channel, "@Z scan size")
    sensor = header.channel(r"\[(Z|Height) ?Sensor\]")
    if sensor and (scale := header.sensitivity(sensor["@4:Z scale"])):
        stage = outward(scale * _retract_volts(file, header, sensor, header_end))
        if stage.size == samples and (not ramp or 0.5 < np.ptp(stage) / ramp < 2):
            return stage, ()
    if not ramp:
        raise InputError(f"{file.name}: the header has no ramp size. Copy the file again.")
    note = "There is no usable Z sensor channel, so the stage is the nominal ramp."
    return np.linspace(0, ramp, samples, endpoint=False), (note,)


FORMAT = Format(
    name="Nanoscope",
    recognise=lambda head: head.data.startswith((b"\\*Force file list", b"\\*File list")),
    read=_read,
)
