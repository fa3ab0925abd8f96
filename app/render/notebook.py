"""Charts as HoloViews objects, which can be overlaid with * and laid out with +."""

import textwrap
from functools import partial
from typing import Any, Literal

import holoviews as hv
import numpy as np
from bokeh.models.annotations import Title

from ..content.chart import Chart, Layer

_CAVEAT_LETTERS = 60
_ELEMENTS = {
    "line": hv.Curve,
    "points": hv.Scatter,
    "area": hv.Polygons,
    "texts": hv.Labels,
    "segments": hv.Segments,
    "boxes": hv.Rectangles,
    "uprights": hv.VLines,
    "levels": hv.HLines,
    "x_strips": hv.VSpans,
    "y_strips": hv.HSpans,
}


def to_holoviews(chart: Chart, title: str) -> hv.Overlay:
    """One element for each layer, labelled with the layer's name or its words in the legend."""
    x, y = chart.x.label, chart.y.label or " "
    # An overlay's own options are lost under *, so each element carries all but the limits.
    options: dict[str, Any] = {
        # HoloViews would take braces for fields of its own.
        "title": title.replace("{", "{{").replace("}", "}}"),
        "hooks": [partial(_add_caveat, textwrap.fill(chart.caveat, _CAVEAT_LETTERS)), _move_legend],
        "frame_width": 340,
        "frame_height": 220,
        "axiswise": True,
    }
    labels: dict[Literal["x", "y"], str] = {"x": x, "y": y}
    for axis, label in labels.items():
        options |= {f"{axis}label": label, f"log{axis}": getattr(chart, axis).log}
        if (ticks := chart.ticks(axis)) is not None:
            options |= {f"{axis}ticks": list(ticks.items())} if ticks else {f"{axis}axis": None}
    elements = [_element(layer, x, y, options) for layer in chart.shown]
    # Unless each is axiswise, + lets the work along one figure's y set another's x.
    return hv.Overlay(elements).opts(xlim=chart.limits("x"), ylim=chart.limits("y"), axiswise=True)


def _add_caveat(caveat: str, plot: Any, element: Any) -> None:
    """Once each, so that figures that are laid over one another keep all of theirs."""
    if caveat and not plot.state.select(type=Title, text=caveat):
        look: Any = {"text_font_style": "italic", "text_font_size": "12px"}
        plot.state.add_layout(Title(text=caveat, **look), "below")


def _move_legend(plot: Any, element: Any) -> None:
    """Off the data. Only an overlay has an option for that."""
    for legend in plot.state.legend:
        plot.state.add_layout(legend, "right")


def _element(layer: Layer, x: str, y: str, options: dict[str, Any]) -> Any:
    names = {"x": x, "y": y, "x0": x, "y0": y, "x1": f"{x}, end", "y1": f"{y}, end", "text": "text"}
    dimensions = [names[column] for column in names if column in layer.data]
    data: Any = tuple(layer.columns)
    if layer.shape == "area":
        data = [np.column_stack(part) for part in layer.outlines]
    keys = 1 if layer.shape in ("line", "points") else 2 if layer.shape == "texts" else 4
    element = _ELEMENTS[layer.shape](
        data, dimensions[:keys], dimensions[keys:], label=layer.label or layer.name
    )
    own = {"show_legend": bool(layer.label), **_look(layer)}
    return element.opts(**options, **own)


def _look(layer: Layer) -> dict[str, Any]:
    if layer.shape == "texts":
        return {
            "text_color": layer.colour,
            "text_font_size": f"{layer.size}px",
            "text_align": layer.style or "left",
            "text_baseline": "bottom",
        }
    look: dict[str, Any] = {"color": layer.colour, "alpha": layer.alpha}
    if layer.shape == "points":
        return look | {"size": layer.size, "marker": layer.style or "circle"}
    if layer.style == "hollow":
        return {"fill_alpha": 0, "line_color": layer.colour, "line_width": layer.size}
    if layer.is_filled:
        return look | {"line_alpha": 0}
    return look | {"line_width": layer.size, "line_dash": layer.style or "solid"}
