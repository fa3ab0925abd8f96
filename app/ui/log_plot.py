"""A figure with two logarithmic axes."""

from typing import Any

from bokeh import models

from ..plots.tables import Limits
from .plot import Axis, Plot, Sources

_MARGIN = 1.15


class _LogAxis(Axis):
    def __init__(self, shown: Any) -> None:
        self.range = shown
        shown.update(start=1, end=10, reset_start=1, reset_end=10)

    def follow(self, limits: Limits, *, reset: bool = False) -> None:
        low, high = limits[0] / _MARGIN, limits[1] * _MARGIN
        if reset or not self.zoom:
            self.range.update(start=low, end=high)
        self.range.update(reset_start=low, reset_end=high)


class LogPlot(Plot):
    def __init__(self, sources: Sources, name: str) -> None:
        super().__init__(sources, name)
        self.x, self.y = _LogAxis(self.x.range), _LogAxis(self.y.range)
        self.figure.update(x_scale=models.LogScale(), y_scale=models.LogScale())
        plain = models.CustomJSTickFormatter(
            code="return tick < 0.001 ? tick.toExponential(0) : String(+tick.toPrecision(3))"
        )
        for axis, grid in zip(self.figure.axis, self.figure.grid, strict=True):
            axis.update(ticker=models.LogTicker(desired_num_ticks=4), formatter=plain)
            grid.ticker = axis.ticker
