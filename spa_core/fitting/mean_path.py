"""The mean force as a smooth function of the stage position.

A penalised spline goes through the means of short blocks. The stage is its abscissa because,
unlike the extension, it carries no thermal noise. Lengths are in thermal widths, time in samples.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import scipy

from ..arrays import Floats, Ints, kernel
from ..recording.fluctuations import Fluctuations, LocalState
from .spline import GRID, Smooth, basis, difference_penalty, grid_basis, mean_basis, smooth
from .windows import Partition, ScaledTrace

_PENALTY_ORDER = 4
_MOST_SEGMENTS = 48
_BLOCKS_PER_SEGMENT = 3
# Compliance is k/(k + B): 1 with nothing attached and 0 against a wall.
_COMPLIANCE_LIMITS = (0.02, 20.0)
# Matters only where the stage moves just a few thermal widths.
_COMPLIANCE_PRIOR_SD = 0.5
_ROUGH_BLOCKS = 24
_SPARSE = GRID.size // 24
# The spectrum is evaluated at these shares of the pull's duration.
PLACES = np.linspace(0.05, 0.95, 5)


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

    def stiffness_in(self, windows: Partition) -> Floats:
        """The one that gives each window its mean power."""
        return np.sqrt(2) / np.hypot(*self.compliance_at(windows.nodes))

    def stiffness_error(self, travel: float) -> tuple[float, float]:
        """Of its logarithm: the standard error of its mean, and its local variance."""
        rows = grid_basis(self.segments, 1)[::_SPARSE] / (travel * self.compliance[::_SPARSE, None])
        covariance = rows @ self.spline.covariance @ rows.T
        return float(np.sqrt(np.abs(covariance.mean()))), float(covariance.diagonal().mean())

    def power_left(self, windows: int) -> Floats:
        """In the slowest cosines of so many windows, once this path is taken out."""
        return _power_left(windows, round(self.spline.freedom, 1))

    @cached_property
    def abscissa(self) -> Floats:
        """The extension, scaled to run from 0 to 1."""
        return (self.extension - self.extension[0]) / (self.extension[-1] - self.extension[0])


class Blocks:
    """The pull in blocks, and the spline's basis averaged over each."""

    def __init__(self, scaled: ScaledTrace) -> None:
        self.scaled, samples = scaled, len(scaled.trace)
        self.segments = int(min(max(round(1.4 * samples ** (1 / 3)), 8), _MOST_SEGMENTS))
        self.windows = scaled.cut(min(_BLOCKS_PER_SEGMENT * self.segments, samples // 2))
        force = scaled.force_in(self.windows)[:, 0]
        self.level = force.sum() / force.size
        design = mean_basis(self.windows.nodes, self.segments)
        self.columns = np.concatenate([design, (force - self.level)[:, None]], axis=1)

    def rough_path(self) -> MeanPath:
        """Before any model: longer blocks count as independent, and scatter as they are seen to."""
        count = len(self.windows)
        size = max(count // _ROUGH_BLOCKS, 1)
        sums = self.columns[: count // size * size, -1].reshape(-1, size).sum(axis=1)
        third = sums[3:] - sums[:-3] - 3 * (sums[2:-1] - sums[1:-2])
        variance = third @ third / (20 * size * third.size) + 1e-12
        return self._path(self.columns / np.sqrt(variance))

    def path(self, fluctuations: Fluctuations, state: LocalState) -> MeanPath:
        """Weighted by the fluctuations, whose `state` is given at PLACES.

        The cosine transform makes the blocks' errors all but independent.
        """
        count, samples = len(self.windows), len(self.scaled.trace)
        cycles, kept, middles = _block_cosines(count)
        power = fluctuations.total(cycles / samples, 1 / samples, state)
        power = kept * power[:, :count] + (1 - kept) * power[:, count:]
        usual = power.sum(axis=0) / PLACES.size
        # The slowest cosines carry the curve, so they say how the noise changes along it.
        local = np.interp(middles, PLACES, (power / usual)[:, :8].sum(axis=1) / min(count, 8))
        whitened = cosines(count) @ (self.columns * np.sqrt(self.windows.lengths / local)[:, None])
        return self._path(whitened / np.sqrt(usual)[:, None])

    def _path(self, whitened: Floats) -> MeanPath:
        scaled, gram = self.scaled, whitened.T @ whitened
        values, slopes = grid_basis(self.segments), grid_basis(self.segments, 1)
        prior = slopes[:: GRID.size // 3] / (_COMPLIANCE_PRIOR_SD * scaled.travel)
        spline = smooth(
            gram[:-1, :-1] + prior.T @ prior, gram[:-1, -1], _PENALTY_ORDER, 0.0, families=2
        )
        force = self.level + values @ spline.coefficients
        compliance = 1 - slopes @ spline.coefficients / scaled.travel
        # The extension must rise with the stage for the force to be a function of it.
        extension = scaled.travel * GRID - force
        if compliance.min() < _COMPLIANCE_LIMITS[0]:
            creep = _COMPLIANCE_LIMITS[0] / 2 * scaled.travel * GRID
            extension = scipy.optimize.isotonic_regression(extension - creep).x + creep
        compliance = compliance.clip(*_COMPLIANCE_LIMITS)
        return MeanPath(spline, self.segments, force, compliance, extension)


@lru_cache(maxsize=256)
def _block_cosines(count: int) -> tuple[Floats, Floats, Floats]:
    """Averaging in blocks damps each cosine, and folds its first alias into it.

    Gives the cycles of the cosines and then of their aliases, the share of each that is its own,
    and the blocks' middles.
    """
    order = np.maximum(np.arange(count), 0.5)
    cycles = np.concatenate([order, 2 * count - order]) / 2
    return cycles, np.sinc(order / (2 * count)) ** 2, (np.arange(count) + 0.5) / count


@lru_cache(maxsize=4096)
def _power_left(windows: int, freedom: float) -> Floats:
    """For an evenly weighted spline of this many degrees of freedom."""
    roughness, overlap = _modes(windows)
    weights = np.geomspace(1e-4, 1e12, 200)[:, None]
    freedoms = (1 / (1 + weights * roughness)).sum(axis=1)
    weight = np.exp(np.interp(-freedom, -freedoms, np.log(weights[:, 0])))
    return np.append(0.0, 1 - overlap[1:] @ (1 / (1 + weight * roughness)))


@lru_cache(maxsize=64)
def _modes(windows: int) -> tuple[Floats, Floats]:
    """The roughness of the spline's modes, and their mean squared overlap with each cosine."""
    points = max(128 // windows, 12)
    design = basis(np.arange(0.5, windows * points) / (windows * points), _MOST_SEGMENTS)
    penalty = difference_penalty(_MOST_SEGMENTS, _PENALTY_ORDER)
    gram = design.T @ design + 1e-9 * penalty
    roughness, modes = scipy.linalg.eigh(penalty, gram / points / windows)
    roughness[:_PENALTY_ORDER] = 0.0
    shapes = (design @ modes).reshape(windows, points, -1) / np.sqrt(points * windows)
    overlap = (cosines(points)[: points // 2] @ shapes) ** 2
    return roughness, overlap.mean(axis=0)


@lru_cache(maxsize=256)
def cosines(count: int) -> Floats:
    """The matrix of the cosine transform."""
    return scipy.fft.dct(np.eye(count), norm="ortho", axis=0)


def deviation_from(path: MeanPath, scaled: ScaledTrace, windows: Partition, rate: Floats) -> Floats:
    """Measured minus mean extension, per sample."""
    return _deviation(
        scaled.trace.stage, scaled.trace.extension, scaled.stage_low, scaled.width, scaled.travel,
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
    cells, last, unit = (force.size - 1) / (width * travel), force.size - 2.0, 1 / width
    for window in range(edges.size - 1):
        start, stop = edges[window], edges[window + 1]
        # The mean path holds the lag at steady speed. Any other motion of the stage adds a lag,
        # stepped exactly for a stage that moves uniformly within each sample.
        phi = np.exp(-rate[window])
        response = -np.expm1(-rate[window]) / rate[window] * compliance[window]
        steady = (stage[stop - 1] - stage[start]) / (stop - start - 1)
        lag, previous = 0.0, stage[start] - steady
        for index in range(np.uint64(start), np.uint64(stop)):
            lag = phi * lag + response * (stage[index] - previous - steady)
            previous = stage[index]
            position = (previous - stage_low) * cells
            cell = np.uint64(min(max(position, 0.0), last))
            expected = force[cell] + (position - cell) * (force[cell + np.uint64(1)] - force[cell])
            deviation[index] = expected + (extension[index] - previous + lag) * unit
    return deviation
