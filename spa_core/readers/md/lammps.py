"""LAMMPS `fix smd`: thermo output in a log, and the files of `fix ave/time` and `fix print`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from ...errors import InputError
from ..core.files import Head, InputFile, base_name, decode, stem
from ..core.questions import InputAlone, PartMissing
from ..core.raw_pull import Format, Options, RawPull, Settings, numbered
from ..core.salvage import attempt
from ..tables import delimited
from ..tables.table import Table, text_table
from .inputs.host import Host
from .inputs.lammps_script import Script
from .inputs.lammps_setup import Session, Setup, Writer, column_meaning, log_setups, script_setups
from .inputs.recognition import SOURCED
from .inputs.texts import Text, texts
from .lammps_springs import parse_smd, smd_pull
from .readings import Reading, mismatch, settle
from .series import OutputSeries, join_parts, parse_series
from .springs import never_moves

SCRIPT, LOG = "lammps", "lammps log"
_SMD_VALUE = r"\bf_\w+\[[4-7]\]"
_THERMO = re.compile(
    r"(?ms)^[ \t]*((?:[A-Za-z][^\s=]*[ \t]+)*(?:Step|Time)(?:[ \t]+[A-Za-z][^\s=]*)*)[ \t]*\n"
    r"(?=[ \t]*[-\d]|WARNING|SHAKE)(.*?)(?:^Loop time|\Z)"
)
_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"


def _scripts(settings: Settings) -> list[Setup]:
    return script_setups(texts(settings, SCRIPT), texts(settings, SOURCED))


def _name(file: str) -> str:
    """LAMMPS calls its logs log.lammps, and its users call them log.run1."""
    *folders, base = file.split("/")
    if base.lower() == "log.lammps" and folders:
        return f"{folders[-1]} log"
    return base if base.lower().startswith("log.") else stem(file)


def _reading(file: str, setup: Setup, series: OutputSeries, *, averaged: bool = False) -> Reading:
    """A pull for each moving spring that has values in these rows."""
    pulls = {}
    for fix, words in setup.springs:
        if any(name.startswith(f"f_{fix}[") for name in series.names):
            smd = parse_smd(file, setup, fix, words)
            pulls[fix] = smd_pull(file, setup, smd, series) if smd.velocity else None
    if not pulls:
        raise mismatch(file, f"it has no values of a fix smd in {setup.name}")
    if not (moving := {fix: pull for fix, pull in pulls.items() if pull}):
        raise never_moves(file)
    named = [
        replace(pull, name=_name(file) + f" {fix}" * (len(moving) > 1), averaged=averaged)
        for fix, pull in moving.items()
    ]
    host = Host(name=setup.name, time_step=None, temperatures=setup.temperatures)
    return Reading(pulls=named, hosts=[host])


def _clock_first(file: str, series: OutputSeries, interval: float | None = None) -> OutputSeries:
    """With the step or else the time in front. Without either, rows are `interval` steps apart."""
    if name := next((name for name in ("step", "time") if name in series.names), None):
        clock = series.columns[series.names.index(name)]
    elif interval:
        name, clock = "step", interval * np.arange(series.columns.shape[1])
    else:
        raise InputError(f"{file}: it has neither the step nor the time. Write one of them too.")
    return replace(series, columns=np.vstack([clock, series.columns]), names=(name, *series.names))


def _read_file(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    """A log shows what its script came to, so it goes first. With neither, this is a table."""
    (file,) = files
    logged = [setup for log in texts(settings, LOG) for setup in log_setups(log)]
    if options.columns or not (setups := logged or _scripts(settings)):
        return delimited.FORMAT.read(files, settings, options)
    table, head = text_table(stem(file.name), file.name, file.data), Head(file.name, file.head)
    pairs = [(setup, writer) for setup in setups for writer in setup.writers or [None]]
    own = [(setup, writer) for setup, writer in pairs if writer and writer.wrote(head)]
    attempts = [partial(_file_reading, table, head, *pair) for pair in own or pairs]
    return settle(file.name, attempts, options.given)


def _file_reading(table: Table, head: Head, setup: Setup, writer: Writer | None) -> Reading:
    if header := re.search(r"(?m)^# TimeStep (.*)", head.text):
        names = ("step", *(column_meaning(word, setup.variables) for word in header[1].split()))
    else:
        names = writer.columns if writer else ()
    columns = np.array([column for column in table.columns if np.isfinite(column).any()])
    if len(names) != len(columns):
        raise mismatch(table.file, f"its columns are not those that {setup.name} writes")
    if writer and writer.smoothed:
        raise InputError(f"{table.file}: its rows are running averages. Write them with `ave one`.")
    whole = np.isfinite(columns).all(axis=0)
    if not whole[:-1].all():
        where = table.place(int(np.argmin(whole)))
        raise InputError(f"{table.file}: {where} is incomplete or not numbers. Mend it.")
    rows = OutputSeries(
        columns=columns[:, whole], place=table.place, names=names, notes=table.notes
    )
    interval = writer.interval if writer else None
    series = join_parts(table.file, [_clock_first(table.file, rows, interval)])
    return _reading(table.file, setup, series, averaged=bool(writer and writer.averaged))


def steered_runs(log: Text) -> Iterator[tuple[Setup | None, tuple[str, ...], str]]:
    """The setup, headings and rows of each run whose thermo output holds a spring's values.

    A log that does not echo its commands has no setups, so there its headings have to do.
    """
    script, echoes = Script(), bool(re.search(r"(?m)^[ \t]*units[ \t]+\w", log.text))
    session, end = Session(log.name, script), 0
    for block in _THERMO.finditer(log.text):
        for words in script.echoed(log.text[end : block.start()]):
            session.follow(words)
        end, setup, headings = block.end(), session.setup(), tuple(block[1].split())
        if not echoes and re.search(_SMD_VALUE, block[1]):
            yield None, headings, block[2]
        elif setup and _shows_spring(setup, headings):
            yield setup, headings, block[2]


def _shows_spring(setup: Setup, headings: Sequence[str]) -> bool:
    own = tuple(f"f_{fix}[" for fix, _ in setup.springs)
    return any(column_meaning(word, setup.variables).startswith(own) for word in headings)


def _read_log(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    log = Text(base_name(file.name), decode(file.data).replace("\r", ""))
    blocks, scripts = list(steered_runs(log)), _scripts(settings)
    if options.columns or not (blocks or log_setups(log)):
        return delimited.FORMAT.read(files, settings, options)
    if not blocks:
        raise InputAlone(
            f"{file.name}: this log sets up a pull, but its thermo output has no values of fix "
            "smd. Open it together with the file that they were written to."
        )
    if not (blocks[0][0] or scripts):
        raise PartMissing(
            f"{file.name}: it does not show the commands of its run, so nothing tells what its "
            "columns are. Open it together with its input script."
        )

    def read(setups: Sequence[Setup], headings: tuple[str, ...], rows: list[str]) -> list[RawPull]:
        attempts = [partial(_log_reading, file.name, one, headings, rows) for one in setups]
        return settle(file.name, attempts, options.given)

    pulls = []
    for (_, headings), group in groupby(blocks, lambda b: (b[0] and b[0].started, b[1])):
        runs = list(group)
        setups = list(dict.fromkeys(setup for setup, _, _ in runs if setup)) or scripts
        pulls += attempt(_name(file.name), read, setups, headings, [rows for *_, rows in runs])
    return numbered(pulls)


def _log_reading(file: str, setup: Setup, headings: tuple[str, ...], runs: list[str]) -> Reading:
    if setup.per_atom:
        raise InputError(
            f"{file}: its thermo output is divided by the number of atoms. Run it with "
            "`thermo_modify norm no`, or write the values with fix ave/time."
        )
    # Warnings and the reports of other fixes stand between the rows.
    row = rf"(?m)^[ \t]*{_NUMBER}(?:[ \t]+{_NUMBER}){{{len(headings) - 1}}}[ \t]*\n"
    rows = parse_series(file, "".join(line for run in runs for line in re.findall(row, run)))
    names = tuple(column_meaning(word, setup.variables) for word in headings)
    rows = replace(rows, names=names, place=lambda index: f"row {index + 1} of the pull")
    series = join_parts(file, [_on_the_beat(_clock_first(file, rows))])
    return _reading(file, setup, replace(series, notes=()))


def _on_the_beat(series: OutputSeries) -> OutputSeries:
    """Each run also prints its first and its last step, wherever they fall."""
    clock = series.columns[0]
    if clock.size < 3 or (interval := np.median(np.diff(clock))) <= 0:
        return series
    regular = int(np.argmax(np.isclose(np.diff(clock), interval, rtol=1e-3)))
    beats = (clock - clock[regular]) / interval
    if series.names[0] == "time":  # printed times are rounded, so only the ends are judged
        beats[1:-1] = 0
    return replace(series, columns=series.columns[:, np.abs(beats - beats.round()) < 1e-3])


FORMAT = Format(
    name="LAMMPS",
    recognise=lambda head: bool(
        re.match(rf"# Time-averaged data for fix .*\n# TimeStep .*{_SMD_VALUE}", head.words)
    ),
    read=_read_file,
    settings_kinds=(SCRIPT, LOG),
)
LOG_FORMAT = Format(
    name="LAMMPS log",
    recognise=lambda head: bool(
        re.search(r"(?m)^(LAMMPS \(\d+ \w+ \d{4}|Per MPI rank memory allocation)", head.words)
    ),
    read=_read_log,
    settings_kinds=(SCRIPT,),
    doubles_as=LOG,
)
