"""What `fit_kinetics` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats, running_integral
from ..display import Estimate, Statement, Units
from ..errors import InputError
from ..units import BOLTZMANN
from .law import Law
from .speeds import SpeedGroup


@dataclass(frozen=True, kw_only=True, eq=False)
class Kinetics:
    """The rate of one bond or domain against force. A value that cannot be told is NaN."""

    model: str
    experiment: str
    """What was counted: "polyprotein" for unfoldings, "single" for last ruptures, or "table"."""
    estimates: Mapping[str, Estimate]
    doubts: tuple[Statement, ...]
    """What limits these values, the most serious first."""
    ruptures: int
    too_small: int
    """How many more were left out, since others of their size may have been missed."""
    names: tuple[str, ...] = field(repr=False)
    """Of the curves; none for a table."""
    strays: tuple[str, ...]
    """The curves that were set aside, since the rates of the others cannot explain them."""
    cantilevers: int
    calibration_error: float
    resamples: int
    temperature: float
    has_speeds: bool
    """False for a table whose groups are bands of loading rate."""
    groups: tuple[SpeedGroup, ...] = field(repr=False)
    smallest_force: float
    """The median force from which the waits were counted, pN."""
    law: Law = field(repr=False)

    @property
    def cautions(self) -> tuple[str, ...]:
        """The doubts in plain sentences."""
        return tuple(doubt.text(Units()) for doubt in self.doubts)

    @property
    def distance(self) -> float:
        """x‡, from the bound or folded state to the transition state, nm."""
        return self.estimate("distance").value

    @property
    def rate(self) -> float:
        """k₀, at zero force, per second."""
        return self.estimate("rate").value

    @property
    def barrier(self) -> float:
        """ΔG‡ in kT. Bell's model has none."""
        return self.estimate("barrier").value

    def estimate(self, name: str) -> Estimate:
        """As much as the data tell of "distance", "rate" or "barrier"."""
        if name not in ("distance", "rate", "barrier"):
            raise InputError(f"There is no {name!r:.40}. Choose distance, rate or barrier.")
        return self.estimates.get(name, Estimate())

    def interval(self, name: str) -> tuple[float, float]:
        """95% limits. One that is infinite, or a lower one of 0, is no limit."""
        estimate = self.estimate(name)
        return max(estimate.low, 0.0), estimate.high

    def rate_at(self, force: ArrayLike) -> Floats:
        """The fitted k(F), per second. The data vouch for it only among their own forces."""
        load = floats(force) / (BOLTZMANN * self.temperature)
        return np.exp(np.minimum(self.law.log_rate(load), 300.0))

    def mean_force(self, loading_rates: ArrayLike) -> Floats:
        """The mean of the forces that would be counted under steady loading, in pN.

        For a polyprotein it is averaged over the numbers of folded domains in the data.
        """
        folded = np.concatenate([group.folded for group in self.groups])
        numbers, counts = np.unique(np.rint(folded), return_counts=True)
        force = np.linspace(self.smallest_force, 3 * self.groups[0].edges[-1], 1000)
        hazard = numbers[:, None] * running_integral(self.rate_at(force), force)
        whole = (counts @ np.exp(-hazard / rate) for rate in floats(np.ravel(loading_rates)))
        return force[0] + floats([running_integral(w, force)[-1] for w in whole]) / folded.size
