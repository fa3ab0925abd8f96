"""The whole curve against time, on which a click picks a tooth and a drag picks a range."""

from collections.abc import Callable

from ..analysis.analysis import Analysis
from ..analysis.library import Curve
from ..content import theme
from ..content.tables import Limits
from ..project.units import Units
from ..render.live import Plot, Sources
from ..session.state import State


class SawtoothPlot(Plot):
    """Draws the tables of `plots.sawtooth.overview` and `selection`."""

    def __init__(
        self, state: State, sources: Sources, name: str, on_zoom: Callable[[], None]
    ) -> None:
        super().__init__(sources, name)
        self._state = state
        self._shown: tuple[Curve, Units] | None = None
        self.strips("teeth", "start", "end", theme.RAW, alpha=0.13)
        self.strips("selection", "start", "end", theme.MODEL, alpha=0.2)
        self.line("recording", "time", "force", theme.REFERENCE, 1)
        self.texts(
            "numbers",
            "time",
            "force",
            "label",
            text_color=theme.MODEL,
            text_font_style="bold",
            text_font_size="12px",
            text_align="center",
            text_baseline="top",
        )
        self.on_zoom(on_zoom)
        self.on_click(self._pick_tooth)
        self.on_drag(self._pick_range)

    def shows(self, analysis: Analysis, units: Units) -> bool:
        """Whether this recording is on the page already, perhaps with other edits."""
        curve, shown_units = self._shown or (None, None)
        return bool(curve and curve.original is analysis.curve.original and shown_units == units)

    def zoom_on(self, analysis: Analysis, units: Units) -> Limits | None:
        return self.x.zoom if self.shows(analysis, units) else None

    def frame(self, analysis: Analysis, units: Units, limits: dict[str, Limits]) -> None:
        reset = not self.shows(analysis, units)
        self._shown = analysis.curve, units
        self.label(units.time.axis("Time"), units.force.axis("Force"))
        self.x.follow(limits["time"], reset=reset)
        self.y.follow(limits["recording"], reset=reset)

    def _current(self) -> tuple[Curve, Units] | None:
        """What the user clicked on, unless another curve has been chosen since."""
        selected = self._state.project.selection.curve
        return self._shown if self._shown and self._shown[0].key == selected else None

    def _pick_tooth(self, x: float, y: float) -> None:
        if (current := self._current()) and current[0].teeth:
            curve, units = current
            time = units.time.to_engine(x)
            start, end = min(
                (tooth.time_range for tooth in curve.teeth),
                key=lambda ends: max(ends[0] - time, time - ends[1]),
            )
            self._state.select(tooth_at=(start + end) / 2)

    def _pick_range(self, start: float, end: float) -> None:
        if current := self._current():
            to_engine = current[1].time.to_engine
            self._state.select(time_range=(to_engine(start), to_engine(end)))
