"""The page of one molecule's cycles in optical tweezers. It waits for no fit of a tooth."""

from collections.abc import Callable
from functools import partial

import panel as pn

import spa_core as spa

from ...content import folding as said
from ...content.figures import FOLDING
from ...content.folding import Cycles
from ...content.folding_results import FoldingResults
from ...content.notes import Note
from ...ui.board import Card
from ...ui.text import Notes, Readouts
from ..base import Content, View
from .page import Tab


class FoldingPage(View[Cycles]):
    title = said.TITLE
    album = FOLDING
    watches = ("project", "library")
    grid = """
        "sweeps crooks findings" minmax(17em, 1fr)
        "rips two_rates findings" minmax(17em, 1fr) / minmax(0, 1fr) minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "crooks" 19em "findings" min-content "sweeps" 19em "rips" 19em "two_rates" 19em
        / minmax(0, 1fr)
    """

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab.state, tab.banner)
        self._tab = tab
        self.panels = {"values": Readouts(), "findings": Notes()}
        findings = pn.Column(*self.panels.values(), sizing_mode="stretch_width")
        self.build(findings=Card(findings, "Results and findings", scrolls=True))

    def job(self) -> Callable[[], Content[Cycles]]:
        state = self.state
        self._tab.list_unfitted()
        if not state.library.is_settled(state.project):
            return partial(Content, verdict=Note(text="Reading…"))
        return partial(_fitted, FoldingResults(project=state.project, library=state.library))

    @property
    def is_stale(self) -> bool:
        return self._outdated


def _fitted(results: FoldingResults) -> Content[Cycles]:
    others = said.others_note(len(results.molecules) - 1)
    try:
        cycles = results.cycles
    except spa.InputError as error:
        return Content(verdict=Note(text=f"{error} {others}".strip(), tone="warning"))
    apart = [Note(text=others)] * bool(others)
    remarks = [Note(text=text) for text in results.remarks]
    return Content(
        verdict=said.verdict(cycles),
        heading=results.molecule.name,
        results=cycles,
        charts={name: figure.chart(cycles) for name, figure in FOLDING.figures.items()},
        panels={
            "values": said.readouts(cycles),
            "findings": apart + said.findings(cycles) + remarks,
        },
    )
