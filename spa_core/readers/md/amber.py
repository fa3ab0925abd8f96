"""AMBER's two kinds of steered output, `jar=1` and `&smd`, in Å and kcal/mol."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import InputError
from ...units import ANGSTROM, KCAL_PER_MOL, PICOSECOND
from ..core.files import Head, InputFile, decode, stem
from ..core.raw_pull import Format, Options, RawPull, Settings
from .inputs.mdin import Mdin, SteeredVariable, collective_variables, steered_restraint
from .inputs.texts import Text, or_none, preferred, same_name, texts
from .readings import Reading, mismatch, settle
from .records import check_work
from .series import OutputSeries, join_parts, parse_series
from .springs import TAKEN_AS_DISTANCE, Spring, exact_ratio, moving, not_a_distance, spring_pull

_SETTINGS = ("amber", "restraint")
_pull = partial(spring_pull, length=ANGSTROM, energy=KCAL_PER_MOL)


def _series(file: InputFile) -> OutputSeries:
    return parse_series(file.name, decode(file.data))


def _is_jar(head: Head) -> bool:
    """There is no header, but the third column is k × (first − second) and the fourth its work."""
    lines = [line for line in head.text.split("\n", 200)[:-1] if line.strip()]
    # Only AMBER's own five decimals vouch for its units; another such table gets asked about.
    if not all(re.fullmatch(r"(\s*-?\d*\.\d{5}){4}\s*", line) for line in lines[:5]):
        return False
    try:
        target, actual, force, work = np.array([line.split() for line in lines], float).T
    except ValueError:
        return False
    done = (force[1:] + force[:-1]) / 2 * np.diff(target)
    bounded = np.abs(np.diff(work)).sum() < 3 * np.abs(done).sum() + 1e-3
    return bool(target.size > 3 and bounded and exact_ratio(force, target - actual))


def _setups(
    mdins: list[Mdin], definitions: list[Text], wanted: Callable[[Mdin], str]
) -> Iterator[tuple[Mdin | None, Text | None]]:
    """Each input with the file of restraints that it names, or else with each one."""
    for mdin in or_none(mdins):
        name = wanted(mdin) if mdin else ""
        own = [file for file in definitions if same_name(file.name, name)]
        yield from ((mdin, file) for file in or_none(own or definitions))


def _reading(pulls: list[RawPull], mdin: Mdin | None, definition: Text | None) -> Reading:
    inputs = (definition.name,) if definition else ()
    return Reading(pulls=pulls, hosts=[mdin.host] if mdin else [], inputs=inputs)


def _read_jar(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    series = _without_repeats(_series(file))
    target, actual, force, work = series.columns
    spring = Spring(stage=target, extension=actual, stiffness=exact_ratio(force, target - actual))
    if not spring.stiffness:
        raise InputError(f"{file.name}: its forces are not those of one spring. Use a single run.")
    moving(file.name, {"": spring}, "")
    steps = np.diff(target)
    odd = np.abs(steps - np.median(steps)) > 0.4 * abs(np.median(steps)) + 2e-5
    if odd.any():
        raise InputError(
            f"{file.name}: the target jumps at {series.place(int(np.argmax(odd)) + 1)}, so there "
            "is a gap in the rows or a second run. Use one unbroken run."
        )
    check_work(file.name, [spring], work)
    mdins = [mdin for mdin in map(Mdin, texts(settings, "amber")) if mdin.control.number("jar")]
    setups = _setups(
        preferred(mdins, lambda mdin: same_name(mdin.redirected("DUMPAVE"), file.name)),
        [text for text in texts(settings, "restraint", "amber") if steered_restraint(text)],
        lambda mdin: mdin.redirected("DISANG"),
    )
    attempts = [partial(_jar_reading, file.name, series, spring, *setup) for setup in setups]
    return settle(file.name, attempts, options.given)


def _without_repeats(series: OutputSeries) -> OutputSeries:
    """A fresh start writes its first row twice. A continued run repeats the last target."""
    target, actual, _, work = series.columns
    begins = (work[1:] == 0) & (work[:-1] != 0)
    kept = np.flatnonzero(
        np.append((np.diff(target) != 0) | ~(begins | (np.diff(actual) == 0)), True)
    )
    return replace(
        series, columns=series.columns[:, kept], place=lambda row: series.place(kept[row])
    )


def _jar_reading(
    file: str, series: OutputSeries, spring: Spring, mdin: Mdin | None, definition: Text | None
) -> Reading:
    restraint = steered_restraint(definition) if definition else None
    host, every = (mdin.host, mdin.dump_every) if mdin else (None, None)
    if definition and restraint:
        _check_path(file, definition, restraint, spring)
        start, end = restraint.path
        if host and host.steps and every and start is not None and end is not None:
            stated, found = (end - start) * every / host.steps, np.diff(spring.stage).mean()
            if abs(found / stated - 1) > 0.01:
                raise mismatch(
                    file,
                    f"the target moves {found:.4g} a row, where {host.name} and {definition.name} "
                    f"give {stated:.4g}",
                )
        if not restraint.is_length:
            raise not_a_distance(file)
    notes = () if restraint else (TAKEN_AS_DISTANCE,)
    pull = _pull(stem(file), spring, series, time=None, notes=notes)
    if host and host.time_step and every:
        pull = replace(pull, stated=replace(pull.stated, sample_rate=1 / (every * host.time_step)))
    return _reading([pull], mdin, definition)


def _check_path(file: str, definition: Text, stated: SteeredVariable, spring: Spring) -> None:
    """A run may be a later part of its path, so the first row need only lie on it."""
    for what, values, first in (
        ("target", stated.path, spring.stage[0]),
        ("spring constant", stated.stiffnesses, spring.stiffnesses[0]),
    ):
        known = [value for value in values if value is not None]
        if known and known == values and not min(known) - 1e-4 <= first <= max(known) + 1e-4:
            raise mismatch(file, f"its first {what}, {first:g}, is not one of {definition.name}")


def _read_smd(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    file = files[0].name
    series = join_parts(file, [_series(part) for part in files])
    if (len(series.columns) - 2) % 3 or len(series.columns) < 5:
        raise InputError(f"{file}: its columns do not match its header. Use AMBER's own output.")
    # After the time come all the values, all the handles, all the springs, and the work.
    springs = [
        Spring(stage=handle, extension=value, stiffness=stiffness)
        for value, handle, stiffness in zip(*np.split(series.columns[1:-1], 3), strict=True)
    ]
    mdins = [m for m in map(Mdin, texts(settings, "amber")) if m.smd.values or m.own_variables]
    setups = _setups(
        preferred(mdins, lambda mdin: same_name(mdin.smd.word("output_file"), file)),
        [text for text in texts(settings, "restraint", "amber") if collective_variables(text)],
        lambda mdin: mdin.smd.word("cv_file"),
    )
    attempts = [partial(_smd_reading, file, series, springs, *setup) for setup in setups]
    return settle(file, attempts, options.given)


def _smd_reading(
    file: str,
    series: OutputSeries,
    springs: list[Spring],
    mdin: Mdin | None,
    definition: Text | None,
) -> Reading:
    stated = collective_variables(definition) if definition else mdin.own_variables if mdin else []
    if stated and len(stated) != len(springs):
        raise mismatch(file, f"it has {len(springs)} variables, and its input {len(stated)}")
    for variable, spring in zip(stated, springs, strict=False):
        if definition:
            _check_path(file, definition, variable, spring)
    lengths = {f"#{i + 1}": s for i, s in enumerate(springs) if not stated or stated[i].is_length}
    notes: tuple[str, ...] = () if stated else (TAKEN_AS_DISTANCE,)
    if len(lengths) == len(springs):  # an angle's stretch wraps around, which ours does not
        check_work(file, springs, series.columns[-1])
    elif any(spring.moves for spring in lengths.values()):
        notes += ("Variables that are not distances were left out.",)
    else:
        raise not_a_distance(file)
    pulls = [
        _pull(name, spring, series, time=series.columns[0] * PICOSECOND, notes=notes)
        for name, spring in moving(file, lengths, stem(file)).items()
    ]
    return _reading(pulls, mdin, definition)


JAR_FORMAT = Format(name="AMBER", recognise=_is_jar, read=_read_jar, settings_kinds=_SETTINGS)
SMD_FORMAT = Format(
    name="AMBER",
    recognise=lambda head: bool(re.search(r"(?i)#\s*MD time \(ps\), CV, handle", head.words)),
    read=_read_smd,
    settings_kinds=_SETTINGS,
    restart_rows=lambda file: _series(file).columns,
)
