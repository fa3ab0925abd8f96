"""The page of the free-energy profile. It takes the work of every speed, and waits for no fit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import spa_core as spa

from ...analysis.energy import EnergyData, energy_data
from ...content.energy import text
from ...content.energy.results import energy_shown
from ...content.energy.shown import METHOD_NAMES, TITLE, EnergyShown
from ...content.figures import ENERGY
from ...content.notes import Note
from ...project.project import Project
from ...ui.board import Card
from ...ui.text import Notes, Readouts
from ...ui.widgets import field, row
from ..base import Content, View
from .page import Tab, choose

_HELP = (
    "Automatic takes the best that the pulls allow, and removes the spring. The second cumulant "
    "and Jarzynski give molecule and spring together."
)


class EnergyPage(View[EnergyShown]):
    title = TITLE
    album = ENERGY
    watches = ("project", "library")
    grid = """
        "profile findings" minmax(21em, 1.3fr)
        "friction crooks" minmax(16em, 1fr)
        "by_pulls by_speed" minmax(16em, 1fr) / minmax(0, 1.15fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "profile" 21em "findings" min-content "friction" 19em "crooks" 19em "by_pulls" 19em
        "by_speed" 19em / minmax(0, 1fr)
    """

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab.state, tab.banner)
        self._tab, self._following = tab, False
        self._data: EnergyData | None = None
        options = {label: name for name, label in METHOD_NAMES.items()}
        self._estimator = field(pmui.Select, "Estimator", _HELP, options=options)
        self._estimator.param.watch(self._chosen, "value")
        self.panels = {"values": Readouts(), "findings": Notes()}
        parts = row(self._estimator), *self.panels.values()
        findings = pn.Column(*parts, sizing_mode="stretch_width")
        self.build(findings=Card(findings, "ΔF and findings", scrolls=True))

    def job(self) -> Callable[[], Content[EnergyShown]]:
        state, data = self.state, energy_data(self._tab.list_unfitted())
        # The same data keep the profile that they have, and the figures their zoom.
        self._data = data = self._data if self._data and data == self._data else data
        self._following = True
        self._estimator.value = data.choices.estimator
        self._following = False
        if not state.library.is_settled(state.project):
            return partial(Content, verdict=Note(text="Reading…"))
        return partial(_estimated, data, state.project)

    @property
    def is_stale(self) -> bool:
        return self._outdated

    def _chosen(self, event: Any) -> None:
        if not self._following:
            choose(self.state, estimator=event.new)


def _estimated(data: EnergyData, project: Project) -> Content[EnergyShown]:
    try:
        shown = energy_shown(data, project)
    except spa.InputError as error:
        return Content(verdict=Note(text=str(error), tone="warning"))
    return Content(
        verdict=text.verdict(shown),
        heading=text.heading(data),
        results=shown,
        charts={name: figure.chart(shown) for name, figure in ENERGY.figures.items()},
        panels={"values": text.readouts(shown), "findings": text.findings(shown)},
    )
