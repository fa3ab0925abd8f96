"""A grid of captioned cards: the frame of every tab."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import param
from panel.custom import Children, JSComponent

from .text import script, style


@dataclass(frozen=True)
class Card:
    """Anything Panel can show, under a title. Without a title it has no frame either."""

    content: Any
    title: str = ""
    help: str = ""
    scrolls: bool = False
    is_figure: bool = False
    """A figure keeps a height at which it can be read, even if the board must then scroll."""


class BoardStatus(param.Parameterized):
    """What changes often. On the board itself, each change would make Panel walk every figure."""

    remarks = param.Dict(default={}, doc="By area: a sentence shown over the card's content.")
    empty = param.List(doc="Areas whose content is blanked, so that no leftover axes show.")
    legends = param.Dict(default={}, doc="By area: [label, colour, shape, style] for each key.")
    label_lengths = param.Dict(default={}, doc="By area: the letters in its y axis' label.")
    stale = param.Boolean(doc="Whether a newer result is on its way; the cards fade meanwhile.")


class Board(JSComponent):
    """Cards placed by a CSS `grid-template` whose area names are the keys of `cards`.

    A card that the template does not name is hidden. Rows at the top whose height is
    `max-content` stay in sight while the others scroll.
    Titles, legends and remarks are HTML around the figure: they never cover data, and changing
    them makes Bokeh lay out nothing.
    """

    contents = Children()
    cards = param.List()
    template = param.String()
    narrow = param.String(doc="The template that takes over where the columns get too narrow.")
    status = param.ClassSelector(class_=BoardStatus, default=BoardStatus(), allow_None=False)

    _esm = script("board")
    _stylesheets = style("board")

    def __init__(self, template: str, cards: Mapping[str, Card]) -> None:
        super().__init__(
            template=template,
            status=BoardStatus(),
            contents=[card.content for card in cards.values()],
            cards=[vars(card) | {"area": area, "content": None} for area, card in cards.items()],
            sizing_mode="stretch_both",
            margin=0,
        )
