"""A simulated pull's truth, to draw behind its fit, and the planner's repeats."""

from collections.abc import Sequence

import numpy as np

import spa_core as spa
from spa_core.checks import Trial, judge_trials, relaxation_time
from spa_core.synthetic import Experiment

from ..project.units import Unit, count, number
from .notes import Note
from .readouts import Readout
from .tables import Drawing, span

# Enough to trace a hump that is a tenth of a nanometre wide.
_TRUTH_POINTS = 1200


def truth(experiment: Experiment, model: spa.Model) -> Drawing:
    """In pN, nm and s."""
    x = np.linspace(*model.extension_range, _TRUTH_POINTS)
    table = {
        "extension": x,
        "force": experiment.force(x),
        "gradient": experiment.gradient(x),
        "diffusion": experiment.diffusion_at(x),
    }
    limits = {
        "true_force": span(table["force"]),
        # A hump's flanks are so steep that they would flatten everything else.
        "true_gradient": span(np.percentile(table["gradient"], [3, 97])),
        "true_diffusion": span(0, 1.3 * table["diffusion"]),
    }
    return Drawing(tables={"truth": table}, limits=limits)


def repeats(trials: Sequence[Trial], total: int) -> Drawing:
    ratio, low, high = (
        np.array([getattr(trial, name) for trial in trials]) for name in ("ratio", "low", "high")
    )
    resolved = np.isfinite(ratio)
    table = {
        "repeat": np.arange(1.0, len(trials) + 1),
        "ratio": ratio,
        "low": np.where(resolved, low, np.nan),
        "high": np.where(resolved, high, np.nan),
        "bound": np.where(resolved, np.nan, low),
    }
    top = min(span(1.3, table["high"], low)[1], 1.5 * span(1, ratio, low)[1])
    return Drawing(
        tables={"trials": table, "exact": {"ratio": np.ones(1)}},
        limits={"repeat": (0.0, total + 0.5), "ratio": (0.0, top)},
    )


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
