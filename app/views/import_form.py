"""The import panel's fields: columns with their units and signs, and constants."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui

from spa_core import InputError, units
from spa_core.readers import ROLES, UNITS, check_temperature

from ..content.questions import AS_IT_IS, LAST_TO_FIRST, NEGATED, sign_label
from ..project.project import ReadOptions
from ..ui.widgets import NumberField, as_option, field, row

_NONE, _UNKNOWN = "none", "choose…"
_SIGNS = {"from the curve": 0, AS_IT_IS: 1, NEGATED: -1}
_MEANINGS = {
    "time": "Leave it out if there is none; a speed or a sampling rate then times the rows.",
    "stage": "The piezo's height, the trap's position or the steering target. It grows on pulling.",
    "extension": "The tip–sample separation, the beads' distance or the pulled distance.",
    "force": "Tension is positive.",
    "deflection": "The cantilever's bend, as a length or in volts, in place of the force.",
}
_CONSTANTS = {
    "spring_constant": (
        "Spring constant",
        "Of the cantilever, the traps in series, or the steering spring.",
        {
            "pN/nm": 1.0,
            "N/m": 1e3,
            "kJ/mol/nm²": units.KJ_PER_MOL,
            "kcal/mol/Å²": units.KCAL_PER_MOL / units.ANGSTROM**2,
        },
    ),
    "speed": (
        "Pulling speed",
        "Negative only for a reverse pull whose file does not show its direction.",
        {"nm/s": 1.0, "µm/s": 1e3, "nm/ps": 1e12, "nm/ns": 1e9, "Å/ps": 1e11, "Å/ns": 1e8},
    ),
    "sample_rate": (
        "Sampling rate",
        "Rows per unit of time. Give this or the speed.",
        {"Hz": 1.0, "kHz": 1e3, "per ps": 1e12},
    ),
    "sensitivity": ("Deflection sensitivity", "Turns volts into a length.", {"nm/V": 1.0}),
    "temperature": ("Temperature", "Left blank, it is the file's or is assumed.", {"K": 1.0}),
}


def origin_field() -> Any:
    options = {
        "told from its data": "",
        "AFM": "afm",
        "tweezers": "tweezers",
        "simulation": "simulation",
    }
    meaning = "What made a table. Only AFM curves are zeroed. Tweezers keep their relaxations too."
    return field(pmui.Select, "Origin", meaning, options=options)


class ColumnForm:
    """Edits a mapping for `read(columns=...)`."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._rows = {
            role: {
                "column": field(pmui.Select, role.capitalize(), _MEANINGS[role], options=[_NONE]),
                "unit": field(
                    pmui.Select,
                    f"Unit of {role}",
                    "What the column's numbers are in.",
                    options=[_UNKNOWN, *UNITS[role]],
                ),
                "sign": field(
                    pmui.Select,
                    sign_label(role),
                    "Negate it if it runs the other way.",
                    options=_SIGNS,
                ),
            }
            for role in ROLES
        }
        self._rows["time"]["sign"] = field(
            NumberField,
            "Multiplied by",
            "For a count of steps: the length of one step.",
        )
        self._switches = {
            "zero": field(
                pmui.Checkbox,
                "Find baseline and contact",
                "Untick this if the curve is zeroed already. Tweezers and MD are never zeroed.",
            ),
            "reverse": field(pmui.Checkbox, LAST_TO_FIRST, "Read the table from its end."),
        }
        self._names: Sequence[str] = ()
        self._suggestion: Mapping[str, Any] = {}
        for widgets in self._rows.values():
            widgets["column"].param.watch(lambda event: self._enable(), "value")
            for widget in widgets.values():
                widget.param.watch(lambda event: on_change(), "value")
        for switch in self._switches.values():
            switch.param.watch(lambda event: on_change(), "value")
        self.panel = pn.Column(
            *(row(*widgets.values()) for widgets in self._rows.values()),
            row(*self._switches.values()),
            sizing_mode="stretch_width",
        )

    def fill(self, names: Sequence[str], mapping: Mapping[str, Any]) -> None:
        self._names, self._suggestion = names, mapping
        options = {_NONE: -1} | {as_option(column_label(names, i)): i for i in range(len(names))}
        for role, widgets in self._rows.items():
            choice = mapping.get(role) or {}
            column = names.index(choice["column"]) if choice.get("column") in names else -1
            widgets["column"].param.update(options=options, value=column)
            widgets["unit"].value = choice.get("unit") or _UNKNOWN
            if role == "time":
                widgets["sign"].put(choice.get("scale", 1))
            else:
                widgets["sign"].value = choice.get("sign") or 0
        self._switches["zero"].value = mapping.get("zero", True)
        self._switches["reverse"].value = mapping.get("reverse", False)
        self._enable()

    def _enable(self) -> None:
        for widgets in self._rows.values():
            widgets["unit"].disabled = widgets["sign"].disabled = widgets["column"].value == -1

    def answer(self) -> dict[str, Any]:
        """The finished mapping; InputError if the form is not complete."""
        mapping = self.mapping()
        if unitless := [role for role in ROLES if mapping[role] and not mapping[role]["unit"]]:
            raise InputError(f"Choose the unit of the {' and of the '.join(unitless)}.")
        if mapping["time"]:
            mapping["time"]["scale"] = self._rows["time"]["sign"].positive() or 1
        return mapping

    def mapping(self) -> dict[str, Any]:
        """A role that is left out is None, and so is a unit that is still to be chosen."""
        mapping: dict[str, Any] = {name: box.value for name, box in self._switches.items()}
        for role, widgets in self._rows.items():
            column, unit, third = (widget.value for widget in widgets.values())
            if column not in range(len(self._names)):
                mapping[role] = None
                continue
            suggested = self._suggestion.get(role) or {}
            scale = (
                suggested.get("scale", 1) if suggested.get("column") == self._names[column] else 1
            )
            mapping[role] = {
                "column": self._names[column],
                "unit": None if unit == _UNKNOWN else unit,
                "sign": None if role == "time" else third or None,
                "scale": scale,
            }
        return mapping


