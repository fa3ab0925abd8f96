"""Components that show text. They set `textContent` only, so a name from a file stays text.

Use these, never a Markdown or HTML pane, for anything that can hold a file's or a column's name.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import param
from panel.custom import JSComponent

from ..content.notes import Note
from ..content.readouts import Readout

_WEB = files("spa_lab") / "web"


def script(name: str) -> str:
    return "\n".join((_WEB / f"{part}.js").read_text("utf-8") for part in ("dom", name))


def style(name: str) -> list[str]:
    return ["\n".join((_WEB / f"{part}.css").read_text("utf-8") for part in ("base", name))]


class Notes(JSComponent):
    """Sentences, each with a tone and perhaps a button. `on_action` gets the note's index."""

    items = param.List()
    heading = param.String(doc="What the notes are about.")
    look = param.Selector[str](objects=["list", "banner", "notice", "guide", "toast"])

    _esm = script("notes")
    _stylesheets = style("notes")

    def __init__(self, on_action: Callable[[int], None] | None = None, **params: Any) -> None:
        super().__init__(**{"margin": 0, "sizing_mode": "stretch_width", **params})
        self._on_action = on_action

    def put(self, notes: Sequence[Note], heading: str = "") -> None:
        self.param.update(items=[asdict(note) for note in notes], heading=heading)

    def _handle_msg(self, message: dict[str, Any]) -> None:
        # The notes can change while a click is on its way.
        if self._on_action and message["note"] in self.items:
            self._on_action(self.items.index(message["note"]))


class Readouts(JSComponent):
    """Labelled numbers, one under the other."""

    items = param.List()

    _esm = script("readouts")
    _stylesheets = style("readouts")

    def __init__(self, **params: Any) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width", **params)

    def put(self, readouts: Sequence[Readout]) -> None:
        self.items = [asdict(readout) for readout in readouts]


class TextTable(JSComponent):
    """A small table of text. `on_pick` gets the index of a clicked row."""

    header = param.List()
    rows = param.List()
    selected = param.Integer(default=-1)

    _esm = script("table")
    _stylesheets = style("table")

    def __init__(self, on_pick: Callable[[int], None] | None = None, **params: Any) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width", **params)
        self._on_pick = on_pick

    def put(self, table: tuple[list[str], list[list[str]], int]) -> None:
        """The header, the rows and the index of the selected row; or nothing, to empty it."""
        header, rows, selected = table or ([], [], -1)
        self.param.update(header=header, rows=rows, selected=selected)

    def _handle_msg(self, row: int) -> None:
        if self._on_pick and row in range(len(self.rows)):
            self._on_pick(row)


class ItemList(JSComponent):
    """A searchable list of curves or pulls, of any length.

    A group is [name, colour, rows]; one without a colour has no heading. A row is [key, name,
    status, detail, hint], and has a tick box if its status is True or False. `on_action` gets
    "pick", "open", "remove", "include" or "label", the rows' keys, and the new tick or label.
    """

    title = param.String()
    groups = param.List()
    selected = param.String()
    removable = param.Boolean(doc="Rows can be filtered and removed. Otherwise they take labels.")
    progress = param.List(doc="How many are fitted, and of how many; empty when idle.")

    _esm = script("item_list")
    _stylesheets = style("item_list")

    def __init__(self, on_action: Callable[[str, list[str], Any], None], **params: Any) -> None:
        super().__init__(sizing_mode="stretch_both", **params)
        self._on_action = on_action

    def _handle_msg(self, message: dict[str, Any]) -> None:
        self._on_action(message["action"], message["keys"], message.get("value"))
