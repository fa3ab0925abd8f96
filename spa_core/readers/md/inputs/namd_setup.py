"""How a NAMD run was set up, from its log or its Tcl configuration."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ....units import FEMTOSECOND
from ...core.raw_pull import positive
from .host import UNKNOWN, Host
from .tcl import MISSING_FILE, Interpreter
from .texts import Text, is_on, to_number

# The switch of each thermostat, the parameter with its temperature, and its line in the log.
_THERMOSTATS = (
    ("langevin", "langevintemp", "LANGEVIN TEMPERATURE"),
    ("tcouple", "tcoupletemp", "COUPLING TEMPERATURE"),
    ("stochrescale", "stochrescaletemp", "STOCHASTIC RESCALING TEMPERATURE"),
    ("loweandersen", "loweandersentemp", "LOWE-ANDERSEN TEMPERATURE"),
    ("rescalefreq", "rescaletemp", "VELOCITY RESCALE TEMP"),
    ("reassignfreq", "reassigntemp", "VELOCITY REASSIGNMENT TEMP"),
)
_LOGGED = {"TIMESTEP": "timestep", "VELOCITY REASSIGNMENT INCR": "reassignincr"} | {
    line: parameter for _, parameter, line in _THERMOSTATS
}
_EVENT = re.compile(
    rf"(?im)^(?:Info: ({'|'.join(_LOGGED)})[ \t]+(\S+)|TCL: Setting parameter (\S+) to (\S+)"
    r"|TCL: (Running|Minimizing) for [1-9])"
)
_SMD_LINE = re.compile(r"(?im)^SMD[ \t]")
_TEMPERATURE_COLUMN = 11
_MINIMISED = "The run includes a minimisation, whose steps count as time."

_Parameters = Mapping[str, str | None]


def _switched_on(parameters: _Parameters, switch: str) -> bool:
    """One whose value is unknown may be on."""
    value = parameters.get(switch, "off")
    return value is None or is_on(value) or bool(positive(value))


def _held(parameters: _Parameters) -> list[float]:
    held = [
        (parameters[switch] and positive(parameters.get(parameter))) or UNKNOWN
        for switch, parameter, _ in _THERMOSTATS
        if _switched_on(parameters, switch)
    ]
    heats = to_number(parameters.get("reassignincr", "0")) != 0
    return [*held, UNKNOWN] if heats and _switched_on(parameters, "reassignfreq") else held


def _host(name: str, runs: Sequence[_Parameters]) -> Host:
    """`runs` has the parameters in force during each stretch of dynamics."""
    steps = {positive(run.get("timestep"), FEMTOSECOND) for run in runs}
    held = [_held(run) for run in runs]
    # A thermostat that was on for only a part of the run does not give its temperature.
    temperatures = [kelvin for part in held for kelvin in part or [UNKNOWN]] if any(held) else []
    return Host(
        name=name,
        time_step=steps.pop() if len(steps) == 1 else None,
        temperatures=tuple(temperatures),
    )


def log_host(log: Text) -> Host:
    text, steered = log.text, bool(_SMD_LINE.search(log.text))
    parameters: dict[str, str | None] = {}
    runs, doing = [], ""
    events = list(_EVENT.finditer(text))
    for event, end in zip(events, [*(e.start() for e in events), len(text)][1:], strict=True):
        line, logged, name, value, action = event.groups()
        if line:
            parameters[_LOGGED[line.upper()]] = logged
            parameters |= {switch: "on" for switch, _, own in _THERMOSTATS if own == line.upper()}
        elif name:
            parameters[name.lower()] = value
        doing = (action or doing).lower()
        active = _SMD_LINE.search(text, event.end(), end) if steered else action
        if active and doing != "minimizing":
            runs.append(dict(parameters))
    host = _host(log.name, runs or [parameters])
    configurations = re.findall(r'(?m)^colvars: Reading new configuration from file "(.*)"', text)
    host = replace(
        host,
        colvars=tuple(configurations) if "\ncolvars:" in text else None,
        plumed=() if "\nPLUMED:" in text else None,
        notes=(_MINIMISED,) if "\nTCL: Minimizing" in text and not steered else (),
    )
    return host if host.temperatures else _with_measured_temperature(host, text)


def _with_measured_temperature(host: Host, text: str) -> Host:
    rows = [line.split()[1:] for line in re.findall(r"(?m)^ENERGY:.*\n", text)]
    measured = np.array(
        [positive(row[_TEMPERATURE_COLUMN]) or 0 for row in rows if len(row) > _TEMPERATURE_COLUMN]
    )
    measured = measured[measured > 0]  # a minimisation reports 0 K
    if not measured.size:
        return host
    note = (
        f"The run had no thermostat: its temperature ranged from {measured.min():.0f} to "
        f"{measured.max():.0f} K, with a mean of {measured.mean():.0f} K."
    )
    return replace(host, temperatures=(float(measured.mean()),), notes=(*host.notes, note))


def configuration_hosts(configurations: Sequence[Text], others: Sequence[Text]) -> list[Host]:
    """One for each configuration that is not itself sourced by another."""
    interpreters = {file: Interpreter([*configurations, *others]) for file in configurations}
    hosts = {file: _configured(file, interpreter) for file, interpreter in interpreters.items()}
    sourced = {file for interpreter in interpreters.values() for file in interpreter.sourced}
    return [host for file, host in hosts.items() if file not in sourced]


def _configured(file: Text, interpreter: Interpreter) -> Host:
    parameters: dict[str, str | None] = {}
    runs, configurations, inline = [], [], []
    for name, values in interpreter.commands(file.text):
        # NAMD also takes `key = value` and `key=value`.
        name, _, attached = name.partition("=")
        values = [attached] if attached else [value for value in values if value != "="]
        if name == "cv" and values:
            name, *values = f"cv {values[0]}", *values[1:]
        value = values[0] if values else None
        if name == "run" and values[-1:] != ["0"]:
            runs.append(dict(parameters))
        elif name in ("colvarsconfig", "cv configfile"):
            configurations.append(value or "")
        elif name == "cv config":
            inline.append(value or "")
        elif name == MISSING_FILE:  # it may hold what the other files leave unset
            parameters = {"timestep": None, "langevin": None, "colvars": None} | parameters
        else:
            parameters[name] = value
    host = _host(file.name, [{"timestep": "1"} | run for run in runs or [parameters]])
    return replace(
        host,
        colvars=tuple(configurations) if _switched_on(parameters, "colvars") else None,
        colvars_text="\n".join(inline),
        plumed=(parameters.get("plumedfile") or "",) if "plumed" in parameters else None,
        notes=(_MINIMISED,) if "minimize" in parameters else (),
    )
