"""The worm-like chain of Marko and Siggia, fitted to one tooth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats, kernel
from ..trace import Trace
from .series import block_means

PROTEIN_PERSISTENCE = 0.4  # nm
_BLOCKS, _MOST_BLOCKS = 24, 200
_FEWEST_SAMPLES = 6
# A chain that misses the tooth by more than this share of its peak, or twice
# the share of its rise, does not describe it.
_WORST_MISFIT = 0.12
_WORST_ERROR = 0.1


@dataclass(frozen=True, kw_only=True)
class WormLikeChain:
    """F = kT/p · (1/(4(1 − z)²) − 1/4 + z) with z = extension / contour length, in pN and nm."""

    contour_length: float
    contour_length_error: float
    """Standard error from the tooth's scatter, given the persistence length and both zeros."""
    persistence_length: float
    thermal_energy: float
    misfit: float
    """How far the tooth departs from the chain beyond its noise: root mean square, pN."""

    def force(self, extension: ArrayLike) -> Floats:
        """The internal force; NaN from the contour length on."""
        stretch = floats(extension) / self.contour_length
        shape = _shape(np.where(stretch < 1, stretch, np.nan).ravel())
        return self.thermal_energy / self.persistence_length * shape.reshape(stretch.shape)

    def gradient_at(self, force: float) -> float:
        """The chain's stiffness when it pulls with `force`, pN/nm."""
        scale = self.thermal_energy / self.persistence_length
        return scale * _steepness(_stretch(force / scale, 0.0, 1.0, 0.0)) / self.contour_length


def protein_length(extension: float, force: float, thermal_energy: float) -> float:
    """The contour length of the unfolded protein that pulls with `force` at this extension."""
    return extension / _stretch(force * PROTEIN_PERSISTENCE / thermal_energy, 0.0, 1.0, 0.5)


def fit_chain(
    trace: Trace, *, persistence_length: float = PROTEIN_PERSISTENCE
) -> WormLikeChain | None:
    """The chain that fits one tooth's internal force, or None if no chain describes it.

    The force is fitted against the stage and not against the extension, whose noise is the
    force's own. The cantilever's drag is allowed for as in `fit`, so the two can be overlaid.
    """
    if len(trace) < _FEWEST_SAMPLES or trace.origin == "simulation" or trace.speed <= 0:
        return None
    blocks = min(len(trace), _BLOCKS)
    force, length, variance, residuals = _fit_blocks(trace, persistence_length, blocks)
    scale = trace.thermal_energy / persistence_length
    scatter = float(residuals @ residuals) / (blocks - 1)
    changes = residuals[1:] - residuals[:-1]
    noise = float(changes @ changes) / (2 * (blocks - 1))
    # Residuals that run together are worth fewer independent blocks.
    error = np.sqrt(variance * max(1, 2 * scatter / max(noise, 1e-300) - 1))
    misfit = np.sqrt(max(scatter - noise, 0))
    peak = float(force[-3:].max())
    rise = float(np.ptp(force))
    described = misfit < _WORST_MISFIT * min(peak, 2 * rise) and peak > max(
        2 * np.sqrt(noise), scale
    )
    if not (described and error < _WORST_ERROR * length):
        return None
    return WormLikeChain(
        contour_length=length,
        contour_length_error=float(error),
        persistence_length=persistence_length,
        thermal_energy=trace.thermal_energy,
        misfit=float(misfit),
    )


def nearest_length(trace: Trace, persistence_length: float) -> float:
    """The contour length that fits best, whether or not that chain describes the trace."""
    # Blocks of two and of three samples would weigh a short tooth's noise unevenly.
    blocks = len(trace) // (len(trace) // _MOST_BLOCKS + 1)
    return _fit_blocks(trace, persistence_length, blocks)[1]


def _fit_blocks(
    trace: Trace, persistence_length: float, blocks: int
) -> tuple[Floats, float, float, Floats]:
    stage, force = block_means(trace.stage, blocks), block_means(trace.force, blocks)
    scale, k = trace.thermal_energy / persistence_length, trace.spring_constant
    drag = trace.baseline.drag if trace.baseline else 0.0
    return force, *_fit(stage, force, k, scale, float(drag))


@kernel
def _shape(stretch):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    """Force in units of kT/p, for a number or an array."""
    return 0.25 / (1 - stretch) ** 2 - 0.25 + stretch


@kernel
def _steepness(stretch: float) -> float:
    return 0.5 / (1 - stretch) ** 3 + 1


@kernel
def _stretch(load: float, spring: float, length: float, guess: float) -> float:
    """Solves shape(z) + spring · length · z = load by Newton's method, staying below 1."""
    z = guess
    for _ in range(60):
        change = (load - _shape(z) - spring * length * z) / (_steepness(z) + spring * length)
        z = min(z + change, (z + 1) / 2)
        if abs(change) < 1e-9:
            break
    return z


@kernel
def _fit(
    stage: Floats, force: Floats, k: float, scale: float, drag: float
) -> tuple[float, float, Floats]:
    """Gauss–Newton. Gives the length, its variance for independent blocks, and the residuals."""
    reached = max(stage[-1] - force[-1] / k, 0.1)
    length = reached / _stretch(max(force[-1] / scale, 0.1), 0.0, 1.0, 0.5)
    residuals, sensitivities = np.empty(stage.size), np.empty(stage.size)
    for _ in range(30):
        z = 0.0
        for i in range(stage.size):
            # The tip's drag is the free one, less the share of the motion that bends the spring.
            gradient = scale * _steepness(z) / length
            for _ in range(2):
                lag = drag * gradient / (k + gradient)
                z = _stretch((k * stage[i] + lag) / scale, k / scale, length, z)
                gradient = scale * _steepness(z) / length
            residuals[i] = force[i] - k * (stage[i] - z * length)
            sensitivities[i] = -z * k * gradient / (k + gradient)
        influences = sensitivities / (sensitivities**2).sum()
        change = min(max((influences * residuals).sum(), -0.3 * length), 0.5 * length)
        length += change
        if not abs(change) > 1e-6 * length:
            break
    # Block by block, since the force is quietest near the peak, where it tells the most.
    variance = ((influences * residuals) ** 2 / (1 - influences * sensitivities)).sum()
    return length, variance, residuals
