"""Simulated recordings with known truth. Nothing here is shared with the estimator."""

from .experiment import CASES, Experiment, Hump, Jump, NoiseStep
from .recorder import LowPass
from .sawtooth import Sawtooth, SawtoothRecording

__all__ = [
    "CASES",
    "Experiment",
    "Hump",
    "Jump",
    "LowPass",
    "NoiseStep",
    "Sawtooth",
    "SawtoothRecording",
]
