"""AMBER's two kinds of steered output, `jar=1` and `&smd`, in Å and kcal/mol."""

import re
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...units import ANGSTROM, KCAL_PER_MOL, PICOSECOND
from ..core.files import Head, InputFile, decode, stem
from ..core.pull import Constants, Format, Options, Pull, Settings, positive
from ..core.row_order import take
from .series import Series, join_parts, parse_series
from .settings import number, setting, thermostat
from .springs import Spring, at_steady_stiffness, exact_ratio, moving, not_a_distance

_STIFFNESS = KCAL_PER_MOL / ANGSTROM**2
_SETTINGS = ("amber", "restraint")


def _series(file: InputFile) -> Series:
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


def _read_jar(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    (file,) = files
    atoms = re.search(
        r"(?i)\biat\s*=((?:\s*-?[1-9]\d*\s*,?)+)", "".join(settings.get("restraint", ()))
    )
    if atoms and len(re.findall(r"\d+", atoms[1])) > 2:
        raise not_a_distance(file.name)
    series = _series(file)
    target, actual, force, work = series.columns
    spring = Spring(stage=target, extension=actual, stiffness=exact_ratio(force, target - actual))
    if not spring.stiffness:
        raise InputError(f"{file.name}: its forces are not those of one spring. Use a single run.")
    (name,) = moving(file.name, {"": spring}, stem(file.name))
    interval = None
    if number(settings, "amber", "jar") and (every := number(settings, "amber", "istep1")):
        interval = positive(every * (number(settings, "amber", "dt") or 0.001), PICOSECOND)
    pull = Pull(
        name=name,
        stage=target * ANGSTROM,
        extension=actual * ANGSTROM,
        stated=Constants(
            spring_constant=spring.stiffness * _STIFFNESS,
            temperature=thermostat(settings),
            sample_rate=1 / interval if interval else None,
        ),
        simulated=True,
        notes=series.notes,
        place=series.place,
    )
    # A continued run repeats the last target, with its work back at zero.
    kept = np.append((np.diff(target) != 0) | (work[1:] != 0) | (work[:-1] == 0), True)
    pull, steps = take(pull, kept), np.diff(target[kept])
    odd = np.abs(steps - np.median(steps)) > 0.4 * abs(np.median(steps)) + 2e-5
    if odd.any():
        raise InputError(
            f"{file.name}: the target jumps at {pull.place(int(np.argmax(odd)) + 1)}, so there is "
            "a gap in the rows or a second run. Use one unbroken run."
        )
    return [pull]


def _read_smd(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    file = files[0].name
    kind = setting(settings, "restraint", "cv_type")
    if kind and re.search("angle|torsion|n_of|handed", kind):
        raise not_a_distance(file)
    series = join_parts(file, [_series(part) for part in files])
    if (len(series.columns) - 2) % 3 or len(series.columns) < 5:
        raise InputError(f"{file}: its columns do not match its header. Use AMBER's own output.")
    # After the time come all the values, all the handles, all the springs, and the work.
    values, handles, stiffnesses = np.split(series.columns[1:-1], 3)
    springs = {
        f"#{index + 1}": Spring(stage=handle, extension=value, stiffness=None)
        for index, (value, handle) in enumerate(zip(values, handles, strict=True))
    }
    pulls = []
    for name, spring in moving(file, springs, stem(file)).items():
        index = next(i for i, other in enumerate(springs.values()) if other is spring)
        pull = Pull(
            name=name,
            time=series.columns[0] * PICOSECOND,
            stage=spring.stage * ANGSTROM,
            extension=spring.extension * ANGSTROM,
            stated=Constants(temperature=thermostat(settings)),
            simulated=True,
            notes=series.notes,
            place=series.place,
        )
        pulls.append(at_steady_stiffness(pull, stiffnesses[index] * _STIFFNESS))
    return pulls


JAR_FORMAT = Format(name="AMBER", recognise=_is_jar, read=_read_jar, settings_kinds=_SETTINGS)
SMD_FORMAT = Format(
    name="AMBER",
    recognise=lambda head: bool(re.search(r"(?i)#\s*MD time \(ps\), CV, handle", head.words)),
    read=_read_smd,
    settings_kinds=_SETTINGS,
    restart_rows=lambda file: _series(file).columns,
)
