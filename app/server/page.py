"""The page of one browser session: header, sidebar and the tab in view."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from importlib.resources import files
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.document import Document
from bokeh.io import curdoc
from panel.io.state import set_curdoc

from ..analysis.library import THERMAL
from ..content import theme
from ..demos.curves import opening_demos
from ..render.private_hooks import seal
from ..session.jobs import Workers
from ..session.state import State
from ..ui.downloads import Courier
from ..ui.text import Notes
from ..views.base import Switch, View
from ..views.check import CheckView
from ..views.curve import CurveView
from ..views.export import ExportView
from ..views.fit import FitView
from ..views.gallery import GalleryView
from ..views.header import Header
from ..views.importer import ImportView
from ..views.instrument import InstrumentView
from ..views.population import PopulationView
from ..views.screen import ScreenView
from ..views.sidebar import sidebar
from ..views.undo import UndoButtons
from ..views.virtual import VirtualView
from ..views.work import WorkView
from .login import User
from .reconnection import Reconnection
from .sessions import Sessions

TABS: list[type[View[Any]]] = [
    FitView,
    WorkView,
    CheckView,
    CurveView,
    InstrumentView,
    ScreenView,
    PopulationView,
    ExportView,
    VirtualView,
    GalleryView,
]

_LOGO = str(files("spa_lab_assets") / "logo.svg")
_FULL = (
    "SPA Lab's memory is full, so it cannot open a new page. Your open tabs still work.\n"
    "Try again later, or ask for the server to be started with a larger --total-memory."
)
# Below these widths the header saves room, so that all its buttons stay on screen.
_LAPTOP, _PROJECTOR = "@media (max-width: 1699px)", "@media (max-width: 1279px)"
_PAGE_STYLE = {
    "& .MuiToolbar-root": {"minHeight": "46px", _PROJECTOR: {"padding": "0 4px 0 16px"}},
    "& .header": {
        "backgroundColor": theme.HEADER,
        "color": "#FFFFFF",
        "backgroundImage": "none",
        "boxShadow": "none",
    },
    "& .logo": {"height": "30px !important"},
    "& .title": {"fontSize": "18px", "fontWeight": 700, "whiteSpace": "nowrap"},
    _PROJECTOR: {"& .title": {"display": "none"}},
    "& .main": {"backgroundColor": "background.default"},
    "& .main-scroll": {"overflowY": "auto"},
}


def open_session(executor: Executor, sessions: Sessions, user: User) -> Any:
    """Build the page for the current document. It shows at once; the demo follows."""
    key = pn.state.session_args.get("session", [b""])[0].decode(errors="replace")
    if not sessions.admits(key, user):
        return pn.pane.Str(_FULL)
    reconnection = Reconnection(
        sessions, user, key, Workers(executor=executor, post=_Poster(curdoc()))
    )
    state = reconnection.state
    if not reconnection.resumed:
        state.begin_with(opening_demos)
    page = build_page(state)
    page.header = [*page.header, reconnection, reconnection.offers]
    seal(page)
    return page


class _Poster:
    """Runs callbacks from any thread on the session's own, once the browser has drawn the page.

    Panel drops changes made between sending the document and that moment.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._loaded: Future[None] = Future()
        pn.state.onload(lambda: self._loaded.set_result(None))

    def __call__(self, callback: Callable[[], None]) -> None:
        self._loaded.add_done_callback(lambda loaded: self._schedule(callback))

    def _schedule(self, callback: Callable[[], None]) -> None:
        def run() -> None:
            with set_curdoc(self._document), pn.io.hold():
                callback()

        # A job can outlive its browser tab.
        if self._document.session_context:
            self._document.add_next_tick_callback(run)


class TabSwitch:
    """Shows the tab that `state.tab` names, building it on first use.

    While the selected file has no curve yet, the import panel takes the tab's place. For a thermal
    recording, which has no teeth to show, the Instrument tab does, and for a table of ruptures
    the Population tab.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self.views = Switch(lambda kind: kind(state), margin=8)
        self.body = self.views.body
        self.menu = pmui.TabMenu(
            items=[tab.title for tab in TABS],
            active=0,
            margin=0,
            sx={
                "minHeight": 46,
                "marginLeft": "118px",
                _LAPTOP: {"marginLeft": "24px"},
                _PROJECTOR: {"marginLeft": 0},
                "& .MuiTab-root": {
                    "minHeight": 46,
                    "minWidth": 72,
                    "fontSize": 14,
                    "color": "#FFFFFFB8",
                    _LAPTOP: {"minWidth": 0, "padding": "0 11px"},
                    _PROJECTOR: {"padding": "0 7px", "fontSize": 13},
                },
                "& .MuiTab-root.Mui-selected": {"color": "#FFFFFF"},
            },
        )
        self.menu.param.watch(self._chosen, "active")
        # The frame and the sidebar show sooner if the figures follow them.
        state.workers.post(self._begin)

    def _begin(self) -> None:
        self._state.param.watch(self._follow_state, ["tab", "entry", "revising"])
        self._follow_state()

    def _chosen(self, event: Any) -> None:
        self._state.tab = TABS[event.new].title

    def _follow_state(self, *events: Any) -> None:
        state = self._state
        if state.entry and state.entry.ruptures and any(e.name == "entry" for e in events):
            state.tab = PopulationView.title
        index = next((i for i, tab in enumerate(TABS) if tab.title == state.tab), 0)
        self.menu.active = index
        kind, entry = TABS[index], state.entry
        if entry and kind.needs_curve:
            if entry.error or entry.upload.key == state.revising:
                kind = ImportView
            elif entry.ruptures:
                kind = PopulationView
            elif kind is not PopulationView and all(c.status == THERMAL for c in entry.curves):
                kind = InstrumentView
        self.views.show(kind)


def build_page(state: State) -> pmui.Page:
    header = Header(state, [tab.title for tab in TABS])
    tabs = TabSwitch(state)
    messages = Notes(state.dismiss, look="toast")
    state.param.watch(lambda event: messages.put(event.new), "messages")
    messages.put(state.messages)
    return pmui.Page(
        title="SPA Lab",
        logo=_LOGO,
        favicon=_LOGO,
        site_url="",
        header=[
            tabs.menu,
            pn.HSpacer(),
            UndoButtons(state),
            header.tools,
            Courier(state.deliveries),
        ],
        sidebar=[sidebar(state, header.guide)],
        main=[tabs.body, messages],
        sidebar_width=290,
        busy_indicator=None,
        theme_config=theme.material_theme(),
        sx=_PAGE_STYLE,
    )
