"""The base of the pages that take whole pulls of every speed, and so wait for no fit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn

import spa_core as spa

from ...content.notes import Note
from ...content.topics import Topic
from ...ui.board import Card
from ...ui.text import Notes, Readouts
from ..base import Content, View
from .page import Tab


class TopicPage(View[Any]):
    watches = ("project", "library")

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab.state, tab.banner)
        self._tab, self._following = tab, False
        self.panels = {"values": Readouts(), "findings": Notes()}

    def findings_card(self, title: str, *above: Any) -> Card:
        column = pn.Column(*above, *self.panels.values(), sizing_mode="stretch_width")
        return Card(column, title, scrolls=True)

    def follow(self, **inputs: Any) -> Topic:
        """Make this page's results of these inputs, and set its widgets to their choices."""
        raise NotImplementedError

    def job(self) -> Callable[[], Content[Any]]:
        project, library = self.state.project, self.state.library
        self._following = True
        results = self.follow(project=project, library=library, members=self._tab.list_unfitted())
        self._following = False
        if not library.is_settled(project):
            return partial(Content, verdict=Note(text="Reading…"))
        return partial(_described, results)

    @property
    def is_stale(self) -> bool:
        return self._outdated


def _described(results: Topic) -> Content[Any]:
    try:
        account = results.account
    except spa.InputError as error:
        return Content(verdict=Note(text=str(error), tone="warning"))
    return Content(
        verdict=account.verdict,
        heading=account.heading,
        results=account.drawn,
        charts={name: each.chart(account.drawn) for name, each in account.album.figures.items()},
        panels={"values": account.readouts, "findings": account.findings},
    )
