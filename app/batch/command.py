"""One run of `spa analyze`."""

import argparse
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, fields, replace
from typing import Any

from spa_core import NUCLEIC_ACID, InputError, Instrument
from spa_core.display import count
from spa_core.readers import DiskFile

from .. import blas
from ..analysis.settings_file import Recipe, pack_settings, unpack_settings
from ..content.fit_results import given
from ..content.tables.sheet import Sheet, columns_of
from ..project.pooling import RateChoices
from ..project.project import ReadOptions, Settings
from ..project.safe_text import printable
from ..project.saved import VERSION, json_bytes
from ..project.settings import SETTINGS
from ..render.spreadsheets import to_xlsx
from . import summary
from .earlier import under_earlier_names
from .instrument_tables import InstrumentList
from .journal import Journal
from .overview import Tally, run_report
from .passes import Passes, warn
from .plan import Inputs, described, find_inputs
from .polymer_options import with_polymer_options
from .pool import available_cores
from .pooled import FILES, pooled_results
from .results import PooledResults
from .screening import Screened
from .spool import Spool
from .versions import set_aside
from .worker import Task

_SUMMARIES = [
    "summary.csv",
    "failures.csv",
    "instrument.csv",
    "instrument_curves.csv",
    "report.html",
    *FILES,
]
_OWN_FILES = [*_SUMMARIES, "settings.json", "columns.txt"]
_WORKBOOK = "summary.xlsx"
_WRONG_OPTION, _INTERRUPTED = 2, 130


class _WrongOption(InputError):
    pass


def run(arguments: argparse.Namespace) -> int:
    """Return 1 if the run was refused or any file failed; the others are still analysed."""
    blas.use_one_thread()
    try:
        return _run(arguments)
    except InputError as error:
        warn(str(error))
        return _WRONG_OPTION if isinstance(error, _WrongOption) else 1
    except (OSError, sqlite3.Error) as error:
        warn(
            f"The results cannot be written to {arguments.out} ({error}). Check that the disk has "
            "room and is not read-only, and run this again: it goes on from here."
        )
    except KeyboardInterrupt:
        warn("Interrupted. The same command goes on from here.")
        return _INTERRUPTED
    return 1


def _run(arguments: argparse.Namespace) -> int:
    try:
        rates = RateChoices(
            model=arguments.rate_model, calibration_error=arguments.calibration_error
        )
    except InputError as error:
        raise _WrongOption(str(error)) from error
    inputs = find_inputs(arguments.files, arguments.out)
    for sentence in inputs.passed_over:
        warn(sentence)
    overrides = _options_given(arguments, ReadOptions)
    recipe = _recipe(arguments, inputs)
    recipe = replace(recipe, read=replace(recipe.read, **overrides))
    jobs = inputs.jobs(recipe, overrides)
    task = Task(
        settings=recipe.settings,
        polymer=recipe.polymer,
        tweezers_polymer=recipe.tweezers_polymer,
        extras=tuple(sorted(set(arguments.also))),
    )
    # What concerns single files is in their own fingerprints.
    common = {"settings": asdict(recipe.settings), "read": described(recipe.read)}
    common |= {"polymer": asdict(recipe.polymer)} if given(recipe.polymer) else {}
    if recipe.tweezers_polymer != NUCLEIC_ACID:
        common["tweezers_polymer"] = asdict(recipe.tweezers_polymer)
    identity = json_bytes([VERSION, common, task.extras]).decode()
    own_files = _OWN_FILES + [_WORKBOOK] * arguments.xlsx
    if chosen := given(recipe.settings) | given(recipe.polymer) | given(recipe.read):
        values = ", ".join(f"{name} = {value}" for name, value in chosen.items())
        warn(f"Using {values} for every file.")
    if recipe.corrections:
        corrected = sum(job.corrected for job in jobs)
        warn(
            f"The corrections saved from the page are for {count(corrected, 'file')} here. "
            "Other files keep their own values; an option such as --spring-constant sets all."
        )
    if kept := set_aside(arguments.out, VERSION):
        warn(
            f"The results of another version of SPA Lab were moved, whole, to {kept}. This "
            "version's numbers differ, so the files named now are analysed afresh."
        )
    experiment = {"experiment": arguments.experiment} if arguments.experiment else {}
    journal = Journal(arguments.out, identity, own_files, overwrite=arguments.overwrite)
    with closing(journal), closing(Spool(arguments.out)) as spool:
        if not (arguments.settings or inputs.projects) and journal.has_published("settings.json"):
            last = unpack_settings(DiskFile("", arguments.out / "settings.json").load())
            recipe = replace(recipe, screening=last.screening, decisions=last.decisions)
        recipe = replace(recipe, screening=replace(recipe.screening, **experiment))
        journal.publish("settings.json", [pack_settings(recipe)])
        journal.publish("columns.txt", summary.columns_text())
        workbook = arguments.xlsx or journal.has_published(_WORKBOOK)
        journal.start_afresh([_WORKBOOK, *_SUMMARIES])
        passes = Passes(
            journal=journal,
            spool=spool,
            task=task,
            workers=arguments.jobs or available_cores(),
            jobs_in=lambda paths: find_inputs(paths, arguments.out).jobs(recipe, overrides),
        )
        jobs = under_earlier_names(jobs, journal)
        instruments = passes.run(jobs, inputs)
        screened = Screened(journal, recipe)
        pooled = pooled_results(screened, recipe, rates, passes, jobs, arguments.estimator)
        return _finish(journal, instruments, pooled, recipe.settings, workbook=workbook)


