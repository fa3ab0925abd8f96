"""Joining the parts of simulations that arrive at different times.

Files that come together are meant for each other. Those that come apart may not be, so they are
joined only where neither their names nor their contents speak against it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from ..arrays import Floats
from .assembly import Assembly, Fitness, assemble
from .core.files import File, InputFile, base_name
from .grouping import Run, find_runs, head_of, is_steered, name_key
from .lammps_files import Outputs
from .late_inputs import Spare, best_addition, may_serve
from .md import gromacs, lammps
from .md.by_products import is_by_product
from .md.restarts import chain_restarts
from .registry import identify
from .tables import delimited

Files = tuple[InputFile, ...]
_MOST_NAMED = 3


@dataclass(frozen=True)
class Group:
    """Files to be read together."""

    files: Files
    is_simulation: bool = False
    continues: tuple[int, ...] = ()
    """The places of the earlier groups whose run this is."""


@dataclass(frozen=True, kw_only=True)
class Regrouping:
    groups: list[Group]
    """Those that are new or have changed, and earlier ones whose files have come again."""
    absorbed: set[int]
    """The places of earlier input files that now belong to a run."""
    repeated: int
    """How many runs and inputs came a second time."""
    warnings: list[str]


def join_late_parts(earlier: Sequence[Files], new: Sequence[Files]) -> Regrouping:
    """Both are groups as from `group_files`. `earlier` has the most recent first."""
    others = []
    runs: list[Assembly] = []
    spares: list[Spare] = []
    # Only a file that mentions the fix can name a table as its output.
    outputs = Outputs(
        [identify(f) for files in (*new, *earlier) for f in files if b"smd" in f.head]
    )
    for files in new:
        if not _sort(files, None, outputs, runs, spares):
            others.append(Group(files))
    joining = _Joining(spares)
    for place, files in enumerate(earlier if runs or spares else ()):
        _sort(files, place, outputs, joining.runs, joining.spares)
    for listed in (runs, joining.runs):
        _logs_to_inputs(listed, [*runs, *joining.runs], outputs, joining.spares)
    joining.add_outputs(runs)
    joining.hand_out_inputs()
    result = joining.result()
    return replace(result, groups=others + result.groups)


def _sort(
    files: Files, place: int | None, outputs: Outputs, runs: list[Assembly], spares: list[Spare]
) -> bool:
    """Add the group to the runs or to the spare inputs. False if it is no part of a simulation."""
    run, *more = find_runs(files)
    if run.format is delimited.FORMAT and outputs.sources(files[0]):
        run = Run(lammps.FORMAT, run.files)
    if not more and is_steered(run):
        runs.append(Assembly(run, frozenset({place} if place is not None else ())))
        return True
    known = identify(files[0])
    # A script that a configuration sources has no mark of its own.
    may_be_script = known.format is delimited.FORMAT and is_by_product(head_of(files[0]))
    if is_spare := len(files) == 1 and bool(known.settings_kind or may_be_script):
        spares.append(Spare(known, place))
    return is_spare


def _logs_to_inputs(
    runs: list[Assembly], everything: list[Assembly], outputs: Outputs, spares: list[Spare]
) -> None:
    """A LAMMPS log whose pull is in a file of its own too is only that file's input."""
    files = [run.outputs[0] for run in everything if run.format is lammps.FORMAT]
    for run in [run for run in runs if run.format is lammps.LOG_FORMAT]:
        if any(run.outputs[0] in outputs.sources(file) for file in files):
            runs.remove(run)
            place = min(run.replaces, default=None)
            spares += (Spare(entry, place) for entry in (identify(run.outputs[0]), *run.inputs))


