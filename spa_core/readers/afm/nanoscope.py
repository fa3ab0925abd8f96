"""Bruker and Veeco Nanoscope force curves, versions 6 to 9."""

import re
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...units import ZERO_CELSIUS
from ..core.files import InputFile, stem
from ..core.raw_pull import (
    Constants,
    Format,
    Options,
    RawPull,
    Settings,
    outward,
    positive,
    refuse_blank_stretch,
)

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_LONGEST_HEADER = 1_000_000
_NANOMETRES = {"nm": 1.0, "~m": 1e3, "um": 1e3, "µm": 1e3, "pm": 1e-3}


class HeaderSection:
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
        found = re.search(rf"({_NUMBER})\s*[^\d\s]*$", self[key][-100:])
        return float(found[1]) if found else np.nan


class NanoscopeHeader:
    """The header that binary files and text exports share."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.whole = HeaderSection(text)
        parts = text.split("\\*")
        ramps = [part for part in parts if part.startswith("Ciao force list")]
        self.ramp = HeaderSection(ramps[0] if ramps else "")
        self.channels = [
            HeaderSection(part) for part in parts if part.startswith("Ciao force image")
        ]

    def channel(self, pattern: str) -> HeaderSection | None:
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

    def length(self, section: HeaderSection, key: str) -> float | None:
        """nm, from a line in volts or in a unit of length."""
        line = section[key]
        unit = _NANOMETRES.get(line.rpartition(" ")[2]) or self.sensitivity(line)
        return positive(section.number(key), unit) if unit else None

    def constants(self, channel: HeaderSection, sensitivity: float | None) -> Constants:
        samples = positive(channel["Samps/line"].partition(" ")[0]) or np.nan
        forward, reverse = (self.ramp.number(f"{way} vel.") for way in ("Forward", "Reverse"))
        ramps_per_second = 2 * self.ramp.number("Scan rate")
        if positive(reverse) and forward != reverse:  # the speeds are in volts per second
            ramps_per_second = reverse / self.ramp.number("@4:Ramp size Zsweep")
        return Constants(
            origin="afm",
            spring_constant=positive(channel["Spring Constant"], 1e3),
            temperature=positive(self.ramp.number("Temperature (Celsius)") + ZERO_CELSIUS),
            sample_rate=positive(samples * ramps_per_second),
            sensitivity=sensitivity,
        )


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    end = file.data.find(b"\\*File list end", 0, _LONGEST_HEADER)
    if end < 0:
        raise InputError(f"{file.name}: the Nanoscope header is cut short. Copy the file again.")
    header = NanoscopeHeader(file.name, file.data[:end].decode("latin-1"))
    if not header.channels:
        raise InputError(f"{file.name}: this Nanoscope file is an image. Choose a force curve.")
    channel = header.channel(r"\[Deflection(Error)?\]")
    if channel is None:
        raise InputError(f"{file.name}: no deflection was recorded. Capture that channel too.")
    if "[Zsweep]" not in (channel["@4:Ramp channel"] or "[Zsweep]"):
        raise InputError(f"{file.name}: the ramp does not move Z. Choose a force curve.")
    volts = _sweeps(file, header, channel, end)
    stages, notes = _stages(file, header, channel, end, [sweep.size for sweep in volts])
    name = stem(file.name)
    return [
        RawPull(
            name=name,
            stage=stages[0],
            volts=-volts[0],
            approach=RawPull(name=name, stage=stages[1], volts=-volts[1]),
            stated=header.constants(channel, header.sensitivity(channel["@4:Z scale"])),
            notes=notes,
        )
    ]


def _sweeps(
    file: InputFile, header: NanoscopeHeader, channel: HeaderSection, header_end: int
) -> list[Floats]:
    """The retract and the approach in volts. Both are stored surface first, the approach first."""
    offset, length = int(channel["Data offset"]), int(channel["Data length"])
    counts = [int(count) for count in channel["Samps/line"].split()]
    if offset < header_end or offset + length > len(file.data):
        raise InputError(f"{file.name}: the file is cut short. Copy it again.")
    # From version 9.2 on, samples take four bytes whatever the header says.
    wide = int(header.whole["Version"], 16) >= 0x09200000 and length != 4 * max(counts)
    width = 4 if wide else int(channel["Bytes/pixel"])
    room = {max(counts), max(*counts, positive(header.ramp["Samps/line, retrace"]) or 0)}
    if min(counts) < 1 or length / (2 * width) not in room:
        raise InputError(
            f"{file.name}: its data is not one approach and one retract. If it is a force volume "
            "or has a recorded hold, export the single curves from the instrument's software."
        )
    scale = re.search(rf"\(({_NUMBER}) (m?)V/LSB\)", channel["@4:Z scale"])
    if not scale:
        raise InputError(f"{file.name}: the header has no scale for its data. Copy it again.")
    retract = np.frombuffer(file.data, f"<i{width}", counts[0], offset + length // 2)
    approach = np.frombuffer(file.data, f"<i{width}", counts[-1], offset)
    refuse_blank_stretch(file.name, retract)
    return [raw * float(scale[1]) * (1e-3 if scale[2] else 1.0) for raw in (retract, approach)]


def _stages(
    file: InputFile,
    header: NanoscopeHeader,
    channel: HeaderSection,
    header_end: int,
    counts: list[int],
) -> tuple[list[Floats], tuple[str, ...]]:
    ramp = header.length(channel, "@4:Ramp size") or header.length(channel, "@Z scan size")
    sensor = header.channel(r"\[(Z|Height) ?Sensor\]")
    if sensor and (scale := header.sensitivity(sensor["@4:Z scale"])):
        volts = _sweeps(file, header, sensor, header_end)
        plausible = not ramp or 0.5 < scale * np.ptp(volts[0]) / ramp < 2
        if plausible and [sweep.size for sweep in volts] == counts:
            return [outward(volts[0]) * scale * sweep for sweep in volts], ()
    if not ramp:
        raise InputError(f"{file.name}: the header has no ramp size. Copy the file again.")
    note = "There is no usable Z sensor channel, so the stage is the nominal ramp."
    return [ramp / counts[0] * np.arange(count, dtype=np.float64) for count in counts], (note,)


FORMAT = Format(
    name="Nanoscope",
    recognise=lambda head: head.data.startswith((b"\\*Force file list", b"\\*File list")),
    read=_read,
)
