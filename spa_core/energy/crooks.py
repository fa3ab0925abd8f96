"""Forward against reverse work: whether the two overlap, and obey Crooks's theorem."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..display import Estimate
from .estimators import FEWEST_FOR_ERROR, bennett, reduced, upper_bound, widening

# The p-value below which the work is taken to break the theorem.
_LEVEL = 0.002


@dataclass(frozen=True, kw_only=True, eq=False)
class Crooks:
    """The work of one protocol and of its mirror image, in pN·nm."""

    work: Floats = field(repr=False)
    reverse_work: Floats = field(repr=False)
    thermal_energy: float
    change: Estimate
    """The result to quote: Bennett's estimate with its 95% limits, or only bounds."""
    bennett: Estimate
    """The same estimate whether it holds or not."""
    overlap: bool
    """Whether forward and negated reverse work values interleave."""
    p_value: float
    """Small if the ratio of the two densities does not grow as exp(W/kT)."""
    fault: str
    """Why `change` is no value: "too few pulls", "no overlap" or "against Crooks"; else empty."""


def compare_directions(work: ArrayLike, reverse_work: ArrayLike, thermal_energy: float) -> Crooks:
    """Each direction must start in equilibrium where the other ends, and run at the same speed."""
    kT = thermal_energy
    forward, reverse = reduced(work, kT, 1), reduced(reverse_work, kT, 1)
    estimate, fewest = bennett(forward * kT, reverse * kT, kT), min(forward.size, reverse.size)
    overlap = bool(forward.min() < -reverse.min())
    p_value = _crooks_test(forward, -reverse, estimate.value / kT) if overlap else np.nan
    faults = {
        "too few pulls": fewest < FEWEST_FOR_ERROR,
        "no overlap": not overlap,
        "against Crooks": p_value < _LEVEL,
    }
    fault = next((name for name, applies in faults.items() if applies), "")
    low, high = -float(upper_bound(reverse)) * kT, float(upper_bound(forward)) * kT
    if not fault:
        reach = widening(forward.size + reverse.size) * estimate.error
        change = replace(estimate, low=estimate.value - reach, high=estimate.value + reach)
    elif p_value < _LEVEL or low >= high:
        # The bounds rest on the same assumptions as the theorem.
        change = Estimate()
    else:
        change = Estimate(low=low, high=high)
    return Crooks(
        work=forward * kT,
        reverse_work=reverse * kT,
        thermal_energy=kT,
        change=change,
        bennett=estimate,
        overlap=overlap,
        p_value=p_value,
        fault=fault,
    )


def _crooks_test(forward: Floats, back: Floats, change: float) -> float:
    """The log odds that a value came from a forward pull rise with it at a slope of 1.

    This is the likelihood-ratio test of that slope (Shirts, 2013).
    """
    work = np.concatenate([forward, back]) - change
    sign = np.concatenate([np.ones(forward.size), -np.ones(back.size)])
    design = sign[:, None] * np.column_stack([np.ones(work.size), work])

    def deviance(line: Floats) -> tuple[float, Floats]:
        odds = design @ line
        return 2 * np.logaddexp(0, -odds).sum(), -2 * scipy.special.expit(-odds) @ design

    stated = np.array([np.log(forward.size / back.size), 1.0])
    gain = deviance(stated)[0] - scipy.optimize.minimize(deviance, stated, jac=True).fun
    return float(scipy.special.chdtrc(1, max(gain, 0.0)))
