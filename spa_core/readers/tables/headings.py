"""What a column's heading says of its role and unit."""

import math
import re
from dataclasses import dataclass

from ..core.quantities import UNITS, standard_unit

_NAMES = {
    "time": "t|time|timestamp|elapsedtime|seriestime|simulationtime",
    "stage": "z?(stage|piezo|scanner)z?(extension|displacement|distance|height|movement|travel)?"
    "|z(sensor|snsr|detector|pos|displacement)?|lvdt|(head)?height(sensor)?|(calc)?ramp|lam(bda)?|λ|target"
    "|cent(er|re)|handle|mirror[12]?[xy]?|trap(totrap)?(12|1|2)?[xy]?(separation|distance|displacement)?"
    "|(capacitivesensor|straingauge)height|height(measured)?smoothed",
    "extension": "(ext|extension)[xyz]?|sep|separation|tip(sample|surface)(separation|distance)"
    "|tss|tip|xi|ξ|endtoend(distance)?|(inter|beadto|bead)?bead(distance|separation)",
    "force": "f|forcef?|tension|load",
    "deflection": "v?defl(ection)?(error)?",
}
_FILLER = {"measured", "raw", "vertical", "cantilever", "molecular", "applied", "pulling"}
_FILLER |= {"spring", "position", "pos", "retract", "rt", "ret", "in", "smd", "normal"}
_BEFORE_UNIT = r"[\s_(\[{/,.:-]+|(?<=[a-z]{3})(?=[A-Z])"
_POWER_OF_TEN = r"[(\[]\s*[x×*]?\s*(?:10\^|10(?=[-−])|1[eE])([-+−]?\d{1,2})[\s*·]*$"
# Any other factor, such as "(0.1 ms)" or "x 10^3 (N)", leaves the unit to be asked for.
_FACTOR = r"[(\[][^)\]]*[\d/][^)\]]*$|(?:\b[x×]|[*/×])\s*\d|10\^|\d[eE][-+]?\d"


@dataclass(frozen=True, kw_only=True)
class Heading:
    role: str | None = None
    unit: str | None = None
    words: str = ""
    """The heading without its unit, in lower case and without spaces."""


def parse_heading(heading: str) -> Heading:
    """Reads `force_pN`, `Force (nN)`, `F [pN]`, `time/ms`, `Stage in µm` and their like."""
    heading = re.sub(r"(?i)_(rt|ret)$", "", heading.strip()[:200])
    name, unit = heading, None
    if not _role(_words(heading)):
        name, unit = _split_unit(heading)
    words = _words(name)
    role = _role(words)
    if role == "deflection" and unit in UNITS["force"]:
        role = "force"
    elif role == "force" and unit in ("V", "mV"):
        role = "deflection"
    elif role and unit and unit not in UNITS[role]:
        role, unit = (role, None) if unit in ("V", "mV") else (None, unit)
    return Heading(role=role, unit=unit, words=words)


def _split_unit(heading: str) -> tuple[str, str | None]:
    for cut in [0, *(mark.end() for mark in re.finditer(_BEFORE_UNIT, heading))]:
        name = heading[:cut]
        # Run together, "TimeMs" has a unit but "PositionA" has only a label.
        if name[-1:].isalpha() and len(heading) - cut < 2:
            continue
        if unit := standard_unit(heading[cut:].strip(" )]}.")):
            if power := re.search(_POWER_OF_TEN, name):
                return name[: power.start()], _scaled(unit, int(power[1].replace("−", "-")))
            if factor := re.search(_FACTOR, name):
                return name[: factor.start()], None
            return name, unit
    return heading, None


def _scaled(unit: str, power: int) -> str | None:
    """The unit that is 10 to the `power` times as large, if there is one."""
    for units in UNITS.values():
        if unit in units:
            size = units[unit] * 10.0**power
            return next((other for other in units if math.isclose(units[other], size)), None)
    return None


def _words(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold())
    return "".join(word for word in words if word not in _FILLER) or "".join(words)


def _role(words: str) -> str | None:
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, words)), None)
