"""Bonds and folds that give way at random, at a rate that rises with force."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, running_integral
from .limits import require_positive


@dataclass(frozen=True, kw_only=True)
class Bond:
    """Bell's rate, or with a finite barrier that of Dudko, Hummer and Szabo."""

    rate: float
    """At zero force, per second."""
    distance: float
    """To the transition state, nm."""
    barrier: float = math.inf
    """In kT."""
    shape: float = 2 / 3
    """ν: 2/3 for a linear-cubic landscape, 1/2 for a cusp."""

    def __post_init__(self) -> None:
        require_positive(self, "rate", "distance", "shape")

    def rate_at(self, force: Floats, thermal_energy: float) -> Floats:
        work = force * self.distance / thermal_energy
        if math.isinf(self.barrier):
            return self.rate * np.exp(np.minimum(work, 300))
        left = np.maximum(1 - self.shape * work / self.barrier, 0)
        lowered = self.barrier * (1 - left ** (1 / self.shape))
        # The formula falls again as the barrier vanishes, which no bond does.
        return np.maximum.accumulate(self.rate * left ** (1 / self.shape - 1) * np.exp(lowered))


def breaking_point(
    bond: Bond,
    count: int,
    time: Floats,
    force: Floats,
    start: float,
    thermal_energy: float,
    rng: np.random.Generator,
) -> float:
    """When the first of `count` bonds breaks under a rising force; the last time, if none does."""
    hazard = running_integral(count * bond.rate_at(force, thermal_energy), time)
    return float(np.interp(np.interp(start, time, hazard) + rng.exponential(), hazard, time))
