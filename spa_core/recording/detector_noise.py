"""The detector's white noise as it is recorded, after any filter or averaging."""

from functools import lru_cache

import numpy as np

from ..arrays import Floats
from .candidates import CUTOFF, MEMORY, NOISE, SIZE, Candidate
from .choice import Choice
from .evidence import CandidateFit
from .innovations import FREQUENCIES, WEIGHTS
from .limits import linear_limits
from .spectrum import OWN_LEVEL, new_table, nodes_for, spectrum


def passed_noise(candidate: Candidate, parameters: Floats, step: float, dwell: float) -> float:
    """The recorded variance of the white noise, over its parameter."""
    return float(_slopes(candidate, parameters, step, dwell)[NOISE])


def noise_limits(choice: Choice, step: float, dwell: float) -> Floats:
    """The recorded variance, then its two 95% limits.

    More noise behind a narrower filter gives much the same recording, so the recorded variance is
    known far better than either.
    """

    def recorded(trial: CandidateFit) -> tuple[float, Floats]:
        slopes = _slopes(trial.candidate, trial.parameters, step, dwell)
        return trial.parameters[NOISE] * slopes[NOISE], slopes

    return linear_limits(choice, recorded)


def _slopes(candidate: Candidate, parameters: Floats, step: float, dwell: float) -> Floats:
    """The derivatives of the recorded variance by each parameter."""
    slopes = np.zeros(SIZE)
    if not candidate.low_pass:
        slopes[NOISE] = 1 / dwell if candidate.detector == "averaged" else 1.0
        return slopes
    detector, own = Candidate(candidate.detector), np.r_[NOISE, CUTOFF:MEMORY]
    alone = np.zeros(SIZE)
    alone[own] = parameters[own]
    table, nodes = _without_motion(detector, step, dwell)
    slopes[own] = spectrum(table, detector, alone, nodes)[1][own] @ WEIGHTS
    return slopes


@lru_cache(maxsize=32)
def _without_motion(detector: Candidate, step: float, dwell: float) -> tuple[Floats, Floats]:
    """A table and its nodes for a probe with no friction, which adds nothing to the spectrum."""
    table = new_table(FREQUENCIES, step, dwell, 1.0)
    table[OWN_LEVEL] = np.inf
    return table, nodes_for(table, detector)
