"""The Demos tab."""

from functools import partial

from ..demos.lessons import DEMOS
from ..session.state import State
from ..ui.board import Card
from ..ui.explore import Gallery
from .base import View


class GalleryView(View[None]):
    title = "Demos"
    watches = ()
    grid = '"gallery" 100% / 100%'
    needs_curve = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        demos = [
            {"name": name, "title": demo.title, "text": demo.text, "tab": demo.tab}
            for name, demo in DEMOS.items()
        ]
        gallery = Gallery(demos, partial(setattr, state, "opening"))
        self.build(gallery=Card(gallery))

    def set_visible(self, visible: bool) -> None:
        """The gallery never changes, so there is nothing to compute."""
