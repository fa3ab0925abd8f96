"""Where the search for each candidate's parameters may begin."""

from functools import cache
from itertools import product
from math import exp, log

import numpy as np

from ..arrays import Floats
from .candidates import (
    AMPLITUDE,
    CUTOFF,
    FILTER,
    FILTER_SHAPES,
    FREE,
    LEVEL,
    LINE,
    MASS,
    MEMORY,
    NOISE,
    PROMPT,
    SHAPE,
    SIZE,
    WAKE,
    Candidate,
    Term,
)
from .evidence import CandidateFit, Evidence
from .spectrum import COUNT, FREQUENCY, POWER, SPAN, STEP

_SAME_LEVEL = 0.3
_USUAL_PROMPT = 0.15
# Twice the sd that is expected of a contrast of ln σ² along a pull.
_USUAL_SHAPE = 1.0


def first_starts(evidence: Evidence) -> Floats:
    """For the paper's model."""
    level, floor = evidence.plateau_level, evidence.table[POWER, -1]
    starts = np.zeros((6, SIZE))
    starts[:, :SHAPE] = level + np.array([-3.0, -1.5, 0, 0, 1, 3])[:, None]
    starts[:, NOISE] = floor * np.array([0.8, 0.7, 0.1, 0.6, 0.3, 0.01])
    return starts


@cache
def _grid(candidate: Candidate) -> Floats:
    """Rows of Q², and ln of the cutoff as a share of the highest frequency."""
    qualities = (0.1, 0.4, 0.9, 1.8) if "mass" in candidate.terms else (0.0,)
    cutoffs = (0.15, 0.35, 0.8, 1.6) if candidate.low_pass else (2.0,)
    return np.array(list(product(np.square(qualities), np.log(cutoffs))))


def starts_for(candidate: Candidate, evidence: Evidence, simpler: CandidateFit) -> Floats:
    """A coarse grid over the mass and the filter, at the σ² of `simpler` and of the plateau."""
    grid, own = _grid(candidate), float(simpler.parameters[evidence.levels[0]])
    apart = abs(evidence.plateau_level - own) >= _SAME_LEVEL
    starts = np.empty((1 + apart, len(grid), SIZE))
    starts[:] = simpler.parameters
    starts[..., CUTOFF] = grid[:, 1] + log(evidence.fastest)
    starts[..., FILTER:PROMPT] = FILTER_SHAPES.get(candidate.detector, 0.0)
    starts[..., PROMPT] = _USUAL_PROMPT * (candidate.detector == "diode")
    for rows, level in zip(starts, (own, evidence.plateau_level), strict=False):
        friction = exp(-level)
        rows[:, :SHAPE], rows[:, MASS] = level, grid[:, 0] * friction**2
        rows[:, NOISE] = max(simpler.parameters[NOISE], 0.01 * friction * candidate.low_pass)
    if max(map(abs, simpler.parameters[SHAPE:MASS].tolist())) > _USUAL_SHAPE:
        # A model that misses the spectrum can run off, and take a whole pull's motion for noise.
        starts[..., SHAPE:MASS], starts[..., NOISE] = 0.0, 0.01 * simpler.parameters[NOISE]
    return starts.reshape(-1, SIZE)


def starts_from_probe(trial: CandidateFit) -> Floats:
    """For a pull that has the free probe's friction."""
    starts = trial.parameters[None].repeat(1 + (trial.candidate.detector == "diode"), axis=0)
    starts[:, LEVEL] = starts[:, FREE]
    # A free bead hardly tells a photodiode's prompt share from noise, but a tethered one does.
    starts[1:, NOISE], starts[1:, PROMPT] = 0.0, _USUAL_PROMPT
    return starts


def starts_with(term: Term, evidence: Evidence, trial: CandidateFit, best: CandidateFit) -> Floats:
    """`trial` with one more term. A new line goes where `best` falls furthest short."""
    starts = trial.parameters[None].repeat(3, axis=0)
    if term == "amplitude":
        starts[:, AMPLITUDE] = 0.0, -0.7, 0.7
        starts[1:, :SHAPE] -= starts[1:, [AMPLITUDE]]
    elif term == "unsteady":
        starts[1:, NOISE] = evidence.table[POWER, -1] * np.array([0.1, 0.5])
    elif term == "wake":
        # At the resonance it adds this share of the friction.
        share = np.array([0.0, 1.0, 3.0])
        starts[:, WAKE] = share * (4 * np.pi**2 * (trial.parameters[MASS] + 1e-3)) ** 0.25
        starts[:, :SHAPE] += np.log1p(share)[:, None]
    elif term == "memory":
        first = MEMORY + 2 * trial.candidate.terms.count("memory")
        times = np.geomspace(0.5, 1 / (6 * np.pi * evidence.slowest), 5)
        weight, time = np.array(list(product((0.3, 3.0), times))).T
        starts = np.tile(trial.parameters, (time.size, 1))
        starts[:, first], starts[:, first + 1] = np.log(weight), np.log(time)
        starts[:, :SHAPE] -= np.log1p(weight)[:, None] / 2
    else:
        table, expected = evidence.table, evidence.expected(best)
        excess = np.bincount(evidence.place, table[COUNT] * (table[POWER] / expected - 1))
        peak = excess / np.sqrt(np.bincount(evidence.place, table[COUNT]) + 1e-9)
        band = int(np.argmax(evidence.place == peak.argmax()))
        first, step = LINE + 3 * trial.candidate.terms.count("line"), table[STEP, band]
        widths = table[SPAN, band] * np.array([0.1, 0.5, 1.5])
        starts[:, first], starts[:, first + 1] = (
            table[FREQUENCY, band] / step,
            np.log(widths / step),
        )
        height = max(table[POWER, band] - expected[band], 0.1 * expected[band])
        starts[:, first + 2] = 2 * height * (table[SPAN, band] + 2 * widths)
    return starts
