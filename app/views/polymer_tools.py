"""The Curve tab's controls for the polymer model, which holds for every curve."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import spa_core as spa
from spa_core.curves import MOST_LINKERS, usual_polymer

from ..analysis.library import Library
from ..analysis.members import make_membership
from ..content.polymer import held_length, stiffness_length
from ..project.project import Project
from ..session.state import State
from ..ui.widgets import NumberField, button, field, row

_MODELS = {"Worm-like": "worm-like", "Freely jointed": "freely-jointed"}
_FITTED = {"Held at that value": False, "Fitted to each tooth": True}
_NEW_LINKER = spa.Linker(contour_length=10.0)
_SHARE = "Fit one length to all teeth"
_RELEASED = (
    "This is the chain that a rip releases in tweezers: about 1 nm suits DNA or RNA, and 0.4 to "
    "0.7 nm a protein. The handles need no model, since lengths are compared at equal force."
)


class _ChainFields:
    """Of the molecule or of a linker. `edit` is given a function that makes the changes."""

    def __init__(self, edit: Callable[[Callable[[], dict[str, Any]]], None]) -> None:
        self._factor = 1.0
        self.model = field(pmui.Select, "Chain", "The model of its elasticity.", options=_MODELS)
        self.length = field(
            NumberField,
            "Persistence length (nm)",
            "The persistence length is near 0.4 nm for unfolded protein, and 50 nm for double-"
            "stranded DNA. A Kuhn length is twice that.",
        )
        self.modulus = field(
            NumberField,
            "Stretch modulus (pN)",
            "Give one to make the chain extensible, or leave it blank.",
        )
        self.contour = field(NumberField, "Contour length (nm)", "The linker's own, held fixed.")
        changes: dict[Any, Callable[[], dict[str, Any]]] = {
            self.model: lambda: {"model": self.model.value},
            self.length: lambda: {"persistence_length": _needed(self.length) / self._factor},
            self.modulus: lambda: {"stretch_modulus": self.modulus.positive()},
            self.contour: lambda: {"contour_length": _needed(self.contour)},
        }
        for widget, change in changes.items():
            widget.param.watch(lambda event, change=change: edit(change), "value")

    def show(self, chain: spa.Polymer | spa.Linker) -> None:
        name, self._factor = stiffness_length(chain)
        self.model.value, self.length.label = chain.model, f"{name.capitalize()} (nm)"
        self.length.put(self._factor * chain.persistence_length)
        self.modulus.put(chain.stretch_modulus)
        if isinstance(chain, spa.Linker):
            self.contour.put(chain.contour_length)


class PolymerTools:
    def __init__(self, state: State) -> None:
        self._state, self._lane, self._showing = state, state.lane(), False
        self._shown: tuple[spa.Polymer, str] | None = None
        self._molecule = _ChainFields(self._edit)
        self._fitted = field(
            pmui.Select,
            "That length is",
            "A length fitted to each tooth follows it better, but makes increments less certain.",
            options=_FITTED,
        )
        self._fitted.param.watch(lambda event: self._edit(lambda: {"fitted": event.new}), "value")
        self._share = button(
            _SHARE,
            "Fit one length to the teeth that the Population tab includes now, and hold it.",
            self._fit_shared,
            sizing_mode="stretch_width",
        )
        self._remark = _text("")
        self._linkers: list[tuple[_ChainFields, pn.Column]] = []
        self._series = pn.Column(sizing_mode="stretch_width")
        self._add = button(
            "Add a linker",
            "A known chain in series, such as PEG or DNA handles. Its length is not counted.",
            lambda: self._edit(lambda: {"series": (*self._polymer.series, _NEW_LINKER)}),
        )
        self._restore = button(
            "Restore model",
            "Go back to an unfolded protein, or in tweezers to a nucleic acid.",
            self._save,
        )
        self.panel = pn.Column(
            self._molecule.model,
            self._molecule.length,
            self._fitted,
            self._share,
            self._remark,
            self._molecule.modulus,
            self._series,
            row(self._add, self._restore),
            sizing_mode="stretch_width",
            margin=(0, 4),
        )
        self._show()
        state.param.watch(self._follow, ["project", "entry"])

    @property
    def _polymer(self) -> spa.Polymer:
        return self._state.project.polymer_for(self._origin)

    @property
    def _origin(self) -> spa.Origin:
        return "tweezers" if self._state.shows_tweezers else "afm"

    def _follow(self, event: Any) -> None:
        if self._shown != (self._polymer, self._origin):
            self._show()

    def _show(self) -> None:
        polymer, tweezers = self._polymer, self._state.shows_tweezers
        self._shown = polymer, self._origin
        self._showing = True
        with pn.io.hold():
            self._molecule.show(polymer)
            self._fitted.value = polymer.fitted
            self._remark.object = f"Fitted to many teeth: {held_length(polymer)}."
            self._remark.object = _RELEASED if tweezers else self._remark.object
            self._remark.visible = bool(polymer.persistence_error) or tweezers
            for part in (self._fitted, self._share, self._series, self._add):
                part.visible = not tweezers
            self._linkers += map(self._linker, range(len(self._linkers), len(polymer.series)))
            for (fields, _), linker in zip(self._linkers, polymer.series, strict=False):
                fields.show(linker)
            self._series.objects = [panel for _, panel in self._linkers[: len(polymer.series)]]
            self._add.disabled = len(polymer.series) >= MOST_LINKERS
            self._restore.disabled = polymer == usual_polymer(self._origin)
        self._showing = False

    def _linker(self, index: int) -> tuple[_ChainFields, pn.Column]:
        def series(change: Callable[[], dict[str, Any]] | None) -> dict[str, Any]:
            old = self._polymer.series
            own = [replace(linker, **change()) for linker in old[index : index + 1] if change]
            return {"series": (*old[:index], *own, *old[index + 1 :])}

        def edit(change: Callable[[], dict[str, Any]] | None = None) -> None:
            self._edit(partial(series, change))

        fields = _ChainFields(edit)
        heading = row(_text(f"Linker {index + 1}"), button("Remove", "Take it out.", edit))
        widgets = fields.model, fields.contour, fields.length, fields.modulus
        return fields, pn.Column(heading, *widgets, sizing_mode="stretch_width")

    def _edit(self, change: Callable[[], dict[str, Any]]) -> None:
        if self._showing:
            return
        try:
            # A shared length's error belongs to the model with which it was fitted.
            self._save(replace(self._polymer, persistence_error=0.0, **change()))
        except spa.InputError as error:
            self._state.tell(str(error))
            self._show()

    def _save(self, polymer: spa.Polymer | None = None) -> None:
        name = "tweezers_polymer" if self._state.shows_tweezers else "polymer"
        chosen: dict[str, Any] = {name: polymer or usual_polymer(self._origin)}
        self._state.project = replace(self._state.project, **chosen)

    def _fit_shared(self) -> None:
        project, library = self._state.project, self._state.library
        if not library.is_settled(project):
            self._state.tell("Some curves are not ready yet. Press the button again when they are.")
            return
        self._share.param.update(disabled=True, label="Fitting…")
        self._lane.submit(partial(_shared, project, library), partial(self._hold, project.polymer))

    def _hold(self, before: spa.Polymer, found: spa.Polymer | str) -> None:
        self._share.param.update(disabled=False, label=_SHARE)
        if isinstance(found, str):
            self._state.tell(found)
        elif self._polymer == before:
            self._save(found)


def _shared(project: Project, library: Library) -> spa.Polymer | str:
    """Or the reason why there is none."""
    curves: dict[str, list[spa.Tooth]] = {}
    for pull in make_membership(project, library).included:
        curves.setdefault(pull.curve.key, []).append(pull.tooth)
    try:
        length = spa.shared_persistence(list(curves.values()), project.polymer)
        return project.polymer.sharing(length)
    except spa.InputError as error:
        return str(error)


def _needed(widget: NumberField) -> float:
    if (number := widget.positive()) is None:
        raise spa.InputError(f"{widget.label}: give a number.")
    return number


def _text(words: str) -> pmui.Typography:
    look = {"sx": {"fontSize": 13}, "margin": (0, 8), "align": "center"}
    return pmui.Typography(words, sizing_mode="stretch_width", **look)
