"""NAMD logs: `SMD step x y z fx fy fz`, in Å and pN."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...units import ANGSTROM, KCAL_PER_MOL
from ..core.files import File, InputFile, base_name, decode, stem
from ..core.raw_pull import Format, Options, RawPull, Settings, positive
from ..tables.rows import refuse_zero_bytes
from .inputs.namd_setup import log_host
from .inputs.texts import Text
from .readings import Reading, settle
from .series import OutputSeries, join_parts, parse_series
from .springs import Spring, fit_spring, moving, spring_pull

_SMD_LINE = r"SMDTITLE:|SMD[ \t]+\d+([ \t]+\S+){6}"


def shows_steering(file: File) -> bool:
    """Whether it is the log of a pull, and not of another stage of the simulation."""
    sign = re.compile(rf"(?im)^(Info: (SMD|CONSTANT FORCE) ACTIVE|{_SMD_LINE})")
    try:
        return bool(sign.search(decode(file.head))) or b"\nSMD " in file.data
    except InputError:  # said again when the file is read
        return True


def _info(text: str, key: str) -> list[float]:
    found = re.search(rf"(?im)^Info: {key}((?:[ \t]+[-+]?[\d.]+(?:e[-+]?\d+)?)+)", text)
    return [float(word) for word in found[1].split()] if found else []


def _series(name: str, text: str) -> OutputSeries:
    # Other lines are emptied, not removed, so that line numbers stay true.
    refuse_zero_bytes(name, text.encode())
    rows, minimising = [], False
    for line in text.split("\n"):
        if line.startswith(("TCL: Minimizing", "TCL: Running")):
            minimising = line.startswith("TCL: Minimizing")
        rows.append(line[4:] if line[:4].upper() in ("SMD ", "SMD\t") and not minimising else "")
    if not any(rows):
        cause = "a constant-force run" if "CONSTANT FORCE ACTIVE" in text else "not a steered run"
        raise InputError(
            f"{name}: this NAMD log has no SMD lines; it is {cause}. "
            "Use a constant-velocity run with SMD on."
        )
    series = parse_series(name, "\n".join(rows))
    if len(series.columns) != 7:
        raise InputError(f"{name}: its SMD lines do not hold 7 numbers. Use NAMD's own log.")
    return series


def _direction(steps: Floats, position: Floats, force: Floats) -> Floats:
    """The force is linear in position and time, and only along the pull does it grow with time.

    Its largest swings are no guide: with SMDk2 they can be across the pull.
    """
    design = np.vstack([steps / np.ptp(steps), position]).T
    return np.linalg.lstsq(design - design.mean(axis=0), force.T, rcond=1e-5)[0][0]


def _spring(file: str, text: str, series: OutputSeries) -> Spring:
    steps, position, force = series.columns[0], ANGSTROM * series.columns[1:4], series.columns[4:]
    direction = np.array(_info(text, "SMD DIRECTION"))
    if direction.size != 3:
        direction = _direction(steps, position, force)
    direction = direction / (np.linalg.norm(direction) or 1)
    spring = fit_spring(steps, direction @ position, direction @ force)
    if not spring:
        raise InputError(
            f"{file}: its forces are not those of one spring moving at one speed. "
            "Keep each pull in a log of its own."
        )
    stated = positive(next(iter(_info(text, "SMD K")), None), KCAL_PER_MOL / ANGSTROM**2)
    if stated and abs(stated / spring.stiffnesses[0] - 1) > 0.01:
        raise InputError(
            f"{file}: its header gives k = {stated:.5g} pN/nm, but its forces are those of "
            f"{spring.stiffnesses[0]:.5g}. Use NAMD's own log of one run."
        )
    return replace(spring, stiffness=stated) if stated else spring


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    file, texts = files[0].name, [decode(part.data) for part in files]
    series = join_parts(file, [_series(f.name, text) for f, text in zip(files, texts, strict=True)])
    steps, spring = series.columns[0], _spring(file, texts[0], series)
    host = log_host(Text(base_name(file), "\n".join(texts)))
    if not host.time_step and _info(texts[0], "TIMESTEP"):
        raise InputError(f"{file}: its time step changes during the run. Open each part alone.")
    if not host.time_step and np.ptp(np.diff(steps)):
        raise InputError(f"{file}: there is a gap in its steps. Use NAMD's whole log.")
    (name,) = moving(file, {"": spring}, stem(file))
    time = steps * host.time_step if host.time_step else None
    notes = ("Rows written during minimisation were left out.",) * ("TCL: Minimizing" in texts[0])
    pull = spring_pull(name, spring, series, length=1, energy=1, time=time, notes=notes)
    reading = Reading(pulls=[pull], hosts=[host] if host.time_step or host.temperatures else [])
    return settle(file, [lambda: reading], options.given)


FORMAT = Format(
    name="NAMD",
    recognise=lambda head: bool(
        re.search(rf"(?im)^(Info: NAMD |Charm\+\+[>:]|{_SMD_LINE})", head.words)
    ),
    read=_read,
    doubles_as="namd log",
    restart_rows=lambda file: _series(file.name, decode(file.data)).columns,
)
