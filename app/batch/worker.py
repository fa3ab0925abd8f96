"""The work on one job. It writes nothing: only the main process touches the results' folder."""

import pickle
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import spa_core as spa

from ..analysis.analysis import Analysis, analyse
from ..analysis.folding import sweep_of
from ..analysis.library import THERMAL, Curve, make_curve
from ..content.fit_results import FitResults
from ..content.tables.summary import summary_row
from ..export.catalogue import FIT
from ..export.report import report
from ..project.corrections import read_answering
from ..project.project import ReadOptions, Selection, Settings, curve_key
from ..render.spreadsheets import to_csv
from .instrument_tables import describe
from .instruments import BlockInstruments, instrument_id
from .journal import CurveResult, Outcome
from .motions import pack_motions
from .plan import Job

EXTRAS = ("curves", "residuals", "work", "paths", "report")
# Longer curves are read again, or those on their way to the workers would take much memory.
_MOST_SAMPLES_KEPT = 30_000


@dataclass(frozen=True, kw_only=True)
class Task:
    """What is asked of every job of a run."""

    settings: Settings
    polymer: spa.Polymer = field(default_factory=spa.Polymer)
    tweezers_polymer: spa.Polymer = spa.NUCLEIC_ACID
    extras: tuple[str, ...] = ()
    pooling: BlockInstruments = field(default_factory=BlockInstruments)


def first_pass(job: Job, task: Task) -> Outcome:
    """Simulated pulls need no instrument, so they are fitted at once."""
    try:
        fingerprint, options, traces = read = _read(job)
        outcome = Outcome(
            fingerprint=fingerprint, motions=pack_motions(traces, options, job.removed)
        )
        if not job.fitted:
            return outcome
        if all(trace.origin == "simulation" for trace in traces):
            return _fitted(outcome, replace(job, options=options), task, traces)
        short = sum(map(len, traces)) <= _MOST_SAMPLES_KEPT
        return replace(outcome, prepared=pickle.dumps(read, protocol=5)) if short else outcome
    except Exception as error:  # a fault in one file must not end the night's run
        return Outcome(failure=_cause(job.key, error))


def fit(job: Job, task: Task) -> Outcome:
    """The second pass."""
    try:
        fingerprint, options, traces = _read(job)
        return _fitted(
            Outcome(fingerprint=fingerprint), replace(job, options=options), task, traces
        )
    except Exception as error:
        return Outcome(failure=_cause(job.key, error))


def _read(job: Job) -> tuple[str, ReadOptions, list[spa.Trace]]:
    """The fingerprint, the options that opened the files, and their curves."""
    if job.prepared:
        return pickle.loads(job.prepared)
    # Loaded once, so that the fingerprint is of the very bytes that are analysed.
    job = replace(job, files=tuple(file.load() for file in job.files))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # reported with the fits
        traces, options = read_answering(job.files, job.options, job.answers)
    return job.fingerprint(), options, traces


def _fitted(outcome: Outcome, job: Job, task: Task, traces: list[spa.Trace]) -> Outcome:
    curves = [
        _guarded(job, task, index, trace)
        for index, trace in enumerate(traces)
        if index not in job.removed
    ]
    source = traces[0].source
    curves += (CurveResult(name="", failure=cause) for cause in source.left_out)
    return replace(outcome, curves=curves, warnings=source.warnings)


