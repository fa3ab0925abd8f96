"""Likelihood, noise schemes, splines and the fitted model."""

from .model import refit
from .noise import NoiseScheme
from .windows import MOST_STRIDE, MOST_WINDOWS

__all__ = ["MOST_STRIDE", "MOST_WINDOWS", "NoiseScheme", "refit"]
