"""One tooth of a virtual pulling experiment, and the reference cases."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..errors import InputError
from ..trace import Source, Trace
from .apparatus import Apparatus
from .filters import LowPass
from .limits import require_positive
from .molecule import Molecule
from .motion import Rig
from .recorder import NoiseStep, Phase, record


@dataclass(frozen=True, kw_only=True)
class Hump:
    """A Gaussian bump on the force curve: height in pN, position and width (its sd) in nm."""

    height: float = 20.0
    position: float = 42.0
    width: float = 0.7


@dataclass(frozen=True, kw_only=True)
class Jump:
    """The contour grows by `length` nm once the stage has loaded the molecule to `force` pN."""

    force: float = 130.0
    length: float = 3.0


@dataclass(frozen=True, kw_only=True)
class Experiment(Apparatus):
    """dξ = σ²/kT · (k(λ − ξ) − F(ξ)) dt + √2 σ dB, read as Itô, in pN, nm, s and K.

    The pull starts at rest at the extension `start`, and the probe has
    σ² = diffusion · exp(−diffusion_decay · (ξ − start)). With mass or memory, the equation is
    Langevin's with the friction kT/σ². Vary one with `dataclasses.replace`.
    """

    speed: float = 50.0
    samples: int = 10_000
    start: float = 28.0
    diffusion_decay: float = 0.03
    memory: tuple[tuple[float, float], ...] = ()
    """Friction with memory: pairs of a share of kT/diffusion and its correlation time in s."""
    contour_length: float = 56.0
    persistence_length: float = 0.4
    stiffness: float | None = None
    """Replaces the worm-like chain by the harmonic molecule F = stiffness · ξ; 0 is a free tip."""
    hump: Hump | None = None
    jump: Jump | None = None
    noise_step: NoiseStep | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "samples", "contour_length", "persistence_length")
        if not all(share >= 0 and 0 < time < math.inf for share, time in self.memory):
            raise InputError(
                f"simulation: the memory is {self.memory}. "
                "Give pairs of a share of the friction and a positive time."
            )
        if self._instant_share < 0 or (self._instant_share == 0 and not self.quality):
            raise InputError(
                f"simulation: the memory's shares add up to {1 - self._instant_share:g}. "
                "Keep their sum below 1; a probe with mass also allows exactly 1."
            )

    def force(self, x: ArrayLike, *, jumped: bool = False) -> Floats:
        """The true internal force, pN, before the jump unless `jumped`."""
        return self._molecule(jumped).tabulate(x)[0]

    def gradient(self, x: ArrayLike, *, jumped: bool = False) -> Floats:
        return self._molecule(jumped).tabulate(x)[1]

    def diffusion_at(self, x: ArrayLike) -> Floats:
        """The true long-time σ² of the probe and the molecule together."""
        probe = self.diffusion * np.exp(-self.diffusion_decay * (floats(x) - self.start))
        return probe / (1 + probe * self._molecule().friction / self.thermal_energy)

    def stage_at(self, time: ArrayLike) -> Floats:
        rest = self.start + self.force(self.start) / self.spring_constant
        return rest + self.speed * floats(time)

    @property
    def jump_time(self) -> float:
        """When the contour length jumps, the same for every seed; infinite if it never does."""
        if self.jump is None or self.speed <= 0:
            return math.inf
        x = self._molecule().extension_at(self.jump.force)
        return float(x + self.jump.force / self.spring_constant - self.stage_at(0)) / self.speed

    def simulate(self, seed: int = 0) -> Trace:
        pull = Rig(
            stage_start=float(self.stage_at(0)),
            speed=self.speed,
            spring_constant=self.spring_constant,
            thermal_energy=self.thermal_energy,
            mass=self.mass,
            start=self.start,
            diffusion=self.diffusion,
            diffusion_decay=self.diffusion_decay,
            instant_share=self._instant_share,
        )
        phases = [Phase(self._molecule(), self.jump_time), Phase(self._molecule(jumped=True))]
        rng = np.random.default_rng(seed)
        deflection = record(
            self, pull, phases, self.samples, rng, memory=self.memory, noise_step=self.noise_step
        )
        time = np.arange(self.samples) / self.sample_rate
        stage = self.stage_at(time)
        return Trace(
            time=time,
            stage=stage,
            extension=np.subtract(stage, deflection, out=deflection),
            spring_constant=self.spring_constant,
            temperature=self.temperature,
            name="simulated pull",
            source=Source(format="simulated"),
        )

    @property
    def _instant_share(self) -> float:
        return round(1 - sum(share for share, _ in self.memory), 12)

    def _molecule(self, jumped: bool = False) -> Molecule:
        hump = self.hump or Hump(height=0.0)
        chain_force = self.thermal_energy / self.persistence_length
        return Molecule(
            chain_force=chain_force if self.stiffness is None else 0.0,
            contour_length=self.contour_length + (self.jump.length if jumped and self.jump else 0),
            stiffness=self.stiffness or 0.0,
            hump_height=hump.height,
            hump_position=hump.position,
            hump_width=hump.width,
            friction=0.0 if self.stiffness == 0 else self.molecule_friction,
        )


CASES = {
    # A typical AFM pull.
    "A": Experiment(),
    # Instrument noise dominates.
    "B": Experiment(diffusion=60.0, noise_sd=0.30),
    # The tip relaxes as fast as it is sampled.
    "C": Experiment(diffusion=2000.0, noise_sd=0.10),
    # As short and fast as a tooth from a Veeco PicoForce.
    "D": Experiment(samples=105, sample_rate=8929.0, speed=2138.0),
    # Noise at 400 kHz, and a four-pole Bessel filter before sampling.
    "E": Experiment(diffusion=300.0, noise_sd=0.30, low_pass=LowPass(cutoff=4000.0)),
}
