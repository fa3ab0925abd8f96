"""The true force law of a simulated molecule."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats, inner, kernel

# The chain's force diverges at full stretch; beyond this share it continues as a straight line.
_FULL_STRETCH = 0.995


class Molecule(NamedTuple):
    """A worm-like chain, a spring and a Gaussian hump in parallel. Any of them may be absent."""

    chain_force: float = 0.0
    """kT divided by the persistence length, pN."""
    contour_length: float = math.inf
    stiffness: float = 0.0
    hump_height: float = 0.0
    hump_position: float = 0.0
    hump_width: float = 1.0
    give: float = 0.0
    """The contour length that a two-state transition adds, nm."""
    give_force: float = 0.0
    """The force at which half of it is added."""
    give_width: float = 1.0
    """The rise in force that makes the longer state e times as likely."""
    friction: float = 0.0
    partner_length: float = 0.0
    """The contour length of a second, like chain beside the first, nm."""

    def as_floats(self) -> "Molecule":
        """A whole number in any field would compile the kernels again."""
        return Molecule(*map(float, self))

    def tabulate(self, x: ArrayLike) -> Floats:
        """The force, and then its gradient, each in the shape of `x`."""
        return _tabulate(self.as_floats(), floats(np.ravel(x))).reshape(2, *np.shape(x))

    def extension_at(self, force: float) -> float:
        """Where the molecule pulls with a positive `force`."""
        return _extension_at(self.as_floats(), float(force))


@inner
def tension(molecule: Molecule, x: float) -> tuple[float, float]:
    """Force and its gradient."""
    if molecule.give > 0 and x > 0:
        force, gradient = _giving_chain(molecule, x)
    else:
        force, slope = _chain(molecule.chain_force, x / molecule.contour_length)
        gradient = slope / molecule.contour_length
    if molecule.partner_length > 0:
        partner, slope = _chain(molecule.chain_force, x / molecule.partner_length)
        force += partner
        gradient += slope / molecule.partner_length
    force += molecule.stiffness * x
    gradient += molecule.stiffness
    if molecule.hump_height != 0:
        offset = (x - molecule.hump_position) / molecule.hump_width
        hump = molecule.hump_height * math.exp(-0.5 * offset**2)
        force += hump
        gradient -= hump * offset / molecule.hump_width
    return force, gradient


@inner
def _chain(chain_force: float, stretch: float) -> tuple[float, float]:
    """The force at a share of the contour length, and its derivative by that share."""
    within = min(stretch, _FULL_STRETCH)
    taut = 1 / (1 - within)
    slope = chain_force * (0.5 * taut**3 + 1)
    return chain_force * (0.25 * taut**2 - 0.25 + within) + slope * (stretch - within), slope


@inner
def _giving_chain(molecule: Molecule, x: float) -> tuple[float, float]:
    """The contour length depends on the force, so solve for the stretch that gives `x`."""
    low, high = x / (molecule.contour_length + molecule.give), x / molecule.contour_length
    stretch, force, slope, growth = low, 0.0, 0.0, 1.0
    step = math.inf
    for _ in range(100):
        force, slope = _chain(molecule.chain_force, stretch)
        longer = 1 / (1 + math.exp((molecule.give_force - force) / molecule.give_width))
        length = molecule.contour_length + molecule.give * longer
        opening = longer * (1 - longer) / molecule.give_width
        growth = length + stretch * molecule.give * opening * slope
        excess = stretch * length - x
        if abs(excess) < 1e-11 * x:
            break
        low, high = (low, stretch) if excess > 0 else (stretch, high)
        # Newton's step, or bisection where that would leave the bracket or go round in circles.
        newton = -excess / growth
        useful = low < stretch + newton < high and abs(newton) < abs(step) / 2
        step = newton if useful else (low + high) / 2 - stretch
        stretch += step
    return force, slope / growth


@kernel
def _tabulate(molecule: Molecule, x: Floats) -> Floats:
    table = np.empty((2, x.size))
    for i in range(x.size):
        table[0, i], table[1, i] = tension(molecule, x[i])
    return table


@kernel
def _extension_at(molecule: Molecule, force: float) -> float:
    low, high = 0.0, 1.0
    while tension(molecule, high)[0] < force and high < 1e12:
        high *= 2
    for _ in range(60):
        middle = (low + high) / 2
        if tension(molecule, middle)[0] < force:
            low = middle
        else:
            high = middle
    return high
