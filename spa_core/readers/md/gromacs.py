"""GROMACS pull output with its .mdp, in ps, nm and kJ/mol."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import InputError
from ...units import KJ_PER_MOL, PICOSECOND
from ..core.build import check_length
from ..core.files import InputFile, base_name
from ..core.questions import MissingValue
from ..core.raw_pull import Constants, Format, Options, RawPull, Settings
from .gromacs_constraints import constraint_pull, forces_alone, is_constraint
from .gromacs_springs import Pulled, fitted_spring, from_both, from_one, from_unlike
from .inputs.mdp import Mdp
from .inputs.texts import is_on, or_none, texts
from .readings import Mismatch, Reading, mismatch, settle, untimed
from .springs import TAKEN_AS_DISTANCE, never_moves, not_a_distance, spring_pull, stiffness_changes
from .xvg import Output, output_kind, read_output, run_name


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    file = files[0].name
    name = run_name(file) or base_name(str(files[0].folder)).strip(".") or "pull"
    outputs = read_output(files, "x"), read_output(files, "f")
    mdps = [mdp for mdp in map(Mdp, texts(settings, "mdp")) if mdp.pulls]
    attempt = partial(_reading, file, name, *outputs, options.given)
    return settle(file, [partial(attempt, mdp) for mdp in or_none(mdps)], options.given)


def _marked(output: Output | None, kind: str, mdp: Mdp | None) -> Output | None:
    """Without a header, only the .mdp tells that a file holds averages."""
    averaged = output and mdp and is_on(mdp.word(f"pull-{kind}out-average"))
    return replace(output, averaged=True) if output and averaged else output


def _reading(
    file: str,
    name: str,
    positions: Output | None,
    forces: Output | None,
    given: Constants,
    mdp: Mdp | None,
) -> Reading:
    positions, forces = _marked(positions, "x", mdp), _marked(forces, "f", mdp)
    runs = [
        Pulled(file=file, label=label, positions=positions, forces=forces, mdp=mdp)
        for label in _labels(file, positions, forces, mdp)
    ]
    if forces and not (positions or mdp):
        pulls = {"1": forces_alone(file, forces, given)}
    else:
        pulls = _steered(runs, given)
    notes = []
    if len(pulls) < len(runs):
        notes.append("Pull coordinates that do not steer a distance were left out.")
    if not (mdp or any(output and output.has_header for output in (positions, forces))):
        notes.append(TAKEN_AS_DISTANCE)
    named = [
        replace(
            pull, name=f"{name} #{label}" if len(pulls) > 1 else name, notes=(*pull.notes, *notes)
        )
        for label, pull in pulls.items()
    ]
    return Reading(pulls=named, hosts=[mdp.host] if mdp else [])


def _steered(runs: list[Pulled], given: Constants) -> dict[str, RawPull]:
    """The coordinates that a spring or a constraint moves, by their labels."""
    pulls, refusals = {}, []
    for run in runs:
        try:
            if pull := constraint_pull(run) if is_constraint(run) else _spring_pull(run, given):
                pulls[run.label] = pull
        except (Mismatch, MissingValue):
            raise
        except InputError as refusal:
            refusals.append(refusal)
    if not pulls:
        # A transformation comes after the coordinates that it is made of.
        raise refusals[-1] if refusals else never_moves(runs[0].file)
    return pulls


def _spring_pull(run: Pulled, given: Constants) -> RawPull | None:
    """None if the spring's target stands still."""
    positions, forces = run.positions, run.forces
    output, method, notes = positions or forces, from_one, []
    timed_by_user = False
    if positions and forces:
        same_rows = np.isclose(positions.interval, forces.interval, rtol=0.01)
        if positions.averaged == forces.averaged and (same_rows or not forces.averaged):
            notes += _cut_short(positions, forces)
            time = np.intersect1d(positions.time, forces.time)
            check_length(run.file, time.size)
            run = replace(run, positions=positions.at(time), forces=forces.at(time))
            output, method = run.positions, from_both
        else:
            output = forces if positions.averaged and not forces.averaged else positions
            method = partial(from_unlike, given=given, use_positions=output is positions)
            timed_by_user = not run.mdp
            notes += _unlike(output, positions, forces)
    assert output
    _check_kind(run, has_both=method is from_both)
    if not (spring := method(run)).moves:
        return None
    if not positions and run.stated and run.stated.adds_first_position:
        notes.append("Without the position file, extension is measured from its starting value.")
    pull = spring_pull(
        run.file,
        spring,
        output.series,
        length=1,
        energy=KJ_PER_MOL,
        time=output.time * PICOSECOND,
        notes=tuple(notes),
    )
    return replace(untimed(pull) if timed_by_user else pull, averaged=output.averaged)


