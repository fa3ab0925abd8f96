"""The page of single pulls' profiles and the first-passage time."""

from functools import partial
from typing import Any

import panel as pn

from spa_core import InputError
from spa_core.display import Unit

from ...content.population.shown import PoolShown
from ...ui.board import Card
from ...ui.text import Readouts
from ...ui.widgets import NumberField, field, row
from ..base import Content
from .page import Page, choose

_FIELDS = {
    "passage_start": ("From", "The extension at which the passage starts. Blank: the middle."),
    "passage_end": ("To", "The extension to be reached. Blank: a little further on."),
    "passage_force": ("Load", "A constant force. Blank: what holds the molecule at the start."),
}


class PassagePage(Page):
    title = "Passage time"
    grid = """
        "profiles profiles" minmax(21em, 1.5fr)
        "passage findings" minmax(14.5em, 1fr) / minmax(0, 1.25fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "profiles" 21em "passage" min-content "findings" min-content / minmax(0, 1fr)
    """

    def cards(self) -> dict[str, Card]:
        self._units: dict[str, Unit] = {}
        self._following = False
        self._fields = {name: field(NumberField, *texts) for name, texts in _FIELDS.items()}
        for name, widget in self._fields.items():
            widget.param.watch(partial(self._typed, name), "value")
        self.panels["passage"] = Readouts()
        passage = row(*self._fields.values()), self.panels["passage"]
        return {
            "passage": Card(
                pn.Column(*passage, sizing_mode="stretch_width"),
                "First-passage time",
                "The mean time that the open pull's model takes to first get from one extension to "
                "another, with a constant load in place of the spring. If no pull is open, the "
                "first is used.",
                scrolls=True,
            ),
        }

    def draw(self, content: Content[PoolShown]) -> None:
        super().draw(content)
        if not (shown := self.shown.results):
            return
        length, force = shown.units.length, shown.units.force
        self._units = dict(zip(_FIELDS, (length, length, force), strict=True))
        self._following = True
        for name, unit in self._units.items():
            value = getattr(self._tab.membership().choices, name)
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
        choose(self.state, **{name: value})
