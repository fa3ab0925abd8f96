"""Charts as HoloViews objects, which can be overlaid with * and laid out with +."""

from typing import Any

import holoviews as hv
import numpy as np

from ..content.chart import Chart, Layer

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
    options: dict[str, Any] = {"xlabel": x, "ylabel": y, "logx": chart.x.log, "logy": chart.y.log}
    for axis in ("x", "y"):
        options[f"{axis}lim"] = chart.limits(axis)
        if (ticks := chart.ticks(axis)) is not None:
            options |= {f"{axis}ticks": list(ticks.items())} if ticks else {f"{axis}axis": None}
    # HoloViews would take braces for fields of its own.
    heading = f"{title}\n{chart.caveat}".strip().replace("{", "{{").replace("}", "}}")
    return hv.Overlay([_element(layer, x, y) for layer in chart.shown]).opts(
        title=heading, frame_width=340, frame_height=220, legend_position="right", **options
    )


def _element(layer: Layer, x: str, y: str) -> Any:
    names = {"x": x, "y": y, "x0": x, "y0": y, "x1": f"{x}, end", "y1": f"{y}, end", "text": "text"}
    dimensions = [names[column] for column in names if column in layer.data]
    data: Any = tuple(layer.columns)
    if layer.shape == "area":
        data = [np.column_stack(part) for part in layer.outlines]
    keys = 1 if layer.shape in ("line", "points") else 2 if layer.shape == "texts" else 4
    element = _ELEMENTS[layer.shape](
        data, dimensions[:keys], dimensions[keys:], label=layer.label or layer.name
    )
    return element.opts(show_legend=bool(layer.label), **_look(layer))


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
