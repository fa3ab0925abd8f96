"""The header's Undo and Redo."""

from typing import Any

import param
from panel.custom import JSComponent

from ..session.state import State
from ..ui.text import script, style


class UndoButtons(JSComponent):
    steps = param.List(doc="For Undo and for Redo: a word and a phrase on what it does, or None.")

    _esm = script("undo")
    _stylesheets = style("undo")

    def __init__(self, state: State) -> None:
        super().__init__(margin=0, align="center")
        self._state = state
        state.param.watch(self._follow, "next_steps")
        self._follow()

    def _follow(self, *events: Any) -> None:
        self.steps = [change and [change.word, change.text] for change in self._state.next_steps]

    def _handle_msg(self, message: str) -> None:
        state = self._state
        {"Undo": state.undo, "Redo": state.redo, "gesture": state.begin_gesture}[message]()
