"""Buttons that fetch a file over the page's own connection, and text with a copy button."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from ..session.deliveries import Deliveries
from .text import script, style

# Far below the websocket's limit on one message.
_PIECE_BYTES = 2 * 1024 * 1024


class Downloads(JSComponent):
    """Rows of [title, detail, buttons], where a button is [label, key]; without a key it is off."""

    rows = param.List()
    waiting = param.List(doc="The keys whose files are on their way.")

    _esm = script("downloads")
    _stylesheets = style("downloads")

    def __init__(self, on_request: Callable[[str], None], deliveries: Deliveries) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width", waiting=list(deliveries.waiting))
        self._on_request = on_request
        deliveries.param.watch(lambda event: self.param.update(waiting=list(event.new)), "waiting")

    def _handle_msg(self, wanted: str) -> None:
        if any(key and key == wanted for *_, keys in self.rows for _, key in keys):
            self._on_request(wanted)


class Courier(JSComponent):
    """Carries files to the browser, piece by piece. It must stay on the page all the time.

    There is no address to fetch a file from, so no one else can.
    """

    busy = param.Boolean()

    _esm = script("courier")

    def __init__(self, deliveries: Deliveries) -> None:
        super().__init__(margin=0)
        self._deliveries, self._offset = deliveries, 0
        deliveries.param.watch(self._begin, "ready")
        deliveries.param.watch(lambda event: self.param.update(busy=bool(event.new)), "waiting")

    def _begin(self, event: Any) -> None:
        self._offset = 0
        self._handle_msg("next")

    def _handle_msg(self, message: str) -> None:
        if not self._deliveries.ready:
            return
        if message == "saved":
            self._deliveries.sent()
            return
        name, data = self._deliveries.ready
        start, self._offset = self._offset, self._offset + _PIECE_BYTES
        last = self._offset >= len(data)
        self._send_msg({"name": name, "data": data[start : self._offset], "last": last})


class CopyBox(JSComponent):
    text = param.String()
    action = param.String(doc="The label of the button.")
    code = param.Boolean()

    _esm = script("copy_box")
    _stylesheets = style("copy_box")

    def __init__(self, **params: Any) -> None:
        super().__init__(margin=0, sizing_mode="stretch_both", **params)
