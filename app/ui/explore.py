"""Components for finding one's way: the gallery and the header's tools."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import param
from panel.custom import JSComponent

from ..render.private_hooks import BOKEH_JS
from .text import script, style


class Gallery(JSComponent):
    """Links to the demos. A plain click opens one in this page, through `on_pick`."""

    demos = param.List(doc="Each is a dict of name, title, text and tab.")

    _esm = script("gallery")
    _stylesheets = style("gallery")

    def __init__(self, demos: list[dict[str, str]], on_pick: Callable[[str], None]) -> None:
        super().__init__(demos=demos, margin=0, sizing_mode="stretch_both")
        self._on_pick = on_pick

    def _handle_msg(self, name: str) -> None:
        self._on_pick(name)


class HeaderTools(JSComponent):
    """Help, presentation mode, the arrow keys and the address bar.

    `on_event` gets {"key": "ArrowLeft"} or {"presenting": True}.
    """

    tab = param.String(doc="The help opens on the section with this title.")
    presenting = param.Boolean()
    query = param.Dict(doc="Of the link to what is on screen; None for an argument not in it.")
    manual = param.String(default=(files("spa_lab") / "web" / "help.html").read_text("utf-8"))

    # It is on the page before any figure.
    _esm = BOKEH_JS + script("header_tools")
    _stylesheets = style("header_tools")

    def __init__(self, on_event: Callable[[dict[str, Any]], None]) -> None:
        super().__init__(query={}, margin=(0, 4, 0, 0), align="center")
        self._on_event = on_event

    def _handle_msg(self, message: dict[str, Any]) -> None:
        self._on_event(message)
