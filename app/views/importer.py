"""The import panel: it asks for what a file does not settle, or says why the file was refused."""

from dataclasses import replace
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from spa_core import InputError
from spa_core.readers import MappingNeeded, MissingValue, Preview

from ..analysis.library import Entry
from ..content import theme
from ..content.chart import Axis, Chart, layer
from ..content.notes import Note
from ..project.corrections import question_of
from ..project.project import ReadOptions
from ..project.units import count
from ..render.live import LivePlot
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes, TextTable
from ..ui.widgets import button, field, row
from .base import View
from .import_form import ColumnForm, ConstantForm, column_label

_WITH_PREVIEW = """
    "question question" max-content "form preview" minmax(200px, 1fr) "form rows" 15em
    / minmax(30em, 40em) minmax(20em, 1fr)
"""
_FORM_ONLY = '"question question" max-content "form ." max-content / minmax(30em, 40em) 1fr'
_SHOWN_ROWS, _SHOWN_COLUMNS = 6, 30


def shape_of(entry: Entry) -> object:
    """Equal for files that one answer fits."""
    question = question_of(entry.error, entry.upload.name)
    if isinstance(entry.error, MissingValue):
        return question, repr(entry.upload.options)
    return question or entry.upload.key


class ImportView(View[None]):
    title = "Import"
    watches = ("entry", "library")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._entry: Entry | None = None
        self._preview: Preview | None = None
        self._missing: set[str] = set()
        # The questions behind earlier answers: a refused answer is corrected in the same form.
        self._previews: dict[str, Preview] = {}
        self._answers: dict[object, ReadOptions] = {}
        self._question, self._rows = Notes(look="notice"), TextTable()
        self._columns, self._constants = ColumnForm(self._show_choice), ConstantForm()
        self._to_all = field(pmui.Checkbox, "", "They lack the same things.", value=True)
        self._open = button(
            "Open", "Read the file with these answers.", self._answer, variant="contained"
        )
        remove = button("Remove file", "Take it off the list.", self._remove, variant="text")
        self._plot = LivePlot("import.preview")
        form = pn.Column(
            self._columns.panel,
            self._constants.panel,
            row(self._open, remove, self._to_all),
            sizing_mode="stretch_width",
            margin=(0, 6),
        )
        cards = {
            "question": Card(self._question),
            "form": Card(form, "Import", scrolls=True),
            "preview": Card(
                self._plot.pane,
                "Preview",
                "The chosen columns as they stand. A retract should run to the right, teeth up.",
            ),
            "rows": Card(self._rows, "First rows", scrolls=True),
        }
        self.board = Board(_WITH_PREVIEW, cards)

    def refresh(self, *events: Any) -> None:
        entry = self.state.entry
        if not (self._visible and entry and entry.error):
            return
        if entry is not self._entry:
            self._ask(entry)
        others = len(self._alike(entry)) - 1
        self._to_all.param.update(
            visible=others > 0, label=f"Also the {count(others, 'other file')} of this shape"
        )

    def _ask(self, entry: Entry) -> None:
        self._entry, error, options = entry, entry.error, entry.upload.options
        answered = options != ReadOptions()
        if not answered:
            # An earlier answer for this shape is offered, but never used unasked.
            options = self._answers.get(shape_of(entry), options)
        mapping: Any = options.columns
        self._preview = self._previews.get(entry.upload.key) if mapping else None
        self._missing = set(error.names) if isinstance(error, MissingValue) else set()
        if isinstance(error, MappingNeeded):
            self._preview, self._missing = error.preview, set(error.missing)
            mapping = error.suggestion if answered or not mapping else mapping
        asks, waits = isinstance(error, MissingValue | MappingNeeded), entry.status == "needs input"
        self._question.put([Note(text=_plainly(entry), tone="info" if waits else "error")])
        self._constants.fill(options)
        self._constants.panel.visible = self._open.visible = asks or answered
        self._columns.panel.visible = self._preview is not None
        self.board.template = _WITH_PREVIEW if self._preview else _FORM_ONLY
        if preview := self._preview:
            self._columns.fill(preview.names, mapping)
            shown = range(min(len(preview.names), _SHOWN_COLUMNS))
            self._rows.param.update(
                header=[column_label(preview.names, index) for index in shown],
                rows=[[f"{cells[i]:.6g}" for i in shown] for cells in preview.first[:_SHOWN_ROWS]],
            )
        self._show_choice()

    def _show_choice(self) -> None:
        """Plot the chosen columns, and ask for the constants that they leave open."""
        if not (preview := self._preview):
            self._constants.ask_for(self._missing)
            return
        mapping = self._columns.mapping()
        lacks = {
            "speed": not mapping["time"],
            "sensitivity": (mapping["deflection"] or {}).get("unit") in ("V", "mV"),
            "spring_constant": True,
        }
        self._constants.ask_for({name for name, lacking in lacks.items() if lacking})
        x_label, x = _column(preview, mapping, ("stage", "extension", "time"))
        y_roles = ("force", "deflection", *(["extension"] if mapping["stage"] else []))
        y_label, y = _column(preview, mapping, y_roles)
        line = layer("columns", "line", theme.MODEL, x, y, size=1)
        self._plot.show(Chart(Axis(x_label), Axis(y_label), [line]), scene=object())

    def _alike(self, entry: Entry) -> list[Entry]:
        shape = shape_of(entry)
        return [other for other in self.state.library.entries.values() if shape_of(other) == shape]

    def _answer(self) -> None:
        if not (entry := self._entry):
            return
        try:
            options = replace(entry.upload.options, **self._constants.constants())
            if self._preview:
                options = replace(options, columns=self._columns.answer())
            if options == entry.upload.options:
                raise InputError("Nothing has changed. Fill in what the message above asks for.")
        except InputError as error:
            self.state.tell(str(error))
            return
        keys = [e.upload.key for e in (self._alike(entry) if self._to_all.value else [entry])]
        self._answers[shape_of(entry)] = options
        if self._preview:
            self._previews[entry.upload.key] = self._preview
        self.state.messages = ()
        self.state.set_options(dict.fromkeys(keys, options))

    def _remove(self) -> None:
        if self._entry:
            self.state.remove([self._entry.upload.key])


def _plainly(entry: Entry) -> str:
    """A question ends with what to pass in Python; here the form takes that sentence's place."""
    if isinstance(entry.error, MissingValue):
        return f"{entry.error.cause} Enter what is missing below."
    return entry.error.cause if isinstance(entry.error, MappingNeeded) else str(entry.error)


def _column(preview: Preview, mapping: dict[str, Any], roles: tuple[str, ...]) -> tuple[str, Any]:
    """The label and values of the first of `roles` that has a column, or else the row numbers."""
    for role in roles:
        if choice := mapping[role]:
            values = preview.values[:, preview.names.index(choice["column"])]
            return f"{role.capitalize()} ({choice['unit'] or 'unit not chosen'})", values * (
                choice["sign"] or 1
            )
    return "Row", np.linspace(1, preview.rows, len(preview.values))
