"""What cycles of stretching and relaxing one molecule tell: its free energy and its rates."""

from .energy import PERSISTENCE_FACTOR, FoldingEnergy
from .fit import Folding, fit_folding
from .molecules import group_sweeps
from .rates import FEWEST_EVENTS, Balance, RateLine

__all__ = [
    "FEWEST_EVENTS",
    "PERSISTENCE_FACTOR",
    "Balance",
    "Folding",
    "FoldingEnergy",
    "RateLine",
    "fit_folding",
    "group_sweeps",
]
