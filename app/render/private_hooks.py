"""Every use of Panel's and Bokeh's private parts, so that an upgrade has one file to check.

Each hook has a test in `tests/app/test_private_hooks.py`. `pyproject.toml` holds the libraries
at the minor versions with which those tests pass. The names `_esm`, `_stylesheets`, `_handle_msg`
and `_send_msg` are not hooks: Panel documents them for custom components.
"""

import socket
from typing import Any

import numpy as np
import panel as pn
from bokeh.core.serialization import Serializer
from panel.util import edit_readonly

# For each colour and font that it paints, BokehJS asks whether a CSS variable overrides it. We set
# none, and asking takes a third of the time to lay out and paint a figure.
SKIP_CSS_LOOKUPS = """
const visuals = window.Bokeh.require?.("core/visuals/visual")
if (visuals) visuals.VisualProperties.prototype._get_css_value = () => ""
"""
# BokehJS takes a button that is down for 0.3 s for a "press", which ends in no click and no drag.
COUNT_SLOW_CLICKS = """
const gestures = window.Bokeh.require?.("core/ui_gestures")
if (gestures) gestures.UIGestures.press_threshold = 2 ** 30
"""
_BROWSERS_OWN = ("dark_theme", "sidebar_open", "sidebar_width")


class _Inline(np.ndarray):
    pass


Serializer.register(_Inline, lambda array, _: Serializer(deferred=False).encode(np.asarray(array)))


def inline(array: np.ndarray) -> np.ndarray:
    """The array, marked to travel inside its message. Bokeh would send two more frames for each."""
    return array.view(_Inline)


class LastingPane(pn.pane.Bokeh):
    """Panel drops a figure's callbacks when it leaves the page, but ours return with their tab."""

    # Keeps Panel from choosing this pane for figures that are not given to it by name.
    priority = False

    def _cleanup(self, root: Any = None) -> None:
        listeners = self.object._event_callbacks
        super()._cleanup(root)
        self.object._event_callbacks = listeners


def undelayed(widget: Any) -> Any:
    """Panel would sit on each change for 50 ms. Our jobs already drop values that are overtaken."""
    widget._debounce = 0
    return widget


def tolerant(menu: Any) -> Any:
    """The browser can send back a value after its option has gone. Panel would raise an error."""
    convert = menu._process_property_change
    menu._process_property_change = lambda changes: convert(
        {
            n: v
            for n, v in changes.items()
            if n != "value" or v in (*menu.labels, *menu.unicode_values)
        }
    )
    return menu


def ignore_busy_flag(page: Any) -> None:
    """Panel has one flag for the whole server, so any session's event would redraw every page."""
    with edit_readonly(page):
        page.busy = False


def seal(page: Any) -> None:
    """Take from the browser only what a user can change about the page's frame.

    Panel accepts any parameter, even a constant one, and sends back the file that `logo` names.
    """
    convert = page._process_property_change
    page._process_property_change = lambda changes: convert(
        {name: value for name, value in changes.items() if name in _BROWSERS_OWN}
    )


def listeners(server: Any) -> list[socket.socket]:
    """The sockets on which a Bokeh server accepts connections."""
    return list(server._http._sockets.values())


def web_application(server: Any) -> Any:
    """The Tornado application of a Bokeh server, which holds its routes."""
    return server._tornado
