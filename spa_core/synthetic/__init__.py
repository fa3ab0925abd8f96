"""Simulated recordings with known truth. Nothing here is shared with the estimator."""

from .apparatus import Apparatus
from .bonds import Bond
from .disturbances import SecondMode, Vibration
from .experiment import CASES, Experiment, Hump, Jump
from .filters import LowPass
from .hairpin import Hairpin
from .mixed_day import SINGLE_RUPTURES, MixedDay
from .recorder import NoiseStep
from .sawtooth import PICOFORCE, Sawtooth, SawtoothRecording
from .tweezers import Tweezers, TweezersRecording

__all__ = [
    "CASES",
    "PICOFORCE",
    "SINGLE_RUPTURES",
    "Apparatus",
    "Bond",
    "Experiment",
    "Hairpin",
    "Hump",
    "Jump",
    "LowPass",
    "MixedDay",
    "NoiseStep",
    "Sawtooth",
    "SawtoothRecording",
    "SecondMode",
    "Tweezers",
    "TweezersRecording",
    "Vibration",
]
