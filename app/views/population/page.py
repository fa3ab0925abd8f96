"""What the tab's pages have in common: figures of the pool, its numbers, and findings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...analysis.members import Member, Membership, make_membership, with_choices
from ...content.figures import POPULATION
from ...content.figures.bundles import nearest_pull
from ...content.population.pages import PAGE_TEXTS
from ...content.population.shown import PoolShown
from ...project.pooling import Pooling
from ...render.live import LivePlot
from ...session.state import State
from ...ui.board import Card
from ...ui.text import Notes, Readouts
from ..base import Content, View


def set_pooling(state: State, pooling: Pooling | None = None, **changes: Any) -> None:
    pooling = replace(pooling or state.project.pooling, **changes)
    if pooling != state.project.pooling:
        state.project = replace(state.project, pooling=pooling)


def choose(state: State, **changes: Any) -> None:
    """Change the choices of the data set that is in view."""
    membership = make_membership(state.project, state.library)
    if (choices := replace(membership.choices, **changes)) != membership.choices:
        set_pooling(state, with_choices(state.project.pooling, membership.current, choices))


def open_pull(state: State, pull: Member) -> None:
    state.select(pull.curve.key, tooth_at=pull.middle)
    state.tab = "Fit"


@dataclass(frozen=True)
class Tab:
    """What a page needs of the tab that holds it."""

    state: State
    banner: Notes
    job: Callable[["Page"], Callable[[], Content[PoolShown]]]
    list_pulls: Callable[[Any], None]
    membership: Callable[[], Membership]
    """As it is now. What a page has drawn can be older."""
    list_unfitted: Callable[[], Membership]
    """For a page that needs no models: stops the fitting, and lists the pulls of all speeds."""


class Page(View[PoolShown]):
    album = POPULATION
    watches = ("project", "library", "analysis")

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab.state, tab.banner)
        self._tab, self._waiting = tab, False
        findings = self.panel("findings", Notes(self._note_pressed), "Findings")
        self.build(findings=findings, **self.cards())
        for plot in self.plots.values():
            plot.on_click(partial(self._clicked, plot))

    def cards(self) -> dict[str, Card]:
        return {}

    def job(self) -> Callable[[], Content[PoolShown]]:
        return self._tab.job(self)

    def describe(self, shown: PoolShown) -> Content[PoolShown]:
        text = PAGE_TEXTS[self.title](shown)
        panels = {"findings": [note for note, _ in text.notes], **text.readouts}
        opened = None if shown.selected is None else shown.pool.pulls[shown.selected]
        blank = (name for name, readouts in text.readouts.items() if not readouts)
        return Content(
            verdict=text.verdict,
            heading=f"Open pull: {opened.name}" if opened else "None of these pulls is open",
            panels=panels | {"pulls of notes": [pull for _, pull in text.notes]},
            remarks=dict.fromkeys(blank, "None, for the reason at the top."),
        )

    def draw(self, content: Content[PoolShown]) -> None:
        self._tab.list_pulls(content.panels["pulls"])
        # The page keeps what it shows, faded, until the fits are there.
        self._waiting = "waiting" in content.panels
        if self._waiting:
            self.banner.put([content.verdict])
        elif not self._lane.busy:
            super().draw(content)

    @property
    def is_stale(self) -> bool:
        return self._outdated or self._waiting

    def _clicked(self, plot: LivePlot, x: float, y: float) -> None:
        index = nearest_pull(plot.chart, (x, y), (plot.x.width, plot.y.width))
        if self.shown.results and index is not None:
            open_pull(self.state, self.shown.results.pool.pulls[index])

    def _note_pressed(self, index: int) -> None:
        if pull := self.shown.panels["pulls of notes"][index]:
            open_pull(self.state, pull)


class BudgetPage(Page):
    title = "Noise budget"
    grid = """
        "shares course" minmax(19em, 1fr)
        "density findings" 1.15fr / minmax(0, 1.15fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "shares" 19em "course" 19em "density" 1fr "findings" min-content / minmax(0, 1fr)
    """


class FrictionPage(Page):
    title = "Friction"
    grid = """
        "residuals friction" 1fr
        "scatter findings" 1fr / minmax(0, 1.4fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "friction" min-content "residuals" 1fr "scatter" 1fr "findings" min-content / minmax(0, 1fr)
    """

    def cards(self) -> dict[str, Card]:
        help = (
            "The friction in the teeth, less that of the bare probe. Where the data show it, the "
            "bare probe is taken at the same distances as the teeth."
        )
        return {"friction": self.panel("friction", Readouts(), "The molecule's friction", help)}


class RupturesPage(Page):
    title = "Ruptures"
    grid = '"ruptures" 1fr "increments" 1fr / minmax(0, 1fr)'
