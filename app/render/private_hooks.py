"""Every use of Panel's and Bokeh's private parts, so that an upgrade has one file to check.

Each hook has a test in `tests/app/test_private_hooks.py`. `pyproject.toml` holds the libraries
at the minor versions with which those tests pass. The names `_esm`, `_stylesheets`, `_handle_msg`
and `_send_msg` are not hooks: Panel documents them for custom components.
"""

import asyncio
from types import SimpleNamespace
from typing import Any

import numpy as np
import panel as pn
from bokeh.core.serialization import Serializer
from bokeh.server.views.ws import WSHandler
from panel.io.document import dispatch_tornado

BOKEH_JS = """
function change(module, name, members) {
  const {prototype} = window.Bokeh.require(module)[name]
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(members(prototype)))
}
if (!window.Bokeh.isChanged) {
  window.Bokeh.isChanged = true
  // A button that is down for 0.3 s would count as a "press", which ends in no click and no drag.
  window.Bokeh.require("core/ui_gestures").UIGestures.press_threshold = 2 ** 30
  // For each colour and font, it would ask whether a CSS variable overrides it. We set none.
  change("core/visuals/visual", "VisualProperties", () => ({_get_css_value: () => ""}))
  // For each label, it would make the browser work out the page's styles.
  change("models/plots/plot_canvas", "PlotView", (plain) => {
    const {get} = Object.getOwnPropertyDescriptor(plain, "base_font_size")
    return {get base_font_size() { return this.fontSize ??= get.call(this) }}
  })
  change("models/renderers/glyph_renderer", "GlyphRendererView", ({build_glyph_view}) => ({
    // It would prepare each layer five times: plain, selected, unselected, muted and thinned.
    async build_glyph_view(model) {
      if (!this.glyph) return build_glyph_view.call(this, model)
      const idle = ["set_base", "set_data", "set_visuals", "after_visuals", "map_data", "remove"]
      return Object.assign(Object.create(this.glyph), ...idle.map((name) => ({[name]() {}})))
    },
    // Storing the points in view, which only legends read, would prepare it again at each paint.
    _update_masked_indices() { return this.glyph.mask_data() },
    // A layer on the upper canvas would spill over the axes.
    get needs_clip() { return true },
  }))
}
"""
_BROWSERS_OWN = ("dark_theme", "sidebar_open", "sidebar_width")


class _Inline(np.ndarray):
    pass


_IN_MESSAGE = Serializer(deferred=False)
Serializer.register(_Inline, lambda array, _: _IN_MESSAGE.encode(np.asarray(array)))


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


def drop_busy_flag() -> None:
    """Panel has one flag for the whole server, so any session's event would redraw every page."""
    for name in ("_add_busy_event", "_remove_busy_event"):
        setattr(pn.state, name, lambda event: None)


def send_messages_whole() -> None:
    """Bokeh locks the socket while it sends a message's frames one by one, and Panel would then
    hold back its own messages for 10 ms or more."""

    async def send(socket: Any, message: Any) -> None:
        # Tornado turns Nagle's algorithm on after the handshake, which holds a reply for 40 ms.
        if socket.ws_connection:
            socket.set_nodelay(True)
        connection: Any = SimpleNamespace(_socket=socket)
        await asyncio.gather(*dispatch_tornado(connection, msg=message), return_exceptions=True)

    WSHandler.send_message = send  # type: ignore[method-assign, assignment]


def seal(page: Any) -> None:
    """Take from the browser only what a user can change about the page's frame.

    Panel accepts any parameter, even a constant one, and sends back the file that `logo` names.
    """
    convert = page._process_property_change
    page._process_property_change = lambda changes: convert(
        {name: value for name, value in changes.items() if name in _BROWSERS_OWN}
    )


def web_application(server: Any) -> Any:
    """The Tornado application of a Bokeh server, which holds its routes."""
    return server._tornado
