"""The plain form in which plot data travels, and helpers that shape it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spa_core.arrays import Floats, Ints

Table = dict[str, NDArray[Any]]
Limits = tuple[float, float]

MAX_POINTS = 2000
_BLOCK = 128
_LONG = 4 * _BLOCK * MAX_POINTS


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """The numbers behind one or more figures."""

    tables: dict[str, Table] = field(default_factory=dict)
    limits: dict[str, Limits] = field(default_factory=dict)
    """By quantity: the range that an axis should show."""
    remarks: dict[str, str] = field(default_factory=dict)
    """By figure: what its reader must know, such as why it is empty."""

    def __or__(self, other: "Drawing") -> "Drawing":
        return Drawing(
            tables=self.tables | other.tables,
            limits=self.limits | other.limits,
            remarks=self.remarks | other.remarks,
        )


def decimate(values: Floats, start: int = 0, stop: int | None = None) -> Ints:
    """Indices, in order, of about `MAX_POINTS` samples that keep every peak and trough."""
    part = values[start:stop]
    if part.size <= MAX_POINTS:
        return np.arange(start, start + part.size)
    return start + _extremes(part, -(-2 * part.size // MAX_POINTS))


class Decimator:
    """`decimate` for a series that is zoomed again and again: a long one is scanned only once."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._peaks = _extremes(values, _BLOCK) if values.size > _LONG else np.empty(0, int)

    def __call__(self, start: int, stop: int) -> Ints:
        stop = min(stop, self._values.size)
        if stop - start <= _LONG:
            return decimate(self._values, start, stop)
        # A block that an end cuts through may have its extremes outside.
        first, last = start + -start % _BLOCK, stop - stop % _BLOCK
        whole = self._peaks[slice(*np.searchsorted(self._peaks, [first, last]))]
        candidates = np.r_[start : first + 1, whole, last - 1 : stop]
        return np.unique(candidates[decimate(self._values[candidates])])


def _extremes(values: Floats, width: int) -> Ints:
    """Of each block of `width` values; and both ends."""
    whole = values.size // width * width
    blocks, rest = values[:whole].reshape(-1, width), values[whole:]
    offsets = np.arange(0, whole, width)
    kept = [offsets + blocks.argmin(axis=1), offsets + blocks.argmax(axis=1), [0, values.size - 1]]
    if rest.size:
        kept.append([whole + rest.argmin(), whole + rest.argmax()])
    return np.unique(np.concatenate(kept))


def visible(x: Floats, zoom: Limits | None) -> tuple[int, int]:
    """The run of samples that covers `zoom`, with one more at each end. `x` need not be sorted."""
    if zoom is None:
        return 0, x.size
    inside = (x >= zoom[0]) & (x <= zoom[1])
    if not inside.any():
        return 0, x.size
    return max(int(inside.argmax()) - 1, 0), min(x.size - int(inside[::-1].argmax()) + 1, x.size)


def outline(x: Floats, low: Floats, high: Floats) -> Table:
    """The polygon between two curves. Where either is not finite it breaks, with a NaN."""
    known = np.isfinite(low) & np.isfinite(high)
    runs = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
    xs, ys = [np.empty(0)], [np.empty(0)]
    for start, stop in runs:
        xs.append(np.r_[x[start:stop], x[start:stop][::-1], np.nan])
        ys.append(np.r_[low[start:stop], high[start:stop][::-1], np.nan])
    return {"x": np.concatenate(xs)[:-1], "y": np.concatenate(ys)[:-1]}


def span(*arrays: ArrayLike) -> Limits:
    """The range of all finite values, never empty."""
    values = np.concatenate([np.ravel(array) for array in arrays])
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    slack = 0.0 if high > low else abs(low) / 10 or 1.0
    return low - slack, high + slack
