"""What a LAMMPS script or log has set up by the time that `fix smd` pulls."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ...core.files import Head, base_name
from ...core.raw_pull import positive
from .host import UNKNOWN
from .lammps_script import REFERENCE, UNKNOWN_WORD, Script
from .texts import Text, is_on, same_name, to_number

_VECTOR_LENGTH = 7
# Where a thermostat's first and last temperature stand among its arguments.
_THERMOSTATS = {
    "langevin": slice(0, 2),
    "gjf": slice(0, 2),
    "gld": slice(0, 2),
    "gle": slice(1, 3),
    "temp/berendsen": slice(0, 2),
    "temp/csvr": slice(0, 2),
    "temp/csld": slice(0, 2),
    "temp/rescale": slice(1, 3),
    "brownian": slice(0, 1),
}
_DEFAULT_TIME_STEPS = {"real": 1.0, "metal": 0.001, "nano": 0.00045, "electron": 0.001}


@dataclass(frozen=True, kw_only=True)
class Writer:
    """A `fix ave/time` or a `fix print` that writes to a file."""

    fix: str
    file: str
    columns: tuple[str, ...]
    """Each is "step", "time", a value such as "f_pull[4]", or anything else."""
    interval: float | None
    """In steps."""
    averaged: bool = False
    smoothed: bool = False
    """Its rows are running averages."""

    def wrote(self, head: Head) -> bool:
        name = base_name(self.file).lower()
        if not name.strip(UNKNOWN_WORD):
            return bool(re.match(rf"#.* for fix {re.escape(self.fix)}\s", head.text))
        pattern = name.replace("[", "[[]").replace(UNKNOWN_WORD, "*")
        return fnmatchcase(base_name(head.name).lower(), pattern)


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Equal for two `run` commands between which nothing that matters here has changed."""

    name: str
    springs: tuple[tuple[str, tuple[str, ...]], ...]
    """The ID and the arguments of each `fix smd`."""
    started: int
    """How many had been defined by then, which tells a new pull from one that goes on."""
    units: str | None
    time_step: float | None
    """In the script's own unit. Both are None where a restart file sets them."""
    temperatures: tuple[float, ...]
    writers: tuple[Writer, ...]
    """Only those that write some value of a spring."""
    per_atom: bool
    """Thermo output is divided by the number of atoms."""
    variables: Mapping[str, str] = field(compare=False)


def column_meaning(word: str, variables: Mapping[str, str]) -> str:
    """What a column holds, with the variables that merely rename it seen through."""
    for _ in variables:
        if not word.startswith("v_") or word[2:] not in variables:
            break
        word = variables[word[2:]].strip()
    return word.lower() if word.lower() in ("step", "time") else word


class Session:
    """Follows commands, and tells how things stand."""

    def __init__(self, name: str, script: Script) -> None:
        self._name, self._script, self._started = name, script, 0
        self._clear()

    def _clear(self) -> None:
        self._fixes: dict[str, list[str]] = {}
        self._units: str | None = None
        self._per_atom = False
        self._set_time_step(None)

    def _set_time_step(self, step: float | None) -> None:
        self._script.constants.pop("dt", None)
        self._script.constants |= {"dt": step} if step else {}

    def follow(self, words: list[str]) -> None:
        match words:
            case ["clear"]:
                self._clear()
            case ["units", units]:
                self._units = units
                self._set_time_step(_DEFAULT_TIME_STEPS.get(units))
            case ["timestep", step]:
                self._set_time_step(positive(step))
            case ["read_restart", *_]:
                self._set_time_step(None)
            case ["read_data" | "create_box", *_]:
                self._units = self._units or "lj"
            case ["thermo_modify", *options] if "norm" in options:
                self._per_atom = is_on(_after(options, "norm"))
            case ["thermo_style", *_]:
                self._per_atom = False
            case ["fix", fix, _, style, *arguments]:
                self._fixes[fix] = [re.sub(r"/(omp|kk|gpu|intel|opt)\b.*", "", style), *arguments]
                self._started += style == "smd"
            case ["unfix", fix]:
                self._fixes.pop(fix, None)

    def setup(self) -> Setup | None:
        """None unless a `fix smd` is in force."""
        fixes, variables = self._fixes, dict(self._script.variables)
        springs = {fix: tuple(words[1:]) for fix, words in fixes.items() if words[0] == "smd"}
        if not springs:
            return None
        own = tuple(f"f_{fix}[" for fix in springs)
        writers = (_writer(fix, words, variables) for fix, words in fixes.items())
        held = (word for words in fixes.values() for word in _thermostat(*words))
        return Setup(
            name=self._name,
            springs=tuple(springs.items()),
            started=self._started,
            units=self._units,
            time_step=self._script.constants.get("dt"),
            temperatures=tuple(
                positive(column_meaning(word, variables)) or UNKNOWN for word in held
            ),
            writers=tuple(w for w in writers if w and any(c.startswith(own) for c in w.columns)),
            per_atom=self._per_atom,
            variables=variables,
        )


