"""A whole virtual AFM retract: contact, unfolding domains, detachment and the free cantilever."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, floats
from ..trace import Source, Trace
from ..units import BOLTZMANN, ROOM_TEMPERATURE
from .molecule import Molecule, extension_at, tabulate, tension
from .recorder import STUCK, LowPass, Pull, record, require_positive

# A domain that survived its neighbour's rupture is loaded at least this much further, nm.
_LEAST_TRAVEL = 1.0


@dataclass(frozen=True, kw_only=True, eq=False)
class SawtoothRecording:
    """What the instrument would save, and the truth behind it. There is one rupture per tooth."""

    settings: "Sawtooth"
    time: Floats = field(repr=False)
    stage: Floats = field(repr=False)
    force: Floats = field(repr=False)
    true_stage: Floats = field(repr=False)
    """Free of sensor noise, and zero at contact."""
    true_zero: Floats = field(repr=False)
    """What `force` would read with the cantilever straight."""
    rupture_times: Floats
    rupture_forces: Floats
    contour_lengths: Floats

    @property
    def ruptures(self) -> Ints:
        """The first sample after each rupture; the last rupture is the detachment."""
        return np.searchsorted(self.time, self.rupture_times, side="right")

    @property
    def trace(self) -> Trace:
        """The recording as it stands, with no preparation and no measured baseline."""
        k = self.settings.spring_constant
        return Trace(
            time=self.time,
            stage=self.stage,
            extension=self.stage - self.force / k,
            spring_constant=k,
            temperature=self.settings.temperature,
            name="simulated sawtooth",
            source=Source(format="simulated"),
        )


@dataclass(frozen=True, kw_only=True)
class Sawtooth:
    """A polyprotein pulled at constant speed, in pN, nm, s and K. σ² is the same everywhere."""

    spring_constant: float = 50.0
    temperature: float = ROOM_TEMPERATURE
    speed: float = 1000.0
    sample_rate: float = 20_000.0
    diffusion: float = 600.0
    noise_sd: float = 0.15
    low_pass: LowPass | None = None

    domains: int = 6
    """How many unfold. The detachment makes one tooth more."""
    attached: bool = True
    """False for a miss, which has no teeth."""
    contour_length: float = 30.0
    """Before the first unfolding."""
    increment: float = 28.4
    persistence_length: float = 0.4
    unfolding_force: float = 200.0
    unfolding_force_sd: float = 20.0
    detachment_force: float = 350.0
    adhesion: float = 0.0
    """The force at which the tip leaves the surface."""

    indentation: float = 10.0
    """Stage travel in contact, nm."""
    free_travel: float = 150.0
    """Stage travel after the detachment, nm."""

    zeroed: bool = True
    """Subtract the drag, as a lab does by putting the free retract baseline at zero."""
    force_offset: float = 0.0
    stage_offset: float = 0.0
    tilt: float = 0.0
    """Slope of the baseline, pN per nm of stage travel."""
    wander: float = 0.0
    """Amplitude of the optical interference, pN; its phase depends on the seed."""
    wander_period: float = 340.0
    """In nm of stage travel: about half of the laser's wavelength."""
    stage_noise_sd: float = 0.0
    stage_resolution: float = 0.0
    """The stage sensor rounds to this step, nm; 0 for no rounding."""

    def __post_init__(self) -> None:
        require_positive(self, "spring_constant", "temperature", "speed", "sample_rate")
        require_positive(self, "diffusion", "contour_length", "persistence_length")

    @property
    def drag(self) -> float:
        """The force on the free, moving cantilever, pN."""
        return BOLTZMANN * self.temperature * self.speed / self.diffusion

    def force(self, x: ArrayLike, *, tooth: int) -> Floats:
        """The true internal force within a tooth, counted from 0."""
        length = float(self.contour_length + tooth * self.increment)
        return tabulate(self._molecule, length, floats(np.ravel(x)))[0].reshape(np.shape(x))

    def simulate(self, seed: int = 0) -> SawtoothRecording:
        rng = np.random.default_rng(seed)
        teeth = self.domains + 1 if self.attached else 0
        lengths = self.contour_length + self.increment * np.arange(teeth, dtype=float)
        forces = rng.normal(self.unfolding_force, self.unfolding_force_sd, teeth)
        forces[-1:] = self.detachment_force
        releases = self._release_stages(lengths, forces)
        release_times = (releases + self.indentation) / self.speed
        samples = round((release_times[-1] + self.free_travel / self.speed) * self.sample_rate)
        pull = Pull(
            stage_start=-self.indentation,
            speed=self.speed,
            spring_constant=self.spring_constant,
            thermal_energy=BOLTZMANN * self.temperature,
            start=0.0,
            diffusion=self.diffusion,
            diffusion_decay=0.0,
            noise_sd=self.noise_sd,
            lowest=0.0,
        )
        force = record(
            pull,
            self._molecule,
            contour_lengths=[STUCK, *lengths, math.inf],
            change_times=list(release_times),
            sample_rate=self.sample_rate,
            samples=samples,
            low_pass=self.low_pass,
            rng=rng,
        )
        time = np.arange(samples) / self.sample_rate
        stage = self.speed * time - self.indentation
        zero = self._zero(stage, rng)
        return SawtoothRecording(
            settings=self,
            time=time,
            stage=self._sensed(stage, rng),
            force=self.spring_constant * force + zero,
            true_stage=stage,
            true_zero=zero,
            rupture_times=release_times[1:],
            rupture_forces=forces,
            contour_lengths=lengths,
        )

    @property
    def _molecule(self) -> Molecule:
        return Molecule(chain_force=BOLTZMANN * self.temperature / self.persistence_length)

    def _release_stages(self, lengths: Floats, forces: Floats) -> Floats:
        """The stage when the tip leaves the surface, and then at each rupture."""
        k = self.spring_constant
        stages = [self.adhesion / k]
        for length, force in zip(lengths, forces, strict=True):
            x = extension_at(self._molecule, length, force)
            gradient = tension(self._molecule, length, x)[1]
            stage = x + (force + self.drag * k / (k + gradient)) / k
            stages.append(max(stage, stages[-1] + _LEAST_TRAVEL))
        return floats(stages)

    def _zero(self, stage: Floats, rng: np.random.Generator) -> Floats:
        phase = 2 * np.pi * (stage / self.wander_period + rng.random())
        offset = self.force_offset - (self.drag if self.zeroed else 0)
        return offset + self.tilt * stage + self.wander * np.sin(phase)

    def _sensed(self, stage: Floats, rng: np.random.Generator) -> Floats:
        sensed = stage + self.stage_offset + rng.normal(0, self.stage_noise_sd, stage.size)
        if self.stage_resolution:
            return np.round(sensed / self.stage_resolution) * self.stage_resolution
        return sensed
