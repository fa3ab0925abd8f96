"""What can be wrong with cycles that are taken together."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..curves.tweezers import Sweep
from ..display import Statement, count
from ..energy import Crooks
from .states import States

_SAME_SPEED = 1.25
_TEMPERATURE_RANGE = 3.0  # K
_LEVEL = 0.002
_RUN = 4
# A dwell goes unseen if it is shorter than about this many response times.
_DEAD_TIME = 2.0
_MOST_MISSED = 0.12
_FAULTS = {
    "too few pulls": "too few cycles",
    "no overlap": "cycles without overlap",
    "against Crooks": "cycles against Crooks",
}


def work_cautions(crooks: Crooks) -> list[Statement]:
    return [Statement(_FAULTS[crooks.fault])] if crooks.fault else []


def objections(sweeps: Sequence[Sweep], states: States, works: Floats) -> list[Statement]:
    """Each of these leaves the free energy unknown."""
    found = []
    speeds = np.abs([sweep.speed for sweep in sweeps])
    out, back = (
        np.quantile(speeds[side], [0.2, 0.5, 0.8])
        for side in (states.stretching, ~states.stretching)
    )
    if np.median(np.abs(np.log(out / back))) > np.log(_SAME_SPEED):
        found.append(Statement("unlike speeds"))
    if (span := np.ptp([sweep.temperature for sweep in sweeps])) > _TEMPERATURE_RANGE:
        found.append(Statement("unlike temperatures", {"span": f"{span:.0f}"}))
    files = np.unique([" ".join(sweep.recording) for sweep in sweeps], return_inverse=True)[1]
    if _differ(files, states, works):
        found.append(Statement("unlike files"))
    return found


def drift_cautions(sweeps: Sequence[Sweep], states: States, works: Floats) -> list[Statement]:
    """The order of sweeps is known only within a file."""
    quarters = np.arange(len(sweeps)) * _RUN // len(sweeps)
    if len({sweep.recording for sweep in sweeps}) > 1 or not _differ(quarters, states, works):
        return []
    return [Statement("drifting work")]


def _differ(groups: np.ndarray, states: States, works: Floats) -> bool:
    """Whether the groups shift the work of both directions alike: an analysis of variance."""
    from scipy.special import fdtrc

    kept = states.complete
    values, sides = np.abs(works[kept]), states.stretching[kept]
    for side in (sides, ~sides):
        values[side] -= values[side].mean()
    groups = np.unique(groups[kept], return_inverse=True)[1]
    means = (np.bincount(groups, values) / np.bincount(groups))[groups]
    between, within = groups.max(), values.size - groups.max() - 2
    if between < 1 or within < values.size / 2:
        return False
    ratio = (means @ means / between) / (np.sum((values - means) ** 2) / within + 1e-300)
    return bool(fdtrc(between, within, ratio) < _LEVEL)


def sweep_cautions(sweeps: Sequence[Sweep], states: States) -> list[Statement]:
    found = []
    for kind, which in (
        ("missed rips", states.missed),
        ("unfinished sweeps", ~states.complete & ~states.missed),
    ):
        if which.any():
            facts = {"some": f"{which.sum():,}", "sweeps": count(len(sweeps), "sweep")}
            found.append(Statement(kind, facts))
    if (files := len({sweep.recording for sweep in sweeps})) > 1:
        found.append(Statement("several files", {"files": f"{files:,}"}))
    return found


def hopping_cautions(sweeps: Sequence[Sweep]) -> list[Statement]:
    """About as many dwells go unseen as are only just seen."""
    rips = sum(len(sweep.rips) for sweep in sweeps)
    brief = sum(
        dwell.duration <= 2 * _DEAD_TIME * sweep.response_time
        for sweep in sweeps
        for dwell in sweep.dwells[1:-1]
    )
    return [Statement("fast hops")] * (brief > max(_MOST_MISSED * rips, 3))
