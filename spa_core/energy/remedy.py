"""How many pulls, or what speed, would let a profile converge."""

import numpy as np
import scipy

from .convergence import LARGEST_ERROR, Estimator, Evidence
from .estimators import FEWEST_FOR_ERROR
from .exponential_bias import MOST_PULLS_NEEDED
from .friction import dissipated_work

# N pulls one way cope with a dissipation of about this many kT times ln N, with room to spare.
_DISSIPATION_PER_LOG = 0.7
# Two directions overlap if about this many pulls of each pass the free energy.
_CROSSING_PULLS = 2


def pulls_needed(evidence: Evidence, estimator: Estimator) -> float:
    """In each direction that is used, at the same speed. Infinite if no number would do."""
    course = evidence.course(estimator)
    assert course
    precise = len(evidence.batch) * (course.error.max() / LARGEST_ERROR) ** 2
    if estimator == "bidirectional":
        passing = scipy.special.ndtr(-np.sqrt(_dissipation(evidence) / 2))
        sampled = _CROSSING_PULLS / max(passing, 1e-300)
    else:
        sampled = evidence.straying.pulls_needed()
    needed = np.ceil(max(precise, sampled, FEWEST_FOR_ERROR))
    return float(needed) if needed < MOST_PULLS_NEEDED else np.inf


def speed_needed(evidence: Evidence, estimator: Estimator) -> float:
    """For as many pulls as there are, if the dissipation falls in step with the speed."""
    bearable = _DISSIPATION_PER_LOG * np.log(max(len(evidence.batch), FEWEST_FOR_ERROR))
    bearable *= 2 if estimator == "bidirectional" else 1
    return float(evidence.batch.speed * bearable / max(_dissipation(evidence), bearable))


def _dissipation(evidence: Evidence) -> float:
    if evidence.two_way:
        return max(float(dissipated_work(evidence)[0][-1]), 0.0)
    return evidence.dissipation
