"""A figure with two logarithmic axes."""

import math
from typing import Any

from bokeh import models

from ..plots.tables import Limits
from .plot import Axis, Plot, Sources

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
    def __init__(self, sources: Sources, name: str) -> None:
        super().__init__(sources, name)
        self.x, self.y = axes = _LogAxis(self.x.range), _LogAxis(self.y.range)
        self.figure.update(x_scale=models.LogScale(), y_scale=models.LogScale())
        plain = models.CustomJSTickFormatter(
            code="return tick < 1e-4 ? tick.toExponential(0) : String(+tick.toPrecision(3))"
        )
        for drawn, axis in zip(self.figure.axis, axes, strict=True):
            drawn.update(ticker=axis.ticker, formatter=plain)
