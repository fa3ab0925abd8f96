"""Colvars trajectories. They count steps and state no units: both come from the host engine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import InputError
from ..core.files import Head, InputFile, base_name, decode, stem
from ..core.raw_pull import Format, Options, RawPull, Settings
from ..tables.tabular import read_tables
from .colvars_springs import Trajectory, check_printed, configured_springs, printed_springs
from .inputs.colvars_config import Configuration
from .inputs.host import Host
from .inputs.hosts import colvars_hosts
from .inputs.texts import Text, named, or_none, preferred, texts
from .readings import Reading, settle
from .series import OutputSeries, join_parts, named_series, series_table
from .springs import OTHER_BIASES, TAKEN_AS_DISTANCE, Spring, moving, spring_pull
from .unit_systems import COLVARS_SYSTEMS, units_from_stiffness

_HEADER = r"(?im)^#[ \t]*(step[ \t].*)"


def _recognise(head: Head) -> bool:
    header = re.search(_HEADER, head.words)
    if not header or re.search(r"(?im)^[ \t]*colvar\s*\{", head.words):
        return False
    return bool(re.search(r"(?i)\s(x0|fa)_", header[1]) or ".colvars." in head.name)


def _series(file: InputFile) -> OutputSeries:
    return named_series(file.name, decode(file.data), _HEADER)


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    file = files[0].name
    run = Trajectory(file=file, series=join_parts(file, [_series(part) for part in files]))
    own = base_name(file).partition(".")[0] + "."
    states = [state for state in texts(settings, "colvars state") if state.name.startswith(own)]
    attempt = partial(_reading, run, states, options)
    return settle(file, [partial(attempt, *setup) for setup in _setups(settings)], options.given)


def _setups(settings: Settings) -> Iterator[tuple[Host | None, Configuration | None]]:
    """Each host with the configuration that it names, or else with each one that steers."""
    files = texts(settings, "colvars")
    hosts = colvars_hosts(settings)
    own = {}
    for host in hosts:
        parts = [named(files, name) for name in host.colvars or ()]
        if all(parts) and (parts or host.colvars_text):
            found = list(filter(None, parts))
            text = "\n".join([*(part.text for part in found), host.colvars_text])
            own[host] = Configuration(found[0].name if found else host.name, text)
    if steering := [(host, one) for host, one in own.items() if _steers(one)]:
        yield from steering
        return
    loose = preferred([Configuration(file.name, file.text) for file in files], _steers)
    for some_host in or_none(preferred(hosts, lambda host: host not in own)):
        yield from ((some_host, configuration) for configuration in or_none(loose))


def _steers(configuration: Configuration) -> bool:
    return any(bias.moves for bias in configuration.biases)


def _reading(
    run: Trajectory,
    states: Sequence[Text],
    options: Options,
    host: Host | None,
    configuration: Configuration | None,
) -> Reading:
    file, steps, given = run.file, run.series.columns[0], options.given.spring_constant
    springs = (
        configured_springs(run, configuration, states) if configuration else printed_springs(run)
    )
    steered = moving(file, springs, stem(file).removesuffix(".colvars"))
    first = next(iter(steered.values()))
    system = (configuration and configuration.units) or (host and host.colvars_units)
    units = (
        COLVARS_SYSTEMS.get(system)
        if system
        else units_from_stiffness(first, given, COLVARS_SYSTEMS.values())
    )
    if not configuration:
        native = given * units[0] ** 2 / units[1] if given and units else None
        check_printed(run, {name: spring.or_stiffness(native) for name, spring in springs.items()})
    reading = Reading(
        pulls=[],
        hosts=[host] if host else [],
        inputs=(configuration.name,) if configuration else (),
    )
    if not units or options.names_any(run.series.names):
        return replace(reading, pulls=_by_mapping(run, first, options))
    step = host.time_step if host else None
    if not step and np.ptp(np.diff(steps)):
        raise InputError(f"{file}: there is a gap in its steps. Use one unbroken run.")
    time, notes = steps * step if step else None, _notes(configuration, springs)
    pulls = [
        spring_pull(name, s, run.series, length=units[0], energy=units[1], time=time, notes=notes)
        for name, s in steered.items()
    ]
    return replace(reading, pulls=pulls)


def _notes(configuration: Configuration | None, springs: dict[str, Spring]) -> tuple[str, ...]:
    if not configuration or not springs.keys() <= configuration.variables.keys():
        return (TAKEN_AS_DISTANCE,)
    others = [b for b in configuration.biases if not b.moves and b.kind != "histogram"]
    moved = {variable for bias in configuration.biases if bias.moves for variable in bias.variables}
    notes = [OTHER_BIASES] * any(springs.keys() & bias.variables for bias in others)
    if moved - springs.keys():
        notes.append("Restraints that are not steadily moving distance springs were left out.")
    return tuple(notes)


def _by_mapping(run: Trajectory, spring: Spring, options: Options) -> list[RawPull]:
    """The roles are known; the units and the time step are asked for."""
    series = run.series
    if not run.starting("x0_"):
        columns = np.vstack([series.columns, spring.stage])
        series = replace(series, columns=columns, names=(*series.names, "centre"))
    roles = {"time": series.columns[0], "stage": spring.stage, "extension": spring.extension}
    if spring.stiffness is not None:
        roles["force"] = spring.force
    known = {
        role: name
        for role, wanted in roles.items()
        for name, values in zip(series.names, series.columns, strict=True)
        if np.allclose(values, wanted, rtol=0, atol=1e-4 * np.ptp(wanted))
    }
    table = replace(
        series_table(run.file, series),
        name=stem(run.file).removesuffix(".colvars"),
        known=known,
        remedy="Open it together with the run's .mdp or NAMD files, or give a column mapping in "
        "which the time's scale is the length of one step.",
    )
    return read_tables([table], options)


FORMAT = Format(
    name="Colvars",
    recognise=_recognise,
    read=_read,
    settings_kinds=("colvars", "colvars state", "mdp", "namd", "namd log"),
    restart_rows=lambda file: _series(file).columns,
)
