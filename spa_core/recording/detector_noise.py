"""The detector's white noise as it is recorded, after any filter or averaging."""

from functools import lru_cache

import numpy as np

from ..arrays import Floats
from .candidates import CUTOFF, MEMORY, NOISE, SIZE, Candidate
from .choice import Choice
from .evidence import CandidateFit
from .innovations import FREQUENCIES, WEIGHTS
from .limits import linear_limits
from .spectrum import OWN_LEVEL, new_table, spectrum

_OWN = np.r_[NOISE, CUTOFF:MEMORY]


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
    alone = np.zeros(SIZE)
    alone[_OWN] = parameters[_OWN]
    table = _without_motion(step, dwell)
    slopes[_OWN] = spectrum(table, Candidate(candidate.detector), alone, _OWN)[1] @ WEIGHTS
    return slopes


@lru_cache(maxsize=32)
def _without_motion(step: float, dwell: float) -> Floats:
    """A table for a probe with no friction, which adds nothing to the spectrum."""
    table = new_table(FREQUENCIES, step, dwell, 1.0)
    table[OWN_LEVEL] = np.inf
    return table
