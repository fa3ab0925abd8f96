"""Rows that are missing, out of order or incomplete."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from .raw_pull import RawPull, position_of
from .sweeps import noise_of

_SIGNALS = ("time", "stage", "extension", "force", "deflection", "volts", "patched")


def _signals(pull: RawPull) -> dict[str, Floats]:
    return {name: values for name in _SIGNALS if (values := getattr(pull, name)) is not None}


def take(pull: RawPull, rows: slice | Ints | Bools) -> RawPull:
    """Some rows of a pull, which still know their place in the file."""
    signals = _signals(pull)
    size = next(iter(signals.values())).size
    return replace(
        pull,
        place=lambda sample: pull.place(int(np.arange(size)[rows][sample])),
        **{name: values[rows] for name, values in signals.items()},  # type: ignore[arg-type]
    )


def turned(pull: RawPull, role: str, sign: int) -> RawPull:
    if sign > 0:
        return pull
    signal = "volts" if role == "deflection" and pull.volts is not None else role
    note = f"The {role} was negated, as the shape of the curve requires."
    notes = tuple(n for n in pull.notes if n != note) if note in pull.notes else (*pull.notes, note)
    return replace(pull, notes=notes, **{signal: -getattr(pull, signal)})


class BadRow(InputError):
    """A row without a value, between rows that have one."""


def patch_rows(pull: RawPull) -> RawPull:
    """Fill in bad cells, and mark their rows. This serves only to find where the cycles lie."""
    signals = _signals(pull)
    bad = ~np.logical_and.reduce([np.isfinite(values) for values in signals.values()])
    rows = np.arange(bad.size)
    filled: dict[str, Any] = {}
    for name, values in signals.items():
        good = np.isfinite(values)
        filled[name] = np.interp(rows, rows[good], values[good])
    return replace(pull, patched=bad, **filled)


def clean_rows(file: str, pull: RawPull, *, reverse: bool) -> RawPull:
    """Drop incomplete rows at the ends, refuse any in between, and restore the order in time."""
    finite = {name: np.isfinite(values) for name, values in _signals(pull).items()}
    whole = np.logical_and.reduce(list(finite.values()))
    if not whole.all():
        rows = np.flatnonzero(whole)
        if not rows.size or rows[-1] - rows[0] >= rows.size:
            row = int(rows[np.argmax(np.diff(rows) > 1)]) + 1 if rows.size else 0
            role = next(name for name, good in finite.items() if not good[row])
            raise (BadRow if rows.size else InputError)(
                f"{file}: at {pull.place(row)} the {role} is missing or not a number. "
                "Mend that row, or keep only the part before or after it."
            )
        note = f"Incomplete rows at the start or end were left out: {whole.size - rows.size:,}."
        pull = replace(take(pull, slice(rows[0], rows[-1] + 1)), notes=(*pull.notes, note))
    if pull.time is None:
        return take(pull, slice(None, None, -1)) if reverse else pull
    if not (pull.time[1:] < pull.time[:-1]).any():
        return pull
    order = np.argsort(pull.time, kind="stable")
    steps = np.diff(pull.time[order])
    if steps.min() < 0.5 * np.median(steps) or not steps.min():  # a clock that starts again
        return pull
    return replace(take(pull, order), notes=(*pull.notes, "The rows were put in time order."))


def check_order(file: str, pull: RawPull, bend: Floats) -> None:
    """Without a time column, only the position can show that rows were sorted or removed."""
    position = position_of(pull)
    steps = np.diff(position) * (1 if position[-1] > position[0] else -1)
    if steps.min() >= 0 and steps.size > 100:
        if pull.stage is None:  # the tip's own noise would have turned it back now and then
            is_sorted = bool(noise_of(bend) > np.median(steps))
        else:  # a ramp is smooth, and a sensor this uneven would have stepped back
            irregular = np.median(np.abs(np.diff(steps))) > 0.5 * steps.mean()
            is_sorted = irregular and np.unique(np.round(steps / steps.mean(), 1)).size > 20
        if is_sorted:
            raise InputError(
                f"{file}: from {pull.place(0)} on, the rows are sorted or resampled by distance, "
                "so their order in time is lost. Export them as recorded, or with a time column."
            )
    if pull.stage is None:
        stage, slack = position + bend, 0.5 * np.abs(np.diff(bend))
    else:
        stage, slack = position, np.zeros(1)
    jumps = np.abs(np.diff(stage))
    usual = np.quantile(jumps, 0.9)
    gaps = (jumps > 3 * usual + 8 * noise_of(stage) + slack) & (jumps < 0.5 * np.ptp(stage))
    # Between an approach and its retract the stage may well jump.
    margin = 0.03 * np.ptp(stage)
    gaps &= (stage[1:] > stage.min() + margin) & (stage[1:] < stage.max() - margin)
    if usual and gaps.any():
        raise InputError(
            f"{file}: the position jumps at {pull.place(int(np.argmax(gaps)) + 1)}, so there is a "
            "gap in the rows. Export one unbroken recording."
        )


def past_time_jumps(pull: RawPull) -> RawPull:
    """A pause at a turning point often goes unrecorded; rows beyond it are not the retract's."""
    time = pull.time
    if time is None or time.size < 200:
        return pull
    margin = time.size // 50
    usual = (time[-margin] - time[margin]) / (time.size - 2 * margin)
    first = np.flatnonzero(np.abs(np.diff(time[:margin]) - usual) > 2 * usual)
    last = np.flatnonzero(np.abs(np.diff(time[-margin:]) - usual) > 2 * usual)
    start = first[-1] + 1 if first.size else 0
    return take(pull, slice(start, time.size - margin + last[0] + 1 if last.size else None))
