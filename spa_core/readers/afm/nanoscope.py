"""Bruker and Veeco Nanoscope force curves and force volumes, versions 6 to 9."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.files import InputFile, stem
from ..core.raw_pull import (
    Format,
    Options,
    RawPull,
    Settings,
    numbered,
    outward,
    positive,
    refuse_blank_stretch,
)
from ..core.salvage import attempt
from .nanoscope_header import NUMBER, HeaderSection, NanoscopeHeader

_LONGEST_HEADER = 1_000_000
_NOMINAL = "There is no usable Z sensor channel, so the stage is the nominal ramp."


@dataclass(frozen=True, kw_only=True, eq=False)
class _Channel:
    """One row of integers for each curve, surface first."""

    retracts: np.ndarray
    approaches: np.ndarray
    volts: float
    """Of one step of the integers."""

    def sweeps(self, file: str, curve: int) -> list[Floats]:
        """The retract and the approach, in volts."""
        refuse_blank_stretch(file, self.retracts[curve])
        return [rows[curve] * self.volts for rows in (self.retracts, self.approaches)]

    def approach_length(self, curve: int) -> int:
        """One that the trigger ends early is filled up with the lowest integer."""
        row = self.approaches[curve]
        is_filled = row[-1] in (-(2**15), -(2**31))
        return row.size - int(np.argmax(row[::-1] != row[-1])) * is_filled


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    end = file.data.find(b"\\*File list end", 0, _LONGEST_HEADER)
    if end < 0:
        raise InputError(f"{file.name}: the Nanoscope header is cut short. Copy the file again.")
    header = NanoscopeHeader(file.name, file.data[:end].decode("latin-1"))
    if not header.channels:
        raise InputError(f"{file.name}: this Nanoscope file is an image. Choose a force curve.")
    section = header.channel(r"\[Deflection(Error)?\]")
    if section is None:
        raise InputError(f"{file.name}: no deflection was recorded. Capture that channel too.")
    if "[Zsweep]" not in (section["@4:Ramp channel"] or "[Zsweep]"):
        raise InputError(f"{file.name}: the ramp does not move Z. Choose a force curve.")
    name, deflection = stem(file.name), _channel(file, header, section, end)
    stated = header.constants(section, header.sensitivity(section["@4:Z scale"]))
    ramp = header.length(section, "@4:Ramp size") or header.length(section, "@Z scan size")
    height = header.channel(r"\[(Z|Height) ?Sensor\]")
    scale = height and header.sensitivity(height["@4:Z scale"])
    sensor = _channel(file, header, height, end) if height and scale else None

    def pull(curve: int) -> list[RawPull]:
        volts = deflection.sweeps(file.name, curve)
        measured = [scale * v for v in sensor.sweeps(file.name, curve)] if sensor and scale else []
        stages, notes = _stages(file.name, measured, ramp, [sweep.size for sweep in volts])
        rows = slice(deflection.approach_length(curve))
        approach = RawPull(name=name, stage=stages[1][rows], volts=-volts[1][rows])
        return [
            RawPull(
                name=name,
                stage=stages[0],
                volts=-volts[0],
                approach=approach,
                stated=stated,
                notes=notes,
            )
        ]

    curves = range(len(deflection.retracts))
    return numbered([one for curve in curves for one in attempt(name, pull, curve)])


def _channel(
    file: InputFile, header: NanoscopeHeader, section: HeaderSection, header_end: int
) -> _Channel:
    """Each curve is stored as its approach, its retract and then any hold."""
    offset, length = int(section["Data offset"]), int(section["Data length"])
    counts = [int(count) for count in section["Samps/line"].split()]
    if offset < header_end or offset + length > len(file.data):
        raise InputError(f"{file.name}: the file is cut short. Copy it again.")
    width, room = _layout(header, section, length, counts)
    scale = re.search(rf"\(({NUMBER}) (m?)V/LSB\)", section["@4:Z scale"])
    if not scale:
        raise InputError(f"{file.name}: the header has no scale for its data. Copy it again.")
    raw = np.frombuffer(file.data, f"<i{width}", length // width, offset)
    raw = raw.reshape(-1, 2 * room + header.hold_samples)
    # A volume of version 9.2 stores each 16-bit sample times 256, less one if it is negative.
    # The header does not say so, but only then do the curves turn at its trigger threshold.
    if width == 4 and len(raw) > 1 and not ((raw + 1) & 0xFE).any():
        raw = (raw + 1) >> 8
    return _Channel(
        retracts=raw[:, room : room + counts[0]],
        approaches=raw[:, : counts[-1]],
        volts=float(scale[1]) * (1e-3 if scale[2] else 1.0),
    )


def _layout(
    header: NanoscopeHeader, section: HeaderSection, length: int, counts: list[int]
) -> tuple[int, int]:
    """The bytes of a sample, and for how many samples each sweep has room."""
    is_volume = header.whole["Operating mode"] == "Force Volume"
    across = int(positive(header.ramp["force/line"]) or 1) if is_volume else 1
    # From version 9.2 on, samples mostly take four bytes whatever the header says.
    wide = int(header.whole["Version"], 16) >= 0x09200000
    widths = [4] * wide + [int(section["Bytes/pixel"])]
    rooms = [max(counts), max(*counts, int(positive(header.ramp["Samps/line, retrace"]) or 0))]
    curves = {
        (width, room): length / (width * (2 * room + header.hold_samples))
        for width in widths
        for room in rooms
        if min(counts) > 0
    }
    square = [layout for layout, count in curves.items() if count == across**2]
    oblong = [layout for layout, count in curves.items() if is_volume and count % across == 0]
    if not (square or oblong):
        raise InputError(
            f"{header.name}: its data is not a linear approach and retract, as in a PeakForce "
            "capture or a ramp script. Export the curves as text from NanoScope Analysis."
        )
    return (square or oblong)[0]


def _stages(
    file: str, measured: list[Floats], ramp: float | None, counts: list[int]
) -> tuple[list[Floats], tuple[str, ...]]:
    fits = [sweep.size for sweep in measured] == counts
    if fits and (not ramp or 0.5 < np.ptp(measured[0]) / ramp < 2):
        return [outward(measured[0]) * sweep for sweep in measured], ()
    if not ramp:
        raise InputError(f"{file}: the header has no ramp size. Copy the file again.")
    return [ramp / counts[0] * np.arange(count, dtype=np.float64) for count in counts], (_NOMINAL,)


FORMAT = Format(
    name="Nanoscope",
    recognise=lambda head: head.data.startswith((b"\\*Force file list", b"\\*File list")),
    read=_read,
)
