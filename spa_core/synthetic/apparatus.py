"""The simulated probe and detector, which single teeth and whole curves share."""

import math
from dataclasses import dataclass

from ..units import BOLTZMANN, ROOM_TEMPERATURE
from .disturbances import SecondMode, Vibration
from .filters import UNFILTERED, LowPass
from .limits import require_count, require_not_negative, require_positive


@dataclass(frozen=True, kw_only=True)
class Apparatus:
    """In pN, nm, s and K."""

    spring_constant: float = 50.0
    temperature: float = ROOM_TEMPERATURE
    sample_rate: float = 20_000.0
    diffusion: float = 600.0
    """The bare probe's σ², which is kT over its friction γ."""
    quality: float = 0.0
    """Q = √(k·m)/γ of the free probe; 0 is a probe without mass."""
    second_mode: SecondMode | None = None
    molecule_friction: float = 0.0
    """Added to γ, with its own thermal noise, while a molecule is attached; pN·s/nm."""

    noise_sd: float = 0.15
    """The detector's white noise before any filter, nm."""
    flicker_corner: float = 0.0
    """f₁ in Hz: the detector's noise has the density N·(1 + f₁/f) before any filter."""
    vibrations: tuple[Vibration, ...] = ()
    low_pass: LowPass | None = None
    smoothing: int = 1
    """A centred moving average over this many recorded samples."""

    def __post_init__(self) -> None:
        require_positive(self, "spring_constant", "temperature", "sample_rate", "diffusion")
        require_not_negative(self, "quality", "molecule_friction", "noise_sd", "flicker_corner")
        require_count(self, "smoothing")

    @property
    def thermal_energy(self) -> float:
        return BOLTZMANN * self.temperature

    @property
    def friction(self) -> float:
        """The bare probe's γ, pN·s/nm."""
        return self.thermal_energy / self.diffusion

    @property
    def mass(self) -> float:
        """In pN·s²/nm."""
        return (self.quality * self.friction) ** 2 / self.spring_constant

    @property
    def corner(self) -> float:
        """k/(2πγ) in Hz, where the spectrum of a probe without mass has fallen by half."""
        return self.spring_constant / (2 * math.pi * self.friction)

    @property
    def resonance(self) -> float:
        """√(k/m)/2π in Hz; infinite without mass."""
        return self.corner / self.quality if self.quality else math.inf

    @property
    def fine_rate(self) -> float:
        """The rate at which the detector's noise is added, Hz."""
        return self.sample_rate * (self.low_pass or UNFILTERED).oversampling

    @property
    def noise_gain(self) -> float:
        """The sd of the white noise as recorded, divided by `noise_sd`."""
        return (self.low_pass or UNFILTERED).noise_gain(self.sample_rate, self.smoothing)
