"""What cycles of stretching and relaxing one molecule tell: its free energy and its rates."""

from .energy import PERSISTENCE_FACTOR, FoldingEnergy
from .fit import Folding, fit_folding
from .molecules import group_sweeps
from .rates import Balance, RateLine

__all__ = [
    "PERSISTENCE_FACTOR",
    "Balance",
    "Folding",
    "FoldingEnergy",
    "RateLine",
    "fit_folding",
    "group_sweeps",
]
