"""The sidebar's section in which a file's constants are corrected."""

from dataclasses import replace
from typing import Any

import panel_material_ui as pmui

from spa_core import InputError, SpringlessTrace
from spa_core.readers import check_temperature

from ..analysis.answers import has_guessed_columns
from ..analysis.library import Entry
from ..project.project import ReadOptions
from ..session.state import State
from ..ui.widgets import NumberField, button, field, row, section
from .import_form import origin_field


def _constants(entry: Entry) -> dict[str, float | None]:
    trace = entry.curves[0].trace
    return {
        "spring_constant": None if isinstance(trace, SpringlessTrace) else trace.spring_constant,
        "temperature": trace.temperature,
        "sensitivity": trace.source.sensitivity,
        "sample_rate": entry.upload.options.sample_rate,
    }


def _own_options(entry: Entry) -> ReadOptions:
    options = entry.upload.options
    return options.with_the_files_own(entry.sources[0]) if entry.sources else options


class Calibration:
    def __init__(self, state: State) -> None:
        self._state = state
        self._shown: dict[str, str] = {}
        self._fields = {
            "spring_constant": field(
                NumberField,
                "Spring constant (pN/nm)",
                "It rescales a force that came from a deflection. Give two traps in series.",
            ),
            "temperature": field(NumberField, "Temperature (K)", "It sets the thermal energy."),
            "sensitivity": field(
                NumberField,
                "Deflection sensitivity (nm/V)",
                "Only where the file holds the photodiode's voltage.",
            ),
            "sample_rate": field(
                NumberField, "Sampling rate (Hz)", "The file has no clock. Rates and σ² need one."
            ),
        }
        self._origin = origin_field()
        self._to_all = field(
            pmui.Checkbox,
            "Also files calibrated alike",
            "Apply to every file of this format that has the same constants now.",
        )
        self._apply = button("Apply", "Read the file again with these values.", self._apply_values)
        self._restore = button(
            "Use the file's own",
            "Go back to the constants that the file states. Your columns and edits stay.",
            self._restore_values,
            variant="text",
        )
        self._revise = button(
            "Change columns or timing",
            "Go back to the import panel for this file.",
            lambda: setattr(state, "revising", state.entry.upload.key if state.entry else ""),
            variant="text",
        )
        self.panel = section(
            "Calibration",
            *self._fields.values(),
            self._origin,
            self._to_all,
            row(self._apply, self._restore),
            self._revise,
        )
        state.param.watch(self._follow_state, "entry")
        self._follow_state()

    def _follow_state(self, *events: Any) -> None:
        entry = self._state.entry
        constants = _constants(entry) if entry and entry.curves else dict.fromkeys(self._fields)
        assumed = entry.curves[0].trace.source.assumed if entry and entry.curves else frozenset()
        for name, widget in self._fields.items():
            # An assumed value stays out of its field, so that only typing it confirms it.
            widget.put(None if name in assumed else constants[name])
            widget.disabled, self._shown[name] = constants[name] is None, widget.value
        mark = f", assumed {constants['temperature']:g}" if "temperature" in assumed else ""
        self._fields["temperature"].label = f"Temperature (K){mark}"
        self._apply.disabled = not (entry and entry.curves)
        options = entry.upload.options if entry else ReadOptions()
        self._restore.disabled = not entry or _own_options(entry) == options
        trace = entry.curves[0].trace if entry and entry.curves else None
        trapped = trace is not None and trace.origin == "tweezers"
        untimed = trace is not None and not trace.has_clock
        self._fields["spring_constant"].disabled &= not trapped
        rate = self._fields["sample_rate"]
        rate.param.update(disabled=False, visible=untimed or (trapped and bool(rate.value)))
        answered = options.columns or options.speed or options.sample_rate
        self._revise.visible = bool(answered or (entry and has_guessed_columns(entry)))
        self._origin.value = self._shown["origin"] = "" if trace is None else trace.origin
        self._origin.disabled = trace is None or bool(trace.source.stated_origin)

    def _chosen(self) -> list[Entry]:
        entry = self._state.entry
        if not (entry and entry.curves and self._to_all.value):
            return [entry] if entry else []

        def signature(of: Entry) -> object:
            return of.curves and (
                of.curves[0].trace.source.format,
                of.curves[0].trace.origin,
                _constants(of),
                of.upload.provenance,
            )

        wanted = signature(entry)
        return [e for e in self._state.library.entries.values() if signature(e) == wanted]

    def _restore_values(self) -> None:
        self._state.set_options({entry.upload.key: _own_options(entry) for entry in self._chosen()})

    def _apply_values(self) -> None:
        entry = self._state.entry
        if not (entry and entry.curves):
            return
        try:
            # A value that was not touched stays exact.
            changes: dict[str, Any] = {
                name: widget.positive()
                for name, widget in self._fields.items()
                if widget.value != self._shown[name]
            }
            if changes.get("temperature"):
                check_temperature(changes["temperature"])
        except InputError as error:
            self._state.tell(str(error))
            return
        if self._origin.value != self._shown["origin"]:
            changes["origin"] = self._origin.value or None
        self._state.messages = ()
        source = entry.curves[0].trace.source
        corrects = "spring_constant" in changes and self._shown["spring_constant"]
        if corrects and not source.from_deflection:
            self._state.tell(
                f"{entry.upload.name} gives the force itself, so a new spring constant does not "
                "rescale it.",
                tone="info",
            )
        self._state.set_options(
            {e.upload.key: replace(e.upload.options, **changes) for e in self._chosen()}
        )
