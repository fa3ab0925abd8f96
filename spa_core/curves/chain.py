"""A polymer chain, fitted to one tooth."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats, kernel
from ..trace import Trace
from . import elasticity
from .polymer import PROTEIN, PROTEIN_PERSISTENCE, Polymer
from .series import block_means

_BLOCKS, _MOST_BLOCKS = 24, 200
_FEWEST_SAMPLES = 6
# A chain that misses the tooth by more than this share of its peak, or twice
# the share of its rise, does not describe it.
_WORST_MISFIT = 0.12
_WORST_ERROR, _WORST_PERSISTENCE_ERROR = 0.1, 0.5
# A fall or a rise between blocks is real if it exceeds this many of their standard deviations.
_CLEAR = 4.0


class TetherState(NamedTuple):
    """A tether under given forces."""

    extension: Floats
    compliance: Floats
    """In nm/pN."""
    relative: Floats
    """The molecule's own extension over its contour length."""


@dataclass(frozen=True, kw_only=True)
class Chain:
    """The molecule of one tooth, with whatever is in series with it. In pN and nm."""

    polymer: Polymer
    """With this tooth's persistence length, if that was fitted."""
    contour_length: float
    """Of the molecule alone."""
    contour_length_error: float
    """Standard error from the scatter and from a measured persistence length, given both zeros."""
    persistence_length_error: float
    """0 if the length was given."""
    shared_error: float
    """The part of the contour length's error that comes from a shared persistence length."""
    thermal_energy: float
    misfit: float
    """How far the tooth departs from the chain beyond its noise: root mean square, pN."""
    start: int = 0
    """The first sample of the tooth that it describes. Before that, something else held too."""

    @property
    def persistence_length(self) -> float:
        return self.polymer.persistence_length

    def force(self, extension: ArrayLike) -> Floats:
        """The internal force; NaN beyond the reach of an inextensible tether."""
        x, tether = floats(extension), self.polymer.tether(self.contour_length)
        return elasticity.forces_at(tether, self.thermal_energy, x.ravel()).reshape(x.shape)

    def under(self, force: ArrayLike) -> TetherState:
        forces, tether = floats(force), self.polymer.tether(self.contour_length)
        table = elasticity.stretches(tether, self.thermal_energy, forces.ravel())
        return TetherState(*table.reshape(3, *forces.shape))

    def held(self, stage: Floats, spring_constant: float, drag: float) -> Floats:
        """Rows of its own force and of the measured one, at these positions of the stage."""
        tether = self.polymer.tether(self.contour_length)
        return elasticity.forces_held(
            tether, self.thermal_energy, stage, float(spring_constant), drag
        )

    def gradient_at(self, force: float) -> float:
        """The tether's stiffness when it pulls with `force`, pN/nm."""
        return 1 / float(self.under(force).compliance)

    def residuals(self, trace: Trace) -> tuple[Floats, Floats]:
        """In blocks of its tooth: the chain's force, and the measured force less the expected.

        They are compared at the same position of the stage, with the drag allowed for.
        """
        _, stage, force, k, drag = blocks_of(trace[self.start :])
        internal, expected = self.held(stage, k, drag)
        return internal, force - expected


class ToothBlocks(NamedTuple):
    """A tooth as the fits of `elasticity` take it."""

    thermal_energy: float
    stage: Floats
    force: Floats
    spring_constant: float
    drag: float


def blocks_of(trace: Trace, count: int = _BLOCKS) -> ToothBlocks:
    count = min(count, len(trace))
    stage, force = block_means(trace.stage, count), block_means(trace.force, count)
    drag = float(trace.baseline.drag) if trace.baseline else 0.0
    return ToothBlocks(trace.thermal_energy, stage, force, float(trace.spring_constant), drag)


def protein_length(extension: float, force: float, thermal_energy: float) -> float:
    """The contour length of the unfolded protein that pulls with `force` at this extension."""
    return extension / elasticity.worm_like(force * PROTEIN_PERSISTENCE / thermal_energy)[0]


