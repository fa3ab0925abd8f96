"""Limits that cover every candidate which the data cannot rule out.

On σ² they are the envelope of the candidates' profile likelihoods, each charged for its
parameters (Dauncey and others, Journal of Instrumentation 10, P04015, 2015).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..thresholds import (
    CALIBRATION_TOLERANCE,
    FASTEST_RESOLVED_RATE,
    PARAMETER_COST,
    RICHER_MODEL_GAIN,
    SHARPEST_RESONANCE,
    WIDEST_LIMITS,
)
from ..units import Z_95
from .candidates import AMPLITUDE, FREE, MASS, NOISE, SHAPE, SIZE, WAKE, Candidate
from .choice import Choice
from .evidence import PLATEAU_COSINES, CandidateFit, Evidence
from .spectrum import DWELL, POWER
from .whittle import HIGHEST, LOWEST

_MOST_STEPS = 6
# Under this standard error the likelihood is quadratic in ln σ².
_QUADRATIC = 0.06
_FIRST_STEP = 0.6
_QUALITIES = np.array([0.5, 0.8, 1.2])


Cause = Literal["calibration", "fast", "slow", "smoothed", "sharp", "short"]


@dataclass(frozen=True)
class Level:
    """ln σ² and its 95% limits, either of which may be infinite."""

    value: float
    low: float
    high: float
    cause: Cause | None
    """Why it has no value, if it has none."""

    @property
    def resolved(self) -> bool:
        return self.cause is None

    def shifted(self, by: float) -> "Level":
        return Level(self.value + by, self.low + by, self.high + by, self.cause)

    def widened(self, reach: float) -> "Level":
        """By an independent error, whose own 95% limits lie this far away."""
        low = self.value - math.hypot(self.value - self.low, reach)
        high = self.value + math.hypot(self.high - self.value, reach)
        too_wide = not self.cause and high - low >= math.log(WIDEST_LIMITS)
        return Level(self.value, low, high, "short" if too_wide else self.cause)


def diffusion_level(choice: Choice, index: int, *, probe_seen: bool = False) -> Level:
    """`probe_seen` says that the free probe has already been told from the detector's noise."""
    parameters = choice.best.parameters
    value, amplitude = float(parameters[index]), float(parameters[AMPLITUDE])
    low, high = level_limits(choice, index)
    rate = np.exp(value) * choice.evidence.rate_units[index]
    alone = index == choice.evidence.levels[0] and choice.best.candidate.detector == "plain"
    too_fast = alone and rate > FASTEST_RESOLVED_RATE
    if np.isfinite(high) and (too_fast or (not probe_seen and _could_be_noise(choice))):
        high = np.inf
    if np.isinf(high) and choice.evidence.noiseless:
        # A simulation's aliased vibrations can hide its memory, but they only add to the plateau.
        low = min(low, choice.evidence.plateau_level - Z_95 * np.sqrt(2 / PLATEAU_COSINES))
    if index != FREE and choice.evidence.holds_probe:
        # A molecule takes no friction away. If it seems to, the fit has taken motion for noise.
        margin = Z_95 * math.sqrt(choice.best.covariance[FREE, FREE])
        low = float(parameters[FREE] - margin) if low > parameters[FREE] + margin else low
    # If thermal motion breaks equipartition because k is wrong, σ² is off by the square.
    low, high = low + min(2 * amplitude, 0), high + max(2 * amplitude, 0)
    cause: Cause | None
    if _quality(parameters, index) > SHARPEST_RESONANCE:
        low, high, cause = -np.inf, np.inf, "sharp"
    elif abs(amplitude) > np.log(CALIBRATION_TOLERANCE):
        cause = "smoothed" if choice.smoothed else "calibration"
    elif high - low < np.log(WIDEST_LIMITS):
        cause = None
    elif np.isinf(low) and np.isfinite(high):
        cause = "slow"
    else:
        cause = "smoothed" if choice.smoothed else "fast" if rate > 1 or np.isinf(high) else "short"
    return Level(value, low, high, cause)


def _quality(parameters: Floats, index: int) -> float:
    inertia = np.sqrt(parameters[MASS])
    wake = parameters[WAKE] / np.sqrt(2 * np.pi * inertia + 1e-300)
    return float(inertia * np.exp(parameters[index] + parameters[AMPLITUDE]) / (1 + wake))


