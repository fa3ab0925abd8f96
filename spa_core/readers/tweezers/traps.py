"""One trap or two, and the single spring and bead that they amount to.

With the beads at x₁ and x₂ from their traps, the tether's length is λ − x₁ − x₂. That is the
model's one coordinate: its spring is the two in series, and the force on it is that spring times
x₁ + x₂. The beads' common motion drops out, and their diffusion coefficients add.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...instrument.free_motion import FreeMotion, stretch_from_density
from ...units import BOLTZMANN, ROOM_TEMPERATURE

# A calibration counts as much as this many samples, which gives σ² to a few percent. Its own
# errors are smaller, but they leave out the bead's size, the temperature and the drift since.
_WORTH = 8192
# A calibration says nothing of the filter before the sampling, so it is used only up to this
# share of the rate, where aliases add 3%. One that measured the photodiode went further.
_REACH, _REACH_WITH_DIODE = 0.1, 0.3


@dataclass(frozen=True, kw_only=True)
class Trap:
    """What its calibration found, in pN/nm, K and Hz."""

    stiffness: float
    temperature: float | None = None
    corner: float | None = None
    sample_rate: float | None = None
    diode_frequency: float = np.inf
    diode_share: float = 1.0
    """The part of the signal's amplitude that the photodiode passes at once."""

    def density(self, frequency: Floats, temperature: float) -> Floats:
        """Of the free bead's position as recorded, nm²/Hz (Berg-Sørensen and Flyvbjerg, 2004)."""
        assert self.corner
        variance = BOLTZMANN * temperature / self.stiffness
        motion = 2 * variance * self.corner / np.pi / (self.corner**2 + frequency**2)
        delayed = (1 - self.diode_share**2) / (1 + (frequency / self.diode_frequency) ** 2)
        return motion * (self.diode_share**2 + delayed)


def series_stiffness(traps: Sequence[Trap]) -> float:
    return 1 / sum(1 / trap.stiffness for trap in traps)


def differential_force(forces: Sequence[Floats], traps: Sequence[Trap]) -> Floats:
    """From each trap's tension. Without their stiffnesses, the traps are taken to be alike."""
    weights = np.array([1 / trap.stiffness for trap in traps] or [1.0] * len(forces))
    total = forces[0] * (weights[0] / weights.sum())
    for force, weight in zip(forces[1:], weights[1:], strict=True):
        total += force * (weight / weights.sum())
    return total


def calibrated_motion(name: str, traps: Sequence[Trap], sample_rate: float) -> FreeMotion | None:
    """The spectrum that the free beads would show, if every calibration gives its corner."""
    if not traps or not all(trap.corner for trap in traps):
        return None
    temperature = traps[0].temperature or ROOM_TEMPERATURE
    slow_diode = any(np.isfinite(trap.diode_frequency) for trap in traps)
    reach = _REACH_WITH_DIODE if slow_diode else _REACH
    frequency = np.linspace(0, reach * sample_rate, _WORTH // 2 + 1)
    density = np.sum([trap.density(frequency, temperature) for trap in traps], axis=0)
    return FreeMotion(
        name=f"{name} (its calibration)",
        spring_constant=series_stiffness(traps),
        temperature=temperature,
        stretches=(stretch_from_density(frequency, density, sample_rate=sample_rate),),
    )
