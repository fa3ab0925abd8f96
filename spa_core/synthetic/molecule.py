"""The true force law of a simulated molecule."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, kernel

# The chain's force diverges at full stretch; beyond this share it continues as a straight line.
_FULL_STRETCH = 0.995


class Molecule(NamedTuple):
    """A worm-like chain, a spring and a Gaussian hump in parallel. Any of them may be absent."""

    chain_force: float
    """kT divided by the persistence length, pN."""
    stiffness: float = 0.0
    hump_height: float = 0.0
    hump_position: float = 0.0
    hump_width: float = 1.0


@kernel
def tension(molecule: Molecule, contour_length: float, x: float) -> tuple[float, float]:
    """Force and its gradient. An infinite contour length leaves the chain slack."""
    stretch = min(x / contour_length, _FULL_STRETCH)
    taut = 1 / (1 - stretch)
    slope = molecule.chain_force * (0.5 * taut**3 + 1)
    force = molecule.chain_force * (0.25 * taut**2 - 0.25 + stretch)
    force += slope * (x / contour_length - stretch) + molecule.stiffness * x
    gradient = slope / contour_length + molecule.stiffness
    if molecule.hump_height != 0:
        offset = (x - molecule.hump_position) / molecule.hump_width
        hump = molecule.hump_height * math.exp(-0.5 * offset**2)
        force += hump
        gradient -= hump * offset / molecule.hump_width
    return force, gradient


@kernel
def tabulate(molecule: Molecule, contour_length: float, x: Floats) -> Floats:
    """Force in the first row and gradient in the second."""
    table = np.empty((2, x.size))
    for i in range(x.size):
        table[0, i], table[1, i] = tension(molecule, contour_length, x[i])
    return table


@kernel
def extension_at(molecule: Molecule, contour_length: float, force: float) -> float:
    """Where the molecule pulls with a positive `force`, by bisection."""
    low, high = 0.0, 1.0
    while tension(molecule, contour_length, high)[0] < force and high < 1e12:
        high *= 2
    for _ in range(60):
        middle = (low + high) / 2
        if tension(molecule, contour_length, middle)[0] < force:
            low = middle
        else:
            high = middle
    return high
