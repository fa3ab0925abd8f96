"""A run is read once with each input that may be its own. What stays in doubt is asked for."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...errors import InputError
from ..core.clock import even_time
from ..core.questions import MissingValue
from ..core.raw_pull import Constants, RawPull
from .inputs.host import Host

_Result = TypeVar("_Result")
# Values that differ by less are one value, written to different numbers of digits.
_SAME = 1e-4


class Mismatch(InputError):
    """The output contradicts what it was read with."""


def mismatch(file: str, cause: str) -> Mismatch:
    return Mismatch(
        f"{file}: {cause}. An input file is from another run, or the restraint is not a plain "
        "spring. Open the output with the input that it was run with, and no other."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Reading:
    pulls: list[RawPull]
    hosts: Sequence[Host] = ()
    inputs: tuple[str, ...] = ()
    """The names of the files that it rests on, besides the hosts."""

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.inputs, *(host.name for host in self.hosts))


def possible(attempts: Iterable[Callable[[], _Result]]) -> list[_Result | InputError]:
    """What comes of each attempt that the output does not contradict. At least one is no error."""
    outcomes: list[_Result | InputError] = []
    for attempt in attempts:
        try:
            outcomes.append(attempt())
        except InputError as refusal:
            outcomes.append(refusal)
    left = [outcome for outcome in outcomes if not isinstance(outcome, Mismatch)] or outcomes
    if isinstance(left[0], InputError) and all(isinstance(one, InputError) for one in left):
        raise left[0]
    return left


def settle(file: str, attempts: Iterable[Callable[[], Reading]], given: Constants) -> list[RawPull]:
    outcomes = possible(attempts)
    readings = [outcome for outcome in outcomes if isinstance(outcome, Reading)]
    if refusal := next((one for one in outcomes if isinstance(one, InputError)), None):
        if isinstance(refusal, MissingValue):
            raise refusal
        raise InputError(
            f"{refusal} With {_names(readings)} it could be read, but nothing shows which input "
            "the run used. Open it with that one alone."
        )
    readings = _by_stiffness(file, readings, given.spring_constant)
    first = readings[0]
    if not all(_same_pulls(first, other) for other in readings[1:]):
        raise InputError(
            f"{file}: {_names(readings)} describe different pulls, and the output fits each. "
            "Open it with only the input that the run used."
        )
    pulls = _timed(file, readings, given)
    kelvin = _temperature(file, readings, given.temperature)
    notes = tuple(dict.fromkeys(note for host in first.hosts for note in host.notes))
    if first.hosts and not (kelvin or given.temperature):
        notes += ("The input sets no thermostat, so it does not give the temperature.",)
    return [
        replace(pull, stated=replace(pull.stated, temperature=kelvin), notes=pull.notes + notes)
        for pull in pulls
    ]


def _names(readings: Sequence[Reading]) -> str:
    return (
        _listed(name for reading in readings for name in reading.names) or "the engine's defaults"
    )


def _listed(words: Iterable[str]) -> str:
    *others, last = list(dict.fromkeys(words))[:6] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _values(values: Iterable[float | None], unit: str) -> str:
    known = (f"{v:.6g} {unit}" if v and v > 0 else "no definite value" for v in values)
    return _listed(known)


def _by_input(readings: list[Reading], values: list[float | None], unit: str) -> str:
    """Each value with the files that only its own reading rests on."""
    shared = set.intersection(*(set(reading.names) for reading in readings))
    own = (_listed(n for n in one.names if n not in shared) or "default" for one in readings)
    return _listed(f"{_values([v], unit)} by {name}" for v, name in zip(values, own, strict=True))


def _agree(values: Sequence[float | None]) -> bool:
    first = values[0]
    return all(math.isclose(v, first, rel_tol=_SAME) if v and first else v == first for v in values)


def _by_stiffness(file: str, readings: list[Reading], given: float | None) -> list[Reading]:
    """The user's spring constant picks the input, and with it the units."""
    values = [reading.pulls[0].stated.spring_constant for reading in readings]
    if _agree(values) or any(len(reading.pulls) > 1 for reading in readings):
        return readings
    if not given:
        raise MissingValue(
            f"{file}: the inputs at hand disagree on the spring constant or its units. It is "
            f"{_by_input(readings, values, 'pN/nm')}.",
            ("spring_constant",),
        )
    best = min(values, key=lambda value: abs(math.log(value / given)) if value else 0.01)
    return [one for one, value in zip(readings, values, strict=True) if _agree([best, value])]


def _same_pulls(one: Reading, other: Reading) -> bool:
    return len(one.pulls) == len(other.pulls) and all(map(_same_spring, one.pulls, other.pulls))


def _same_spring(one: RawPull, other: RawPull) -> bool:
    a, b = (np.zeros(1) if pull.stage is None else pull.stage for pull in (one, other))
    return (
        _agree([one.stated.spring_constant, other.stated.spring_constant])
        and a.size == b.size
        and np.allclose(a, b, _SAME, _SAME * np.ptp(a))
    )


def _rate(pull: RawPull) -> float | None:
    if pull.time is None:
        return pull.stated.sample_rate
    return (pull.time.size - 1) / float(np.ptp(pull.time))


def untimed(pull: RawPull) -> RawPull:
    """The pull, to be timed by the user's speed or rate."""
    if pull.time is not None:
        even_time(pull.name, pull.time, pull.place)
    return replace(pull, time=None, stated=replace(pull.stated, sample_rate=None))


def _timed(file: str, readings: list[Reading], given: Constants) -> list[RawPull]:
    rates = [_rate(reading.pulls[0]) for reading in readings]
    if _agree(rates):
        return readings[0].pulls
    if given.speed or given.sample_rate:
        return [untimed(pull) for pull in readings[0].pulls]
    raise MissingValue(
        f"{file}: the inputs at hand disagree on the time between rows. The sampling rate is "
        f"{_by_input(readings, rates, 'Hz')}.",
        ("speed",),
    )


def _temperature(file: str, readings: list[Reading], given: float | None) -> float | None:
    hosts = {host.name: host for reading in readings for host in reading.hosts}
    held = [kelvin for host in hosts.values() for kelvin in host.temperatures or [None]]
    if not held or _agree(held):
        return held[0] if held else None
    if given:
        return None
    raise MissingValue(
        f"{file}: there is not one temperature for this run in {_listed(hosts)}, but "
        f"{_values(held, 'K')}.",
        ("temperature",),
    )
