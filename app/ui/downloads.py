"""Buttons that fetch a file over the page's own connection, and text with a copy button."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from .text import script, style

# Far below the websocket's limit on one message.
_PIECE_BYTES = 2 * 1024 * 1024


class Downloads(JSComponent):
    """Rows of [title, detail, buttons], where a button is [label, key]; without a key it is off.

    `on_request` gets a key, and must see to it that `send` or `give_up` follows. The browser asks
    for one file at a time. There is no address to fetch it from, so no one else can.
    """

    rows = param.List()

    _esm = script("downloads")
    _stylesheets = style("downloads")

    def __init__(self, on_request: Callable[["Downloads", str], None], **params: Any) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width", **params)
        self._on_request = on_request
        self._name, self._unsent = "", memoryview(b"")
        self._making = False

    def send(self, name: str, data: bytes) -> None:
        self._making = False
        self._name, self._unsent = name, memoryview(data)
        self._send_piece()

    def give_up(self) -> None:
        self._making = False
        self._send_msg({"failed": True})

    def _send_piece(self) -> None:
        piece, rest = self._unsent[:_PIECE_BYTES], self._unsent[_PIECE_BYTES:]
        self._unsent = rest or memoryview(b"")
        self._send_msg({"name": self._name, "data": bytes(piece), "last": not rest})

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if self._making:
            return
        if "key" not in message:
            self._send_piece()
        elif any(key and key == message["key"] for *_, keys in self.rows for _, key in keys):
            self._making = True
            self._on_request(self, message["key"])
        else:
            self.give_up()


class CopyBox(JSComponent):
    text = param.String()
    action = param.String(doc="The label of the button.")
    code = param.Boolean()

    _esm = script("copy_box")
    _stylesheets = style("copy_box")

    def __init__(self, **params: Any) -> None:
        super().__init__(margin=0, sizing_mode="stretch_both", **params)
