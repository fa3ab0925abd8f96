"""PLUMED's input: one action to a line or to a `...` block, with its includes."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Floats
from ....errors import InputError
from ....units import ANGSTROM, BOHR, ELECTRONVOLT, HARTREE, KCAL_PER_MOL, KJ_PER_MOL, PICOSECOND
from ...core.raw_pull import positive
from .arithmetic import evaluate
from .texts import Text, named, past_closing, same_name

# For each keyword of UNITS, the default and then the other names. A number multiplies the default.
_UNITS = {
    "length": {"nm": 1.0, "a": ANGSTROM, "um": 1e3, "bohr": BOHR},
    "time": {"ps": PICOSECOND, "fs": 1e-15, "ns": 1e-9, "atomic": 2.4188843266e-17},
    "energy": {
        "kj/mol": KJ_PER_MOL,
        "kcal/mol": KCAL_PER_MOL,
        "j/mol": KJ_PER_MOL / 1e3,
        "ev": ELECTRONVOLT,
        "ha": HARTREE,
    },
}
DEFAULT_UNITS = (1.0, PICOSECOND, KJ_PER_MOL)
# Only these may stand before UNITS.
_SETUP = ("units", "include", "restart", "load", "molinfo", "debug")
_EXTREMES = r"(min|max|altmin|mean|lowest|highest)"
# The actions that give lengths, and which of their components do.
_LENGTHS = {
    "distance": r"[xyz]?",
    "position": r"[xyz]",
    "gyration": "",
    "rmsd": "",
    "drmsd": "",
    "multi_rmsd": "",
    "projection_on_axis": r"proj|ext",
    "funnel_ps": r"lp|ld",
} | {f"{axes}distances": _EXTREMES for axes in ("", "x", "y", "z", "xy", "xz", "yz")}
_OTHER_BIASES = r"restraint|\w+_walls|\w*metad\w*|abmd|biasvalue|external|extended_lagrangian"


@dataclass(frozen=True)
class Action:
    """All in lower case. A flag is a keyword with an empty value."""

    name: str
    label: str
    keywords: dict[str, str]

    def words(self, key: str) -> list[str]:
        return self.keywords.get(key, "").replace(",", " ").split()

    def numbers(self, key: str) -> list[float | None]:
        return [evaluate(word.replace("^", "**"), {"pi": math.pi}) for word in self.words(key)]

    def schedule(self, key: str, argument: int, steps: Floats) -> Floats | None:
        """A MOVINGRESTRAINT's "at" or "kappa" at each step. One left out stays as it was."""
        marks: list[float] = []
        values: list[float] = []
        while mark := self.numbers(f"step{len(marks)}"):
            listed = self.numbers(f"{key}{len(marks)}")
            if listed and (None in listed or len(listed) != len(self.words("arg"))):
                return None
            value = listed[argument] if listed else values[-1] if values else None
            if mark[0] is None or value is None:
                return None
            marks.append(mark[0])
            values.append(value)
        return np.interp(steps, marks, values) if marks else None


def _words(line: str) -> Iterator[str]:
    """Braces keep spaces within a word."""
    at, pattern = 0, re.compile(r"[^\s{]*\{|\S+")
    while word := pattern.search(line, at):
        at = past_closing(line, word.end() - 1) if word[0].endswith("{") else word.end()
        yield re.sub("[{}]", "", line[word.start() : at])


def _statements(text: str) -> Iterator[str]:
    block: list[str] = []
    for line in re.sub("#.*", "", text).lower().split("\n"):
        words = line.split()
        if block and words[:1] == ["..."]:
            yield " ".join(block)
            block = []
        elif block or words[-1:] == ["..."]:
            block.append(line.rstrip().removesuffix("..."))
        elif words:
            yield line


def _action(statement: str) -> Action:
    words = list(_words(statement))
    label = words.pop(0)[:-1] if words and words[0].endswith(":") else ""
    keywords = {key: value for key, _, value in (word.partition("=") for word in words[1:])}
    return Action("".join(words[:1]), keywords.get("label", label), keywords)


