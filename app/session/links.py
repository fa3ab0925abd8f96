"""A demo as it is on screen, as the query of a URL and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

from spa_core import InputError
from spa_core.checks import Setup

from ..content import folding, kinetics
from ..content.energy import shown as energy
from ..content.population.pages import PAGE_TEXTS
from ..demos.experiment_sliders import SLIDERS
from ..demos.lessons import DEMOS
from ..project.settings import DISPLAY, SETTINGS, Display, Setting, Settings
from .demo_changes import Changes

SECTIONS = ("Windows", "Noise schemes", "Stride")
"""Of the Check tab."""
PAGES = (*PAGE_TEXTS, energy.TITLE, kinetics.TITLE, folding.TITLE)
"""Of the Population tab."""
_NUMBER = Setting(kind=float, limits=(-inf, inf))
_SETUP = {
    name: Setting(kind=float, choices=tuple(control.steps)) for name, control in SLIDERS.items()
}
_SETUP["run"] = SETTINGS["seed"]
_PLACE = {
    "section": Setting(choices=SECTIONS),
    "page": Setting(choices=PAGES),
    "curve": Setting(kind=int, limits=(0, 999)),
    **dict.fromkeys(("tooth_at", "start", "end", "window_at"), _NUMBER),
    "present": Setting(kind=int, limits=(0, 1)),
}
NAMES = ("demo", "tab", *_PLACE, *SETTINGS, *DISPLAY, *_SETUP, "changes")


@dataclass(frozen=True, kw_only=True)
class Link:
    demo: str
    tab: str
    section: str
    settings: Settings
    page: str = PAGES[0]
    display: Display = field(default_factory=Display)
    setup: Setup = field(default_factory=Setup)
    changes: Changes = field(default_factory=Changes)
    curve: int = 0
    """Counted from 0 among the demo's."""
    tooth_at: float | None = None
    start: float | None = None
    end: float | None = None
    """Times in s, as in `Selection`."""
    window_at: float | None = None
    """An extension in nm, within the window that the Check tab inspects."""
    present: int = 0

    @classmethod
    def to_demo(cls, name: str) -> "Link":
        if name not in DEMOS:
            raise InputError(f"“demo” must be one of {', '.join(DEMOS)}")
        demo = DEMOS[name]
        return cls(
            demo=name,
            tab=demo.tab,
            section=demo.section or SECTIONS[0],
            page=demo.page or PAGES[0],
            settings=demo.settings,
        )

    @classmethod
    def from_query(cls, query: Mapping[str, str], tabs: Collection[str]) -> "Link":
        """Arguments that are not in `NAMES` belong to others, and are passed over.

        An InputError holds the cause of a refusal, as part of a sentence.
        """
        link = cls.to_demo(query.get("demo", ""))
        if ("start" in query) != ("end" in query):
            raise InputError("“start” and “end” must be given together")
        return replace(
            link,
            settings=replace(link.settings, **_read(query, SETTINGS)),
            display=Display(**_read(query, DISPLAY)),
            changes=Changes.unpacked(query["changes"]) if "changes" in query else Changes(),
            setup=Setup(**_read(query, _SETUP)),
            **_read(query, {"tab": Setting(choices=tuple(tabs)), **_PLACE}),
        )

    def to_query(self) -> dict[str, str]:
        """Only what differs from the demo as it opens."""
        usual = Link.to_demo(self.demo)
        query = {"demo": self.demo} | {
            name: "auto" if value is None else str(value).removesuffix(".0")
            for ours, theirs, names in (
                (self, usual, ("tab", *_PLACE)),
                (self.settings, usual.settings, SETTINGS),
                (self.display, usual.display, DISPLAY),
                (self.setup, usual.setup, _SETUP),
            )
            for name in names
            if (value := getattr(ours, name)) != getattr(theirs, name)
        }
        return (
            query if self.changes == usual.changes else query | {"changes": self.changes.packed()}
        )


def _read(query: Mapping[str, str], rules: Mapping[str, Setting]) -> dict[str, Any]:
    values = {}
    for name in rules.keys() & query.keys():
        try:
            values[name] = rules[name].parse(query[name])
        except InputError as error:
            raise InputError(f"“{name}” must be {rules[name].allowed}") from error
    return values
