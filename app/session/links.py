"""A demo with its settings, as the query of a URL and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

from spa_core import InputError
from spa_core.checks import Setup

from ..demos.experiment_sliders import SLIDERS
from ..demos.lessons import DEMOS
from ..project.settings import SETTINGS, Setting, Settings

SECTIONS = ("Windows", "Noise schemes", "Stride")
"""Of the Check tab."""
_SETUP = {
    name: Setting(kind=float, choices=tuple(control.steps)) for name, control in SLIDERS.items()
}
_SETUP["run"] = SETTINGS["seed"]
_PLACE = {
    "section": Setting(choices=SECTIONS),
    "curve": Setting(kind=int, limits=(0, 999)),
    **dict.fromkeys(("tooth_at", "start", "end"), Setting(kind=float, limits=(-inf, inf))),
    "present": Setting(kind=int, limits=(0, 1)),
}
NAMES = ("demo", "tab", *_PLACE, *SETTINGS, *_SETUP)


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
            settings=replace(link.settings, **_read(query, SETTINGS)),
            setup=Setup(**_read(query, _SETUP)),
            **_read(query, {"tab": Setting(choices=tuple(tabs)), **_PLACE}),
        )

    def to_query(self) -> dict[str, str]:
        """Only what differs from the demo as it opens."""
        usual = Link.to_demo(self.demo)
        return {"demo": self.demo} | {
            name: "auto" if value is None else str(value).removesuffix(".0")
            for ours, theirs, names in (
                (self, usual, ("tab", *_PLACE)),
                (self.settings, usual.settings, SETTINGS),
                (self.setup, usual.setup, _SETUP),
            )
            for name in names
            if (value := getattr(ours, name)) != getattr(theirs, name)
        }


def _read(query: Mapping[str, str], rules: Mapping[str, Setting]) -> dict[str, Any]:
    values = {}
    for name in rules.keys() & query.keys():
        try:
            values[name] = rules[name].parse(query[name])
        except InputError as error:
            raise InputError(
                f"This link cannot be opened: “{name}” must be {rules[name].allowed}. "
                "Copy the link again, or open the demo from the Demos tab."
            ) from error
    return values
