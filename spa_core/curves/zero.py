"""The force that the instrument reads with nothing attached, as a function of the stage.

The zero is a constant, a tilt and the wander that laser light reflected off the sample adds.
Tilt and wander are Gaussian processes whose sizes are averaged over by their evidence, so a flat
baseline gives a constant, and the error grows with the distance from where the zero was seen.
Nothing shorter than about 100 nm is followed: the cantilever's thermal motion stays in the data.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats, kernel
from .series import block_means, scatter

# Fringes repeat about every half wavelength, and keep their phase for about this far, nm.
FRINGE = 300.0
_COHERENCE = 100.0
# Drift and vibration come with the wander. They are not followed, and forbid bold extrapolation.
_ROUGH_SHARE = 0.04
_ROUGH_RANGE = 40.0  # nm
_BLOCK = 14.0  # nm
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 80
_KNOT_SPACING = 12.0  # nm
_MOST_KNOTS = 400

# Each hypothesis: the sd of the tilt (pN/nm), of the wander (pN), and its prior weight.
_HYPOTHESES = np.array(
    [
        (tilt, wander, tilt_weight * (1 if wander else 3) * (1 if tilt or wander else 8))
        for tilt, tilt_weight in [(0, 3), (0.03, 1), (0.1, 0.5), (0.5, 0.2)]
        for wander in (0, 2, 6, 15, 40)
    ]
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Zero:
    """The zero of force along the stage, with its standard error, in nm and pN."""

    stage: Floats = field(repr=False)
    force: Floats = field(repr=False)
    error: Floats = field(repr=False)

    def at(self, stage: ArrayLike) -> Floats:
        return np.interp(floats(stage), self.stage, self.force)

    def from_stage(self, start: float) -> "Zero":
        """The same zero, with a knot as low as `start`."""
        stage = np.union1d(self.stage, [start])
        return Zero(
            stage=stage, force=self.at(stage), error=np.interp(stage, self.stage, self.error)
        )

    def error_between(self, start: float, stop: float) -> float:
        """The root mean square of the standard error over a range of the stage."""
        errors = np.interp(np.linspace(start, stop, 32), self.stage, self.error)
        return float(np.sqrt(np.mean(errors**2)))


class FreeBlocks(NamedTuple):
    """A free stretch, averaged in blocks that are long against the cantilever's memory."""

    stage: Floats
    force: Floats
    variance: Floats


