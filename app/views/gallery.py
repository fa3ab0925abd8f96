"""The Demos tab."""

from collections.abc import Callable
from functools import partial

from ..demos.lessons import DEMOS
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.explore import Gallery
from .base import View


class GalleryView(View[None]):
    title = "Demos"
    watches = ()
    needs_curve = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        demos = [
            {"name": name, "title": demo.title, "text": demo.text, "tab": demo.tab}
            for name, demo in DEMOS.items()
        ]
        gallery = Gallery(demos, partial(setattr, state, "opening"))
        self.board = Board('"gallery" 100% / 100%', {"gallery": Card(gallery)})

    def job(self) -> Callable[[], None]:
        return lambda: None

    def draw(self, data: None) -> None:
        """The gallery never changes."""

    def _mark_staleness(self) -> None:
        """Nor does it fade while a curve is being fitted."""
