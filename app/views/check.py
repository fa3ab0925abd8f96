"""The Check tab: three sections, each built when it is first shown."""

from typing import Any

import panel as pn

from ..session.links import SECTIONS
from ..session.state import State
from ..ui.board import Board, Card
from .base import View
from .check_schemes import SchemesSection
from .check_strides import StridesSection
from .check_windows import WindowsSection

_KINDS = dict(zip(SECTIONS, (WindowsSection, SchemesSection, StridesSection), strict=True))


class CheckView(View[None]):
    title = "Check"
    watches = ("section",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._sections: dict[str, View[Any]] = {}
        self._body = pn.Column(sizing_mode="stretch_both", margin=0)
        self.board = Board('"body" 100% / 100%', {"body": Card(self._body)})

    def refresh(self, *events: Any) -> None:
        wanted = self.state.section or SECTIONS[0]
        if self._visible and wanted not in self._sections:
            self._sections[wanted] = _KINDS[wanted](self.state)
        for title, section in self._sections.items():
            section.set_visible(self._visible and title == wanted)
        if self._visible and self._body.objects != [self._sections[wanted].board]:
            self._body.objects = [self._sections[wanted].board]

    def _mark_staleness(self) -> None:
        """Each section marks its own."""
