"""Cycles of stretching and relaxing a hairpin in optical tweezers."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..arrays import Floats, Ints, floats, kernel
from ..errors import InputError
from ..trace import Source, SpringlessTrace, ThermalRecording, Trace
from ..units import BOLTZMANN, ROOM_TEMPERATURE
from .hairpin import Hairpin, TetherTables
from .limits import require_count, require_not_negative, require_positive

Sampling = Literal["instant", "averaged", "steep"]
_VISCOSITY = 0.89e-9  # of water, pN·s/nm²
_SLOWEST_FINE_RATE = 150_000.0
# The steep filter works on this many values for each sample that it keeps.
_STEEP = 4
_MOST_JUMPS = 200_000


class TrueJump(NamedTuple):
    time: float
    before: int
    after: int
    """The states, from 0 for the folded one."""


class _Bead(NamedTuple):
    """The motion that stretches the tether, and how it is watched."""

    stiffness: float
    friction: float
    thermal_energy: float
    tick: float
    ticks: int
    """For each value that is kept."""
    averaged: bool
    prompt: float
    """The share of the signal that the photodiode passes at once."""
    diode_decay: float
    breaks_at: float


@dataclass(frozen=True, kw_only=True, eq=False)
class TweezersRecording:
    """What the instrument saved, and what truly happened."""

    tweezers: "Tweezers"
    time: Floats = field(repr=False)
    stage: Floats = field(repr=False)
    """The traps' separation."""
    force: Floats = field(repr=False)
    turns: Ints = field(repr=False)
    """Sweep i holds the samples from turns[i] to turns[i + 1]."""
    jumps: tuple[TrueJump, ...] = field(repr=False)

    @property
    def distance(self) -> Floats:
        """Between the beads."""
        return self.stage - self.force / self.tweezers.spring_constant

    def sweeps(self, name: str = "hairpin", *, against: str | None = None) -> list[Trace]:
        """Stretches and relaxes in turn. `against` "distance" or "stage" drops the stiffness."""
        common = {
            "time": self.time,
            "temperature": self.tweezers.temperature,
            "origin": "tweezers",
            "source": Source(format="simulated", files=(name,), sha256=("",)),
        }
        sweeps: list[Trace] = []
        position = getattr(self, against or "distance")
        for number, (start, stop) in enumerate(pairwise(self.turns.tolist()), start=1):
            part = {**common, "time": self.time[start:stop], "name": f"{name} #{number}"}
            if against:
                part |= {"stage": position[start:stop], "recorded_force": self.force[start:stop]}
            else:
                part |= {"stage": self.stage[start:stop], "extension": position[start:stop]}
                part["spring_constant"] = self.tweezers.spring_constant
            sweeps.append((SpringlessTrace if against else Trace)(**part))  # type: ignore[arg-type]
        return sweeps


