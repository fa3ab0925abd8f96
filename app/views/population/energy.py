"""The page of the free-energy profile."""

from typing import Any

import panel_material_ui as pmui

from ...analysis.energy import EnergyData
from ...content.energy.results import EnergyResults
from ...content.energy.shown import METHOD_NAMES, TITLE
from ...content.figures import ENERGY
from ...ui.widgets import field, row
from .page import Tab, choose
from .topic import TopicPage

_HELP = (
    "Automatic takes the best that the pulls allow, and removes the spring. The second cumulant "
    "and Jarzynski give molecule and spring together."
)


class EnergyPage(TopicPage):
    title = TITLE
    album = ENERGY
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
        super().__init__(tab)
        self._data: EnergyData | None = None
        options = {label: name for name, label in METHOD_NAMES.items()}
        self._estimator = field(pmui.Select, "Estimator", _HELP, options=options)
        self._estimator.param.watch(self._chosen, "value")
        self.build(findings=self.findings_card("ΔF and findings", row(self._estimator)))

    def follow(self, **inputs: Any) -> EnergyResults:
        results = EnergyResults(**inputs, earlier=self._data)
        self._data, self._estimator.value = results.data, results.data.choices.estimator
        return results

    def _chosen(self, event: Any) -> None:
        if not self._following:
            choose(self.state, estimator=event.new)
