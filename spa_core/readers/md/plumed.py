"""PLUMED's COLVAR files from a MOVINGRESTRAINT."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...arrays import Floats
from ..core.files import Head, InputFile, decode, stem
from ..core.raw_pull import Format, Options, RawPull, Settings
from ..tables.tabular import read_tables
from .inputs.host import Host
from .inputs.hosts import plumed_hosts
from .inputs.plumed_input import DEFAULT_UNITS, PlumedInput
from .inputs.texts import or_none, preferred, same_name, texts
from .plumed_springs import Colvar, column_key, find_springs, row_steps
from .readings import Reading, settle, untimed
from .series import OutputSeries, join_parts, named_series, series_table
from .springs import moving, spring_pull
from .unit_systems import plumed_units

_FIELDS = r"(?im)^#! *FIELDS(.*)"
_DEFAULTS_TAKEN = "Without the PLUMED input, its default units are taken: nm, ps and kJ/mol."


def shows_steering(head: Head) -> bool:
    """Whether it has any column that a moving restraint writes."""
    fields = " ".join(re.findall(_FIELDS, head.words))
    return bool(re.search(r"(?i)(_cntr|_kappa|[._]work|\.bias|\.force2)\b", fields))


def _series(file: InputFile) -> OutputSeries:
    return named_series(file.name, decode(file.data), _FIELDS)


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    file = files[0].name
    series = join_parts(file, [_series(part) for part in files])
    hosts = plumed_hosts(settings)
    if options.names_any(series.names):
        mapped = Reading(pulls=read_tables([series_table(file, series)], options), hosts=hosts)
        return settle(file, [lambda: mapped], options.given)
    periodic = re.findall(r"(?i)#! *SET min_(\S+)", decode(files[0].head))
    output = Colvar(file=file, series=series, periodic=set(map(column_key, periodic)))
    attempt = partial(_reading, output, hosts, options.given.spring_constant)
    attempts = [
        partial(attempt, script, steps)
        for script in _inputs(file, settings, hosts)
        for steps in or_none(row_steps(output, script, hosts) if script else [])
    ]
    return settle(file, attempts, options.given)


def _inputs(file: str, settings: Settings, hosts: list[Host]) -> Sequence[PlumedInput | None]:
    files = texts(settings, "plumed")
    scripts = {text: PlumedInput(text, files) for text in files}
    included = {text for script in scripts.values() for text in script.included}
    whole = [script for text, script in scripts.items() if text not in included]
    if steered := [script for script in whole if script.restraints]:
        names = [name for host in hosts for name in host.plumed or ()]
        steered = preferred(steered, lambda script: script.prints(file))
        return preferred(steered, lambda script: any(same_name(script.name, n) for n in names))
    # The input of another stage is not this run's, but its units may well be.
    return [*(script for script in whole if script.all("units")), None]


def _reading(
    output: Colvar,
    hosts: list[Host],
    given: float | None,
    script: PlumedInput | None,
    steps: Floats | None,
) -> Reading:
    file, series = output.file, output.series
    length, time, energy = script.units(file) if script else DEFAULT_UNITS
    springs, notes = find_springs(output, script, steps, given and given * length**2 / energy)
    steered = moving(file, springs, stem(file))
    timed = True
    if not script:
        units = plumed_units(file, next(iter(steered.values())), given)
        timed = units == (length, energy)  # whoever changes these may have changed the time too
        length, energy = units
        if timed:
            notes.append(_DEFAULTS_TAKEN)
    clock, once = series.columns[0] * time, tuple(dict.fromkeys(notes))
    pulls = [
        spring_pull(name, spring, series, length=length, energy=energy, time=clock, notes=once)
        for name, spring in steered.items()
    ]
    return Reading(
        pulls=pulls if timed else [untimed(pull) for pull in pulls],
        hosts=_lasting(hosts, clock),
        inputs=(script.name,) if script else (),
    )


def _lasting(hosts: list[Host], time: Floats) -> list[Host]:
    """The inputs for a run of this length, if any are."""
    span, row = np.ptp(time), time[1] - time[0]
    return preferred(
        hosts, lambda host: abs((host.steps or 0) * (host.time_step or 0) - span) < 2 * row
    )


FORMAT = Format(
    name="PLUMED",
    recognise=lambda head: bool(re.search(_FIELDS, head.words)),
    read=_read,
    settings_kinds=("plumed", "mdp", "amber", "namd"),
    restart_rows=lambda file: _series(file).columns,
)
