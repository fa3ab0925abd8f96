"""What a figure shows: axes, layers and a caveat, in display units. The renderers draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spa_core.arrays import Floats

from . import theme

Limits = tuple[float, float]
COLUMNS = {
    "line": ("x", "y"),
    "points": ("x", "y"),
    "area": ("x", "y"),
    "texts": ("x", "y", "text"),
    "segments": ("x0", "y0", "x1", "y1"),
    "boxes": ("x0", "y0", "x1", "y1"),
    "uprights": ("x",),
    "levels": ("y",),
    "x_strips": ("x0", "x1"),
    "y_strips": ("y0", "y1"),
}
"""By shape of layer. A line or an area breaks at a NaN."""
# Where a band is this many times its usual width, it may run off the figure.
_FLARE = 3.0
_TEXT_SIZE = 11


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    """Unique within its chart."""
    shape: str
    colour: str
    data: Mapping[str, NDArray[Any]]
    key: str | bool = False
    """Its words in the legend; True for its name."""
    size: float = 2.0
    """The width of a line, or the size of a marker or a text, in pixels."""
    alpha: float = 1.0
    style: Literal["", "dashed", "dotted", "triangle", "diamond", "hollow", "center", "right"] = ""
    hover: Mapping[str, str] = field(default_factory=dict)
    """Columns of `data` to show under the pointer, with their labels."""
    lively: bool = False
    """The page paints it on a second canvas, over the others, so that it can change alone."""

    @property
    def label(self) -> str:
        return self.name if self.key is True else self.key or ""

    @property
    def columns(self) -> list[NDArray[Any]]:
        return [self.data[name] for name in COLUMNS[self.shape]]

    @property
    def is_empty(self) -> bool:
        return not all(np.isfinite(c).any() for c in self.columns if c.dtype.kind == "f")

    @property
    def is_filled(self) -> bool:
        return self.shape in ("area", "boxes", "x_strips", "y_strips") and self.style != "hollow"

    @property
    def is_bold(self) -> bool:
        return self.size > _TEXT_SIZE

    @property
    def outlines(self) -> list[tuple[Floats, Floats]]:
        """The x and the y of each piece of an area."""
        x, y = self.columns
        return [(x[a:b], y[a:b]) for a, b in _runs(np.isfinite(x))]

    def but(self, **changes: Any) -> "Layer":
        return replace(self, **changes)

    def hovering(self, **columns: tuple[str, ArrayLike]) -> "Layer":
        """With more columns, each given as a label and its values, to show under the pointer."""
        data = {name: np.asarray(values, float) for name, (_, values) in columns.items()}
        labels = {name: label for name, (label, _) in columns.items()}
        return replace(self, data={**data, **self.data}, hover=labels)


def layer(name: str, shape: str, colour: str, *columns: ArrayLike, **look: Any) -> Layer:
    """`columns` are in the order of `COLUMNS`. A single number stands for a whole column."""
    arrays = np.broadcast_arrays(*map(np.atleast_1d, columns))
    data = {
        column: np.array(values, str if column == "text" else float)
        for column, values in zip(COLUMNS[shape], arrays, strict=True)
    }
    usual: dict[str, dict[str, Any]] = {
        "points": {"size": 5},
        "texts": {"size": _TEXT_SIZE},
        "area": {"alpha": theme.BAND_ALPHA},
    }
    shade = {"alpha": theme.SHADE_ALPHA} if shape.endswith("strips") else {}
    return Layer(name, shape, colour, data, **{**usual.get(shape, shade), **look})


def lively(*layers: Layer) -> list[Layer]:
    return [each.but(lively=True) for each in layers]


def band(name: str, colour: str, x: Floats, low: ArrayLike, high: ArrayLike, **look: Any) -> Layer:
    """The area between two curves. It breaks where either is not finite."""
    x, low, high = np.broadcast_arrays(x, low, high)
    outlines = [
        (np.r_[x[a:b], x[a:b][::-1]], np.r_[low[a:b], high[a:b][::-1]])
        for a, b in _runs(np.isfinite(low) & np.isfinite(high))
    ]
    return layer(name, "area", colour, *joined(outlines), **look)


def _runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def joined(curves: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The x and the y of several curves, parted by NaN."""
    x, y = (
        np.concatenate([[], *(part for curve in curves for part in (curve[axis], [np.nan]))])[:-1]
        for axis in (0, 1)
    )
    return x, y


def steps(edges: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """The outline of a histogram."""
    return np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0]


def estimates(colour: str, x: Floats, value: Floats, low: Floats, high: Floats) -> list[Layer]:
    """Points with their limits, and a triangle where there is only a lower bound."""
    known = np.isfinite(value)
    bounded = ~known & (low > 0)
    return [
        layer("limits", "segments", colour, x[known], low[known], x[known], high[known], size=1),
        layer("values", "points", colour, x, value),
        layer("bounds", "points", colour, x[bounded], low[bounded], size=8, style="triangle").but(
            key="bound only"
        ),
    ]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: Limits | None = None
    """By default, whatever the layers reach."""
    log: bool = False
    whole: bool = False
    """Whether only whole numbers get a tick."""
    ticks: Mapping[float, str] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """Without layers, `caveat` says why there is nothing to show."""

    x: Axis = Axis()
    y: Axis = Axis()
    layers: Sequence[Layer] = ()
    """From the back to the front."""
    caveat: str = ""

    def __getitem__(self, name: str) -> Layer:
        return {layer.name: layer for layer in self.layers}[name]

    @property
    def shown(self) -> list[Layer]:
        return [layer for layer in self.layers if not layer.is_empty]

    def limits(self, axis: Literal["x", "y"]) -> Limits:
        described: Axis = getattr(self, axis)
        if described.limits:
            return described.limits
        values = [
            layer.data[name]
            for layer in self.layers
            for name in COLUMNS[layer.shape]
            if name.startswith(axis)
        ]
        return span(*(part[part > 0] if described.log else part for part in values))

    def ticks(self, axis: Literal["x", "y"]) -> Mapping[float, str] | None:
        """None leaves them to the renderer, whose own crowd together on a short log axis."""
        if not getattr(self, axis).log:
            return getattr(self, axis).ticks
        low, high = self.limits(axis)
        factors = (1, 2, 5) if high < 40 * low else (1, 3) if high < 400 * low else (1,)
        powers = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
        ticks = np.outer(10 ** powers[:: 1 + powers.size // 8], factors).ravel()
        return {float(tick): f"{tick:g}" for tick in ticks}


def span(*arrays: ArrayLike) -> Limits:
    """The range of all finite values, never empty."""
    values = np.concatenate([[], *map(np.ravel, arrays)])
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    slack = 0.0 if high > low else abs(low) / 10 or 1.0
    return low - slack, high + slack


def without_flares(low: Floats, high: Floats) -> Floats:
    """The limits of a band, for an axis: one loose end must not flatten all the rest."""
    width = high - low
    known = np.isfinite(width)
    usual = width <= _FLARE * np.median(width[known]) if known.any() else known
    return np.r_[low[usual], high[usual]]
