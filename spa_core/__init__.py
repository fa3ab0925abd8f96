"""Diffusion models of single-molecule pulls. Everything is in pN, nm, s and K."""

from .errors import InputError
from .trace import Baseline, Source, Trace

__all__ = [
    "Baseline",
    "InputError",
    "Source",
    "Trace",
]
