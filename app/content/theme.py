"""Every colour on the page and in its figures.

The data colours come from Okabe and Ito's palette for colour-blind readers, and each is legible
on both surfaces, so that a change of theme redraws no data.
"""

from dataclasses import dataclass
from typing import Any

MODEL = "#2B86C5"
MEASURED = "#E69F00"
REJECTED = "#D55E00"
CHAIN = "#009E73"
TRANSITION = "#CC79A7"
GHOST = "#9467D8"
RAW = "#9AA5B1"
REFERENCE = "#7B8794"
GROUPS = (MODEL, MEASURED, CHAIN, TRANSITION, "#56B4E9", REJECTED, REFERENCE)

BAND_ALPHA = 0.22
SHADE_ALPHA = 0.16
HEADER = "#14283C"
FONT = "Roboto, system-ui, sans-serif"
# Otherwise a tooltip wraps to the width of its control, and is cut off by the sidebar's edge.
_TOOLTIP = {
    "styleOverrides": {"tooltip": {"width": "max-content", "maxWidth": 250}},
    "defaultProps": {
        "disableInteractive": True,
        "slotProps": {"popper": {"popperOptions": {"strategy": "fixed"}}},
    },
}


@dataclass(frozen=True, kw_only=True)
class Surface:
    """The colours that differ between the light and the dark theme."""

    page: str
    card: str
    line: str
    text: str
    muted: str
    accent: str


LIGHT = Surface(
    page="#F1F4F7",
    card="#FFFFFF",
    line="#DAE0E7",
    text="#1B2733",
    muted="#586675",
    accent="#0B6CB0",
)
DARK = Surface(
    page="#0F151C",
    card="#19222C",
    line="#2F3C4A",
    text="#E4EAF0",
    muted="#9EACBA",
    accent="#56B4E9",
)


def material_theme() -> dict[str, Any]:
    """Both themes as Material UI takes them. It passes them on to the figures' axes."""
    return {"light": _material(LIGHT), "dark": _material(DARK)}


def _material(surface: Surface) -> dict[str, Any]:
    return {
        "palette": {
            "primary": {"main": surface.accent},
            "success": {"main": CHAIN},
            "warning": {"main": MEASURED},
            "error": {"main": REJECTED},
            "background": {"default": surface.page, "paper": surface.card},
            "text": {"primary": surface.text, "secondary": surface.muted},
            "divider": surface.line,
            "default": {"dark": surface.muted},  # plain icons, such as the player's
        },
        "typography": {
            "fontFamily": FONT,
            "fontSize": 13.5,
            "body1": {"fontSize": 13.5},
            "button": {"textTransform": "none"},
        },
        "components": {"MuiTooltip": _TOOLTIP},
        "shape": {"borderRadius": 6},
    }
