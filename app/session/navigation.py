"""Opens demos and links, knows the link to what is on screen, and steps through curves."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import param

from spa_core import InputError

from ..analysis.analysis import tooth_index
from ..analysis.library import Entry
from ..demos.lessons import DEMOS
from ..project.project import Selection
from .links import SECTIONS, Link
from .state import State


class Navigator(param.Parameterized):
    """Follows `state.opening`. The user's own curves never get a link."""

    query = param.Dict(default={}, doc="Of the link to what is on screen; empty if there is none.")
    guide = param.String(doc="What to look at, for as long as the demo is in view.")

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._demo = ""
        self._curves: list[str] = []
        self._guiding = False
        state.param.watch(
            lambda event: self.open(Link.to_demo(event.new)), "opening", onlychanged=False
        )
        state.param.watch(self._follow, ["project", "tab", "section", "setup", "presenting"])

    def open_query(self, query: Mapping[str, str], tabs: Sequence[str]) -> None:
        try:
            if "demo" in query:
                self.open(Link.from_query(query, tabs))
        except InputError as error:
            self._state.tell(str(error))

    def open(self, link: Link) -> None:
        state = self._state
        self._demo, self._curves, self._guiding = link.demo, [], True
        state.set_settings(**vars(link.settings))
        state.param.update(
            tab=link.tab,
            section=link.section,
            setup=link.setup,
            window_at=None,
            presenting=state.presenting or bool(link.present),
        )
        if link.demo != "virtual":
            state.add_entries(DEMOS[link.demo].entries, partial(self._select, link))
        self._follow()

    def dismiss_guide(self) -> None:
        self._guiding = False
        self._follow()

    def _select(self, link: Link, entries: Sequence[Entry]) -> Selection:
        curves = [curve.key for entry in entries for curve in entry.curves]
        if link.demo == self._demo:
            self._curves = curves
        time_range = None if link.start is None or link.end is None else (link.start, link.end)
        curve = curves[min(link.curve, len(curves) - 1)]
        return Selection(curve=curve, tooth_at=link.tooth_at, time_range=time_range)

    def _follow(self, *events: Any) -> None:
        link, tab = self._link(), self._state.tab
        guided = self._guiding and link and link.demo == self._demo and tab == DEMOS[link.demo].tab
        self.param.update(
            query=link.to_query() if link else {}, guide=DEMOS[self._demo].text if guided else ""
        )

    def _link(self) -> Link | None:
        state, selection = self._state, self._state.project.selection
        shared: dict[str, Any] = {
            "tab": state.tab or "Fit",
            "settings": state.project.settings,
            "present": int(state.presenting),
        }
        if state.tab == DEMOS["virtual"].tab:
            return Link(demo="virtual", section=SECTIONS[0], setup=state.setup, **shared)
        if selection.curve not in self._curves:
            return None
        start, end = selection.time_range or (None, None)
        return Link(
            demo=self._demo,
            section=state.section or SECTIONS[0],
            curve=self._curves.index(selection.curve),
            tooth_at=selection.tooth_at,
            start=start,
            end=end,
            **shared,
        )


def step_curve(state: State, direction: int) -> None:
    """To the next or the previous curve of the list; at its end, nowhere."""
    keys = [curve.key for curve in state.library.curves]
    current = state.project.selection.curve
    index = keys.index(current) + direction if current in keys else 0
    if index in range(len(keys)):
        state.select(keys[index])


def step_tooth(state: State, direction: int) -> None:
    """Counts from the selection, not from the fit on screen, which lags behind a held key."""
    selection = state.project.selection
    if not (curve := state.library.curve(selection.curve)) or not curve.teeth:
        return
    middles = [sum(tooth.time_range) / 2 for tooth in curve.teeth]
    if (index := tooth_index(curve, selection)) is not None:
        now = middles[index]
    else:
        now = sum(selection.time_range) / 2 if selection.time_range else -direction * math.inf
    if further := [time for time in middles[::direction] if (time - now) * direction > 0]:
        state.select(tooth_at=float(further[0]))
