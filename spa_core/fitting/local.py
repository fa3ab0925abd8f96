"""Each window's own model: its straight line, and σ² and noise at its likelihood's maximum.

What a window cannot estimate alone it borrows from the fit of the whole pull, through priors
that long windows outweigh.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from . import low_pass
from .dynamics import FASTEST_RATE, NODES_TO_TREND, relaxation_rate, restore_lost_freedom
from .likelihood import LEVEL, NODES, NOISE, SLOPE, evaluate
from .mean_path import Fluctuations
from .noise import modified_tsrv_noise, tsrv_noise
from .solution import Solution
from .windows import Partition, linear_trends, remove_trends

# Prior sds about the whole-pull fit: of ln σ², of its change over half a window, and of the
# noise variance as a share of the variance of one step.
_PRIOR_SD = np.array([1.0, 0.1, 0.1])
# Scoring stops after a step shorter than the root of this times the window's length, in standard
# errors. The longer the window, the closer to quadratic its likelihood, and the surer each step.
_CONVERGED = 1e-3
_MOST_PASSES = 8


@dataclass(frozen=True)
class LocalFits:
    """In thermal widths and samples. The first axis counts windows."""

    windows: Partition
    offset: Floats
    """Mean and slope of the extension's deviation from the mean path."""
    parameters: Floats
    """LEVEL, SLOPE and NOISE."""
    errors: Floats
    residuals: Floats
    log_likelihood: float


def fit_windows(solution: Solution, windows: Partition) -> LocalFits:
    dynamics = solution.dynamics
    offset = linear_trends(solution.deviation, windows.edges)
    deviation = low_pass.undo(solution.deviation, dynamics.low_pass).copy()
    trends = linear_trends(deviation, windows.edges) if dynamics.low_pass.size else offset
    remove_trends(deviation, windows.edges, trends)
    progress = windows.progress_at(NODES)
    compliance = solution.path.compliance_at(progress)
    variance = compliance * np.exp(dynamics.log_amplitude)
    middle_variance = variance @ NODES_TO_TREND[0]
    shared = np.empty((len(windows), 3))
    shared[:, :2] = dynamics.log_diffusion(progress) @ NODES_TO_TREND.T
    shared[:, NOISE] = _shared_noise(solution, windows, deviation, shared[:, LEVEL])
    ceiling = np.log(FASTEST_RATE * compliance.mean(axis=1))
    prior = np.tile(_PRIOR_SD**-2.0, (len(windows), 1))
    prior[:, NOISE] /= tsrv_noise(deviation, windows.edges) ** 2 + 1e-24
    held = solution.estimate.freedom.noise == 0

    parameters, finished = shared.copy(), False
    for attempt in range(_MOST_PASSES + 1):
        finished |= attempt == _MOST_PASSES
        rate = relaxation_rate(parameters[:, [LEVEL]] + parameters[:, [SLOPE]] * NODES, compliance)
        noise = parameters[:, NOISE].copy()
        likelihood = evaluate(deviation, windows.edges, rate, variance, noise, int(finished))
        information = likelihood.information[:, :3, :3]
        if held:
            information[:, NOISE, :NOISE] = information[:, :NOISE, NOISE] = 0
        if finished:
            break
        middle = Fluctuations(rate @ NODES_TO_TREND[0], middle_variance, noise)
        restore_lost_freedom(likelihood, windows.lengths, middle, 2.0)
        score = likelihood.score[:, :3] - prior * (parameters - shared)
        score[:, NOISE] *= not held
        step = _step(score, information + prior[:, None] * np.eye(3), noise)
        step[:, LEVEL] = np.minimum(step[:, LEVEL], np.maximum(ceiling - parameters[:, LEVEL], 0))
        # Late steps shrink, which settles a window that would bounce between two values.
        parameters += step * min(1.0, 4 / (attempt + 1))
        finished = bool(
            (step * score).sum(axis=1).max() < _CONVERGED * max(windows.lengths[0], 100)
        )

    # The prior on the level only steadies the search; it must not pass for knowledge.
    prior[:, LEVEL] = 1e-6
    covariance = np.linalg.inv(information + prior[:, None] * np.eye(3))
    errors = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
    errors[:, NOISE] *= not held
    jacobian = deviation.size * np.log(low_pass.taps(dynamics.low_pass)[0])
    log_likelihood = float(likelihood.value.sum() + jacobian)
    return LocalFits(windows, offset, parameters, errors, likelihood.series[0], log_likelihood)


def _shared_noise(
    solution: Solution, windows: Partition, deviation: Floats, log_diffusion: Floats
) -> Floats:
    if windows is solution.windows:
        return solution.dynamics.noise
    if solution.scheme == "tsrv":
        return tsrv_noise(deviation, windows.edges)
    if solution.scheme == "modified-tsrv":
        return modified_tsrv_noise(deviation, windows.edges, np.exp(log_diffusion))
    return windows.resampled(solution.dynamics.noise, solution.windows)


def _step(score: Floats, information: Floats, noise: Floats) -> Floats:
    """Newton steps that keep each noise variance from going negative."""
    step = np.linalg.solve(information, score[:, :, None])[:, :, 0]
    pinned = noise + step[:, NOISE] < 0
    if pinned.any():
        rest = score[pinned, :NOISE] + information[pinned, :NOISE, NOISE] * noise[pinned, None]
        inner = information[pinned, :NOISE, :NOISE]
        step[pinned, :NOISE] = np.linalg.solve(inner, rest[:, :, None])[:, :, 0]
        step[pinned, NOISE] = -noise[pinned]
    return step / np.maximum(1.0, np.abs(step[:, [LEVEL]]))