def column_label(names: Sequence[str], index: int) -> str:
    name = names[index][:40]
    return name.capitalize() if name.lower() == f"column {index + 1}" else f"{index + 1}: {name}"


class ConstantForm:
    """Edits the constants of `ReadOptions`, in the units that people have them in."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._rows: dict[str, Any] = {
            name: row(
                field(NumberField, label, meaning),
                field(pmui.Select, f"Unit of {label.lower()}", "", options=sizes),
            )
            for name, (label, meaning, sizes) in _CONSTANTS.items()
        }
        self._origin = origin_field()
        self._shown: dict[str, tuple[str, float, float | None]] = {}
        for widget in (self._origin, *(widget for pair in self._rows.values() for widget in pair)):
            widget.param.watch(lambda event: on_change(), "value")
        self.panel = pn.Column(*self._rows.values(), self._origin, sizing_mode="stretch_width")

    def fill(self, options: ReadOptions) -> None:
        self._origin.value = options.origin or ""
        for name, (amount, unit) in self._rows.items():
            value = getattr(options, name)
            amount.put(value and value / unit.value)
            self._shown[name] = amount.value, unit.value, value

    def ask_for(self, names: set[str]) -> None:
        """Show these, the temperature, and whatever has a value already."""
        names = names | {"temperature"}
        self._origin.visible = "origin" in names or bool(self._origin.value)
        for name, widgets in self._rows.items():
            widgets.visible = name in names or bool(widgets[0].value)

    def constants(self) -> dict[str, Any]:
        """Raises InputError for an impossible value. One that was not touched stays exact."""
        values: dict[str, Any] = {"origin": self._origin.value or None}
        for name, (amount, unit) in self._rows.items():
            text, size, exact = self._shown[name]
            number = amount.number() if name == "speed" else amount.positive()
            untouched = (amount.value, unit.value) == (text, size)
            values[name] = exact if untouched else number and number * unit.value
        if values["temperature"]:
            check_temperature(values["temperature"])
        return values