def _options_given(arguments: argparse.Namespace, kind: type) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(kind)}
    return {name: value for name, value in values.items() if value is not None}


def _recipe(arguments: argparse.Namespace, inputs: Inputs) -> Recipe:
    saved = {
        Recipe(settings=p.settings, polymer=p.polymer, tweezers_polymer=p.tweezers_polymer)
        for p in inputs.projects.values()
    }
    if path := arguments.settings:
        recipe = unpack_settings(DiskFile(str(path), path).load())
    elif len(saved) > 1:
        raise InputError(
            "These projects differ in their settings. Give --settings, or one project."
        )
    else:
        recipe = next(iter(saved), Recipe()).screened_as(inputs.projects.values())
    try:
        texts = _options_given(arguments, Settings)
        changes = {name: SETTINGS[name].parse(text) for name, text in texts.items()}
    except InputError as error:
        raise _WrongOption(f"--{error}.") from error
    try:
        polymer = with_polymer_options(recipe.polymer, arguments)
        released = with_polymer_options(recipe.tweezers_polymer, arguments)
    except InputError as error:
        raise _WrongOption(str(error)) from error
    return replace(
        recipe,
        settings=replace(recipe.settings, **changes),
        polymer=polymer,
        tweezers_polymer=released,
    )


def _finish(
    journal: Journal,
    current: Mapping[str, Instrument | None],
    pooled: PooledResults,
    settings: Settings,
    *,
    workbook: bool,
) -> int:
    failures = sorted(journal.failures, key=lambda failure: failure[0])
    tally = Tally.of(journal.rows())
    journal.keep_instruments({*current, *tally.instruments})
    instruments = InstrumentList.of(journal.instrument, current, tally.instruments)
    journal.publish("instrument.csv", instruments.table_csv())
    journal.publish("instrument_curves.csv", instruments.curves_csv())
    journal.publish("summary.csv", summary.streamed_csv(journal.rows(), summary.COLUMNS))
    journal.publish("failures.csv", summary.failures_csv(failures))
    for name, parts in pooled.tables.items():
        journal.publish(name, parts)
    if workbook:
        columns = columns_of(list(journal.rows()), summary.COLUMNS)
        journal.publish(_WORKBOOK, [to_xlsx([Sheet(name="summary", columns=columns)])])
    journal.publish("report.html", [run_report(tally, instruments, failures, settings, pooled)])
    counts = tally.counts
    untested = f", {counts['untested']:,} too short to test" * bool(counts["untested"])
    lines = [
        f"{count(counts['curves'], 'curve')}, {count(counts['fits'], 'fit')} "
        f"({counts['passed']:,} pass the Q-test{untested}), {count(len(failures), 'failure')}.",
        *instruments.sentences(),
        *instruments.warnings(),
        *pooled.lines,
        *(
            f"The {name.replace('_', ' ')} is assumed where a file does not state it."
            for name in sorted({name for names in tally.used["assumed"] for name in names.split()})
        ),
        f"See {journal.folder / 'report.html'}",
    ]
    print(*map(printable, lines), sep="\n")
    return int(bool(failures))
