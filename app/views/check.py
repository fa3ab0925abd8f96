"""The Check tab: its switch of sections, and the two sections that compare settings."""

from typing import Any

import spa_core as spa

from ..content import check_settings as text
from ..content.fit_results import FitResults
from ..session.state import State
from ..ui.board import Card
from ..ui.text import Notes, TextTable
from ..ui.widgets import page_menu
from .base import Content, Switch, View
from .check_windows import WindowsSection
from .of_fit import FitResultsView


class SchemesSection(FitResultsView):
    title = "Noise schemes"
    grid = """
        "table table" min-content
        "scheme_diffusion scheme_noise" 1fr
        "scheme_diffusion scheme_q" 1fr / minmax(0, 1fr) minmax(0, 1fr)
    """

    def __init__(self, state: State, banner: Notes) -> None:
        super().__init__(state, banner)
        table = self.panel(
            "table",
            TextTable(lambda row: state.set_settings(noise=spa.NOISE_SCHEMES[1 + row])),
            "Noise schemes",
            "The same windows under each way of telling instrument noise from thermal motion. The "
            "data rule a scheme out when the preferred one makes the recording far more likely, or "
            "when it ignores a filter; p is the Q-test's, for the whole selection. Click a row to "
            "use it.",
        )
        self.build(table=table)

    def describe(self, results: FitResults) -> Content[FitResults]:
        model, alpha = results.result.model, results.analysis.settings.alpha
        rows = text.scheme_rows(results.schemes, alpha, results.units)
        in_use = list(results.schemes.fits).index(model.noise)
        return Content(
            verdict=text.scheme_verdict(results.schemes, model, alpha),
            panels={"table": (text.SCHEME_HEADER, rows, in_use)},
        )


class StridesSection(FitResultsView):
    title = "Stride"
    grid = """
        "stride_diffusion stride_q stride_q" 1fr
        "table memory memory" 22.2em / minmax(0, 1.2fr) minmax(0, 0.5fr) minmax(0, 0.5fr)
    """
    narrow_grid = """
        "stride_diffusion stride_q" 1fr
        "table table" min-content
        "memory memory" 1fr / minmax(0, 1fr) minmax(0, 1fr)
    """

    def __init__(self, state: State, banner: Notes) -> None:
        super().__init__(state, banner)
        table = self.panel(
            "table",
            TextTable(self._pick),
            "Strides",
            "Strides go up to 20, as long as 100 samples remain; p is the Q-test's, for the whole "
            "selection. Click a row to use that stride.",
        )
        self.build(table=table)

    def describe(self, results: FitResults) -> Content[FitResults]:
        model, scan, units = results.result.model, results.strides, results.units
        rows = text.stride_rows(
            scan, model.recording.time_step, results.analysis.settings.alpha, units
        )
        strides = scan.strides.tolist()
        in_use = strides.index(model.stride) if model.stride in strides else -1
        return Content(
            verdict=text.stride_verdict(scan, results.analysis.settings.noise, units),
            panels={"table": (text.STRIDE_HEADER, rows, in_use)},
        )

    def _pick(self, row: int) -> None:
        if shown := self.shown.results:
            self.state.set_settings(stride=int(shown.strides.strides[row]))


SECTIONS = {kind.title: kind for kind in (WindowsSection, SchemesSection, StridesSection)}


class CheckView(View[None]):
    title = "Check"
    watches = ("section",)
    grid = """
        "menu verdict verdict" max-content
        "page page page" 1fr / 20em minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "menu ." max-content
        "verdict verdict" max-content
        "page page" 1fr / 20em minmax(0, 1fr)
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.pages = Switch(lambda title: SECTIONS[title](state, self.banner))
        self.menu = page_menu(list(SECTIONS), sizing_mode="stretch_width")
        self.menu.param.watch(lambda event: state.param.update(section=event.new), "value")
        self.refresh()
        self.build(menu=Card(self.menu), page=Card(self.pages.body))

    def refresh(self, *events: Any) -> None:
        self.menu.value = self.state.section or WindowsSection.title
        self.pages.show(self.menu.value, visible=self._visible)

    @property
    def is_stale(self) -> bool:
        return False
