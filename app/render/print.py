"""Matplotlib in a journal's style, drawn from the tables of `plots`."""

import io
import textwrap
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..content import theme
from ..content.tables import Drawing, Limits
from ..project.safe_text import printable
from ..project.saved import VERSION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf", "png")
ONE_COLUMN, TWO_COLUMNS = 85.0, 178.0
_MM_PER_INCH = 25.4
_LONGEST_KEY = 22
_INK = "#222222"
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
    draw: Callable[["Figure"], None], size: Limits, formats: Iterable[str], description: str = ""
) -> dict[str, bytes]:
    """The figure in each format. `size` is in mm. The same figure gives the same bytes."""
    from matplotlib import style
    from matplotlib.figure import Figure

    creator, description = f"SPA Lab {VERSION}", printable(description)
    metadata: dict[str, dict[str, Any]] = {
        "svg": {"Creator": creator, "Description": description, "Date": None},
        "pdf": {"Creator": creator, "Subject": description, "CreationDate": None},
        "png": {"Software": creator, "Description": description},
    }
    files = {}
    with _drawing, style.context(["default", _STYLE]):
        inches = (size[0] / _MM_PER_INCH, size[1] / _MM_PER_INCH)
        figure = Figure(figsize=inches, layout="constrained")
        draw(figure)
        for kind in formats:
            stream = io.BytesIO()
            figure.savefig(stream, format=kind, metadata=metadata[kind])
            files[kind] = stream.getvalue()
    return files


class Canvas:
    """One pair of axes. Its methods add layers; one with nothing to show leaves no legend entry."""

    def __init__(self, axes: "Axes", drawing: Drawing) -> None:
        self.axes, self.drawing = axes, drawing

    def columns(self, table: str, *names: str) -> list[Any]:
        """Empty if the table is missing or its last column holds no number."""
        found = self.drawing.tables.get(table)
        if not (found and np.isfinite(found[names[-1]]).any()):
            return []
        return [found[name] for name in names]

    def line(
        self, table: str, x: str, y: str, colour: str, width: float = 1.2, **look: Any
    ) -> None:
        if data := self.columns(table, x, y):
            self.axes.plot(*data, color=colour, linewidth=width, **look)

    def points(self, table: str, x: str, y: str, colour: str, size: float = 3, **look: Any) -> None:
        look = {"marker": "o", "markersize": size, "markeredgewidth": 0, **look}
        self.line(table, x, y, colour, linestyle="none", **look)

    def band(self, table: str, colour: str, alpha: float = theme.BAND_ALPHA, **look: Any) -> None:
        if data := self.columns(table, "x", "y"):
            outline = np.column_stack(data)
            for part in np.split(outline, np.flatnonzero(np.isnan(outline[:, 0]))):
                x, y = part[np.isfinite(part[:, 0])].T
                self.axes.fill(x, y, color=colour, alpha=alpha, linewidth=0, **look)

    def whiskers(self, table: str, x: str, low: str, high: str, colour: str, **look: Any) -> None:
        if data := self.columns(table, x, low, high):
            x_values, lows, highs = data
            look = {"linewidth": 0.6, **look}
            self.axes.vlines(x_values, lows, highs, color=colour, **look)

    def strips(
        self, table: str, start: str, end: str, colour: str, alpha: float, **look: Any
    ) -> None:
        for ends in zip(*self.columns(table, start, end), strict=True):
            self.axes.axvspan(*ends, color=colour, alpha=alpha, linewidth=0, zorder=0, **look)

    def uprights(self, table: str, x: str, colour: str, width: float = 1, **look: Any) -> None:
        for (value,) in zip(*self.columns(table, x), strict=True):
            self.axes.axvline(value, color=colour, linewidth=width, **look)

    def levels(self, table: str, y: str, colour: str, **look: Any) -> None:
        for (value,) in zip(*self.columns(table, y), strict=True):
            self.axes.axhline(value, color=colour, linewidth=0.8, zorder=1, **look)

    def boxes(self, table: str, colour: Any, **look: Any) -> None:
        if data := self.columns(table, "left", "right", "bottom", "top"):
            left, right, bottom, top = data
            self.axes.bar(
                left, top - bottom, right - left, bottom, align="edge", color=colour, **look
            )

    def key(self, label: str, colour: str, **look: Any) -> None:
        """A legend entry for a layer that cannot give its own."""
        self.axes.plot([], [], color=colour, label=label, **look)

    def texts(self, table: str, x: str, y: str, offset: Limits = (0, 2), **look: Any) -> None:
        if data := self.columns(table, x, y):
            look = {"fontsize": 7, "color": _INK, "textcoords": "offset points", **look}
            for *place, text in zip(*data, self.drawing.tables[table]["label"], strict=True):
                self.axes.annotate(printable(text), (place[0], place[1]), offset, **look)

    def frame(
        self,
        x: str,
        y: str,
        x_limits: Limits | None = None,
        y_limits: Limits | None = None,
        remark: str = "",
    ) -> None:
        """Label the axes, and put the legend and any caveat above them, clear of the data."""
        axes = self.axes
        axes.set(xlabel=printable(x), ylabel=printable(y))
        for limits, apply in ((x_limits, axes.set_xlim), (y_limits, axes.set_ylim)):
            if limits:
                margin = 0.03 * (limits[1] - limits[0])
                apply(limits[0] - margin * (limits[0] != 0), limits[1] + margin)
        handles, labels = axes.get_legend_handles_labels()
        keys = dict(zip(labels, handles, strict=True))
        if not (keys or remark):
            return
        longest = min(max(map(len, keys), default=0), _LONGEST_KEY)
        wide = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi > 4
        axes.legend(
            list(keys.values()),
            [_shortened(printable(label)) for label in keys],
            title=textwrap.fill(printable(remark), 110 if wide else 52) or None,
            title_fontproperties={"style": "italic", "size": 7},
            alignment="left",
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=max(min((100 if wide else 52) // (longest + 4), 6), 1),
            labelspacing=0.2,
        )


def _shortened(label: str) -> str:
    """Names of groups tend to differ at their ends."""
    return label.strip() if len(label) <= _LONGEST_KEY else "…" + label[1 - _LONGEST_KEY :]
