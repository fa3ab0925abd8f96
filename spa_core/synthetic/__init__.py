"""Simulated recordings with known truth. Nothing here is shared with the estimator."""

from .apparatus import Apparatus
from .bonds import Bond
from .disturbances import SecondMode, Vibration
from .experiment import CASES, Experiment, Hump, Jump
from .filters import LowPass
from .recorder import NoiseStep
from .sawtooth import PICOFORCE, Sawtooth, SawtoothRecording

__all__ = [
    "CASES",
    "PICOFORCE",
    "Apparatus",
    "Bond",
    "Experiment",
    "Hump",
    "Jump",
    "LowPass",
    "NoiseStep",
    "Sawtooth",
    "SawtoothRecording",
    "SecondMode",
    "Vibration",
]
