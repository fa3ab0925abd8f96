"""Brownian dynamics of the tip in fine steps, and the detector that watches it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, floats, kernel
from ..errors import InputError
from .molecule import Molecule, tension

# Heun's method is off by about (this share)²/4 in the thermal variance: 0.06%.
_STEP_PER_RELAXATION = 0.05
_FEWEST_STEPS_PER_SAMPLE = 10

STUCK = 0.0
"""The contour length that stands for a tip held on the surface."""


@dataclass(frozen=True, kw_only=True)
class LowPass:
    """A filter on the noisy deflection, which runs at `oversampling` times the sample rate.

    The instrument's white noise is added at that fine rate, before the filter. A "boxcar"
    averages over each sampling interval and has no cutoff; "rc" has one pole.
    """

    cutoff: float = 4000.0
    """The −3 dB frequency, Hz."""
    kind: Literal["bessel", "butterworth", "rc", "boxcar"] = "bessel"
    poles: int = 4
    oversampling: int = 20

    def sections(self, sample_rate: float) -> Floats:
        """Second-order sections at the fine rate; none for a boxcar."""
        if self.kind == "boxcar":
            return np.empty((0, 6))
        from scipy import signal

        rate = sample_rate * self.oversampling
        if not 0 < self.cutoff < rate / 2:
            raise InputError(
                f"simulation: a cutoff of {self.cutoff:g} Hz cannot be filtered at {rate:g} Hz. "
                "Lower the cutoff or raise the oversampling."
            )
        if self.kind == "bessel":
            return floats(signal.bessel(self.poles, self.cutoff, norm="mag", fs=rate, output="sos"))
        poles = {"butterworth": self.poles, "rc": 1}[self.kind]
        return floats(signal.butter(poles, self.cutoff, fs=rate, output="sos"))


class Pull(NamedTuple):
    """The stage, the probe and the detector's noise."""

    stage_start: float
    speed: float
    spring_constant: float
    thermal_energy: float
    start: float
    diffusion: float
    """σ² at the extension `start`."""
    diffusion_decay: float
    noise_sd: float
    noise_step_time: float = math.inf
    noise_step_factor: float = 1.0
    lowest: float = -math.inf
    """The tip bounces off a surface at this extension."""


def record(
    pull: Pull,
    molecule: Molecule,
    *,
    contour_lengths: list[float],
    change_times: list[float],
    sample_rate: float,
    samples: int,
    low_pass: LowPass | None,
    rng: np.random.Generator,
) -> Floats:
    """The measured deflection, nm. Each change time moves on to the next contour length."""
    return _record(
        Pull(*map(float, pull)),
        molecule,
        floats(contour_lengths),
        floats([*change_times, math.inf]),
        float(sample_rate),
        int(samples),
        int(low_pass.oversampling) if low_pass else 1,
        low_pass.sections(sample_rate) if low_pass else np.empty((0, 6)),
        rng,
    )


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        value = getattr(settings, name)
        if not 0 < value < math.inf:
            what = name.replace("_", " ")
            raise InputError(f"simulation: the {what} is {value}. Give a positive number.")


@kernel
def _record(
    pull: Pull,
    molecule: Molecule,
    contour_lengths: Floats,
    change_times: Floats,
    sample_rate: float,
    samples: int,
    ticks: int,
    sections: Floats,
    rng: np.random.Generator,
) -> Floats:
    tick = 1 / (sample_rate * ticks)
    longest_step = min(tick, 1 / (sample_rate * _FEWEST_STEPS_PER_SAMPLE))
    deflection = np.empty(samples)
    memory = np.zeros((len(sections), 2))
    # Filtering the departure from the first deflection starts the filter settled.
    resting = pull.stage_start - pull.start
    x, state, time = pull.start, 0, 0.0
    for sample in range(samples):
        total = value = 0.0
        for count in range((sample - 1) * ticks + 1, sample * ticks + 1):
            now = max(count, 0) * tick
            while time < now:
                until = min(now, max(change_times[state], time))
                if contour_lengths[state] != STUCK:
                    length = contour_lengths[state]
                    x = _advance(pull, molecule, length, x, time, until, longest_step, rng)
                time = until
                if time >= change_times[state]:
                    state += 1
            noise = pull.noise_sd * (pull.noise_step_factor if now >= pull.noise_step_time else 1)
            value = pull.stage_start + pull.speed * now - x - resting
            value += noise * rng.standard_normal()
            for i in range(len(sections)):
                out = sections[i, 0] * value + memory[i, 0]
                memory[i, 0] = sections[i, 1] * value - sections[i, 4] * out + memory[i, 1]
                memory[i, 1] = sections[i, 2] * value - sections[i, 5] * out
                value = out
            total += value
        deflection[sample] = resting + (value if len(sections) else total / ticks)
    return deflection


@kernel
def _advance(
    pull: Pull,
    molecule: Molecule,
    contour_length: float,
    x: float,
    time: float,
    until: float,
    longest_step: float,
    rng: np.random.Generator,
) -> float:
    """Heun's rule for the drift, with the noise taken at the start of each step as Itô asks."""
    k, remaining = pull.spring_constant, until - time
    stage = pull.stage_start + pull.speed * time
    while remaining > 1e-6 * longest_step:
        force, gradient = tension(molecule, contour_length, x)
        diffusion = pull.diffusion * math.exp(-pull.diffusion_decay * (x - pull.start))
        mobility = diffusion / pull.thermal_energy
        step = min(remaining, longest_step, _STEP_PER_RELAXATION / (mobility * (k + abs(gradient))))
        kick = math.sqrt(2 * diffusion * step) * rng.standard_normal()
        drift = mobility * (k * (stage - x) - force)
        trial = x + drift * step + kick
        stage += pull.speed * step
        mobility *= 1 - pull.diffusion_decay * (trial - x)
        trial_drift = mobility * (k * (stage - trial) - tension(molecule, contour_length, trial)[0])
        x += (drift + trial_drift) / 2 * step + kick
        if x < pull.lowest:
            x = 2 * pull.lowest - x
        remaining -= step
    return x
