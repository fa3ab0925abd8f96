"""What the figures, the sentences and the tables of a free-energy profile are made from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import Unit, Units
from spa_core.energy import Friction

from ...analysis.pool import fit_trace
from ...project.project import Settings

TITLE = "Free energy"
METHOD_NAMES = {
    "auto": "Automatic",
    "cumulant": "Second cumulant",
    "jarzynski": "Jarzynski",
    "hummer-szabo": "Hummer–Szabo",
    "bidirectional": "Bidirectional",
    "zero-speed": "Zero speed",
}
# The median of more fits than this changes by less than the width of a line.
_MOST_FITS = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class EnergyShown:
    profile: spa.EnergyProfile
    units: Units
    settings: Settings = field(default_factory=Settings)
    """Of the single-pull fits that the friction is compared with."""
    work_share: float = 1.0

    @property
    def cut(self) -> str:
        return cut_sentence(self.work_share, *self.profile.stage_range, self.units)

    @property
    def friction_unit(self) -> Unit:
        force, time, length = self.units.force, self.units.time, self.units.length
        return Unit(f"{force.label}·{time.label}", force.size * time.size).per(length)

    @cached_property
    def friction(self) -> Friction:
        return self.profile.friction()

    @cached_property
    def fitted_friction(self) -> Floats:
        """NaN for pulls that have no spring, or no value of σ²."""
        traces = sorted(self.profile.traces, key=lambda trace: trace.work[-1])
        taken = np.unique(np.linspace(0, len(traces) - 1, _MOST_FITS).round().astype(int))
        fits = (fit_trace(traces[index], self.settings) for index in taken)
        return self.friction.of_fits([fit for fit in fits if isinstance(fit, spa.Model)])


def cut_sentence(share: float, start: float, end: float, units: Units) -> str:
    """A sentence if the work is counted over only part of the range, or else nothing."""
    ends = units.length.interval(start, end)
    return f"Only the first {100 * share:g}% of the range is counted (λ = {ends})." * (share < 1)
