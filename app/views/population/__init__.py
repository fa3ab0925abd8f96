"""The Population tab."""

from .view import PopulationView

__all__ = ["PopulationView"]
