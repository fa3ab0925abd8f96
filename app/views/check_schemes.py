"""All noise schemes side by side."""

from collections.abc import Callable
from functools import lru_cache

from spa_core import compare_schemes

from ..analysis.analysis import Analysis, Result
from ..content import check_settings as plots
from ..content import theme
from ..content.tables import Limits
from ..project.units import Units
from ..render.live import Plot
from ..session.state import State
from ..ui.board import Card, Key
from ..ui.text import TextTable
from .check_section import Content, Section

_GRID = """
    "switch verdict verdict" max-content
    "table table table" 14.6em
    "diffusion diffusion noise" minmax(130px, 1fr)
    "diffusion diffusion q" minmax(130px, 1fr) / 20em minmax(0, 0.6fr) minmax(0, 1fr)
"""


class SchemesSection(Section):
    title = "Noise schemes"

    def __init__(self, state: State) -> None:
        super().__init__(state, "schemes")
        self._compare = lru_cache(1)(compare_schemes)
        self._table = TextTable(self._pick, header=plots.SCHEME_HEADER)
        self._diffusion = Plot(self.sources, "schemes_diffusion")
        self._noise, self._q = (
            Plot(self.sources, f"schemes_{name}", x=self._diffusion.x) for name in ("noise", "q")
        )
        self._q.levels("critical", "statistic", theme.REFERENCE, line_dash="dashed")
        for scheme, colour in plots.SCHEME_COLOURS.items():
            # Without a filter, "filtered" would hide "joint".
            look = {"line_dash": "dashed"} if scheme == "filtered" else {}
            self._diffusion.line(f"{scheme}.curve", "extension", "diffusion", colour, 2.5, **look)
            for plot, column in ((self._noise, "noise_sd"), (self._q, "statistic")):
                plot.line(f"{scheme}.windows", "extension", column, colour, 1.5, **look)
                plot.points(f"{scheme}.windows", "extension", column, colour, 4)
        legend = tuple(
            Key(scheme, colour, "dash" if scheme == "filtered" else "line")
            for scheme, colour in plots.SCHEME_COLOURS.items()
        )
        cards = {
            "table": Card(
                self._table,
                "Noise schemes",
                "The same windows under each way of telling instrument noise from thermal motion. "
                "The data rule a scheme out when the preferred one makes the recording far more "
                "likely; p is the Q-test's, for the whole selection. Click a row to use it.",
                scrolls=True,
            ),
            "diffusion": Card(
                self._diffusion.pane,
                "Diffusion σ²",
                "Noise that is taken for thermal motion makes σ² too large, and thermal motion "
                "that is taken for noise makes it too small. A scheme that gives only a bound "
                "has no line.",
                legend,
            ),
            "noise": Card(
                self._noise.pane,
                "Instrument noise",
                "The standard deviation of the noise in each window. A scheme that gives only a "
                "bound has no line. The colours hold for the Q-test too.",
                legend,
            ),
            "q": Card(
                self._q.pane,
                "Q-test",
                "Q in each window. A wrong scheme can pass this test, so go by the table.",
                (Key("5%", theme.REFERENCE, "dash"),),
            ),
        }
        self.build(_GRID, cards)

    def prepare(self, analysis: Analysis, result: Result, units: Units) -> Callable[[], Content]:
        model, settings = result.model, analysis.settings

        def compute() -> Content:
            comparison = self._compare(
                analysis.trace, model.window_count, stride=model.stride, lag=settings.lag
            )
            drawing = plots.scheme_curves(comparison, units)
            return Content(
                verdict=plots.scheme_verdict(comparison, model, settings.alpha),
                drawing=drawing,
                empty=list(drawing.remarks),
                rows=plots.scheme_rows(comparison, settings.alpha, units),
                chosen=list(comparison.fits).index(model.noise),
                analysis=analysis,
                units=units,
            )

        return compute

    def draw(self, data: Content) -> None:
        super().draw(data)
        self._table.param.update(rows=data.rows, selected=data.chosen)

    def frame(self, units: Units, limits: dict[str, Limits], *, reset: bool) -> None:
        self._diffusion.x.follow(limits["extension"], reset=reset)
        for plot, quantity, label in (
            (self._diffusion, "diffusion", units.diffusion.axis("σ²")),
            (self._noise, "noise_sd", units.length.axis("Noise")),
            (self._q, "statistic", "Q"),
        ):
            plot.label(units.length.axis("Extension"), label)
            plot.y.follow(limits[quantity], reset=reset)

    def _pick(self, row: int) -> None:
        self.state.set_settings(noise=list(plots.SCHEME_COLOURS)[row])