class PlumedInput:
    def __init__(self, file: Text, others: Sequence[Text]) -> None:
        self.name = file.name
        self.included: list[Text] = []
        self.actions = list(self._read(file, [other for other in others if other != file]))
        """An INCLUDE is left among them only if its file is not at hand."""
        self.restraints = self.all("movingrestraint")
        self._labelled = {action.label: action for action in self.actions}
        self._lengths: dict[str, bool | None] = {}

    def _read(self, file: Text, others: Sequence[Text]) -> Iterator[Action]:
        for action in map(_action, _statements(file.text)):
            if action.name == "endplumed":
                return
            part = action.name == "include" and named(others, action.keywords.get("file", ""))
            if part and part not in self.included:
                self.included.append(part)
                yield from self._read(part, others)
            else:
                yield action

    def all(self, name: str) -> list[Action]:
        return [action for action in self.actions if action.name == name]

    def prints(self, file: str) -> list[Action]:
        """The PRINT actions that write this file. Each replica adds its number to the name."""
        names = (file, re.sub(r"\.\d+(?=(\.\w+)?$)", "", file))
        return [
            action
            for action in self.all("print")
            if any(same_name(name, action.keywords.get("file", "")) for name in names)
        ]

    def units(self, file: str) -> tuple[float, ...]:
        """Of length, time and energy, in nm, s and pN·nm."""
        keywords = {
            key: word for units in self.all("units") for key, word in units.keywords.items()
        }
        for action in () if keywords else self.actions:
            if action.name not in _SETUP:
                break
            if action.name == "include":
                raise InputError(
                    f"{file}: {self.name} includes {action.keywords.get('file')}, which may set "
                    "the units. Open that file with it."
                )
        sizes = []
        for (key, names), default in zip(_UNITS.items(), DEFAULT_UNITS, strict=True):
            written = keywords.get(key, "1")
            size = names.get(written) or positive(evaluate(written), default)
            if not size or "natural" in keywords:
                raise InputError(
                    f"{file}: the UNITS of {self.name} are natural or not known. Give a column "
                    "mapping with the units, or use nm, ps and kJ/mol."
                )
            sizes.append(size)
        return tuple(sizes)

    def biases_besides(self, restraint: Action, variable: str) -> bool:
        return any(
            re.fullmatch(f"movingrestraint|{_OTHER_BIASES}", action.name)
            and action is not restraint
            and variable in action.words("arg")
            for action in self.actions
        )

    def is_length(self, variable: str) -> bool | None:
        """None if its definition is not among the files."""
        if variable not in self._lengths:
            self._lengths[variable] = None
            self._lengths[variable] = self._is_length(variable)
        return self._lengths[variable]

    def _is_length(self, variable: str) -> bool | None:
        label, _, component = variable.partition(".")
        if label not in self._labelled:  # since version 2.10, d.min is also written d_min
            label, _, component = variable.rpartition("_")
        if not label or not (action := self._labelled.get(label)):
            return None
        if action.name in _LENGTHS:
            other = "squared" in action.keywords or action.words("type") in (["trace"], ["kappa2"])
            return not other and bool(re.fullmatch(_LENGTHS[action.name], component))
        if action.name == "combine":
            linear = all(power == 1 for power in action.numbers("powers"))
        else:
            linear = action.name in ("custom", "matheval") and _scales_linearly(action)
        parts = [self.is_length(part) for part in action.words("arg")] if linear else [False]
        return False if False in parts else None if None in parts else True


def _scales_linearly(function: Action) -> bool:
    """A function of lengths is a length if it grows in proportion to them, as x − y does."""
    names = function.words("var") or ["x", "y", "z"]
    formula = function.keywords.get("func", "").replace("^", "**")
    a, b, c = (
        evaluate(formula, {name: scale * math.sqrt(2 + index) for index, name in enumerate(names)})
        for scale in (1, 2, 3)
    )
    if a is None or b is None or c is None:
        return False
    return not math.isclose(a, b) and math.isclose(b - a, c - b, rel_tol=1e-6)
