"""A button that uploads files within the user's memory allowance."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from spa_core import InputError, InputFile


class FileButton(pmui.FileInput):
    """Calls `on_files` with the chosen files, or `on_refusal` with a sentence, and keeps none.

    `reserve` gets the bytes received so far, and may refuse them with an InputError. The library's
    own limits are checked in the browser only, and without a word.
    """

    def __init__(
        self,
        on_files: Callable[[list[InputFile]], None],
        on_refusal: Callable[[str], None],
        reserve: Callable[[int], None],
        **params: Any,
    ) -> None:
        super().__init__(multiple=True, uploaded_label="Uploaded", **params)
        self._on_files, self._on_refusal, self._reserve = on_files, on_refusal, reserve
        self._pieces: dict[str, list[bytes]] = {}
        self._received, self._refusal = 0, ""

    def _handle_msg(self, message: Any) -> None:
        if message["status"] == "upload_event":
            self._take(message["name"], bytes(message["data"]))
            return
        pieces, refusal = self._pieces, self._refusal
        self._pieces, self._received, self._refusal = {}, 0, ""
        if message["status"] != "finished":
            if pieces:  # of an upload that broke off
                self._reserve(0)
        elif refusal:
            self._send_msg({"status": "error", "error": "There is no room for these files."})
            self._on_refusal(refusal)
        else:
            self._send_msg({"status": "finished"})
            self._on_files([InputFile(name, b"".join(parts)) for name, parts in pieces.items()])

    def _take(self, name: str, data: bytes) -> None:
        if self._refusal:
            return
        self._received += len(data)
        try:
            self._reserve(self._received)
        except InputError as error:
            self._pieces, self._refusal = {}, str(error)
        else:
            self._pieces.setdefault(name, []).append(data)
