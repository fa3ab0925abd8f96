"""The Simulate tab: a virtual experiment with its truth behind the fit, and a planner."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from spa_core.checks import Setup, Trial, run_trials
from spa_core.curves import CurveEdits

from ..analysis.analysis import Analysis, analyse
from ..analysis.library import Curve
from ..content import model as model_plots
from ..content import notes, theme, virtual
from ..content.notes import Note
from ..content.readouts import Readout
from ..content.tables import Drawing, span
from ..demos.experiment_sliders import CANTILEVERS, CUSTOM, KNOBS, cantilever_of
from ..project.project import Selection, Settings
from ..project.units import units_for
from ..render.live import Plot, Sources
from ..session.kept_pull import keep_pull
from ..session.state import State
from ..session.stream import Stream
from ..ui.board import Board, Card
from ..ui.text import Notes, Readouts
from ..ui.widgets import button, row, slider
from ..ui.widgets import field as input_field
from .base import View
from .virtual_captions import VIRTUAL_CAPTIONS

REPEATS = 20
_GRID = """
    "answer answer answer" max-content
    "knobs force gradient" minmax(150px, 1fr)
    "knobs diffusion trials" minmax(150px, 1fr)
    "knobs numbers findings" 12.4em / 19em minmax(0, 1fr) minmax(0, 1fr)
