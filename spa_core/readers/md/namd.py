"""NAMD logs: `SMD step x y z fx fy fz`, in Å and pN."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...units import ANGSTROM, FEMTOSECOND, KCAL_PER_MOL
from ..core.files import InputFile, decode, stem
from ..core.pull import Constants, Format, Options, Pull, Settings, positive
from ..tables.rows import refuse_zero_bytes
from .series import Series, join_parts, parse_series
from .springs import Spring, fit_spring, moving

_THERMOSTAT = r"(?:LANGEVIN|(?:STOCHASTIC |VELOCITY )?RESCAL\w+|COUPLING|LOWE-ANDERSEN) TEMPERATURE"
_TEMPERATURE_COLUMN = 11


def _info(text: str, key: str) -> list[float]:
    found = re.search(rf"(?im)^Info: {key}((?:[ \t]+[-+]?[\d.]+(?:e[-+]?\d+)?)+)", text)
    return [float(word) for word in found[1].split()] if found else []


def time_step(log: str) -> float | None:
    return positive(next(iter(_info(log, "TIMESTEP")), None), FEMTOSECOND)


def temperature(log: str) -> tuple[float | None, tuple[str, ...]]:
    """The thermostat's, or else the mean of the TEMP column."""
    if held := _info(log, _THERMOSTAT):
        return positive(held[0]), ()
    rows = [line.split()[1:] for line in re.findall(r"(?m)^ENERGY:.*\n", log)]
    measured = np.array(
        [positive(row[_TEMPERATURE_COLUMN]) or 0 for row in rows if len(row) > _TEMPERATURE_COLUMN]
    )
    measured = measured[measured > 0]  # a minimisation reports 0 K
    if not measured.size:
        return None, ()
    note = (
        f"The run had no thermostat: its temperature ranged from {measured.min():.0f} to "
        f"{measured.max():.0f} K, with a mean of {measured.mean():.0f} K."
    )
    return float(measured.mean()), (note,)


def _series(name: str, text: str) -> Series:
    # Other lines are emptied, not removed, so that line numbers stay true.
    refuse_zero_bytes(name, text.encode())
    lines = text.split("\n")
    rows = "\n".join(line[4:] if line[:4].upper() in ("SMD ", "SMD\t") else "" for line in lines)
    if not rows.strip():
        cause = "a constant-force run" if "CONSTANT FORCE ACTIVE" in text else "not a steered run"
        raise InputError(
            f"{name}: this NAMD log has no SMD lines; it is {cause}. "
            "Use a constant-velocity run with SMD on."
        )
    series = parse_series(name, rows)
    if len(series.columns) != 7:
        raise InputError(f"{name}: its SMD lines do not hold 7 numbers. Use NAMD's own log.")
    return series


def _spring(text: str, series: Series) -> Spring | None:
    steps, position, force = series.columns[0], ANGSTROM * series.columns[1:4], series.columns[4:]
    stated = np.array(_info(text, "SMD DIRECTION"))
    # With the SMD lines alone, the force shows the axis and the target's motion its sense.
    direction = stated if stated.size == 3 else np.linalg.eigh(force @ force.T)[1][:, -1]
    direction = direction / np.linalg.norm(direction)
    spring = fit_spring(steps, direction @ position, direction @ force)
    if spring and stated.size != 3 and spring.stage[-1] < spring.stage[0]:
        return replace(spring, stage=-spring.stage, extension=-spring.extension)
    return spring


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    file, texts = files[0].name, [decode(part.data) for part in files]
    series = join_parts(file, [_series(f.name, text) for f, text in zip(files, texts, strict=True)])
    steps, spring = series.columns[0], _spring(texts[0], series)
    if not spring or not spring.stiffness:
        raise InputError(
            f"{file}: its forces are not those of one spring moving at one speed. "
            "Keep each pull in a log of its own."
        )
    stated = positive(next(iter(_info(texts[0], "SMD K")), None), KCAL_PER_MOL / ANGSTROM**2)
    agrees = stated and abs(stated / spring.stiffness - 1) < 0.01
    step, (kelvin, notes) = time_step(texts[0]), temperature("\n".join(texts))
    if not step and np.ptp(np.diff(steps)):
        raise InputError(f"{file}: there is a gap in its steps. Use NAMD's whole log.")
    return [
        Pull(
            name=name,
            time=steps * step if step else None,
            stage=spring.stage,
            extension=spring.extension,
            stated=Constants(
                spring_constant=stated if agrees else spring.stiffness, temperature=kelvin
            ),
            simulated=True,
            notes=series.notes + notes,
            place=series.place,
        )
        for name in moving(file, {"": spring}, stem(file))
    ]


FORMAT = Format(
    name="NAMD",
    recognise=lambda head: bool(
        re.search(
            r"(?im)^(Info: NAMD |Charm\+\+[>:]|SMDTITLE:|SMD[ \t]+\d+([ \t]+\S+){6})", head.words
        )
    ),
    read=_read,
    doubles_as="namd log",
    restart_rows=lambda file: _series(file.name, decode(file.data)).columns,
)
