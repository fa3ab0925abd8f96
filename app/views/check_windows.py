"""The rejection map, and the diagnostics of the window that was clicked."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np
from bokeh import models
from bokeh.transform import linear_cmap

from spa_core import MapRow, rejection_map
from spa_core.checks import map_counts

from ..analysis.analysis import Analysis, Result
from ..content import check_windows as plots
from ..content import model as model_plots
from ..content import theme
from ..content.notes import Note
from ..content.tables import Drawing, Limits, span
from ..project.units import Units
from ..render.live import Plot
from ..render.log_plot import LogPlot
from ..session.state import State
from ..session.stream import Stream
from ..ui.board import Card
from ..ui.widgets import button, row
from .check_captions import WINDOW_CAPTIONS
from .check_section import Content, Section

_GRID = """
    "switch verdict verdict verdict" max-content
    "map map residuals histogram" minmax(130px, 1fr)
    "map map correlation pairs" minmax(130px, 1fr)
    "q q spectrum spectrum" minmax(130px, 1.1fr)
    "stepper stepper spectrum spectrum" 30px
    / 20em minmax(0, 0.5fr) minmax(0, 1fr) minmax(0, 1fr)
"""
_QUAD = "left=left right=right bottom=bottom top=top"


class WindowsSection(Section):
    title = "Windows"
    watches = ("analysis", "display", "window_at")
    optional_keys: ClassVar = {
        "transition": "transitions",
        "thermal": "thermal",
        "instrument": "instrument",
        "without the filter": "unfiltered",
    }

    def __init__(self, state: State) -> None:
        super().__init__(state, "check")
        self._rows = Stream[MapRow](state.lane(), self.refresh)
        self._time: Limits | None = None
        self._cells = lru_cache(1)(plots.map_cells)
        self._diagnostics = lru_cache(1)(plots.window_diagnostics)
        names = ("map", "residuals", "histogram", "correlation", "pairs")
        self._plots = figures = {name: Plot(self.sources, f"check_{name}") for name in names}
        figures["q"] = Plot(self.sources, "check_q", x=figures["map"].x)
        figures["spectrum"] = LogPlot(self.sources, "check_spectrum")
        self._add_map(figures["map"], figures["q"])
        self._add_diagnostics(figures)
        figures["map"].on_click(self._pick_cell)
        figures["q"].on_click(lambda x, y: self._pick_window(x))
        back, self._name, forward = (
            button(label, help, action, margin=(0, 2), variant="text", **params)
            for label, help, action, params in (
                ("‹ Previous", "The window before", partial(self._step, -1), {}),
                (
                    "Window",
                    "Go to the window that fits worst",
                    self._pick_worst,
                    {"sizing_mode": "stretch_width"},
                ),
                ("Next ›", "The window after", partial(self._step, 1), {}),
            )
        )
        cards = {area: WINDOW_CAPTIONS[area](plot.pane) for area, plot in figures.items()}
        self.build(_GRID, cards | {"stepper": Card(row(back, self._name, forward))})

    @staticmethod
    def _add_map(overview: Plot, q: Plot) -> None:
        cells = overview.layer(models.Quad, "cells", f"{_QUAD} fill_color=shade", line_color=None)
        cells.glyph.fill_color = linear_cmap(
            "shade", plots.P_COLOURS, -0.5, len(plots.P_COLOURS) - 0.5
        )
        overview.hover(cells, windows="M", statistic="Q", p_value="p")
        outlined = {"line_color": theme.MODEL, "fill_color": theme.MODEL}
        overview.layer(models.Quad, "in_use", _QUAD, fill_alpha=0, line_width=1.5, **outlined)
        overview.layer(models.Quad, "chosen", _QUAD, fill_alpha=0, line_width=3.5, **outlined)
        overview.figure.yaxis.ticker = models.BasicTicker(min_interval=1)
        overview.figure.grid.visible = False
        q.strips("chosen", "left", "right", theme.MODEL)
        for plot in (overview, q):
            plot.uprights("transitions", "extension", theme.TRANSITION)
        q.line("q_lines", "extension", "five", theme.MEASURED, 1.5, line_dash="dashed")
        q.line("q_lines", "extension", "one", theme.REJECTED, 1.5)
        dots = q.points("q", "extension", "statistic", theme.MODEL, 6)
        q.points("q", "extension", "rejected", theme.REJECTED, 9, marker="diamond")
        q.hover(dots, statistic="Q", p_value="p")

    @staticmethod
    def _add_diagnostics(figures: dict[str, Plot]) -> None:
        shade = {"fill_color": theme.MODEL, "fill_alpha": theme.BAND_ALPHA, "line_color": None}
        bars = {"fill_color": theme.MEASURED, "line_color": None}
        residuals, histogram = figures["residuals"], figures["histogram"]
        residuals.layer(models.HStrip, "residual_limits", "y0=low y1=high", **shade)
        residuals.line("residuals", "time", "residual", theme.MEASURED, 1)
        residuals.figure.xaxis.ticker = models.BasicTicker(desired_num_ticks=3)
        columns = "left=left right=right top=density"
        histogram.layer(models.Quad, "histogram", columns, bottom=0, fill_alpha=0.7, **bars)
        histogram.line("normal", "residual", "density", theme.MODEL)
        correlation = figures["correlation"]
        correlation.layer(models.HStrip, "correlation_limits", "y0=low y1=high", **shade)
        correlation.layer(models.VBar, "correlation", "x=lag top=correlation", width=0.6, **bars)
        correlation.figure.xaxis.ticker = models.BasicTicker(min_interval=1)
        figures["pairs"].points("pairs", "earlier", "later", theme.MEASURED, 3, fill_alpha=0.7)
        spectrum = figures["spectrum"]
        spectrum.band("spectrum_band", theme.MODEL)
        spectrum.line("unfiltered", "frequency", "power", theme.REFERENCE, 1.5, line_dash="dashed")
        spectrum.line("spectrum", "frequency", "model", theme.MODEL)
        for part, colour in (("thermal", theme.CHAIN), ("instrument", theme.TRANSITION)):
            spectrum.line(part, "frequency", "power", colour, line_dash="dashed")
        spectrum.points("spectrum", "frequency", "measured", theme.MEASURED, 6)

    def set_visible(self, visible: bool) -> None:
        self._rows.pause()
        super().set_visible(visible)

    def prepare(self, analysis: Analysis, result: Result, units: Units) -> Callable[[], Content]:
        settings, model = analysis.settings, result.model
        trace = analysis.trace or model.recording
        self._rows.follow(
            (analysis.selected, settings.noise, model.stride, settings.lag),
            lambda: rejection_map(
                trace, noise=settings.noise, stride=model.stride, lag=settings.lag
            ),
        )
        rows, done, problem = self._rows.items, self._rows.done, self._rows.problem
        low, high = model.extension_range
        wanted = self.state.window_at
        index = plots.window_near(
            model, wanted if wanted and low <= wanted <= high else None, result.test
        )

        def compute() -> Content:
            counts, count = map_counts(trace, model.stride), model.window_count
            if done and not problem and len(rows) == len(counts):
                verdict = plots.map_verdict(rows, result, settings.alpha, units)
            elif done:
                verdict = Note(text=problem or "The map could not be finished.", tone="warning")
            else:
                verdict = Note(text=f"Testing window counts: {len(rows)} of {len(counts)}…")
            left, right = units.length(np.array([[low], [high]]))
            in_use = {"left": left, "right": right}
            in_use |= {"bottom": np.array([count - 0.5]), "top": np.array([count + 0.5])}
            limits = {
                "extension": span(left, right),
                "windows": (counts[0] - 0.5, counts[-1] + 0.5),
            }
            drawing = Drawing(tables={"in_use": in_use}, limits=limits) | self._cells(rows, units)
            drawing |= model_plots.q_test(result, settings.alpha, units)
            drawing |= self._diagnostics(model, index, settings.lag, units)
            if count not in counts:
                drawing |= Drawing(remarks={"map": f"The M in use, {count}, is off this map."})
            return Content(
                verdict=verdict, drawing=drawing, chosen=index, analysis=analysis, units=units
            )

        return compute

    def draw(self, data: Content) -> None:
        super().draw(data)
        result = data.analysis and data.analysis.result
        self._name.label = plots.window_label(result, data.chosen) if result else "No window"

    def frame(self, units: Units, limits: dict[str, Limits], *, reset: bool) -> None:
        extension = units.length.axis("Extension")
        frequency = plots.frequency_unit(units).axis("Frequency")
        limits = limits | {"square": (0.0, 0.965)}
        for name, x, y, x_label, y_label in (
            ("map", "extension", "windows", extension, "Windows M"),
            ("q", "extension", "q", extension, "Q"),
            ("residuals", "time", "residual", units.time.axis("Time"), "Residual"),
            ("histogram", "residual", "density", "Residual", "Density"),
            ("correlation", "lag", "correlation", "Lag (samples)", "Correlation"),
            ("pairs", "square", "square", "Earlier residual’s quantile", "Later"),
            ("spectrum", "frequency", "power", frequency, plots.power_unit(units).axis("Power")),
        ):
            plot = self._plots[name]
            plot.label(x_label, y_label)
            # A zoom into one window's time would leave the next window's plot empty.
            moved = name == "residuals" and limits["time"] != self._time
            plot.x.follow(limits[x], reset=reset or moved)
            plot.y.follow(limits[y], reset=reset)
        self._time = limits["time"]

    def _pick_cell(self, x: float, y: float) -> None:
        analysis = self.shown.analysis
        if analysis and round(y) in (row.window_count for row in self._rows.items):
            self.state.set_settings(windows=round(y))
            self._pick_window(x)

    def _pick_window(self, x: float) -> None:
        if units := self.shown.units:
            self.state.window_at = units.length.to_engine(x)

    def _pick_worst(self) -> None:
        self.state.window_at = None

    def _step(self, direction: int) -> None:
        if (analysis := self.shown.analysis) and analysis.result:
            columns = analysis.result.model.columns
            middles = (columns["extension_low"] + columns["extension_high"]) / 2
            self.state.window_at = float(middles[(self.shown.chosen + direction) % middles.size])