def fit_chain(trace: Trace, polymer: Polymer = PROTEIN) -> Chain | None:
    """The chain that fits all of one tooth's internal force, or None if no chain describes it.

    The force is fitted against the stage and not against the extension, whose noise is the
    force's own. The cantilever's drag is allowed for as in `fit`, so the two can be overlaid.
    """
    if not _can_hold_a_chain(trace):
        return None
    blocks, tether = blocks_of(trace), polymer.tether(0.0)
    table = (elasticity.fit_both if polymer.fitted else elasticity.fit_length)(tether, *blocks)
    _, length, persistence, _ = tether[0].tolist()
    residuals, force = table[0], blocks.force
    scatter = float(residuals @ residuals) / (force.size - 1 - polymer.fitted)
    changes = residuals[1:] - residuals[:-1]
    noise = float(changes @ changes) / (2 * changes.size)
    # Residuals that run together are worth fewer independent blocks.
    together = max(1, 2 * scatter / max(noise, 1e-300) - 1)
    error, share = (abs(v * together) ** 0.5 for v in elasticity.variances(table, polymer.fitted))
    misfit = max(scatter - noise, 0) ** 0.5
    peak, rise = float(force[-3:].max()), float(force.max() - force.min())
    if not (
        misfit < _WORST_MISFIT * min(peak, 2 * rise)
        and peak > max(2 * noise**0.5, blocks.thermal_energy / persistence)
        and error < _WORST_ERROR * length
        and share < _WORST_PERSISTENCE_ERROR
    ):
        return None
    shared = 0.0
    if polymer.persistence_error:
        shared = (
            abs(elasticity.persistence_score(table)[2]) * polymer.persistence_error / persistence
        )
    return Chain(
        polymer=replace(polymer, persistence_length=persistence) if polymer.fitted else polymer,
        contour_length=length,
        contour_length_error=(error**2 + shared**2) ** 0.5,
        persistence_length_error=share * persistence + polymer.persistence_error,
        shared_error=shared,
        thermal_energy=blocks.thermal_energy,
        misfit=misfit,
    )


def fit_last_chain(trace: Trace, polymer: Polymer = PROTEIN) -> Chain | None:
    """The chain that holds when a tooth ends, fitted to as much of the tooth as it describes.

    One chain's force can only rise. Where the force falls within a tooth, something else that
    shared the load has let go, so the chain may begin at such a fall as well as at the start.
    """
    if chain := fit_chain(trace, polymer):
        return chain
    if not _can_hold_a_chain(trace):
        return None
    force = blocks_of(trace).force
    for block in np.flatnonzero(_troughs(force)).tolist():
        start = block * len(trace) // force.size
        if chain := fit_chain(trace[start:], polymer):
            return replace(chain, start=start)
    return None


def nearest_length(trace: Trace, polymer: Polymer) -> float:
    """The contour length that fits best, whether or not that chain describes the trace."""
    # ToothBlocks of two and of three samples would weigh a short tooth's noise unevenly.
    count, tether = len(trace) // (len(trace) // _MOST_BLOCKS + 1), polymer.tether(0.0)
    elasticity.fit_length(tether, *blocks_of(trace, count))
    return float(tether[0, elasticity.CONTOUR])


def _can_hold_a_chain(trace: Trace) -> bool:
    return len(trace) >= _FEWEST_SAMPLES and trace.origin != "simulation" and trace.speed > 0


@kernel
def _troughs(force: Floats) -> Floats:
    """1 at each block where a clear fall ends and a clear rise to the tooth's end begins."""
    bends = np.abs(force[:-2] - 2 * force[1:-1] + force[2:])
    clear = _CLEAR * np.median(bends) / (0.6745 * np.sqrt(6))
    found, top = np.zeros(force.size), force[0]
    for i in range(1, force.size - 3):
        if force[i] <= force[i + 1] and force[i] < min(top, force[-2:].max()) - clear:
            found[i], top = 1.0, force[i]
        top = max(top, force[i])
    return found