def _after(words: Sequence[str], *keywords: str) -> str:
    return next((words[i + 1] for i in range(len(words) - 1) if words[i] in keywords), "")


def _thermostat(style: str, *arguments: str) -> Sequence[str]:
    if style in _THERMOSTATS:
        return arguments[_THERMOSTATS[style]]
    keyword = next((word for word in arguments if word in ("temp", "langevin")), None)
    if keyword and re.search("nvt|npt|rigid", style):
        return arguments[arguments.index(keyword) + 1 :][:2]
    return ()


def _writer(fix: str, words: list[str], variables: Mapping[str, str]) -> Writer | None:
    match words:
        case ["ave/time", _, repeats, interval, *rest]:
            values = (word for word in rest if re.fullmatch(r"[cfv]_\w+(\[[\d*]+\])?", word))
            columns = ["step", *(one for value in values for one in _spread(value))]
        case ["print", interval, template, *rest]:
            repeats, columns = "1", _printed(template)
        case _:
            return None
    if not (file := _after(rest, "file", "append")):
        return None
    return Writer(
        fix=fix,
        file=file,
        columns=tuple(column_meaning(column, variables) for column in columns),
        interval=positive(interval),
        averaged=repeats != "1",
        smoothed=_after(rest, "ave") in ("running", "window"),
    )


def _spread(value: str) -> list[str]:
    """f_pull[4*6] stands for three values. An open end is taken to be that of `fix smd`."""
    if not (found := re.fullmatch(r"(\w+)\[(\d?)\*(\d?)\]", value)):
        return [value]
    indices = range(int(found[2] or 1), int(found[3] or _VECTOR_LENGTH) + 1)
    return [f"{found[1]}[{index}]" for index in indices]


def _printed(template: str) -> list[str]:
    """What each number in a printed line is."""
    columns = []
    for found in re.finditer(rf"{REFERENCE}|[^\s,;|$]+", template):
        if found["formula"]:
            columns.append(found["formula"].partition(":")[0].strip())
        elif name := found["long"] or found["short"]:
            columns.append(f"v_{name}")
        elif to_number(found[0]) is not None:
            columns.append(found[0])
    return columns


def _setups(session: Session, commands: Iterable[list[str]]) -> list[Setup]:
    """One for each distinct `run`. A script without any counts as it stands at its end."""
    found = []
    for words in commands:
        session.follow(words)
        if words[0] == "run" and words[1:2] != ["0"]:
            found.append(session.setup())
    return list(dict.fromkeys(filter(None, found if any(found) else [session.setup()])))


def log_setups(log: Text) -> list[Setup]:
    """Empty if the log does not echo its commands from the start."""
    script = Script()
    commands = script.echoed(re.sub(r"(?m)^[ \t]*[-\d].*\n", "", log.text))
    return [setup for setup in _setups(Session(log.name, script), commands) if setup.units]


def script_setups(scripts: Sequence[Text], others: Sequence[Text] = ()) -> list[Setup]:
    """Those of each script that no other includes."""
    included = [n for s in scripts for n in re.findall(r"(?m)^\s*include\s+\"?([^\s\"]+)", s.text)]
    setups: list[Setup] = []
    for file in scripts:
        if not any(same_name(file.name, name) for name in included):
            script = Script([*scripts, *others])
            own = _setups(Session(file.name, script), script.commands(file.text))
            setups += (
                replace(setup, name=f"{file.name} (run {number})") if len(own) > 1 else setup
                for number, setup in enumerate(own, start=1)
            )
    return setups
