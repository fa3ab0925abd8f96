"""Pulled systems whose free energy is known exactly. Energies are in kT, and friction is 1."""

from dataclasses import dataclass, replace

import numba
import numpy as np
from scipy import special

import spa_core as spa

TEMPERATURE = 300.0
KT = 0.01380649 * TEMPERATURE
_GRID = np.linspace(-6, 6, 3001)


@dataclass(frozen=True)
class System:
    """barrier·(x² − 1)² + tilt·x + stiffness·x²/2, pulled from −reach to reach.

    Two slow coordinates can be hidden in it. One follows x on a spring of stiffness `coupling`,
    with the time constant `lag`. The other switches at `rate` to a state that gains `switch`·x.
    """

    barrier: float = 5.0
    tilt: float = 1.5
    stiffness: float = 0.0
    spring: float = 60 / KT
    reach: float = 1.5
    coupling: float = 0.0
    lag: float = 1.0
    switch: float = 0.0
    rate: float = 0.0

    def energy(self, x):
        bare = self.barrier * (x**2 - 1) ** 2 + self.tilt * x + self.stiffness * x**2 / 2
        return bare - np.logaddexp(0, self.switch * x)

    def with_spring(self, stage):
        held = self.spring / 2 * (_GRID - np.asarray(stage)[..., None]) ** 2
        return -special.logsumexp(-self.energy(_GRID) - held, axis=-1)

    def truth(self, profile):
        """In pN·nm at the profile's positions, and zero where the profile is."""
        energy = (self.with_spring if profile.includes_spring else self.energy)(profile.position)
        return KT * (energy - energy[0 if profile.energy[0] == 0 else -1])

    @property
    def change(self):
        return KT * float(np.diff(self.with_spring([-self.reach, self.reach]))[0])

    def pulls(self, rng, count, duration, *, forward=True, samples=2000, time_unit=1e-9):
        """Each begins in equilibrium. A time of 1 lets the bare coordinate diffuse by √2."""
        stage = np.linspace(-self.reach, self.reach, samples + 1) * (1 if forward else -1)
        weight = special.softmax(-self.energy(_GRID) - self.spring / 2 * (_GRID - stage[0]) ** 2)
        x = rng.choice(_GRID, count, p=weight)
        y = x + rng.standard_normal(count) / np.sqrt(self.coupling or 1)
        switched = rng.random(count) < special.expit(self.switch * x)
        stiffest = self.spring + self.coupling + self.stiffness + 16 * self.barrier
        steps = int(duration / samples * stiffest / 0.15) + 1
        values = np.array([float(value) for value in vars(self).values()])
        paths = _integrate(values, stage, x, y, switched, duration / samples / steps, steps, rng)
        time = np.linspace(0, duration * time_unit, samples + 1)
        shared = {"spring_constant": self.spring * KT, "temperature": TEMPERATURE}
        return [
            spa.Trace(time=time, stage=stage, extension=path, origin="simulation", **shared)
            for path in paths
        ]

    def duration_for(self, dissipation):
        """About how long a pull takes that dissipates this much, without hidden coordinates."""
        stage = np.linspace(-self.reach, self.reach, 61)
        held = self.spring / 2 * (_GRID - stage[:, None]) ** 2
        density = special.softmax(-self.energy(_GRID) - held, axis=1)
        flux = np.cumsum(density * self.spring * (_GRID - (density @ _GRID)[:, None]), axis=1)
        friction = np.where(density > 1e-9, flux**2 / (density + 1e-300), 0).sum(axis=1)
        return (2 * self.reach) ** 2 * friction.mean() * (_GRID[1] - _GRID[0]) ** 2 / dissipation


