"""How much chain a molecule releases in all, and how far open it is in each dwell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, floats
from ..curves import Polymer
from ..curves.tweezers import Sweep
from ..errors import InputError
from .unseen import Tether

# As shares of the whole length: the least and the most by which a state's length may scatter.
_TOLERANCES = (0.1, 0.25)
_CLEAR = 4.0  # sd of the length between a sweep's ends


@dataclass(frozen=True, kw_only=True, eq=False)
class States:
    """Each array has a value for each sweep."""

    length: float
    """The contour length between the folded and the open state, nm."""
    length_error: float
    tolerance: float
    stretching: Bools
    complete: Bools
    """A stretch that went from folded to open, or a relax that went back."""
    levels: list[Floats]
    """The length that is released in each dwell; NaN where it cannot be told."""
    missed: Bools
    """Whether it changed its state where no rip was found. Its levels are then unknown."""

    @classmethod
    def of(cls, sweeps: Sequence[Sweep], polymer: Polymer) -> "States":
        stretching = np.array([sweep.speed > 0 for sweep in sweeps])
        changes = [np.cumsum([0.0, *(rip.contour_change for rip in s.rips)]) for s in sweeps]
        nets = floats([change[-1] for change in changes]) * np.where(stretching, 1, -1)
        length, tolerance = _whole_length(nets, floats([np.ptp(change) for change in changes]))
        complete = np.abs(nets - length) <= tolerance
        # Drift lengthens the steps of one direction and shortens those of the other.
        sides = [
            nets[complete & side] for side in (stretching, ~stretching) if side[complete].any()
        ]
        spread = np.concatenate([side - side.mean() for side in sides])
        freedom = spread.size - len(sides)
        variance = float(spread @ spread) / freedom if freedom else math.nan
        length = float(np.mean([side.mean() for side in sides]))

        starts = np.where(stretching, 0.0, length)
        known = np.flatnonzero(complete).tolist()
        tether = Tether([(sweeps[i], starts[i] + changes[i]) for i in known], polymer)
        doubt = _CLEAR * tether.scatter

        def hides_a_rip(index: int, level: Floats) -> bool:
            unseen, after = abs(tether.unseen(sweeps[index], level)), index + 1
            if unseen > max(doubt, tolerance):
                return True
            # The state may also change between two sweeps, so the length has the first word.
            return bool(
                not unseen < length - doubt
                and after in known
                and sweeps[after].recording == sweeps[index].recording
                and stretching[after] != stretching[index]
                and abs(starts[after] - level[-1]) > tolerance
            )

        levels: list[Floats] = []
        missed = np.zeros(len(sweeps), bool)
        for index, (sweep, change) in enumerate(zip(sweeps, changes, strict=True)):
            start = starts[index]
            if np.ptp(change) >= length - tolerance and not complete[index]:
                start = -change.min()
            elif not complete[index] and index and sweeps[index - 1].recording == sweep.recording:
                last = levels[-1][-1]
                start = next((end for end in (0, length) if abs(last - end) <= tolerance), last)
            level = start + change
            possible = -tolerance <= level.min() and level.max() <= length + tolerance
            likely = level if math.isfinite(start) else starts[index] + change
            missed[index] = not complete[index] and hides_a_rip(index, likely)
            possible = possible and not missed[index]
            levels.append(level if possible or complete[index] else np.full(level.size, np.nan))
        return cls(
            length=length,
            length_error=math.sqrt(variance * sum(1 / side.size for side in sides)) / len(sides),
            tolerance=tolerance,
            stretching=stretching,
            complete=complete,
            levels=levels,
            missed=missed,
        )

    def is_folded(self, level: Floats) -> Bools:
        return np.asarray(np.abs(level) <= self.tolerance)

    def is_open(self, level: Floats) -> Bools:
        return np.asarray(np.abs(level - self.length) <= self.tolerance)

    @property
    def ready(self) -> Bools:
        """A stretch that began folded, or a relax that began open."""
        starts = floats([level[0] for level in self.levels])
        return np.asarray(np.where(self.stretching, self.is_folded(starts), self.is_open(starts)))


def _whole_length(nets: Floats, spans: Floats) -> tuple[float, float]:
    """The usual length among the longest, since a sweep may stop at an intermediate."""
    opened = nets[nets > _TOLERANCES[1] * spans]
    if not opened.size:
        raise InputError(
            "No stretch is seen to unfold the molecule, and no relax to refold it. The rips may be "
            "too small for the noise, or lie beyond the forces that the sweeps reach."
        )
    longest = np.quantile(opened, 0.8, method="higher")
    usual = opened[opened >= (1 - _TOLERANCES[1]) * longest]
    length = float(np.quantile(usual, 0.5, method="lower"))
    scatter = 1.4826 * np.median(np.abs(usual - length)) / length
    return length, length * float(np.clip(4 * scatter, *_TOLERANCES))
