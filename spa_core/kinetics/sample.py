"""Curves or a table as the likelihood sees them: ruptures, and the time spent at each force."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, floats
from ..units import BOLTZMANN
from .history import ForceHistory
from .table import RuptureTable

# Spring constants that are closer together than this share belong to one cantilever.
_SAME_CANTILEVER = 0.002


class Ramp(NamedTuple):
    """A wait, from the force at which its end could first have been seen."""

    curve: int
    times: Floats
    forces: Floats
    folded: int
    """How many of the bonds that were seen to break were still whole."""
    breaks: bool
    loading_rate: float
    error: float = 0.0

    def time_within(self, edges: Floats) -> Floats:
        """The time spent between each two forces. The last cell takes all that is higher."""
        passed = np.interp(edges, self.forces, self.times, left=self.times[0])
        passed[-1] = self.times[-1]
        return np.diff(passed)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """Each array has one value for each curve. A row of a table counts as a curve."""

    ramps: list[Ramp]
    speeds: Floats
    """Or loading rates, for a table that gives no speeds."""
    thermal_energies: Floats
    cantilevers: Ints
    seen: Ints | None = None
    """How many domains were seen to unfold. None where each curve has just one bond."""
    too_small: int = 0
    """How many ruptures were left out, since others of their size may have been missed."""

    @property
    def ruptures(self) -> list[Ramp]:
        return [ramp for ramp in self.ramps if ramp.breaks]


def from_histories(
    histories: Sequence[ForceHistory], *, polyprotein: bool, smallest_force: float | None
) -> Sample:
    ramps, seen, too_small = [], [], 0
    for curve, history in enumerate(histories):
        waits = history.waits if polyprotein else history.waits[-1:]
        breaks = [w.ending == "unfolding" if polyprotein else w.ending != "unbroken" for w in waits]
        seen.append(sum(breaks))
        floor = history.smallest_unfolding if polyprotein else history.smallest_detachment
        floor = floor if smallest_force is None else smallest_force
        for index, wait in enumerate(waits):
            if wait.forces[-1] <= floor:
                too_small += breaks[index]
                continue
            times, forces = _above(floor, floats(wait.times), floats(wait.forces))
            folded = sum(breaks[index:]) if polyprotein else 1
            ramps.append(
                Ramp(curve, times, forces, folded, breaks[index], wait.loading_rate, wait.error)
            )
    return Sample(
        ramps=ramps,
        speeds=floats([history.speed for history in histories]),
        thermal_energies=BOLTZMANN * floats([history.temperature for history in histories]),
        cantilevers=_cantilevers(floats([history.spring_constant for history in histories])),
        seen=np.array(seen, np.int64) if polyprotein else None,
        too_small=too_small,
    )


def from_table(table: RuptureTable, *, smallest_force: float | None) -> Sample:
    floor = smallest_force or 0.0
    kept = table.forces > floor
    rows = zip(table.forces[kept], table.loading_rates[kept], strict=True)
    return Sample(
        ramps=[
            Ramp(row, np.array([floor, force]) / rate, np.array([floor, force]), 1, True, rate)
            for row, (force, rate) in enumerate(rows)
        ],
        speeds=(table.loading_rates if table.speeds is None else table.speeds)[kept],
        thermal_energies=BOLTZMANN * floats(table.temperature)[kept],
        cantilevers=np.zeros(np.count_nonzero(kept), np.int64),
        too_small=int(np.count_nonzero(~kept)),
    )


def _above(floor: float, times: Floats, forces: Floats) -> tuple[Floats, Floats]:
    if forces[0] >= floor:
        return times, forces
    higher = forces > floor
    return np.append(np.interp(floor, forces, times), times[higher]), np.append(
        floor, forces[higher]
    )


def _cantilevers(spring_constants: Floats) -> Ints:
    values, which = np.unique(spring_constants, return_inverse=True)
    steps = np.diff(values, prepend=values[:1]) > _SAME_CANTILEVER * values
    return np.cumsum(steps)[which].astype(np.int64)
