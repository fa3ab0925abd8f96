"""Charts in Bokeh, for the page. A figure is built once, and afterwards only given new data."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from bokeh import events, models
from bokeh.models.renderers import GlyphRenderer
from bokeh.plotting import figure

from ..content import theme
from ..content.chart import COLUMNS, Chart, Layer, Limits
from .private_hooks import LastingPane, inline

# An axis is left alone while the data still fill this much of it, so that it does not twitch.
_MIN_FILL = 0.7
_MARGIN = 0.04
# A caveat stands at the top of its figure, and must not cover the data.
_CAVEAT_ROOM = 0.25
_GLYPHS = {
    "line": models.Line,
    "points": models.Scatter,
    "area": models.Patch,
    "texts": models.Text,
    "segments": models.Segment,
    "boxes": models.Quad,
    "uprights": models.VSpan,
    "levels": models.HSpan,
    "x_strips": models.VStrip,
    "y_strips": models.HStrip,
}


class Range:
    """A range that follows the data until the user zooms, and again after a reset."""

    def __init__(self) -> None:
        self.model: Any = models.Range1d(start=1, end=2, reset_start=1, reset_end=2)

    @property
    def zoom(self) -> Limits | None:
        """What the user has zoomed to, or None."""
        shown = (self.model.start, self.model.end)
        return None if shown == (self.model.reset_start, self.model.reset_end) else shown

    @property
    def width(self) -> float:
        return self.model.end - self.model.start

    def follow(self, limits: Limits, *, log: bool, reset: bool, room: float = 0.0) -> None:
        scale, back = (np.log, np.exp) if log else (np.asarray, np.asarray)
        low, high, start, end = scale([*limits, self.model.reset_start, self.model.reset_end])
        high += room * (high - low)
        if not reset and start <= low and high <= end and high - low > _MIN_FILL * (end - start):
            return
        margin = _MARGIN * (high - low)
        low, high = back([low - margin * (limits[0] != 0), high + margin]).tolist()
        if reset or not self.zoom:
            self.model.update(start=low, end=high)
        self.model.update(reset_start=low, reset_end=high)


class LivePlot:
    """A layer's data source is named "<name>.<layer>". Data that have not changed are not sent."""

    def __init__(self, name: str, *, like: "LivePlot | None" = None) -> None:
        """`like` is the plot whose range of x this one follows, unless that one is blank."""
        self.chart = Chart()
        self.scene: object = None
        self.x: Range = like.x if like else Range()
        self.y = Range()
        self._leader = like
        self._drawn: dict[str, tuple[Any, Layer]] = {}
        self._scales: dict[str, object] = {}
        # A low figure has room for one button, and the rest would hide it in a menu.
        self._wheel = wheel = models.WheelZoomTool(visible=False)
        self.figure: Any = figure(
            name=name,
            x_range=self.x.model,
            y_range=self.y.model,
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
        self.figure.xaxis.major_label_policy = models.NoOverlap(min_distance=10)
        self.figure.yaxis.major_label_policy = models.NoOverlap(min_distance=1)
        self.figure.yaxis.ticker = models.BasicTicker(desired_num_ticks=4)
        self.figure.yaxis.formatter = models.BasicTickFormatter(use_scientific=False)
        # The page's theme recolours these in the browser; the server need not hear of it.
        for part in (self.figure, self.figure.toolbar, *self.figure.axis, *self.figure.grid):
            part.syncable = False
        self.pane = LastingPane(self.figure, sizing_mode="stretch_both", margin=0)

    def show(self, chart: Chart, scene: object = None) -> None:
        """A zoom is undone if `scene` differs from the last one, or an axis has another meaning."""
        relabelled = (chart.x.label, chart.y.label) != (self.chart.x.label, self.chart.y.label)
        reset = scene != self.scene or relabelled or not self.chart.layers
        self.chart, self.scene = chart, scene
        layers = {layer.name: layer for layer in chart.layers}
        for name, (_, old) in self._drawn.items():
            if name not in layers:
                self._update(old.but(data={n: v[:0] for n, v in old.data.items()}))
        if layers.keys() - self._drawn.keys():
            self._drawn |= {n: self._add(new) for n, new in layers.items() if n not in self._drawn}
            self.figure.renderers = [self._drawn[n][0] for n in {**layers, **self._drawn}]
        for layer in chart.layers:
            self._update(layer)
        if chart.layers:
            self._frame("x", reset, 0.0)
            self._frame("y", reset, _CAVEAT_ROOM * bool(chart.caveat))

    def _add(self, layer: Layer) -> tuple[Any, Layer]:
        columns = COLUMNS[layer.shape]
        fields = ("left", "bottom", "right", "top") if layer.shape == "boxes" else columns
        source = models.ColumnDataSource(_sent(layer), name=f"{self.figure.name}.{layer.name}")
        glyph = _GLYPHS[layer.shape](**dict(zip(fields, columns, strict=True)), **_look(layer))
        # One glyph model serves every state, where Bokeh would make three.
        renderer = GlyphRenderer(
            data_source=source,
            glyph=glyph,
            selection_glyph=None,
            nonselection_glyph=None,
            muted_glyph=None,
            level="overlay" if layer.lively else "glyph",
        )
        if layer.hover:
            tooltips = [(label, f"@{column}{{%.4g}}") for column, label in layer.hover.items()]
            formatters: Any = {f"@{column}": "printf" for column in layer.hover}
            self.figure.add_tools(
                models.HoverTool(
                    renderers=[renderer], tooltips=tooltips, formatters=formatters, visible=False
                )
            )
        return renderer, layer

    def _update(self, layer: Layer) -> None:
        renderer, old = self._drawn[layer.name]
        self._drawn[layer.name] = renderer, layer
        if layer is old:
            return
        if _look(layer) != _look(old):
            renderer.glyph.update(**_look(layer))
        if any(values.tobytes() != old.data[name].tobytes() for name, values in layer.data.items()):
            renderer.data_source.data = _sent(layer)

    def _frame(self, name: Literal["x", "y"], reset: bool, room: float) -> None:
        axis, ticks = getattr(self.chart, name), self.chart.ticks(name)
        (drawn,) = getattr(self.figure, f"{name}axis")
        drawn.axis_label = axis.label
        if name == "y" or not (self._leader and self._leader.chart.layers):
            shown: Range = getattr(self, name)
            shown.follow(self.chart.limits(name), log=axis.log, reset=reset, room=room)
        if self._scales.setdefault(name, (False, None)) == (axis.whole, ticks):
            return
        self._scales[name] = axis.whole, ticks
        if ticks is None:
            drawn.ticker.min_interval = int(axis.whole)
        else:
            drawn.update(ticker=sorted(ticks), major_label_overrides=dict(ticks))
        if axis.log:
            self.figure.update(**{f"{name}_scale": models.LogScale()}, min_border_left=72)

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


def _sent(layer: Layer) -> dict[str, Any]:
    return {name: inline(values) for name, values in layer.data.items()}


def _look(layer: Layer) -> dict[str, Any]:
    line = {"line_color": layer.colour, "line_width": layer.size, "line_alpha": layer.alpha}
    fill = {"fill_color": layer.colour, "fill_alpha": layer.alpha, "line_color": None}
    if layer.shape == "texts":
        return {
            "text_color": layer.colour,
            "text_font": {"value": theme.FONT},
            "text_font_size": f"{layer.size}px",
            "text_font_style": "bold" if layer.is_bold else "normal",
            "text_align": layer.style or "left",
        }
    if layer.shape == "points":
        return fill | {"size": layer.size, "marker": layer.style or "circle"}
    if layer.style == "hollow":
        return line | {"fill_color": None}
    if layer.is_filled:
        return fill
    return line | {"line_dash": layer.style or "solid", "line_join": "bevel"}
