"""The page of the pulls' work and their companion series."""

from typing import Any

from spa_core import InputFile

from ...analysis.companions import Attached, attach
from ...analysis.members import Member
from ...content.population.shown import PoolShown
from ...ui.board import Card
from ...ui.drop_zone import DropZone
from ...ui.widgets import button, row, slider
from ..base import Content
from .page import Page, choose, set_pooling


class WorkPage(Page):
    title = "Work"
    grid = """
        "paths histograms" 1fr
        "companion density" 1fr
        "files range" min-content / minmax(0, 1fr) minmax(0, 1.15fr)
    """
    narrow_grid = """
        "range" min-content
        "paths" 1fr "histograms" 1fr "density" 1fr "companion" 1fr
        "files" min-content / minmax(0, 1fr)
    """

    def cards(self) -> dict[str, Card]:
        state = self.state
        self._reading, self._following = state.lane(), False
        self._share = slider(
            "Share of the range (%)",
            "Count the work only this far along the common range. It applies to this data set.",
            start=5,
            end=100,
            step=5,
            value=100,
        )
        self._share.param.watch(self._share_chosen, "value")
        self._files = DropZone(
            self._add_files,
            state.tell,
            state.allowance.receive_series,
            label="Add companion series",
            description="An xvg file or a table for each pull, named after it: time, then value.",
            margin=(17, 6),
        )
        clear = button(
            "Remove", "Remove these pulls' companion series.", self._clear, margin=(12, 6)
        )
        return {"files": Card(row(self._files, clear)), "range": Card(row(self._share))}

    @property
    def _pulls(self) -> tuple[Member, ...]:
        return self.shown.results.pool.membership.current.pulls if self.shown.results else ()

    def draw(self, content: Content[PoolShown]) -> None:
        super().draw(content)
        self._following = True
        self._share.value = round(100 * self._tab.membership().choices.work_share)
        self._following = False

    def _share_chosen(self, event: Any) -> None:
        if not self._following:
            choose(self.state, work_share=event.new / 100)

    def _add_files(self, files: list[InputFile]) -> None:
        pulls, taken = self._pulls, self.state.project.pooling.companions
        selected, allowance = self.state.project.selection.curve, self.state.allowance

        def job() -> Attached:
            try:
                return attach(files, pulls, selected, taken)
            finally:
                allowance.receive_series(0)

        self._reading.submit(job, self._attached)

    def _attached(self, outcome: Attached) -> None:
        found, problems = outcome.series, outcome.problems
        for notice in outcome.notices:
            self.state.tell(notice, "info")
        for problem in problems[:3]:
            self.state.tell(problem)
        if len(problems) > 3:
            self.state.tell(f"{len(problems) - 3} more companion files could not be used.")
        set_pooling(self.state, companions={**self.state.project.pooling.companions, **found})

    def _clear(self) -> None:
        shown = {pull.curve.key for pull in self._pulls}
        saved = self.state.project.pooling.companions
        set_pooling(self.state, companions={k: s for k, s in saved.items() if k not in shown})
