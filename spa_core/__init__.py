"""Diffusion models of single-molecule pulls. Everything is in pN, nm, s and K."""

from .checks.q_test import QTest, q_test
from .curves import (
    CurveEdits,
    Tooth,
    curve_status,
    default_tooth,
    find_teeth,
    prepare_retract,
)
from .errors import InputError
from .fitting.model import Model, fit
from .fitting.noise import NOISE_SCHEMES
from .fitting.windows import max_stride, max_windows
from .readers import InputFile, MappingNeeded, MissingValue, group_files, read
from .trace import Baseline, Source, Trace
from .work.simulate import WorkSample, simulate_work

__all__ = [
    "NOISE_SCHEMES",
    "Baseline",
    "CurveEdits",
    "InputError",
    "InputFile",
    "MappingNeeded",
    "MissingValue",
    "Model",
    "QTest",
    "Source",
    "Tooth",
    "Trace",
    "WorkSample",
    "curve_status",
    "default_tooth",
    "find_teeth",
    "fit",
    "group_files",
    "max_stride",
    "max_windows",
    "prepare_retract",
    "q_test",
    "read",
    "simulate_work",
]
