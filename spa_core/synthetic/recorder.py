"""The detector: it watches the tip at a fine rate, adds its noise, and filters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, floats, kernel
from .apparatus import Apparatus
from .disturbances import flicker
from .filters import UNFILTERED
from .molecule import Molecule
from .motion import Rig, Tip, advance


@dataclass(frozen=True, kw_only=True)
class NoiseStep:
    """From `time` on, the instrument noise's sd is `factor` times as large."""

    time: float = 0.25
    factor: float = 2.0


class Phase(NamedTuple):
    """What holds the tip, and up to what time. With None, the tip lies on the surface."""

    molecule: Molecule | None
    until: float = math.inf


class _Watch(NamedTuple):
    """When the detector looks, in ticks of the fine rate, and its white noise."""

    sample_rate: float
    tick: float
    first: float
    earliest: float
    """Ticks before this one only settle the filter, and see the tip at rest."""
    noise_sd: float
    step_time: float
    step_factor: float


def record(
    apparatus: Apparatus,
    rig: Rig,
    phases: Sequence[Phase],
    samples: int,
    rng: np.random.Generator,
    *,
    memory: Sequence[tuple[float, float]] = (),
    noise_step: NoiseStep | None = None,
) -> Floats:
    """The measured deflection, nm, from time zero on."""
    low_pass, smoothing = apparatus.low_pass or UNFILTERED, apparatus.smoothing
    step = noise_step or NoiseStep(time=math.inf)
    # An average needs the motion on both sides of its sample, so it starts before time zero.
    lead = (smoothing - 1) / 2 * low_pass.oversampling
    first = -lead - (low_pass.span - 1) / (2 if low_pass.centred else 1)
    watch = _Watch(
        sample_rate=float(apparatus.sample_rate),
        tick=1 / float(apparatus.fine_rate),
        first=first,
        earliest=first if low_pass.centred else -lead,
        noise_sd=float(apparatus.noise_sd),
        step_time=float(step.time),
        step_factor=float(step.factor),
    )
    rig = Rig(*map(float, rig))
    tip = _first_tip(rig, phases[0].molecule, watch.earliest * watch.tick, rng)
    # Filtering the departure from the first deflection starts the filter settled.
    resting = rig.stage_start + rig.speed * tip.time - tip.x
    fine = np.empty((int(samples) + smoothing - 2) * low_pass.oversampling + low_pass.span)
    terms, filled = _memory_terms(apparatus, memory, rng), 0
    for molecule, until in phases:
        held = (molecule or Molecule()).as_floats()
        stuck = molecule is None
        tip, filled = _follow(rig, held, stuck, terms, tip, float(until), watch, fine, filled, rng)
    fine -= resting
    _disturb(fine, apparatus, watch, rng.spawn(1)[0])
    deflection = low_pass.apply(fine, apparatus.sample_rate)
    if smoothing > 1:
        deflection = floats(np.convolve(deflection, np.full(smoothing, 1 / smoothing), "valid"))
    deflection += resting
    return deflection


def _first_tip(rig: Rig, molecule: Molecule | None, time: float, rng: np.random.Generator) -> Tip:
    """The tip at a `time` of zero or less, on its way to `rig.start`."""
    if molecule is None:
        return Tip(time, rig.lowest, 0.0)
    k = rig.spring_constant
    following = k / (k + abs(float(molecule.tabulate(rig.start)[1])))
    velocity = rng.normal(0, math.sqrt(rig.thermal_energy / rig.mass)) if rig.mass else 0.0
    return Tip(time, rig.start + following * rig.speed * time, velocity)


def _memory_terms(
    apparatus: Apparatus, memory: Sequence[tuple[float, float]], rng: np.random.Generator
) -> Floats:
    shares, lifetimes = np.reshape(memory, (-1, 2)).T
    stiffness = shares * apparatus.friction / lifetimes
    force = rng.normal(0, np.sqrt(apparatus.thermal_energy * stiffness))
    return floats(np.column_stack([stiffness, lifetimes, force]))


def _disturb(fine: Floats, apparatus: Apparatus, watch: _Watch, rng: np.random.Generator) -> None:
    count, rate = fine.size, apparatus.fine_rate
    if apparatus.flicker_corner:
        noise = flicker(apparatus.flicker_corner, count, rate, rng)
        step = np.clip(np.ceil(watch.step_time * rate - watch.first), 0, count)
        noise[int(step) :] *= watch.step_factor
        noise *= watch.noise_sd
        fine += noise
    for vibration in apparatus.vibrations:
        fine += vibration.draw(count, rate, rng)
    if apparatus.second_mode:
        first = apparatus.resonance if apparatus.quality else apparatus.corner
        variance = apparatus.thermal_energy / apparatus.spring_constant
        fine += apparatus.second_mode.draw(count, rate, rng, first=first, variance=variance)


@kernel
def _follow(
    rig: Rig,
    molecule: Molecule,
    stuck: bool,
    memory: Floats,
    tip: Tip,
    until: float,
    watch: _Watch,
    fine: Floats,
    filled: int,
    rng: np.random.Generator,
) -> tuple[Tip, int]:
    """Go on filling `fine` with the noisy deflection, up to the time `until`."""
    for i in range(filled, fine.size):
        now = max(watch.first + i, watch.earliest) * watch.tick
        end = min(now, until)
        if stuck:
            tip = Tip(max(end, tip.time), rig.lowest, 0.0)
        elif end > tip.time:
            tip = advance(rig, molecule, memory, tip, end, watch.sample_rate, rng)
        if now > until:
            return tip, i
        noise = watch.noise_sd * (watch.step_factor if now >= watch.step_time else 1)
        fine[i] = rig.stage_start + rig.speed * now - tip.x + noise * rng.standard_normal()
    return tip, fine.size
