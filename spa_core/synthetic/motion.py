"""Langevin dynamics of the tip, in fine steps."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, inner
from .molecule import Molecule, tension

# Heun's method is off by about (this share)²/4 in the thermal variance: 0.06%.
_STEP_PER_RELAXATION = 0.05
# BAOAB has the exact thermal variance, and is off by (this angle)²/24 in the resonance: 0.04%.
_RADIANS_PER_STEP = 0.1
_FEWEST_STEPS_PER_SAMPLE = 10
# With these, the spectrum of a probe with mass is off by 0.3% at half the sample rate.
_FEWEST_STEPS_WITH_MASS = 16


class Rig(NamedTuple):
    """The stage and the probe."""

    stage_start: float
    speed: float
    spring_constant: float
    thermal_energy: float
    mass: float
    start: float
    """The tip's position at time zero."""
    diffusion: float
    """The bare probe's long-time σ² at `start`, leaving out the surface."""
    diffusion_decay: float = 0.0
    instant_share: float = 1.0
    """The share of the probe's friction that has no memory."""
    surface_friction: float = 0.0
    surface_range: float = 1.0
    lowest: float = -math.inf
    """The tip bounces off a surface at this extension."""


class Tip(NamedTuple):
    time: float
    x: float
    velocity: float


# Each row of `memory` is one term of the friction with memory: a spring in series with a dashpot.
_STIFFNESS, _LIFETIME, _FORCE = range(3)


@inner
def advance(
    rig: Rig,
    molecule: Molecule,
    memory: Floats,
    tip: Tip,
    until: float,
    sample_rate: float,
    rng: np.random.Generator,
) -> Tip:
    if rig.mass > 0:
        longest = 1 / (sample_rate * _FEWEST_STEPS_WITH_MASS)
        return _advance_with_mass(rig, molecule, memory, tip, until, longest, rng)
    longest = 1 / (sample_rate * _FEWEST_STEPS_PER_SAMPLE)
    return _advance_without_mass(rig, molecule, memory, tip, until, longest, rng)


@inner
def _advance_without_mass(
    rig: Rig,
    molecule: Molecule,
    memory: Floats,
    tip: Tip,
    until: float,
    longest_step: float,
    rng: np.random.Generator,
) -> Tip:
    """Heun's rule for the drift, with the noise taken at the start of each step as Itô asks."""
    k, x, remaining = rig.spring_constant, tip.x, until - tip.time
    stage = rig.stage_start + rig.speed * tip.time
    while remaining > 1e-6 * longest_step:
        force, gradient = tension(molecule, x)
        friction, growth, surface_slope = _friction(rig, molecule, x)
        mobility = 1 / friction
        coupling = held = stiffening = 0.0
        if len(memory):
            coupling, stiffening = math.sqrt(growth), growth * _total(memory, _STIFFNESS)
        relaxation = friction / (k + abs(gradient) + stiffening)
        step = min(remaining, longest_step, _STEP_PER_RELAXATION * relaxation)
        if len(memory):
            _forget(memory, step / 2, rig.thermal_energy, rng)
            held = coupling * _total(memory, _FORCE)
        # Near the surface, this force keeps Boltzmann's distribution, which Itô's rule would not.
        held -= rig.thermal_energy * surface_slope * mobility
        kick = math.sqrt(2 * rig.thermal_energy * mobility * step) * rng.standard_normal()
        drift = mobility * (k * (stage - x) - force + held)
        trial = x + drift * step + kick
        stage += rig.speed * step
        slope = rig.diffusion_decay * (friction - molecule.friction) + surface_slope
        mobility *= 1 - slope * mobility * (trial - x)
        held -= stiffening * (trial - x)
        trial_drift = mobility * (k * (stage - trial) - tension(molecule, trial)[0] + held)
        moved = (drift + trial_drift) / 2 * step + kick
        x += moved
        if len(memory):
            _strain(memory, coupling * moved)
            _forget(memory, step / 2, rig.thermal_energy, rng)
        if x < rig.lowest:
            x = 2 * rig.lowest - x
        remaining -= step
    return Tip(until, x, 0.0)


