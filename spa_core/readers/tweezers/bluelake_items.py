"""What a Lumicks Bluelake file holds: channels, calibrations and marked curves, on one clock."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, floats
from ...errors import InputError
from ...units import ZERO_CELSIUS
from ..core.raw_pull import positive
from .traps import Trap

Attributes = Mapping[str, list[str]]
_START, _STOP = "Start time (ns)", "Stop time (ns)"


@dataclass(frozen=True, kw_only=True, eq=False)
class Signal:
    path: str
    time: Floats
    values: Floats
    rate: float | None = None
    """None for a time series, which has a value for each of the camera's frames."""

    def at(self, other: "Signal") -> Floats:
        """Interpolated at the other's times."""
        if self.time is other.time:
            return self.values
        return np.interp(other.time, self.time, self.values)

    def averaged_like(self, slower: "Signal") -> Floats:
        """A frame's time stamp marks the end of what it saw."""
        step = np.median(np.diff(slower.time))
        start, stop = (np.searchsorted(self.time, slower.time - lag) for lag in (step, 0))
        if (stop - start).max() < 2:
            return self.at(slower)
        sums = np.append(0, np.cumsum(self.values))
        means = (sums[stop] - sums[start]) / np.maximum(stop - start, 1)
        return np.where(stop > start, means, self.at(slower))


@dataclass(frozen=True, kw_only=True)
class Calibration:
    since: float
    trap: Trap | None
    """None once it was discarded, which leaves the force in volts."""


class Export:
    """Times are in s from the start of the earliest channel."""

    def __init__(
        self, file: str, arrays: Mapping[str, np.ndarray], attributes: Mapping[str, Attributes]
    ) -> None:
        self.file, self._arrays, self._attributes = file, arrays, attributes
        self._clocks: dict[tuple[int, int, float], Floats] = {}

    def _number(self, path: str, key: str) -> float | None:
        return positive(next(iter(self._attributes[path].get(key, ())), None))

    def _stamp(self, path: str, key: str) -> int | None:
        """In whole ns, which a float could not hold."""
        text = next(iter(self._attributes.get(path, {}).get(key, ())), "")
        return int(text) if text.isdigit() else int(n) if (n := positive(text)) else None

    def _first_stamp(self, path: str) -> int:
        array = self._arrays[path]
        return int(array["Timestamp"][0]) if array.dtype.names else self._stamp(path, _START) or 0

    @cached_property
    def _epoch(self) -> int:
        return min(self._first_stamp(path) for path in self._arrays if "Curve" not in path)

    @property
    def version(self) -> float:
        return self._number("", "File format version") or 1

    def first_of(self, *paths: str) -> Signal | None:
        found = (f"/{path}" for path in paths if np.size(self._arrays.get(f"/{path}", ())) > 1)
        return next(map(self._signal, found), None)

    def _signal(self, path: str) -> Signal:
        array = self._arrays[path]
        if array.dtype.names:
            time = (array["Timestamp"] - self._epoch) / 1e9
            return Signal(path=path[1:], time=time, values=floats(array["Value"]))
        if not (rate := self._number(path, "Sample rate (Hz)")):
            raise InputError(f"{self.file}: {path[1:]} has no sampling rate. Export it again.")
        clock = self._first_stamp(path) - self._epoch, array.size, rate
        if clock not in self._clocks:
            self._clocks[clock] = clock[0] / 1e9 + np.arange(array.size) / rate
        return Signal(path=path[1:], time=self._clocks[clock], values=floats(array), rate=rate)

    @property
    def marked(self) -> list[tuple[float, float]]:
        """The spans of the FD curves that were recorded as such, with overlaps joined."""
        paths = [path for path in self._attributes if re.fullmatch("/FD Curve/[^/]+", path)]
        stamps = [(self._stamp(path, _START), self._stamp(path, _STOP)) for path in paths]
        spans: list[tuple[float, float]] = []
        for first, last in sorted((a, b) for a, b in stamps if a is not None and b):
            start, stop = (first - self._epoch) / 1e9, (last - self._epoch) / 1e9
            if spans and start <= spans[-1][1]:
                start, stop = spans[-1][0], max(stop, spans.pop()[1])
            spans.append((start, stop))
        return spans

    def calibrations(self, channel: str) -> list[Calibration]:
        """In order of time. An item that only resets the force's offset changes nothing here."""
        found = []
        for path, attributes in self._attributes.items():
            if not re.fullmatch(f"/Calibration/[^/]+/{channel}", path):
                continue
            item = path.rpartition("/")[0]
            stamp = self._stamp(path, _STOP) or self._stamp(item, "Timestamp (ns)") or 0
            trap = self._trap(path)
            if trap or "".join(attributes.get("Kind", ())).startswith("Discard"):
                found.append(Calibration(since=(stamp - self._epoch) / 1e9, trap=trap))
        return sorted(found, key=lambda calibration: calibration.since)

    def _trap(self, path: str) -> Trap | None:
        def number(*keys: str) -> float | None:
            return next(filter(None, (self._number(path, key) for key in keys)), None)

        if not (stiffness := number("kappa (pN/nm)")):
            return None
        celsius = number("Temperature (C)")
        # The diode's two values were either fitted, or known beforehand.
        frequency = number("f_diode (Hz)", "Diode frequency (Hz)")
        return Trap(
            stiffness=stiffness,
            temperature=celsius and celsius + ZERO_CELSIUS,
            corner=number("fc (Hz)"),
            sample_rate=number("Sample rate (Hz)"),
            diode_frequency=frequency or np.inf,
            diode_share=number("alpha", "Diode alpha") or 0.0,
        )
