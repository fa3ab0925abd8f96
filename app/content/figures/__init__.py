"""Every figure, as plain data. Importing a module here adds its figures to their album."""

from . import (
    budget,
    curve,
    instrument,
    model,
    overlays,
    pooled_work,
    settings,
    superposition,
    window,
    work,
)
from .albums import FIT, INSTRUMENT, POPULATION
from .energy import ENERGY
from .folding import FOLDING
from .kinetics import KINETICS
from .simulation import SIMULATION

__all__ = [
    "ENERGY",
    "FIT",
    "FOLDING",
    "INSTRUMENT",
    "KINETICS",
    "POPULATION",
    "SIMULATION",
    "budget",
    "curve",
    "instrument",
    "model",
    "overlays",
    "pooled_work",
    "settings",
    "superposition",
    "window",
    "work",
]