def _could_be_noise(choice: Choice) -> bool:
    """Whether a probe too fast to show at all, and the detector's noise alone, fit as well."""
    evidence, best = choice.evidence, choice.best
    terms = tuple(term for term in best.candidate.terms if term in ("flicker", "line"))
    start = best.parameters.copy()
    start[:SHAPE], start[SHAPE:NOISE] = 30.0, 0.0
    power = np.sort(evidence.table[POWER] * evidence.table[DWELL])
    start[NOISE] = power[power.size // 2]
    noise = evidence.fit(Candidate("averaged", terms), start, evidence.levels, any_noise=True)
    # A filter is read into chance correlation more easily than the paper's model is.
    margin = Z_95**2 if best.candidate.is_papers else RICHER_MODEL_GAIN
    return noise.cost + PARAMETER_COST < choice.least_cost + margin


def level_limits(choice: Choice, index: int) -> tuple[float, float]:
    """95% limits on the ln σ² that is parameter `index`; infinite where the data set none."""
    limits = [choice.best.parameters[index]] * 2
    for trial, allowance in choice.standing.items():
        covariance = trial.covariance[index]
        reach = 2 * np.sqrt(allowance * covariance[index])
        for end, side in enumerate((-1, 1)):
            # Even at twice the distance that its curvature gives, a rival may add nothing.
            if side * (limits[end] - trial.parameters[index]) < max(reach, 1e-9):
                found = _profile_limit(choice.evidence, trial, covariance, index, side, allowance)
                limits[end] = side * np.maximum(side * limits[end], side * found)
    return float(limits[0]), float(limits[1])


def _profile_limit(
    evidence: Evidence,
    trial: CandidateFit,
    covariance: Floats,
    index: int,
    side: int,
    allowance: float,
) -> float:
    """`covariance` is that of each parameter with the one that is held."""
    centre, variance = float(trial.parameters[index]), float(covariance[index])
    if variance < _QUADRATIC**2:
        return centre + side * np.sqrt(allowance * variance)
    edge = evidence.known(trial.candidate, trial.parameters)[HIGHEST if side > 0 else LOWEST, index]
    room, distance = float(abs(edge - centre)), min(float(allowance * variance) ** 0.5, _FIRST_STEP)
    along, shapes = covariance / variance, trial.candidate.line_shapes
    along[shapes] = 0.0
    inside, last = (0.0, 0.0), trial.parameters
    # Another friction may suit another kind of probe, which no small step would reach.
    probes = _QUALITIES.size * ("mass" in trial.candidate.terms and index < SHAPE)
    for _ in range(_MOST_STEPS):
        distance = min(distance, room)
        starts = np.array([last, trial.parameters + side * distance * along, *[last] * probes])
        starts[:, index] = centre + side * distance
        starts[2:, MASS] = (_QUALITIES[:probes] * np.exp(-starts[0, index])) ** 2
        held = evidence.fit(trial.candidate, starts, [index, *shapes])
        # The root of the rise in deviance is nearly linear in the distance.
        rise = (max(held.deviance - trial.deviance, 0) / allowance) ** 0.5
        if rise < 1 and distance == room:
            break
        aim = inside[0] + (distance - inside[0]) * (1 - inside[1]) / max(rise - inside[1], 1e-9)
        if abs(rise - 1) < 0.15 or (rise > 1 and inside[0] > 0):
            return centre + side * min(aim, 1.3 * distance)
        if rise < 1:
            inside, last = (distance, rise), held.parameters
        distance = min(float(aim), 3 * distance)
    else:
        return centre + side * distance
    return side * np.inf


def derived_limits(choice: Choice, quantity: Callable[[CandidateFit, Floats], float]) -> Floats:
    """A smooth function of a candidate's parameters: its value, then its two 95% limits."""

    def with_slopes(trial: CandidateFit) -> tuple[float, Floats]:
        value, slopes = quantity(trial, trial.parameters), np.zeros(SIZE)
        for index in trial.free:
            moved, step = trial.parameters.copy(), 1e-3 / np.sqrt(trial.curvature(index))
            moved[index] += step
            slopes[index] = (quantity(trial, moved) - value) / step
        return value, slopes

    return linear_limits(choice, with_slopes)


def linear_limits(
    choice: Choice, quantity: Callable[[CandidateFit], tuple[float, Floats]]
) -> Floats:
    """The same, for a function that gives its own derivatives by the parameters."""
    ends = []
    for trial, allowance in choice.standing.items():
        value, slopes = quantity(trial)
        margin = np.sqrt(allowance * np.abs(slopes @ trial.covariance @ slopes))
        ends.append((value, value - margin, value + margin))
    values = np.array(ends)
    return np.array([values[0, 0], values[:, 1].min(), values[:, 2].max()])
