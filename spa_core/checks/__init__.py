"""Whether a fit can be believed. The names that most programs need are also in `spa_core`."""

from .planner import Setup, Trial, judge_trials, relaxation_time, run_trials
from .q_test import MOST_LAG
from .rejection_map import STRIPE_LEVEL, map_counts
from .window import Spectrum

__all__ = [
    "MOST_LAG",
    "STRIPE_LEVEL",
    "Setup",
    "Spectrum",
    "Trial",
    "judge_trials",
    "map_counts",
    "relaxation_time",
    "run_trials",
]
