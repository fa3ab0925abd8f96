"""Which files make up one run."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

from .core.files import File, Head, base_name
from .core.raw_pull import Format
from .lammps_files import Outputs, shows_steering
from .md import amber, colvars, gromacs, lammps, namd, plumed
from .md.by_products import is_backup, is_by_product
from .md.inputs.recognition import SOURCED, called_for
from .md.restarts import chain_restarts
from .md.xvg import output_kind, run_name
from .registry import Known, identify
from .tables import delimited, numpy_files

_SIMULATIONS = (
    gromacs.FORMAT,
    plumed.FORMAT,
    colvars.FORMAT,
    namd.FORMAT,
    amber.JAR_FORMAT,
    amber.SMD_FORMAT,
    lammps.FORMAT,
    lammps.LOG_FORMAT,
)


@dataclass(eq=False)
class Run:
    format: Format | None
    """None for a simulation's file that came without a run."""
    files: list[File]
    settings: list[Known] = field(default_factory=list)

    @property
    def all_files(self) -> list[File]:
        return [*self.files, *(known.file for known in self.settings)]


def find_runs(files: Iterable[File]) -> list[Run]:
    """Runs in the order of their first files. A settings file may serve several."""
    known = [identify(file) for file in files]
    outputs = Outputs(known)
    known = [outputs.recognised(entry) for entry in known]
    together: dict[tuple[Format, PurePosixPath | None], list[File]] = defaultdict(list)
    for entry in known:
        if entry.format:
            joins = entry.format is gromacs.FORMAT or entry.format.restart_rows
            together[entry.format, entry.file.folder if joins else None].append(entry.file)
    runs = []
    for (kind, _), members in together.items():
        if kind is gromacs.FORMAT:
            groups = _gromacs_runs(members)
        elif kind.restart_rows:
            groups = chain_restarts(members, kind.restart_rows)
        else:
            groups = [[member] for member in members]
        runs += [Run(kind, group) for group in groups]
    if pulls := [run for run in runs if is_steered(run)]:
        runs = _without_by_products(runs, pulls, outputs)
    else:
        runs += [Run(None, [entry.file]) for entry in known if not entry.format]
    runs = _attach_settings(runs, known, outputs)
    order = {id(entry.file): index for index, entry in enumerate(known)}
    return sorted(runs, key=lambda run: min(order[id(file)] for file in run.files))


def needs_others(file: File) -> bool:
    """Whether it is a part of a simulation, whose other files may have to be read with it."""
    known = identify(file)
    return known.format in _SIMULATIONS or bool(known.settings_kind)


def recorded_files(group: Sequence[File]) -> Sequence[File]:
    """Those files of one run that hold its samples, without its inputs."""
    return group if len(group) == 1 else [file for run in find_runs(group) for file in run.files]


def _gromacs_runs(files: list[File]) -> list[list[File]]:
    named: dict[str, list[File]] = defaultdict(list)
    for file in files:
        named[run_name(file.name).lower()].append(file)
    kinds = {name: {output_kind(head_of(file)) for file in group} for name, group in named.items()}
    # One file of each kind left over is a pair, whatever they are called; reading checks it.
    lone = [[name for name in named if kinds[name] == {kind}] for kind in "xf"]
    if all(len(names) == 1 for names in lone):
        named[lone[0][0]] += named.pop(lone[1][0])
    return list(named.values())


def name_key(file: File) -> str:
    return run_name(base_name(file.name).replace(".colvars.", ".")).lower()


def head_of(file: File) -> Head:
    return Head(file.name, file.head)


def is_steered(run: Run) -> bool:
    """A log may be of any stage of a simulation."""
    if run.format is lammps.LOG_FORMAT:
        return shows_steering(run.files[0])
    if run.format is namd.FORMAT:
        return namd.shows_steering(run.files[0])
    return run.format in _SIMULATIONS