@dataclass(frozen=True, kw_only=True)
class Tweezers:
    """In pN, nm, s and K. Two traps are alike, and their force is the mean of both beads'."""

    hairpin: Hairpin = field(default_factory=Hairpin)
    traps: int = 2
    trap_stiffness: float = 0.25
    bead_diameter: float = 2000.0
    temperature: float = ROOM_TEMPERATURE
    cycles: int = 10
    speed: float = 100.0
    forces: tuple[float, float] = (6.0, 22.0)
    """The traps turn where the folded tether bears the first, and the open one the second."""
    pause: float = 0.0
    """At each turn."""
    sample_rate: float = 20_000.0
    sampling: Sampling = "averaged"
    """Each sample is one instant's value, the mean over its step, or cut off by a steep filter."""
    diode: tuple[float, float] | None = None
    """The photodiode's corner in Hz, and the share α of the signal that passes it at once."""
    noise_sd: float = 0.02
    """White noise on each sample of force."""
    smoothing: float | None = None
    """The cutoff in Hz of a Butterworth filter that is run both ways over the saved data."""

    unevenness: float = 0.0
    """The speed swings by this share of itself, a few times in a sweep."""
    drift: float = 0.0
    """Of the true separation against the recorded one, nm/s."""
    force_offset: float = 0.0
    wander: float = 0.0
    """The zero of force makes a random walk of this size in a second."""
    position_zero: float = 0.0
    position_noise: float = 0.0
    breaks_at: float = math.inf
    """The time at which the tether breaks."""

    def __post_init__(self) -> None:
        require_positive(self, "trap_stiffness", "bead_diameter", "temperature", "speed")
        require_positive(self, "sample_rate")
        require_not_negative(self, "pause", "noise_sd", "unevenness", "wander", "position_noise")
        require_count(self, "cycles")
        if self.traps not in (1, 2) or self.sampling not in get_args(Sampling):
            kinds = ", ".join(get_args(Sampling))
            raise InputError(f"simulation: give 1 or 2 traps, and a sampling from {kinds}.")
        if not 0 < self.forces[0] < self.forces[1] <= 100:
            raise InputError("simulation: give two rising forces, above 0 and up to 100 pN.")

    @property
    def thermal_energy(self) -> float:
        return BOLTZMANN * self.temperature

    @property
    def spring_constant(self) -> float:
        """Of the traps in series."""
        return self.trap_stiffness / self.traps

    @property
    def friction(self) -> float:
        """Against a change of the beads' distance, by Stokes's law, pN·s/nm."""
        return 3 * math.pi * _VISCOSITY * self.bead_diameter / self.traps

    @property
    def diffusion(self) -> float:
        """The true σ², nm²/s."""
        return self.thermal_energy / self.friction

    def separation(self, state: int, force: Floats | float) -> Floats:
        """Of the traps, at which this state bears this force."""
        tether = self.hairpin.extension(state, force, self.thermal_energy)
        return np.asarray(tether + force / self.spring_constant)

    def simulate(self, seed: int = 0) -> TweezersRecording:
        rng = np.random.default_rng(seed)
        low = float(self.separation(0, self.forces[0]))
        high = float(self.separation(len(self.hairpin.lengths), self.forces[1]))
        moving = max(round((high - low) / self.speed * self.sample_rate), 8)
        progress = np.minimum(np.arange(moving + round(self.pause * self.sample_rate)) / moving, 1)
        progress += self.unevenness * np.sin(6 * np.pi * progress) / (6 * np.pi)
        stage = np.tile(low + (high - low) * np.append(progress, 1 - progress), self.cycles)
        time = np.arange(stage.size) / self.sample_rate
        force, jumps = self._record(stage + self.drift * time, self.breaks_at, rng)
        force += self.force_offset
        if self.wander:
            force += rng.normal(0, self.wander / self.sample_rate**0.5, force.size).cumsum()
        stage += self.position_zero
        if self.position_noise:
            stage += rng.normal(0, self.position_noise, stage.size)
        if self.smoothing:
            from scipy import signal

            sections = signal.butter(4, self.smoothing, fs=self.sample_rate, output="sos")
            stage, force = floats(signal.sosfiltfilt(sections, [stage, force]))
        turns = progress.size * np.arange(2 * self.cycles + 1)
        return TweezersRecording(
            tweezers=self, time=time, stage=stage, force=force, turns=turns, jumps=jumps
        )

    def thermal_recording(self, duration: float = 5.0, seed: int = 0) -> ThermalRecording:
        """The same beads with no tether."""
        stage = np.zeros(round(duration * self.sample_rate))
        force, _ = self._record(stage, -1.0, np.random.default_rng(seed))
        return ThermalRecording(
            time=np.arange(stage.size) / self.sample_rate,
            stage=stage,
            extension=-force / self.spring_constant,
            spring_constant=self.spring_constant,
            temperature=self.temperature,
            name="simulated beads",
            origin="tweezers",
            source=Source(format="simulated"),
        )

    def _record(
        self, stage: Floats, breaks_at: float, rng: np.random.Generator
    ) -> tuple[Floats, tuple[TrueJump, ...]]:
        values = _STEEP if self.sampling == "steep" else 1
        rate = values * self.sample_rate
        ticks = math.ceil(max(_SLOWEST_FINE_RATE, 8 * self.sample_rate) / rate)
        corner, prompt = self.diode or (math.inf, 1.0)
        bead = _Bead(
            stiffness=float(self.spring_constant),
            friction=self.friction,
            thermal_energy=self.thermal_energy,
            tick=1 / (rate * ticks),
            ticks=ticks,
            averaged=self.sampling != "instant",
            prompt=float(prompt),
            diode_decay=math.exp(-2 * math.pi * corner / (rate * ticks)),
            breaks_at=float(breaks_at),
        )
        path = np.interp(np.arange(values * stage.size) / values, np.arange(stage.size), stage)
        start = float(self.hairpin.extension(0, self.forces[0], self.thermal_energy))
        tables = self.hairpin.tables(self.thermal_energy, self.spring_constant)
        force, jumps = _move(bead, tables, path, start if breaks_at > 0 else 0.0, rng)
        if values > 1:
            from scipy import signal

            force = signal.resample_poly(force, 1, values, padtype="line")
        force = force + rng.normal(0, self.noise_sd, force.size)
        return force, tuple(TrueJump(time, int(a), int(b)) for time, a, b in jumps.tolist())


