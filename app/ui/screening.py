"""The components of the Screen tab."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from .text import script, style

_MOST_TILES = 400


class ContactSheet(JSComponent):
    """Thumbnails of any number of curves. The browser is sent only those that it asks for.

    `on_action` gets "open", "accept", "reject" or "reset", and the curve's key.
    """

    page = param.Dict(doc="The total, and some tiles with the place of the first of them.")

    _esm = script("contact_sheet")
    _stylesheets = style("contact_sheet")

    def __init__(self, on_action: Callable[[str, str], None]) -> None:
        super().__init__(page={"total": 0, "first": 0, "tiles": []}, margin=0)
        self.sizing_mode = "stretch_both"
        self._on_action = on_action
        self._in_sight = range(40)
        self.put(())

    def put(self, source: tuple[int, Callable[[int], dict[str, Any]]] | tuple[()]) -> None:
        """The number of tiles and what makes the one at a place; or nothing, to empty it."""
        self._source = source
        total, make = source or (0, lambda place: {})
        places = range(total)[self._in_sight.start : self._in_sight.stop]
        self.page = {"total": total, "first": places.start, "tiles": list(map(make, places))}

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message["action"] == "show":
            first = max(int(message["first"]), 0)
            self._in_sight = range(first, min(int(message["stop"]), first + _MOST_TILES))
            self.put(self._source)
        else:
            self._on_action(message["action"], str(message["key"]))


class RuleForm(JSComponent):
    """A field for each rule, which shows the proposed value while it is blank.

    A rule is a dict of name, label, help, value and proposed, and of options if it is a menu.
    `on_change` gets a rule's name and what was typed or chosen.
    """

    rules = param.List()

    _esm = script("rule_form")
    _stylesheets = style("rule_form")

    def __init__(self, on_change: Callable[[str, str], None]) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width")
        self._on_change = on_change

    def put(self, rules: list[dict[str, Any]]) -> None:
        self.rules = list(rules)

    def restore(self) -> None:
        """Take back what was typed, since it was refused."""
        self._send_msg("restore")

    def _handle_msg(self, message: dict[str, str]) -> None:
        if any(rule["name"] == message["name"] for rule in self.rules):
            self._on_change(message["name"], str(message["text"]))
