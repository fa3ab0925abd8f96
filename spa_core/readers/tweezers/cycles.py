"""Cutting a recording into its stretch and relax sweeps, which keep one scale and one clock."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats
from ...curves.tweezers import FREE_SLOPE
from ...errors import InputError
from ..core.build import distance_per_sample, merged
from ..core.clock import even_time
from ..core.raw_pull import Constants, RawPull, position_of
from ..core.row_order import past_time_jumps, take
from ..core.sweeps import block_means, find_sweeps, without_pauses
from .shape import compliance_in, direction, force_span

# Turns are first sought down to this share of the whole range, which may hold a long approach.
_FINEST_REVERSAL = 0.02
# A turn, or a sweep's change of force, counts from this share of the usual sweep's.
_LEAST_SHARE = 0.25
# In pN: more than a trap's baseline varies, so a ramp however large the others are.
_SURE_LOAD = 3.0
_FEWEST_SAMPLES = 8
# Under feedback, the force at the two ends of the travel differs by less than this share.
_CLAMPED = 0.05
# Uneven times still give a speed if they stay within this share of a sweep's duration.
_ROUGH_CLOCK = 0.02
_UNEVEN = "its samples are not evenly spaced in time"


def cut_cycles(file: str, pull: RawPull, tension: Floats, given: Constants) -> list[RawPull]:
    """The sweeps in their order, not yet numbered. Tension grows with the position."""
    trap = trap_position(pull, tension)
    _refuse_held(file, trap, position_of(pull), tension)
    sweeps, idle = _ramps(trap, tension, pull.time)
    if not sweeps:
        raise InputError(f"{file}: it holds no ramp of the force. Choose a recording of pulls.")
    if idle:
        note = f"Moves in which the force hardly changes were left out: {idle:,}."
        pull = replace(pull, notes=(*pull.notes, note))
    pull = replace(pull, trapped=True)
    if pull.time is None:
        pull = _timed(pull, trap, sweeps, given)
        return [take(pull, rows) for rows in sweeps]
    parts = [_evenly_timed(past_time_jumps(take(pull, rows))) for rows in sweeps]
    return [
        part or _counted(take(pull, rows), rows) for part, rows in zip(parts, sweeps, strict=True)
    ]


def trap_position(pull: RawPull, tension: Floats) -> Floats:
    """The beads' distance jumps back and forth as a molecule hops, but the trap does not."""
    if pull.stage is not None:
        return pull.stage
    assert pull.extension is not None
    return pull.extension + compliance_in(pull.extension, tension) * tension


def _refuse_held(file: str, trap: Floats, recorded: Floats, tension: Floats) -> None:
    """In a ramp the tension is higher at the far end of the travel, unless the tether breaks."""
    position, recorded, tension = (block_means(v, 2000)[0] for v in (trap, recorded, tension))
    lowest, middle = np.quantile(tension, [0.02, 0.5])
    edge = np.ptp(position) / 4
    near, far = (
        tension[position <= position.min() + edge],
        tension[position >= position.max() - edge],
    )
    rise = far.mean() - near.mean()
    is_level = lowest > middle / 2 and rise < max(_CLAMPED * middle, far.std(), near.std())
    # Beads that move much further than their trap are hopping.
    if is_level or np.ptp(position) < np.ptp(recorded) / 2:
        raise InputError(
            f"{file}: the force does not rise with the position, so this is not a pull. "
            "Force clamps and hopping tethers cannot be analysed. Choose a recording of ramps."
        )


def _ramps(trap: Floats, tension: Floats, time: Floats | None) -> tuple[list[slice], int]:
    """The sweeps that load or unload the tether, and how many others are left out.

    The first long move without a tether is kept too, because it tells the zero of force.
    """
    reversal = _FINEST_REVERSAL * float(np.ptp(trap))
    for _ in range(2):
        moves = [_moving(trap, rows) for rows in find_sweeps(trap, time, reversal)]
        moves = [rows for rows in moves if rows.stop - rows.start >= _FEWEST_SAMPLES]
        if not moves:
            return [], 0
        spans = np.array([force_span(tension[rows]) for rows in moves])
        least = min(_LEAST_SHARE * _usual(spans), _SURE_LOAD)
        ramps = [rows for rows, span in zip(moves, spans, strict=True) if span >= least]
        reversal = _LEAST_SHARE * float(np.median([np.ptp(trap[rows]) for rows in ramps]))
    loaded = {rows.start for rows in ramps}
    free = [
        rows
        for before, rows in pairwise(moves)
        if before.start in loaded
        and rows.start not in loaded
        and _is_free(trap, tension, before, rows)
    ]
    kept = sorted(ramps + free, key=lambda rows: rows.start)
    return kept, len(moves) - len(kept)


def _is_free(trap: Floats, tension: Floats, ramp: slice, move: slice) -> bool:
    """Whether the force stays level over most of the way on which it changed in the ramp."""
    shared = min(trap[ramp].max(), trap[move].max()) - max(trap[ramp].min(), trap[move].min())
    level = force_span(tension[move]) < FREE_SLOPE / 2 * force_span(tension[ramp])
    return bool(level and shared > np.ptp(trap[ramp]) / 2)


def _usual(spans: Floats) -> float:
    """A median in which large ones count for more, since idle moves may well be the majority."""
    spans = np.sort(spans)
    return float(spans[np.searchsorted(np.cumsum(spans**2), (spans**2).sum() / 2)])


def _moving(trap: Floats, rows: slice) -> slice:
    part = without_pauses(trap[rows], direction(trap[rows]), alone=False)
    return slice(rows.start + part.start, rows.start + part.stop)


def _timed(pull: RawPull, trap: Floats, sweeps: list[slice], given: Constants) -> RawPull:
    """By a rate or a speed, if there is one."""
    known, rows = merged(pull.stated, given), np.arange(trap.size, dtype=np.float64)
    rate = pull.stated.sample_rate or given.sample_rate
    if not rate and known.speed:
        rate = known.speed / float(np.median([distance_per_sample(pull, trap[s]) for s in sweeps]))
    if not rate:
        return replace(pull, time=rows, clock="none")
    return replace(pull, time=rows / rate, clock="own" if pull.stated.sample_rate else "given")


def _evenly_timed(sweep: RawPull) -> RawPull | None:
    """A computer's clock is coarse, and it drops samples. That harms σ², but not the rips."""
    time = sweep.time
    assert time is not None
    try:
        return replace(sweep, time=even_time(sweep.name, time, sweep.place))
    except InputError:
        even = np.linspace(time[0], time[-1], time.size)
    step, strays = even[1] - even[0], np.abs(time - even).max()
    if step <= 0 or strays > max(_ROUGH_CLOCK * np.ptp(even), 2 * step):
        return None
    note = "The times are uneven, and were spaced evenly between the sweep's ends."
    altered = sweep.altered_noise or _UNEVEN
    return replace(sweep, time=even, altered_noise=altered, notes=(*sweep.notes, note))


def _counted(sweep: RawPull, rows: slice) -> RawPull:
    note = "The times have long gaps or changes of rate, so they were not used."
    return replace(
        sweep,
        time=np.arange(rows.start, rows.stop, dtype=np.float64),
        clock="none",
        altered_noise=sweep.altered_noise or _UNEVEN,
        notes=(*sweep.notes, note),
    )
