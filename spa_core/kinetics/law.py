"""How the rate depends on force, in parameters that the data determine almost independently."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

# At this bend, Dudko's formula equals Bell's to within rounding.
LEAST_BEND = 1e-5


class Law(NamedTuple):
    """The rate against the load F/kT, which is in 1/nm."""

    level: float
    """The logarithm of the rate at the load `centre`."""
    slope: float
    """The distance to the transition state as it seems at that load, nm."""
    bend: float
    """`centre` over the load at which the barrier vanishes; 0 for Bell's model."""
    centre: float
    shape: float

    @property
    def distance(self) -> float:
        return float(self.slope / (1 - self.bend) ** (1 / self.shape - 1))

    @property
    def barrier(self) -> float:
        """In kT."""
        return self.shape * self.distance * self.centre / self.bend if self.bend else math.inf

    def log_rate(self, load: Floats) -> Floats:
        if not self.bend:
            return self.level + self.slope * (load - self.centre)
        # Equation 3 of Dudko, Hummer and Szabo (2006), held at its peak as the barrier vanishes.
        power, barrier = 1 / self.shape, self.barrier
        least = min((1 - self.shape) / barrier, 1.0) ** self.shape
        left = np.maximum(1 - self.bend / self.centre * load, least)
        middle = max(1 - self.bend, least)
        lowered = barrier * (middle**power - left**power)
        return np.asarray(self.level + (power - 1) * np.log(left / middle) + lowered)

    @property
    def log_rate_at_rest(self) -> float:
        return float(self.log_rate(np.zeros(1))[0])
