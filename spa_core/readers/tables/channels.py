"""Tables from the named arrays of a binary file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import floats
from ..core.constants import stated_constants
from ..core.files import stem
from ..core.limits import check_shape
from ..core.pull import positive
from ..core.questions import UnknownFormat
from .headings import parse_heading
from .table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Channel:
    name: str
    values: np.ndarray
    group: str = ""
    unit: str = ""
    time_step: float | None = None
    labels: Sequence[str] = ()
    """The columns' names, for a two-dimensional array."""
    note: str = ""


def describe(attributes: Mapping[str, Any]) -> str:
    """Single values as lines of text, in which constants are looked for as above a table."""
    single = {key: np.asarray(value) for key, value in attributes.items() if np.size(value) == 1}
    return "".join(f"{key}={as_text(value.item())}\n" for key, value in single.items())


def as_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def channel_tables(file: str, channels: Iterable[Channel]) -> list[Table]:
    """Flat arrays of one group and one length form a table; so does each matrix."""
    groups: dict[tuple[str, int], list[Channel]] = defaultdict(list)
    for channel in channels:
        for column in _columns(file, channel):
            groups[column.group, column.values.size].append(column)
    usable = [group for (_, size), group in groups.items() if len(group) > 1 and size > 2]
    if not usable:
        raise UnknownFormat(
            f"{file}: it has no two numeric channels of one length. "
            "Save position and force in one file."
        )
    return [_table(file, group, alone=len(usable) == 1) for group in usable]


def _columns(file: str, channel: Channel) -> list[Channel]:
    values = np.squeeze(channel.values)
    own_group = f"{channel.group} {channel.name}".strip()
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
        if part.dtype.kind in "fiu"
    ]


def _table(file: str, channels: list[Channel], *, alone: bool) -> Table:
    check_shape(file, channels[0].values.size, len(channels))
    preamble = "\n".join(dict.fromkeys(channel.note for channel in channels))
    stated = stated_constants(preamble)
    steps = {channel.time_step for channel in channels}
    if len(steps) == 1 and (step := positive(steps.pop())):
        stated = replace(stated, sample_rate=1 / step)
    return Table(
        name=stem(file) if alone else f"{stem(file)} {channels[0].group}".strip(),
        file=file,
        headings=[
            f"{c.name} ({c.unit})" if c.unit and not parse_heading(c.name).unit else c.name
            for c in channels
        ],
        columns=[floats(channel.values) for channel in channels],
        stated=stated,
        preamble=preamble,
    )
