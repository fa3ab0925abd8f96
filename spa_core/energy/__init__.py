"""Free energy and friction from the work of many pulls. None of it needs a fit."""

from .convergence import GAUSSIAN_LEVEL
from .crooks import Crooks, compare_directions
from .difference import FreeEnergy
from .estimators import FEWEST_FOR_ERROR, bennett, jarzynski, second_cumulant
from .friction import Friction
from .profile import METHODS, MOST_PULLS, EnergyProfile, pmf
from .trends import AtSpeed, ByPulls

__all__ = [
    "FEWEST_FOR_ERROR",
    "GAUSSIAN_LEVEL",
    "METHODS",
    "MOST_PULLS",
    "AtSpeed",
    "ByPulls",
    "Crooks",
    "EnergyProfile",
    "FreeEnergy",
    "Friction",
    "bennett",
    "compare_directions",
    "jarzynski",
    "pmf",
    "second_cumulant",
]
