"""Opens demos and links, knows the link to what is on screen, and steps through curves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import param

from spa_core import InputError

from ..analysis.analysis import tooth_index
from ..analysis.intake import Intake
from ..analysis.library import Entry
from ..demos.lessons import DEMOS
from ..project.project import Project, Selection
from .demo_changes import Changes
from .links import NAMES, PAGES, SECTIONS, Link
from .state import State

_REFUSED = (
    "This link was not opened: {}. The page does not show what it was meant to. "
    "Copy the link again, or open the demo from the Demos tab."
)


@dataclass(frozen=True, kw_only=True)
class _OpenedDemo(Intake):
    changes: Changes

    def added_to(self, project: Project) -> Project:
        project = self.changes.applied_to(project, self.uploads)
        return replace(project, selection=self.selection or project.selection)


class Navigator(param.Parameterized):
    """Follows `state.opening`. The user's own curves never get a link."""

    query = param.Dict(default={}, doc="Of the link to what is on screen; empty if there is none.")
    guide = param.String(doc="What to look at, for as long as the demo is in view.")

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._demo = ""
        self._entries: Sequence[Entry] = ()
        """The demo's, as they are before any change."""
        self._guiding = False
        state.param.watch(
            lambda event: self.open(Link.to_demo(event.new)), "opening", onlychanged=False
        )
        shown = ["project", "tab", "section", "page", "window_at", "setup", "presenting"]
        state.param.watch(self._follow, shown)

    def open_query(self, query: Mapping[str, str], tabs: Sequence[str]) -> None:
        try:
            if query.keys() & NAMES:
                self.open(Link.from_query(query, tabs))
        except InputError as error:
            self._state.tell(_REFUSED.format(error))

    def open(self, link: Link) -> None:
        state = self._state
        self._demo, self._entries, self._guiding = link.demo, (), True
        state.project = replace(state.project, settings=link.settings, display=link.display)
        state.param.update(
            tab=link.tab,
            section=link.section,
            page=link.page,
            setup=link.setup,
            window_at=link.window_at,
            presenting=state.presenting or bool(link.present),
        )
        if link.demo != "virtual":
            state.add_entries(DEMOS[link.demo].entries, partial(self._take_in, link))
        self._follow()

    def dismiss_guide(self) -> None:
        self._guiding = False
        self._follow()

    def _take_in(self, link: Link, demo: Intake) -> Intake:
        curves = _curve_keys(demo.entries)
        if link.curve >= len(curves) or not link.changes.fits(demo.uploads):
            raise InputError(_REFUSED.format("it names a curve that this demo does not have"))
        if link.demo == self._demo:
            self._entries = demo.entries
        time_range = None if link.start is None or link.end is None else (link.start, link.end)
        chosen = Selection(curve=curves[link.curve], tooth_at=link.tooth_at, time_range=time_range)
        return _OpenedDemo(
            uploads=demo.uploads, entries=demo.entries, selection=chosen, changes=link.changes
        )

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
            "display": state.project.display,
            "present": int(state.presenting),
        }
        if state.tab == DEMOS["virtual"].tab:
            return Link(demo="virtual", section=SECTIONS[0], setup=state.setup, **shared)
        curves = _curve_keys(self._entries)
        if selection.curve not in curves:
            return None
        changes = Changes.of(state.project, [entry.upload for entry in self._entries])
        if changes.pooling.companions:  # they come from the user's own files
            return None
        start, end = selection.time_range or (None, None)
        return Link(
            demo=self._demo,
            section=state.section or SECTIONS[0],
            page=state.page or PAGES[0],
            window_at=state.window_at,
            changes=changes,
            curve=curves.index(selection.curve),
            tooth_at=selection.tooth_at,
            start=start,
            end=end,
            **shared,
        )


def _curve_keys(entries: Sequence[Entry]) -> list[str]:
    return [curve.key for entry in entries for curve in entry.curves]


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
