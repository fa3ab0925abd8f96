"""Charts in Matplotlib, in a journal's style."""

import io
import textwrap
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..content import theme
from ..content.chart import Chart, Layer
from ..content.figure import Plate
from ..project.safe_text import printable
from ..project.saved import VERSION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf", "png")
_MM_PER_INCH = 25.4
_LONGEST_KEY = 22
_LETTERS_PER_INCH = 20
_POINTS_PER_PIXEL = 0.5
_LETTER: Any = {"fontsize": 10, "weight": "bold"}
_MARKERS = {"": "o", "triangle": "^", "diamond": "D"}
_ACROSS = {"uprights": "axvline", "levels": "axhline", "x_strips": "axvspan", "y_strips": "axhspan"}
_STYLE: Any = {
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "font.size": 8,
    "text.parse_math": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "axes.titlesize": 7,
    "axes.titlelocation": "right",
    "axes.titlepad": 3,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 0.9,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.3,
    "savefig.dpi": 600,
    # Text stays text, which journals ask for and authors can edit.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "spa-lab",
}
# Matplotlib's style and font cache are one for all threads.
_drawing = threading.Lock()


def render(
    charts: Sequence[Chart], plate: Plate, formats: Iterable[str], description: str = ""
) -> dict[str, bytes]:
    """The plate in each format. The same charts give the same bytes."""
    from matplotlib import style

    creator, description = f"SPA Lab {VERSION}", printable(description)
    metadata: dict[str, dict[str, Any]] = {
        "svg": {"Creator": creator, "Description": description, "Date": None},
        "pdf": {"Creator": creator, "Subject": description, "CreationDate": None},
        "png": {"Software": creator, "Description": description},
    }
    files = {}
    with _drawing, style.context(["default", _STYLE]):
        figure = to_matplotlib(charts, plate)
        for kind in formats:
            stream = io.BytesIO()
            quick: Any = {"pil_kwargs": {"compress_level": 1}} if kind == "png" else {}
            figure.savefig(stream, format=kind, metadata=metadata[kind], **quick)
            files[kind] = stream.getvalue()
    return files


def to_matplotlib(charts: Sequence[Chart], plate: Plate) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    width, height = (side / _MM_PER_INCH for side in plate.size)
    figure = Figure(figsize=(width, height), dpi=_STYLE["savefig.dpi"])
    grid = figure.subplot_mosaic(plate.mosaic, height_ratios=plate.heights)
    for (letter, axes), chart in zip(sorted(grid.items()), charts, strict=True):
        for order, layer in enumerate(chart.shown):
            _draw(axes, layer, order)
        _frame(axes, chart)
        _legend(axes, chart.caveat)
        if len(charts) > 1:
            axes.annotate(letter, (0, 1), (-30, 6), "axes fraction", "offset points", **_LETTER)
    # A figure that kept its engine would be laid out again, and drawn twice, for each format.
    ConstrainedLayoutEngine().execute(figure)
    return figure


def _draw(axes: "Axes", layer: Layer, order: int) -> None:
    # The space keeps Matplotlib from hiding a name that begins with an underscore.
    label = layer.label and f" {layer.label}"
    look: Any = {"color": layer.colour, "alpha": layer.alpha, "label": label, "zorder": order}
    size, columns = _POINTS_PER_PIXEL * layer.size, layer.columns
    if layer.is_filled:
        look["linewidth"] = 0
    elif layer.style == "hollow":
        look |= {"fill": False, "linewidth": size, "edgecolor": layer.colour}
    elif layer.shape not in ("points", "texts"):
        look |= {"linewidth": size, "linestyle": layer.style or "solid"}
    match layer.shape:
        case "line":
            axes.plot(*columns, **look)
        case "points":
            axes.plot(*columns, _MARKERS[layer.style], ms=1.2 * size, mew=0, **look)
        case "area":
            axes.fill(*(values for outline in layer.outlines for values in outline), **look)
        case "segments":
            x0, y0, x1, y1 = columns
            axes.plot(np.c_[x0, x1, np.nan * x0].ravel(), np.c_[y0, y1, y0].ravel(), **look)
        case "boxes":
            x0, y0, x1, y1 = columns
            axes.bar(x0, y1 - y0, x1 - x0, y0, align="edge", **look)
        case "texts":
            look |= {"fontsize": 1.25 * size, "weight": "bold" if layer.is_bold else "normal"}
            for x, y, text in zip(*columns, strict=True):
                axes.text(x, y, printable(text), ha=layer.style or "left", va="bottom", **look)
        case across:
            for place in zip(*columns, strict=True):
                getattr(axes, _ACROSS[across])(*place, **look)


def _frame(axes: "Axes", chart: Chart) -> None:
    for name in ("x", "y"):
        described, (low, high) = getattr(chart, name), chart.limits(name)
        if described.log:
            axes.set(**{f"{name}scale": "log"})
            limits = low / 1.15, high * 1.15
        else:
            limits = low - 0.03 * (high - low) * (low != 0), high + 0.03 * (high - low)
        axis = getattr(axes, f"{name}axis")
        if (ticks := chart.ticks(name)) is not None:
            axis.set_ticks(list(ticks), list(ticks.values()))
            axis.set_ticks([], minor=True)
        elif described.whole:
            axes.locator_params(axis=name, integer=True)
        axes.set(**{f"{name}label": printable(described.label), f"{name}lim": limits})
    if not chart.layers:
        axes.set_axis_off()
    # On the page one can zoom out to a stray point; in print it has to leave a trace.
    low, high = axes.get_ylim()
    for x, y in (layer.columns for layer in chart.shown if layer.shape == "points"):
        if (off := (y < low) | (y > high)).any():
            look: Any = {"color": theme.REFERENCE, "ms": 3, "clip_on": False, "label": "off scale"}
            axes.plot(x[off], y[off].clip(low, high), "x", **look)


def _legend(axes: "Axes", caveat: str) -> None:
    """With any caveat, above the axes and clear of the data."""
    handles, labels = axes.get_legend_handles_labels()
    keys = dict(zip(labels, handles, strict=True))
    if not (keys or caveat):
        return
    longest = min(max(map(len, keys), default=0), _LONGEST_KEY)
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    letters = int(_LETTERS_PER_INCH * inches)
    axes.legend(
        list(keys.values()),
        [_shortened(printable(label).strip()) for label in keys],
        title=textwrap.fill(printable(caveat), letters) or None,
        title_fontproperties={"style": "italic", "size": 7},
        alignment="left",
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=max(min(letters // (longest + 4), 6), 1),
        labelspacing=0.2,
    )


def _shortened(label: str) -> str:
    """Names of groups tend to differ at their ends."""
    return label if len(label) <= _LONGEST_KEY else "…" + label[1 - _LONGEST_KEY :]
