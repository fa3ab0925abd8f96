"""The sidebar's sliders and options."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

import spa_core as spa

from ..analysis.analysis import Analysis
from ..analysis.settings_file import MOST_SEED
from ..project.project import Settings
from ..project.units import ENERGY_UNITS, LENGTH_UNITS
from ..session.state import State
from ..ui.widgets import NumberField, field, row, section, slider
from .fit_buttons import fit_buttons

ALPHAS = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1)
# Further than this a slider's steps would be finer than a pixel.
_MOST_WINDOWS = 200
_MOST_STRIDE = 50


class Controls:
    """Widgets named after the fields of `Settings` and `Display`, kept in step with the state."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._following = False
        self._settings = {
            "windows": slider(
                "Windows M",
                "How many pieces the selection is cut into. Far left: chosen from the data.",
                start=0,
                end=40,
            ),
            "noise": slider(
                "Noise scheme",
                "How instrument noise is told from thermal motion. Far left: chosen from the data.",
                options=list(spa.NOISE_SCHEMES),
                track=False,
            ),
            "alpha": slider(
                "Level α",
                "How often the test may reject a window where the model is right.",
                options=list(ALPHAS),
                track=False,
            ),
            "stride": slider("Stride", "Use only every so many samples.", start=1, end=10),
            "lag": field(
                pmui.Select,
                "Q-test lag",
                "How many samples apart the residuals are that Q compares.",
                options=[1, 2, 3, 4, 5],
            ),
            "paths": field(
                pmui.Select,
                "Work paths",
                "How many repeats of the pull are simulated.",
                options=[500, 2500, 10_000, 50_000],
            ),
        }
        self._seed = field(NumberField, "Seed", "The same seed gives the same simulated work.")
        self._display = {
            "energy": field(
                pmui.Select,
                "Work unit",
                "“auto” is pN·nm for AFM and kT for MD.",
                options=list(ENERGY_UNITS),
            ),
            "md_length": field(
                pmui.Select, "MD length", "The unit of length for MD.", options=list(LENGTH_UNITS)
            ),
            "chain": field(
                pmui.Checkbox, "Worm-like chain", "Overlay the tooth's worm-like chain fit."
            ),
            "normal_lines": field(
                pmui.Checkbox,
                "N(0, 1) lines in the Q-test",
                "The large-sample 5% and 1% lines, for comparison. They decide nothing.",
            ),
        }
        self._follow_state()
        for name, widget in (self._settings | self._display).items():
            widget.param.watch(lambda event, name=name: self._changed(name, event.new), "value")
        self._seed.param.watch(self._seed_typed, "value")
        state.param.watch(self._follow_state, ["settings", "display", "analysis", "tab"])

        windows, noise, alpha, stride, lag, paths = self._settings.values()
        energy, length, chain, normal_lines = self._display.values()
        self.sliders = [windows, noise, row(alpha, stride), fit_buttons(state)]
        self.more = section(
            "More settings",
            row(lag, paths),
            row(energy, length),
            row(self._seed),
            chain,
            normal_lines,
        )

    def _changed(self, name: str, value: Any) -> None:
        if self._following or value is None:
            return
        if name in self._display:
            self._state.set_display(**{name: value})
        else:
            self._state.set_settings(**{name: (value or None) if name == "windows" else value})

    def _seed_typed(self, event: Any) -> None:
        text = event.new.strip()
        if text.isdecimal() and len(text) < 12 and int(text) <= MOST_SEED:
            self._changed("seed", int(text))
        else:
            self._state.tell(f"Seed: give a whole number from 0 to {MOST_SEED}.")
            self._follow_state()

    def _follow_state(self, *events: Any) -> None:
        # The virtual experiment has a fit of its own.
        analysis = None if self._state.tab == "Simulate" else self._state.analysis
        settings = self._state.settings
        values = vars(settings) | vars(self._state.display) | {"windows": settings.windows or 0}
        windows, noise, stride = (self._settings[name] for name in ("windows", "noise", "stride"))
        self._following = True
        try:
            with pn.io.hold():
                if analysis and analysis.result:
                    windows.end = min(analysis.max_windows, max(_MOST_WINDOWS, values["windows"]))
                    stride.end = max(min(analysis.max_stride, _MOST_STRIDE), 2)
                elif self._state.tab == "Simulate":
                    windows.end, stride.end = _MOST_WINDOWS, _MOST_STRIDE
                for name, widget in (self._settings | self._display).items():
                    options = getattr(widget, "options", None)
                    if options and values[name] not in options:
                        widget.options = sorted([*options, values[name]])
                    widget.value = values[name]
                self._seed.value = str(settings.seed)
                _caption(windows, "Windows M", _windows_in_use(settings, analysis))
                _caption(noise, "Noise scheme", _noise_in_use(settings, analysis))
        finally:
            self._following = False


def _caption(slider: Any, label: str, in_use: str) -> None:
    """Show `in_use` in place of the slider's own value, unless it is empty."""
    slider.param.update(label=f"{label}: {in_use}" if in_use else label, show_value=not in_use)


def _windows_in_use(settings: Settings, analysis: Analysis | None) -> str:
    result = analysis and analysis.result
    if not (analysis and result):
        return "" if settings.windows else "auto"
    if settings.windows:
        most = analysis.max_windows
        return f"{most}, the most here" if settings.windows > most else ""
    return "auto" if analysis.settings.windows else f"auto ({result.model.window_count})"


def _noise_in_use(settings: Settings, analysis: Analysis | None) -> str:
    if analysis and analysis.result and settings.noise == analysis.settings.noise == "auto":
        return f"auto ({analysis.result.model.noise})"
    return "auto" if settings.noise == "auto" else ""
