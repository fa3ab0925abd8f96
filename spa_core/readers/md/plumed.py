"""PLUMED's COLVAR files from a MOVINGRESTRAINT."""

import re
from collections.abc import Sequence

from ...arrays import Floats
from ...errors import InputError
from ...units import ANGSTROM, KCAL_PER_MOL, KJ_PER_MOL, PICOSECOND
from ..core.files import InputFile, decode, stem
from ..core.pull import Constants, Format, Options, Pull, Settings, positive
from ..tables.tabular import read_tables
from .series import Series, join_parts, named_series, series_table
from .settings import number, setting, thermostat
from .springs import Spring, at_steady_stiffness, exact_ratio, moving, not_a_distance

_FIELDS = r"(?im)^#! *FIELDS(.*)"
# For each keyword of the UNITS directive: the default's size, and the others as multiples of it.
_UNITS = {
    "LENGTH": (1.0, {"nm": 1.0, "a": ANGSTROM, "um": 1e3, "bohr": 0.052917721}),
    "TIME": (PICOSECOND, {"ps": 1.0, "fs": 1e-3, "ns": 1e3}),
    "ENERGY": (
        KJ_PER_MOL,
        {"kj/mol": 1.0, "kcal/mol": KCAL_PER_MOL / KJ_PER_MOL, "j/mol": 1e-3, "ev": 96.485332},
    ),
}


def _series(file: InputFile) -> Series:
    return named_series(file.name, decode(file.data), _FIELDS)


def _unit(file: str, settings: Settings, keyword: str) -> float:
    default, others = _UNITS[keyword]
    directives = {
        "units": re.findall(r"(?im)^[ \t]*UNITS\b.*", "\n".join(settings.get("plumed", ())))
    }
    written = setting(directives, "units", keyword) or "1"
    if not (size := others.get(written) or positive(written)):
        raise InputError(f"{file}: the PLUMED unit {written} is not known. Use nm, ps and kJ/mol.")
    return default * size


def _stiffness(columns: dict[str, Floats], label: str, stretch: Floats) -> float | None:
    restraint = label.partition(".")[0]
    if (bias := columns.get(f"{restraint}.bias")) is not None:
        return exact_ratio(2 * bias, stretch**2)
    if (square := columns.get(f"{restraint}.force2")) is not None:
        return exact_ratio(square**0.5, abs(stretch))
    return None


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    file = files[0].name
    series = join_parts(file, [_series(part) for part in files])
    if options.names_any(series.names):
        return read_tables([series_table(file, series, thermostat(settings))], options)
    columns = dict(zip(map(str.lower, series.names), series.columns, strict=True))
    length, time, energy = (_unit(file, settings, keyword) for keyword in _UNITS)
    by_component = {name.replace(".", "_"): values for name, values in columns.items()}
    springs = {}
    for label in (name.removesuffix("_cntr") for name in columns if name.endswith("_cntr")):
        variable = label.partition(".")[2]
        if re.search(rf"(?i)#! *SET min_{re.escape(variable)}\s", decode(files[0].head)):
            raise not_a_distance(file)
        if (extension := by_component.get(variable.replace(".", "_"))) is not None:
            stage = columns[f"{label}_cntr"]
            stiffness = _stiffness(columns, label, stage - extension)
            springs[label] = Spring(stage=stage, extension=extension, stiffness=stiffness)
    if not springs:
        raise InputError(
            f"{file}: it lacks a steered variable together with its _cntr column. "
            "PRINT both the variable and the components of its MOVINGRESTRAINT."
        )
    notes = series.notes
    if not settings.get("plumed"):
        notes += ("Without the PLUMED input, its default units are taken: nm, ps and kJ/mol.",)
    pulls = []
    for name, spring in moving(file, springs, stem(file)).items():
        label = next(label for label in springs if springs[label] is spring)
        stiffness = spring.stiffness or number(settings, "plumed", r"KAPPA\d+")
        pull = Pull(
            name=name,
            time=series.columns[0] * time,
            stage=spring.stage * length,
            extension=spring.extension * length,
            stated=Constants(
                spring_constant=positive(stiffness, energy / length**2),
                temperature=thermostat(settings),
            ),
            simulated=True,
            notes=notes,
            place=series.place,
        )
        kappa = columns.get(f"{label}_kappa")
        pulls.append(
            pull if kappa is None else at_steady_stiffness(pull, kappa * energy / length**2)
        )
    return pulls


FORMAT = Format(
    name="PLUMED",
    recognise=lambda head: bool(re.search(_FIELDS, head.words)),
    read=_read,
    settings_kinds=("plumed", "mdp", "amber", "namd"),
    restart_rows=lambda file: _series(file).columns,
)
