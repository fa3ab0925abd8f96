"""The one exception by which the engine refuses input."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

_Kind = TypeVar("_Kind")

# By the name of a kind, so that this module need import none of them.
_WHERE_FROM = {
    "Trace": "Pass one item of what `read` returns, or a tooth's `trace`.",
    "Tooth": "Pass what `find_teeth` returns.",
    "Instrument": "Pass what `measure_instrument` returns.",
    "Model": "Pass what `fit` returns.",
}


class InputError(ValueError):
    """Input that cannot be analysed. The message names the file, the cause and what to do."""


def require(value: object, kind: type[_Kind], taker: str) -> _Kind:
    """`value`, if it is a `kind`. `taker` names the function, as in "fit"."""
    if not isinstance(value, kind):
        raise _wrong_kind(taker, f"a {kind.__name__}", _named(value), kind)
    return value


def require_each(values: object, kind: type[_Kind], taker: str) -> list[_Kind]:
    """The items of `values`, if all of them are a `kind`."""
    wanted = f"a list of {kind.__name__} objects"
    if not isinstance(values, Iterable) or isinstance(values, str | bytes):
        raise _wrong_kind(taker, wanted, _named(values), kind)
    items = list(values)
    for item in items:
        if not isinstance(item, kind):
            raise _wrong_kind(taker, wanted, f"one that holds {_named(item)}", kind)
    return items


def require_number(value: object, what: str) -> float:
    """A finite number. Python and NumPy count truth values and durations as numbers too."""
    if isinstance(value, np.ndarray):
        value = value[()]
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, float | Real):
        raise InputError(f"{what} is {_named(value)}. Give a number.")
    if not math.isfinite(number := float(value)):
        raise InputError(f"{what} is {number}. Give a finite number.")
    return number


def require_whole(value: object, what: str, least: int, most: float = np.inf) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool | np.timedelta64)
    if not (whole and least <= (number := int(value)) <= most):  # type: ignore[call-overload]
        allowed = f"from {least:,} to {most:,}" if most < np.inf else f"of {least:,} or more"
        raise InputError(f"{what} cannot be {value!r:.40}. Use a whole number {allowed}.")
    return number


def _named(value: object) -> str:
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def _wrong_kind(taker: str, wanted: str, given: str, kind: type) -> InputError:
    remedy = _WHERE_FROM.get(kind.__name__, "")
    return InputError(f"`{taker}` takes {wanted}, not {given}. {remedy}".strip())
