"""A figure is a function from results to a chart, with a title and help. An album holds those
of one kind of results. The page, the export, the report and notebooks all go by the albums."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from spa_core import InputError

from .chart import Chart, Limits

ONE_COLUMN, TWO_COLUMNS = 85.0, 178.0
"""A journal's widths, in mm."""
_Results = TypeVar("_Results")
_Draw = TypeVar("_Draw", bound=Callable[..., Chart])


@dataclass(frozen=True, kw_only=True)
class Figure(Generic[_Results]):
    name: str
    title: str
    help: str
    page: str
    """The title of the tab or section that shows it."""
    draw: Callable[..., Chart]
    """It raises an InputError if the results allow no such figure."""
    scene: Callable[[_Results], object]
    """On the page, a zoom lasts for as long as this stays equal."""
    zooms: bool = False
    """Whether `draw` also takes the zoomed range of x, to show more detail there."""
    shared_x: str = ""
    """On the page, the figures with the same word here are zoomed together."""
    diagnostic: bool = False
    """A check that takes further fits: it is drawn only on request, and is not in the report."""
    size: Limits = (ONE_COLUMN, 64.0)

    def chart(self, results: _Results, zoom: Limits | None = None) -> Chart:
        try:
            return self.draw(results, zoom) if self.zooms else self.draw(results)
        except InputError as error:
            return Chart(caveat=str(error))


@dataclass(frozen=True)
class Plate:
    """Figures that are printed together. Each letter of `mosaic` is the next of `figures`."""

    title: str
    mosaic: str
    figures: tuple[str, ...]
    size: Limits
    heights: tuple[float, ...] | None = None
    alone_too: bool = False
    """Whether its figures are also exported one by one."""


@dataclass(frozen=True)
class Album(Generic[_Results]):
    scene: Callable[[_Results], object]
    figures: dict[str, Figure[_Results]] = field(default_factory=dict)
    plates: dict[str, Plate] = field(default_factory=dict)

    def add(self, page: str, title: str, help: str, **options: Any) -> Callable[[_Draw], _Draw]:
        """Make a function a figure of this album, under its own name."""

        def register(draw: _Draw) -> _Draw:
            fields = {"name": draw.__name__, "scene": self.scene, **options}
            figure: Figure[_Results] = Figure(
                page=page, title=title, help=help, draw=draw, **fields
            )
            self.figures[figure.name] = figure
            return draw

        return register

    @property
    def printed(self) -> dict[str, Plate]:
        """All that can be exported, by name. A lone figure is a plate of one."""
        joined = {n for plate in self.plates.values() if not plate.alone_too for n in plate.figures}
        return self.plates | {
            name: Plate(figure.title, "a", (name,), figure.size)
            for name, figure in self.figures.items()
            if name not in joined
        }
