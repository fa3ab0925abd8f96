"""The Fit tab: the verdict, the curve, and the model's figures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

from bokeh import models

import spa_core as spa

from ..analysis.analysis import Analysis
from ..content import model as model_plots
from ..content import notes, sawtooth, theme, work
from ..content.ghost import Ghost, ghost_note, with_ghost
from ..content.notes import Note
from ..content.readouts import Readout, fit_readouts
from ..content.tables import Drawing, Limits, span
from ..project.project import Display
from ..project.units import Units
from ..render.live import Plot, Sources
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes, Readouts
from .base import View
from .captions import FIT_CAPTIONS, waiting_note
from .sawtooth import SawtoothPlot

_GRID = """
    "verdict verdict verdict" max-content
    "curve curve side" minmax(128px, 4.3fr)
    "force gradient side" minmax(130px, 4.7fr)
    "diffusion work side" minmax(125px, 4.4fr)
    "q work side" minmax(110px, 3.8fr) / minmax(0, 1fr) minmax(0, 1fr) 19.5em
"""
_SIDE = '"numbers" 26em "findings" minmax(0, 1fr) / minmax(0, 1fr)'
_MODEL_AREAS = ("force", "gradient", "diffusion", "q", "work")
# A legend entry shows only while its table has rows.
_OPTIONAL_KEYS = {
    "selected": "selection",
    "rejected": "rejected",
    "transition": "transitions",
    "free cantilever": "probe",
    "cantilever’s bound": "probe_bound",
    "lower bound": "diffusion_bound",
    "N(0, 1)": "normal_lines",
    "chain": "chain",
    "ghost": "ghost",
}


@dataclass(frozen=True, kw_only=True)
class _Content:
    verdict: Note
    analysis: Analysis | None = None
    units: Units | None = None
    drawing: Drawing = field(default_factory=Drawing)
    readouts: list[Readout] = field(default_factory=list)
    findings: list[tuple[Note, spa.Remedy | None]] = field(default_factory=list)


class FitView(View[_Content]):
    title = "Fit"
    watches = ("analysis", "display", "activity", "ghost")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._shown = _Content(verdict=waiting_note(state))
        self._sources = sources = Sources("fit")
        self._curve = SawtoothPlot(state, sources, "curve", self.refresh)
        self._force = Plot(sources, "force")
        self._gradient, self._diffusion, self._q = (
            Plot(sources, name, x=self._force.x) for name in ("gradient", "diffusion", "q")
        )
        self._work = Plot(sources, "work")
        self._add_layers()
        self._force.on_zoom(self.refresh)
        self._q.on_click(self._inspect_window)
        self._verdict, self._readouts = Notes(look="banner"), Readouts()
        self._findings = Notes(self._apply_remedy)
        # Each remembers its last result, since a slider or a zoom leaves most of them valid.
        self._overview = lru_cache(1)(partial(sawtooth.overview, close_up=True))
        self._samples = lru_cache(1)(model_plots.samples)
        self._curves = lru_cache(1)(model_plots.curves)
        self._ridges = lru_cache(1)(_ridges)
        contents = {
            "curve": self._curve.pane,
            "force": self._force.pane,
            "gradient": self._gradient.pane,
            "diffusion": self._diffusion.pane,
            "q": self._q.pane,
            "work": self._work.pane,
            "numbers": self._readouts,
            "findings": self._findings,
        }
        cards = {area: FIT_CAPTIONS[area](content) for area, content in contents.items()}
        side = Board(_SIDE, {area: cards.pop(area) for area in ("numbers", "findings")})
        self.board = Board(_GRID, {"verdict": Card(self._verdict), **cards, "side": Card(side)})
        self.draw(self._shown)

    def _add_layers(self) -> None:
        self._curve.strips("rejected", "start_time", "end_time", theme.REJECTED, alpha=0.25)
        self._curve.uprights("transitions", "time", theme.TRANSITION)
        force, gradient, diffusion, q = self._force, self._gradient, self._diffusion, self._q
        for plot in (force, gradient, diffusion, q):
            plot.strips("rejected", "start", "end", theme.REJECTED)
            plot.uprights("transitions", "extension", theme.TRANSITION)
        force.line("samples", "extension", "force", theme.RAW, 1, line_alpha=0.4)
        force.points("few_samples", "extension", "force", theme.REFERENCE, 3, fill_alpha=0.6)
        force.line("smoothed", "extension", "force", theme.MEASURED)
        diffusion.layer(
            models.HStrip,
            "probe",
            "y0=low y1=high",
            fill_color=theme.RAW,
            fill_alpha=0.25,
            line_color=None,
        )
        diffusion.levels("probe", "value", theme.REFERENCE)
        diffusion.levels("probe_bound", "low", theme.REFERENCE, line_dash="dashed")
        for plot, name in ((force, "force"), (gradient, "gradient"), (diffusion, "diffusion")):
            plot.band(f"{name}_band", theme.MODEL)
            plot.line("ghost", "extension", name, theme.GHOST, 2.5, line_dash="dotted")
            plot.line("curves", "extension", name, theme.MODEL, 2.5)
            dots = plot.points("windows", "extension", name, theme.MODEL)
            plot.hover(dots, extension="extension", **{name: "σ²" if plot is diffusion else name})
        force.line("chain", "extension", "force", theme.CHAIN, 1.5, line_dash="dashed")
        diffusion.whiskers("windows", "extension", "diffusion_low", "diffusion_high", theme.MODEL)
        diffusion.line("diffusion_bound", "extension", "low", theme.MODEL, line_dash="dashed")
        diffusion.points(
            "windows", "extension", "diffusion_bound", theme.MODEL, 8, marker="triangle"
        )
        q.line("q_lines", "extension", "five", theme.MEASURED, 1.5, line_dash="dashed")
        q.line("q_lines", "extension", "one", theme.REJECTED, 1.5)
        q.levels("normal_lines", "statistic", theme.REFERENCE, line_dash="dotted")
        dots = q.points("q", "extension", "statistic", theme.MODEL, 6)
        q.points("q", "extension", "rejected", theme.REJECTED, 9, marker="diamond")
        q.figure.yaxis.ticker = models.BasicTicker(desired_num_ticks=3)
        q.hover(dots, statistic="Q", p_value="p")
        self._work.band("ridges", theme.MODEL, alpha=0.55)
        marks = "x0=measured x1=measured y0=stage y1=top"
        self._work.layer(
            models.Segment, "ridge_marks", marks, line_color=theme.MEASURED, line_width=2
        )
        self._work.texts("ridge_marks", "left", "stage", "label")

    def job(self) -> Callable[[], _Content]:
        analysis, display = self.state.analysis, self.state.display
        if analysis is None:
            return partial(_Content, verdict=waiting_note(self.state))
        units = display.units(analysis.curve.trace)
        same_part = self._continues(analysis, units)
        zooms = self._curve.zoom_on(analysis, units), self._force.x.zoom if same_part else None
        return partial(self._compute, analysis, display, units, self.state.ghost, *zooms)

    def _continues(self, analysis: Analysis, units: Units) -> bool:
        """Whether the page shows a fit of these samples already; then the zoom stays."""
        old = self._shown.analysis
        if old is None or units != self._shown.units:
            return False
        return old.selected == analysis.selected and bool(old.result) == bool(analysis.result)

    def _compute(
        self,
        analysis: Analysis,
        display: Display,
        units: Units,
        ghost: Ghost | None,
        curve_zoom: Limits | None,
        force_zoom: Limits | None,
    ) -> _Content:
        drawing = self._overview(analysis.curve, units, curve_zoom)
        drawing |= sawtooth.selection(analysis, units)
        findings = notes.findings(analysis, units)
        if result := analysis.result:
            settings = analysis.settings
            # Without a stride these are the same samples at every M, and are not sent again.
            drawing |= self._samples(result.model.trace, units, force_zoom)
            drawing |= self._curves(result.model, units)
            drawing |= self._ridges(result.model, settings.paths, settings.seed, units)
            drawing |= model_plots.q_test(
                result, settings.alpha, units, normal_lines=display.normal_lines
            )
            drawing |= Drawing(remarks=notes.caveats(result))
            if ghost and ghost.origin == result.model.trace.origin:
                drawing = with_ghost(drawing, ghost, units)
                findings.append((ghost_note(ghost), None))
            if display.chain and analysis.tooth:
                drawing |= sawtooth.chain(analysis.tooth, result.model.extension_range, units)
        else:
            drawing |= Drawing(remarks=dict.fromkeys(_MODEL_AREAS, notes.NO_FIT))
        return _Content(
            verdict=notes.verdict(analysis),
            analysis=analysis,
            units=units,
            drawing=drawing,
            readouts=fit_readouts(analysis, units),
            findings=findings,
        )

    def draw(self, data: _Content) -> None:
        tables = data.drawing.tables
        self._sources.show(tables)
        self._verdict.put([data.verdict])
        self._readouts.put(data.readouts)
        self._findings.put([note for note, _ in data.findings])
        filled = {name for name, table in tables.items() if len(next(iter(table.values())))}
        self.board.status.param.update(
            remarks=data.drawing.remarks,
            empty=[*_MODEL_AREAS] * ("curves" not in tables) + ["curve"] * (not data.analysis),
            hidden_keys=[key for key, table in _OPTIONAL_KEYS.items() if table not in filled],
        )
        if data.analysis and data.units:
            self._draw_axes(data.analysis, data.units, data.drawing.limits)
        self._shown = data

    def _draw_axes(self, analysis: Analysis, units: Units, limits: dict[str, Limits]) -> None:
        same_part = self._continues(analysis, units)
        self._curve.frame(analysis, units, limits)
        extension = units.length.axis("Extension")
        self._force.label(extension, units.force.axis("Force"))
        self._gradient.label(extension, units.stiffness.axis("F′"))
        self._diffusion.label(extension, units.diffusion.axis("σ²"))
        self._q.label(extension, "Q")
        self._work.label(units.energy.axis("Work − mean"), units.length.axis("Stage λ"))
        if not analysis.result:
            return
        for axis, wanted in (
            (self._force.x, span(limits["extension"], limits["model_extension"])),
            (self._force.y, span(limits["force"], limits["model_force"])),
            (self._gradient.y, limits["gradient"]),
            (self._diffusion.y, limits["diffusion"]),
            (self._q.y, limits["q"]),
            (self._work.x, limits["work_deviation"]),
            (self._work.y, limits["ridge_stage"]),
        ):
            axis.follow(wanted, reset=not same_part)

    def _inspect_window(self, x: float, y: float) -> None:
        if units := self._shown.units:
            at = units.length.to_engine(x)
            self.state.param.update(window_at=at, section="Windows", tab="Check")

    def _apply_remedy(self, index: int) -> None:
        _, remedy = self._shown.findings[index]
        if remedy and self._shown.analysis is self.state.analysis and not self.state.busy:
            self.state.apply(remedy)


def _ridges(model: spa.Model, paths: int, seed: int, units: Units) -> Drawing:
    return work.ridges(spa.simulate_work(model, paths=paths, seed=seed), units)
