"""The Simulate tab: a virtual experiment with its truth behind the fit, and a planner."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from spa_core.checks import Setup, Trial, run_trials

from ..analysis.analysis import analyse
from ..analysis.library import Curve, unbroken_curve
from ..content import notes, virtual
from ..content.figures.simulation import REPEATS, SIMULATION, Simulation
from ..content.fit_results import FitResults
from ..content.notes import Note
from ..demos.experiment_sliders import CANTILEVERS, CUSTOM, SLIDERS, cantilever_of
from ..project.project import Selection, Settings
from ..session.jobs import Stream
from ..session.kept_pull import keep_pull
from ..session.state import State
from ..ui.board import Card
from ..ui.text import Notes, Readouts
from ..ui.widgets import button, row, slider
from ..ui.widgets import field as input_field
from .base import Content, View


class VirtualView(View[Simulation]):
    title = "Simulate"
    watches = ("setup", "settings")
    needs_curve = False
    album = SIMULATION
    grid = """
        "verdict verdict verdict" max-content
        "sliders force gradient" 1fr
        "sliders diffusion repeats" 1fr
        "sliders numbers findings" 12.4em / 19em minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "verdict verdict" max-content
        "sliders diffusion" 1fr
        "sliders repeats" 1fr
        "sliders force" 1fr
        "sliders gradient" 1fr
        "numbers findings" 14em / 19em minmax(0, 1fr)
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._trials = Stream[Trial](state.lane(), self.refresh)
        self._pull = lru_cache(1)(_virtual_curve)
        self._fit = lru_cache(1)(_fitted)
        self._sliders = {
            name: slider(
                control.label,
                control.help,
                start=0,
                end=len(control.steps) - 1,
                show_value=False,
                tooltips=False,
            )
            for name, control in SLIDERS.items()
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
        sliders = pn.Column(
            self._cantilever, *self._sliders.values(), row(again, keep), sizing_mode="stretch_width"
        )
        self.banner.put([Note(text="Simulating…")])
        self.build(
            sliders=Card(
                sliders,
                "Virtual instrument",
                "It stretches a worm-like chain from 28 to 49 nm. It has no vibration, so a real "
                "instrument with the same settings does somewhat worse. Single cantilevers differ "
                "from their preset by up to a factor of two, and have more friction near the "
                "surface.",
                scrolls=True,
            ),
            numbers=self.panel("numbers", Readouts(), "This instrument"),
            findings=self.panel("findings", Notes(), "This pull"),
        )

    def set_visible(self, visible: bool) -> None:
        self._trials.pause()
        super().set_visible(visible)

    def job(self) -> Callable[[], Content[Simulation]]:
        setup, stream = self.state.setup, self._trials
        stream.follow(setup, partial(_trials, setup))
        settings, trials, done = self.state.settings, stream.items, stream.done

        def job() -> Content[Simulation]:
            run = Simulation(setup=setup, fit=self._fit(self._pull(setup), settings), trials=trials)
            return self.with_charts(run, partial(self._describe, done=done))()

        return job

    def _describe(self, run: Simulation, *, done: bool) -> Content[Simulation]:
        experiment, analysis, trials = run.setup.experiment(), run.fit.analysis, run.trials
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
        numbers = virtual.setup_readouts(experiment, trials if len(trials) == REPEATS else ())
        panels = {"numbers": numbers, "findings": findings}
        return Content(verdict=answer, heading="Virtual experiment", panels=panels)

    def draw(self, content: Content[Simulation]) -> None:
        super().draw(content)
        self._keep_button.disabled = not (content.results and content.results.fit.analysis.result)

    @property
    def is_stale(self) -> bool:
        """Only the answer's own progress counts here, not the fit of the selected curve."""
        return self._outdated

    def _turn(self, name: str, event: Any) -> None:
        self.state.setup = replace(self.state.setup, **{name: SLIDERS[name].steps[event.new]})

    def _mount(self, event: Any) -> None:
        self.state.setup = replace(self.state.setup, **CANTILEVERS.get(event.new, {}))

    def _follow_setup(self, *events: Any) -> None:
        self._cantilever.value = cantilever_of(self.state.setup)
        for name, control in SLIDERS.items():
            value = getattr(self.state.setup, name)
            self._sliders[name].param.update(
                value=control.steps.index(value), label=control.caption(value)
            )

    def _again(self) -> None:
        self.state.setup = replace(self.state.setup, run=self.state.setup.run + 1)

    def _keep(self) -> None:
        keep_pull(self.state)
        self.state.tab = "Fit"


def _trials(setup: Setup) -> Iterator[Trial]:
    yield from run_trials(setup.experiment(), REPEATS, seed=setup.run * REPEATS)


def _virtual_curve(setup: Setup) -> Curve:
    return unbroken_curve(setup.experiment().simulate(setup.run))


def _fitted(curve: Curve, settings: Settings) -> FitResults:
    return FitResults(analysis=analyse(curve, Selection(), settings))
