"""Free energy and friction from the work of many pulls. None of it needs a fit."""

from .crooks import Crooks, compare_directions

__all__ = ["Crooks", "compare_directions"]
