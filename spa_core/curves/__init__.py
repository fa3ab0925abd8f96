"""Preparing AFM curves: the stage, the zero of force, the contact and the teeth."""

from .chain import WormLikeChain, fit_chain
from .edits import CurveEdits, overlap
from .free_parts import (
    alike_in_stiffness,
    matching_instrument,
    motion_of,
    pooled_instrument,
    with_instrument,
)
from .retract import prepare_retract, removed_zero
from .screening import EXPERIMENTS, Step, Verdict
from .stage import denoise_stage
from .status import CurveStatus, curve_status
from .teeth import Tooth, default_tooth, find_teeth

__all__ = [
    "EXPERIMENTS",
    "CurveEdits",
    "CurveStatus",
    "Step",
    "Tooth",
    "Verdict",
    "WormLikeChain",
    "alike_in_stiffness",
    "curve_status",
    "default_tooth",
    "denoise_stage",
    "find_teeth",
    "fit_chain",
    "matching_instrument",
    "motion_of",
    "overlap",
    "pooled_instrument",
    "prepare_retract",
    "removed_zero",
    "with_instrument",
]
