"""Diffusion models of single-molecule pulls. Everything is in pN, nm, s and K."""

from .checks.q_test import QTest, q_test
from .errors import InputError
from .fitting.model import Model, fit
from .fitting.noise import NOISE_SCHEMES
from .fitting.windows import max_stride, max_windows
from .trace import Baseline, Source, Trace
from .work.simulate import WorkSample, simulate_work

__all__ = [
    "NOISE_SCHEMES",
    "Baseline",
    "InputError",
    "Model",
    "QTest",
    "Source",
    "Trace",
    "WorkSample",
    "fit",
    "max_stride",
    "max_windows",
    "q_test",
    "simulate_work",
]
