"""One trap or two, and the single spring and bead that they amount to.

With the beads at x₁ and x₂ from their traps, the tether's length is λ − x₁ − x₂. That is the
model's one coordinate: its spring is the two in series, and the force on it is that spring times
x₁ + x₂. The beads' common motion drops out, and their diffusion coefficients add.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
# In samples: longer than a bead remembers its place, and too short for a ramp to matter.
_LAG = 128
_PIECES = 32
# Two traps count as unlike from this many standard errors.
_CLEAR = 4.0
# In pN/nm: handles of a hundred nanometres, pulled taut, are no stiffer.
_STIFFEST_TETHER = 4.0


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
    """From each trap's tension. Without their stiffnesses, the fluctuations give their ratio."""
    weights = np.array([1 / trap.stiffness for trap in traps] or compliance_shares(forces))
    total = forces[0] * (weights[0] / weights.sum())
    for force, weight in zip(forces[1:], weights[1:], strict=True):
        total += force * (weight / weights.sum())
    return total


def compliance_shares(tensions: Sequence[Floats]) -> list[float]:
    """Each trap's share of 1/k, which is equal unless the fluctuations clearly say otherwise.

    By equipartition, F₁ − F₂ has the covariance k₁kT with F₁ and −k₂kT with F₂, whatever the
    tether. The slope of their mean against it is therefore (k₁ − k₂) / 2(k₁ + k₂).
    """
    alike = [1 / len(tensions)] * len(tensions)
    if len(tensions) != 2 or tensions[0].size < _LAG + 16 * _PIECES:
        return alike
    first, second = (tension[_LAG:] - tension[:-_LAG] for tension in tensions)
    slopes = []
    for one, other in zip(*(np.array_split(f, _PIECES) for f in (first, second)), strict=True):
        known = np.isfinite(one + other)
        apart, mean = (one - other)[known], (one + other)[known] / 2
        if apart.size > 1 and np.std(apart) > 1e-3 * np.std(mean):
            slopes.append(np.cov(apart, mean)[0, 1] / np.var(apart, ddof=1))
    if len(slopes) < _PIECES / 2:
        return alike
    slope = float(np.median(slopes))
    # The standard error of a median, from the median deviation.
    error = 1.86 * np.median(np.abs(np.subtract(slopes, slope))) / np.sqrt(len(slopes))
    return [0.5 - slope, 0.5 + slope] if _CLEAR * error < abs(slope) < 0.5 else alike


def is_too_quiet(force: Floats, traps: Sequence[Trap], sample_rate: float) -> bool:
    """Whether the force takes smaller steps than these beads would on any tether."""
    if not traps or not all(trap.corner for trap in traps):
        return False
    stiffness = series_stiffness(traps)
    firmer = 1 + _STIFFEST_TETHER / stiffness
    frequency = np.linspace(0, sample_rate / 2, 256)
    density = np.zeros(frequency.size)
    for trap in traps:
        assert trap.corner
        held = replace(trap, stiffness=firmer * trap.stiffness, corner=firmer * trap.corner)
        density += held.density(frequency, trap.temperature or ROOM_TEMPERATURE)
    least = np.mean(density * 4 * np.sin(np.pi * frequency / sample_rate) ** 2) * sample_rate / 2
    return bool(np.var(np.diff(force)) < stiffness**2 * least)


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
