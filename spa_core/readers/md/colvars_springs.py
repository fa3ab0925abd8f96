"""The moving springs in a Colvars trajectory, in the host engine's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.questions import UnknownFormat
from .inputs.colvars_config import Bias, Configuration, first_steps
from .inputs.texts import Text
from .readings import mismatch, possible
from .records import check_energy, check_force, check_values, check_work
from .series import OutputSeries
from .springs import Spring, exact_ratio, moves_in_stages, not_a_distance, stiffness_changes

# Names are cut to the width of their column.
_WIDTH = 21


@dataclass(frozen=True, kw_only=True, eq=False)
class Trajectory:
    file: str
    series: OutputSeries

    def column(self, name: str) -> Floats | None:
        """Two restraints on one variable each write an x0_ column; this is the one that moves."""
        wanted = (name, name[:_WIDTH])
        pairs = zip(self.series.names, self.series.columns, strict=True)
        return max((c for own, c in pairs if own.lower() in wanted), key=np.ptp, default=None)

    def starting(self, prefix: str) -> list[Floats]:
        pairs = zip(self.series.names, self.series.columns, strict=True)
        return [column for name, column in pairs if name.startswith(prefix)]


def printed_springs(run: Trajectory) -> dict[str, Spring]:
    """Without the configuration, the centres have to be among the columns."""
    springs = {}
    for variable, extension in zip(
        map(str.lower, run.series.names), run.series.columns, strict=True
    ):
        if (stage := run.column(f"x0_{variable}")) is None:
            continue
        if run.column(f"r_{variable}") is not None:
            raise _extended(run.file)
        force, stretch = run.column(f"fa_{variable}"), stage - extension
        ratios = [] if force is None else [exact_ratio(force, stretch)]
        ratios += [exact_ratio(2 * energy, stretch**2) for energy in run.starting("E_")]
        stiffness = next(filter(None, ratios), None)
        springs[variable] = Spring(stage=stage, extension=extension, stiffness=stiffness)
    if not springs:
        raise InputError(
            f"{run.file}: it has no x0_ column with the restraint's centre. Open it together with "
            "its Colvars configuration, or run with outputCenters on."
        )
    return springs


def check_printed(run: Trajectory, springs: dict[str, Spring]) -> None:
    for variable, spring in springs.items():
        if spring.moves and (force := run.column(f"fa_{variable}")) is not None:
            check_force(run.file, spring, force)
    if works := run.starting("W_"):
        check_work(run.file, [s for s in springs.values() if s.moves], np.sum(works, axis=0))


def configured_springs(
    run: Trajectory, configuration: Configuration, states: Sequence[Text]
) -> dict[str, Spring]:
    biases = [bias for bias in configuration.biases if bias.moves]
    steered = {f"x0_{variable}"[:_WIDTH] for bias in biases for variable in bias.variables}
    for name, centre in zip(run.series.names, run.series.columns, strict=True):
        if (
            name.lower().startswith("x0_")
            and np.ptp(centre)
            and name.lower()[:_WIDTH] not in steered
        ):
            raise mismatch(run.file, f"{name} moves, but not in {configuration.name}")
    springs: dict[str, Spring] = {}
    refusals = []
    for bias in biases:
        if refusal := _unfit(run.file, configuration, bias):
            refusals.append(refusal)
        else:
            springs |= _springs(run, configuration, bias, states)
    if springs:
        return springs
    if any(bias.changes_constant for bias in configuration.biases):
        refusals.append(stiffness_changes(run.file))
    refusals.append(
        UnknownFormat(
            f"{run.file}: no restraint of {configuration.name} has targetCenters, so the target "
            "never moves. Use a constant-velocity pull, with its own configuration."
        )
    )
    raise refusals[0]


def _extended(file: str) -> InputError:
    return InputError(
        f"{file}: with extendedLagrangian the spring pulls on a fictitious particle, not on the "
        "molecule. Use a run without it."
    )


def _unfit(file: str, configuration: Configuration, bias: Bias) -> InputError | None:
    variables = [configuration.variables[v] for v in bias.variables if v in configuration.variables]
    rivals = (b for b in configuration.biases if b.moves and b is not bias)
    if not all(variable.is_length for variable in variables):
        return not_a_distance(file)
    if any(variable.extended for variable in variables):
        return _extended(file)
    if bias.kind != "harmonic" or any(set(b.variables) & set(bias.variables) for b in rivals):
        return InputError(
            f"{file}: its variable is not moved by one harmonic restraint, which the model needs. "
            "Use a single harmonic block with targetCenters."
        )
    return moves_in_stages(file) if bias.staged else None


def _springs(
    run: Trajectory, configuration: Configuration, bias: Bias, states: Sequence[Text]
) -> dict[str, Spring]:
    """A trajectory that starts late may continue a pull that began at step 0, or begin one."""
    start = float(run.series.columns[0, 0])
    saved = {
        step for state in states for step in first_steps(state.text, bias.name) if step <= start
    }
    origins = saved or {0, start}
    if shown := _shown_origin(run, bias):
        origins = {*origins, shown}
    outcomes = possible(partial(_begun_at, run, configuration, bias, o) for o in sorted(origins))
    first, *others = (outcome for outcome in outcomes if isinstance(outcome, dict))
    if any(not np.array_equal(first[v].stage, other[v].stage) for other in others for v in first):
        raise InputError(
            f"{run.file}: it starts at step {start:.0f}, and nothing shows where the restraint's "
            "centre was by then. Open it with the run's .colvars.state file or its earlier parts, "
            "or run with outputCenters on."
        )
    return first


def _shown_origin(run: Trajectory, bias: Bias) -> float | None:
    """The step at which the pull began, if a printed centre is on its way in the first row."""
    for variable, start, end in zip(bias.variables, bias.centres, bias.targets, strict=False):
        centre = run.column(f"x0_{variable}")
        if centre is not None and start is not None and end not in (None, start) and bias.steps:
            assert end is not None
            return run.series.columns[0, 0] - bias.steps * (centre[0] - start) / (end - start)
    return None


def _begun_at(
    run: Trajectory, configuration: Configuration, bias: Bias, origin: float
) -> dict[str, Spring]:
    file, springs = run.file, {}
    if not (bias.steps and len(bias.centres) == len(bias.targets) == len(bias.variables)):
        raise mismatch(file, f"the centres or steps in {configuration.name} are incomplete")
    progress = np.clip((run.series.columns[0] - origin) / bias.steps, 0, 1)
    for name, start, end in zip(bias.variables, bias.centres, bias.targets, strict=True):
        extension, stage = run.column(name), run.column(f"x0_{name}")
        if extension is None or start is None or end is None:
            raise mismatch(
                file, f"it has no column or no centre for {name} of {configuration.name}"
            )
        stated = start + (end - start) * progress
        if stage is None:
            stage = stated
        check_values(file, f"the centre of {name}", stated, stage)
        variable, force = configuration.variables.get(name), run.column(f"fa_{name}")
        # The applied force is the sum over all biases.
        alone = sum(name in other.variables for other in configuration.biases) == 1
        force = force / bias.every if alone and force is not None else None
        stiffness = None if force is None else exact_ratio(force, stage - extension)
        if variable and variable.width and bias.force_constant is not None:
            configured = bias.force_constant / variable.width**2
            if force is not None:
                check_force(
                    file, Spring(stage=stage, extension=extension, stiffness=configured), force
                )
            stiffness = stiffness or configured
        springs[name] = Spring(stage=stage, extension=extension, stiffness=stiffness)
    if (energy := run.column(f"e_{bias.name}")) is not None:
        check_energy(file, list(springs.values()), energy)
    if (work := run.column(f"w_{bias.name}")) is not None:
        check_work(file, list(springs.values()), work)
    return springs
