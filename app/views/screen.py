"""The Screen tab: the rules, what each step leaves, and the contact sheet."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from spa_core import InputError

from ..analysis.library import Library
from ..analysis.screening import Day, selected_day
from ..content.notes import Note
from ..content.screening import EXPERIMENTS, RULES, screening_summary, steps_table
from ..content.thumbnails import common_reach, tile
from ..project.project import Project
from ..project.screening import ScreeningChoices
from ..session.state import State
from ..ui.board import Card
from ..ui.screening import ContactSheet, RuleForm
from ..ui.text import TextTable
from ..ui.widgets import typed_number
from .base import Content, View

_DECISIONS = {"accept": True, "reject": False, "reset": None}
_NOTHING = "There is no force curve to screen here. MD pulls all count, and need no screening."


class ScreenView(View[Day]):
    title = "Screen"
    watches = ("project", "library")
    needs_curve = False
    grid = """
        "verdict verdict" max-content
        "sheet rules" min-content
        "sheet steps" minmax(12em, 1fr) / minmax(0, 1fr) 19.5em
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._form, sheet = RuleForm(self._set_rule), ContactSheet(self._from_sheet)
        self.panels |= {"rules": self._form, "sheet": sheet}
        self.build(
            sheet=Card(
                sheet,
                "Curves by score",
                "Force against extension, with the surface zone shaded and a dot on each peak "
                "that counts. Click a curve, and press A to accept it or R to reject it. "
                "Double-click to open it.",
            ),
            rules=Card(
                self._form,
                "Rules",
                "Values in italics are proposed from the pattern that recurs in these curves. Type "
                "your own, or 0 to turn a rule off. Empty a field to get the proposal back.",
            ),
            steps=self.panel(
                "steps",
                TextTable(),
                "Steps",
                "A refused curve is counted at the first step that it fails.",
            ),
        )

    def job(self) -> Callable[[], Content[Day]]:
        return partial(_content, self.state.project, self.state.library)

    @property
    def is_stale(self) -> bool:
        """The fit of the selected curve has no bearing on this tab."""
        return self._outdated

    def _choose(self, choices: ScreeningChoices) -> None:
        self.state.begin_gesture()  # each is a step of Undo, however fast the keys are pressed
        self.state.project = replace(self.state.project, screening=choices)

    def _set_rule(self, name: str, text: str) -> None:
        if not (day := self.shown.results):
            return
        choices = self.state.project.screening
        try:
            value: Any = typed_number(text, RULES[name].label) if name in RULES else text or None
            rules = replace(choices.rules_for(demo=day.is_demo), **{name: value})
        except InputError as error:
            self.state.tell(str(error))
            self._form.restore()
        else:
            self._choose(choices.with_rules(rules, demo=day.is_demo))

    def _from_sheet(self, action: str, key: str) -> None:
        state, curve = self.state, self.state.library.curve(key)
        if not curve:
            return
        if action == "open":
            state.select(key)
            state.tab = "Curve"
        elif action == "accept" and not (curve.features.peaks or curve.features.whole):
            state.tell(f"{curve.trace.name} has no tooth to accept. Open it to add one.", "warning")
        elif action in _DECISIONS:
            self._choose(state.project.screening.deciding(key, _DECISIONS[action]))


def _content(project: Project, library: Library) -> Content[Day]:
    settled = library.is_settled(project)
    if not (day := selected_day(project, library)):
        return Content(verdict=Note(text=_NOTHING if settled else "Reading…"))
    curves, reach = day.by_score, common_reach(day)
    return Content(
        verdict=screening_summary(day.screening) if settled else Note(text="Reading…"),
        heading="Demo" if day.is_demo else "",
        results=day,
        panels={
            "rules": _fields(day),
            "steps": (*steps_table(day.screening), -1),
            "sheet": (len(curves), lambda place: asdict(tile(curves[place], day, reach))),
        },
    )


def _fields(day: Day) -> list[dict[str, Any]]:
    given, applied = vars(day.given), vars(day.screening.rules)
    proposed = f"Auto: {EXPERIMENTS[applied['experiment']].lower()}"
    experiment = {
        "name": "experiment",
        "label": "Experiment",
        "help": "What a good curve shows. Auto takes the pattern that recurs in these curves.",
        "options": [["", ""], *map(list, EXPERIMENTS.items())],
        "value": given["experiment"] or "",
        "proposed": "Auto" if given["experiment"] else proposed,
    }
    numbers = (
        {
            "name": name,
            "label": rule.label,
            "help": rule.help,
            "value": "" if given[name] is None else f"{given[name]:g}",
            "proposed": ""
            if given[name] is not None
            else f"{applied[name] or 'off'}".removesuffix(".0"),
        }
        for name, rule in RULES.items()
    )
    return [experiment, *numbers]
