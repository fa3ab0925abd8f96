"""σ² and the instrument noise along the whole pull, by penalised Fisher scoring.

Each pass turns the current curve into every window's level and slope of ln σ², and the spline
goes through where the windows' scores say these should move. Weighting by the information at the
curve, not at each window's own noisy optimum, keeps short windows from biasing the result.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Ints, floats
from . import low_pass
from .likelihood import LEVEL, NODES, NOISE, SCALE, SLOPE, Likelihood, evaluate
from .mean_path import Fluctuations, MeanPath
from .spline import DEGREE, GRID, basis, difference_penalty, smooth
from .windows import Partition, variogram

SEGMENTS = 8
_SIZE = SEGMENTS + DEGREE
# Beyond this κΔt neighbouring samples are independent and the likelihood is flat.
FASTEST_RATE = 5.0
SLOWEST_RATE = 1e-8
_PENALTY_ORDER = 2
_PARSIMONY = 1.0
# Prior sd of the change in ln σ² over the whole pull; it matters only on short teeth.
_TREND_PRIOR_SD = 1.0
# How many relaxations each degree of freedom lost to the mean needs, to be restored in full.
_RESTRICTION_SPAN = 2.0
_FILTER_PRIOR_SD = 10.0
_AMPLITUDE_PRIOR_SD = 3.0
_MOST_PASSES = 30
# The spline's change from one end to the other, by its coefficients.
_END = np.array([1, 11, 11, 1]) / 24
_TREND = np.concatenate([-_END, np.zeros(_SIZE - 2 * DEGREE), _END])
_TREND_PRIOR = np.outer(_TREND, _TREND) / _TREND_PRIOR_SD**2
_LEVEL_PRIOR = 1e6 * difference_penalty(SEGMENTS, 1)
NODES_TO_TREND = np.array([[0.5, 0.5], 0.5 / NODES])


@dataclass(frozen=True, kw_only=True)
class Freedom:
    """What is estimated besides the level of σ²."""

    shape: bool = True
    noise: int = 1
    """How many noise variances: none, one for the whole pull, or one for each window."""
    expected_noise: float = 0.0
    noise_spread: float = 0.5
    """The noise is drawn to `expected_noise` with this sd, as a share of the variance of one
    step. That steadies short teeth, and any long trace outweighs it."""
    amplitude: bool = False
    low_pass: bool = False
    tolerance: float = 0.1
    """Scoring stops when a step is shorter than the root of this, in standard errors."""


@dataclass(frozen=True, kw_only=True)
class Dynamics:
    """Lengths are in thermal widths, time in samples."""

    abscissa: Floats
    """The extension on GRID, scaled to run from 0 to 1."""
    coefficients: Floats
    """Of the spline of ln σ²."""
    noise: Floats
    """The noise variance in each window."""
    log_amplitude: float = 0.0
    """ln of the thermal variance over what equipartition gives."""
    low_pass: Floats = field(default_factory=lambda: np.zeros(0))

    def design(self, progress: Floats) -> Floats:
        return basis(np.interp(progress.ravel(), GRID, self.abscissa), SEGMENTS)

    def log_diffusion(self, progress: Floats) -> Floats:
        return (self.design(progress) @ self.coefficients).reshape(progress.shape)

    def fluctuations(self, path: MeanPath, windows: Partition) -> Fluctuations:
        middle = windows.progress[:, 0]
        compliance = path.compliance_at(middle)
        rate = relaxation_rate(self.log_diffusion(middle), compliance)
        return Fluctuations(rate, compliance * np.exp(self.log_amplitude), self.noise)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    dynamics: Dynamics
    freedom: Freedom
    covariance: Floats
    """Of the spline's coefficients."""
    noise_error: Floats
    amplitude_error: float
    amplitude_z: float
    """The score test of equipartition, where the amplitude was held."""
    likelihood: Likelihood
    """The last pass, with its innovations."""
    log_likelihood: float

    @property
    def amplitude(self) -> tuple[float, float]:
        """Its logarithm and that one's error."""
        return self.dynamics.log_amplitude, self.amplitude_error

    @property
    def noise_z(self) -> float:
        """How strongly the data ask for more noise; near 0 unless the noise is held or at 0."""
        score, information = self.likelihood.score, self.likelihood.information
        return float(score[:, NOISE].sum() / np.sqrt(information[:, NOISE, NOISE].sum()))


def relaxation_rate(log_diffusion: Floats, compliance: Floats) -> Floats:
    return (np.exp(log_diffusion) / compliance).clip(SLOWEST_RATE, FASTEST_RATE)