@inner
def _advance_with_mass(
    rig: Rig,
    molecule: Molecule,
    memory: Floats,
    tip: Tip,
    until: float,
    longest_step: float,
    rng: np.random.Generator,
) -> Tip:
    """BAOAB: half a push, half a move, friction with its noise, half a move and half a push."""
    k, x, velocity, remaining = rig.spring_constant, tip.x, tip.velocity, until - tip.time
    stage = rig.stage_start + rig.speed * tip.time
    force, gradient = tension(molecule, x)
    coupling = held = stiffening = 0.0
    if len(memory):
        coupling = math.sqrt(_friction(rig, molecule, x)[1])
        held, stiffening = coupling * _total(memory, _FORCE), _total(memory, _STIFFNESS)
    while remaining > 1e-6 * longest_step:
        frequency = math.sqrt((k + abs(gradient) + coupling**2 * stiffening) / rig.mass)
        steps = remaining * max(1 / longest_step, frequency / _RADIANS_PER_STEP)
        step = remaining / max(math.ceil(steps - 1e-6), 1)
        velocity += step / 2 * (k * (stage - x) - force + held) / rig.mass
        first_half = step / 2 * velocity
        friction, growth, _ = _friction(rig, molecule, x + first_half)
        velocity = _thermalise(
            velocity, step * friction / rig.mass, rig.thermal_energy / rig.mass, rng
        )
        x += first_half + step / 2 * velocity
        if len(memory):
            coupling = math.sqrt(growth)
            _strain(memory, coupling * first_half)
            _forget(memory, step, rig.thermal_energy, rng)
            _strain(memory, coupling * step / 2 * velocity)
            held = coupling * _total(memory, _FORCE)
        if x < rig.lowest:
            x, velocity = 2 * rig.lowest - x, -velocity
        stage += rig.speed * step
        force, gradient = tension(molecule, x)
        velocity += step / 2 * (k * (stage - x) - force + held) / rig.mass
        remaining -= step
    return Tip(until, x, velocity)


@inner
def _friction(rig: Rig, molecule: Molecule, x: float) -> tuple[float, float, float]:
    """The friction without memory, the probe's growth since the start, and the surface's slope."""
    growth = math.exp(rig.diffusion_decay * (x - rig.start)) if rig.diffusion_decay else 1.0
    probe = rig.instant_share * growth * rig.thermal_energy / rig.diffusion
    surface = 0.0
    if rig.surface_friction:
        surface = probe * rig.surface_friction * math.exp(-x / rig.surface_range)
    return probe + surface + molecule.friction, growth, -surface / rig.surface_range


@inner
def _thermalise(value: float, lifetimes: float, variance: float, rng: np.random.Generator) -> float:
    """Decay and noise. The trapezoid rule, unlike exp, keeps long-time friction exact in steps."""
    kept = (2 - lifetimes) / (2 + lifetimes)
    return kept * value + math.sqrt(variance * (1 - kept**2)) * rng.standard_normal()


@inner
def _forget(memory: Floats, step: float, thermal_energy: float, rng: np.random.Generator) -> None:
    for i in range(len(memory)):
        variance = thermal_energy * memory[i, _STIFFNESS]
        memory[i, _FORCE] = _thermalise(
            memory[i, _FORCE], step / memory[i, _LIFETIME], variance, rng
        )


@inner
def _strain(memory: Floats, distance: float) -> None:
    for i in range(len(memory)):
        memory[i, _FORCE] -= memory[i, _STIFFNESS] * distance


@inner
def _total(memory: Floats, column: int) -> float:
    total = 0.0
    for i in range(len(memory)):
        total += memory[i, column]
    return total
