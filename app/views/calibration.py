"""The sidebar's section in which a file's constants are corrected."""

from dataclasses import replace
from typing import Any

import panel_material_ui as pmui

from spa_core import InputError
from spa_core.readers import check_temperature

from ..analysis.library import Entry
from ..project.project import ReadOptions
from ..session.state import State
from ..ui.widgets import NumberField, button, field, row, section


def _constants(entry: Entry) -> dict[str, float | None]:
    trace = entry.curves[0].trace
    return {
        "spring_constant": trace.spring_constant,
        "temperature": trace.temperature,
        "sensitivity": trace.source.sensitivity,
    }


class Calibration:
    def __init__(self, state: State) -> None:
        self._state = state
        self._shown: dict[str, str] = {}
        self._fields = {
            "spring_constant": field(
                NumberField,
                "Spring constant (pN/nm)",
                "A new value rescales a force that came from a deflection.",
            ),
            "temperature": field(NumberField, "Temperature (K)", "It sets the thermal energy."),
            "sensitivity": field(
                NumberField,
                "Deflection sensitivity (nm/V)",
                "Only where the file holds the photodiode's voltage.",
            ),
        }
        self._to_all = field(
            pmui.Checkbox,
            "Also files calibrated alike",
            "Apply to every file of this format that has the same constants now.",
        )
        self._apply = button("Apply", "Read the file again with these values.", self._apply_values)
        self._restore = button(
            "Use the file's own",
            "Forget the constants and columns that you gave. What the file lacks is asked again.",
            lambda: state.set_options(
                {entry.upload.key: ReadOptions() for entry in self._chosen()}
            ),
            variant="text",
        )
        self.panel = section(
            "Calibration", *self._fields.values(), self._to_all, row(self._apply, self._restore)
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
        self._restore.disabled = not entry or entry.upload.options == ReadOptions()

    def _chosen(self) -> list[Entry]:
        entry = self._state.entry
        if not (entry and entry.curves and self._to_all.value):
            return [entry] if entry else []

        def signature(of: Entry) -> object:
            return of.curves and (
                of.curves[0].trace.source.format,
                _constants(of),
                of.upload.provenance,
            )

        wanted = signature(entry)
        return [e for e in self._state.library.entries.values() if signature(e) == wanted]

    def _apply_values(self) -> None:
        entry = self._state.entry
        if not (entry and entry.curves):
            return
        try:
            # A value that was not touched stays exact.
            changes = {
                name: widget.positive()
                for name, widget in self._fields.items()
                if widget.value != self._shown[name]
            }
            if changes.get("temperature"):
                check_temperature(changes["temperature"])
        except InputError as error:
            self._state.tell(str(error))
            return
        self._state.messages = ()
        source = entry.curves[0].trace.source
        if "spring_constant" in changes and not source.from_deflection:
            self._state.tell(
                f"{entry.upload.name} gives the force itself, so a new spring constant does not "
                "rescale it.",
                tone="info",
            )
        self._state.set_options(
            {e.upload.key: replace(e.upload.options, **changes) for e in self._chosen()}
        )
