"""What can be wrong with cycles that are taken together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..curves.tweezers import Sweep
from ..display import count, number
from ..energy import Crooks
from .states import States


class Caution(NamedTuple):
    headline: str
    detail: str = ""


_SAME_SPEED = 1.25
_TEMPERATURE_RANGE = 3.0  # K
_LEVEL = 0.002
_RUN = 4
# A dwell goes unseen if it is shorter than about this many response times.
_DEAD_TIME = 2.0
_MOST_MISSED = 0.12
_FAULTS = {
    "too few pulls": Caution(
        "There are too few cycles for a value of the free energy.",
        "Record more. If other files hold the same molecule, give their sweeps one label.",
    ),
    "no overlap": Caution(
        "The work of the stretches does not overlap that of the relaxes, so the free energy has "
        "only bounds.",
        "Pull more slowly, or record more cycles.",
    ),
    "against Crooks": Caution(
        "The work does not obey Crooks's theorem, so it gives no free energy.",
        "A drifting zero of force, a misfolded state or a second molecule does that.",
    ),
}


def work_cautions(crooks: Crooks) -> list[Caution]:
    return [_FAULTS[crooks.fault]] if crooks.fault else []


def objections(sweeps: Sequence[Sweep], states: States, works: Floats) -> list[Caution]:
    """Each of these leaves the free energy unknown."""
    found = []
    speeds = np.abs([sweep.speed for sweep in sweeps])
    out, back = (
        np.quantile(speeds[side], [0.2, 0.5, 0.8])
        for side in (states.stretching, ~states.stretching)
    )
    if np.median(np.abs(np.log(out / back))) > np.log(_SAME_SPEED):
        found.append(
            Caution(
                "The stretches and the relaxes ran at different speeds, so their work gives no "
                "free energy.",
                "Crooks's theorem needs each to be the mirror image of the other.",
            )
        )
    if (span := np.ptp([sweep.temperature for sweep in sweeps])) > _TEMPERATURE_RANGE:
        found.append(
            Caution(f"The temperatures span {span:.0f} K, so there is no one free energy.")
        )
    files = np.unique([" ".join(sweep.recording) for sweep in sweeps], return_inverse=True)[1]
    if _differ(files, states, works):
        found.append(
            Caution(
                "These files differ in their work by more than chance allows, so they give no one "
                "free energy.",
                "They hold different molecules, or their forces are calibrated differently.",
            )
        )
    return found


def drift_cautions(sweeps: Sequence[Sweep], states: States, works: Floats) -> list[Caution]:
    """The order of sweeps is known only within a file."""
    quarters = np.arange(len(sweeps)) * _RUN // len(sweeps)
    if len({sweep.recording for sweep in sweeps}) > 1 or not _differ(quarters, states, works):
        return []
    return [
        Caution(
            "The work changes from the early cycles to the late ones, so the free energy is less "
            "certain than its limits say.",
            "The zero of force may have drifted, the speed changed, or the molecule aged.",
        )
    ]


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


def sweep_cautions(sweeps: Sequence[Sweep], states: States) -> list[Caution]:
    found = []
    if unfinished := int(np.sum(~states.complete)):
        found.append(
            Caution(
                f"{unfinished:,} of the {count(len(sweeps), 'sweep')} did not go all the way from "
                "one state to the other.",
                "Their work is left out, and the free energy allows for their number.",
            )
        )
    if (files := len({sweep.recording for sweep in sweeps})) > 1:
        found.append(Caution(f"The sweeps of {files:,} files are taken to be of one molecule."))
    return found


def zero_caution(zero: float) -> Caution:
    return Caution(
        f"After the tether broke, the force read {number(zero)} pN.",
        "That is taken as the zero of force here, though not in the teeth.",
    )


def hopping_cautions(sweeps: Sequence[Sweep]) -> list[Caution]:
    """About as many dwells go unseen as are only just seen."""
    rips = sum(len(sweep.rips) for sweep in sweeps)
    brief = sum(
        dwell.duration <= 2 * _DEAD_TIME * sweep.response_time
        for sweep in sweeps
        for dwell in sweep.dwells[1:-1]
    )
    return [
        Caution(
            "The molecule hops too fast for this recording, so no rates are given.",
            "Unseen hops also make the length and the free energy a few percent too small.",
        )
    ] * (brief > max(_MOST_MISSED * rips, 3))
