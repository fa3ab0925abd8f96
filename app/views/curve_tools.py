"""The Curve tab's buttons and fields, which turn clicks into `CurveEdits`."""

from dataclasses import replace
from typing import Any

import panel as pn
import panel_material_ui as pmui

from spa_core import InputError
from spa_core.curves import CurveEdits, Tooth, overlap

from ..analysis.analysis import Analysis
from ..session.state import State
from ..ui.widgets import NumberField, button, field, row

_CLICK_ACTIONS = ("nothing", "contact", "baseline")


class _Tools:
    def __init__(self, state: State) -> None:
        self._state = state
        self._analysis: Analysis | None = None

    @property
    def _edits(self) -> CurveEdits:
        """The project's, which may be ahead of what is drawn."""
        key = self._analysis.curve.key if self._analysis else ""
        return self._state.project.edits.get(key, CurveEdits())

    @property
    def _is_drawn(self) -> bool:
        """Until an edit is drawn, a second press would repeat it."""
        return bool(self._analysis and self._analysis.curve.edits == self._edits)

    def _save(self, edits: CurveEdits, tooth_at: float | None = None) -> None:
        if self._analysis and (edits != self._edits or tooth_at is not None):
            self._state.edit(self._analysis.curve.key, edits, tooth_at=tooth_at)


class ToothTools(_Tools):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        wide: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 4}
        self._add = button("Add tooth", "Make the dragged range a tooth.", self._add_tooth, **wide)
        self._trim = button(
            "Trim tooth", "Cut the tooth under the dragged range to it.", self._trim_tooth, **wide
        )
        self._remove = button(
            "Remove tooth",
            "Leave out the selected tooth.",
            self._remove_tooth,
            css_classes=["once"],
            **wide,
        )
        self._restore = button(
            "Restore teeth",
            "Go back to the teeth that were found automatically.",
            lambda: self._save(replace(self._edits, added=(), removed=())),
            **wide,
        )
        self.panel = pn.Column(
            pmui.Typography(
                "Drag over the curve, then add or trim.", sx={"fontSize": 13}, margin=4
            ),
            row(self._add, self._trim),
            row(self._remove, self._restore),
            sizing_mode="stretch_width",
            margin=(0, 6),
        )

    def show(self, analysis: Analysis | None) -> None:
        self._analysis = analysis
        self._add.disabled = not (analysis and analysis.time_range and analysis.trace)
        self._trim.disabled = self._add.disabled or self._tooth_under_range() is None
        self._remove.disabled = not (analysis and analysis.tooth)
        self._restore.disabled = not (self._edits.added or self._edits.removed)

    def _range(self) -> tuple[float, float] | None:
        """The dragged range, as far as it lies on the curve."""
        analysis = self._analysis
        if analysis and analysis.time_range and analysis.trace:
            return float(analysis.trace.time[0]), float(analysis.trace.time[-1])
        return None

    def _tooth_under_range(self) -> Tooth | None:
        if not (self._analysis and (ends := self._range())):
            return None
        touched = [t for t in self._analysis.curve.teeth if overlap(t.time_range, ends) > 0]
        return max(touched, key=lambda tooth: overlap(tooth.time_range, ends), default=None)

    def _add_tooth(self) -> None:
        if ends := self._range():
            self._save(self._edits.add_tooth(*ends), sum(ends) / 2)

    def _trim_tooth(self) -> None:
        if self._is_drawn and (ends := self._range()) and (tooth := self._tooth_under_range()):
            start, end = max(ends[0], tooth.time_range[0]), min(ends[1], tooth.time_range[1])
            self._save(self._edits.trim_tooth(tooth.time_range, start, end), (start + end) / 2)

    def _remove_tooth(self) -> None:
        if self._is_drawn and self._analysis and self._analysis.tooth:
            self._save(self._edits.remove_tooth(self._analysis.tooth.time_range))


class ZeroTools(_Tools):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._showing = False
        self._fields = {
            name: field(NumberField, label, description)
            for name, label, description in (
                ("force_offset", "Baseline shift (pN)", "Raises the baseline."),
                ("tilt", "Baseline tilt (pN/nm)", "Turns it about the contact point."),
                ("contact", "Contact shift (nm)", "Moves the point that lengths count from."),
            )
        }
        for name, widget in self._fields.items():
            widget.param.watch(lambda event, name=name: self._typed(name), "value")
        self._click_action = field(
            pmui.Select,
            "A click on the plot places",
            "Choose, then click where it belongs in “As recorded”.",
            options=list(_CLICK_ACTIONS),
        )
        self._restore = button(
            "Restore zero",
            "Go back to the automatic baseline and contact point.",
            lambda: self._save(replace(self._edits, **dict.fromkeys(self._fields, 0.0))),  # type: ignore[arg-type]
        )
        self.panel = pn.Column(
            *self._fields.values(),
            self._click_action,
            self._restore,
            sizing_mode="stretch_width",
            margin=(0, 4),
        )

    def show(self, analysis: Analysis | None) -> None:
        self._analysis = analysis
        # A simulation's force and coordinate are exact.
        fixed = not analysis or analysis.curve.trace.origin == "simulation"
        self._showing = True
        for name, widget in self._fields.items():
            widget.put(getattr(self._edits, name))
            widget.disabled = fixed
        self._showing = False
        self._click_action.disabled = fixed
        self._restore.disabled = not any(getattr(self._edits, name) for name in self._fields)

    def place(self, stage: float, above_baseline: float) -> None:
        """Act on a click at this stage position and height, both as drawn."""
        if not self._analysis or self._click_action.disabled:
            return
        drawn = self._analysis.curve.edits
        if self._click_action.value == "contact":
            self._set("contact", round(drawn.contact + stage, 2))
        elif self._click_action.value == "baseline":
            self._set("force_offset", round(drawn.force_offset + above_baseline, 1))

    def _typed(self, name: str) -> None:
        if self._showing:
            return
        try:
            self._set(name, self._fields[name].number() or 0.0)
        except InputError as error:
            self._state.tell(str(error))
            self.show(self._analysis)

    def _set(self, name: str, value: Any) -> None:
        self._save(replace(self._edits, **{name: value}))
