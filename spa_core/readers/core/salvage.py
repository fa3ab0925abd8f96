"""In a file of several curves, a bad one costs only itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...trace import Trace
from .questions import MappingNeeded, MissingValue
from .raw_pull import RawPull

_MOST_NAMED = 3


def attempt(name: str, make: Callable[..., list[RawPull]], *arguments: Any) -> list[RawPull]:
    """The pulls of one part of a file, or one that holds the refusal. Questions are still asked."""
    try:
        return make(*arguments)
    except (MissingValue, MappingNeeded):
        raise
    except InputError as refusal:
        return [RawPull(name=name, refusal=refusal)]
    except (LookupError, ValueError, ArithmeticError):
        cause = f"{name}: its data is damaged or cut short. Copy or export it again."
        return [RawPull(name=name, refusal=InputError(cause))]


def sound_traces(pulls: Sequence[RawPull], build: Callable[[RawPull], Trace]) -> list[Trace]:
    """The traces that can be built, each of which says what was left out."""
    traces, refused = [], []
    for pull in pulls:
        try:
            if pull.refusal:
                raise pull.refusal
            traces.append(build(pull))
        except MissingValue:
            raise
        except InputError as refusal:
            refused.append((pull.name, refusal))
    if not refused:
        return traces
    if not traces:
        raise refused[0][1]
    causes = tuple(f"{name}: {str(why).partition(': ')[2] or why}" for name, why in refused)
    count = f"{len(causes):,} of the file's {len(pulls):,} curves could not be read."
    note = " ".join([count, *causes[:_MOST_NAMED]])
    return [
        replace(trace, source=replace(trace.source, left_out=causes).warned(note))
        for trace in traces
    ]