def restore_lost_freedom(
    likelihood: Likelihood, lengths: Ints, fluctuations: Fluctuations, lost: float
) -> None:
    """Turn the score into that of the restricted likelihood, in place.

    Fitting the mean takes `lost` degrees of freedom from each window's slowest fluctuations,
    which would otherwise make the relaxation look faster than it is.
    """
    half_span = np.tanh(fluctuations.rate / 2)
    spans = half_span + _RESTRICTION_SPAN * lost / lengths
    thermal = fluctuations.variance / spans
    share = lost / 2 / (thermal + fluctuations.noise)
    likelihood.score[:, LEVEL] -= (
        share * thermal / spans * (1 - half_span**2) * fluctuations.rate / 2
    )
    likelihood.score[:, NOISE] += share
    likelihood.score[:, SCALE] += lost / 2


def fit_dynamics(
    deviation: Floats, windows: Partition, path: MeanPath, start: Dynamics, freedom: Freedom
) -> Estimate:
    problem = _Problem(deviation, windows, path, start, freedom)
    dynamics, damping, last_step = start, 1.0, np.zeros(problem.mapping.shape[2])
    for _ in range(_MOST_PASSES):
        likelihood, score, information = problem.evaluate(dynamics)
        step = problem.step(dynamics, score, information)
        pushed = information @ step
        # Steps that undo each other mean that the optimum lies between them.
        damping = (
            damping / 2 if pushed @ last_step < -0.7 * (pushed @ step) else min(1, 1.5 * damping)
        )
        dynamics, last_step = problem.move(dynamics, damping * step), damping * step
        if damping * (pushed @ step) < freedom.tolerance:
            break
    return problem.estimate(dynamics, likelihood, score - pushed, information)


