"""A whole virtual AFM retract: contact, unfolding domains, detachment and the free cantilever."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, floats
from ..trace import Source, Trace
from .apparatus import Apparatus
from .bonds import Bond, breaking_point
from .disturbances import Vibration
from .filters import LowPass
from .limits import require_not_negative, require_positive
from .molecule import Molecule
from .motion import Rig
from .recorder import Phase, record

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
    """Of each tooth, leaving out what an intermediate adds."""
    approach: tuple[Floats, Floats] | None = field(default=None, repr=False)
    """The stage and the force on the way in, in time order and ending in contact."""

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
class Sawtooth(Apparatus):
    """A polyprotein pulled at constant speed, in pN, nm, s and K."""

    speed: float = 1000.0
    surface_friction: float = 0.0
    """The probe's friction is γ·(1 + surface_friction · exp(−distance/surface_range))."""
    surface_range: float = 100.0
    with_approach: bool = False
    """Also record the way in, over the same travel and at the same speed."""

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
    intermediate: float = 0.0
    """Each folded domain lengthens by this many nm, reversibly, around `intermediate_force`."""
    intermediate_force: float = 110.0
    detachment_force: float = 350.0
    unfolding: Bond | None = None
    """Each folded domain then gives way at this rate, unless the molecule detaches first."""
    anchor: Bond | None = None
    """The molecule then detaches at this rate, and at `detachment_force` at the latest."""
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
        super().__post_init__()
        require_positive(self, "speed", "contour_length", "persistence_length")
        require_positive(self, "surface_range", "intermediate_force")
        require_not_negative(self, "surface_friction", "intermediate")

    @property
    def drag(self) -> float:
        """The force on the free, moving cantilever far from the surface, pN."""
        return self.thermal_energy * self.speed / self.diffusion

    def force(self, x: ArrayLike, *, tooth: int) -> Floats:
        """The true internal force within a tooth, counted from 0."""
        return self._molecule(tooth).tabulate(x)[0]

    def gradient(self, x: ArrayLike, *, tooth: int) -> Floats:
        return self._molecule(tooth).tabulate(x)[1]

    def diffusion_at(self, x: ArrayLike, *, attached: bool = True) -> Floats:
        """The true σ² with the tip `x` nm above the surface, with or without the molecule."""
        surface = self.surface_friction * np.exp(-floats(x) / self.surface_range)
        return self.diffusion / (1 + surface + attached * self.molecule_friction / self.friction)

    def simulate(self, seed: int = 0) -> SawtoothRecording:
        rng = np.random.default_rng(seed)
        teeth = self.domains + 1 if self.attached else 0
        molecules = [self._molecule(tooth) for tooth in range(teeth)]
        forces = rng.normal(self.unfolding_force, self.unfolding_force_sd, teeth)
        forces[-1:] = self.detachment_force
        if self.unfolding or self.anchor:
            forces = self._forces_by_rates(molecules, forces, rng)
            molecules = molecules[: forces.size]
        release_times = (self._release_stages(molecules, forces) + self.indentation) / self.speed
        samples = round((release_times[-1] + self.free_travel / self.speed) * self.sample_rate)
        pull = self._rig(stage=-self.indentation, tip=0.0, speed=self.speed)
        phases = [*map(Phase, [None, *molecules], release_times), Phase(Molecule())]
        deflection = record(self, pull, phases, samples, rng)
        time = np.arange(samples) / self.sample_rate
        stage = self.speed * time - self.indentation
        zero = self._zero(stage, rng)
        return SawtoothRecording(
            settings=self,
            time=time,
            stage=self._sensed(stage, rng),
            force=self.spring_constant * deflection + zero,
            true_stage=stage,
            true_zero=zero,
            rupture_times=release_times[1:],
            rupture_forces=forces,
            contour_lengths=floats([molecule.contour_length for molecule in molecules]),
            approach=self._approach(stage[::-1], zero[::-1], rng) if self.with_approach else None,
        )

    def _approach(
        self, stage: Floats, zero: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        # Drag holds the tip back, so it lands after the stage has passed zero.
        far_lag, near_lag = self._drag_at([stage[0], 0.0], attached=False) / self.spring_constant
        pull = self._rig(stage=stage[0], tip=stage[0] + far_lag, speed=-self.speed)
        phases = [Phase(Molecule(), (stage[0] + near_lag) / self.speed), Phase(None)]
        deflection = record(self, pull, phases, stage.size, rng)
        return self._sensed(stage, rng), self.spring_constant * deflection + zero

    def _rig(self, *, stage: float, tip: float, speed: float) -> Rig:
        return Rig(
            stage_start=stage,
            speed=speed,
            spring_constant=self.spring_constant,
            thermal_energy=self.thermal_energy,
            mass=self.mass,
            start=tip,
            diffusion=self.diffusion,
            surface_friction=self.surface_friction,
            surface_range=self.surface_range,
            lowest=0.0,
        )

    def _molecule(self, tooth: int) -> Molecule:
        chain = Molecule(
            chain_force=self.thermal_energy / self.persistence_length,
            contour_length=self.contour_length + tooth * self.increment,
            friction=self.molecule_friction,
        )
        if not self.intermediate:
            return chain
        # The force works over the extension that one domain gains, a share of its added contour.
        stretch = chain.extension_at(self.intermediate_force) / chain.contour_length
        return chain._replace(
            give=self.intermediate * max(self.domains - tooth, 0),
            give_force=self.intermediate_force,
            give_width=self.thermal_energy / (stretch * self.intermediate),
        )

    def _drag_at(self, x: ArrayLike, *, attached: bool) -> Floats:
        return self.thermal_energy * self.speed / self.diffusion_at(x, attached=attached)

    def _forces_by_rates(
        self, molecules: list[Molecule], drawn: Floats, rng: np.random.Generator
    ) -> Floats:
        """The force at each rupture, up to the detachment."""
        k, now, forces = self.spring_constant, self.adhesion / self.spring_constant / self.speed, []
        for tooth, molecule in enumerate(molecules):
            x = np.linspace(0, molecule.extension_at(self.detachment_force), 4000)
            force, gradient = molecule.tabulate(x)
            drag = self._drag_at(x, attached=True) * k / (k + gradient)
            time = (x + (force + drag) / k) / self.speed
            ramp = (time, force, now, self.thermal_energy, rng)
            lets_go = breaking_point(self.anchor, 1, *ramp) if self.anchor else time[-1]
            unfolds = np.interp(drawn[tooth], force, time)
            if self.unfolding:
                unfolds = breaking_point(self.unfolding, self.domains - tooth, *ramp)
            now = float(min(unfolds, lets_go))
            forces.append(np.interp(now, time, force))
            if lets_go <= unfolds:
                break
        return floats(forces)

    def _release_stages(self, molecules: list[Molecule], forces: Floats) -> Floats:
        """The stage when the tip leaves the surface, and then at each rupture."""
        k = self.spring_constant
        stages = [self.adhesion / k]
        for molecule, force in zip(molecules, forces, strict=True):
            x = molecule.extension_at(force)
            drag = self._drag_at(x, attached=True) * k / (k + molecule.tabulate(x)[1])
            stages.append(max(float(x + (force + drag) / k), stages[-1] + _LEAST_TRAVEL))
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


PICOFORCE = Sawtooth(
    spring_constant=52.55,
    sample_rate=8929.0,
    speed=2137.0,
    diffusion=1400.0,
    quality=0.65,
    low_pass=LowPass(kind="boxcar", oversampling=16),
    noise_sd=0.166,
    flicker_corner=850.0,
    vibrations=(Vibration(2610.0, 0.066, 200.0),),
    with_approach=True,
    domains=7,
    contour_length=35.0,
    indentation=35.0,
    free_travel=235.0,
    force_offset=10_000.0,
    wander=20.0,
    wander_period=260.0,
    stage_noise_sd=0.014,
)
"""Poly-I27 on a Veeco PicoForce, in about 2,048 samples. Its spectrum is that of a real day."""
