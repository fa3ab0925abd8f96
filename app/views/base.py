"""The base of every tab and page: it computes only while in view, off the session's thread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar

import panel as pn

from ..content.chart import Chart
from ..content.figure import Album
from ..content.notes import Note
from ..render.live import LivePlot
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes

_Results = TypeVar("_Results")


@dataclass(frozen=True, kw_only=True)
class Content(Generic[_Results]):
    """What a job hands to the page."""

    verdict: Note
    heading: str = ""
    """Which data the verdict is about."""
    results: _Results | None = None
    """What the figures were drawn from."""
    charts: Mapping[str, Chart] = field(default_factory=dict)
    panels: Mapping[str, Any] = field(default_factory=dict)
    """By the name of a panel: what is `put` into it."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """By area: why its card is blank."""


class View(Generic[_Results]):
    """A subclass gives a `grid`, calls `build` with its cards other than figures, and fills in
    `job`. It gets the album's figures that its grid names or that name it as their page."""

    title: ClassVar[str]
    grid: ClassVar[str]
    """A CSS `grid-template`. Its areas are figures, cards, and "verdict"."""
    narrow_grid: ClassVar[str] = ""
    """The same areas in fewer columns, for a window in which `grid` would squash them."""
    album: ClassVar[Album[Any]] = Album(id)
    watches: ClassVar[tuple[str, ...]] = ("analysis", "display")
    """The parameters of the state after whose change the view is drawn again."""
    needs_curve: ClassVar[bool] = True
    """Whether the import panel takes this view's place while the selected file has no curve."""
    board: Board

    def __init__(self, state: State, banner: Notes | None = None) -> None:
        """A page within a tab is given the tab's `banner`."""
        self.state, self.banner = state, banner or Notes(look="banner")
        self.shown = Content[_Results](verdict=Note(text=""))
        self.plots: dict[str, LivePlot] = {}
        self.panels: dict[str, Any] = {}
        self._lane = state.lane()
        self._visible = self._outdated = False
        self._own_banner = banner is None
        self._unplaced: list[str] = []
        state.param.watch(self.refresh, list(self.watches))
        state.param.watch(lambda event: self._mark_staleness(), "busy")

    def build(self, **cards: Card) -> None:
        areas = self.grid.replace('"', " ").split()
        leaders: dict[str, LivePlot] = {}
        for name, figure in self.album.figures.items():
            if name not in areas and figure.page != self.title:
                continue
            if name not in areas:
                self._unplaced.append(name)
            plot = LivePlot(f"{self.title}.{name}".lower(), like=leaders.get(figure.shared_x))
            leaders.setdefault(figure.shared_x or name, plot)
            if figure.zooms:
                plot.on_zoom(self.refresh)
            self.plots[name] = plot
            cards[name] = Card(plot.pane, figure.title, figure.help, is_figure=True)
        self.board = Board(
            self.grid, cards | {"verdict": Card(self.banner)} if self._own_banner else cards
        )
        self.board.status.empty = list(self.plots)
        self.arrange(self.grid, self.narrow_grid)

    def arrange(self, grid: str, narrow: str) -> None:
        grid, narrow = (each and _with_rows(each, self._unplaced) for each in (grid, narrow))
        self.board.param.update(template=grid, narrow=narrow)

    def panel(self, name: str, component: Any, title: str, help: str = "") -> Card:
        """The card of a component that shows the content's panel of this name."""
        self.panels[name] = component
        return Card(component, title, help, scrolls=True)

    def job(self) -> Callable[[], Content[_Results]]:
        """Read the state and the widgets now, and return the work that a worker thread does."""
        raise NotImplementedError

    def with_charts(
        self, results: Any, describe: Callable[[Any], Content[_Results]]
    ) -> Callable[[], Content[_Results]]:
        """A job that adds all this view's figures of `results` to what `describe` says of them."""
        figures = [self.album.figures[name] for name in self.plots]
        zooms = [
            plot.x.zoom if figure.zooms and plot.scene == figure.scene(results) else None
            for figure, plot in zip(figures, self.plots.values(), strict=True)
        ]

        def job() -> Content[_Results]:
            charts = {f.name: f.chart(results, z) for f, z in zip(figures, zooms, strict=True)}
            return replace(describe(results), results=results, charts=charts)

        return job

    def draw(self, content: Content[_Results]) -> None:
        """Put a job's result on the page. All changes leave in one message."""
        self.shown = content
        self.banner.put([content.verdict], content.heading)
        for name, component in self.panels.items():
            component.put(content.panels.get(name, ()))
        charts = {name: content.charts.get(name, Chart()) for name in self.plots}
        for name, chart in charts.items():
            scene = self.album.figures[name].scene(content.results) if chart.layers else None
            self.plots[name].show(chart, scene)
        self.board.status.param.update(
            remarks={name: chart.caveat for name, chart in charts.items()} | dict(content.remarks),
            empty=[*(name for name, chart in charts.items() if not chart.layers), *content.remarks],
            legends={name: _legend(chart) for name, chart in charts.items()},
            label_lengths={name: len(chart.y.label) for name, chart in charts.items()},
        )

    @property
    def is_stale(self) -> bool:
        """Whether a newer result is on its way."""
        return bool(self.state.analysis) and (self.state.busy or self._outdated)

    def set_visible(self, visible: bool) -> None:
        self._visible = visible
        self.refresh()

    def refresh(self, *events: Any) -> None:
        if self._visible:
            # Until `draw` succeeds, what is on the page counts as outdated.
            self._outdated = True
            self._lane.submit(self.job(), self._deliver)
            self._mark_staleness()

    def _deliver(self, content: Content[_Results]) -> None:
        # A page that has been left must not write on the banner that it shares.
        if self._visible:
            with pn.io.hold():
                self.draw(content)
                self._outdated = self._lane.busy
                self._mark_staleness()

    def _mark_staleness(self) -> None:
        if self._visible:
            self.board.status.stale = self.is_stale


def _with_rows(grid: str, areas: list[str]) -> str:
    """With a row of its own for each of these areas."""
    rows, slash, columns = grid.rpartition("/")
    across = len(rows.split('"')[1].split())
    return rows + "".join(f'"{f"{area} " * across}" 1fr ' for area in areas) + slash + columns


def _legend(chart: Chart) -> list[list[str]]:
    return [
        [
            layer.label,
            f"color-mix(in srgb, {layer.colour} {max(layer.alpha, 0.3):.0%}, transparent)",
            "filled" if layer.is_filled else layer.shape,
            layer.style,
        ]
        for layer in chart.layers
        if layer.label and not layer.is_empty
    ]


class Switch:
    """Shows one view at a time, and builds each when it is first wanted."""

    def __init__(self, make: Callable[[Any], View[Any]], margin: int = 0) -> None:
        self._make = make
        self._views: dict[Any, View[Any]] = {}
        self.current: View[Any] | None = None
        self._visible = False
        self.body = pn.Column(sizing_mode="stretch_both", margin=margin)

    def show(self, kind: Any, *, visible: bool = True) -> None:
        if kind not in self._views:
            self._views[kind] = self._make(kind)
        if self._views[kind] is not self.current:
            if self.current:
                self.current.set_visible(False)
            self.current = self._views[kind]
            self.body.objects = [self.current.board]
        elif self._visible == visible:
            return
        self._visible = visible
        self.current.set_visible(visible)
