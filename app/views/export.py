"""The Export tab: the project file, and every table and figure of a fit or of the population."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel_material_ui as pmui

import spa_core as spa
from spa_core.display import count

from ..analysis.settings_file import Recipe, pack_settings
from ..content import folding, kinetics
from ..content.energy.results import EnergyResults
from ..content.energy.shown import TITLE as ENERGY_TITLE
from ..content.fit_results import FitResults
from ..content.folding_results import FoldingResults
from ..content.kinetics_results import KineticsResults
from ..content.methods import instrument_methods
from ..content.notes import Note, verdict
from ..content.population.results import PopulationResults
from ..content.topics import Topic
from ..export.catalogue import (
    ENERGY,
    FIT,
    FOLDING,
    KINETICS,
    POPULATION,
    TABLE_FORMATS,
    Catalogue,
    offered,
)
from ..export.pictures import offered_figures
from ..project.corrections import corrections_of
from ..project.project import Project, ReadOptions
from ..project.safe_text import safe_stem
from ..project_file import SUFFIX, pack_project
from ..render.print import FORMATS
from ..session.state import State
from ..ui.board import Card
from ..ui.downloads import CopyBox, Downloads
from ..ui.widgets import row
from .base import Content, View
from .of_fit import waiting_note

_SCOPES = {
    "This fit": FIT,
    "Population": POPULATION,
    ENERGY_TITLE: ENERGY,
    kinetics.TITLE: KINETICS,
    folding.TITLE: FOLDING,
}
_CATALOGUES = {
    FitResults: FIT,
    PopulationResults: POPULATION,
    EnergyResults: ENERGY,
    KineticsResults: KINETICS,
    FoldingResults: FOLDING,
}
_Rows = list[list[Any]]
_Exported = FitResults | PopulationResults | Topic


class ExportView(View[_Exported]):
    title = "Export"
    grid = """
        "scope verdict verdict" max-content
        "keep figures methods" minmax(18em, 3fr)
        "tables figures script" minmax(12em, 6fr)
        / minmax(18em, 1fr) minmax(18em, 1fr) minmax(0, 1.25fr)
    """
    narrow_grid = """
        "scope ." max-content
        "verdict verdict" max-content
        "keep methods" 20em
        "tables figures" 26em
        "script script" minmax(18em, 1fr) / minmax(0, 1fr) minmax(0, 1fr)
    """
    watches = ("analysis", "project", "library")
    needs_curve = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._scope = pmui.RadioButtonGroup(
            options=list(_SCOPES), size="small", sizing_mode="stretch_width", margin=0
        )
        self._scope.param.watch(self.refresh, "value")
        self._keep, self._tables, self._figures = (
            Downloads(self._request, state.deliveries) for _ in range(3)
        )
        self._methods = CopyBox(action="Copy methods")
        self._script = CopyBox(action="Copy as Python", code=True)
        self._keep.rows = self._keep_rows()
        cards = {
            "scope": Card(row(self._scope)),
            "keep": Card(self._keep, "Keep", scrolls=True),
            "tables": Card(
                self._tables,
                "Tables",
                "Always in pN, nm and s, with the settings used, the findings and the source's "
                "checksum. An unresolved σ² is left empty, and its bound is given.",
                scrolls=True,
            ),
            "figures": Card(
                self._figures,
                "Figures",
                "One or two journal columns wide, in the page's units, with editable text. PNG has "
                "600 dots per inch. A figure shows the whole range, whatever the zoom.",
                scrolls=True,
            ),
            "methods": Card(self._methods, "Methods", "What was really done, to edit for a paper."),
            "script": Card(self._script, "Python", "Run this to get the numbers on the page."),
        }
        self.build(**cards)

    def job(self) -> Callable[[], Content[_Exported]]:
        state = self.state
        hidden = ENERGY_TITLE if state.shows_tweezers else folding.TITLE
        scopes = [name for name in _SCOPES if name != hidden]
        scope = self._scope.value if self._scope.value in scopes else scopes[0]
        self._scope.param.update(options=scopes, value=scope)
        if state.entry and state.entry.ruptures:
            self._scope.value = kinetics.TITLE
        if (catalogue := _SCOPES[self._scope.value]) is not FIT:
            if not state.library.is_settled(state.project):
                return partial(Content, verdict=Note(text="Reading…"))
            kind = next(kind for kind, own in _CATALOGUES.items() if own is catalogue)
            return partial(_pooled, catalogue, kind(project=state.project, library=state.library))
        if not (state.analysis and state.entry):
            problem = state.entry and state.entry.error
            verdict = Note(text=str(problem), tone="warning") if problem else waiting_note(state)
            return partial(Content, verdict=verdict)
        results = FitResults(
            analysis=state.analysis,
            options=self._options(),
            display=state.display,
            window_at=state.window_at,
        )
        return partial(_fit, results)

    def draw(self, content: Content[_Exported]) -> None:
        super().draw(content)
        self._keep.rows, panels = self._keep_rows(), content.panels
        self._tables.rows, self._figures.rows = panels.get("tables", []), panels.get("figures", [])
        self._methods.text, self._script.text = panels.get("methods", ""), panels.get("script", "")

    def _options(self) -> ReadOptions:
        return self.state.entry.upload.options if self.state.entry else ReadOptions()

    def _keep_rows(self) -> _Rows:
        anything, fitted = bool(self.shown.results), bool(self.shown.panels.get("script"))
        carried = bool(corrections_of(self.state.project.uploads))
        batch = "To analyse a batch the same way." + " With each file's corrections." * carried
        rows = [
            ("Project", "All data, edits and settings. Drop it here to reopen.", "Save", "project"),
            ("Report", "One page that opens offline.", "HTML", "report.html" * anything),
            ("Everything", "Report, tables, figures, script and data.", "zip", "all.zip" * fitted),
            ("Script", "The Python script, as a file.", "py", "script.py" * fitted),
            ("Settings", batch, "JSON", "settings"),
        ]
        return [[title, detail, [[label, key]]] for title, detail, label, key in rows]

    def _request(self, key: str) -> None:
        self.state.deliveries.request(key, self._maker(key))

    def _maker(self, key: str) -> Callable[[], tuple[str, bytes]]:
        project, library, shown = self.state.project, self.state.library, self.shown
        if key == "project":
            return lambda: (_project_name(project), pack_project(project))
        if key == "settings":
            return lambda: ("spa-settings.json", pack_settings(Recipe.of(project, library)))
        results, stale = shown.results, self.is_stale

        def make() -> tuple[str, bytes]:
            if stale or results is None:
                raise spa.InputError("The results are being updated. Try again in a moment.")
            catalogue = _CATALOGUES[type(results)]
            if key == "all.zip":
                return f"{results.stem}.zip", catalogue.bundle(results, project.uploads)
            return f"{results.stem}_{key}", catalogue.file(results, key)

        return make


def _project_name(project: Project) -> str:
    own = next(
        (upload.name for upload in project.uploads if upload.provenance.kind == "own"), "project"
    )
    return safe_stem(own.partition("/")[0]) + SUFFIX


def _fit(results: FitResults) -> Content[_Exported]:
    analysis = results.analysis
    if not analysis.result:
        content = _content(FIT, results, verdict(analysis), results.heading, fitted=False)
        methods = " ".join(map(instrument_methods, results.instruments))
        return replace(content, panels={**content.panels, "methods": methods})
    return _content(FIT, results, verdict(analysis), results.heading)


def _pooled(catalogue: Catalogue, results: PopulationResults | Topic) -> Content[_Exported]:
    try:
        if isinstance(results, Topic):
            return _content(catalogue, results, results.account.verdict, results.account.heading)
        pool = results.pool
        text = f"{count(len(pool.pulls), 'model')}, as in the Population tab."
        text = f"{text} {pool.membership.current.title}. {results.shown.cut}".strip()
        return _content(catalogue, results, Note(text=text))
    except spa.InputError as error:
        return Content(verdict=Note(text=str(error), tone="warning"))


def _content(
    catalogue: Catalogue,
    results: _Exported,
    verdict: Note,
    heading: str = "",
    *,
    fitted: bool = True,
) -> Content[_Exported]:
    def row(key: str, title: str, endings: tuple[str, ...]) -> list[Any]:
        return [title, "", [[e if e == "xlsx" else e.upper(), f"{key}.{e}"] for e in endings]]

    tables, figures = offered(catalogue.tables, results), offered_figures(results)
    panels = {
        "tables": [row("tables", "All tables", ("xlsx",))]
        + [row(key, kind.title, TABLE_FORMATS) for key, kind in tables.items()],
        "figures": [row(key, figure.plate.title, FORMATS) for key, figure in figures.items()],
        "methods": catalogue.methods(results) if fitted else "",
        "script": catalogue.script(results) if fitted else "",
    }
    return Content(verdict=verdict, heading=heading, results=results, panels=panels)
