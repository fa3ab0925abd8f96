"""What the views of the selected fit have in common."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..content import notes
from ..content.figures import FIT
from ..content.fit_results import FitResults, Screen
from ..content.notes import Note
from ..render.live import LivePlot
from ..session.state import State
from ..ui.text import Notes
from .base import Content, View


def waiting_note(state: State) -> Note:
    """Why a tab has nothing to show."""
    if state.activity[0]:
        return Note(
            text="Preparing the analysis… The first start after installing takes half a minute "
            "or so, while the numerical code is compiled."
        )
    return Note(text="No curve is open. Drop AFM force curves or steered-MD output on this page.")


class FitResultsView(View[FitResults]):
    album = FIT

    def __init__(self, state: State, banner: Notes | None = None) -> None:
        super().__init__(state, banner)
        self._memory: dict[Any, Any] = {}

    def screen(self, results: FitResults) -> Screen:
        """Read the view's own choices, on the session's thread."""
        return Screen()

    def describe(self, results: FitResults) -> Content[FitResults]:
        """All but the figures, for when there is a fit."""
        raise NotImplementedError

    def describe_unfitted(self, results: FitResults) -> Content[FitResults]:
        return Content(verdict=notes.verdict(results.analysis))

    def job(self) -> Callable[[], Content[FitResults]]:
        state = self.state
        if state.analysis is None:
            return partial(Content, verdict=waiting_note(state))
        results = FitResults(
            analysis=state.analysis,
            display=state.display,
            window_at=state.window_at,
            memory=self._memory,
        )
        return self.with_charts(replace(results, screen=self.screen(results)), self._headed)

    def _headed(self, results: FitResults) -> Content[FitResults]:
        describe = self.describe if results.analysis.result else self.describe_unfitted
        return replace(describe(results), heading=results.heading)

    def draw(self, content: Content[FitResults]) -> None:
        if content.results and not content.results.analysis.result:
            blank = (name for name, chart in content.charts.items() if not chart.layers)
            content = replace(
                content, remarks=dict.fromkeys(blank, notes.NO_FIT) | {**content.remarks}
            )
        super().draw(content)

    def select_on(self, plot: LivePlot) -> None:
        """On the whole curve, a click picks a tooth and a drag picks a range."""
        plot.on_click(self._pick_tooth)
        plot.on_drag(self._pick_range)

    def _clicked(self) -> FitResults | None:
        """What the user clicked on, unless another curve has been chosen since."""
        shown, selected = self.shown.results, self.state.project.selection.curve
        return shown if shown and shown.analysis.curve.key == selected else None

    def _pick_tooth(self, x: float, y: float) -> None:
        if (shown := self._clicked()) and shown.analysis.curve.teeth:
            time = shown.units.time.to_engine(x)
            start, end = min(
                (tooth.time_range for tooth in shown.analysis.curve.teeth),
                key=lambda ends: max(ends[0] - time, time - ends[1]),
            )
            self.state.select(tooth_at=(start + end) / 2)

    def _pick_range(self, start: float, end: float) -> None:
        if shown := self._clicked():
            to_engine = shown.units.time.to_engine
            self.state.select(time_range=(to_engine(start), to_engine(end)))
