"""σ² with its limits: where the data give it a value, and where only a bound."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..arrays import Floats
from ..display import Quantity, Statement, Units
from ..recording.candidates import AMPLITUDE
from ..units import Z_95
from .solution import Solution
from .spline import GRID, pointwise_variance

# The κΔt at which a recording resolves σ² with ease.
_COMFORTABLE_RATE = 0.7
_EVEN_WEIGHTS = np.full((1, GRID.size), 1 / GRID.size)


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """Whether σ² has a value along the curve."""

    why_not: Statement | None
    sample_rate_needed: float
    """The least sampling rate, in Hz, that could resolve it; NaN where no rate would."""

    @property
    def resolved(self) -> bool:
        return self.why_not is None

    @property
    def reason(self) -> str:
        """Why not, in a plain sentence; empty if it has."""
        return self.why_not.text(Units()) if self.why_not else ""


@dataclass(frozen=True, kw_only=True)
class DiffusionCurve:
    """ln σ² at some points, in thermal widths and samples, and its standard errors either way."""

    log_value: Floats
    below: Floats
    above: Floats
    resolved: bool

    def limits(self, level: float) -> tuple[Floats, Floats]:
        z = scipy.special.ndtri(0.5 + level / 2)
        with np.errstate(over="ignore"):
            return np.exp(self.log_value - z * self.below), np.exp(self.log_value + z * self.above)


def diffusion_curve(solution: Solution) -> DiffusionCurve:
    """On GRID."""
    return _from_rows(solution, solution.spline.rows)


def mean_diffusion(solution: Solution) -> DiffusionCurve:
    """The geometric mean of σ² along the pull, as a curve of one point."""
    return _from_rows(solution, _mean_row(solution))


def _mean_row(solution: Solution) -> Floats:
    return _EVEN_WEIGHTS @ solution.spline.rows


def shared_variances(solution: Solution) -> tuple[float, float]:
    """What the doubt about the probe and the detector adds to all of ln σ², below and above."""
    level = solution.level
    own = 1 / max(solution.spline.scores.information[:, 0, 0].sum(), 1e-9)
    below, above = (((end - level.value) / Z_95) ** 2 for end in (level.low, level.high))
    return max(below - own, 0.0), max(above - own, 0.0)


def _from_rows(solution: Solution, rows: Floats) -> DiffusionCurve:
    level, spline = solution.level, solution.spline
    if level.resolved:
        variance = pointwise_variance(rows, spline.covariance)
        below, above = (np.sqrt(variance + shared) for shared in shared_variances(solution))
        value = rows @ spline.coefficients
        return DiffusionCurve(log_value=value, below=below, above=above, resolved=True)
    # The bound is on the mean, and σ² may be lower than that in places.
    about_mean = np.sqrt(pointwise_variance(rows - _mean_row(solution), spline.covariance))
    return DiffusionCurve(
        log_value=np.full(len(rows), level.value),
        below=(level.value - level.low) / Z_95 + about_mean,
        above=np.full(len(rows), np.inf),
        resolved=False,
    )


def describe(solution: Solution, *, bounded: bool) -> Resolution:
    level, rate = solution.level, solution.scaled.trace.sample_rate
    if level.cause is None:
        return Resolution(why_not=None, sample_rate_needed=np.nan)
    ratio = Quantity(float(np.exp(solution.fluctuations.parameters[AMPLITUDE])), digits=2)
    cause = Statement(f"cause: {level.cause}", {"ratio": ratio})
    slowest = np.exp(level.low) * solution.state.stiffness.mean()
    needed = {"fast": rate * max(slowest, 2.0) / _COMFORTABLE_RATE, "short": 4 * rate}
    return Resolution(
        why_not=Statement("only a bound" if bounded else "not even a bound", {"cause": [cause]}),
        sample_rate_needed=needed.get(level.cause, np.nan),
    )
