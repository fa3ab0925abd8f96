"""The page of rates."""

from dataclasses import replace
from functools import partial
from typing import Any

import panel_material_ui as pmui

import spa_core as spa

from ...analysis.kinetics import RateData
from ...content import kinetics as said
from ...content.figures import KINETICS
from ...content.kinetics_results import KineticsResults
from ...ui.board import Card
from ...ui.widgets import NumberField, field, row
from .page import Tab, set_pooling
from .topic import TopicPage

_MENUS = {
    "model": (
        "Model",
        "Bell's rate rises exponentially with force. That of Dudko, Hummer and Szabo adds the "
        "barrier's height, and needs a wide range of speeds.",
        {label: name for name, label in said.MODEL_NAMES.items()},
    ),
    "experiment": (
        "Count",
        "The unfoldings of a polyprotein, or each curve's last rupture, as for a ligand. "
        "Automatic takes the unfoldings if they outnumber the detachments.",
        {"Automatic": "auto", "Unfoldings": "polyprotein", "Last ruptures": "single"},
    ),
}
_NUMBERS = {
    "calibration_error": (
        "Calibration (%)",
        "The standard error of each cantilever's forces. It widens the limits of x‡.",
    ),
    "smallest_force": (
        "From (pN)",
        "Smaller ruptures may have been missed, so they are not counted. Blank: set by each "
        "curve's noise, or 0 for a table.",
    ),
    "domains": (
        "Domains",
        "The most domains that one molecule can have. Blank: the most that unfold in any curve.",
    ),
    "temperature": ("Temperature (K)", "Of all the rows. Blank: as the table states, or 298 K."),
}


class KineticsPage(TopicPage):
    title = said.TITLE
    album = KINETICS
    grid = """
        "choices choices" min-content
        "force_spectrum force_histograms" minmax(17em, 1fr)
        "rates findings" minmax(17em, 1fr) / minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "choices" min-content "force_spectrum" 19em "force_histograms" 19em "rates" 19em
        "findings" min-content / minmax(0, 1fr)
    """

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._data: RateData | None = None
        self._fields = {
            name: field(pmui.Select, label, help, options=options)
            for name, (label, help, options) in _MENUS.items()
        } | {name: field(NumberField, *texts) for name, texts in _NUMBERS.items()}
        for name, widget in self._fields.items():
            widget.param.watch(partial(self._chosen, name), "value")
        choices = Card(row(*self._fields.values()))
        self.build(choices=choices, findings=self.findings_card("Rates and findings"))

    def follow(self, **inputs: Any) -> KineticsResults:
        results = KineticsResults(**inputs)
        self._data = data = results.data
        for name, widget in self._fields.items():
            value = getattr(data.choices, name)
            if name in _MENUS:
                widget.value = value
            else:
                widget.put(100 * value if name == "calibration_error" else value)
        for name in ("experiment", "domains", "temperature"):
            self._fields[name].visible = (name == "temperature") == bool(data.table)
        return results

    def _chosen(self, name: str, event: Any) -> None:
        if self._following or not (data := self._data):
            return
        try:
            value = event.new if name in _MENUS else self._fields[name].number()
            if name == "calibration_error":
                value = type(data.choices)().calibration_error if value is None else value / 100
            elif name == "domains" and value is not None and value.is_integer():
                value = int(value)
            choices = replace(data.choices, **{name: value})
        except spa.InputError as error:
            self.state.tell(str(error))
            self.refresh()
            return
        set_pooling(self.state, self.state.project.pooling.noting(data.keys, kinetics=choices))
