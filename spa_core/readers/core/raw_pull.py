"""What every format gives and is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ...arrays import Bools, Floats
from ...errors import InputError, require_number
from ...instrument.free_motion import FreeMotion
from ...trace import Origin, check_origin, check_temperature
from .files import Head, InputFile

_LONGEST_REPEAT = 24


@dataclass(frozen=True, kw_only=True)
class Constants:
    """In pN/nm, K, nm/s, Hz and nm/V; None where not known."""

    spring_constant: float | None = None
    temperature: float | None = None
    speed: float | None = None
    sample_rate: float | None = None
    sensitivity: float | None = None
    origin: Origin | None = None


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user passed to `read`."""

    given: Constants = Constants()
    columns: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self.given).items():
            if value is None or name == "origin":
                continue
            what = f"The {name.replace('_', ' ')}"
            # A negative speed marks a reverse pull, for files that do not show their direction.
            if (number := require_number(value, what)) == 0 or (number < 0 and name != "speed"):
                raise InputError(f"{what} is {value}. Give a positive number.")
        if self.given.temperature:
            check_temperature(self.given.temperature)
        if self.given.origin is not None:
            check_origin(self.given.origin)

    def names_any(self, headings: Sequence[str]) -> bool:
        """Whether the mapping is meant for a file with these columns."""
        entries = (self.columns or {}).values()
        return any((e.get("column") if isinstance(e, Mapping) else e) in headings for e in entries)


@dataclass(frozen=True, kw_only=True, eq=False)
class RawPull:
    """One pull as the file has it, in s, nm and pN, before any override or zeroing.

    It has a stage or an extension, and one further signal. All signals grow with tension and
    with the distance from the surface.
    """

    name: str
    time: Floats | None = None
    stage: Floats | None = None
    extension: Floats | None = None
    force: Floats | None = None
    deflection: Floats | None = None
    volts: Floats | None = None
    """A deflection that still needs its sensitivity."""
    approach: "RawPull | None" = None
    """The sweep before it, with the same signs and offsets; it shows the baseline's wander."""
    stated: Constants = Constants()
    simulated: bool = False
    """From an MD engine, whose spring constant is exact."""
    springless: bool = False
    """A stage and a force with no spring between them, or none that is known."""
    thermal: bool = False
    """The stage stands still and nothing is attached."""
    trapped: bool = False
    """From optical tweezers. It is not zeroed, and a force needs no stiffness."""
    clock: Literal["own", "given", "none"] = "own"
    """Where `time` comes from. With none, it counts rows."""
    calibration: FreeMotion | None = None
    """The free probe, as the file's calibration describes it."""
    altered_noise: str = ""
    frequency: Floats | None = None
    """In Hz, for a file that holds only a spectrum. The signal is then the root of its density."""
    needs_zero: bool = True
    averaged: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    format: str = ""
    """A closer name than that of the container."""
    place: Callable[[int], str] = field(default=lambda sample: f"sample {sample + 1}")
    """Where in the file a sample is, for messages."""
    patched: Bools | None = None
    """Rows that were filled in to find the cycles of a table. No trace may hold one."""
    refusal: InputError | None = None
    """Why there are no signals. Such a pull keeps its place, so the others keep their numbers."""


@dataclass(frozen=True, kw_only=True)
class Format:
    """One kind of file. `read` gets the files of a run, then any settings files beside them."""

    name: str
    recognise: Callable[[Head], bool]
    read: Callable[[Sequence[InputFile], "Settings", Options], list[RawPull]]
    settings_kinds: tuple[str, ...] = ()
    """The kinds of settings file that it can use."""
    doubles_as: str | None = None
    """The kind of settings that its files also supply to other formats."""
    restart_rows: Callable[[InputFile], Floats] | None = None
    """Time and position of every row, by which the parts of a restarted run find each other."""


Settings = Mapping[str, Sequence[InputFile]]
"""The settings files that came with a run, by kind."""


def positive(value: object, unit: float = 1.0) -> float | None:
    """A constant from a header, or None where the header holds a placeholder."""
    try:
        number = float(value) * unit  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return number if 0 < number < np.inf else None


def position_of(pull: RawPull) -> Floats:
    position = pull.extension if pull.stage is None else pull.stage
    assert position is not None
    return position


def outward(position: Floats) -> int:
    """The sign that makes the position of a retract grow."""
    finite = position if np.isfinite(position[[0, -1]]).all() else position[np.isfinite(position)]
    return -1 if finite.size and finite[-1] < finite[0] else 1


def facing_out(retract: RawPull, approach: RawPull | None) -> RawPull:
    """A retract with its approach, both turned if need be so that the stage grows outwards."""

    def turned(pull: RawPull) -> RawPull:
        assert retract.stage is not None
        assert pull.stage is not None
        return replace(pull, stage=outward(retract.stage) * pull.stage)

    return replace(turned(retract), approach=turned(approach) if approach else None)


def numbered(pulls: list[RawPull]) -> list[RawPull]:
    if len(pulls) == 1:
        return pulls
    return [replace(pull, name=f"{pull.name} #{index + 1}") for index, pull in enumerate(pulls)]


def with_deflection(pull: RawPull, values: Floats, unit: str) -> RawPull:
    """Add an export's deflection, in "V", "nm" or "pN", which is negative under tension."""
    if unit == "V":
        return replace(pull, volts=-values)
    if unit == "nm":
        return replace(pull, deflection=-values)
    # A force here is the deflection times the file's own k, which the user may yet correct.
    stiffness = pull.stated.spring_constant
    return (
        replace(pull, deflection=-values / stiffness) if stiffness else replace(pull, force=-values)
    )


def refuse_blank_stretch(name: str, values: np.ndarray) -> None:
    """An interrupted copy or capture leaves zeros, which no live sensor gives for long."""
    zeros = np.flatnonzero(values == 0)
    if zeros.size < _LONGEST_REPEAT:
        return
    # How far it is from the value before the longest run of zeros to the one after it.
    longest = 1 + np.diff(np.flatnonzero(np.diff(zeros, prepend=-2, append=-2) != 1)).max(initial=0)
    if longest <= min(_LONGEST_REPEAT, values.size / 2):
        return
    # A coarse or oversampled signal repeats every value, not zero alone.
    usual = values.size / (1 + np.count_nonzero(values[1:] != values[:-1]))
    if longest > min(_LONGEST_REPEAT * usual, values.size / 2):
        raise InputError(
            f"{name}: a stretch of its data is all zeros, so the file is damaged, padded or "
            "unfinished. Copy or record it again."
        )