def in_blocks(stage: Floats, force: Floats, *, noise: float | None = None) -> FreeBlocks:
    if noise is None:
        noise = scatter(force, 1) + 1e-6
    travel = abs(float(stage[-1] - stage[0]))
    count = int(min(max(travel / _BLOCK, _FEWEST_BLOCKS), _MOST_BLOCKS, stage.size))
    # Four times as many blocks give the noise a steadier estimate, from which wander is absent.
    split = int(max(1, min(4, stage.size // count, travel / count / 2)))
    variance = scatter(block_means(force, count * split), min(split, 2)) ** 2 / split
    # Neighbouring blocks share a little of their noise, and none is quieter than white noise.
    variance = max(1.2 * variance, noise**2 * count / stage.size)
    return FreeBlocks(
        block_means(stage, count), block_means(force, count), np.full(count, variance)
    )


def fit_zero(free: FreeBlocks, approach: FreeBlocks | None, *, start: float, stop: float) -> Zero:
    """The zero from `start` to `stop`. An approach shows the same wander, at another offset."""
    parts = [free] if approach is None else [free, approach]
    start, stop = min(start, stop), max(start, stop)
    knots = np.linspace(start, stop, int(min((stop - start) / _KNOT_SPACING + 2, _MOST_KNOTS)))
    centre, level = free.stage.mean(), free.force.mean()
    force, variance = _posterior(
        np.concatenate([part.stage - centre for part in parts]),
        np.concatenate([part.force - part.force.mean() for part in parts]),
        np.concatenate([part.variance for part in parts]),
        free.stage.size,
        knots - centre,
        _HYPOTHESES,
    )
    return Zero(stage=knots, force=force + level, error=np.sqrt(variance))


def below_troughs(free: FreeBlocks, zero: Zero, troughs: FreeBlocks) -> FreeBlocks | None:
    """A molecule cannot push, so the zero is no higher than the force after any rupture.

    Gives the blocks with the troughs that say so added, or None if `zero` already obeys.
    """
    excess = zero.at(troughs.stage) - troughs.force
    error = np.interp(troughs.stage, zero.stage, zero.error)
    # Far outside the zero's error, a low force is the surface's doing.
    telling = (excess > np.sqrt(troughs.variance)) & (excess < 4 * error)
    if not telling.any():
        return None
    return FreeBlocks(*(np.append(a, b[telling]) for a, b in zip(free, troughs, strict=True)))


@kernel
def _posterior(
    stage: Floats, force: Floats, noise: Floats, retract: int, knots: Floats, hypotheses: Floats
) -> tuple[Floats, Floats]:
    """Mean and variance at the knots. Blocks from `retract` on belong to the approach."""
    count = stage.size
    among, across = _fringes(stage, stage), _fringes(stage, knots)
    # Loops, because broadcasting and copying into a slice each take numba seconds to compile.
    for i in range(count):
        for j in range(count):
            among[i, j] += _ROUGH_SHARE * np.exp(-abs(stage[i] - stage[j]) / _ROUGH_RANGE)
    # Blocks wider than a fringe have averaged it away, and hold no news of it.
    if max(stage[1] - stage[0], stage[-1] - stage[-2] if retract < count else 0.0) > FRINGE / 4:
        among[:], across[:] = 0.0, 0.0
    offset = 1e4 + 1e4 * noise.max()
    # How far approach and retract may part, pN: not at all, a little, or beyond use.
    partings = np.array([0.0, 4.0, 40.0] if retract < count else [0.0])
    cases = len(hypotheses) * partings.size
    factors, whitened = np.empty((cases, count, count)), np.empty((cases, count, 1))
    evidence = np.empty(cases)
    for case in range(cases):
        tilt, wander, weight = hypotheses[case // partings.size]
        parting, matrix = partings[case % partings.size], factors[case]
        for i in range(count):
            for j in range(i + 1):
                matrix[i, j] = offset + tilt**2 * stage[i] * stage[j] + wander**2 * among[i, j]
                if j >= retract:
                    drift = stage[i] * stage[j] / FRINGE**2
                    matrix[i, j] += offset + parting**2 * (among[i, j] + drift)
            # The last term keeps a noiseless baseline within the precision of the sums.
            matrix[i, i] += noise[i] + 1e-11 * matrix[i, i]
            whitened[case, i, 0] = force[i]
        _factorise(matrix)
        _whiten(matrix, whitened[case])
        misfit = (whitened[case] ** 2).sum() / 2
        evidence[case] = np.log(weight) - misfit - np.log(np.diag(matrix)).sum()

    weights = np.exp(evidence - evidence.max())
    weights[weights < 1e-3] = 0
    weights /= weights.sum()
    mean, square = np.zeros(knots.size), np.zeros(knots.size)
    links = np.empty((count, knots.size))
    for case in range(cases):
        if weights[case] == 0:
            continue
        tilt, wander, _ = hypotheses[case // partings.size]
        for i in range(count):
            for j in range(knots.size):
                links[i, j] = offset + tilt**2 * stage[i] * knots[j] + wander**2 * across[i, j]
        _whiten(factors[case], links)
        for j in range(knots.size):
            value, variance = 0.0, offset + (tilt * knots[j]) ** 2 + (1 + _ROUGH_SHARE) * wander**2
            for i in range(count):
                value += links[i, j] * whitened[case, i, 0]
                variance -= links[i, j] ** 2
            mean[j] += weights[case] * value
            square[j] += weights[case] * (variance + value**2)
    return mean, np.maximum(square - mean**2, 0.0)


@kernel
def _fringes(first: Floats, second: Floats) -> Floats:
    """The wander's correlation between two sets of stage positions."""
    correlation = np.empty((first.size, second.size))
    for i in range(first.size):
        for j in range(second.size):
            gap = first[i] - second[j]
            fading = (1 + abs(gap) / _COHERENCE) * np.exp(-abs(gap) / _COHERENCE)
            correlation[i, j] = fading * np.cos(2 * np.pi * gap / FRINGE)
    return correlation


@kernel
def _factorise(matrix: Floats) -> None:
    """Cholesky's factor, in place in the lower triangle. LAPACK's overhead exceeds the work."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(max(rest, 1e-9)) if i == j else rest / matrix[j, j]


@kernel
def _whiten(factor: Floats, columns: Floats) -> None:
    for i in range(len(factor)):
        for k in range(i):
            for j in range(columns.shape[1]):
                columns[i, j] -= factor[i, k] * columns[k, j]
        columns[i] /= factor[i, i]