def _cause(name: str, error: Exception) -> str:
    if isinstance(error, spa.MissingValue):
        options = " and ".join(f"--{missing.replace('_', '-')}" for missing in error.names)
        return f"{error} Options: {options}."
    if isinstance(error, spa.MappingNeeded):
        return f"{error} Options: --columns, or --settings from the page's Export tab."
    if isinstance(error, spa.InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{name}: there is not enough memory for it. Try --jobs 1."
    return f"{name}: SPA Lab failed on this ({error!r}). Please report this."


def _guarded(job: Job, task: Task, index: int, trace: spa.Trace) -> CurveResult:
    """One bad curve does not cost a map its others."""
    try:
        return _curve_result(job, task, index, trace)
    except Exception as error:
        return CurveResult(name=trace.name, failure=_cause(trace.name, error))


def read_curves(job: Job, task: Task, indices: Iterable[int]) -> dict[int, Curve]:
    """Some of a job's curves once more, as they were when they were fitted."""
    _, options, traces = _read(job)
    job = replace(job, options=options)
    return {i: replace(_curve(job, task, i, traces[i]), measurement=None) for i in indices}


def _curve(job: Job, task: Task, index: int, trace: spa.Trace) -> Curve:
    edits = job.edits.get(index, spa.CurveEdits())
    if job.edited_under:
        edits = edits.rescaled(job.options.force_ratio(job.edited_under, trace.source))
    measurement = task.pooling.measurements.get(job.provenance.note)
    pooled = measurement.instrument if measurement else None
    polymer = task.tweezers_polymer if trace.origin == "tweezers" else task.polymer
    curve = make_curve(curve_key("", index), trace, edits, job.provenance, pooled, polymer)
    return replace(curve, measurement=measurement)


def _curve_result(job: Job, task: Task, index: int, trace: spa.Trace) -> CurveResult:
    curve = _curve(job, task, index, trace)
    result = CurveResult(name=trace.name)
    for analysis in _analyses(curve, task.settings, job.ranges.get(index)):
        results = FitResults(analysis=analysis, options=job.options)
        row = summary_row(results)
        if used := results.instrument:
            row["instrument_id"] = name = instrument_id(used)
            if name not in task.pooling.instruments:
                named = [(trace.source.files[0], motion) for motion in used.motions]
                result.instruments[name] = describe(used, named) | {"status": "own curve"}
        if analysis.result:
            result.files |= _files(results, task)
            row["causes"] = sorted({found.cause for found in analysis.result.assessment.findings})
            row["table"] = f"{results.part}_windows.csv"
        result.rows.append(row)
    if curve.status != THERMAL:
        result.rows[0]["pooled"] = _for_pooling(curve)
    # Its work or its rips are a result, even where it gives no σ².
    useful = isinstance(trace, spa.SpringlessTrace) or trace.origin == "tweezers"
    if curve.status not in ("miss", THERMAL) and not (result.files or useful):
        cause = next(row["problem"] for row in result.rows if row.get("ends_in") != "adhesion")
        result.failure = f"No tooth could be fitted. {cause}"
    return result


def _analyses(
    curve: Curve, settings: Settings, time_range: tuple[float, float] | None
) -> Iterator[Analysis]:
    """One for each row of the summary: every tooth, or the curve if it has none."""
    unfitted = Analysis(curve=curve, settings=settings)
    for index, tooth in enumerate(curve.teeth):
        if tooth.kind == "adhesion":
            yield replace(unfitted, tooth_index=index, problem="Adhesion is not fitted.")
        else:
            yield analyse(curve, Selection(tooth_at=sum(tooth.time_range) / 2), settings)
    if time_range:
        yield analyse(curve, Selection(time_range=time_range), settings)
    elif not curve.teeth:
        yield replace(unfitted, problem=curve.summary)


def _files(results: FitResults, task: Task) -> dict[str, bytes]:
    files = {}
    for name in ("windows", *task.extras):
        if name == "report":
            files[f"{results.part}_report.html"] = report(results)
        else:
            files[f"{results.part}_{name}.csv"] = to_csv(FIT.tables[name].make(results))
    return files


def _for_pooling(curve: Curve) -> dict[str, Any]:
    simulated = curve.trace.origin == "simulation"
    return {
        "demo": curve.provenance.note,
        "origin": curve.trace.origin,
        "features": curve.features.to_dict(),
        "history": {} if simulated else asdict(spa.force_history(curve.teeth)),
    } | ({"sweep": asdict(sweep)} if (sweep := sweep_of(curve) or curve.free_sweep) else {})
