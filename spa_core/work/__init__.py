"""Work simulated from fitted models, and what follows from it."""

from .simulate import MOST_PATHS

__all__ = ["MOST_PATHS"]
