"""Diffusion models of single-molecule pulls. Everything is in pN, nm, s and K."""

from .checks.diagnosis import Assessment, assess
from .checks.findings import Finding, Remedy
from .checks.pooled_residuals import PooledResiduals, pooled_residuals
from .checks.q_test import QTest, q_test
from .checks.rejection_map import MapRow, find_stripes, rejection_map
from .checks.schemes import SchemeComparison, compare_schemes
from .checks.strides import StrideScan, scan_strides
from .checks.transitions import Transition, find_transitions
from .checks.window import WindowDetail, inspect_window
from .curves import (
    NUCLEIC_ACID,
    CurveEdits,
    Linker,
    Polymer,
    Rip,
    Sweep,
    Tooth,
    curve_status,
    default_tooth,
    find_rips,
    find_teeth,
    prepare_retract,
    refit_chains,
    shared_persistence,
)
from .curves.free_parts import measure_instrument, use_instrument
from .curves.screening import (
    CurveFeatures,
    Screening,
    ScreeningRules,
    curve_features,
    propose_rules,
    screen,
)
from .display import Estimate, Units, units_for
from .energy import EnergyProfile, FreeEnergy, pmf
from .errors import InputError
from .fitting.model import Model, fit
from .fitting.noise import NOISE_SCHEMES
from .fitting.windows import max_stride, max_windows
from .folding import Folding, fit_folding, group_sweeps
from .instrument.advice import settings_advice
from .instrument.instrument import Instrument, PooledSpectrum
from .kinetics import (
    ForceHistory,
    Kinetics,
    RuptureTable,
    fit_kinetics,
    force_history,
    read_ruptures,
)
from .population import (
    NoiseBudget,
    Outlier,
    Population,
    choose_teeth,
    first_passage,
    free_energy_profile,
    read_companion,
)
from .population.friction import ExcessFriction, excess_friction
from .population.superposition import Superposition, superpose
from .readers import InputFile, MappingNeeded, MissingValue, group_files, read
from .trace import ORIGINS, Baseline, Origin, Source, SpringlessTrace, ThermalRecording, Trace
from .warm_up import warm_up
from .work.simulate import WorkSample, simulate_work

__all__ = [
    "NOISE_SCHEMES",
    "NUCLEIC_ACID",
    "ORIGINS",
    "Assessment",
    "Baseline",
    "CurveEdits",
    "CurveFeatures",
    "EnergyProfile",
    "Estimate",
    "ExcessFriction",
    "Finding",
    "Folding",
    "ForceHistory",
    "FreeEnergy",
    "InputError",
    "InputFile",
    "Instrument",
    "Kinetics",
    "Linker",
    "MapRow",
    "MappingNeeded",
    "MissingValue",
    "Model",
    "NoiseBudget",
    "Origin",
    "Outlier",
    "Polymer",
    "PooledResiduals",
    "PooledSpectrum",
    "Population",
    "QTest",
    "Remedy",
    "Rip",
    "RuptureTable",
    "SchemeComparison",
    "Screening",
    "ScreeningRules",
    "Source",
    "SpringlessTrace",
    "StrideScan",
    "Superposition",
    "Sweep",
    "ThermalRecording",
    "Tooth",
    "Trace",
    "Transition",
    "Units",
    "WindowDetail",
    "WorkSample",
    "assess",
    "choose_teeth",
    "compare_schemes",
    "curve_features",
    "curve_status",
    "default_tooth",
    "excess_friction",
    "find_rips",
    "find_stripes",
    "find_teeth",
    "find_transitions",
    "first_passage",
    "fit",
    "fit_folding",
    "fit_kinetics",
    "force_history",
    "free_energy_profile",
    "group_files",
    "group_sweeps",
    "inspect_window",
    "max_stride",
    "max_windows",
    "measure_instrument",
    "pmf",
    "pooled_residuals",
    "prepare_retract",
    "propose_rules",
    "q_test",
    "read",
    "read_companion",
    "read_ruptures",
    "refit_chains",
    "rejection_map",
    "scan_strides",
    "screen",
    "settings_advice",
    "shared_persistence",
    "simulate_work",
    "superpose",
    "units_for",
    "use_instrument",
    "warm_up",
]
