"""A plain table of rupture forces and loading rates, from arrays or from a file."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Floats, floats
from ..errors import InputError, require_number
from ..readers.core.files import DiskFile, File, InputFile, Location, stem
from ..readers.core.quantities import CONSTANT_UNITS, LOADING_RATES, UNITS
from ..readers.core.questions import UnknownFormat
from ..readers.registry import identify
from ..readers.tables import delimited, workbook
from ..readers.tables.headings import parse_heading
from ..readers.tables.layout import outline
from ..readers.tables.table import Table, text_table
from ..trace import LARGEST_VALUE, Source, check_temperature
from ..units import ROOM_TEMPERATURE, ZERO_CELSIUS

MAX_RUPTURES = 100_000
_LARGEST_WORKBOOK = 20_000_000  # bytes
_EVENT = "(rupture|unfolding|unbinding|breaking|peak|detachment|rip|rup|unf)?"
_KIND = "(effective|apparent|instantaneous|force)?"
_COLUMNS: dict[str, tuple[str, Mapping[str, float]]] = {
    "force": (rf"{_EVENT}(f|forces?){_EVENT}", UNITS["force"]),
    "loading rate": (rf"{_KIND}(load(ing)?|force)?rates?|lr|rf?|dfdt|fdot", LOADING_RATES),
    "temperature": ("t|temp|temperature", CONSTANT_UNITS["temperature"]),
    "speed": ("v|(pull|retraction)?(speed|velocity)", CONSTANT_UNITS["speed"]),
}
_EXAMPLE = 'Head the columns like "force (pN)" and "loading rate (pN/s)".'


@dataclass(frozen=True, kw_only=True, eq=False)
class RuptureTable:
    """One rupture for each row, of one bond or domain that was loaded steadily from zero force."""

    forces: Floats = field(repr=False)
    """In pN."""
    loading_rates: Floats = field(repr=False)
    """In pN/s: one for each force, or one for all."""
    temperature: Floats | float = field(default=ROOM_TEMPERATURE, repr=False)
    """In K, likewise."""
    speeds: Floats | None = field(default=None, repr=False)
    """In nm/s. They only sort the ruptures into groups."""
    name: str = "table"
    source: Source = field(default=Source(), repr=False)

    def __post_init__(self) -> None:
        for column in ("forces", "loading_rates", "temperature", "speeds"):
            if column != "speeds" or self.speeds is not None:
                object.__setattr__(self, column, self._checked(column))
        for kelvin in (np.min(self.temperature), np.max(self.temperature)):
            check_temperature(float(kelvin), f"{self.name}: the temperature")

    def __len__(self) -> int:
        return self.forces.size

    def _checked(self, column: str) -> Floats:
        what = f"{self.name}: the {column.replace('_', ' ')}"
        try:
            values = np.asarray(getattr(self, column), float)
            values = floats(np.broadcast_to(values, (len(self.forces),)))
        except (TypeError, ValueError) as error:
            raise InputError(f"{what} must be numbers, one for each rupture.") from error
        if not 0 < values.size <= MAX_RUPTURES:
            raise InputError(
                f"{self.name}: it has {values.size:,} ruptures. Give 1 to {MAX_RUPTURES:,}."
            )
        if not (sound := (values > 0) & (values < LARGEST_VALUE**2)).all():
            row = int(np.argmin(sound))
            raise InputError(f"{what} must be positive, but value {row + 1} is {values[row]:g}.")
        return values


def read_ruptures(path: Location, *, temperature: float | None = None) -> RuptureTable:
    """A text or Excel table with a column of forces and one of loading rates, and their units.

    It may also give temperatures and speeds. `temperature` (K) replaces the file's.
    """
    if isinstance(path, str | os.PathLike):
        path = DiskFile(Path(path).name, Path(path))
    if not isinstance(path, File):
        raise InputError("`read_ruptures` takes the path of one file.")
    file = path.load()
    table = _only_table(file)
    columns = {role: _column(table, role) for role in _COLUMNS}
    forces, rates = columns["force"], columns["loading rate"]
    if forces is None or rates is None:
        lacking = "force" if forces is None else "loading rate"
        raise InputError(f"{file.name}: no column is headed as the {lacking}. {_EXAMPLE}")
    kelvin: Floats | float | None = columns["temperature"]
    if temperature is not None:
        kelvin = require_number(temperature, "The temperature")
    elif kelvin is None:
        kelvin = table.stated.temperature
    return RuptureTable(
        forces=forces,
        loading_rates=rates,
        temperature=ROOM_TEMPERATURE if kelvin is None else kelvin,
        speeds=columns["speed"],
        name=stem(file.name),
        source=Source(
            format="table of ruptures",
            files=(file.name,),
            sha256=(hashlib.sha256(file.data).hexdigest(),),
            assumed=frozenset({"temperature"} if kelvin is None else ()),
            notes=table.notes,
        ),
    )


def holds_ruptures(file: File) -> bool:
    """Whether a file is headed as a table of ruptures, and not as a recording of a pull."""
    kind = identify(file).format
    try:
        if kind is delimited.FORMAT:
            return _lists_ruptures(file.name, file.head)
        if kind is workbook.FORMAT and len(file.data) < _LARGEST_WORKBOOK:
            sheets = workbook.sheet_texts(file.load(), rows=200)
            return any(_lists_ruptures(file.name, text) for text in sheets)
    except Exception:  # whoever reads it as a pull says what is wrong with it
        return False
    return False


def _lists_ruptures(name: str, text: bytes) -> bool:
    try:
        headings = outline(name, text).headings
    except UnknownFormat:
        return False
    roles = {parse_heading(heading).role for heading in headings}
    is_pull = "time" in roles and roles & {"stage", "extension"}
    named = (parse_heading(headings[index]) for index in _headed(headings, "loading rate"))
    return not is_pull and any(h.unit in LOADING_RATES or "load" in h.words for h in named)


def _only_table(file: InputFile) -> Table:
    texts = [file.data]
    if identify(file).format is workbook.FORMAT:
        try:
            sheets = workbook.sheet_texts(file, rows=2 * MAX_RUPTURES)
        except InputError:
            raise
        except Exception as error:  # the library raises anything on a bad file
            raise InputError(f"{file.name}: the workbook is damaged. Save it again.") from error
        texts = [text for text in sheets if _lists_ruptures(file.name, text)] or sheets[:1]
    if len(texts) != 1:
        raise InputError(f"{file.name}: {len(texts)} sheets list ruptures. Put them all in one.")
    try:
        return text_table(stem(file.name), file.name, texts[0])
    except UnknownFormat as error:
        raise InputError(
            f"{file.name}: it has no rows of forces and loading rates. {_EXAMPLE}"
        ) from error


def _headed(headings: Sequence[str], role: str) -> list[int]:
    names, units = _COLUMNS[role]
    return [
        index
        for index, heading in enumerate(map(parse_heading, headings))
        if re.fullmatch(names, heading.words)
        and (heading.unit in units or (heading.unit is None and len(heading.words) > 2))
    ]


def _column(table: Table, role: str) -> Floats | None:
    found = _headed(table.headings, role)
    if not found:
        return None
    if len(found) > 1:
        both = " and ".join(f'"{table.names[index]}"' for index in found[:2])
        raise InputError(f"{table.file}: both {both} may be the {role}. Keep only one of them.")
    heading, values = table.headings[found[0]], table.columns[found[0]]
    unit, units = parse_heading(heading).unit, _COLUMNS[role][1]
    # The fit can do without speeds, and without a column of temperatures that was left empty.
    if role == "speed" and not (unit and (values > 0).all()):
        return None
    if role == "temperature" and np.isnan(values).all():
        return None
    if unit is None:
        raise InputError(
            f'{table.file}: the column "{heading}" has no unit. Add it to the heading, as in '
            f'"{role} ({next(iter(units))})".'
        )
    values = values * units[unit] + (ZERO_CELSIUS if unit == "°C" else 0.0)
    if not (sound := np.isfinite(values) & (values > 0)).all():
        raise InputError(
            f"{table.file}: at {table.place(int(np.argmin(sound)))} the {role} is not a positive "
            "number. Mend or remove that row."
        )
    return floats(values)
