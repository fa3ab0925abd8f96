"""Upload of files and whole folders, dropped anywhere on the page."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from spa_core import InputError, InputFile
from spa_core.readers import MAX_FILE_BYTES, MAX_FILES, MAX_UNPACKED_BYTES

from .text import script, style


class DropZone(JSComponent):
    """Calls `on_files` with the files of one drop, or `on_refusal` with a sentence.

    `reserve` gets the size of the drop under way, and may refuse it with an InputError. It gets 0
    if the drop breaks off; otherwise `on_files` is to give the room back.
    Panel's own inputs lose a dropped folder's paths, show no progress and skip empty files.
    """

    label = param.String(doc="Makes it just a button, which takes no drops.")
    description = param.String()
    max_file_bytes = param.Integer(default=MAX_FILE_BYTES)
    max_total_bytes = param.Integer(default=MAX_UNPACKED_BYTES)
    max_files = param.Integer(default=MAX_FILES)
    activity = param.String(doc="What the server is doing with the files, or empty.")
    fraction = param.Number(default=None, doc="How far it has got; None if that is unknown.")

    _esm = script("drop_zone")
    _stylesheets = style("drop_zone")

    def __init__(
        self,
        on_files: Callable[[list[InputFile]], None],
        on_refusal: Callable[[str], None],
        reserve: Callable[[int], None],
        **params: Any,
    ) -> None:
        super().__init__(**params)
        self._on_files, self._on_refusal = on_files, on_refusal
        self._reserve, self._received = reserve, 0
        self._files: list[InputFile] = []
        self._pieces: list[bytes] = []

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if "refusal" in message:
            self._forget()
            self._on_refusal(message["refusal"])
            return
        if message["first"]:
            self._forget()
        self._received += sum(len(piece["data"]) for piece in message["pieces"])
        try:
            self._reserve(max(self._received, message["total"]))
        except InputError as error:
            self._forget()
            self._on_refusal(str(error))
            self._send_msg("refused")
            return
        for piece in message["pieces"]:
            self._pieces.append(bytes(piece["data"]))
            if piece["ends_file"]:
                self._files.append(InputFile(piece["name"], b"".join(self._pieces)))
                self._pieces = []
        if message["last"]:
            files, self._files, self._received = self._files, [], 0
            self._on_files(files)
        self._send_msg("received")

    def _forget(self) -> None:
        self._files, self._pieces, self._received = [], [], 0
        self._reserve(0)
