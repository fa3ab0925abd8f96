"""Which files make up one run."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from .core.files import File, Head, base_name
from .core.pull import Format
from .md import gromacs
from .md.restarts import chain_restarts
from .registry import Known, identify


@dataclass(eq=False)
class Run:
    format: Format | None
    """None for a settings file that came without a run."""
    files: list[File]
    settings: list[Known] = field(default_factory=list)

    @property
    def all_files(self) -> list[File]:
        return [*self.files, *(known.file for known in self.settings)]


def find_runs(files: Iterable[File]) -> list[Run]:
    """Runs in the order of their first files. A settings file may serve several."""
    known = [identify(file) for file in files]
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
    runs = _attach_settings(runs, [entry for entry in known if entry.settings_kind])
    order = {id(entry.file): index for index, entry in enumerate(known)}
    return sorted(runs, key=lambda run: min(order[id(file)] for file in run.files))


def _gromacs_runs(files: list[File]) -> list[list[File]]:
    named: dict[str, list[File]] = defaultdict(list)
    for file in files:
        named[gromacs.run_name(file.name).lower()].append(file)
    kinds = {
        name: {gromacs.output_kind(Head(file.name, file.head)) for file in group}
        for name, group in named.items()
    }
    # One file of each kind left over is a pair, whatever they are called; reading checks it.
    lone = [[name for name in named if kinds[name] == {kind}] for kind in "xf"]
    if all(len(names) == 1 for names in lone):
        named[lone[0][0]] += named.pop(lone[1][0])
    return list(named.values())


def _key(file: File) -> str:
    return gromacs.run_name(base_name(file.name).replace(".colvars.", ".")).lower()


def _attach_settings(runs: list[Run], settings: list[Known]) -> list[Run]:
    """A run takes the settings of its own name, or else the nearest that no other run claims."""
    takers = [run for run in runs if run.format and run.format.settings_kinds]
    claimed = {(run.files[0].folder, _key(run.files[0])) for run in takers}
    own: dict[tuple[PurePosixPath, str], list[Known]] = defaultdict(list)
    spare: dict[PurePosixPath | None, list[Known]] = defaultdict(list)
    for entry in settings:
        place = (entry.file.folder, _key(entry.file))
        (own[place] if place in claimed else spare[entry.file.folder]).append(entry)
    for run in takers:
        assert run.format
        folder = run.files[0].folder
        pools = [own[folder, _key(run.files[0])], *(spare[f] for f in (folder, *folder.parents))]
        if len(takers) == 1:
            pools.append(settings)
        for kind in run.format.settings_kinds:
            found = ([entry for entry in pool if entry.settings_kind == kind] for pool in pools)
            run.settings += next(filter(None, found), [])
    used = {id(entry.file) for run in takers for entry in run.settings}
    # A log that only lends its time step to another run is not a run itself.
    runs = [run for run in runs if not (id(run.files[0]) in used and not _is_steered(run))]
    orphans = [] if takers else [Run(None, [e.file]) for e in settings if not e.format]
    return runs + orphans


def _is_steered(run: Run) -> bool:
    return b"SMD ACTIVE" in run.files[0].head
