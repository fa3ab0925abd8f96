"""The mean force as a smooth function of the stage position.

The spline goes through each window's mean and slope. The stage is its abscissa because, unlike
the extension, it carries no thermal noise. Lengths are in thermal widths, time in samples.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, kernel
from .spline import GRID, Smooth, basis, grid_basis, smooth
from .windows import Partition, Pull

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)
# Turns values at the nodes into a window's mean and slope.
_TREND = np.array([_WEIGHTS / 2, 1.5 * _WEIGHTS * _NODES])
_PENALTY_ORDER = 4
# A force curve bends mostly at its end, so a penalty that is even along it overstates the bias.
_BIAS_SHARE = 0.45
# Compliance is k/(k + B): 1 with nothing attached and 0 against a wall.
_COMPLIANCE_LIMITS = (0.02, 20.0)
# Matters only where the stage moves just a few thermal widths.
_COMPLIANCE_PRIOR_SD = 0.5


@dataclass(frozen=True)
class Fluctuations:
    """Per window: relaxation rate, thermal variance and white-noise variance."""

    rate: Floats
    variance: Floats
    noise: Floats

    @property
    def plateau(self) -> Floats:
        """The spectrum at zero frequency: n times the variance of a long mean."""
        return self.variance / np.tanh(self.rate / 2) + self.noise

    def trend_variance(self, lengths: Ints) -> Floats:
        """Variance of each window's mean and slope."""
        covariance = _trend_covariance(lengths, self.rate, self.variance, self.noise)
        return covariance.diagonal().reshape(-1, 2)


@dataclass(frozen=True)
class MeanPath:
    """Tables on GRID."""

    spline: Smooth
    segments: int
    force: Floats
    compliance: Floats
    extension: Floats

    def compliance_at(self, progress: Floats) -> Floats:
        return np.interp(progress, GRID, self.compliance)


def fit_mean_path(pull: Pull, windows: Partition, fluctuations: Fluctuations) -> MeanPath:
    segments = int(np.clip(2 * len(windows), 8, 48))
    at_nodes = basis(windows.progress_at(_NODES).ravel(), segments)
    design = (_TREND @ at_nodes.reshape(len(windows), _NODES.size, -1)).reshape(
        2 * len(windows), -1
    )
    covariance = _trend_covariance(
        windows.lengths, fluctuations.rate, fluctuations.variance, fluctuations.noise
    )
    level = windows.force[:, 0].mean()
    observed = (windows.force - [level, 0.0]).reshape(-1, 1)
    whitened = _whiten(covariance, np.hstack([design, observed]))
    gram = whitened.T @ whitened
    values, slopes = grid_basis(segments), grid_basis(segments, 1)
    prior = slopes[:: GRID.size // 3] / (_COMPLIANCE_PRIOR_SD * pull.travel)
    spline = smooth(
        gram[:-1, :-1] + prior.T @ prior, gram[:-1, -1], _PENALTY_ORDER, 0.0, _BIAS_SHARE
    )
    force = level + values @ spline.coefficients
    compliance = 1 - slopes @ spline.coefficients / pull.travel
    # The extension must rise with the stage for the force to be a function of it.
    creep = _COMPLIANCE_LIMITS[0] / 2 * pull.travel * GRID
    extension = pull.travel * GRID - force
    if compliance.min() < _COMPLIANCE_LIMITS[0]:
        from scipy.optimize import isotonic_regression

        extension = isotonic_regression(extension - creep).x + creep
    return MeanPath(spline, segments, force, compliance.clip(*_COMPLIANCE_LIMITS), extension)


def deviation_from(path: MeanPath, pull: Pull, windows: Partition, rate: Floats) -> Floats:
    """Measured minus mean extension, per sample."""
    return _deviation(
        pull.trace.stage, pull.trace.extension, pull.stage_low, pull.width, pull.travel,
        path.force, windows.edges, path.compliance_at(windows.progress[:, 0]), rate,
    )  # fmt: skip


@kernel
def _deviation(
    stage: Floats,
    extension: Floats,
    stage_low: float,
    width: float,
    travel: float,
    force: Floats,
    edges: Ints,
    compliance: Floats,
    rate: Floats,
) -> Floats:
    deviation = np.empty(stage.size)
    cells = (force.size - 1) / (width * travel)
    for window in range(edges.size - 1):
        start, stop = edges[window], edges[window + 1]
        # The mean path holds the lag at steady speed. Any other motion of the stage adds a lag,
        # stepped exactly for a stage that moves uniformly within each sample.
        phi = np.exp(-rate[window])
        response = -np.expm1(-rate[window]) / rate[window] * compliance[window]
        steady = (stage[stop - 1] - stage[start]) / (stop - start - 1)
        lag, previous = 0.0, stage[start] - steady
        for index in range(start, stop):
            lag = phi * lag + response * (stage[index] - previous - steady)
            previous = stage[index]
            position = (previous - stage_low) * cells
            cell = min(max(int(position), 0), force.size - 2)
            expected = force[cell] + (position - cell) * (force[cell + 1] - force[cell])
            deviation[index] = expected + (extension[index] - previous + lag) / width
    return deviation


@kernel
def _trend_covariance(lengths: Ints, rate: Floats, variance: Floats, noise: Floats) -> Floats:
    """Covariance of all windows' means and slopes. Slow relaxation couples neighbours."""
    count = lengths.size
    covariance = np.zeros((2 * count, 2 * count))
    # How the mean and the slope of a window correlate with the fluctuation at its end.
    reach = np.empty((count, 2))
    spans = np.maximum(2.0 * np.tanh(0.5 * rate) * lengths, 0.05)
    for late in range(count):
        span, decay = spans[late], np.exp(-spans[late])
        of_mean = (1.0 - decay) / span
        of_slope = 3.0 * (1.0 + decay - 2.0 * of_mean) / span
        reach[late, 0] = of_mean * np.sqrt(variance[late])
        reach[late, 1] = of_slope * np.sqrt(variance[late])
        white = noise[late] / lengths[late]
        thermal = 2.0 * variance[late] / span
        covariance[2 * late, 2 * late] = thermal * (1.0 - of_mean) + white
        covariance[2 * late + 1, 2 * late + 1] = 3.0 * (
            thermal * (1.0 - of_slope * (1.0 + 2.0 / span)) + white
        )
        carried = 1.0
        for early in range(late - 1, -1, -1):
            for own in range(2):
                for other in range(2):
                    value = (1 - 2 * own) * reach[late, own] * reach[early, other] * carried
                    covariance[2 * late + own, 2 * early + other] = value
                    covariance[2 * early + other, 2 * late + own] = value
            carried *= np.exp(-spans[early])
            if carried < 1e-12:
                break
    return covariance


@kernel
def _whiten(covariance: Floats, columns: Floats) -> Floats:
    """Solve by the Cholesky factor, in place. LAPACK's would round by the number of threads."""
    for row in range(covariance.shape[0]):
        for column in range(row + 1):
            total = covariance[row, column]
            for inner in range(column):
                total -= covariance[row, inner] * covariance[column, inner]
            if column == row:
                covariance[row, row] = np.sqrt(total)
            elif total != 0.0:
                covariance[row, column] = total / covariance[column, column]
                for index in range(columns.shape[1]):
                    columns[row, index] -= covariance[row, column] * columns[column, index]
            else:
                covariance[row, column] = 0.0
        for index in range(columns.shape[1]):
            columns[row, index] /= covariance[row, row]
    return columns
