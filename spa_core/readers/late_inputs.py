"""Which of the input files that came apart from a simulation's output it may take."""

import re
from dataclasses import dataclass

from .assembly import Assembly, Fitness, assemble, calls_of
from .core.files import base_name
from .grouping import name_key
from .registry import Known


@dataclass(frozen=True, eq=False)
class Spare:
    """An input file that no run has taken."""

    known: Known
    place: int | None = None
    """Among the earlier groups; None for a new file, and -1 for one that another run holds."""


def may_serve(entry: Known, key: str, run: Assembly) -> bool:
    """By where it lies and by its name. `key` is what it is named after."""
    if entry.file.folder not in (run.folder, *run.folder.parents):
        return False
    if key == run.key:
        return True
    numbers = [re.findall(r"\d+", name) for name in (key, run.key)]
    is_another_replica = all(numbers) and numbers[0] != numbers[1]
    # Nothing in one GROMACS file could show that an .mdp of another name is not its own.
    return not is_another_replica and not (run.lone_kind and run.key)


def best_addition(
    run: Assembly, offered: list[Spare], objections: dict[Spare, Assembly]
) -> Assembly | None:
    """The run with more of these inputs. Those that its output contradicts go to `objections`."""
    newest = {spare.known.file.name: spare for spare in reversed(offered)}.values()
    usable = [spare for spare in newest if not run.holds(spare.known.file)]
    lacked = [spare for spare in usable if _lacks(run, spare.known)]
    # A second input of one kind is more likely the next run's, unless it mends this one.
    further = [s for s in usable if s not in lacked and s.known.settings_kind]
    for spares in [lacked] * (len(lacked) > 1) + [[spare] for spare in lacked + further]:
        inputs = [*run.inputs, *(spare.known for spare in spares)]
        attempt = assemble(run.outputs, inputs, run.replaces)
        if not attempt or not any(attempt.holds(spare.known.file) for spare in spares):
            continue
        if attempt.fitness > (Fitness.CONTRADICTED if spares[0] in lacked else run.fitness):
            return attempt
        if len(spares) == 1 and spares[0] in lacked:
            objections[spares[0]] = attempt
    return None


def _lacks(run: Assembly, entry: Known) -> bool:
    name, kind = base_name(entry.file.name).lower(), entry.settings_kind
    held = {base_name(e.file.name).lower(): e for e in run.inputs if e.settings_kind == kind}
    if name in run.calls and not any(base_name(e.file.name).lower() == name for e in run.inputs):
        return True
    if kind not in run.format.settings_kinds or name in held:
        return False
    return not held or name_key(entry.file) == run.key or bool(calls_of([entry.file]) & set(held))
