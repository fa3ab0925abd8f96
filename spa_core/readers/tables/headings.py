"""What a column's heading says of its role and unit."""

import re
from dataclasses import dataclass

from ..core.quantities import UNITS, standard_unit

_NAMES = {
    "time": "t|time|timestamp|elapsedtime|seriestime|simulationtime",
    "stage": "z?(stage|piezo)z?(extension|displacement|distance|height|movement)?|z|zsensor|zsnsr"
    "|lvdt|(head)?height(sensor)?|(calc)?ramp|lambda|λ|target|cent(er|re)|handle|trap"
    "|(capacitivesensor|straingauge)height",
    "extension": "ext|extension|sep|separation|tip(sample|surface)(separation|distance)|tss|tip"
    "|xi|ξ|endtoend(distance)?",
    "force": "f|force|tension|load",
    "deflection": "v?defl(ection)?(error)?",
}
_FILLER = {"measured", "raw", "vertical", "cantilever", "molecular", "applied", "pulling"}
_FILLER |= {"spring", "position", "pos", "retract", "rt", "ret", "in", "smd"}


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
        for cut in [0, *(mark.end() for mark in re.finditer(r"[\s_(\[{/,.:-]+", heading))]:
            if unit := standard_unit(heading[cut:].strip(" )]}")):
                name = heading[:cut]
                break
    words = _words(name)
    role = _role(words)
    if role == "deflection" and unit in UNITS["force"]:
        role = "force"
    elif role == "force" and unit in ("V", "mV"):
        role = "deflection"
    elif role and unit and unit not in UNITS[role]:
        role, unit = (role, None) if unit in ("V", "mV") else (None, unit)
    return Heading(role=role, unit=unit, words=words)


def _words(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold())
    return "".join(word for word in words if word not in _FILLER) or "".join(words)


def _role(words: str) -> str | None:
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, words)), None)
