"""Friction with memory, as a simulation's pulled coordinate has."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..recording.candidates import MASS, MEMORY
from .solution import Solution


@dataclass(frozen=True, kw_only=True)
class Memory:
    """Γ(ω) = Γ(0)·(1 − Σ shares + Σ share/(1 + iω·time)), and σ² is kT/Γ(0)."""

    shares: tuple[float, ...]
    times: tuple[float, ...]
    """In s. One pull gives them, and the shares, only roughly."""
    mass: float
    """In pN·s²/nm; 0 if the data show none."""
    highest_frequency: float
    """Hz; the model says nothing of faster motion."""

    def friction_share(self, frequency: ArrayLike) -> Floats:
        """The friction that motion at this frequency in Hz meets, as a share of Γ(0)."""
        lag = 2 * np.pi * np.asarray(frequency, dtype=float)[..., None] * np.array(self.times)
        return 1 - (lag**2 / (1 + lag**2)) @ np.array(self.shares)


def memory_of(solution: Solution) -> Memory | None:
    model, scaled = solution.fluctuations, solution.scaled
    if not (count := model.candidate.terms.count("memory")):
        return None
    weights, times = np.exp(model.parameters[MEMORY : MEMORY + 2 * count]).reshape(-1, 2).T
    return Memory(
        shares=tuple((weights / (1 + weights.sum())).tolist()),
        times=tuple((times * scaled.tick).tolist()),
        mass=float(model.parameters[MASS] * scaled.trace.spring_constant * scaled.tick**2),
        highest_frequency=min(model.reach, 0.5) * scaled.trace.sample_rate,
    )
