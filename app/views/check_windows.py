"""The rejection map, and the diagnostics of the window that was clicked."""

from dataclasses import replace
from functools import partial

import spa_core as spa
from spa_core.checks import map_counts

from ..content.check_windows import map_verdict, window_label
from ..content.fit_results import FitResults, Screen
from ..content.notes import Note
from ..session.jobs import Stream
from ..session.state import State
from ..ui.board import Card
from ..ui.text import Notes
from ..ui.widgets import button, row
from .base import Content
from .of_fit import FitResultsView


class WindowsSection(FitResultsView):
    title = "Windows"
    watches = ("analysis", "display", "window_at")
    grid = """
        "rejection_map residuals residual_histogram" 1fr
        "rejection_map autocorrelation lag_plot" 1fr
        "q_test window_spectrum window_spectrum" 1.1fr
        "stepper window_spectrum window_spectrum" min-content
        / minmax(0, 1.35fr) minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "rejection_map q_test" 1fr
        "rejection_map stepper" min-content
        "rejection_map residuals" 1fr
        "autocorrelation residual_histogram" 1fr
        "window_spectrum lag_plot" 1fr / minmax(0, 1fr) minmax(0, 1fr)
    """

    def __init__(self, state: State, banner: Notes) -> None:
        super().__init__(state, banner)
        self._rows = Stream[spa.MapRow](state.lane(), self.refresh)
        step = partial(button, margin=(0, 2), variant="text")
        self._name = step(
            "Window",
            "Go to the window that fits worst",
            lambda: state.param.update(window_at=None),
            sizing_mode="stretch_width",
        )
        back = step("‹ Previous", "The window before", partial(self._step, -1))
        forward = step("Next ›", "The window after", partial(self._step, 1))
        self.build(stepper=Card(row(back, self._name, forward)))
        self.plots["rejection_map"].on_click(self._pick_cell)
        self.plots["q_test"].on_click(lambda x, y: self._pick_window(x))

    def set_visible(self, visible: bool) -> None:
        self._rows.pause()
        super().set_visible(visible)

    def screen(self, results: FitResults) -> Screen:
        analysis = results.analysis
        if analysis.result:
            used = replace(analysis.settings, windows=None, alpha=0.05)
            self._rows.follow((analysis.selected, used), results.map_rows)
        return Screen(marks_window=True, map_rows=self._rows.items)

    def describe(self, results: FitResults) -> Content[FitResults]:
        rows, result = results.rejections, results.result
        total = len(map_counts(results.selected, result.model.stride))
        if problem := self._rows.problem:
            return Content(verdict=Note(text=problem, tone="warning"))
        if len(rows) < total:
            return Content(verdict=Note(text=f"Testing window counts: {len(rows)} of {total}…"))
        alpha = results.analysis.settings.alpha
        return Content(verdict=map_verdict(rows, result, alpha, results.units))

    @property
    def _fit(self) -> FitResults | None:
        shown = self.shown.results
        return shown if shown and shown.analysis.result else None

    def draw(self, content: Content[FitResults]) -> None:
        super().draw(content)
        fit = self._fit
        self._name.label = window_label(fit.result, fit.window) if fit else "No window"

    def _pick_cell(self, x: float, y: float) -> None:
        if self._fit and round(y) in (row.window_count for row in self._rows.items):
            self.state.set_settings(windows=round(y))
            self._pick_window(x)

    def _pick_window(self, x: float) -> None:
        if fit := self._fit:
            self.state.window_at = fit.units.length.to_engine(x)

    def _step(self, direction: int) -> None:
        if fit := self._fit:
            columns = fit.result.model.columns
            middles = (columns["extension_low"] + columns["extension_high"]) / 2
            self.state.window_at = float(middles[(fit.window + direction) % middles.size])
