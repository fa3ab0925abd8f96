"""A figure with logarithmic axes."""

import math
from typing import Any

from bokeh import models

from ..content.tables import Limits
from .live import Axis, Plot, Sources

_MARGIN = 1.15


class _LogAxis(Axis):
    """Bokeh's own ticks turn linear over less than two decades, and crowd at one end."""

    def __init__(self, shown: Any) -> None:
        self.range, self.ticker = shown, models.FixedTicker(ticks=[1, 10])
        shown.update(start=1, end=10, reset_start=1, reset_end=10)

    def follow(self, limits: Limits, *, reset: bool = False) -> None:
        low, high = limits[0] / _MARGIN, limits[1] * _MARGIN
        if reset or not self.zoom:
            self.range.update(start=low, end=high)
        self.range.update(reset_start=low, reset_end=high)
        steps = (1, 2, 5) if high < 40 * low else (1, 3) if high < 400 * low else (1,)
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        powers = powers[:: 1 + len(powers) // 8]
        self.ticker.ticks = [step * 10.0**power for power in powers for step in steps]


class LogPlot(Plot):
    def __init__(
        self, sources: Sources, name: str, *, log_y: bool = True, like: "LogPlot | None" = None
    ) -> None:
        """`like` is a figure whose x axis this one shares."""
        super().__init__(sources, name, x=like.x if like else None)
        self.x = like.x if like else _LogAxis(self.x.range)
        self.figure.x_scale = models.LogScale()
        if log_y:
            self.y, self.figure.y_scale = _LogAxis(self.y.range), models.LogScale()
        plain = models.CustomJSTickFormatter(
            code="return tick < 1e-4 ? tick.toExponential(0) : String(+tick.toPrecision(3))"
        )
        for drawn, axis in zip(self.figure.axis, (self.x, self.y), strict=True):
            if isinstance(axis, _LogAxis):
                drawn.update(ticker=axis.ticker, formatter=plain)
