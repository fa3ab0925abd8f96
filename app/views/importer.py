"""The import panel: it asks for what a file does not settle, or says why the file was refused."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from spa_core import InputError, MappingNeeded, MissingValue, Trace
from spa_core.arrays import Floats
from spa_core.display import count
from spa_core.readers import Preview

from ..analysis.answers import NO_ANSWER, alike, column_question, shape_of, try_reading
from ..analysis.decimation import decimate
from ..analysis.library import Entry
from ..content import theme
from ..content.chart import Axis, Chart, layer
from ..content.notes import Note
from ..content.questions import in_the_forms_words
from ..project.project import ReadOptions
from ..render.live import LivePlot
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes, TextTable
from ..ui.widgets import button, field, row
from .base import View
from .import_form import ColumnForm, ConstantForm, column_label

_WITH_PREVIEW = """
    "question question" max-content "form preview" minmax(200px, 1fr) "form rows" 15em
    / minmax(390px, 40em) minmax(260px, 1fr)
"""
_FORM_ONLY = '"question question" max-content "form ." min-content / minmax(390px, 40em) 1fr'
_SHOWN_ROWS, _SHOWN_COLUMNS = 6, 30
_AS_STORED = "These are the columns as they stand. Fill in the form to see the curve as it is read."
_AS_READ = "This is the curve as it will be read."


class ImportView(View[None]):
    title = "Import"
    watches = ("entry", "library", "revising")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._entry: Entry | None = None
        self._preview: Preview | None = None
        self._missing: set[str] = set()
        self._answers: dict[object, ReadOptions] = {}
        self._filling = False
        self._previewing, self._checking = state.lane(), state.lane()
        self._question, self._rows = Notes(look="notice"), TextTable()
        self._columns = ColumnForm(self._show_choice)
        self._constants = ConstantForm(self._show_choice)
        self._outcome = Notes(look="list")
        self._to_all = field(pmui.Checkbox, "", "One answer serves them all.", value=True)
        self._open = button(
            "Open", "Read the file with these answers.", self._answer, variant="contained"
        )
        remove = button(
            "Remove file",
            "Take it off the list.",
            self._discard,
            variant="text",
            css_classes=["once"],
        )
        self._cancel = button("Cancel", "Keep the earlier answers.", self._close, variant="text")
        self._plot = LivePlot("import.preview")
        # A line that is added while the browser builds the figure is never drawn.
        self._draw(("", np.empty(0)), ("", np.empty(0)))
        form = pn.Column(
            self._columns.panel,
            self._constants.panel,
            row(self._open, self._cancel, remove, self._to_all),
            self._outcome,
            sizing_mode="stretch_width",
            margin=(0, 6),
        )
        cards = {
            "question": Card(self._question),
            "form": Card(form, "Import", scrolls=True),
            "preview": Card(
                self._plot.pane, "Preview", "A pull should run to the right, tension up."
            ),
            "rows": Card(self._rows, "First rows", scrolls=True),
        }
        self.board = Board(_WITH_PREVIEW, cards)

    def refresh(self, *events: Any) -> None:
        if not (self._visible and (entry := self.state.entry)):
            return
        if entry is not self._entry:
            self._lane.submit(partial(column_question, entry), partial(self._ask, entry))
        others = len(alike(entry, self.state.library)) - 1
        which = "of this shape" if entry.upload.options == NO_ANSWER else "with these answers"
        self._to_all.param.update(
            visible=others > 0, label=f"Also the {count(others, 'other file')} {which}"
        )

    @pn.io.hold()
    def _ask(self, entry: Entry, question: MappingNeeded | None) -> None:
        if entry is self._entry or entry is not self.state.entry:
            return
        self._entry, error, options = entry, entry.error, entry.upload.options
        answered = options != NO_ANSWER
        if not answered:
            # An earlier answer for this shape is offered, but never used unasked.
            options = self._answers.get(shape_of(entry), options)
        self._preview = question.preview if question else None
        self._missing = _asked_by(error)
        text = in_the_forms_words(error) if error else f"{entry.upload.name}: change your answers."
        self._question.put([Note(text=text, tone="error" if entry.status == "refused" else "info")])
        asks = isinstance(error, MissingValue | MappingNeeded)
        self._constants.panel.visible = self._open.visible = asks or answered or bool(question)
        self._cancel.visible = not error
        self._columns.panel.visible = bool(question)
        self.board.template = _WITH_PREVIEW if question else _FORM_ONLY
        self._filling = True
        self._constants.fill(options)
        if question:
            names = question.preview.names
            suggests = not options.columns or (answered and question is error)
            self._columns.fill(names, question.suggestion if suggests else options.columns or {})
            shown = range(min(len(names), _SHOWN_COLUMNS))
            first = question.preview.first[:_SHOWN_ROWS]
            self._rows.param.update(
                header=[column_label(names, index) for index in shown],
                rows=[[f"{cells[index]:.6g}" for index in shown] for cells in first],
            )
        self._filling = False
        self._show_choice()

    def _options(self, entry: Entry) -> ReadOptions:
        """Raises InputError if the form is not complete."""
        options = replace(entry.upload.options, **self._constants.constants())
        return replace(options, columns=self._columns.answer()) if self._preview else options

    def _show_choice(self) -> None:
        """Ask for the constants that the chosen columns leave open, and try them out."""
        if self._filling or not (entry := self._entry):
            return
        if not self._preview:
            self._constants.ask_for(self._missing)
            self._outcome.put([])
            return
        mapping = self._columns.mapping()
        lacks = {
            "speed": not mapping["time"],
            "sample_rate": not mapping["time"],
            "sensitivity": (mapping["deflection"] or {}).get("unit") in ("V", "mV"),
        }
        lacking = {name for name, is_lacking in lacks.items() if is_lacking}
        self._constants.ask_for({"spring_constant", "origin", *lacking, *self._missing})
        try:
            options = self._options(entry)
        except InputError:
            options = None
        self._previewing.submit(
            lambda: options and try_reading(entry.upload, options), partial(self._show_trial, entry)
        )

    def _show_trial(self, entry: Entry, outcome: Trace | InputError | None) -> None:
        """Only reading tells which signs “from the curve” comes to, and which rows are used."""
        if entry is not self._entry or not (preview := self._preview):
            return
        if isinstance(outcome, Trace) and len(outcome):
            rows = decimate(outcome.force)
            x_label, x = "Stage (nm)", outcome.stage[rows]
            y_label, y = "Force (pN)", outcome.force[rows]
            sentences = [_AS_READ, *outcome.source.notes]
        else:
            mapping = self._columns.mapping()
            x_label, x = _column(preview, mapping, ("stage", "extension", "time"))
            y_roles = ("force", "deflection", *(["extension"] if mapping["stage"] else []))
            y_label, y = _column(preview, mapping, y_roles)
            sentences = [
                in_the_forms_words(outcome) if isinstance(outcome, InputError) else _AS_STORED
            ]
        with pn.io.hold():
            self._outcome.put([Note(text=" ".join(sentences), tone="info")])
            self._draw((x_label, x), (y_label, y))

    def _draw(self, x: tuple[str, Floats], y: tuple[str, Floats]) -> None:
        line = layer("columns", "line", theme.MODEL, x[1], y[1], size=1)
        self._plot.show(Chart(Axis(x[0]), Axis(y[0]), [line]), scene=object())

    def _answer(self) -> None:
        if not (entry := self._entry):
            return
        try:
            options = self._options(entry)
        except InputError as error:
            self.state.tell(str(error))
            return
        if options == entry.upload.options and not entry.error:
            self._close()
            return
        entries = alike(entry, self.state.library) if self._to_all.value else [entry]
        apply = partial(self._apply, entry, [other.upload.key for other in entries], options)
        self._checking.submit(partial(try_reading, entry.upload, options), apply)

    def _apply(
        self, entry: Entry, keys: list[str], options: ReadOptions, outcome: Trace | InputError
    ) -> None:
        """An answer that does not open this file is given to no other."""
        self.state.messages = ()
        if isinstance(outcome, MissingValue):
            self._missing |= _asked_by(outcome)
            self._show_choice()
        if isinstance(outcome, InputError):
            self.state.tell(in_the_forms_words(outcome))
            return
        self._answers[shape_of(entry)] = options
        self.state.set_options(dict.fromkeys(keys, options))
        self._close()

    def _close(self) -> None:
        self._entry = self._entry if self._entry and self._entry.error else None
        self.state.revising = ""

    def _discard(self) -> None:
        if self._entry:
            self.state.remove([self._entry.upload.key])


def _asked_by(error: InputError | None) -> set[str]:
    if not isinstance(error, MissingValue):
        return set()
    return {*error.names, "sample_rate"} if error.rate_serves else set(error.names)


def _column(
    preview: Preview, mapping: dict[str, Any], roles: tuple[str, ...]
) -> tuple[str, Floats]:
    """The label and values of the first of `roles` that has a column, or else the row numbers."""
    for role in roles:
        if choice := mapping[role]:
            values = preview.values[:, preview.names.index(choice["column"])]
            label = f"{role.capitalize()} ({choice['unit'] or 'unit not chosen'})"
            return label, values * (choice["sign"] or 1)
    return "Row", np.linspace(1, preview.rows, len(preview.values))
