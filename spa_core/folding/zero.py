"""The zero of force, as sweeps without a tether tell it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..curves.tweezers import FREE_SLOPE, Sweep
from ..display import Quantity, Statement

# Over less than this share of the usual travel, the force may seem level with a tether too.
_FAR = 0.5


def with_free_marked(sweeps: Sequence[Sweep]) -> list[Sweep]:
    """Beside those of its file that have rips, a sweep shows better whether it has a tether."""
    ripping = defaultdict(list)
    for sweep in sweeps:
        if sweep.rips:
            ripping[sweep.recording].append((sweep.travel, np.ptp(_forces(sweep))))
    usual = {recording: np.median(rows, axis=0) for recording, rows in ripping.items()}

    def marked(sweep: Sweep) -> Sweep:
        travel, rise = usual.get(sweep.recording, (math.inf, 0.0))
        if sweep.breaks:
            return sweep
        if sweep.travel < _FAR * travel:
            return replace(sweep, free_force=math.nan)
        if sweep.dwells and np.ptp(forces := _forces(sweep)) < FREE_SLOPE * rise:
            return replace(sweep, dwells=(), rips=(), free_force=float(np.median(forces)))
        return sweep

    return [marked(sweep) for sweep in sweeps]


def free_force(sweeps: Sequence[Sweep]) -> float:
    """NaN if no tether broke."""
    free = [sweep.free_force for sweep in sweeps if math.isfinite(sweep.free_force)]
    return float(np.mean(free)) if free else math.nan


def zeroed(sweep: Sweep, zero: float) -> Sweep:
    if not zero:
        return sweep

    def less(forces: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(force - zero for force in forces)

    rips = (replace(r, force=r.force - zero, force_after=r.force_after - zero) for r in sweep.rips)
    dwells = (
        replace(d, forces=less(d.forces), mean_forces=less(d.mean_forces)) for d in sweep.dwells
    )
    return replace(sweep, rips=tuple(rips), dwells=tuple(dwells))


def zero_objections(sweeps: Sequence[Sweep], unused: float, harmless: float) -> list[Statement]:
    """Signs that the zero is off by more than `harmless`. `unused` is a free force, or NaN."""
    if abs(unused) > harmless:
        return [Statement("zero of one file", {"force": Quantity(unused, "pN")})]
    lows = [min(f for d in s.dwells for f in d.mean_forces or d.forces) for s in sweeps]
    # Most sweeps must show it, so that noise does not.
    if (low := float(np.quantile(lows, 0.75))) < -harmless:
        return [Statement("negative tension", {"force": Quantity(low, "pN", 2)})]
    return []


def _forces(sweep: Sweep) -> list[float]:
    return [force for dwell in sweep.dwells for force in dwell.forces]