@kernel
def _move(
    bead: _Bead, tether: TetherTables, stage: Floats, x: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The force at each position of the traps, and rows of each jump's time and states."""
    force, jumps, count = np.empty(stage.size), np.empty((_MOST_JUMPS, 3)), 0
    state, patience, last_cell = 0, rng.exponential(), tether.force.shape[1] - 2
    slow = true = bead.stiffness * (stage[0] - x)
    decay = kick = stiffness = 0.0
    for i in range(stage.size):
        step, total = (stage[min(i + 1, stage.size - 1)] - stage[i]) / bead.ticks, 0.0
        for tick in range(bead.ticks):
            offset = tick + 1 - (bead.ticks + 1) / 2 if bead.averaged else tick + 1.0 - bead.ticks
            trap, now = stage[i] + offset * step, (i * bead.ticks + offset) * bead.tick
            cell = min(max(int(trap / tether.spacing), 0), last_cell)
            slope = pull = 0.0
            if now < bead.breaks_at:
                opening, closing = tether.opening[state, cell], tether.closing[state, cell]
                patience -= (opening + closing) * bead.tick
                if patience < 0 and count < _MOST_JUMPS:
                    after = state + 1 if rng.random() * (opening + closing) < opening else state - 1
                    jumps[count, 0], jumps[count, 1], jumps[count, 2] = now, state, after
                    state, patience, count = after, rng.exponential(), count + 1
                slope = (tether.force[state, cell + 1] - tether.force[state, cell]) / tether.spacing
                pull = tether.force[state, cell] + slope * (trap - cell * tether.spacing)
            # The tether is taken as straight over the bead's thermal motion, so the step is exact.
            holding = bead.stiffness**2 / (bead.stiffness - slope)
            if abs(holding - stiffness) > 0.002 * stiffness:
                stiffness = holding
                decay = np.exp(-stiffness * bead.tick / bead.friction)
                kick = np.sqrt(bead.thermal_energy / stiffness * (1 - decay**2))
            rest = trap - pull / bead.stiffness
            x = rest + (x - rest) * decay + kick * rng.standard_normal()
            earlier, true = true, bead.stiffness * (trap - x)
            slow += ((earlier + true) / 2 - slow) * (1 - bead.diode_decay)
            seen = bead.prompt * true + (1 - bead.prompt) * slow
            total = total + seen / bead.ticks if bead.averaged else seen
        force[i] = total
    return force, jumps[:count]
