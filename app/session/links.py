"""A demo with its settings, as the query of a URL and back."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from spa_core import NOISE_SCHEMES, InputError
from spa_core.checks.planner import Setup
from spa_core.checks.q_test import MOST_LAG
from spa_core.fitting.windows import MOST_STRIDE, MOST_WINDOWS

from ..demos.experiment_sliders import KNOBS
from ..demos.lessons import DEMOS
from ..project.project import Settings

SECTIONS = ("Windows", "Noise schemes", "Stride")
"""Of the Check tab."""
_Rule = tuple[Callable[[str], Any], Callable[[Any], bool]]


def _whole(least: int, most: int) -> _Rule:
    return int, lambda value: least <= value <= most


def _one_of(choices: Collection[Any], kind: Callable[[str], Any] = str) -> _Rule:
    return kind, choices.__contains__


_SETTINGS: dict[str, _Rule] = {
    "windows": _whole(1, MOST_WINDOWS),
    "noise": _one_of(NOISE_SCHEMES),
    "stride": _whole(1, MOST_STRIDE),
    "alpha": (float, lambda value: 0 < value < 1),
    "lag": _whole(1, MOST_LAG),
    "paths": _whole(100, 50_000),
    "seed": _whole(0, 2**31),
}
_SETUP = {name: _one_of(knob.steps, float) for name, knob in KNOBS.items()}
_SETUP["run"] = _whole(0, 2**31)
_PLACE: dict[str, _Rule] = {
    "section": _one_of(SECTIONS),
    "curve": _whole(0, 999),
    **dict.fromkeys(("tooth_at", "start", "end"), (float, math.isfinite)),
    "present": _whole(0, 1),
}
NAMES = ("demo", "tab", *_PLACE, *_SETTINGS, *_SETUP)


@dataclass(frozen=True, kw_only=True)
class Link:
    demo: str
    tab: str
    section: str
    settings: Settings
    setup: Setup = field(default_factory=Setup)
    curve: int = 0
    """Counted from 0 among the demo's."""
    tooth_at: float | None = None
    start: float | None = None
    end: float | None = None
    """Times in s, as in `Selection`."""
    present: int = 0

    @classmethod
    def to_demo(cls, name: str) -> "Link":
        if name not in DEMOS:
            raise InputError(f"This link names no demo that exists. Try one of {', '.join(DEMOS)}.")
        demo = DEMOS[name]
        return cls(
            demo=name, tab=demo.tab, section=demo.section or SECTIONS[0], settings=demo.settings
        )

    @classmethod
    def from_query(cls, query: Mapping[str, str], tabs: Collection[str]) -> "Link":
        """Arguments that are not in `NAMES` belong to others, and are passed over."""
        link = cls.to_demo(query["demo"])
        return replace(
            link,
            settings=replace(link.settings, **_read(query, _SETTINGS)),
            setup=Setup(**_read(query, _SETUP)),
            **_read(query, {"tab": _one_of(tabs), **_PLACE}),
        )

    def to_query(self) -> dict[str, str]:
        """Only what differs from the demo as it opens."""
        usual = Link.to_demo(self.demo)
        return {"demo": self.demo} | {
            name: str(value).removesuffix(".0")
            for ours, theirs, names in (
                (self, usual, ("tab", *_PLACE)),
                (self.settings, usual.settings, _SETTINGS),
                (self.setup, usual.setup, _SETUP),
            )
            for name in names
            if (value := getattr(ours, name)) != getattr(theirs, name)
        }


def _read(query: Mapping[str, str], rules: Mapping[str, _Rule]) -> dict[str, Any]:
    values = {}
    for name in rules.keys() & query.keys():
        parse, allowed = rules[name]
        try:
            values[name] = parse(query[name])
        except ValueError:
            values[name] = None
        if values[name] is None or not allowed(values[name]):
            raise InputError(
                f"This link cannot be opened: “{name}” has an impossible value. "
                "Copy the link again, or open the demo from the Demos tab."
            )
    return values
