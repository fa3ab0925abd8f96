"""What belongs to the whole page: help, presentation mode, keys, links and a demo's guide."""

from typing import Any

import panel as pn

from ..content.notes import Note
from ..session.links import NAMES
from ..session.navigation import Navigator, step_curve, step_tooth
from ..session.state import State
from ..ui.explore import HeaderTools
from ..ui.text import Notes

_KEYS = {
    "ArrowUp": (step_curve, -1),
    "ArrowDown": (step_curve, 1),
    "ArrowLeft": (step_tooth, -1),
    "ArrowRight": (step_tooth, 1),
}
# The tabs on which nothing would show the step. The list of curves is always in sight.
_UNSEEN_IN = {step_curve: (), step_tooth: ("Instrument", "Simulate", "Demos")}


class Header:
    """Opens the demo that the page's address names, if it names one."""

    def __init__(self, state: State, tabs: list[str]) -> None:
        self._state, self._navigator = state, Navigator(state)
        self.tools = HeaderTools(self._handle)
        self.guide = Notes(
            lambda index: self._navigator.dismiss_guide(), look="guide", margin=(0, 12, 8, 12)
        )
        arguments = pn.state.session_args.items()
        query = {name: values[0].decode(errors="replace") for name, values in arguments}
        self._navigator.open_query(query, tabs)
        self._navigator.param.watch(self._follow, ["query", "guide"])
        state.param.watch(self._follow, ["tab", "presenting"])
        self._follow()

    def _handle(self, message: dict[str, Any]) -> None:
        if "presenting" in message:
            self._state.presenting = bool(message["presenting"])
        elif message.get("key") in _KEYS:
            step, direction = _KEYS[message["key"]]
            if self._state.tab not in _UNSEEN_IN[step]:
                step(self._state, direction)

    def _follow(self, *events: Any) -> None:
        state, navigator = self._state, self._navigator
        query = dict.fromkeys(NAMES) | navigator.query
        self.tools.param.update(tab=state.tab or "Fit", presenting=state.presenting, query=query)
        self.guide.put([Note(text=navigator.guide, action="Got it")] if navigator.guide else [])
        self.guide.visible = bool(navigator.guide)
