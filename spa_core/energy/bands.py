"""An estimate with its limits if it has converged, and with bounds if it has not."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..display import Estimate
from .convergence import Estimator, Evidence, bounds
from .courses import Course
from .estimators import FEWEST_FOR_ERROR
from .molecule import Molecule

# With these faults, the assumption that the bounds rest on is in doubt too.
_UNBOUNDED = ("against Crooks", "one mode")


class Band(NamedTuple):
    """In nm and pN·nm, in the order of rising position."""

    position: Floats
    energy: Floats
    low: Floats
    high: Floats
    error: Floats
    change: Estimate
    fault: str


def estimate_band(evidence: Evidence, estimator: Estimator, *, alone: bool, fault: str) -> Band:
    """The profile of the molecule `alone`, or with the spring."""
    ensemble, course = evidence.ensemble, evidence.course(estimator)
    assert course
    position, kT = ensemble.stage, ensemble.thermal_energy
    # Gaussian work has a tail of rare low values, which resampling cannot bring to light.
    one_way = estimator != "bidirectional"
    courses = [course, evidence.cumulant] if one_way else [course]
    noise = evidence.noise(estimator) * one_way * (1 if evidence.batch.forward else -1)
    if fault:
        low, high = _bounds(evidence, fault)
        change = Estimate(low=float(low[-1] * kT), high=float(high[-1] * kT))
    else:
        low, high = _limits(courses, noise)
        ends = (float(values[-1] * kT) for values in (course.value, low, high))
        change = Estimate(*ends, error=float(course.error[-1] * kT))

    if alone:
        weighted = evidence.jarzynski if one_way else evidence.bidirectional
        assert weighted
        molecule = Molecule(ensemble, weighted)
        position, courses = molecule.position, [molecule.course(own) for own in courses]
        if fault:
            low = np.full(position.size, -np.inf)
            high = molecule.raised_to(high) if np.isfinite(high).all() else -low
        else:
            low, high = _limits(courses, noise)
        seen = molecule.is_sampled
        low, high = np.where(seen, low, -np.inf), np.where(seen, high, np.inf)
        fault = fault or "unsampled" * (not seen.all())

    value = courses[0].value
    error = _refined(courses[0].error, value.size)
    error *= 1 if len(evidence.batch) >= FEWEST_FOR_ERROR else np.nan
    low[0] = high[0] = 0.0
    way = np.s_[:: 1 if position[-1] > position[0] else -1]
    value, low, high, error = (kT * column[way] for column in (value, low, high, error))
    return Band(position[way], value, low, high, error, change, fault)


def _bounds(evidence: Evidence, fault: str) -> tuple[Floats, Floats]:
    least, most = bounds(evidence.ensemble)
    low = np.full(most.size, -np.inf)
    if fault in _UNBOUNDED or least >= most[-1]:
        return low, -low
    return np.append(low[1:], least), most


def _limits(courses: list[Course], noise: float) -> tuple[Floats, Floats]:
    """Those of the first course, widened to hold the others', and on one side by `noise`."""
    size = courses[0].value.size
    sides = [own.value + _refined(side, size) for own in courses for side in own.reach]
    margin = noise * np.linspace(0, 1, size)
    return np.min(sides, axis=0) + margin.clip(max=0), np.max(sides, axis=0) + margin.clip(min=0)


def _refined(values: Floats, size: int) -> Floats:
    return np.interp(np.linspace(0, 1, size), np.linspace(0, 1, values.size), values)
