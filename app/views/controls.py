"""The sidebar's sliders and options."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import spa_core as spa

from ..project.settings import DISPLAY, SETTINGS, Setting
from ..session.state import State
from ..ui.widgets import field, row, section, slider
from .fit_buttons import fit_buttons

_SCHEMA = SETTINGS | DISPLAY
_SLIDERS = ("windows", "noise", "alpha", "stride")


class Controls:
    """A widget for each setting, kept in step with the state."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._following = False
        self.widgets = widgets = {name: _widget(setting) for name, setting in _SCHEMA.items()}
        self._follow_state()
        for name, widget in widgets.items():
            widget.param.watch(partial(self._changed, _SCHEMA[name]), "value")
        state.param.watch(self._follow_state, ["settings", "display", "analysis", "tab"])

        def line(*names: str) -> pn.Row:
            return row(*(widgets[name] for name in names))

        self.sliders = [line("windows"), line("noise"), line("alpha", "stride"), fit_buttons(state)]
        self.more = section(
            "More settings",
            line("lag", "paths"),
            line("energy", "md_length"),
            *map(line, ("seed", "chain", "normal_lines")),
        )

    def _changed(self, setting: Setting, event: Any) -> None:
        if self._following or event.new is None:
            return
        value = (event.new or None) if setting.default is None else event.new
        if isinstance(event.obj, pmui.TextInput):
            try:
                value = setting.parse(event.new)
            except spa.InputError:
                # The text is left alone: changing it from here can start an endless exchange.
                problem = f"Not used. Give {setting.allowed}."
                event.obj.param.update(error_state=True, helper_text=problem)
                return
            event.obj.param.update(error_state=False, helper_text="")
        change = self._state.set_display if setting.name in DISPLAY else self._state.set_settings
        change(**{setting.name: value})

    def _follow_state(self, *events: Any) -> None:
        self._following = True
        try:
            with pn.io.hold():
                self._show_what_is_used()
                for name, value in (vars(self._state.settings) | vars(self._state.display)).items():
                    _put(self.widgets[name], value)
        finally:
            self._following = False

    def _show_what_is_used(self) -> None:
        state, settings = self._state, self._state.settings
        # The virtual experiment has a fit of its own.
        analysis = None if state.tab == "Simulate" else state.analysis
        model = analysis.result.model if analysis and analysis.result else None
        used = {"windows": model.window_count, "noise": model.noise} if model else {}
        reach = {"windows": analysis.max_windows, "stride": analysis.max_stride} if analysis else {}
        for name in ("windows", "noise", "stride"):
            setting, value, widget = _SCHEMA[name], getattr(settings, name), self.widgets[name]
            caption = ""
            if value in (None, "auto"):
                chosen = model and analysis and getattr(analysis.settings, name) == value
                caption = f"auto ({used[name]})" if chosen else "auto"
            elif setting.limits and not model:
                caption = f"up to {value}" * (value > 1)
            elif setting.limits and value > reach[name]:
                caption = f"{reach[name]}, the most here"
            if setting.limits:
                _change(widget, end=max(reach[name], 2) if model else setting.limits[1])
            label = f"{setting.label}: {caption}" if caption else setting.label
            _change(widget, label=label, show_value=not caption)


def _widget(setting: Setting) -> Any:
    label, text, options = setting.label, setting.help, list(setting.choices)
    if setting.name in _SLIDERS:
        text += " Far left: chosen from the data." * (setting.default in (None, "auto"))
        if options or not setting.limits:
            return slider(label, text, options=options, track=False)
        least, most = setting.limits
        return slider(label, text, start=0 if setting.default is None else least, end=most)
    if setting.kind is bool:
        return field(pmui.Checkbox, label, text)
    if options:
        return field(pmui.Select, label, text, options=options)
    return field(pmui.TextInput, label, text)


def _put(widget: Any, value: Any) -> None:
    options = getattr(widget, "options", None)
    if options and value not in options:
        widget.options = sorted([*options, value])
    if isinstance(widget, pmui.TextInput):
        _change(widget, value=str(value), error_state=False, helper_text="")
    else:
        _change(widget, value=0 if value is None else value)


def _change(widget: Any, **values: Any) -> None:
    """Even an update that changes nothing takes time, and all widgets get one at each move."""
    if any(getattr(widget, name) != value for name, value in values.items()):
        widget.param.update(**values)