def _without_by_products(runs: list[Run], pulls: list[Run], outputs: Outputs) -> list[Run]:
    """Beside a pull, the logs, backups and analyses of its simulation are not runs."""
    folders = {run.files[0].folder for run in pulls}
    lesser = {
        run
        for run in pulls
        if all(is_backup(file.name) for file in run.files)
        or (run.format is plumed.FORMAT and not plumed.shows_steering(head_of(run.files[0])))
    }
    with_better = {run.files[0].folder for run in pulls if run not in lesser}
    steered = set(pulls)

    def is_wanted(run: Run) -> bool:
        file = run.files[0]
        if run.format is lammps.LOG_FORMAT:
            return run in steered and not outputs.repeats(file, [one.files[0] for one in pulls])
        if run in steered:
            return run not in lesser or file.folder not in with_better
        if run.format is delimited.FORMAT:
            in_force_field = file.folder.suffix == ".ff" or file.folder.name == "toppar"
            return not (in_force_field or (file.folder in folders and is_by_product(head_of(file))))
        if run.format is numpy_files.FORMAT and file.folder in folders:
            return numpy_files.may_hold_a_pull(file)
        return run.format is not namd.FORMAT

    return list(filter(is_wanted, runs))


def _attach_settings(runs: list[Run], known: list[Known], outputs: Outputs) -> list[Run]:
    """A run takes the settings of its own name, or else the nearest that no other run claims."""
    takers = [run for run in runs if run.format and run.format.settings_kinds]
    settings = [entry for entry in known if entry.settings_kind]
    claimed = {(run.files[0].folder, name_key(run.files[0])) for run in takers}
    own: dict[tuple[PurePosixPath, str], list[Known]] = defaultdict(list)
    spare: dict[PurePosixPath | None, list[Known]] = defaultdict(list)
    for entry in settings:
        place = (entry.file.folder, name_key(entry.file))
        (own[place] if place in claimed else spare[entry.file.folder]).append(entry)
    by_name: dict[str, list[Known]] = defaultdict(list)
    for entry in known:
        by_name[base_name(entry.file.name).lower()].append(entry)
    calls = cache(lambda entry: called_for(head_of(entry.file)))
    for run in takers:
        assert run.format
        folder = run.files[0].folder
        pools = [
            own[folder, name_key(run.files[0])],
            *(spare[f] for f in (folder, *folder.parents)),
        ]
        if run.format is lammps.FORMAT and (sources := outputs.sources(run.files[0])):
            # The logs of other runs stay out, and so do those in the folders above its own.
            named = [entry for entry in settings if entry.file in sources]
            scripts = [[e for e in pool if e.settings_kind != lammps.LOG] for pool in pools]
            pools = [[e for e in named if e.file.folder == folder], named, *scripts]
        elif len(takers) == 1:
            pools.append(settings)
        for kind in run.format.settings_kinds:
            found = ([entry for entry in pool if entry.settings_kind == kind] for pool in pools)
            run.settings += next(filter(None, found), [])
        _add_called_for(run, by_name, calls)
    sourced = {id(e.file) for run in takers for e in run.settings if e.settings_kind == SOURCED}
    return [run for run in runs if id(run.files[0]) not in sourced]


def _add_called_for(
    run: Run, by_name: dict[str, list[Known]], calls: Callable[[Known], dict[str, bool]]
) -> None:
    """Add the files that its settings include or point to, and those that these do in turn."""
    assert run.format
    taken = {id(entry.file) for entry in run.settings}
    for caller in run.settings:  # the list grows on the way
        home = caller.file.folder
        for path, is_script in calls(caller).items():
            folders = [PurePosixPath(posixpath.normpath(home / path)).parent, home, *home.parents]
            near = [e for e in by_name[base_name(path).lower()] if e.file.folder in folders]
            entry = min(near, key=lambda e: folders.index(e.file.folder), default=None)
            if not entry or id(entry.file) in taken:
                continue
            if entry.settings_kind not in run.format.settings_kinds:
                if not is_script:
                    continue
                entry = Known(entry.file, None, SOURCED)
            taken.add(id(entry.file))
            run.settings.append(entry)
