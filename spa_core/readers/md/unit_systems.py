"""The units of output that states none, when no input file tells them either."""

from collections.abc import Iterable

import numpy as np

from ...units import ANGSTROM, BOHR, ELECTRONVOLT, HARTREE, KCAL_PER_MOL, KJ_PER_MOL
from ..core.questions import MissingValue
from .springs import Spring

Units = tuple[float, float]
"""Length and energy, in nm and pN·nm."""

COLVARS_SYSTEMS = {
    "gromacs": (1.0, KJ_PER_MOL),
    "real": (ANGSTROM, KCAL_PER_MOL),
    "metal": (ANGSTROM, ELECTRONVOLT),
    "electron": (BOHR, HARTREE),
}
_PLUMED_SYSTEMS = (*COLVARS_SYSTEMS.values(), (ANGSTROM, KJ_PER_MOL), (1.0, KCAL_PER_MOL))
# The spring's thermal energy k·var is at most kT, which in kcal/mol stays below this up to 400 K.
_MOST_IN_KCAL = 0.8
# A steered distance hardly wobbles by more than 0.1 nm, and hardly by less than 0.1 Å.
_MOST_IN_NM = 0.1


def units_from_stiffness(
    spring: Spring, given: float | None, among: Iterable[Units]
) -> Units | None:
    """No two systems are near each other in stiffness, so the user's value settles it."""
    for length, energy in among:
        if given and np.any(abs(spring.stiffnesses * energy / length**2 / given - 1) < 0.01):
            return length, energy
    return None


def plumed_units(file: str, spring: Spring, given: float | None) -> Units:
    """PLUMED's defaults count only where the spring's thermal motion bears them out."""
    default = COLVARS_SYSTEMS["gromacs"]
    if units := units_from_stiffness(spring, given, _PLUMED_SYSTEMS):
        return units
    stiffness, variance = spring.stiffnesses.max(), _thermal_variance(spring)
    if spring.stiffness is None or (
        stiffness * variance > _MOST_IN_KCAL and variance < _MOST_IN_NM**2
    ):
        return default
    raise MissingValue(
        f"{file}: it does not state its units, and its fluctuations do not confirm PLUMED's "
        f"defaults. Its spring constant of {stiffness:.6g} is {stiffness * KJ_PER_MOL:.5g} pN/nm "
        f"in nm and kJ/mol, and {stiffness * KCAL_PER_MOL / ANGSTROM**2:.5g} in Å and kcal/mol. "
        "The PLUMED input would settle this, and so does the true value.",
        ("spring_constant",),
    )


def _thermal_variance(spring: Spring) -> float:
    """The median over parts of the pull leaves out its slow rise and any ruptures."""
    stretch = spring.stage - spring.extension
    parts = np.array_split(stretch, int(np.clip(stretch.size // 50, 1, 20)))
    return float(np.median([part.var() for part in parts]))