"""
_OPTIONAL_KEYS = {"transition": "transitions", "lower bound": "diffusion_bound"}


@dataclass(frozen=True, kw_only=True)
class _Content:
    answer: Note
    drawing: Drawing = field(default_factory=Drawing)
    readouts: list[Readout] = field(default_factory=list)
    findings: list[Note] = field(default_factory=list)


class VirtualView(View[_Content]):
    title = "Simulate"
    watches = ("setup", "settings")
    needs_curve = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._trials = Stream[Trial](state.lane(), self.refresh)
        self._pull = lru_cache(1)(_virtual_curve)
        self._fit = lru_cache(1)(_fitted)
        self._sources = sources = Sources("virtual")
        force = Plot(sources, "virtual_force")
        self._plots = {"force": force, "trials": Plot(sources, "virtual_trials")}
        self._plots |= {
            n: Plot(sources, f"virtual_{n}", x=force.x) for n in ("gradient", "diffusion")
        }
        self._add_layers()
        self._sliders = {
            name: slider(
                knob.label,
                knob.help,
                start=0,
                end=len(knob.steps) - 1,
                show_value=False,
                tooltips=False,
            )
            for name, knob in KNOBS.items()
        }
        self._cantilever = input_field(
            pmui.Select,
            "Cantilever",
            "Sets the spring constant, σ² and Q to typical values in water.",
            options=[CUSTOM, *CANTILEVERS],
        )
        self._follow_setup()
        self._cantilever.param.watch(self._mount, "value")
        for name, widget in self._sliders.items():
            widget.param.watch(partial(self._turn, name), "value")
        state.param.watch(self._follow_setup, "setup")
        again = button("New pull", "Repeat the experiment with other thermal luck.", self._again)
        self._keep_button = keep = button(
            "Keep as curve", "Add this pull to the list, for the other tabs.", self._keep
        )
        knobs = pn.Column(
            self._cantilever, *self._sliders.values(), row(again, keep), sizing_mode="stretch_width"
        )
        self._answer, self._findings, self._readouts = Notes(look="banner"), Notes(), Readouts()
        self._answer.put([Note(text="Simulating…")])
        contents: dict[str, Any] = {area: plot.pane for area, plot in self._plots.items()}
        contents |= {"knobs": knobs, "numbers": self._readouts, "findings": self._findings}
        cards = {area: VIRTUAL_CAPTIONS[area](content) for area, content in contents.items()}
        self.board = Board(_GRID, {"answer": Card(self._answer), **cards})
        self.board.status.hidden_keys = list(_OPTIONAL_KEYS)

    def _add_layers(self) -> None:
        self._plots["force"].line("samples", "extension", "force", theme.RAW, 1, line_alpha=0.3)
        self._plots["force"].points("few_samples", "extension", "force", theme.RAW, 3)
        for name, label in (
            ("force", "Force (pN)"),
            ("gradient", "Gradient (pN/nm)"),
            ("diffusion", "σ² (nm²/s)"),
        ):
            plot = self._plots[name]
            plot.uprights("transitions", "extension", theme.TRANSITION, 1.5)
            plot.line("truth", "extension", name, theme.CHAIN, 5, line_alpha=0.55)
            plot.band(f"{name}_band", theme.MODEL)
            plot.line("curves", "extension", name, theme.MODEL)
            plot.label("Extension (nm)", label)
        plot.line("diffusion_bound", "extension", "low", theme.MODEL, line_dash="dashed")
        trials = self._plots["trials"]
        trials.levels("exact", "ratio", theme.CHAIN, line_width=5, line_alpha=0.55)
        trials.whiskers("trials", "repeat", "low", "high", theme.MODEL)
        trials.points("trials", "repeat", "ratio", theme.MODEL, 6)
        trials.points("trials", "repeat", "bound", theme.REFERENCE, 9, marker="triangle")
        trials.label("Repeat", "σ² found / true")

    def set_visible(self, visible: bool) -> None:
        self._trials.pause()
        super().set_visible(visible)

    def job(self) -> Callable[[], _Content]:
        setup, stream = self.state.setup, self._trials
        stream.follow(setup, partial(_trials, setup))
        return partial(self._compute, setup, self.state.settings, stream.items, stream.done)

    def _compute(
        self, setup: Setup, settings: Settings, trials: tuple[Trial, ...], done: bool
    ) -> _Content:
        experiment = setup.experiment()
        analysis, drawing = self._fit(self._pull(setup), setup, settings)
        if len(trials) == REPEATS:
            answer = virtual.answer(trials)
        elif done:
            text = f"No: a tooth of {experiment.samples} samples is too short to fit."
            answer = Note(text=f"{text} Pull more slowly, or sample faster.", tone="warning")
            if analysis.result:
                answer = Note(text="The repeats could not be finished.", tone="warning")
        else:
            answer = Note(text=f"Repeating the experiment: {len(trials)} of {REPEATS}…")
        findings = [notes.verdict(analysis)] + [
            replace(note, action="") for note, _ in notes.findings(analysis)
        ]
        if result := analysis.result:
            used = f"Fitted with M = {result.model.window_count} and “{result.model.noise}”."
            findings.append(Note(text=f"{used} The sidebar's settings apply here too."))
        return _Content(
            answer=answer,
            drawing=virtual.repeats(trials, REPEATS) | drawing,
            readouts=virtual.setup_readouts(experiment, trials if len(trials) == REPEATS else ()),
            findings=findings,
        )

    def draw(self, data: _Content) -> None:
        tables, limits = data.drawing.tables, data.drawing.limits
        self._sources.show(tables)
        self._answer.put([data.answer])
        self._readouts.put(data.readouts)
        self._findings.put(data.findings)
        filled = {name for name, table in tables.items() if len(next(iter(table.values())))}
        fitted = "curves" in filled
        self._keep_button.disabled = not fitted
        self.board.status.param.update(
            remarks=data.drawing.remarks if fitted else dict.fromkeys(self._plots, notes.NO_FIT),
            empty=[] if fitted else list(self._plots),
            hidden_keys=[key for key, table in _OPTIONAL_KEYS.items() if table not in filled],
        )
        if fitted:
            force, trials = self._plots["force"], self._plots["trials"]
            force.x.follow(limits["extension"])
            force.y.follow(span(limits["force"], limits["true_force"], limits["model_force"]))
            for name in ("gradient", "diffusion"):
                self._plots[name].y.follow(span(limits[name], limits[f"true_{name}"]))
            trials.x.follow(limits["repeat"])
            trials.y.follow(limits["ratio"])

    def _mark_staleness(self) -> None:
        """Only the answer's own progress counts here, not the fit of the selected curve."""
        if self._visible:
            self.board.status.stale = self._outdated

    def _turn(self, name: str, event: Any) -> None:
        self.state.setup = replace(self.state.setup, **{name: KNOBS[name].steps[event.new]})

    def _mount(self, event: Any) -> None:
        self.state.setup = replace(self.state.setup, **CANTILEVERS.get(event.new, {}))

    def _follow_setup(self, *events: Any) -> None:
        self._cantilever.value = cantilever_of(self.state.setup)
        for name, knob in KNOBS.items():
            value = getattr(self.state.setup, name)
            self._sliders[name].param.update(
                value=knob.steps.index(value), label=knob.caption(value)
            )

    def _again(self) -> None:
        self.state.setup = replace(self.state.setup, run=self.state.setup.run + 1)

    def _keep(self) -> None:
        keep_pull(self.state)
        self.state.tab = "Fit"


def _trials(setup: Setup) -> Iterator[Trial]:
    yield from run_trials(setup.experiment(), REPEATS, seed=setup.run * REPEATS)


def _virtual_curve(setup: Setup) -> Curve:
    trace = setup.experiment().simulate(setup.run)
    return Curve(
        key="", original=trace, edits=CurveEdits(), trace=trace, teeth=(), status="", summary=""
    )


def _fitted(curve: Curve, setup: Setup, settings: Settings) -> tuple[Analysis, Drawing]:
    whole = Selection(time_range=(0.0, float(curve.trace.time[-1])))
    analysis = analyse(curve, whole, settings)
    if not (result := analysis.result):
        return analysis, Drawing()
    model, units = result.model, units_for(curve.trace)
    drawing = model_plots.samples(model.trace, units) | model_plots.curves(model, units)
    drawing |= model_plots.q_test(result, settings.alpha, units)
    if not model.resolution.resolved:
        drawing |= Drawing(remarks={"diffusion": "Unresolved: only a lower bound."})
    return analysis, drawing | virtual.truth(setup.experiment(), model)
