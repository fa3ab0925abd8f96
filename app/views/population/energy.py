"""The page of free energies and the first-passage time."""

from functools import partial
from typing import Any

import panel as pn

from spa_core import InputError

from ...content import theme
from ...content.population.energy import energy_sheet
from ...content.population.sheet import PoolShown, Sheet
from ...project.units import Unit
from ...session.state import State
from ...ui.board import Board, Card, Key
from ...ui.text import Readouts
from ...ui.widgets import NumberField, field, row
from .page import Page, set_pooling

_GRID = """
    "profile estimates" minmax(270px, 1.5fr)
    "passage findings" minmax(190px, 1fr) / minmax(0, 1.25fr) minmax(0, 1fr)
"""
_FIELDS = {
    "passage_start": ("From", "The extension at which the passage starts. Blank: the middle."),
    "passage_end": ("To", "The extension to be reached. Blank: a little further on."),
    "passage_force": ("Load", "A constant force. Blank: what holds the molecule at the start."),
}


class EnergyPage(Page):
    title = "Free energy"
    compute = staticmethod(energy_sheet)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        profile = self.plot("profile")
        profile.band("profile.band", theme.RAW)
        self.lines("profile", profile)
        self.readouts = {"estimates": Readouts(), "passage": Readouts()}
        self._units: dict[str, Unit] = {}
        self._following = False
        self._fields = {name: field(NumberField, *texts) for name, texts in _FIELDS.items()}
        for name, widget in self._fields.items():
            widget.param.watch(partial(self._typed, name), "value")
        passage = row(*self._fields.values()), self.readouts["passage"]
        cards = {
            "profile": Card(
                profile.pane,
                "Free-energy profile",
                "Each model's free energy without the spring: the integral of its force, plus "
                "kT ln σ². It holds as far as the model does: friction that the model misses stays "
                "in it.",
                (Key("95% of the open pull", theme.RAW, "band"),),
            ),
            "estimates": Card(
                self.readouts["estimates"],
                "ΔF from measured work",
                "The change in free energy of molecule and spring over the common range of λ.",
                scrolls=True,
            ),
            "passage": Card(
                pn.Column(*passage, sizing_mode="stretch_width"),
                "First-passage time",
                "The mean time that the open pull's model takes to first get from one extension to "
                "another, with a constant load in place of the spring.",
                scrolls=True,
            ),
            "findings": self.findings(),
        }
        self.board = Board(_GRID, cards)

    def draw(self, sheet: Sheet, shown: PoolShown | None) -> None:
        super().draw(sheet, shown)
        if not shown:
            return
        length, force = shown.units.length, shown.units.force
        self._units = dict(zip(_FIELDS, (length, length, force), strict=True))
        self._following = True
        for name, unit in self._units.items():
            value = getattr(self.state.project.pooling, name)
            text = "" if value is None else f"{unit(value):.6g}"
            self._fields[name].param.update(label=unit.axis(_FIELDS[name][0]), value=text)
        self._following = False

    def _typed(self, name: str, event: Any) -> None:
        if self._following or not self._units:
            return
        try:
            number = self._fields[name].number()
        except InputError as error:
            self.state.tell(str(error))
            return
        value = None if number is None else self._units[name].to_engine(number)
        set_pooling(self.state, None, **{name: value})
