"""Nanosurf `.nid`: a header of INI sections, then each channel as a matrix of integers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.files import InputFile, stem
from ..core.raw_pull import (
    Constants,
    Format,
    Options,
    RawPull,
    Settings,
    facing_out,
    numbered,
    outward,
    positive,
    refuse_blank_stretch,
    with_deflection,
)
from ..core.row_order import take
from ..core.salvage import attempt

Section = dict[str, str]

_UNITS = {"N": (1e12, "pN"), "m": (1e9, "nm"), "V": (1.0, "V")}
_NOMINAL = "There is no Z sensor channel, so the stage is the nominal ramp."


@dataclass(frozen=True, eq=False)
class _Channel:
    file: str
    keys: Section
    raw: np.ndarray
    """One row for each curve."""

    def line(self, curve: int) -> Floats:
        """In the channel's unit. The integers' whole range spans the channel's."""
        raw = self.raw[curve, : int(self.keys.get(f"LineDim{curve}Points", self.keys["Points"]))]
        refuse_blank_stretch(self.file, raw)
        share = raw / 2.0 ** (8 * raw.itemsize) + 0.5
        return float(self.keys["Dim2Min"]) + float(self.keys["Dim2Range"]) * share

    def ramp(self, curve: int, samples: int) -> Floats:
        travel = self.keys.get(f"LineDim{curve}Range", self.keys["Dim0Range"])
        return np.linspace(0, abs(float(travel)), samples)


def _sections(header: str) -> dict[str, Section]:
    parts = re.split(r"(?m)^\[(.+)\]\r?$", header)
    return {
        title: dict(line.partition("=")[::2] for line in body.splitlines())
        for title, body in zip(parts[1::2], parts[2::2], strict=True)
    }


def _channels(file: InputFile, start: int, header: dict[str, Section]) -> dict[tuple, _Channel]:
    """By their group and their name. They are stored in the order of the header's index."""
    index = header["DataSet"]
    listed = filter(None, (re.fullmatch(r"Gr(\d+)-Ch(\d+)", key) for key in index))
    channels = {}
    for match in sorted(listed, key=lambda match: (int(match[1]), int(match[2]))):
        keys = header[index[match[0]]]
        shape, width = (int(keys["Lines"]), int(keys["Points"])), int(keys["SaveBits"]) // 8
        if start + shape[0] * shape[1] * width > len(file.data):
            raise InputError(f"{file.name}: the file is cut short. Copy it again.")
        raw = np.frombuffer(file.data, f"<i{width}", shape[0] * shape[1], start).reshape(shape)
        channels[keys["Frame"], keys["Dim2Name"]] = _Channel(file.name, keys, raw)
        start += raw.nbytes
    return channels


def _stated(header: dict[str, Section]) -> Constants:
    def number(section: str, key: str, unit: float = 1.0) -> float | None:
        found = re.match(r"\w\[(.*?)\]", header.get(f"DataSet\\{section}", {}).get(key, ""))
        return positive(found[1], unit) if found else None

    samples, duration = (
        number("Parameters\\Spectroscopy", key) for key in ("BwModDatapoints", "BwModTime")
    )
    return Constants(
        origin="afm",
        spring_constant=number("Calibration\\Cantilever", "Prop0", 1e3),
        sample_rate=samples / duration if samples and duration else None,
    )


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    end = file.data.index(b"\n#!")
    header = _sections(file.data[:end].decode("latin-1"))
    channels, name, stated = _channels(file, end + 3, header), stem(file.name), _stated(header)
    retracts = channels.get(("Spec backward", "Deflection"))
    if not retracts or retracts.keys["Dim0Unit"] != "m":
        raise InputError(
            f"{file.name}: this Nanosurf file has no deflection along a ramp of Z. "
            "Choose a file of force spectroscopy."
        )

    def sweep(way: str, curve: int) -> RawPull | None:
        if not (deflection := channels.get((way, "Deflection"))):
            return None
        values = deflection.line(curve)
        sensor, (size, unit) = (
            channels.get((way, "Z-Axis Sensor")),
            _UNITS[deflection.keys["Dim2Unit"]],
        )
        height = sensor.line(curve) if sensor else deflection.ramp(curve, values.size)
        pull = RawPull(
            name=name, stage=1e9 * height, stated=stated, notes=() if sensor else (_NOMINAL,)
        )
        return with_deflection(pull, size * values, unit)

    def pull(curve: int) -> list[RawPull]:
        retract, approach = sweep("Spec backward", curve), sweep("Spec forward", curve)
        assert retract
        assert retract.stage is not None
        # Z grows towards the sample, and a retract is stored from its far end like an approach.
        if outward(retract.stage) > 0:
            retract = take(retract, slice(None, None, -1))
        # Two nominal ramps have no common zero.
        return [facing_out(retract, None if retract.notes else approach)]

    curves = range(len(retracts.raw))
    return numbered([one for curve in curves for one in attempt(name, pull, curve)])


FORMAT = Format(
    name="Nanosurf", recognise=lambda head: head.data.startswith(b"[DataSet]"), read=_read
)