def _cut_short(positions: Output, forces: Output) -> list[str]:
    """The two may be written at different intervals, so their ends may differ by one row."""
    apart = np.abs(positions.time[[0, -1]] - forces.time[[0, -1]]).max()
    if apart < 0.99 * max(positions.interval, forces.interval):
        return []
    spans = [f"{output.time[0]:g} to {output.time[-1]:g} ps" for output in (positions, forces)]
    return [
        f"One file is cut short: the positions run from {spans[0]} and the forces from "
        f"{spans[1]}. Only the part of the pull that both cover is used."
    ]


def _unlike(used: Output, positions: Output, forces: Output) -> list[str]:
    kept, other = ("positions", "forces") if used is positions else ("forces", "positions")
    note = f"The {other} are averaged differently, so the pull is read from the {kept}."
    unused = forces if used is positions else positions
    if unused.time[-1] - used.time[-1] >= 0.99 * used.interval:
        note += f" These are cut short at {used.time[-1]:g} of {unused.time[-1]:g} ps."
    return [note]


def _labels(
    file: str, positions: Output | None, forces: Output | None, mdp: Mdp | None
) -> list[str]:
    output = forces or positions
    assert output
    numbers = [legend.partition(" ")[0] for legend in output.legends]
    count = max((int(number) for number in numbers if number.isdigit()), default=0)
    if forces or not count:
        count = (
            len(output.values) if forces else min(mdp.coordinates if mdp else 1, len(output.values))
        )
    labels = [str(number + 1) for number in range(count)]
    if mdp and output.has_header:
        angles = any(mdp.coordinate(label).is_angle for label in labels)
        if output.has_angles and not angles:
            raise mismatch(file, f"it has angles, and {mdp.name} has none")
    elif output.has_angles:
        if count == 1:
            raise not_a_distance(file)
        raise InputError(
            f"{file}: some of its coordinates are angles, and only the .mdp tells which. "
            "Open it together with its .mdp."
        )
    return labels


def _check_kind(run: Pulled, *, has_both: bool) -> None:
    if not (stated := run.stated):
        return
    if has_both and stated.kind == "constant-force" and fitted_spring(run):
        raise mismatch(run.file, f"its forces are a spring's, not those of {stated.kind} pulling")
    if stated.kind != "umbrella" or stated.is_angle or stated.geometry == "transformation":
        raise InputError(
            f"{run.file}: this is {stated.kind} pulling with {stated.geometry} geometry, and the "
            "analysis needs a two-sided spring on a distance, or a constraint on one. Use umbrella "
            "or constraint pulling along a distance."
        )
    if stated.stiffness_changes:
        raise stiffness_changes(run.file)
    if stated.stiffness == 0:  # it is only watched, or feeds a transformation
        raise InputError(f"{run.file}: its .mdp sets no spring constant. Use the run's own .mdp.")


FORMAT = Format(
    name="GROMACS",
    recognise=lambda head: output_kind(head) is not None,
    read=_read,
    settings_kinds=("mdp",),
)
