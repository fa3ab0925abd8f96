"""The rates of leaving the folded and the open state, from the force borne in every dwell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..curves.tweezers import Sweep
from ..display import Estimate
from ..kinetics.sample import Ramp
from ..kinetics.speeds import MeasuredRates, measured_rates
from ..units import Z_95
from .states import States

FEWEST_EVENTS = 10
_CELLS = 300
# The exponent may change by this much at the most over the range of the forces.
_STEEPEST = 200.0


@dataclass(frozen=True, kw_only=True, eq=False)
class RateLine:
    """Bell's rate, against the constant force that would give it."""

    events: int
    distance: Estimate
    """From the state to its barrier, nm."""
    measured: MeasuredRates = field(repr=False)
    centre: float
    """The force at which the rate is known best, pN."""
    level: float
    slope: float
    slope_error: float
    """Of the rate's logarithm: its value at `centre`, and its rise per pN."""

    def rate_at(self, force: ArrayLike) -> Floats:
        return np.exp(np.minimum(self.level + self.slope * (floats(force) - self.centre), 300))

    def variance_at(self, force: float) -> float:
        """Of the rate's logarithm."""
        return 1 / self.events + (self.slope_error * (force - self.centre)) ** 2


class Balance(NamedTuple):
    """Where a molecule with two states opens as often as it closes."""

    force: Estimate
    rate: Estimate


def rate_line(
    sweeps: Sequence[Sweep], states: States, kT: float, *, opening: bool
) -> RateLine | None:
    """By the likelihood of the force histories. None with too few events, or none that scatter."""
    from scipy.optimize import brentq

    ramps, forces, stiffnesses = [], [], []
    for sweep, levels in zip(sweeps, states.levels, strict=True):
        inside = states.is_folded(levels) if opening else states.is_open(levels)
        for index in np.flatnonzero(inside).tolist():
            borne = np.sort(sweep.dwells[index].forces)
            times = np.linspace(0, sweep.dwells[index].duration, borne.size)
            ramps.append(Ramp(0, times, borne, 1, False, 0.0))
            if index < len(sweep.rips) and not inside[index + 1]:
                rip = sweep.rips[index]
                forces.append(sweep.dwells[index].forces[-1])
                stiffnesses.append((rip.force - rip.force_after) / rip.gap)
    if len(forces) < FEWEST_EVENTS:
        return None
    ends = min(ramp.forces[0] for ramp in ramps), max(ramp.forces[-1] for ramp in ramps)
    edges = np.linspace(ends[0] - 1e-6, ends[1] + 1e-6, _CELLS + 1)
    time = np.sum([ramp.time_within(edges) for ramp in ramps], axis=0)
    centre = float(np.mean(forces))
    offsets = (edges[1:] + edges[:-1]) / 2 - centre

    def moment(slope: float, power: int) -> float:
        return float((time * np.exp(slope * offsets)) @ offsets**power)

    limit = _STEEPEST / np.ptp(edges) * (1 if opening else -1)
    if moment(0, 1) * moment(limit, 1) >= 0:
        return None
    slope = brentq(lambda slope: moment(slope, 1) / moment(slope, 0), 0, limit)
    error = math.sqrt(moment(slope, 0) / moment(slope, 2) / len(forces))
    distance, factor = abs(slope) * kT, math.exp(min(Z_95 * error / abs(slope), 50))
    # With the traps still, the force gives way as the molecule moves towards its barrier.
    shift = -float(np.median(stiffnesses)) * slope * kT / 2
    bins = np.histogram_bin_edges(forces, int(np.clip(2 * len(forces) ** (1 / 3), 4, 20)))
    measured = measured_rates(ramps, floats(forces), np.zeros(1), bins)
    return RateLine(
        events=len(forces),
        distance=Estimate(
            distance if factor < 3 else math.nan, distance / factor, distance * factor
        ),
        measured=MeasuredRates(**{**vars(measured), "force": measured.force + shift}),
        centre=centre + shift,
        level=math.log(len(forces) / moment(slope, 0)),
        slope=slope,
        slope_error=error,
    )


def balance(opening: RateLine, closing: RateLine) -> Balance:
    steepness = opening.slope - closing.slope
    lead = math.log(closing.rate_at(opening.centre)) - opening.level
    force = opening.centre + lead / steepness
    up, down = opening.variance_at(force), closing.variance_at(force)
    margin = Z_95 * math.sqrt(up + down) / steepness
    spread = math.sqrt(up * closing.slope**2 + down * opening.slope**2) / steepness
    rate, factor = float(opening.rate_at(force)), math.exp(min(Z_95 * spread, 50))
    return Balance(
        Estimate(force, force - margin, force + margin),
        Estimate(rate, rate / factor, rate * factor),
    )
