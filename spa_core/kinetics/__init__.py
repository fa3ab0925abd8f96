"""Rates of unfolding and unbinding, from the forces at which molecules gave way."""

from .fit import CALIBRATION_ERROR, EXPERIMENTS, MODELS, check_options, fit_kinetics
from .history import ForceHistory, Wait, force_history
from .result import Kinetics
from .speeds import MeasuredRates, SpeedGroup
from .table import RuptureTable, holds_ruptures, read_ruptures

__all__ = [
    "CALIBRATION_ERROR",
    "EXPERIMENTS",
    "MODELS",
    "ForceHistory",
    "Kinetics",
    "MeasuredRates",
    "RuptureTable",
    "SpeedGroup",
    "Wait",
    "check_options",
    "fit_kinetics",
    "force_history",
    "holds_ruptures",
    "read_ruptures",
]
