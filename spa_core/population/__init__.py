"""Many pulls together: their work, its noise budget, rare events and free energies."""

from ..display import Estimate
from ..protocol import find_protocols
from .alignment import require_repeats
from .budget import NoiseBudget
from .companion import Companion, read_companion
from .density import DENSITY_METHODS
from .landscape import FirstPassage, Profile, first_passage, free_energy_profile
from .outliers import Outlier
from .overlay import QUANTITIES, Difference, PopulationQ, Quantity
from .population import Population
from .shares import FEWEST_PULLS, SOURCES
from .teeth import choose_teeth

__all__ = [
    "DENSITY_METHODS",
    "FEWEST_PULLS",
    "QUANTITIES",
    "SOURCES",
    "Companion",
    "Difference",
    "Estimate",
    "FirstPassage",
    "NoiseBudget",
    "Outlier",
    "Population",
    "PopulationQ",
    "Profile",
    "Quantity",
    "choose_teeth",
    "find_protocols",
    "first_passage",
    "free_energy_profile",
    "read_companion",
    "require_repeats",
]
