"""Material widgets in the page's compact style. Every one carries its one-line explanation."""

import math
import re
from contextlib import suppress
from typing import Any

import panel as pn
import panel_material_ui as pmui

from spa_core import InputError

from ..render.private_hooks import tolerant, undelayed

_COMMON = {"sizing_mode": "stretch_width", "size": "small"}


def slider(label: str, description: str, **params: Any) -> Any:
    """A stepped slider if `options` are given, or else one of whole numbers."""
    if "options" in params:
        params |= {"marks": True, "value": params["options"][0]}
    kind = pmui.DiscreteSlider if "options" in params else pmui.IntSlider
    # A gliding thumb would take frames from the plots.
    params |= {"margin": (3, 14), "sx": {"& span": {"transition": "none"}}}
    return undelayed(kind(label=label, description=description, **_COMMON, **params))


def field(kind: type, label: str, description: str, **params: Any) -> Any:
    params = {"margin": (7, 6), **_COMMON, **params}
    widget = kind(label=label, description=description, **params)
    return tolerant(widget) if kind is pmui.Select else widget


def page_menu(titles: list[str], **params: Any) -> pmui.RadioButtonGroup:
    """The row of buttons that switches between the pages of a tab."""
    look = {"whiteSpace": "nowrap", "flex": "auto", "width": "auto", "py": "3px"}
    look["fontSize"] = "calc(13px * var(--spa-scale, 1))"
    sx = {"flexWrap": "wrap", "& button": look}
    return pmui.RadioButtonGroup(options=titles, size="small", margin=(7, 8, 0, 0), sx=sx, **params)


def as_option(text: str) -> str:
    """A name as a menu's entry. The menu would turn ":material/…:" into an icon."""
    return text.replace(":material/", ":\u200bmaterial/")


def typed_number(text: str, label: str) -> float | None:
    """With a decimal point or comma; None for a blank."""
    text = text.strip().replace("−", "-")
    if not text:
        return None
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{label}: the comma in {text} is ambiguous. Type {plain} or {decimal}.")
    with suppress(ValueError):
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    raise InputError(f"{label}: give a number, such as 2.5 or 2e4.")


class NumberField(pmui.TextInput):
    """A number or a blank. The library's number input turns a blank, or "2,5", into 0."""

    def put(self, number: float | None) -> None:
        self.value = "" if number is None else f"{number:.6g}"

    def number(self) -> float | None:
        return typed_number(self.value, self.label)

    def positive(self) -> float | None:
        if (number := self.number()) is not None and number <= 0:
            raise InputError(f"{self.label}: give a positive number, such as 0.05 or 2e4.")
        return number


def button(label: str, description: str, on_click: Any, **params: Any) -> pmui.Button:
    params = {"variant": "outlined", "size": "small", "margin": (7, 6), **params}
    return pmui.Button(
        label=label, description=description, on_click=lambda event: on_click(), **params
    )


def section(title: str, *contents: Any) -> pn.Column:
    """A part of the sidebar that opens on a click, and only then costs the browser anything."""
    body = pn.Column(sizing_mode="stretch_width", margin=(0, 8))

    def toggle(event: Any) -> None:
        body.objects = [] if body.objects else list(contents)
        heading.end_icon = "expand_less" if body.objects else "expand_more"

    heading = pmui.Button(
        label=title,
        end_icon="expand_more",
        variant="text",
        on_click=toggle,
        margin=0,
        sizing_mode="stretch_width",
        sx={
            "justifyContent": "space-between",
            "px": 1.75,
            "color": "text.primary",
            "borderRadius": 0,
            "borderTop": 1,
            "borderColor": "divider",
        },
    )
    return pn.Column(heading, body, sizing_mode="stretch_width")


def row(*contents: Any) -> pn.Row:
    return pn.Row(*contents, sizing_mode="stretch_width")