class _Problem:
    """The parameters, in order: spline, noise variances, filter, amplitude."""

    def __init__(
        self, deviation: Floats, windows: Partition, path: MeanPath, start: Dynamics, free: Freedom
    ) -> None:
        self.deviation, self.windows, self.freedom = deviation, windows, free
        count, order = len(windows), start.low_pass.size * free.low_pass
        progress = windows.progress_at(NODES)
        self.compliance = path.compliance_at(progress)
        self.design = start.design(progress).reshape(count, 2, _SIZE)
        self.lost = path.spline.freedom / count
        self.ceiling = np.log(FASTEST_RATE * self.compliance.mean())
        self.noise = slice(_SIZE, _SIZE + free.noise)
        self.filter = slice(self.noise.stop, self.noise.stop + order)
        self.mapping = np.zeros((count, 4 + order, self.filter.stop + 1))
        self.mapping[:, [LEVEL, SLOPE], :_SIZE] = NODES_TO_TREND @ self.design
        self.mapping[:, NOISE, self.noise] = np.eye(count) if free.noise == count else 1
        self.mapping[:, 4:, self.filter] = np.eye(order)
        self.mapping[:, SCALE, -1] = 1
        self.prior = np.zeros((self.filter.stop + 1,) * 2)
        self.prior[:_SIZE, :_SIZE] = _TREND_PRIOR if free.shape else _LEVEL_PRIOR
        self.prior[self.filter, self.filter] = np.eye(order) / _FILTER_PRIOR_SD**2
        self.prior[-1, -1] = free.amplitude / _AMPLITUDE_PRIOR_SD**2
        self.steadying = np.zeros(self.filter.stop + 1)
        """A prior that guides the search but is not counted as knowledge."""
        if free.noise == 1:
            step_variance = variogram(deviation, windows.edges[[0, -1]], 1)[0] + 1e-12
            self.steadying[self.noise] = (free.noise_spread * step_variance) ** -2
        self.nuisance = np.arange(_SIZE, self.filter.stop + free.amplitude)

    def pack(self, dynamics: Dynamics) -> Floats:
        return np.concatenate(
            [
                dynamics.coefficients,
                dynamics.noise[: self.freedom.noise],
                dynamics.low_pass[: self.filter.stop - self.filter.start],
                [dynamics.log_amplitude],
            ]
        )

    def evaluate(self, dynamics: Dynamics) -> tuple[Likelihood, Floats, Floats]:
        rate = relaxation_rate(self.design @ dynamics.coefficients, self.compliance)
        variance = self.compliance * np.exp(dynamics.log_amplitude)
        likelihood = evaluate(
            low_pass.undo(self.deviation, dynamics.low_pass),
            self.windows.edges,
            rate,
            variance,
            dynamics.noise,
            series=3 if self.freedom.low_pass else 1,
        )
        middle = Fluctuations(
            rate @ NODES_TO_TREND[0], variance @ NODES_TO_TREND[0], dynamics.noise
        )
        likelihood.value[:] += self.windows.lengths * np.log(low_pass.taps(dynamics.low_pass)[0])
        restore_lost_freedom(likelihood, self.windows.lengths, middle, self.lost)
        score, information = likelihood.score, likelihood.information
        if self.freedom.low_pass:
            score, information = low_pass.with_filter_terms(
                likelihood, self.windows.edges, dynamics.low_pass
            )
            # The filter leaves slow signals alone, so the restriction does not bear on it.
            score[:, 4] += self.lost / (1 + dynamics.low_pass[0])
        # The amplitude scales the thermal variance alone, so the noise is scaled back.
        self.mapping[:, NOISE, -1] = -dynamics.noise
        flat = self.mapping.reshape(score.size, -1)
        return (
            likelihood,
            score.ravel() @ flat - self.prior @ self.pack(dynamics),
            flat.T @ (information @ self.mapping).reshape(flat.shape) + self.prior,
        )

    def step(self, dynamics: Dynamics, score: Floats, information: Floats) -> Floats:
        """A Newton step that keeps noise variances from going negative."""
        noise = dynamics.noise[: self.freedom.noise]
        free, pinned = self.nuisance, np.zeros(score.size)
        information = information + np.diag(self.steadying)
        score = score.copy()
        score[self.noise] -= self.steadying[self.noise] * (noise - self.freedom.expected_noise)
        while True:
            step, _ = self._solve(dynamics, score - information @ pinned, information, free)
            step += pinned
            negative = _SIZE + np.flatnonzero(noise + step[self.noise] < 0)
            if not negative.size:
                return step
            pinned[negative] = -noise[negative - _SIZE]
            free = np.setdiff1d(free, negative, assume_unique=True)

    def _solve(
        self, dynamics: Dynamics, score: Floats, information: Floats, free: Ints
    ) -> tuple[Floats, tuple[Floats, Floats, Floats]]:
        cross = information[free, :_SIZE]
        inverse = floats(np.linalg.inv(information[free[:, None], free]))
        coupling = inverse @ cross
        profiled = information[:_SIZE, :_SIZE] - cross.T @ coupling
        moment = score[:_SIZE] - score[free] @ coupling + profiled @ dynamics.coefficients
        spline = smooth(profiled, moment, _PENALTY_ORDER, _PARSIMONY)
        move = np.minimum(spline.coefficients, self.ceiling) - dynamics.coefficients
        step = np.zeros(score.size)
        step[:_SIZE] = move / max(1.0, np.abs(move).max())
        step[free] = inverse @ score[free] - coupling @ step[:_SIZE]
        return step, (spline.covariance, inverse, coupling)

    def move(self, dynamics: Dynamics, step: Floats) -> Dynamics:
        step = step / max(1.0, abs(step[-1]))
        coefficients = dynamics.low_pass
        if self.freedom.low_pass:
            while not low_pass.is_stable(coefficients + step[self.filter]):
                step = step / 2
            coefficients = coefficients + step[self.filter]
        return replace(
            dynamics,
            coefficients=dynamics.coefficients + step[:_SIZE],
            noise=np.maximum(dynamics.noise + (step[self.noise] if self.freedom.noise else 0), 0),
            log_amplitude=dynamics.log_amplitude + step[-1],
            low_pass=coefficients,
        )

    def estimate(
        self, dynamics: Dynamics, likelihood: Likelihood, score: Floats, information: Floats
    ) -> Estimate:
        """Errors allow for every free parameter, even a noise variance that sits at zero."""
        free = self.nuisance
        _, (spline, inverse, coupling) = self._solve(dynamics, score, information, free)
        through_spline = np.vstack([np.eye(_SIZE), -coupling])
        covariance = through_spline @ spline @ through_spline.T
        covariance[_SIZE:, _SIZE:] += inverse
        error = np.sqrt(np.diag(covariance))
        cross = information[-1, : error.size]
        unexplained = max(information[-1, -1] - cross @ covariance @ cross, 1e-9)
        noise_error = error[self.noise] if self.freedom.noise else 0.0
        return Estimate(
            dynamics=dynamics,
            freedom=self.freedom,
            covariance=spline,
            noise_error=np.zeros(len(self.windows)) + noise_error,
            amplitude_error=error[-1] if self.freedom.amplitude else unexplained**-0.5,
            amplitude_z=0.0 if self.freedom.amplitude else score[-1] / np.sqrt(unexplained),
            likelihood=likelihood,
            log_likelihood=float(likelihood.value.sum()),
        )
