"""The header of a Bruker or Veeco Nanoscope file."""

import re

import numpy as np

from ...units import ZERO_CELSIUS
from ..core.raw_pull import Constants, positive

NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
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
        found = re.search(rf"({NUMBER})\s*[^\d\s]*$", self[key][-100:])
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

    @property
    def hold_samples(self) -> int:
        return int(positive(self.ramp["Hold Samples"]) or 0)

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
        # The speeds are in volts per second.
        if positive(reverse) and (forward != reverse or self.hold_samples):
            ramps_per_second = reverse / self.ramp.number("@4:Ramp size Zsweep")
        return Constants(
            origin="afm",
            spring_constant=positive(channel["Spring Constant"], 1e3),
            temperature=positive(self.ramp.number("Temperature (Celsius)") + ZERO_CELSIUS),
            sample_rate=positive(samples * ramps_per_second),
            sensitivity=sensitivity,
        )
