"""Colvars trajectories. They count steps and state no units: both come from the host engine."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...units import ANGSTROM, FEMTOSECOND, KCAL_PER_MOL, KJ_PER_MOL, PICOSECOND
from ..core.files import Head, InputFile, decode, stem
from ..core.pull import Constants, Format, Options, Pull, Settings, positive
from ..tables.tabular import read_tables
from . import namd
from .series import Series, join_parts, named_series, series_table
from .settings import agreed, number, setting, thermostat
from .springs import Spring, exact_ratio, moving, not_a_distance

_HEADER = r"(?im)^#[ \t]*(step[ \t].*)"
# Length and energy, under the names that Colvars gives to its unit systems.
_SYSTEMS = {"gromacs": (1.0, KJ_PER_MOL), "real": (ANGSTROM, KCAL_PER_MOL)}


def _recognise(head: Head) -> bool:
    header = re.search(_HEADER, head.words)
    return bool(header and (re.search(r"(?i)\s(x0|fa)_", header[1]) or ".colvars." in head.name))


def _series(file: InputFile) -> Series:
    return named_series(file.name, decode(file.data), _HEADER)


def _prefixed(columns: dict[str, Floats], prefix: str, variable: str) -> Floats | None:
    """Names are cut to the width of their column, 21 characters."""
    return columns.get(f"{prefix}_{variable}"[:21], columns.get(f"{prefix}_{variable}"))


def _springs(file: str, series: Series, settings: Settings) -> dict[str, Spring]:
    columns = dict(zip(map(str.lower, series.names), series.columns, strict=True))
    width = number(settings, "colvars", "width") or 1
    configured = positive(number(settings, "colvars", "forceConstant"), width**-2)
    start, end, duration = (
        number(settings, "colvars", key) for key in ("centers", "targetCenters", "targetNumSteps")
    )
    springs = {}
    for variable, extension in columns.items():
        stage, force = (_prefixed(columns, prefix, variable) for prefix in ("x0", "fa"))
        steered = variable == setting(settings, "colvars", "colvars")
        if stage is None and steered and start is not None and end is not None and duration:
            elapsed = series.columns[0] - series.columns[0, 0]
            stage = start + (end - start) * np.minimum(elapsed / duration, 1)
        if stage is not None:
            exact = None if force is None else exact_ratio(force, stage - extension)
            stiffness = exact or (configured if steered else None)
            springs[variable] = Spring(stage=stage, extension=extension, stiffness=stiffness)
    if not springs:
        raise InputError(
            f"{file}: it has no x0_ column with the restraint's centre. Open it together with "
            "its Colvars configuration, or run with outputCenters on."
        )
    return springs


def _system(settings: Settings, native: float | None, given: float | None) -> str | None:
    if stated := setting(settings, "colvars", "units"):
        return stated
    if hosts := [kind for kind in ("mdp", "namd", "namd log") if settings.get(kind)]:
        return agreed("gromacs" if kind == "mdp" else "real" for kind in hosts)
    # The two systems differ 418-fold in stiffness, so a spring constant from the user settles it.
    for system, (length, energy) in _SYSTEMS.items():
        if native and given and abs(native * energy / length**2 / given - 1) < 0.01:
            return system
    return None


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    file = files[0].name
    series = join_parts(file, [_series(part) for part in files])
    configuration = re.sub("#.*", "", "\n".join(settings.get("colvars", ())))
    if configuration and not re.search(r"(?i)\b(distance\w*|rmsd|gyration)\s*\{", configuration):
        raise not_a_distance(file)
    logs = settings.get("namd log", ())
    kelvin = thermostat(settings) or agreed(namd.temperature(log)[0] for log in logs)
    step = (
        positive(number(settings, "mdp", "dt"), PICOSECOND)
        or agreed(map(namd.time_step, logs))
        or positive(number(settings, "namd", "timestep"), FEMTOSECOND)
    )
    springs = _springs(file, series, settings)
    first = next(iter(moving(file, springs, "").values()))
    system = _system(settings, first.stiffness, options.given.spring_constant)
    if system not in _SYSTEMS or options.names_any(series.names):
        return _by_mapping(file, series, first, kelvin, options)
    length, energy = _SYSTEMS[system]
    if not step and np.ptp(np.diff(series.columns[0])):
        raise InputError(f"{file}: there is a gap in its steps. Use one unbroken run.")
    return [
        Pull(
            name=name,
            time=series.columns[0] * step if step else None,
            stage=spring.stage * length,
            extension=spring.extension * length,
            stated=Constants(
                spring_constant=positive(spring.stiffness, energy / length**2), temperature=kelvin
            ),
            simulated=True,
            notes=series.notes,
            place=series.place,
        )
        for name, spring in moving(file, springs, stem(file).removesuffix(".colvars")).items()
    ]


def _by_mapping(
    file: str, series: Series, spring: Spring, kelvin: float | None, options: Options
) -> list[Pull]:
    """The roles are known; the units and the time step are asked for."""
    roles = {"time": series.columns[0], "stage": spring.stage, "extension": spring.extension}
    if spring.stiffness:
        roles["force"] = spring.stiffness * (spring.stage - spring.extension)
    known = {
        role: name
        for role, wanted in roles.items()
        for name, values in zip(series.names, series.columns, strict=True)
        if np.allclose(values, wanted, rtol=0, atol=1e-4 * np.ptp(wanted))
    }
    table = replace(
        series_table(file, series, kelvin),
        name=stem(file).removesuffix(".colvars"),
        known=known,
        remedy="Open it together with the run's .mdp or NAMD files, or give a column mapping in "
        "which the time's scale is the length of one step.",
    )
    return read_tables([table], options)


FORMAT = Format(
    name="Colvars",
    recognise=_recognise,
    read=_read,
    settings_kinds=("colvars", "mdp", "namd", "namd log"),
    restart_rows=lambda file: _series(file).columns,
)
