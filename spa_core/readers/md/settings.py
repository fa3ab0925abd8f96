"""The input files of MD engines, which hold what their output leaves out."""

import re
from collections.abc import Iterable
from typing import TypeVar

from ..core.files import Head
from ..core.pull import Settings, positive

_Value = TypeVar("_Value")

_SIGNS = {
    "mdp": r"^[ \t]*(integrator|nsteps|ref[-_]t|pull[-_]coord1[-_]\w+)\s*=",
    "amber": r"^[ \t]*&cntrl\b",
    "restraint": r"^[ \t]*&(rst|colvar)\b",
    "plumed": r"^[^#\n]{0,80}\bMOVINGRESTRAINT\b",
    "colvars": r"^[ \t]*(colvar|harmonic)\s*\{",
    "namd": r"^[ \t]*(structure|coordinates|parmfile)\s+\S+\s*(;?\s*#.*)?$",
}


def settings_kind(head: Head) -> str | None:
    if len(head.words) < len(head.text) / 2:
        return None  # a table, whatever its title says
    for kind, sign in _SIGNS.items():
        if re.search(sign, head.words, re.IGNORECASE | re.MULTILINE):
            return kind
    return None


def agreed(values: Iterable[_Value | None]) -> _Value | None:
    """The value, if all files that give one give the same."""
    distinct = {value for value in values if value is not None}
    return distinct.pop() if len(distinct) == 1 else None


def setting(settings: Settings, kind: str, key: str) -> str | None:
    """The word after `key =` or `key`, in lower case. In a key, - and _ are the same."""
    pattern = r"(?i)(?<![\w$-])" + key.replace("-", "[-_]?") + r"(?:[ \t]*=[ \t]*|[ \t]+)([^\s,=]+)"
    texts = (re.sub(r"[;#!].*", "", text) for text in settings.get(kind, ()))
    return agreed(value.lower() for text in texts for value in re.findall(pattern, text))


def number(settings: Settings, kind: str, key: str) -> float | None:
    try:
        return float((setting(settings, kind, key) or "").rstrip("/").replace("d", "e"))
    except ValueError:
        return None


def thermostat(settings: Settings) -> float | None:
    """The temperature in K that the run was held at."""
    keys = {"mdp": "ref-t", "amber": "temp0", "namd": "langevinTemp"}
    return agreed(positive(number(settings, kind, key)) for kind, key in keys.items())
