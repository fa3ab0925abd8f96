"""Brings back work that was saved on disk: by the page's address, or by the user's choice."""

from typing import Any

import param
from panel.custom import JSComponent

from ..project.project import Project
from ..session.state import State
from ..ui.text import script, style
from .saved_work import KEEP_DAYS, SavedCopy
from .sessions import Session, Sessions


def restore(sessions: Sessions, session: Session, state: State, copy: SavedCopy) -> None:
    shelf, autosave = sessions.shelf(session.user), session.autosave
    if not (shelf and autosave):
        return

    def load() -> Project:
        with state.allowance.holding(copy.size, "The saved work"):
            return shelf.read(copy)

    def done() -> None:
        autosave.wanted = True
        autosave.go_on_from(copy.name, replace=not sessions.is_open(copy.name))

    state.restore(load, done)


class Offers(JSComponent):
    """Lists the user's saved work until this page has work of its own."""

    copies = param.List(doc="The name, title and time of each.")
    days = param.Integer(default=KEEP_DAYS)

    _esm = script("offers")
    _stylesheets = style("offers")

    def __init__(self, sessions: Sessions, session: Session, state: State) -> None:
        super().__init__(margin=0)
        self._sessions, self._session, self._state = sessions, session, state
        self._offered: dict[str, SavedCopy] = {}
        state.param.watch(self._withdraw, "project")

    def look_up(self) -> None:
        if not self._state.project.holds_work:
            self._offer(self._sessions.offers(self._session.user))

    def _offer(self, copies: list[SavedCopy]) -> None:
        self._offered = {copy.name: copy for copy in copies}
        self.copies = [[copy.name, copy.title, copy.time] for copy in copies]

    def _withdraw(self, event: Any) -> None:
        if self._offered and self._state.project.holds_work:
            self._offer([])

    def _handle_msg(self, message: dict[str, str]) -> None:
        action, copy = message["action"], self._offered.get(message.get("name", ""))
        if action == "delete" and copy:
            self._sessions.delete_copy(self._session.user, copy.name)
            self._offer([other for other in self._offered.values() if other is not copy])
        elif action == "restore" and copy:
            self._offer([])
            restore(self._sessions, self._session, self._state, copy)
        elif action == "close":
            self._offer([])
