"""Ties a page to its session: it marks the address, and reloads after a lost connection."""

from typing import Any

import param
from bokeh.io import curdoc
from panel.custom import JSComponent

from spa_core.display import count

from ..session.jobs import Workers
from ..session.state import State
from ..ui.text import script, style
from .login import User
from .offers import Offers, restore
from .saved_work import copy_name
from .sessions import KEPT, Sessions


class Reconnection(JSComponent):
    """Makes the state of the current document, from earlier work if its address names some."""

    key = param.String()
    user = param.String()
    keep_minutes = param.Number()
    is_saved = param.Boolean(doc="Whether the work reaches the disk.")
    notice = param.String()
    can_discard = param.Boolean()

    _esm = script("reconnection")
    _stylesheets = style("reconnection")

    def __init__(self, sessions: Sessions, user: User, earlier_key: str, workers: Workers) -> None:
        self._sessions = sessions
        self._earlier_key = earlier_key
        earlier = sessions.find(self._earlier_key, user)
        self._session = session = sessions.start(user, earlier)
        self._refusals = 0
        shelf = sessions.shelf(user)
        on_disk = shelf.find(copy_name(earlier_key)) if shelf and not earlier else None
        super().__init__(
            key=session.key,
            user=user.name,
            keep_minutes=sessions.options.keep_seconds / 60,
            is_saved=bool(shelf),
            margin=0,
        )
        self.resumed = bool(on_disk or (earlier and earlier.work["project"].uploads))
        self.state = State(workers, allowance=session.allowance, **session.work)
        self._save()
        self.state.param.watch(self._save, list(KEPT), onlychanged=False)
        self.state.param.watch(self._offer_room, "messages", onlychanged=False)
        self.offers = Offers(sessions, session, self.state)
        if on_disk:
            restore(sessions, session, self.state, on_disk)
        else:
            self.offers.look_up()
        if earlier_key and not (earlier or on_disk):
            self.state.tell(_GONE, "warning")

        document = curdoc()
        # Bokeh's own reconnection gives up after a minute, and its token lapses after five.
        document.config.reconnect_session = False
        context: Any = document.session_context
        document.on_event("connection_lost", lambda event: context.session.request_expiration())
        document.on_session_destroyed(lambda context: sessions.close(session))

    def _save(self, *events: Any) -> None:
        self._session.work = {name: getattr(self.state, name) for name in KEPT}

    def _offer_room(self, event: Any) -> None:
        """After a refusal: what closed tabs hold cannot be removed in any list."""
        refusals, self._refusals = self._refusals, self._session.allowance.refusals
        if refusals == self._refusals:
            return
        own = self._session.allowance.blocks()
        closed = [s.allowance.blocks() for s in self._sessions.closed(self._session.user)]
        if holding := [blocks for blocks in closed if blocks.keys() - own.keys()]:
            notice = f"Part of your allowance is kept for {count(len(holding), 'closed tab')}."
            self.param.update(notice=notice, can_discard=True)

    def _check_saving(self) -> None:
        if not (autosave := self._session.autosave):
            return
        autosave.renew()
        if autosave.problem and self.is_saved:
            self.state.tell(_UNSAVED.format(cause=autosave.problem), "warning")
        self.is_saved = not autosave.problem

    def _take_over(self, *, reloaded: bool) -> None:
        """If the earlier page is in fact still open, its next beat brings back it and its copy."""
        sessions, autosave = self._sessions, self._session.autosave
        earlier = sessions.find(self._earlier_key, self._session.user)
        if reloaded:
            sessions.drop(earlier)
        if earlier and autosave and not sessions.is_open(name := copy_name(earlier.key)):
            autosave.go_on_from(name, replace=True)

    def _handle_msg(self, message: str) -> None:
        sessions, user = self._sessions, self._session.user
        if message == "beat":
            sessions.keep(self._session)
            self._check_saving()
            self._send_msg("beat")
        elif message in ("arrived", "reloaded"):
            self._take_over(reloaded=message == "reloaded")
        else:
            self.param.update(notice="", can_discard=False)
            if message == "discard":
                for session in sessions.closed(user):
                    sessions.drop(session)
                self.state.retry_refused()


_GONE = (
    "The work at this address is not available: it has expired, was not saved, was taken up in "
    "another tab, or belongs to another name or browser."
)
_UNSAVED = (
    "SPA Lab cannot save your work as it changes ({cause}), so stopping it would lose that work. "
    "Save a project in the Export tab."
)
