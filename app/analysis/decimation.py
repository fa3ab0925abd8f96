"""Choosing the few samples of a long series that keep its look."""

import numpy as np

from spa_core.arrays import Floats, Ints

MAX_POINTS = 2000
_BLOCK = 128
_LONG = 4 * _BLOCK * MAX_POINTS


def decimate(
    values: Floats, start: int = 0, stop: int | None = None, *, points: int = MAX_POINTS
) -> Ints:
    """Indices, in order, of about `points` samples that keep every peak and trough."""
    part = values[start:stop]
    if part.size <= points:
        return np.arange(start, start + part.size)
    return start + _extremes(part, -(-2 * part.size // points))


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


def visible(x: Floats, zoom: tuple[float, float] | None) -> tuple[int, int]:
    """The run of samples that covers `zoom`, with one more at each end. `x` need not be sorted."""
    if zoom is None:
        return 0, x.size
    inside = (x >= zoom[0]) & (x <= zoom[1])
    if not inside.any():
        return 0, x.size
    return max(int(inside.argmax()) - 1, 0), min(x.size - int(inside[::-1].argmax()) + 1, x.size)
