"""The frame of the Population tab: its pages, the list of pulls, and the fitting behind both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import spa_core as spa
from spa_core.display import count

from ...analysis.members import Member, Membership, PullSet, make_membership
from ...analysis.pool import Fit, Pool, fit_pull, fit_settings
from ...content.notes import Note
from ...content.population.listing import listing
from ...content.population.shown import PoolShown
from ...project.project import Settings
from ...session.jobs import Stream
from ...session.state import State
from ...ui.board import Card
from ...ui.text import Notes
from ...ui.widgets import page_menu, row
from ..base import Content, Switch, View
from .curves import CurvesPage
from .energy import EnergyPage
from .folding import FoldingPage
from .kinetics import KineticsPage
from .members import MembersPanel
from .page import BudgetPage, FrictionPage, Page, RupturesPage, Tab
from .passage import PassagePage
from .superposition import SuperpositionPage
from .work import WorkPage

_PAGES: tuple[Any, ...] = (
    *(BudgetPage, CurvesPage, FrictionPage, WorkPage, EnergyPage, PassagePage, RupturesPage),
    *(SuperpositionPage, KineticsPage, FoldingPage),
)
PAGES: dict[str, Callable[[Tab], View[Any]]] = {page.title: page for page in _PAGES}
# They would describe the handles, or need each tooth's own chain.
_NOT_FOR_TWEEZERS = (EnergyPage.title, SuperpositionPage.title)
_QUICKLY_POOLED = 40
_NO_PULLS = "There is no pull to pool. Drop curves or MD pulls, and see what Screen accepts."


class PopulationView(View[None]):
    title = "Population"
    watches = ("page", "entry")
    grid = """
        "menu data_set data_set" max-content
        "verdict verdict verdict" max-content
        "page page pulls" minmax(21em, 1fr) / minmax(0, 55em) minmax(0, 1fr) 19.5em
    """
    narrow_grid = """
        "data_set data_set" max-content
        "menu menu" max-content
        "verdict verdict" max-content
        "page pulls" minmax(16em, 1fr) / minmax(0, 1fr) max(17em, 254px)
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.banner = Notes(self._stop_or_resume, look="banner")
        self._fitting = Stream[tuple[Member, Fit]](state.lane(), self._refresh_page)
        self._fits: dict[Member, Fit] = {}
        self._fitted_with: object = None
        self._stopped_at: Sequence[Member] = ()
        """The pulls that were included when the user stopped the fitting."""
        self._membership: tuple[object, Membership] | None = None
        self._pool: tuple[object, Pool] | None = None
        self._pulls = MembersPanel(state)
        list_pulls = partial(setattr, self._pulls.list, "groups")
        tab = Tab(
            state,
            self.banner,
            self._job_of,
            list_pulls,
            self._current_membership,
            self._list_unfitted,
        )
        self.pages = Switch(lambda title: PAGES[title](tab))
        self.menu = page_menu(list(PAGES), sizing_mode="stretch_width")
        self.menu.param.watch(lambda event: state.param.update(page=event.new), "value")
        # A child that arrives while the browser is still building the board is never drawn.
        self.refresh()
        self.build(
            menu=Card(self.menu),
            data_set=Card(row(self._pulls.data_set, self._pulls.demo)),
            page=Card(self.pages.body),
            pulls=Card(
                self._pulls.panel,
                "Pulls",
                "Untick to exclude. Click to pick out a pull, double-click to open it. To label "
                "several, mark them with Shift or Ctrl.",
            ),
        )

    def refresh(self, *events: Any) -> None:
        if not self._visible:
            self._fitting.pause()
        if self._visible and self.state.entry and self.state.entry.ruptures:
            self.state.page = KineticsPage.title
        hidden = _NOT_FOR_TWEEZERS if self.state.shows_tweezers else (FoldingPage.title,)
        titles = [title for title in PAGES if title not in hidden]
        title = self.state.page if self.state.page in titles else self._first_page()
        self.menu.param.update(options=titles, value=title)
        self.pages.show(self.menu.value, visible=self._visible)

    def _first_page(self) -> str:
        """Constraint pulls have no models, and so no noise budget."""
        if self.state.shows_tweezers:
            return FoldingPage.title
        curves = self.state.entry.curves if self.state.entry else ()
        traces = (curve.trace for curve in curves if curve.trace.origin == "simulation")
        springless = any(isinstance(trace, spa.SpringlessTrace) for trace in traces)
        return EnergyPage.title if springless else BudgetPage.title

    @property
    def is_stale(self) -> bool:
        """Only the page fades: the banner and the list are how the fitting is followed."""
        return False

    def _refresh_page(self) -> None:
        if self.pages.current:
            self.pages.current.refresh()

    def _job_of(self, page: Page) -> Callable[[], Content[PoolShown]]:
        state, membership = self.state, self._current_membership()
        total, waiting = len(membership.included), self._follow_fits(membership)
        working = bool(waiting and not self._stopped_at)
        pool, opened = self._current_pool(membership), self._opened(membership)
        self._pulls.follow(membership)
        self._pulls.list.selected = opened.key if opened else ""
        self._pulls.list.progress = [total - waiting, total] if working else []
        if working:
            # The text stays the same throughout, or its button would be redrawn under the pointer.
            note = Note(text=f"Fitting {count(total, 'pull')}…", action="Cancel")
            return partial(_unpooled, pool, note, waiting=True)
        if not state.library.is_settled(state.project):
            return partial(_unpooled, pool, Note(text="Reading…"), waiting=True)
        stop = f"Stopped at {total - waiting:,} of {count(total, 'pull')}. " if waiting else ""
        if not pool.pulls:
            note = Note(text=_why_no_models(pool), tone="warning")
            return lambda: _resumable(_unpooled(pool, note), stop)
        drawn = page.shown.results
        if not (drawn and drawn.pool is pool) and len(pool.pulls) > _QUICKLY_POOLED:
            self.banner.put([Note(text=f"Pooling {count(len(pool.pulls), 'pull')}…")])
        shown = PoolShown(
            pool=pool,
            units=state.display.units(pool.pulls[0].curve.trace),
            selected=pool.pulls.index(opened) if opened in pool.pulls else None,
            marks_selected=True,
        )
        return partial(_pooled, pool, page.with_charts(shown, page.describe), stop)

    def _list_unfitted(self) -> Membership:
        self._fitting.pause()
        membership, entry = self._current_membership(), self.state.entry
        if entry and entry.ruptures:
            membership = replace(membership, sets=(), current=PullSet(entry.ruptures.name, ()))
        listed = replace(membership, current=membership.every_speed)
        pool = Pool(membership=listed, settings=self.state.settings, fits={})
        self._pulls.follow(membership)
        self._pulls.list.param.update(groups=listing(pool, pooled=False), progress=[])
        return membership

    def _follow_fits(self, membership: Membership) -> int:
        """Take in the new fits and go on with the rest, whose number this returns."""
        settings, fitting = self.state.settings, self._fitting
        if fit_settings(settings) != self._fitted_with:
            self._fits, self._fitted_with, self._stopped_at = {}, fit_settings(settings), ()
        elif not self._stopped_at:
            # A new dictionary each time, since a job may still be reading the last one.
            # A tooth keeps its trace, and so its model, when only the polymer changes.
            fits = {id(p.tooth.trace): fit for p, fit in (*self._fits.items(), *fitting.items)}
            found = ((pull, fits.get(id(pull.tooth.trace))) for pull in membership.current.pulls)
            self._fits = {pull: fit for pull, fit in found if fit is not None}
        if set(self._stopped_at).isdisjoint(membership.included):
            self._stopped_at = ()
        waiting = [pull for pull in membership.included if pull not in self._fits]
        if not self._stopped_at:
            key = self._fitted_with, membership.included
            fitting.follow(key, partial(_fits_of, waiting, settings))
        return len(waiting)

    def _current_membership(self) -> Membership:
        project, library = self.state.project, self.state.library
        key = (library, project.pooling, project.screening, project.selection.curve)
        if not self._membership or self._membership[0] != key:
            self._membership = key, make_membership(project, library)
        return self._membership[1]

    def _current_pool(self, membership: Membership) -> Pool:
        """The same pool as before, with all that it has computed, unless its inputs changed."""
        settings, fits = self.state.settings, self._fits
        screening = self.state.project.screening
        key = (membership.current, membership.pooling, screening, settings, fits)
        if not self._pool or self._pool[0] != key:
            self._pool = key, Pool(membership=membership, settings=settings, fits=fits)
        return self._pool[1]

    def _opened(self, membership: Membership) -> Member | None:
        opened = self.state.analysis.selected[:2] if self.state.analysis else None
        return next((p for p in membership.current.pulls if (p.curve, p.index) == opened), None)

    def _stop_or_resume(self, index: int) -> None:
        cancelled = self.banner.items[index]["action"] == "Cancel"
        self._stopped_at = self._current_membership().included if cancelled else ()
        self._fitting.pause()
        self._refresh_page()


