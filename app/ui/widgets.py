"""Material widgets in the page's compact style. Every one carries its one-line explanation."""

import math
from contextlib import suppress
from typing import Any

import panel as pn
import panel_material_ui as pmui

from spa_core import InputError

_COMMON = {"sizing_mode": "stretch_width", "size": "small"}


def slider(label: str, description: str, **params: Any) -> Any:
    """A stepped slider if `options` are given, or else one of whole numbers."""
    if "options" in params:
        params |= {"marks": True, "value": params["options"][0]}
    kind = pmui.DiscreteSlider if "options" in params else pmui.IntSlider
    return kind(label=label, description=description, margin=(3, 14), **_COMMON, **params)


def field(kind: type, label: str, description: str, **params: Any) -> Any:
    params = {"margin": (7, 6), **_COMMON, **params}
    return kind(label=label, description=description, **params)


class NumberField(pmui.TextInput):
    """A positive number or a blank. The library's number input shows a blank as 0."""

    def put(self, number: float | None) -> None:
        self.value = "" if number is None else f"{number:.6g}"

    def number(self) -> float | None:
        if not self.value.strip():
            return None
        with suppress(ValueError):
            if 0 < (number := float(self.value)) < math.inf:
                return number
        raise InputError(f"{self.label}: give a positive number, such as 0.05 or 2e4.")


def button(label: str, description: str, on_click: Any, **params: Any) -> pmui.Button:
    params = {"variant": "outlined", "size": "small", "margin": (7, 6), **params}
    return pmui.Button(
        label=label, description=description, on_click=lambda event: on_click(), **params
    )


def section(title: str, *contents: Any) -> pmui.Card:
    """A part of the sidebar that opens on a click."""
    return pmui.Card(
        *contents,
        title=title,
        title_variant="body1",
        collapsed=True,
        elevation=0,
        square=True,
        margin=0,
        sizing_mode="stretch_width",
        sx={
            "borderTop": 1,
            "borderColor": "divider",
            "& .MuiCardHeader-root": {"py": 0.25, "px": 1.75},
            "& .MuiCardContent-root": {"p": "0 8px 6px !important"},
        },
    )


def row(*contents: Any) -> pn.Row:
    return pn.Row(*contents, sizing_mode="stretch_width")
