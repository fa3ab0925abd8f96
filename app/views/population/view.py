"""The frame of the Population tab: its pages, the list of pulls, and the fitting behind both."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import spa_core as spa

from ...analysis.members import Member, Membership, make_membership
from ...analysis.pool import Pool
from ...content.notes import Note
from ...content.population.listing import listing
from ...content.population.sheet import PoolShown, Sheet
from ...project.units import count
from ...session.pool_fitter import Fitter
from ...session.state import State
from ...ui.board import Board, Card
from ...ui.text import Notes
from ...ui.widgets import row
from ..base import View
from .budget import BudgetPage
from .curves import CurvesPage
from .energy import EnergyPage
from .friction import FrictionPage
from .members import RosterPanel
from .page import Page
from .ruptures import RupturesPage
from .work import WorkPage

PAGES: list[type[Page]] = [BudgetPage, CurvesPage, FrictionPage, WorkPage, EnergyPage, RupturesPage]
_GRID = """
    "verdict verdict" max-content
    "menu menu" max-content
    "page pulls" minmax(400px, 1fr) / minmax(0, 1fr) 19.5em
"""
_QUICKLY_POOLED = 40
_NO_PULLS = "There is no pull to pool. Drop several AFM curves or MD pulls, or load the demo."


@dataclass(frozen=True, kw_only=True)
class _Content:
    page: type[Page]
    sheet: Sheet
    shown: PoolShown | None = None
    groups: list[list[Any]]
    waiting: bool = False
    """The page keeps what it shows, faded, until the fits are there."""


class PopulationView(View[_Content]):
    title = "Population"
    watches = ("project", "library", "analysis")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._fitter = Fitter(state.lane(), self.refresh)
        self._membership: tuple[object, Membership] | None = None
        self._pool: tuple[object, Pool] | None = None
        self._page: Page | None = None
        self._drawn: Pool | None = None
        self._waiting = False
        self._pages: dict[type[Page], Page] = {}
        self._verdict = Notes(self._stop_or_resume, look="banner")
        self._pulls = RosterPanel(state)
        self._menu = pmui.RadioButtonGroup(
            options=[page.title for page in PAGES],
            size="small",
            width=560,
            margin=(7, 8, 0, 0),
            sx={"& button": {"whiteSpace": "nowrap", "py": "3px"}},
        )
        self._menu.param.watch(self.refresh, "value")
        # A child that arrives while the browser is still building the board is never drawn.
        first = self._pages[PAGES[0]] = PAGES[0](state)
        self._body = pn.Column(first.board, sizing_mode="stretch_both", margin=0)
        cards = {
            "verdict": Card(self._verdict),
            "menu": Card(row(self._menu, self._pulls.data_set, self._pulls.demo)),
            "page": Card(self._body),
            "pulls": Card(
                self._pulls.panel,
                "Pulls",
                "Untick to exclude. Click to pick out a pull, double-click to open it. To label "
                "several, mark them with Shift or Ctrl.",
            ),
        }
        self.board = Board(_GRID, cards)

    def job(self) -> Callable[[], _Content]:
        state, fitter = self.state, self._fitter
        page = next(page for page in PAGES if page.title == self._menu.value)
        membership = self._current_membership()
        fitter.follow(membership, state.settings)
        pool, total, waiting = (
            self._current_pool(membership),
            len(membership.included),
            len(fitter.waiting),
        )
        selected = self._selected(membership)
        self._pulls.follow(membership)
        self._pulls.list.selected = selected.key if selected else ""
        self._pulls.list.progress = [total - waiting, total] if fitter.working else []
        if fitter.working:
            # The text stays the same throughout, or its button would be redrawn under the pointer.
            note = Note(text=f"Fitting {count(total, 'pull')}…", action="Cancel")
            self._verdict.put([note])
            return partial(_without_sheet, page, pool, note, waiting=True)
        if not state.library.is_settled(state.project):
            return partial(_without_sheet, page, pool, Note(text="Reading…"), waiting=True)
        if pool is not self._drawn and len(pool.pulls) > _QUICKLY_POOLED:
            self._verdict.put([Note(text=f"Pooling {count(len(pool.pulls), 'pull')}…")])
        stop = f"Stopped at {total - waiting:,} of {count(total, 'pull')}. " if waiting else ""
        return partial(_compute, page, pool, state.display.units, selected, stop)

    def draw(self, data: _Content) -> None:
        if data.page not in self._pages:
            self._pages[data.page] = data.page(self.state)
        page = self._pages[data.page]
        self._page, self._waiting = page, data.waiting
        self._drawn = data.shown.pool if data.shown else None
        if not data.waiting:
            page.draw(data.sheet, data.shown)
        if self._body.objects != [page.board]:
            self._body.objects = [page.board]
        if not self._lane.busy:
            self._verdict.put([data.sheet.verdict])
        self._pulls.list.groups = data.groups

    def _mark_staleness(self) -> None:
        """Only the page fades: the banner and the list are how the fitting is followed."""
        if self._visible and self._page:
            self._page.board.status.stale = self._outdated or self._waiting

    def _current_membership(self) -> Membership:
        project, library = self.state.project, self.state.library
        key = (library, project.pooling, project.selection.curve)
        if not self._membership or self._membership[0] != key:
            self._membership = key, make_membership(project, library)
        return self._membership[1]

    def _current_pool(self, membership: Membership) -> Pool:
        """The same pool as before, with all that it has computed, unless its inputs changed."""
        settings, fits = self.state.settings, self._fitter.fits
        key = (membership.current, membership.pooling, settings, fits)
        if not self._pool or self._pool[0] != key:
            self._pool = key, Pool(membership=membership, settings=settings, fits=fits)
        return self._pool[1]

    def _selected(self, membership: Membership) -> Member | None:
        shown = self.state.analysis.selected[:2] if self.state.analysis else None
        return next((p for p in membership.current.pulls if (p.curve, p.index) == shown), None)

    def _stop_or_resume(self, index: int) -> None:
        self._fitter.stopped = self._verdict.items[index]["action"] == "Cancel"
        self.refresh()


def _without_sheet(
    page: type[Page], pool: Pool, verdict: Note, *, waiting: bool = False
) -> _Content:
    groups = listing(pool, pooled=False)
    return _Content(page=page, sheet=Sheet(verdict=verdict), groups=groups, waiting=waiting)


def _compute(
    page: type[Page], pool: Pool, units: Callable[..., Any], selected: Member | None, stop: str
) -> _Content:
    try:
        _require_models(pool)
        shown = PoolShown(
            pool=pool,
            units=units(pool.pulls[0].curve.trace),
            selected=pool.pulls.index(selected) if selected in pool.pulls else None,
        )
        content = _Content(
            page=page,
            sheet=page.compute(shown),
            shown=shown,
            groups=listing(pool, pooled=True),
        )
    except spa.InputError as error:
        content = _without_sheet(page, pool, Note(text=str(error), tone="warning"))
    if not stop:
        return content
    verdict = Note(text=stop + content.sheet.verdict.text, tone="warning", action="Resume")
    return replace(content, sheet=replace(content.sheet, verdict=verdict))


def _require_models(pool: Pool) -> None:
    if not pool.membership.current.pulls:
        raise spa.InputError(_NO_PULLS)
    if not pool.membership.included:
        raise spa.InputError("Every pull is excluded. Tick some in the list.")
    if not pool.pulls:
        failures = (fit for fit in pool.fits.values() if isinstance(fit, str))
        raise spa.InputError(f"No pull has a model. {next(failures, '')}")
