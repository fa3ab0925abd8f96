"""Tables from the named arrays of a binary file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import floats
from ...times import seconds
from ..core.constants import stated_constants
from ..core.files import stem
from ..core.limits import check_shape
from ..core.raw_pull import positive
from .headings import parse_heading
from .table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Channel:
    name: str
    values: np.ndarray
    group: str = ""
    unit: str = ""
    time_step: float | None = None
    start_time: float | None = None
    """In s, on a clock that the file's channels share."""
    labels: Sequence[str] = ()
    """The columns' names, for a two-dimensional array."""
    note: str = ""

    @property
    def heading(self) -> str:
        stated = self.unit and not parse_heading(self.name).unit
        return f"{self.name} ({self.unit})" if stated else self.name


def describe(attributes: Mapping[str, Any]) -> str:
    """Single values as lines of text, in which constants are looked for as above a table."""
    single = {key: np.asarray(value) for key, value in attributes.items() if np.size(value) == 1}
    return "".join(f"{key}={as_text(value.item())}\n" for key, value in single.items())


def as_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def channel_tables(file: str, channels: Iterable[Channel]) -> list[Table]:
    """Flat arrays of one group and one length form a table; so does each matrix."""
    usable = [group for group in channel_groups(file, channels) if len(group) > 1]
    return [_table(file, group, alone=len(usable) == 1) for group in usable]


def channel_groups(file: str, channels: Iterable[Channel]) -> list[list[Channel]]:
    groups: dict[tuple[str, int], list[Channel]] = defaultdict(list)
    for channel in channels:
        for column in _columns(file, channel):
            groups[column.group, column.values.size].append(column)
    return [_in_numbers(group) for (_, size), group in groups.items() if size > 2]


def _in_numbers(group: list[Channel]) -> list[Channel]:
    """Dates or durations become the time in seconds, where the group has no other clock."""
    numbers = [channel for channel in group if channel.values.dtype.kind in "fiu"]
    clocks = [channel for channel in group if channel.values.dtype.kind in "mM"]
    timed = any(c.time_step or parse_heading(c.heading).role == "time" for c in numbers)
    if timed or len(clocks) != 1:
        return numbers
    time = seconds(clocks[0].values)
    # A computer's own stamps jitter too much to time the samples.
    even = np.ptp(np.diff(time)) < 0.5 * np.diff(time).min()
    return [*numbers, replace(clocks[0], name="time", unit="s", values=time)] if even else numbers


def _columns(file: str, channel: Channel) -> list[Channel]:
    values = np.squeeze(channel.values)
    own_group = f"{channel.group}/{channel.name}".strip("/")
    if values.dtype.names and values.ndim == 1:
        fields = [name for name in values.dtype.names if values[name].ndim == 1]
        parts = [(name, values[name]) for name in fields]
    elif values.ndim == 2:
        values = values.T if values.shape[0] >= values.shape[1] else values
        check_shape(file, values.shape[1], values.shape[0])
        named = len(channel.labels) == len(values)
        parts = list(zip(channel.labels if named else [""] * len(values), values, strict=True))
    else:
        parts, own_group = [(channel.name, values)] if values.ndim == 1 else [], channel.group
    return [
        replace(channel, name=name, values=part, group=own_group)
        for name, part in parts
        if part.dtype.kind in "fiumM"
    ]


def _table(file: str, channels: list[Channel], *, alone: bool) -> Table:
    check_shape(file, channels[0].values.size, len(channels))
    preamble = "\n".join(dict.fromkeys(channel.note for channel in channels))
    stated = stated_constants(preamble)
    steps = {channel.time_step for channel in channels}
    if len(steps) == 1 and (step := positive(steps.pop())):
        stated = replace(stated, sample_rate=1 / step)
    group = channels[0].group.replace("/", " ")
    return Table(
        name=stem(file) if alone else f"{stem(file)} {group}".strip(),
        file=file,
        headings=[channel.heading for channel in channels],
        columns=[floats(channel.values) for channel in channels],
        stated=stated,
        preamble=preamble,
    )