def _fits_of(pulls: Sequence[Member], settings: Settings) -> Iterator[tuple[Member, Fit]]:
    return ((pull, fit_pull(pull, settings)) for pull in pulls)


def _unpooled(pool: Pool, verdict: Note, *, waiting: bool = False) -> Content[PoolShown]:
    panels = {"pulls": listing(pool, pooled=False)}
    return Content(verdict=verdict, panels=panels | {"waiting": []} if waiting else panels)


def _pooled(pool: Pool, job: Callable[[], Content[PoolShown]], stop: str) -> Content[PoolShown]:
    try:
        content = job()
        content = replace(content, panels={**content.panels, "pulls": listing(pool, pooled=True)})
    except spa.InputError as error:
        content = _unpooled(pool, Note(text=str(error), tone="warning"))
    return _resumable(content, stop)


def _resumable(content: Content[PoolShown], stop: str) -> Content[PoolShown]:
    verdict = Note(text=stop + content.verdict.text, tone="warning", action="Resume")
    return replace(content, verdict=verdict) if stop else content


def _why_no_models(pool: Pool) -> str:
    if not pool.membership.current.pulls:
        return _NO_PULLS
    if not pool.membership.included:
        return "Every pull is excluded. Tick some in the list."
    failures = (fit for fit in pool.fits.values() if isinstance(fit, str))
    return f"No pull has a model. {next(failures, '')}"
