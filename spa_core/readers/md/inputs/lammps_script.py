"""The language of LAMMPS: variables, `include` and `if` are followed, but nothing is run."""

import math
import re
from collections.abc import Iterator, Sequence

from .arithmetic import evaluate
from .texts import Text, named, to_number

UNKNOWN_WORD = "?"
"""Stands for whatever the files do not show, such as a variable from the command line."""
REFERENCE = r"\$\{(?P<long>\w+)\}|\$\((?P<formula>(?:[^()]|\([^()]*\))*)\)|\$(?P<short>\w)"

_QUOTED = r'""".*?"""|"[^"\n]*"|\'[^\'\n]*\''
_LINE = re.compile(rf"(?s)(?:{_QUOTED}|#[^\n]*|[^\n])+")
_WORD = re.compile(rf"(?s){_QUOTED}|\S+")
_KEEP_FIRST_VALUE = ("index", "loop", "world", "universe", "uloop")
_DEEPEST, _MOST_COMMANDS, _LONGEST_WORD = 8, 100_000, 2000


def _lines(text: str) -> list[str]:
    """Joined where they end in &, and without comments."""
    lines = _LINE.findall(re.sub(r"&[ \t]*\n", "", text))
    return [re.sub(rf"(?s)({_QUOTED})|#.*", r"\1", line) for line in lines]


def _words(line: str) -> list[str]:
    return [word.strip(word[0]) if word[0] in "\"'" else word for word in _WORD.findall(line)]


class Script:
    """Gives commands as lists of words, and keeps the variables up to date as it goes."""

    def __init__(self, others: Sequence[Text] = ()) -> None:
        self.variables: dict[str, str] = {}
        """Their values, or for the style `equal` their formulas."""
        self.constants = {"PI": math.pi}
        self._formulas: set[str] = set()
        self._stepped: set[str] = set()
        self._others = others
        self._count = 0

    def echoed(self, log: str) -> Iterator[list[str]]:
        """A log repeats each command until its variables are filled in, and shows what ran."""
        for line in _lines(log):
            if "$" not in re.sub(f"(?s){_QUOTED}", "", line) and (words := _words(line)):
                self._define(words)
                yield words

    def commands(self, text: str, depth: int = 0, *, doubtful: bool = False) -> Iterator[list[str]]:
        """A loop is passed once. Its counters are unknown, as are a doubtful branch's numbers."""
        self._stepped.update(" ".join(re.findall(r"(?m)^\s*next\s+([\w \t]+)", text)).split())
        for line in _lines(text) if depth < _DEEPEST else ():
            self._count += 1
            if self._count > _MOST_COMMANDS:
                return
            match words := _words(re.sub(f"(?s){_QUOTED}|{REFERENCE}", self._filled, line)):
                case ["include", name] if file := named(self._others, name):
                    yield from self.commands(file.text, depth + 1, doubtful=doubtful)
                case ["if", *_]:
                    for branch, is_sure in self._branches(words):
                        yield from self.commands(
                            branch, depth + 1, doubtful=doubtful or not is_sure
                        )
                case [_, *_]:
                    if doubtful:
                        words[1:] = (w if to_number(w) is None else UNKNOWN_WORD for w in words[1:])
                    self._define(words)
                    yield words

    def _branches(self, words: list[str]) -> Iterator[tuple[str, bool]]:
        """The commands that may run, and whether they surely do."""
        starts = [i for i, word in enumerate(words) if word in ("if", "elif", "else")]
        is_sure = True
        for start, stop in zip(starts, [*starts[1:], len(words)], strict=True):
            keyword, *rest = words[start:stop]
            condition = "1" if keyword == "else" or not rest else rest.pop(0)
            holds = self._number(re.sub(REFERENCE, self._filled, condition))
            is_sure &= holds is not None
            if holds != 0:
                yield "\n".join(word for word in rest if word != "then"), is_sure
            if holds:
                return

    def _define(self, words: list[str]) -> None:
        match words:
            case ["variable", name, "delete"]:
                self.variables.pop(name, None)
            case ["variable", name, style, value, *_]:
                if style in _KEEP_FIRST_VALUE and name in self.variables:
                    return
                known = style in ("equal", "internal", "string", "index")
                known &= name not in self._stepped and len(value) < _LONGEST_WORD
                self.variables[name] = value if known else UNKNOWN_WORD
                (self._formulas.add if style == "equal" else self._formulas.discard)(name)

    def _filled(self, found: re.Match[str]) -> str:
        """What a reference to a variable stands for. Quoted text stays as it is."""
        if not found[0].startswith("$"):
            return found[0]
        name = found["long"] or found["short"]
        if name and name not in self._formulas:
            return self.variables.get(name, UNKNOWN_WORD)
        number = self._number(f"v_{name}" if name else found["formula"].partition(":")[0])
        return UNKNOWN_WORD if number is None else f"{number:.15g}"

    def _number(self, formula: str) -> float | None:
        def inner(found: re.Match[str]) -> str:
            return f"({self.variables.get(found[1], UNKNOWN_WORD)})"

        for _ in range(_DEEPEST):
            formula = re.sub(r"\bv_(\w+)", inner, formula[:_LONGEST_WORD])
        return evaluate(formula.replace("^", "**"), self.constants)
