"""The state of one browser session. It has no widgets."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import param

import spa_core as spa
from spa_core.checks import Setup
from spa_core.curves import CurveEdits
from spa_core.readers import InputFile

from ..analysis.analysis import Analysis, analyse
from ..analysis.intake import Intake
from ..analysis.library import Curve, Entry, Library
from ..analysis.screening import worth_opening
from ..content.model_curves import Ghost
from ..content.notes import Note, Tone
from ..project.changes import Change
from ..project.project import Display, Project, ReadOptions, Selection, Settings, Upload, upload_key
from .allowance import Allowance, without_refusals
from .deliveries import Deliveries
from .history import UndoStep
from .jobs import Lane, Workers
from .opening import restored, sorted_drop

_MAX_MESSAGES = 4
_log = logging.getLogger(__name__)
_Unpack = Callable[[Sequence[Upload]], Intake]


class State(param.Parameterized):
    """`project` is the only input: assign a new one, and the rest follows in the background."""

    project = param.Parameter[Project](Project())

    settings = param.Parameter[Settings](Settings(), doc="The project's, to watch on their own.")
    display = param.Parameter[Display](Display())
    library = param.Parameter[Library](Library(), doc="What has been read of the uploads so far.")
    entry = param.Parameter[Entry | None](doc="The selected upload, as read.")
    analysis = param.Parameter[Analysis | None](doc="The latest result; outdated while `busy`.")
    busy = param.Boolean()
    activity = param.Parameter[tuple[str, float | None]](("", None), doc="Text and fraction done.")
    messages = param.Parameter[tuple[Note, ...]](())
    tab = param.String(doc="The title of the tab in view.")
    section = param.String(doc="The title of the Check tab's section in view.")
    page = param.String(doc="The title of the Population tab's page in view.")
    window_at = param.Parameter[float | None](doc="An extension in the window that Check shows.")
    setup = param.Parameter[Setup](Setup(), doc="The virtual experiment's instrument.")
    opening = param.String(doc="Assign the name of a demo to open it.")
    ghost = param.Parameter[Ghost | None](doc="The pinned fit.")
    presenting = param.Boolean()
    next_steps = param.Parameter[tuple[Change | None, ...]]((), doc="What Undo and Redo would do.")
    revising = param.String(doc="The key of an upload whose answers are being changed.")

    def __init__(self, workers: Workers, allowance: Allowance | None = None, **params: Any) -> None:
        super().__init__(**params)
        self.workers = workers
        self.allowance = allowance or Allowance()
        self.history = self.allowance.history
        self.deliveries = Deliveries(workers, self.job_failed)
        self._recorded, self._gesture = self.project, object()
        self._unpacking, self._reading, self._fitting = self.lane(), self.lane(), self.lane()
        self._drops: list[tuple[_Unpack, Callable[[Intake], None]]] = []
        self._newcomers: list[str] = []
        self._requested: tuple[Any, ...] = ()
        self._follow_project()
        self.param.watch(lambda event: self._follow_project(), "project", onlychanged=False)

    def lane(self) -> Lane:
        """A new lane for background jobs, whose failures are shown as messages."""
        return Lane(self.workers, self.job_failed)

    def add_files(self, files: Sequence[InputFile]) -> None:
        """Take in one drop, and select the best of it."""
        self.messages = ()
        take = partial(self._unpacked, action=object())
        for part, unpack in sorted_drop(files):
            self._add(self.allowance.unpacking(part, unpack), take)

    def add_entries(
        self,
        make: Callable[[], Sequence[Entry]],
        adapt: Callable[[Intake], Intake] = lambda intake: intake,
    ) -> None:
        """Like `add_files`, for what `make` builds and reads in the background, such as demos."""
        self._add(self._making(make, adapt), partial(self._unpacked, action=self._gesture))

    def begin_with(self, make: Callable[[], Sequence[Entry]]) -> None:
        """Like `add_entries`, for what the page opens on. Undo goes no further back."""
        self._add(self._making(make, lambda intake: intake), self._begun)

    def restore(self, load: Callable[[], Project], done: Callable[[], None]) -> None:
        """Go on with work from an earlier run. Undo goes no further back."""

        def take(intake: Intake) -> None:
            self._begun(intake)
            done()

        self._add(lambda present: restored(load()), take)

    def undo(self) -> None:
        self._take(self.history.undo(self.library))

    def redo(self) -> None:
        self._take(self.history.redo(self.library))

    def begin_gesture(self) -> None:
        """Until the next call, all changes to one setting are one step, as in dragging a slider."""
        self._gesture = object()

    def _making(
        self, make: Callable[[], Sequence[Entry]], adapt: Callable[[Intake], Intake]
    ) -> _Unpack:
        def unpack(present: Sequence[Upload]) -> Intake:
            entries = tuple(make())
            self.allowance.admit(entries)
            return adapt(Intake(uploads=tuple(e.upload for e in entries), entries=entries))

        return unpack

    def remove(self, keys: Iterable[str]) -> None:
        """Remove curves, or uploads that gave none. An upload goes with its last curve."""
        entries = self.library.entries
        project = self.project.without(set(keys))
        emptied = {
            upload.key
            for upload in project.uploads
            if upload.removed
            and upload.key in entries
            and upload.removed >= set(range(len(entries[upload.key].sources) or 1))
        }
        self.project = project.without(emptied)
        self.retry_refused()

    def retry_refused(self) -> None:
        """Read again what did not fit in the memory allowance."""
        if (library := without_refusals(self.library)) is not self.library:
            self.messages = ()
            with param.parameterized.batch_call_watchers(self):
                self.library = library
                self._follow_project()

    def set_options(self, options: dict[str, ReadOptions]) -> None:
        """Read uploads again; `options` is by upload key. Baseline shifts follow the force."""
        earlier = {upload.key: upload.options for upload in self.project.uploads}
        project = self.project.with_options(options)
        edits = dict(project.edits)
        for key, corrections in project.edits.items():
            if (upload := upload_key(key)) in options:
                ratio = options[upload].force_ratio(earlier[upload], self.library.source(key))
                edits[key] = corrections.rescaled(ratio)
        self.project = replace(project, edits=edits)

    @property
    def shows_tweezers(self) -> bool:
        curves = self.entry.curves if self.entry else ()
        return any(curve.trace.origin == "tweezers" for curve in curves[:1])

    def select(self, curve: str | None = None, **part: Any) -> None:
        """Choose a curve (by default the current one), and `tooth_at=` or `time_range=` in it."""
        self._newcomers = []
        self._change(selection=Selection(curve=curve or self.project.selection.curve, **part))

    def edit(self, curve: str, edits: CurveEdits, *, tooth_at: float | None = None) -> None:
        selection = self.project.selection
        if tooth_at is not None:
            selection = Selection(curve=curve, tooth_at=tooth_at)
        self._change(edits={**self.project.edits, curve: edits}, selection=selection)

    def set_settings(self, **changes: Any) -> None:
        self._change(settings=replace(self.settings, **changes))

    def set_display(self, **changes: Any) -> None:
        self._change(display=replace(self.display, **changes))

    def apply(self, remedy: spa.Remedy) -> None:
        settings, selection = self.settings, self.project.selection
        if remedy.time_range:
            start, end = map(float, remedy.time_range)
            selection = Selection(curve=selection.curve, time_range=(start, end))
        settings = replace(
            settings,
            noise=remedy.noise or settings.noise,
            stride=remedy.stride or settings.stride,
            windows=int(remedy.windows) if remedy.windows else settings.windows,
        )
        self._change(settings=settings, selection=selection)

    def tell(self, text: str, tone: Tone = "error") -> None:
        """Show a message until it is dismissed or the next files arrive."""
        note = Note(text=text, tone=tone, action="Dismiss")
        self.messages = (*(old for old in self.messages if old != note), note)[-_MAX_MESSAGES:]

    def dismiss(self, index: int) -> None:
        self.messages = self.messages[:index] + self.messages[index + 1 :]

    def job_failed(self, error: BaseException) -> None:
        if isinstance(error, spa.InputError):
            self.tell(str(error))
        else:
            _log.error("A background job failed", exc_info=error)
            self.tell(f"SPA Lab failed ({error!r}). Your curves are kept. Please report this.")
        self._follow_project()

    def _change(self, **fields: Any) -> None:
        self.project = replace(self.project, **fields)

    def _add(self, unpack: _Unpack, take: Callable[[Intake], None]) -> None:
        self._drops.append((unpack, take))
        self._follow_project()

    def _record(self, action: object = None) -> None:
        before, after, self._recorded = self._recorded, self.project, self.project
        if before is not after:
            same_curves = (before.uploads, before.edits) == (after.uploads, after.edits)
            action = action or (self._gesture if same_curves else object())
            self.history.record(before, after, self.library, action)

    def _take(self, step: UndoStep | None) -> None:
        """It leads back to where the change was made, unless that was only a setting."""
        self.begin_gesture()
        with param.parameterized.batch_call_watchers(self):
            if step:
                project, stays = step.target, step.target.selection == step.origin.selection
                if stays and step.change.is_choice:
                    project = replace(project, selection=self.project.selection)
                present = {upload.key for upload in self.project.uploads}
                back = [upload.key for upload in project.uploads if upload.key not in present]
                self._newcomers = back if stays and step.change.word == "opening" else []
                self.messages = ()
                self.library = without_refusals(self.library.with_entries(step.entries))
                self.project = self._recorded = project
            self._follow_project()

    def _follow_project(self) -> None:
        self._record()
        self.allowance.follow(self.project, self.library.kept_in(self.project))
        unread = self.library.outdated(self.project)
        if self._drops and not self._unpacking.busy:
            unpack, take = self._drops.pop(0)
            self._unpacking.submit(partial(unpack, self.project.uploads), take)
        if unread and not self._reading.busy:
            read = partial(self.library.read_some, self.project, self.allowance.read)
            self._reading.submit(read, self._read)
        library = self.library.kept_in(self.project)
        # Once, after the last file: every new file changes the instrument of all the others.
        if library.unpooled and not (unread or self._reading.busy or self._unpacking.busy):
            self._reading.submit(library.pooled, partial(self._pooled, library))
        if selection := self._better_selection(library, unread):
            self._change(selection=selection)  # which leads back here
        else:
            self._publish(library, unread)

    def _begun(self, intake: Intake) -> None:
        with param.parameterized.batch_call_watchers(self):
            self._unpacked(intake, action=object())
            self.history.clear()

    def _unpacked(self, intake: Intake, action: object) -> None:
        self.retry_refused()
        self._newcomers = [upload.key for upload in intake.uploads]
        self._report_refusals(self.library.entries.get(key) for key in self._newcomers)
        for text in intake.warnings:
            self.tell(text, "warning")
        if intake.selection:
            self._newcomers = []
        with param.parameterized.batch_call_watchers(self):
            new = [
                entry for entry in intake.entries if entry.upload.key not in self.library.entries
            ]
            self.library = self.library.with_entries(new)
            self.project = intake.added_to(self.project)
            self._record(action)

    def _read(self, entries: Sequence[Entry]) -> None:
        self._report_refusals(entries)
        self._report_warnings(entries)
        with param.parameterized.batch_call_watchers(self):
            self.library = self.library.with_entries(entries)
            self._follow_project()

    def _pooled(self, before: Library, after: Library) -> None:
        present = self.library.entries
        entries = [
            entry
            for key, entry in after.entries.items()
            if entry is not before.entries[key] and present.get(key) is before.entries[key]
        ]
        for measurement in {curve.measurement for entry in entries for curve in entry.curves}:
            if measurement and measurement.problem:
                self.tell(measurement.problem, "warning")
        self._read(entries)

    def _report_refusals(self, entries: Iterable[Entry | None]) -> None:
        refused = [entry for entry in entries if entry and entry.status == "refused"]
        for entry in refused[:3]:
            self.tell(str(entry.error))
        if len(refused) > 3:
            self.tell("More files were refused. Click each in the list for the cause.")

    def _report_warnings(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            old = self.library.entries.get(entry.upload.key)
            if entry.curves and not (old and old.is_read_as(entry.upload)):
                for text in entry.curves[0].trace.source.warnings:
                    self.tell(f"{entry.upload.name}: {text}", "warning")

    def _better_selection(self, library: Library, unread: Sequence[Upload]) -> Selection | None:
        """The best of a new drop once that is known, or any curve if the selected one is gone."""
        waiting = {upload.key for upload in unread}
        current = self.project.selection.curve
        if self._newcomers:
            complete = waiting.isdisjoint(self._newcomers) and not library.has_uncut(
                self._newcomers
            )
            best = library.best(self._newcomers, final=complete)
            if complete:
                dropped, self._newcomers = set(self._newcomers), []
                best = best and worth_opening(best, dropped, self.project, library)
            if best and (complete or best != current):
                return Selection(curve=best)
        if upload_key(current) in waiting or library.has(current):
            return None
        if (key := upload_key(current)) in library.entries:
            return Selection(curve=library.best([key]) or key)
        best = library.best(library.entries) or ""
        return None if best == current else Selection(curve=best)

    def _publish(self, library: Library, unread: Sequence[Upload]) -> None:
        selection, settings = self.project.selection, self.project.settings
        curve = library.curve(selection.curve)
        rereading = any(upload.key == upload_key(selection.curve) for upload in unread)
        provisional = bool(curve and self._awaits_instrument(curve, library, unread))
        analysis = self.analysis if curve else None
        # While many files are read, a faded fit on the curve's own baseline is better than none.
        if not (rereading or (provisional and not unread)) and self._requested != (
            curve,
            selection,
            settings,
        ):
            self._requested = (curve, selection, settings)
            if curve:
                job = partial(_analyse_or_explain, curve, selection, settings, analysis)
                self._fitting.submit(job, self._analysed)
        self._update(
            settings=settings,
            display=self.project.display,
            library=library,
            next_steps=self.history.next_changes,
            entry=library.entries.get(upload_key(selection.curve)),
            analysis=analysis,
            busy=self._fitting.busy or rereading or provisional,
            activity=self._activity(len(unread), pooling=bool(library.unpooled)),
        )

    @staticmethod
    def _awaits_instrument(curve: Curve, library: Library, unread: Sequence[Upload]) -> bool:
        coming = any(upload.provenance == curve.provenance for upload in unread)
        return curve.trace.origin != "simulation" and (
            coming or curve.provenance in library.unpooled
        )

    def _activity(self, unread: int, *, pooling: bool) -> tuple[str, float | None]:
        if unread and self.library.lacks_only_chains(self.project):
            return "Fitting the chains…", 1 - unread / len(self.project.uploads)
        if unread > 1:
            return f"Reading… {unread:,} to go", 1 - unread / len(self.project.uploads)
        if unread or self._unpacking.busy:
            return "Reading…", None
        if pooling:
            return "Measuring the instrument…", None
        return ("Fitting…" if self._fitting.busy and not self.analysis else ""), None

    def _analysed(self, analysis: Analysis) -> None:
        with param.parameterized.batch_call_watchers(self):
            # An overtaken result may pass while a slider moves, but never for another curve.
            if analysis.curve is self._requested[0]:
                self.analysis = analysis
            self._follow_project()

    def _update(self, **values: Any) -> None:
        """Param cannot compare our objects, and would announce each of them as changed."""
        self.param.update({k: v for k, v in values.items() if v != getattr(self, k)})


def _analyse_or_explain(
    curve: Curve, selection: Selection, settings: Settings, previous: Analysis | None
) -> Analysis:
    """A fault in the engine must not leave the last result standing as this one's."""
    try:
        return analyse(curve, selection, settings, previous)
    except Exception as error:
        _log.exception("The analysis failed")
        problem = f"The fit failed ({error!r}). Try other settings, and please report this."
        return Analysis(curve=curve, settings=settings, problem=problem)
