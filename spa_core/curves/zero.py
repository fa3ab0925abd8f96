"""The force that the instrument reads with nothing attached, as a function of the stage.

The zero is a constant, a tilt and the wander that laser light reflected off the sample adds.
Tilt and wander are Gaussian processes whose sizes are averaged over by their evidence, so a flat
baseline gives a constant, and the error grows with the distance from where the zero was seen.
Nothing shorter than about 100 nm is followed: the cantilever's thermal motion stays in the data.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..blas import one_blas_thread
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

# The hypotheses: sds of the tilt (pN/nm) and of the wander (pN), and each pair's prior weight.
_TILTS, _WANDERS = np.array([0, 0.03, 0.1, 0.5]), np.array([0.0, 2, 6, 15, 40])
_PRIOR = np.outer([3, 1, 1, 1, 1], [3, 1, 0.5, 0.2])
_PRIOR[0, 0] *= 8
# How far approach and retract may part, pN: not at all, a little, or beyond use.
_PARTINGS = np.array([0.0, 4.0, 40.0])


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


@one_blas_thread()
def _posterior(
    stage: Floats, force: Floats, noise: Floats, retract: int, knots: Floats
) -> tuple[Floats, Floats]:
    """Mean and variance at the knots. Blocks from `retract` on belong to the approach."""
    count, offset = stage.size, 1e4 + 1e4 * noise.max()
    wander = _wander(stage, knots)
    # Blocks wider than a fringe have averaged it away, and hold no news of it.
    if max(stage[1] - stage[0], stage[-1] - stage[-2] if retract < count else 0.0) > FRINGE / 4:
        wander[:] = 0.0
    partings = _PARTINGS[: 3 if retract < count else 1, None, None] ** 2
    apart = wander[retract:count, retract:] + np.outer(stage[retract:], stage[retract:] / FRINGE**2)
    sizes = _WANDERS[:, None, None, None] ** 2
    among = (offset + sizes * wander[:count]).repeat(partings.size, axis=1)
    among[:, :, retract:, retract:] += offset + partings * apart
    diagonals = among.reshape(-1, count * count)[:, :: count + 1]
    # The last term keeps a noiseless baseline within the precision of the sums.
    diagonals += noise + 1e-11 * diagonals
    rows = np.empty((*among.shape[:2], 2 + knots.size, count))
    rows[:, :, 0], rows[:, :, 1], rows[:, :, 2:] = force, stage, offset + sizes * wander[count:]
    rows = rows.reshape(-1, *rows.shape[2:])
    for matrix, own in zip(among.reshape(-1, count, count), rows, strict=True):
        # In place: the matrix becomes its Cholesky factor, and the rows are whitened by that.
        scipy.linalg.lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        scipy.linalg.blas.dtrsm(1.0, matrix.T, own.T, lower=True, overwrite_b=True)
    on_force, on_stage = (rows @ rows[:, :2].mT).transpose(2, 0, 1)

    # A tilt adds one direction to the covariance, so it needs no factor of its own.
    tilt_variance = _TILTS**2 / (1 + _TILTS**2 * on_stage[:, 1:2])
    tilt = tilt_variance * on_force[:, 1:2]
    misfit = on_force[:, :1] - tilt * on_force[:, 1:2] + np.log1p(_TILTS**2 * on_stage[:, 1:2])
    evidence = -misfit / 2 - np.log(diagonals).sum(axis=1, keepdims=True)
    evidence += np.log(_PRIOR).repeat(partings.size, axis=0)
    weights = np.exp(evidence - evidence.max())
    weights[weights < 1e-3] = 0
    weights /= weights.sum()
    lever = (knots - on_stage[:, 2:])[:, None]
    value = on_force[:, None, 2:] + tilt[:, :, None] * lever
    untilted = offset + (1 + _ROUGH_SHARE) * sizes.repeat(partings.size)[:, None]
    untilted = untilted - np.einsum("cki,cki->ck", rows[:, 2:], rows[:, 2:])
    square = untilted[:, None] + tilt_variance[:, :, None] * lever**2 + value**2
    mean, square = (weights.ravel() @ each.reshape(-1, knots.size) for each in (value, square))
    return mean, np.maximum(square - mean**2, 0.0)


def _wander(stage: Floats, knots: Floats) -> Floats:
    """The wander's correlation of the blocks, and then of the knots, with the blocks."""
    both = np.concatenate([stage, knots])
    gap, phase = np.abs(both[:, None] - stage), 2 * np.pi / FRINGE * both
    waves = np.array([np.cos(phase), np.sin(phase)])
    correlation = (1 + gap / _COHERENCE) * np.exp(gap / -_COHERENCE)
    correlation *= waves.T @ waves[:, : stage.size]
    correlation[: stage.size] += _ROUGH_SHARE * np.exp(gap[: stage.size] / -_ROUGH_RANGE)
    return correlation
