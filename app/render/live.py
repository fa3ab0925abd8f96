"""Bokeh figures that are built once and then only given new data."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from bokeh import events, models
from bokeh.models.glyph import Glyph
from bokeh.models.renderers import GlyphRenderer
from bokeh.plotting import figure

from ..content import theme
from ..content.tables import Limits, Table
from .private_hooks import LastingPane, inline

# The axis is left alone while the data still fill this much of it, so that it does not twitch.
_MIN_FILL = 0.7


class Sources:
    """Named data sources, shared by a tab's figures. A table that has not changed is not sent."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._sources: dict[str, models.ColumnDataSource] = {}
        self._shown: Mapping[str, Table] = {}

    def get(self, name: str, *columns: str) -> models.ColumnDataSource:
        if name not in self._sources:
            self._sources[name] = models.ColumnDataSource(name=f"{self._prefix}.{name}")
        source = self._sources[name]
        source.data.update({column: np.empty(0) for column in columns})
        return source

    def show(self, tables: Mapping[str, Table]) -> None:
        """Replace all the data. A source that `tables` lacks is emptied."""
        for name, source in self._sources.items():
            if tables.get(name) is self._shown.get(name):
                continue
            table = tables.get(name) or {column: np.empty(0) for column in source.data}
            if not all(_same(table[column], old) for column, old in source.data.items()):
                source.data = {column: inline(values) for column, values in table.items()}
        self._shown = dict(tables)


def _same(new: Any, old: Any) -> bool:
    return np.array_equal(new, old, equal_nan=new.dtype.kind == old.dtype.kind == "f")


class Axis:
    """A range that follows the data until the user zooms, and again after a reset."""

    def __init__(self) -> None:
        self.range: Any = models.Range1d(start=0, end=1, reset_start=0, reset_end=1)

    @property
    def zoom(self) -> Limits | None:
        """What the user has zoomed to, or None."""
        shown = (self.range.start, self.range.end)
        return None if shown == (self.range.reset_start, self.range.reset_end) else shown

    def follow(self, limits: Limits, *, reset: bool = False) -> None:
        low, high = limits
        start, end = self.range.reset_start, self.range.reset_end
        if not reset and start <= low and high <= end and high - low > _MIN_FILL * (end - start):
            return
        margin = 0.04 * (high - low)
        low, high = low - margin * (low != 0), high + margin
        if reset or not self.zoom:
            self.range.update(start=low, end=high)
        self.range.update(reset_start=low, reset_end=high)


