"""A hairpin between two handles: its states, their elasticity, and the rates between them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, floats, running_integral
from ..errors import InputError
from .limits import require_not_negative, require_positive

_FORCES = np.concatenate([[0.0], np.geomspace(1e-3, 400, 4000)])
_POINTS = 50_000


class TetherTables(NamedTuple):
    """Against the traps' separation, in even steps from zero. Each has a row for each state."""

    spacing: float
    force: Floats
    opening: Floats
    closing: Floats
    """The rates of leaving a state, per second."""


@dataclass(frozen=True, kw_only=True)
class Hairpin:
    """In pN, nm and s. It opens in one step or in several, one after another."""

    lengths: tuple[float, ...] = (26.0,)
    """The contour length that each step releases."""
    energies: tuple[float, ...] = (45.0,)
    """What each step costs at zero force, in kT."""
    hopping_rate: float = 3.0
    """Of each step in both directions, at the constant force that balances it."""
    barrier_place: float = 0.5
    """The share of a step's length that is released at its barrier."""
    persistence_length: float = 1.0
    """Of the released strand, a worm-like chain."""
    width: float = 2.0
    """Of the helix, which turns into line with the force until the last step opens it."""
    handle_length: float = 700.0
    handle_persistence: float = 45.0
    handle_modulus: float = 1000.0

    def __post_init__(self) -> None:
        require_positive(self, "hopping_rate", "persistence_length", "barrier_place")
        require_positive(self, "handle_length", "handle_persistence", "handle_modulus")
        require_not_negative(self, "width")
        steps = (*self.lengths, *self.energies)
        if len(self.lengths) != len(self.energies) or not steps or not all(v > 0 for v in steps):
            raise InputError("simulation: give a positive length and energy for each step.")

    @property
    def folding_energy(self) -> float:
        """Of the open state over the folded one at zero force, in kT."""
        return float(sum(self.energies))

    def extension(self, state: int, force: Floats | float, thermal_energy: float) -> Floats:
        """Of the whole tether. State 0 is folded."""
        return np.interp(force, _FORCES, self._extensions(thermal_energy)[state])

    def _extensions(self, kT: float) -> Floats:
        handles = _worm(self.handle_persistence, kT) + _FORCES / self.handle_modulus
        released = np.cumsum([0.0, *self.lengths])
        table = self.handle_length * handles + np.outer(
            released, _worm(self.persistence_length, kT)
        )
        turning = np.maximum(_FORCES * self.width / kT, 1e-4)
        table[:-1, 1:] += self.width * (1 / np.tanh(turning) - 1 / turning)[1:]
        return floats(table)

    def tables(self, kT: float, spring_constant: float) -> TetherTables:
        """Each barrier is a state of its own, so that the rates obey detailed balance."""
        states = self._extensions(kT) + _FORCES / spring_constant
        grid = np.linspace(0, np.interp(120.0, _FORCES, states[-1]), _POINTS)
        costs = kT * np.cumsum([0.0, *self.energies])

        def energy(extension: Floats, cost: float) -> Floats:
            return cost + running_integral(np.interp(grid, extension, _FORCES), grid)

        wells = [energy(state, cost) for state, cost in zip(states, costs, strict=True)]
        opening, closing = np.zeros((2, len(states), _POINTS))
        for step in range(len(self.lengths)):
            share = self.barrier_place
            extension = (1 - share) * states[step] + share * states[step + 1]
            barrier = energy(extension, (1 - share) * costs[step] + share * costs[step + 1])
            opening[step] = np.exp(np.minimum((wells[step] - barrier) / kT, 50))
            closing[step + 1] = np.exp(np.minimum((wells[step + 1] - barrier) / kT, 50))
        force = floats([np.interp(grid, state, _FORCES) for state in states])
        rate = self.hopping_rate
        return TetherTables(float(grid[1]), force, rate * opening, rate * closing)


def _worm(persistence_length: float, kT: float) -> Floats:
    """Extension over contour length at each of the forces, by Marko and Siggia's formula."""
    share = 1 - np.geomspace(1, 1e-3, 20_000)
    force = kT / persistence_length * (0.25 / (1 - share) ** 2 - 0.25 + share)
    return np.interp(_FORCES, force, share)
