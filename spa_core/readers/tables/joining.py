"""Reading a file's channels: group by group, or else joined across groups by a mapping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, floats
from ..core.constants import stated_constants
from ..core.files import stem
from ..core.limits import MAX_COLUMNS, check_shape
from ..core.questions import MappingNeeded, Preview, UnknownFormat
from ..core.raw_pull import Options, RawPull
from .channels import Channel, channel_groups, channel_tables
from .choices import find_column, from_headings, is_enough
from .mapping import ColumnPlan, plan_columns
from .table import PREVIEW_ROWS, Table
from .tabular import read_tables


@dataclass(frozen=True, kw_only=True, eq=False)
class _Joined(Table):
    """Every channel of a file, by its path. Only those that a mapping chose have their rows."""

    channels: Sequence[Channel]

    def preview(self) -> Preview:
        """Each channel is spread over the same number of rows, whatever its length."""
        rows = max(channel.values.size for channel in self.channels)
        shares = np.linspace(0, 1, min(rows, PREVIEW_ROWS))
        spread = [c.values[(shares * (c.values.size - 1)).astype(int)] for c in self.channels]
        first = [np.append(c.values[:8], np.full(8, np.nan))[:8] for c in self.channels]
        return Preview(
            names=self.names,
            first=np.column_stack(first),
            values=floats(np.column_stack(spread)),
            rows=rows,
        )


def read_channels(file: str, channels: Sequence[Channel], options: Options) -> list[RawPull]:
    tables = channel_tables(file, channels)
    joined = _all_channels(file, channels)
    if joined and _needs_joining(joined, tables, options):
        return read_tables([_on_one_clock(plan_columns(joined, options), joined)], options)
    if not tables:
        raise UnknownFormat(
            f"{file}: it has no two numeric channels. Save position and force in one file."
        )
    return read_tables(tables, options)


def _all_channels(file: str, channels: Sequence[Channel]) -> _Joined | None:
    groups = [group for group in channel_groups(file, channels) if group]
    # The table that would be asked about comes first, so its columns keep their positions.
    groups.sort(key=lambda group: (len(group) < 2, -group[0].values.size))
    columns = [
        replace(c, name=f"{c.group}/{c.name or index + 1}".lstrip("/"))
        for group in groups
        for index, c in enumerate(group)
    ]
    if len(groups) < 2 or len(columns) > MAX_COLUMNS:
        return None
    return _Joined(
        name=stem(file),
        file=file,
        headings=[column.heading for column in columns],
        columns=[np.zeros(0)] * len(columns),
        channels=columns,
        stated=stated_constants("\n".join(dict.fromkeys(column.note for column in columns))),
    )


def _needs_joining(joined: _Joined, tables: Sequence[Table], options: Options) -> bool:
    if any(_fits(table, options) for table in tables):
        return False
    entries = (options.columns or {}).values()
    wanted = [e.get("column") if isinstance(e, Mapping) else e for e in entries if e is not None]
    if wanted := [column for column in wanted if isinstance(column, str) or type(column) is int]:
        in_one = any(all(find_column(t, column) is not None for column in wanted) for t in tables)
        return not in_one and all(find_column(joined, column) is not None for column in wanted)
    if not tables:
        return True
    # Groups of one layout are curves of their own, and one answer opens them all.
    longest = max(tables, key=lambda table: table.columns[0].size)
    repeated = sum(table.shape_key == longest.shape_key for table in tables) > 1
    return not repeated and not any(is_enough(from_headings(table)) for table in tables)


def _fits(table: Table, options: Options) -> bool:
    try:
        plan_columns(table, options)
    except MappingNeeded:
        return False
    return True


def _on_one_clock(plan: ColumnPlan, joined: _Joined) -> _Joined:
    chosen = {role: joined.channels[choice.column] for role, choice in plan.choices.items()}
    stated = stated_constants("\n".join(dict.fromkeys(c.note for c in chosen.values())))
    steps = {c.time_step for c in chosen.values() if c.time_step}
    starts = {c.start_time for c in chosen.values() if c.start_time is not None}
    notes: tuple[str, ...] = ()
    if len({c.values.size for c in chosen.values()}) == 1 and max(len(steps), len(starts)) < 2:
        values = {role: floats(channel.values) for role, channel in chosen.items()}
        step = next(iter(steps), None)
    else:
        values, pace = _resampled(plan, chosen)
        step = pace.time_step
        notes = (f"The channels were joined on the samples of {pace.name}, where they overlap.",)
    rows = len(next(iter(values.values())))
    check_shape(joined.file, rows, len(values))
    columns = [np.broadcast_to(np.nan, rows)] * len(joined.channels)
    for role, choice in plan.choices.items():
        columns[choice.column] = values[role]
    stated = replace(stated, sample_rate=1 / step) if step else stated
    return replace(joined, columns=columns, stated=stated, notes=notes)


def _resampled(plan: ColumnPlan, chosen: dict[str, Channel]) -> tuple[dict[str, Floats], Channel]:
    """The stage is smooth, so it may be interpolated. That would falsify the noise of any other
    signal, so the slowest of those sets the pace, and the rest give their nearest sample."""
    times = _sample_times(plan, chosen)
    smooth = ("stage", "time")
    pace = max((r for r in chosen if r not in smooth), key=lambda r: chosen[r].time_step or 0)
    start, end = max(t[0] for t in times.values()), min(t[-1] for t in times.values())
    grid = times[pace][(times[pace] >= start) & (times[pace] <= end)]
    if not grid.size:
        raise plan.question("the chosen channels were not recorded at the same time.")
    values = {}
    for role, channel in chosen.items():
        if role in smooth:
            values[role] = np.interp(grid, times[role], channel.values)
        else:
            nearest = np.rint((grid - times[role][0]) / (channel.time_step or 1)).astype(int)
            values[role] = floats(channel.values[nearest])
    return values, chosen[pace]


def _sample_times(plan: ColumnPlan, chosen: dict[str, Channel]) -> dict[str, Floats]:
    steps = [channel.time_step or 0.0 for channel in chosen.values()]
    if not all(steps):
        raise plan.question(
            "the chosen channels differ in length or timing, and not all state their sampling rate."
        )
    starts = [c.start_time for c in chosen.values() if c.start_time is not None]
    if len(starts) < len(chosen):
        spans = [c.values.size * step for c, step in zip(chosen.values(), steps, strict=True)]
        if np.ptp(spans) > 1.001 * max(steps):
            raise plan.question(
                "the chosen channels last for different times, and do not say when they start."
            )
        starts = [0.0] * len(chosen)
    return {
        role: start - min(starts) + step * np.arange(channel.values.size)
        for (role, channel), start, step in zip(chosen.items(), starts, steps, strict=True)
    }