class Plot:
    """A figure in the house style. Its methods add layers that read columns of a named source."""

    def __init__(self, sources: Sources, name: str, *, x: Axis | None = None) -> None:
        self._sources = sources
        self.x, self.y = x or Axis(), Axis()
        # A low figure has room for one button, and the rest would hide it in a menu.
        self._wheel = wheel = models.WheelZoomTool(visible=False)
        self.figure: Any = figure(
            name=name,
            x_range=self.x.range,
            y_range=self.y.range,
            tools=[
                models.PanTool(visible=False),
                wheel,
                models.ResetTool(description="Reset the zoom"),
            ],
            active_scroll=wheel,
            toolbar_location="right",
            toolbar_inner=True,
            sizing_mode="stretch_both",
            min_border_left=58,
            min_border_right=10,
            min_border_top=6,
            min_border_bottom=38,
            outline_line_color=None,
            title=None,
            lod_timeout=100,  # ms of stillness after which a zoom asks for finer data
        )
        self.figure.toolbar.update(logo=None, autohide=True, styles={"background": "none"})
        # The page's theme widens this gap each time it is applied, at the cost of the data's room.
        close_gap = models.CustomJS(code="cb_obj.axis_label_standoff = 3")
        for axis in self.figure.axis:
            axis.update(major_tick_out=0, minor_tick_out=0, major_label_standoff=5)
            axis.js_on_change("axis_label_standoff", close_gap)
        self.figure.yaxis.ticker = models.BasicTicker(desired_num_ticks=4)
        self.figure.yaxis.major_label_policy = models.NoOverlap(min_distance=1)
        self.figure.yaxis.formatter = models.BasicTickFormatter(use_scientific=False)
        # The page's theme recolours these in the browser; the server need not hear of it.
        for part in (self.figure, self.figure.toolbar, *self.figure.axis, *self.figure.grid):
            part.syncable = False
        self.pane = LastingPane(self.figure, sizing_mode="stretch_both", margin=0)

    def label(self, x: str, y: str) -> None:
        self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = x, y

    def on_zoom(self, callback: Callable[[], None]) -> None:
        self.figure.on_event(events.RangesUpdate, lambda event: callback())

    def on_click(self, callback: Callable[[float, float], None]) -> None:
        self.figure.on_event(events.Tap, lambda event: callback(event.x, event.y))

    def on_drag(self, callback: Callable[[float, float], None]) -> None:
        """Make dragging choose a range of x, in place of panning, and scrolling zoom x alone."""
        self._wheel.dimensions = "width"
        tool = models.BoxSelectTool(dimensions="width", renderers=[], visible=False)
        self.figure.add_tools(tool)
        self.figure.toolbar.active_drag = tool

        def chosen(event: events.SelectionGeometry) -> None:
            if event.final and event.geometry and event.geometry["type"] == "rect":
                callback(*sorted((event.geometry["x0"], event.geometry["x1"])))

        self.figure.on_event(events.SelectionGeometry, chosen)

    def layer(self, glyph: Callable[..., Glyph], table: str, columns: str, **look: Any) -> Any:
        """Add a glyph. `columns` reads like "x=time y=force"."""
        fields = dict(pair.split("=") for pair in columns.split())
        source = self._sources.get(table, *fields.values())
        # One glyph model serves every state, where Bokeh would make three.
        renderer = GlyphRenderer(
            data_source=source,
            glyph=glyph(**fields, **look),
            selection_glyph=None,
            nonselection_glyph=None,
            muted_glyph=None,
        )
        self.figure.renderers.append(renderer)
        return renderer

    def line(self, table: str, x: str, y: str, colour: str, width: float = 2, **look: Any) -> Any:
        look |= {"line_color": colour, "line_width": width, "line_join": "bevel"}
        return self.layer(models.Line, table, f"x={x} y={y}", **look)

    def band(self, table: str, colour: str, alpha: float = theme.BAND_ALPHA) -> Any:
        """A filled outline, as made by `plots.tables.outline`."""
        look = {"fill_color": colour, "fill_alpha": alpha, "line_color": None}
        return self.layer(models.Patch, table, "x=x y=y", **look)

    def points(self, table: str, x: str, y: str, colour: str, size: float = 5, **look: Any) -> Any:
        look = {"fill_color": colour, "line_color": None, "size": size, **look}
        return self.layer(models.Scatter, table, f"x={x} y={y}", **look)

    def whiskers(self, table: str, x: str, low: str, high: str, colour: str) -> Any:
        columns = f"x0={x} x1={x} y0={low} y1={high}"
        return self.layer(models.Segment, table, columns, line_color=colour, line_alpha=0.6)

    def strips(
        self, table: str, start: str, end: str, colour: str, alpha: float = theme.SHADE_ALPHA
    ) -> Any:
        look = {"fill_color": colour, "fill_alpha": alpha, "line_color": None}
        return self.layer(models.VStrip, table, f"x0={start} x1={end}", **look)

    def uprights(self, table: str, x: str, colour: str, width: float = 2, **look: Any) -> Any:
        return self.layer(
            models.VSpan, table, f"x={x}", line_color=colour, line_width=width, **look
        )

    def levels(self, table: str, y: str, colour: str, **look: Any) -> Any:
        return self.layer(models.HSpan, table, f"y={y}", line_color=colour, **look)

    def texts(self, table: str, x: str, y: str, text: str, **look: Any) -> Any:
        look = {"text_color": theme.REFERENCE, "text_font_size": "11px", **look}
        columns = f"x={x} y={y} text={text}"
        return self.layer(models.Text, table, columns, text_font={"value": theme.FONT}, **look)

    def hover(self, renderer: Any, **columns: str) -> None:
        """Show numbers of the point under the pointer; keywords are columns, values labels."""
        tooltips = [(label, f"@{column}{{%.4g}}") for column, label in columns.items()]
        formatters: Any = {f"@{column}": "printf" for column in columns}
        self.figure.add_tools(
            models.HoverTool(
                renderers=[renderer], tooltips=tooltips, formatters=formatters, visible=False
            )
        )
