"""Preparing AFM curves: the stage, the zero of force, the contact and the teeth."""

from .chain import Chain, fit_chain
from .edits import CurveEdits, overlap
from .free_parts import (
    alike_in_stiffness,
    matching_instrument,
    motion_of,
    pooled_instrument,
    with_instrument,
)
from .polymer import CHAIN_MODELS, MOST_LINKERS, Linker, Polymer
from .retract import prepare_retract, removed_zero
from .screening import EXPERIMENTS, Step, Verdict
from .shared_length import shared_persistence
from .stage import denoise_stage
from .status import CurveStatus, curve_status
from .teeth import Tooth, default_tooth, find_teeth, refit_chains, usual_polymer
from .tweezers import NUCLEIC_ACID, Dwell, Rip, Sweep, find_rips

__all__ = [
    "CHAIN_MODELS",
    "EXPERIMENTS",
    "MOST_LINKERS",
    "NUCLEIC_ACID",
    "Chain",
    "CurveEdits",
    "CurveStatus",
    "Dwell",
    "Linker",
    "Polymer",
    "Rip",
    "Step",
    "Sweep",
    "Tooth",
    "Verdict",
    "alike_in_stiffness",
    "curve_status",
    "default_tooth",
    "denoise_stage",
    "find_rips",
    "find_teeth",
    "fit_chain",
    "matching_instrument",
    "motion_of",
    "overlap",
    "pooled_instrument",
    "prepare_retract",
    "refit_chains",
    "removed_zero",
    "shared_persistence",
    "usual_polymer",
    "with_instrument",
]
