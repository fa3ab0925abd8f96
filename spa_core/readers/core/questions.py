"""Refusals that the user can answer, and what is needed to put the question."""

from dataclasses import dataclass
from typing import Any, Literal

from ...arrays import Floats
from ...errors import InputError


class UnknownFormat(InputError):
    """A file that holds no recording of any kind, such as a picture or a page of notes."""


class PartMissing(InputError):
    """Some files of a simulation, which cannot be read until another of them comes."""


class InputAlone(PartMissing, UnknownFormat):
    """An engine's input file without any output."""


class Question(InputError):
    """Its message is the cause, followed by the `remedy` in the words of `read`."""

    remedy = ""

    @property
    def cause(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class MissingValue(Question):
    """The file lacks constants. `names` are the keywords of `read` that supply them.

    Where "speed" is named, `sample_rate` answers it as well if `rate_serves`.
    """

    def __init__(
        self, cause: str, names: tuple[str, ...] = (), *, rate_serves: bool = True
    ) -> None:
        super().__init__(cause)
        self.names = names
        self.rate_serves = rate_serves and "speed" in names
        if names:
            speed = "speed (or sample_rate)" if rate_serves else "speed"
            self.remedy = f"Give {' and '.join(names)}.".replace("speed", speed)


@dataclass(frozen=True, kw_only=True, eq=False)
class Preview:
    """Enough of a table to show it. Every field has one entry for each numeric column."""

    names: tuple[str, ...]
    """Unique, and valid as "column" in a mapping. They come from the file: show them as text."""
    first: Floats
    """The first rows, as rows × columns."""
    values: Floats
    """Up to 2,000 rows spread over the whole table, as rows × columns; NaN where a cell is bad."""
    rows: int
    """How many rows the table has."""


class MappingNeeded(Question):
    """The file does not settle its columns, units or signs. Answer with `read(columns=...)`.

    `suggestion` is a mapping to start from; a unit that is not known is None there. `shape_key`
    is equal for files that one answer fits. `missing` names the constants that the file lacks too.
    """

    topic: Literal["columns", "sign", "direction"] = "columns"
    role: str = ""
    """Whose sign or direction is in doubt."""

    def __init__(
        self,
        cause: str,
        preview: Preview,
        shape_key: str,
        suggestion: dict[str, Any],
        missing: tuple[str, ...],
    ) -> None:
        super().__init__(cause, preview, shape_key, suggestion, missing)
        self.preview = preview
        self.shape_key = shape_key
        self.suggestion = suggestion
        self.missing = missing
