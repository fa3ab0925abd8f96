"""The probe and its detector, measured on recordings in which nothing is attached."""

from ..recording.bands import Bands
from .free_motion import Direction, FreeMotion, Stretch
from .instrument import PooledSpectrum

__all__ = ["Bands", "Direction", "FreeMotion", "PooledSpectrum", "Stretch"]
