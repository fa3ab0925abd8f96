"""Deciding which curves of a day count: features, rules, their proposal and the verdicts."""

from .day import Screening, Step, propose_rules, screen
from .features import CurveFeatures, Peak, curve_features
from .rules import EXPERIMENTS, Experiment, ScreeningRules
from .verdict import Verdict

__all__ = [
    "EXPERIMENTS",
    "CurveFeatures",
    "Experiment",
    "Peak",
    "Screening",
    "ScreeningRules",
    "Step",
    "Verdict",
    "curve_features",
    "propose_rules",
    "screen",
]
