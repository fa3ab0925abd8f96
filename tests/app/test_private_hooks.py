"""Each hook does what the plain library does not. Those in JavaScript have browser tests."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock, call

import numpy as np
import panel as pn
import panel_material_ui as pmui
import pytest
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.plotting import figure
from bokeh.protocol import Protocol
from bokeh.server.views.ws import WSHandler
from tornado.locks import Lock
from tornado.web import Application
from tornado.websocket import WebSocketHandler

from spa_lab.render import private_hooks as hooks
from spa_lab.server.options import ServerOptions
from spa_lab.server.serve import make_server


def test_an_inline_array_needs_no_buffer():
    values = np.arange(3.0)
    assert Serializer().serialize(values).buffers
    assert not Serializer().serialize(hooks.inline(values)).buffers


@pytest.mark.parametrize(("kind", "kept"), [(pn.pane.Bokeh, False), (hooks.LastingPane, True)])
def test_a_lasting_pane_keeps_its_figures_callbacks(kind, kept):
    plot = figure()
    plot.on_event("tap", lambda event: None)
    column = pn.Column(kind(plot))
    column.get_root(Document())
    column.objects = []
    assert bool(plot._event_callbacks.get("tap")) == kept


def test_a_tolerant_menu_passes_over_an_option_that_has_gone():
    with pytest.raises(ValueError, match="not in list"):
        pmui.Select(options=["a", "b"])._process_events({"value": "gone"})
    menu = hooks.tolerant(pmui.Select(options={"One": 1, "Two": 2}))
    menu._process_events({"value": "gone"})
    assert menu.value == 1
    menu._process_events({"value": "2"})
    assert menu.value == 2


def test_an_undelayed_widget_waits_for_nothing():
    delays = []

    class Timed(Document):
        session_context = True

        def add_timeout_callback(self, callback, milliseconds):
            delays.append(milliseconds)

    for widget in (pmui.IntSlider(), hooks.undelayed(pmui.IntSlider())):
        widget._server_change(Timed(), "", None, "value", 0, 1)
    assert delays == [50, 0]


def test_an_event_raises_no_busy_flag(monkeypatch):
    seen, slider = [], pmui.IntSlider(end=9)
    slider.param.watch(lambda event: seen.append(pn.state.busy), "value")
    monkeypatch.setattr(pn.state, "_schedule_busy_cleanup", lambda: None)
    for name in ("_add_busy_event", "_remove_busy_event"):
        monkeypatch.setattr(pn.state, name, getattr(type(pn.state), name).__get__(pn.state))
    slider._process_events({"value": 1})
    hooks.drop_busy_flag()
    slider._process_events({"value": 2})
    assert seen == [True, False]


def test_a_message_is_written_whole_and_leaves_at_once(monkeypatch):
    frames = []

    def write(socket, frame, binary=False):
        frames.append(frame)
        return asyncio.sleep(0)

    async def frames_at_first_pause():
        frames.clear()
        socket = object.__new__(WSHandler)
        socket.write_lock, socket.ws_connection = Lock(), Mock(is_closing=lambda: False)
        sending = asyncio.create_task(socket.send_message(Protocol().create("ACK")))
        await asyncio.sleep(0)
        written = len(frames)
        await sending
        return written, socket.ws_connection.set_nodelay.call_args_list

    monkeypatch.setattr(WebSocketHandler, "write_message", write)
    monkeypatch.setattr(WSHandler, "send_message", WSHandler.send_message)
    with ThreadPoolExecutor(1) as thread:  # a browser test may have left a loop running on this one
        assert thread.submit(asyncio.run, frames_at_first_pause()).result() == (1, [])
        hooks.send_messages_whole()
        assert thread.submit(asyncio.run, frames_at_first_pause()).result() == (3, [call(True)])


def test_a_sealed_page_takes_only_its_frames_own_properties():
    page = pmui.Page(title="Ours")
    hooks.seal(page)
    page._process_events({"title": "Theirs", "sidebar_open": False})
    assert (page.title, page.sidebar_open) == ("Ours", False)


def test_the_servers_routes_are_found():
    server = make_server(0, ServerOptions())
    server.unlisten()
    assert isinstance(hooks.web_application(server), Application)


def test_no_other_file_of_the_page_reaches_for_a_private_name():
    app = Path(hooks.__file__).parents[1]
    private = re.compile(r"(?<!self)(?<!cls)(?<=[\w)\]])\._[a-z]\w*")
    found = {
        (path.name, name)
        for path in (*app.rglob("*.py"), *app.rglob("*.js"))
        if re.search(r"\b(panel|bokeh|Bokeh)\b", text := path.read_text("utf-8"))
        for name in private.findall(text)
        if path.name != "private_hooks.py" and f"def {name[1:]}(" not in text
    }
    assert found == set()
