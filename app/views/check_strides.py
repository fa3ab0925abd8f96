"""σ² and Q against stride, and the memory that keeps a simulation's σ² the same at each."""

from collections.abc import Callable
from functools import lru_cache
from typing import ClassVar

from bokeh import models

import spa_core as spa

from ..analysis.analysis import Analysis, Result
from ..content import check_settings as plots
from ..content import theme
from ..content.check_memory import memory_curve, memory_labels
from ..content.tables import Limits
from ..project.units import Units
from ..render.live import Plot
from ..render.log_plot import LogPlot
from ..session.state import State
from ..ui.board import Card, Key
from ..ui.text import TextTable
from .check_section import Content, Section

_GRID = """
    "switch verdict verdict" max-content
    "diffusion diffusion q" minmax(160px, 1fr)
    "table table memory" 22.2em / 20em minmax(0, 1fr) minmax(0, 1.4fr)
"""


class StridesSection(Section):
    title = "Stride"
    optional_keys: ClassVar = {"model": "memory", "long-time, 95%": "memory"}

    def __init__(self, state: State) -> None:
        super().__init__(state, "strides")
        self._scan = lru_cache(1)(spa.scan_strides)
        self._table = TextTable(self._pick, header=plots.STRIDE_HEADER)
        self._diffusion = diffusion = Plot(self.sources, "strides_diffusion")
        self._q = q = Plot(self.sources, "strides_q", x=diffusion.x)
        for plot, column in ((diffusion, "diffusion"), (q, "statistic")):
            plot.uprights("in_use", "stride", theme.REFERENCE, 1, line_dash="dashed")
            plot.line("scan", "stride", column, theme.MODEL)
            plot.points("scan", "stride", column, theme.MODEL, 7)
            plot.figure.xaxis.ticker = models.BasicTicker(min_interval=1)
        diffusion.whiskers("scan", "stride", "low", "high", theme.MODEL)
        diffusion.points("scan", "stride", "bound", theme.REFERENCE, 10, marker="triangle")
        q.points("scan", "stride", "rejected", theme.REJECTED, 12, marker="diamond")
        self._memory = memory = LogPlot(self.sources, "strides_memory")
        memory.band("memory.limits", theme.REFERENCE)
        memory.line("memory.long", "time", "friction", theme.REFERENCE, 1.5, line_dash="dashed")
        memory.line("memory", "time", "friction", theme.MODEL)
        in_use = Key("in use", theme.REFERENCE, "dash")
        cards = {
            "diffusion": Card(
                diffusion.pane,
                "σ² against stride",
                "The mean σ² with its 95% limits when only every so many samples are used. It is "
                "the long-time σ², so the right model gives a level line, even for MD with inertia "
                "and memory. Triangles are lower bounds: the thinned samples are too far apart to "
                "resolve σ².",
                (
                    Key("σ², 95%", theme.MODEL),
                    Key("lower bound", theme.REFERENCE, "triangle"),
                    in_use,
                ),
            ),
            "q": Card(
                q.pane,
                "Q against stride",
                "The mean Q of the windows, at lag 1. Thinning leaves fewer samples to test, so a "
                "pass at a large stride proves little.",
                (Key("fails the test", theme.REJECTED, "diamond"), in_use),
            ),
            "memory": Card(
                memory.pane,
                "Friction's memory",
                "The friction that a motion meets, against that motion's time scale. Fast motion "
                "meets less, because the surroundings cannot keep up with it. The long-time "
                "friction is kT/σ², and sets the spread of the work. One pull gives the shape of "
                "the curve only roughly, and cannot show a memory as slow as the pull itself.",
                (
                    Key("model", theme.MODEL),
                    Key("long-time, 95%", theme.REFERENCE, "dash"),
                ),
            ),
            "table": Card(
                self._table,
                "Strides",
                "Strides go up to 20, as long as 100 samples remain; p is the Q-test's, for the "
                "whole selection. Click a row to use that stride.",
                scrolls=True,
            ),
        }
        self.build(_GRID, cards)

    def prepare(self, analysis: Analysis, result: Result, units: Units) -> Callable[[], Content]:
        model, settings = result.model, analysis.settings

        def compute() -> Content:
            scan = self._scan(analysis.trace, settings.windows, settings.noise)
            strides = scan.strides.tolist()
            memory = memory_curve(model, units)
            return Content(
                verdict=plots.stride_verdict(scan, settings.noise, units),
                drawing=plots.stride_curves(scan, model.stride, settings.alpha, units) | memory,
                empty=[] if memory.tables else ["memory"],
                rows=plots.stride_rows(scan, model.recording.time_step, settings.alpha, units),
                chosen=strides.index(model.stride) if model.stride in strides else -1,
                analysis=analysis,
                units=units,
            )

        return compute

    def draw(self, data: Content) -> None:
        super().draw(data)
        self._table.param.update(rows=data.rows, selected=data.chosen)

    def frame(self, units: Units, limits: dict[str, Limits], *, reset: bool) -> None:
        self._diffusion.label("Stride", units.diffusion.axis("σ²"))
        self._q.label("Stride", "Mean Q")
        self._q.x.follow(limits["stride"], reset=reset)
        self._diffusion.y.follow(limits["diffusion"], reset=reset)
        self._q.y.follow(limits["statistic"], reset=reset)

        if "memory.x" in limits:
            self._memory.label(*memory_labels(units))
            self._memory.x.follow(limits["memory.x"], reset=reset)
            self._memory.y.follow(limits["memory.y"], reset=reset)

    def _pick(self, row: int) -> None:
        self.state.set_settings(stride=int(self.shown.rows[row][0]))