@numba.njit(cache=True)
def _integrate(values, stage, x0, y0, switched0, dt, steps, rng):
    """Heun's scheme for x, and exact steps for the hidden coordinates."""
    barrier, tilt, stiffness, spring, _, coupling, lag, switch, rate = values
    paths = np.empty((x0.size, stage.size))
    kept = np.exp(-dt / lag)
    shake = np.sqrt((1 - kept**2) / coupling) if coupling else 0.0
    for pull in range(x0.size):
        x, y, switched = x0[pull], y0[pull], switched0[pull]
        paths[pull, 0] = x
        for row in range(1, stage.size):
            for step in range(steps):
                held = stage[row - 1] + (stage[row] - stage[row - 1]) * (step + 0.5) / steps
                load = spring * held + coupling * y + switch * switched - tilt
                slope = spring + coupling + stiffness
                kick = np.sqrt(2 * dt) * rng.standard_normal()
                first = load - slope * x - 4 * barrier * x * (x * x - 1)
                z = x + first * dt + kick
                x += (first + load - slope * z - 4 * barrier * z * (z * z - 1)) * dt / 2 + kick
                if coupling:
                    y = x + (y - x) * kept + shake * rng.standard_normal()
                if rate:
                    hazard = rate * np.exp(switch * x * (-0.5 if switched else 0.5))
                    switched ^= rng.random() < -np.expm1(-hazard * dt)
            paths[pull, row] = x
    return paths


def _between(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth(rng, dissipation):
    system = System(barrier=0, stiffness=rng.uniform(0, 10), spring=_between(rng, 15, 300))
    return system, system.duration_for(dissipation)


def double_well(rng, dissipation):
    system = System(barrier=rng.uniform(2, 8), spring=_between(rng, 15, 200))
    return system, system.duration_for(dissipation)


def high_barrier(rng, dissipation):
    """The spring is too soft to hold the molecule on its barrier."""
    system = System(barrier=rng.uniform(8, 16), spring=rng.uniform(14, 22), reach=2.0)
    return system, min(system.duration_for(dissipation), 16 / dissipation**0.5 * 4)


def lagging(rng, dissipation):
    """Most of the dissipation is that of a hidden coordinate, which may all but stand still."""
    share, slowness = rng.uniform(0.5, 0.95), _between(rng, 0.03, 10)
    system = System(barrier=rng.uniform(0, 3), spring=_between(rng, 60, 300))
    duration = min(system.duration_for(dissipation * (1 - share)), 40)
    felt = slowness * (1 + slowness * np.expm1(-1 / slowness))
    coupling = dissipation * share / (2 * system.reach) ** 2 / felt
    return replace(system, coupling=coupling, lag=slowness * duration), duration


def switching(rng, dissipation):
    """A hidden state flips late in each pull, and the work scatters little however late."""
    system = System(barrier=0, stiffness=2, spring=_between(rng, 60, 300))
    duration, switch = system.duration_for(0.3), max(dissipation, 3) * rng.uniform(0.9, 3)
    rate = switch * system.reach / duration / np.expm1(dissipation / 2)
    return replace(system, switch=switch, rate=rate), duration


FAMILIES = (smooth, double_well, high_barrier, lagging, switching)


def any_ensemble(rng, family):
    """A system, and 10 to 60 pulls of it: one way, both ways, or at two speeds."""
    system, duration = family(rng, _between(rng, 0.5, 100))
    count, design = round(_between(rng, 10, 60)), rng.choice(["one", "one", "both", "speeds"])
    pulls = system.pulls(rng, count, duration)
    dissipation = (np.mean([pull.work[-1] for pull in pulls]) - system.change) / KT
    if design == "both":
        pulls += system.pulls(rng, count, duration, forward=False)
    elif design == "speeds":
        pulls += system.pulls(rng, count, duration / 3)
    return system, pulls, dissipation, str(design)


def is_off(system, profile):
    """Whether the truth lies more than 1 kT outside the band anywhere."""
    truth = system.truth(profile)
    return bool(np.maximum(profile.low - truth, truth - profile.high).max() > KT)
