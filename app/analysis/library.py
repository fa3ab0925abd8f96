"""The curves that a project's uploads hold, once read, corrected and cut into teeth."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import spa_core as spa
from spa_core.curves import (
    CurveEdits,
    Tooth,
    curve_status,
    find_teeth,
    usual_polymer,
    with_instrument,
)
from spa_core.kinetics import holds_ruptures
from spa_core.readers import MappingNeeded, MissingValue, PartMissing

from ..project.project import OWN, Project, Provenance, Upload, curve_key, upload_key
from .measurement import FreeParts, Measurement, measure

_NO_EDITS = CurveEdits()
_WHOLE = spa.CurveFeatures(whole=True, detaches=False)
_PROTEIN = spa.Polymer()
# A long list is read in turns of this many seconds, so that it fills in as it goes.
_TURN = 0.5
# With more files than this still to read, most curves are cut only once the instrument is known.
_MANY = 50
THERMAL, RUPTURES, UNCUT = "thermal", "ruptures", "waiting"
_THERMAL_SUMMARY = "This is a thermal recording: it measures the instrument, and has no teeth."
_PREFERENCE = (
    "sawtooth",
    "stretch",
    "relax",
    "irregular",
    "needs input",
    RUPTURES,
    THERMAL,
    "miss",
)
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True, eq=False)
class Curve:
    key: str
    original: spa.Trace
    """As read, before `edits`."""
    edits: CurveEdits
    trace: spa.Trace
    teeth: tuple[Tooth, ...] = ()
    status: str = UNCUT
    summary: str = ""
    features: spa.CurveFeatures = _WHOLE
    provenance: Provenance = OWN
    polymer: spa.Polymer = _PROTEIN
    measurement: Measurement | None = None
    """Where `trace` has its instrument from; None until its set of files has been pooled."""
    free_sweep: spa.Sweep | None = None
    """A sweep of tweezers without a tether. It has no teeth, but tells the zero of force."""

    @property
    def borrows(self) -> bool:
        """Whether `trace` has the pooled instrument in place of its own."""
        return self.trace.instrument is not self.original.instrument


def unbroken_curve(trace: spa.Trace, key: str = "") -> Curve:
    """A trace that is known to be one tooth."""
    tooth = Tooth(trace=trace, start=0, stop=len(trace), kind="unbroken", peak_force=float("nan"))
    return Curve(key=key, original=trace, edits=_NO_EDITS, trace=trace, teeth=(tooth,), status="")


def make_curve(
    key: str,
    original: spa.Trace,
    edits: CurveEdits = _NO_EDITS,
    provenance: Provenance = OWN,
    instrument: spa.Instrument | None = None,
    polymer: spa.Polymer | None = None,
) -> Curve:
    polymer = polymer or usual_polymer(original.origin)
    trace = edits.apply(with_instrument(original, instrument))
    teeth = find_teeth(trace, edits=edits, polymer=polymer)
    status = curve_status(teeth)
    thermal = isinstance(trace, spa.ThermalRecording)
    sweep = None if teeth or thermal or trace.origin != "tweezers" else spa.find_rips(trace)
    return Curve(
        key=key,
        original=original,
        edits=edits,
        trace=trace,
        teeth=tuple(teeth),
        status=THERMAL if thermal else status.label,
        summary=_THERMAL_SUMMARY if thermal else status.message,
        features=spa.curve_features(teeth),
        provenance=provenance,
        polymer=polymer,
        free_sweep=sweep if sweep and not sweep.dwells else None,
    )


def _with_polymer(curve: Curve, polymer: spa.Polymer) -> Curve:
    """Only the chains are fitted again. The teeth keep their traces, and so their models."""
    if curve.polymer == polymer:
        return curve
    teeth = spa.refit_chains(curve.teeth, polymer)
    curve = replace(curve, polymer=polymer, teeth=tuple(teeth))
    if not teeth:
        return curve
    status = curve_status(teeth)
    return replace(
        curve, status=status.label, summary=status.message, features=spa.curve_features(teeth)
    )


def _remade(curve: Curve, edits: CurveEdits, measurement: Measurement | None) -> Curve:
    instrument = measurement.instrument if measurement else None
    made = make_curve(curve.key, curve.original, edits, curve.provenance, instrument, curve.polymer)
    if made.trace is not curve.original:
        # Free what was cached while the original itself was in use.
        for name in ("force", "work"):
            vars(curve.original).pop(name, None)
    return replace(made, measurement=measurement)


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry:
    """What came of one upload: curves, or else a question or a refusal."""

    upload: Upload
    curves: tuple[Curve, ...] = ()
    error: spa.InputError | None = None
    sources: tuple[spa.Source, ...] = ()
    """Of its curves, removed ones too, or after a refusal of those that it last had."""
    free_parts: FreeParts | None = None
    ruptures: spa.RuptureTable | None = None
    """In place of curves, for a table of rupture forces and loading rates."""

    @property
    def status(self) -> str:
        if self.error is None:
            return RUPTURES if self.ruptures else "read"
        waits = isinstance(self.error, MissingValue | MappingNeeded | PartMissing)
        return "needs input" if waits else "refused"

    def is_read_as(self, upload: Upload) -> bool:
        return self.upload is upload or self.upload.options == upload.options

    def lists(self, upload: Upload) -> bool:
        """Whether it holds just the curves that `upload` asks for, apart from their edits."""
        return self.is_read_as(upload) and self.upload.removed == upload.removed


def read_upload(
    upload: Upload, edits: Mapping[str, CurveEdits], old: Entry | None = None, cut: bool = True
) -> Entry:
    """Read an upload, keeping whatever of `old` its options and edits leave valid.

    Unless `cut`, finding the teeth of recorded curves is left to `Library.pooled`.
    """
    removed = {curve_key(upload.key, index) for index in upload.removed}

    def made(key: str, trace: spa.Trace) -> Curve:
        own, provenance = edits.get(key, _NO_EDITS), upload.provenance
        if cut or trace.origin == "simulation":
            return make_curve(key, trace, own, provenance)
        return Curve(key=key, original=trace, edits=own, trace=trace, provenance=provenance)

    def edited(curve: Curve) -> Curve:
        wanted = edits.get(curve.key, _NO_EDITS)
        valid = wanted == curve.edits and not (cut and curve.status == UNCUT)
        return curve if valid else _remade(curve, wanted, curve.measurement)

    def read() -> Entry:
        if old and old.curves and old.lists(upload):
            return replace(old, upload=upload, curves=tuple(map(edited, old.curves)))
        if old and old.curves and old.is_read_as(upload) and old.upload.removed < upload.removed:
            return entry_of([edited(c) for c in old.curves if c.key not in removed], old.sources)
        if not upload.options.columns and holds_ruptures(upload.files[0]):
            return Entry(upload=upload, ruptures=spa.read_ruptures(upload.files[0]))
        traces = spa.read(upload.files, **vars(upload.options))
        curves = [
            made(key, trace)
            for index, trace in enumerate(traces)
            if (key := curve_key(upload.key, index)) not in removed
        ]
        return entry_of(curves, tuple(trace.source for trace in traces))

    def entry_of(curves: Sequence[Curve], sources: tuple[spa.Source, ...]) -> Entry:
        if not curves:
            raise spa.InputError(f"{upload.name}: all its curves were removed. Drop it again.")
        parts = FreeParts.of([curve.original for curve in curves], upload.options, upload.removed)
        return Entry(upload=upload, curves=tuple(curves), sources=sources, free_parts=parts)

    return _or_refusal(read, upload, old.sources if old else ())


def _polymer(curve: Curve, project: Project) -> spa.Polymer:
    return project.polymer_for(curve.trace.origin)


def _chained(entry: Entry, project: Project) -> Entry:
    def make() -> Entry:
        curves = tuple(_with_polymer(curve, _polymer(curve, project)) for curve in entry.curves)
        return entry if curves == entry.curves else replace(entry, curves=curves)

    return _or_refusal(make, entry.upload, entry.sources)


def _or_refusal(
    make: Callable[[], Entry], upload: Upload, sources: tuple[spa.Source, ...]
) -> Entry:
    try:
        return make()
    except spa.InputError as error:
        # A traceback would keep every array of the failed read alive.
        error.__cause__ = error.__context__ = None
        return Entry(upload=upload, error=error.with_traceback(None), sources=sources)
    except Exception as error:
        _log.exception("Reading failed")
        message = f"{upload.name}: SPA Lab failed on this file ({error!r}). Please report this."
        return Entry(upload=upload, error=spa.InputError(message), sources=sources)


def _measured(entry: Entry, measurement: Measurement) -> Entry:
    def served(curve: Curve) -> Curve:
        if curve.measurement is measurement or curve.trace.origin == "simulation":
            return curve
        return _remade(curve, curve.edits, measurement)

    def make() -> Entry:
        curves = tuple(map(served, entry.curves))
        return entry if curves == entry.curves else replace(entry, curves=curves)

    return _or_refusal(make, entry.upload, entry.sources)


def _measurements(entries: Iterable[Entry]) -> set[Measurement | None]:
    return {
        c.measurement for entry in entries for c in entry.curves if c.trace.origin != "simulation"
    }


def _free_parts(entries: Iterable[Entry]) -> set[FreeParts]:
    return {entry.free_parts for entry in entries if entry.free_parts}


def _valid_measurement(entries: Sequence[Entry]) -> Measurement | None:
    """One that some of these curves have, and that comes from just these files."""
    parts = _free_parts(entries)
    return next((m for m in _measurements(entries) if m and set(m.parts) == parts), None)


@dataclass(frozen=True, eq=False)
class Library:
    """Entries by upload key, in the project's order."""

    entries: Mapping[str, Entry] = field(default_factory=dict)

    @property
    def curves(self) -> list[Curve]:
        return [curve for entry in self.entries.values() for curve in entry.curves]

    def curve(self, key: str) -> Curve | None:
        entry = self.entries.get(upload_key(key))
        return next((curve for curve in entry.curves if curve.key == key), None) if entry else None

    def source(self, key: str) -> spa.Source | None:
        """Of the curve with this key, also while its file is waiting for an answer."""
        entry = self.entries.get(upload_key(key))
        sources = enumerate(entry.sources if entry else ())
        return next((s for index, s in sources if curve_key(upload_key(key), index) == key), None)

    def has(self, key: str) -> bool:
        """Whether `key` can be selected: a curve, or an upload that gave none."""
        return bool(self.curve(key) or (key in self.entries and not self.entries[key].curves))

    def best(self, uploads: Iterable[str], *, final: bool = True) -> str | None:
        """What to open of these uploads. Unless `final`, only what no later file can outdo."""
        first: dict[str, str] = {}
        for entry in filter(None, map(self.entries.get, uploads)):
            first.setdefault(entry.status, entry.upload.key)
            for curve in entry.curves:
                first.setdefault(curve.status, curve.key)
        wanted = _PREFERENCE if final else _PREFERENCE[:2]
        return next((first[status] for status in wanted if status in first), None)

    def outdated(self, project: Project) -> list[Upload]:
        """What has to be read, or read again; the selected upload first."""
        selected = upload_key(project.selection.curve)
        uploads = [
            upload
            for upload in project.uploads
            if not self._is_current(upload, project)
            or (upload.key == selected and self.has_uncut([selected]))
        ]
        return sorted(uploads, key=lambda upload: upload.key != selected)

    def has_uncut(self, uploads: Iterable[str]) -> bool:
        entries = filter(None, map(self.entries.get, uploads))
        return any(curve.status == UNCUT for entry in entries for curve in entry.curves)

    def _is_current(self, upload: Upload, project: Project) -> bool:
        entry = self.entries.get(upload.key)
        if entry is None or not entry.lists(upload):
            return False
        wanted: list[tuple[object, object]] = [
            (c.polymer, _polymer(c, project)) for c in entry.curves
        ]
        wanted += ((curve.edits, project.edits.get(curve.key, _NO_EDITS)) for curve in entry.curves)
        return all(old is new or old == new for old, new in wanted)

    def lacks_only_chains(self, project: Project) -> bool:
        """Whether every file has been opened, and some curves still have an earlier polymer."""
        opened = all(upload.key in self.entries for upload in project.uploads)
        return opened and any(curve.polymer != _polymer(curve, project) for curve in self.curves)

    def read_some(self, project: Project, read: Callable[..., Entry] = read_upload) -> list[Entry]:
        """One turn. The first of a long list ends as soon as there is a curve to show."""
        deadline, outdated = time.monotonic() + _TURN, self.outdated(project)
        selected, many = upload_key(project.selection.curve), len(outdated) > _MANY
        entries, cut = [], True
        for upload in outdated:
            entry = read(upload, project.edits, self.entries.get(upload.key), cut)
            entries.append(_chained(entry, project))
            cut = cut and not (many and any(c.status == "sawtooth" for c in entry.curves))
            is_awaited = upload.key == selected or (not cut and outdated[0] is project.uploads[0])
            if time.monotonic() > deadline or (many and is_awaited):
                break
        return entries

    @cached_property
    def unpooled(self) -> dict[Provenance, list[Entry]]:
        """The sets whose curves still wait for their instrument, by `Upload.provenance`.

        The user's files are one set, and each demo is another.
        """
        sets: dict[Provenance, list[Entry]] = {}
        for entry in self.entries.values():
            sets.setdefault(entry.upload.provenance, []).append(entry)
        return {
            provenance: entries
            for provenance, entries in sets.items()
            if _measurements(entries) - {_valid_measurement(entries) or False}
        }

    def is_settled(self, project: Project) -> bool:
        """Whether everything has been read and pooled, so that its numbers are final."""
        return not (self.outdated(project) or self.unpooled)

    def pooled(self) -> "Library":
        """With every curve made again on the instrument that its set of files measures."""
        remade: list[Entry] = []
        for entries in self.unpooled.values():
            measurement = _valid_measurement(entries) or measure(_free_parts(entries))
            remade += (_measured(entry, measurement) for entry in entries)
        return self.with_entries(remade) if remade else self

    def with_entries(self, entries: Sequence[Entry]) -> "Library":
        return replace(self, entries={**self.entries, **{e.upload.key: e for e in entries}})

    def kept_in(self, project: Project) -> "Library":
        keys = [upload.key for upload in project.uploads if upload.key in self.entries]
        return self if keys == list(self.entries) else Library({k: self.entries[k] for k in keys})


def read_project(project: Project) -> Library:
    """Read everything at once, for use without the page."""
    read = (read_upload(upload, project.edits) for upload in project.uploads)
    entries = {entry.upload.key: _chained(entry, project) for entry in read}
    return Library(entries).pooled()
