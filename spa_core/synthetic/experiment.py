"""One tooth of a virtual pulling experiment, and the reference cases."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, floats
from ..trace import Source, Trace
from ..units import BOLTZMANN, ROOM_TEMPERATURE
from .molecule import Molecule, extension_at, tabulate
from .recorder import LowPass, Pull, record, require_positive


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
class NoiseStep:
    """From `time` on, the instrument noise's sd is `factor` times as large."""

    time: float = 0.25
    factor: float = 2.0


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """dξ = σ²/kT · (k(λ − ξ) − F(ξ)) dt + √2 σ dB, read as Itô, in pN, nm, s and K.

    The pull starts at rest at the extension `start`, and
    σ² = diffusion · exp(−diffusion_decay · (ξ − start)). Vary one with `dataclasses.replace`.
    """

    spring_constant: float = 50.0
    temperature: float = ROOM_TEMPERATURE
    speed: float = 50.0
    sample_rate: float = 20_000.0
    samples: int = 10_000
    start: float = 28.0
    diffusion: float = 600.0
    diffusion_decay: float = 0.03
    noise_sd: float = 0.15
    contour_length: float = 56.0
    persistence_length: float = 0.4
    stiffness: float | None = None
    """Replaces the worm-like chain by the harmonic molecule F = stiffness · ξ; 0 is a free tip."""
    low_pass: LowPass | None = None
    hump: Hump | None = None
    jump: Jump | None = None
    noise_step: NoiseStep | None = None

    def __post_init__(self) -> None:
        require_positive(self, "spring_constant", "temperature", "sample_rate", "samples")
        require_positive(self, "diffusion", "contour_length", "persistence_length")

    def force(self, x: ArrayLike, *, jumped: bool = False) -> Floats:
        """The true internal force, pN, before the jump unless `jumped`."""
        return self._tabulate(x, jumped)[0]

    def gradient(self, x: ArrayLike, *, jumped: bool = False) -> Floats:
        return self._tabulate(x, jumped)[1]

    def diffusion_at(self, x: ArrayLike) -> Floats:
        return self.diffusion * np.exp(-self.diffusion_decay * (floats(x) - self.start))

    def stage_at(self, time: ArrayLike) -> Floats:
        rest = self.start + self.force(self.start) / self.spring_constant
        return rest + self.speed * floats(time)

    @property
    def jump_time(self) -> float:
        """When the contour length jumps, the same for every seed; infinite if it never does."""
        if self.jump is None or self.speed <= 0:
            return math.inf
        x = extension_at(self._molecule, float(self.contour_length), float(self.jump.force))
        return float(x + self.jump.force / self.spring_constant - self.stage_at(0)) / self.speed

    def simulate(self, seed: int = 0) -> Trace:
        step = self.noise_step or NoiseStep(time=math.inf)
        pull = Pull(
            stage_start=float(self.stage_at(0)),
            speed=self.speed,
            spring_constant=self.spring_constant,
            thermal_energy=BOLTZMANN * self.temperature,
            start=self.start,
            diffusion=self.diffusion,
            diffusion_decay=self.diffusion_decay,
            noise_sd=self.noise_sd,
            noise_step_time=step.time,
            noise_step_factor=step.factor,
        )
        deflection = record(
            pull,
            self._molecule,
            contour_lengths=[self._contour_length(False), self._contour_length(True)],
            change_times=[self.jump_time],
            sample_rate=self.sample_rate,
            samples=self.samples,
            low_pass=self.low_pass,
            rng=np.random.default_rng(seed),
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
    def _molecule(self) -> Molecule:
        hump = self.hump or Hump(height=0.0)
        chain_force = BOLTZMANN * self.temperature / self.persistence_length
        return Molecule(
            chain_force=chain_force if self.stiffness is None else 0.0,
            stiffness=float(self.stiffness or 0),
            hump_height=float(hump.height),
            hump_position=float(hump.position),
            hump_width=float(hump.width),
        )

    def _contour_length(self, jumped: bool) -> float:
        return float(self.contour_length + (self.jump.length if jumped and self.jump else 0))

    def _tabulate(self, x: ArrayLike, jumped: bool) -> Floats:
        table = tabulate(self._molecule, self._contour_length(jumped), floats(np.ravel(x)))
        return table.reshape(2, *np.shape(x))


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
