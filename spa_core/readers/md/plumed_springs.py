"""The moving springs in a COLVAR file, in its own units."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.clock import even_time
from ..core.files import stem
from .inputs.host import Host
from .inputs.plumed_input import Action, PlumedInput
from .readings import mismatch
from .records import check_energy, check_force, check_values, check_work
from .series import OutputSeries
from .springs import (
    OTHER_BIASES,
    TAKEN_AS_DISTANCE,
    Spring,
    exact_ratio,
    not_a_distance,
)


def column_key(name: str) -> str:
    """A component d.z is written d_z within longer names by some versions."""
    return name.lower().replace(".", "_")


@dataclass(frozen=True, kw_only=True, eq=False)
class Colvar:
    file: str
    series: OutputSeries
    periodic: set[str]

    def column(self, name: str) -> Floats | None:
        return dict(zip(map(column_key, self.series.names), self.series.columns, strict=True)).get(
            column_key(name)
        )

    @property
    def centred(self) -> dict[str, list[str]]:
        """For each restraint, the variables whose centres are printed."""
        found = defaultdict(list)
        for name in map(str.lower, self.series.names):
            if name.endswith("_cntr"):
                restraint, _, variable = name.removesuffix("_cntr").partition(".")
                found[restraint].append(variable)
        return dict(found)


def find_springs(
    output: Colvar, script: PlumedInput | None, steps: Floats | None, given: float | None
) -> tuple[dict[str, Spring], list[str]]:
    """The springs, checked against PLUMED's own record, and notes on them."""
    file = output.file
    springs: dict[str, Spring] = {}
    refusals, notes = [], []
    for label, action in _restraints(output, script).items():
        variables = _arguments(action) or output.centred.get(label, [])
        own = _springs(output, label, variables, action, steps)
        unfit = {variable: _unfit(output, script, action, variable) for variable in own}
        if not any(unfit.values()):
            known = {v: s.or_stiffness(given) for v, s in own.items()}
            _check(output, label, known, complete=len(own) == len(_arguments(action)))
        for variable, spring in own.items():
            if refusal := unfit[variable]:
                refusals.append(refusal)
                continue
            springs[f"{label}.{variable}"] = spring
            if spring.moves and not (script and script.is_length(variable)):
                notes.append(TAKEN_AS_DISTANCE)
            if spring.moves and script and action and script.biases_besides(action, variable):
                notes.append(OTHER_BIASES)
    if refusals and not any(spring.moves for spring in springs.values()):
        raise refusals[0]
    if not springs:
        raise InputError(
            f"{file}: it lacks a steered variable together with its _cntr column. Open it with its "
            "PLUMED input, or PRINT both the variable and the components of its MOVINGRESTRAINT."
        )
    if refusals:
        notes.append("Variables that are not distances on two-sided springs were left out.")
    return springs, notes


def _arguments(action: Action | None) -> list[str]:
    """None if they are given by a pattern, whose matches only the output shows."""
    words = action.words("arg") if action else []
    return [] if re.search(r"[*(]", "".join(words)) else words


def _restraints(output: Colvar, script: PlumedInput | None) -> dict[str, Action | None]:
    if not (script and script.restraints):
        return dict.fromkeys(output.centred)
    # PLUMED numbers an action that has no label, in a way that differs between versions.
    numbered = re.findall(r"(@\d+)\.\S+_cntr", " ".join(output.series.names))
    numbers = sorted(set(numbered), key=lambda label: int(label[1:]))
    found: dict[str, Action | None] = {}
    for action in script.restraints:
        found[action.label or (numbers.pop(0) if numbers else f"#{len(found) + 1}")] = action
    for label, variables in output.centred.items():
        stated = set(map(column_key, _arguments(found.get(label))))
        if label not in found or (stated and not stated.issuperset(map(column_key, variables))):
            raise mismatch(output.file, f"{script.name} has no restraint {label} on {variables[0]}")
    return found


def row_steps(output: Colvar, script: PlumedInput, hosts: list[Host]) -> list[Floats]:
    """The step of each row, by STRIDE. If rows were taken out, the host's time step differs."""
    prints = script.prints(output.file) or script.all("print")
    strides = {next(iter(action.numbers("stride")), 1) or 1 for action in prints}
    time = even_time(stem(output.file), output.series.columns[0], output.series.place)
    interval = np.ptp(time) / (time.size - 1)
    seconds = interval * script.units(output.file)[1]
    by_host = {round(seconds / host.time_step) for host in hosts if host.time_step}
    rows = round(time[0] / interval) + np.arange(time.size, dtype=float)
    return [stride * rows for stride in sorted(strides & by_host or strides | by_host)]


def _springs(
    output: Colvar, label: str, variables: list[str], action: Action | None, steps: Floats | None
) -> dict[str, Spring]:
    def values(key: str, suffix: str, index: int) -> Floats | None:
        """The printed column, which has to agree with the input, or else the input's values."""
        name = f"{label}.{variables[index]}_{suffix}"
        printed, stated = output.column(name), None
        if action and _arguments(action) and steps is not None:
            stated = action.schedule(key, index, steps)
        # While a one-sided restraint is slack, its kappa is not kept up to date.
        if printed is not None and stated is not None and (key == "at" or not _one_sided(action)):
            check_values(output.file, name, stated, printed)
        return stated if printed is None else printed

    springs = {}
    for index, variable in enumerate(variables):
        extension, stage = output.column(variable), values("at", "cntr", index)
        if extension is not None and stage is not None:
            stiffness: Floats | float | None = values("kappa", "kappa", index)
            if stiffness is None:
                stiffness = _measured_stiffness(output, label, stage - extension)
            springs[variable] = Spring(stage=stage, extension=extension, stiffness=stiffness)
    return springs


def _measured_stiffness(output: Colvar, label: str, stretch: Floats) -> float | None:
    if (bias := output.column(f"{label}.bias")) is not None:
        return exact_ratio(2 * bias, stretch**2)
    if (square := output.column(f"{label}.force2")) is not None:
        return exact_ratio(square**0.5, abs(stretch))
    return None


def _one_sided(action: Action | None, variable: str = "") -> bool:
    sides, variables = action.words("verse") if action else [], _arguments(action)
    if variable in variables and len(sides) == len(variables):
        return sides[variables.index(variable)] != "b"
    return any(side != "b" for side in sides)


def _unfit(
    output: Colvar, script: PlumedInput | None, action: Action | None, variable: str
) -> InputError | None:
    if column_key(variable) in output.periodic or (script and script.is_length(variable) is False):
        return not_a_distance(output.file)
    if _one_sided(action, variable):
        return InputError(
            f"{output.file}: the restraint is one-sided (VERSE is U or L), and the model needs a "
            "spring that acts both ways. Use VERSE=B."
        )
    return None


def _check(output: Colvar, label: str, springs: dict[str, Spring], *, complete: bool) -> None:
    """`complete` says that the restraint is known to have no other springs."""
    file, all_springs = output.file, list(springs.values())
    if not springs:
        return
    if (bias := output.column(f"{label}.bias")) is not None:
        check_energy(file, all_springs, bias, all_springs=complete)
    square = output.column(f"{label}.force2")
    if square is not None and complete and len(springs) == 1:
        (spring,) = all_springs
        check_force(file, spring, np.copysign(square**0.5, spring.stage - spring.extension))
    works = {variable: output.column(f"{label}.{variable}_work") for variable in springs}
    for variable, work in works.items():
        if work is not None:
            check_work(file, [springs[variable]], work)
    total = output.column(f"{label}.work")
    if total is not None and (complete or all(work is None for work in works.values())):
        check_work(file, all_springs, total)
