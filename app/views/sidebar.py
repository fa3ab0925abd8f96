"""The sidebar: upload, the list of curves, and the controls."""

from typing import Any
from weakref import WeakKeyDictionary

import panel as pn

from spa_core.display import count
from spa_core.readers import InputFile

from ..analysis.library import Entry, Library
from ..project.project import OWN
from ..session.state import State
from ..ui.drop_zone import DropZone
from ..ui.text import ItemList, Notes
from .calibration import Calibration
from .controls import Controls

_ROWS: WeakKeyDictionary[Entry, list[list[str]]] = WeakKeyDictionary()


def sidebar(state: State, guide: Notes) -> pn.Column:
    def add(files: list[InputFile]) -> None:
        state.allowance.receive(0)
        state.add_files(files)

    def act(action: str, keys: list[str], value: Any) -> None:
        if action == "pick":
            state.select(keys[0])
        elif action == "remove":
            state.remove(keys)

    drop_zone = DropZone(
        add,
        state.tell,
        state.allowance.receive,
        sizing_mode="stretch_width",
        margin=(10, 12, 8, 12),
    )
    curves = ItemList(act, title="Curves", removable=True, min_height=125, margin=(0, 12, 10, 12))

    def show_activity(*events: Any) -> None:
        drop_zone.activity, drop_zone.fraction = state.activity

    def show_curves(*events: Any) -> None:
        # Param's own comparison of a long list is far slower.
        if (groups := [["", "", list_rows(state.library)]]) != curves.groups:
            curves.groups = groups

    def show_selection(*events: Any) -> None:
        curves.selected = state.project.selection.curve

    for show, names in (
        (show_activity, ["activity"]),
        (show_curves, ["library"]),
        (show_selection, ["project", "entry", "library"]),
    ):
        state.param.watch(show, names)
        show()
    controls = Controls(state)
    return pn.Column(
        drop_zone,
        guide,
        curves,
        *controls.sliders,
        Calibration(state).panel,
        controls.more,
        sizing_mode="stretch_both",
        styles={"--spa-scale": "1"},  # its width does not grow in presentation mode
    )


def list_rows(library: Library) -> list[list[str]]:
    entries = library.entries.values()
    _ROWS.update({entry: _entry_rows(entry) for entry in entries if entry not in _ROWS})
    return [row for entry in entries for row in _ROWS[entry]]


def _entry_rows(entry: Entry) -> list[list[str]]:
    if entry.error:
        return [[entry.upload.key, entry.upload.name, entry.status, entry.status, ""]]
    if entry.ruptures:
        detail = count(len(entry.ruptures), "rupture")
        return [[entry.upload.key, entry.upload.name, entry.status, detail, ""]]
    folder = entry.upload.files[0].folder
    prefix = f"{folder}/" if folder.name else ""
    rows = []
    for curve in entry.curves:
        status = "MD pull" if curve.trace.origin == "simulation" else curve.status
        detail = count(len(curve.teeth), "peak") if status == "sawtooth" else status
        if len(curve.features.peaks) == 1 and curve.features.detaches:
            detail = "1 rupture"
        detail = detail if curve.provenance == OWN else curve.provenance.kind
        rows.append([curve.key, prefix + curve.trace.name, status, detail, status])
    return rows
