"""Preparing AFM curves: the stage, the zero of force, the contact and the teeth."""

from .chain import WormLikeChain, fit_chain
from .edits import CurveEdits
from .retract import prepare_retract, removed_zero
from .stage import denoise_stage
from .status import CurveStatus, curve_status
from .teeth import Tooth, default_tooth, find_teeth

__all__ = [
    "CurveEdits",
    "CurveStatus",
    "Tooth",
    "WormLikeChain",
    "curve_status",
    "default_tooth",
    "denoise_stage",
    "find_teeth",
    "fit_chain",
    "prepare_retract",
    "removed_zero",
]
