"""The planner's answer, and the numbers of a virtual instrument."""

from collections.abc import Sequence

import numpy as np

from spa_core.checks import Trial, judge_trials, relaxation_time
from spa_core.display import Unit, count, number
from spa_core.synthetic import Experiment

from .notes import Note
from .readouts import Readout


def answer(trials: Sequence[Trial]) -> Note:
    plan = judge_trials(trials)
    return Note(text=plan.message, tone="good" if plan.answer == "yes" else "warning")


def setup_readouts(experiment: Experiment, trials: Sequence[Trial]) -> list[Readout]:
    """`trials` is empty until all are in."""
    # The middle of the pull.
    relaxation = relaxation_time(experiment, 40.0)
    duration = experiment.samples / experiment.sample_rate
    force_error = judge_trials(trials).force_error if trials else np.nan
    resonance = Readout(
        "Resonance",
        Unit("kHz", 1e3).text(experiment.resonance),
        help="Of the free cantilever. Compare it with your thermal tune in liquid.",
    )
    return [
        Readout("Pull", count(experiment.samples, "sample"), f"in {Unit('s').text(duration)}"),
        Readout(
            "Relaxation time",
            Unit("µs", 1e-6).text(relaxation),
            f"{number(relaxation * experiment.sample_rate, 2)} sampling intervals",
            "How long a thermal fluctuation lasts at 40 nm. σ² needs half an interval or more.",
        ),
        *([resonance] if experiment.quality else []),
        Readout(
            "Error of the force",
            Unit("pN").text(force_error),
            help="Root mean square, along the pull and over the repeats.",
        ),
    ]