class _Joining:
    def __init__(self, spares: list[Spare]) -> None:
        self.runs: list[Assembly] = []
        self.spares = spares
        self._touched: set[Assembly] = set()
        self._gone: set[Spare] = set()
        self._released: list[File] = []
        self._repeated = 0
        self._warnings: list[str] = []
        self._late: dict[str, list[str]] = {}
        """The names of the runs that each input was added to."""
        self._rows = cache(lambda rows_of: cache(rows_of))

    def add_outputs(self, new: list[Assembly]) -> None:
        earlier = list(self.runs)
        holders = {file.data: run for run in earlier for file in run.outputs}
        for run in new:
            twins = dict.fromkeys(holders[f.data] for f in run.outputs if f.data in holders)
            self._repeated += bool(twins)
            namesakes_first = sorted(earlier, key=lambda other: other.key != run.key)
            candidates = [*twins, *(other for other in namesakes_first if other not in twins)]
            while step := next(self._joins(candidates, run, twins), None):
                other, run = step
                for listed in (candidates, self.runs, earlier):
                    listed[:] = [one for one in listed if one is not other]
            holders |= {file.data: run for file in run.outputs}
            earlier += [run] if run.replaces else []
            self.runs.insert(0, run)
            self._touched.add(run)

    def _joins(
        self, candidates: list[Assembly], run: Assembly, twins: dict[Assembly, None]
    ) -> Iterator[tuple[Assembly, Assembly]]:
        """Earlier runs with what the new output makes of them, the surest first."""
        unreadable = []
        for other in candidates:
            if other in twins:
                yield other, self._with_twin(other, run)
            elif self._may_continue(other, run) and (joined := self._joined(other, run)):
                # A repeated row proves a restart, but GROMACS's files have only their names.
                if joined.fitness > Fitness.REFUSED or run.format.restart_rows:
                    yield other, joined
                elif other.key == run.key and max(other.fitness, run.fitness) <= Fitness.LACKING:
                    unreadable.append((other, joined))
        yield from unreadable

    def _may_continue(self, old: Assembly, new: Assembly) -> bool:
        in_two_folders = old.folder != new.folder and old.folder.name and new.folder.name
        if old.format is not new.format or in_two_folders:
            return False
        if new.format is gromacs.FORMAT:
            return old.key == new.key or {old.lone_kind, new.lone_kind} == {"x", "f"}
        if not new.format.restart_rows:
            return False
        rows_of: Callable[[InputFile], Floats] = self._rows(new.format.restart_rows)
        return len(chain_restarts([*old.outputs, *new.outputs], rows_of)) == 1

    def _with_twin(self, old: Assembly, new: Assembly) -> Assembly:
        """Some of the output has come a second time, perhaps under another name."""
        held = {file.data for file in old.outputs}
        if held.issuperset(file.data for file in new.outputs) and all(
            old.holds(entry.file) for entry in new.inputs
        ):
            return old if old.fitness > Fitness.REFUSED else replace(new, replaces=old.replaces)
        if (joined := self._joined(old, new)) and joined.fitness > Fitness.REFUSED:
            return joined
        if old.fitness <= Fitness.LACKING or new.fitness == Fitness.REFUSED:
            return replace(new, replaces=old.replaces | new.replaces)
        self._warnings.append(f"{old.name} is open already, and stays as it was. {new.verdict[1]}")
        return old

    def _joined(self, old: Assembly, new: Assembly) -> Assembly | None:
        folder = new.folder if new.folder.name else old.folder
        outputs = {file.data: file for file in [*old.outputs, *new.outputs]}.values()
        moved = [InputFile(str(folder / base_name(file.name)), file.data) for file in outputs]
        if new.format is gromacs.FORMAT and len({file.name for file in moved}) < len(moved):
            return None
        kinds = {entry.settings_kind for entry in new.inputs}
        kept = [entry for entry in old.inputs if entry.settings_kind not in kinds]
        joined = assemble(moved, [*kept, *new.inputs], old.replaces | new.replaces)
        if joined and joined.fitness == Fitness.CONTRADICTED and old.lone_kind:
            # One GROMACS file cannot check its .mdp. Now that both are here, they can.
            bare = assemble(moved, [], joined.replaces)
            if bare and bare.fitness > Fitness.REFUSED:
                self._refuse([entry.file.name for entry in joined.inputs], joined)
                return bare
        return joined

    def hand_out_inputs(self) -> None:
        owned = {(run.folder, run.key) for run in self.runs}
        # An input named after one run may have been taken by another before that one came.
        misplaced = [
            Spare(entry, place=-1)
            for run in self.runs
            for entry in run.inputs
            if (key := name_key(entry.file)) != run.key and (entry.file.folder, key) in owned
        ]
        self._gone.update(misplaced)
        keys = {spare: name_key(spare.known.file) for spare in [*self.spares, *misplaced]}
        served: set[tuple[str, Spare]] = set()
        objections: dict[Spare, Assembly] = {}
        for index, run in enumerate(self.runs):
            offered = [
                spare
                for spare, key in keys.items()
                if (key == run.key or (spare.known.file.folder, key) not in owned)
                and (run.name, spare) not in served
                and may_serve(spare.known, key, run)
            ]
            if run not in self._touched and all(spare.place is not None for spare in offered):
                continue
            while step := best_addition(run, offered, objections):
                before, run = run, step
                taken = [s for s in offered if run.holds(s.known.file)]
                offered = [spare for spare in offered if spare not in taken]
                served |= {(run.name, spare) for spare in taken}
                self._note(before, run, taken)
                self.runs[index] = run
        for spare, attempt in objections.items():
            # The input that defines the pull may yet come, and explain the difference.
            defined = any(
                e.settings_kind == attempt.format.settings_kinds[0] for e in attempt.inputs
            )
            if spare not in self._gone and spare.known.settings_kind == "mdp" and defined:
                self._gone.add(spare)
                self._refuse([spare.known.file.name], attempt)
            elif spare not in self._gone:
                self._warnings.append(attempt.verdict[1])

    def _note(self, before: Assembly, after: Assembly, taken: list[Spare]) -> None:
        self._touched.add(after)
        self._gone.update(taken)
        for spare in taken:
            self._late.setdefault(spare.known.file.name, []).append(after.name)
        if before.fitness > Fitness.CONTRADICTED:
            self._released += [e.file for e in before.inputs if not after.holds(e.file)]

    def _refuse(self, names: list[str], attempt: Assembly) -> None:
        self._warnings.append(f"{_listed(names)} was not kept. {attempt.verdict[1]}")

    def result(self) -> Regrouping:
        held = {entry.file for run in self.runs for entry in run.inputs}
        groups = [
            Group(cast(Files, tuple(run.run.all_files)), True, tuple(sorted(run.replaces)))
            for run in self.runs
            if run in self._touched
        ]
        for spare in self.spares:
            if spare.place is not None or spare in self._gone:
                continue
            if spare.known.file in held:
                self._repeated += 1
            else:
                groups.append(Group((cast(InputFile, spare.known.file),), not spare.known.format))
        groups += [Group((cast(InputFile, f),), True) for f in self._released if f not in held]
        warnings = list(self._warnings)
        if self._late:
            runs = [name for names in self._late.values() for name in names]
            warnings.append(
                f"{_listed(list(self._late))} came apart from {_listed(runs)}, and is now read as "
                "its input. If it is from another run, remove the pull and open its files together."
            )
        absorbed = {s.place for s in self._gone if s.place is not None and s.place >= 0}
        return Regrouping(
            groups=groups, absorbed=absorbed, repeated=self._repeated, warnings=warnings
        )


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
