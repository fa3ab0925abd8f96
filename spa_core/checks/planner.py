"""Can an instrument resolve σ²? The answer comes from fitting simulated pulls of known truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..errors import InputError
from ..fitting.model import Model, engine_parts, fit
from ..synthetic import Experiment, Hump, LowPass
from ..units import BOLTZMANN

MOST_SAMPLES = 1_000_000
_LAST_EXTENSION = 49.0
# "Yes" takes a value from this share of the pulls, with at most this root-mean-square error.
_USUALLY = 0.8
_USEFUL_ERROR = 0.25


@dataclass(frozen=True, kw_only=True)
class Setup:
    """An instrument that stretches a worm-like chain from 28 to 49 nm. In pN, nm and s."""

    spring_constant: float = 50.0
    speed: float = 50.0
    sample_rate: float = 20_000.0
    diffusion: float = 600.0
    """The probe's σ² at the start of the pull; it falls by 3% a nanometre."""
    quality: float = 0.0
    """Q of the free probe; 0 for no mass."""
    molecule_friction: float = 0.0
    noise_sd: float = 0.15
    """Of the white noise as recorded, after any filter or averaging."""
    flicker_corner: float = 0.0
    """Below this frequency the detector's 1/f noise exceeds its white noise."""
    averaging: float = 0.0
    """Each sample is the mean over this whole number of sampling intervals; 0: a snapshot."""
    cutoff: float = 0.0
    """The −3 dB frequency of a four-pole Bessel filter, as a share of the sample rate; 0: none."""
    hump: float = 0.0
    """The height of a narrow hump in the force at 42 nm."""
    run: int = 0
    """The seed of the thermal motion and the noise."""

    def experiment(self) -> Experiment:
        low_pass = LowPass(kind="boxcar") if self.averaging else None
        if self.cutoff:
            low_pass = LowPass(cutoff=self.cutoff * self.sample_rate, averaged=self.averaging > 0)
        pull = Experiment(
            spring_constant=self.spring_constant,
            speed=self.speed,
            sample_rate=self.sample_rate,
            diffusion=self.diffusion,
            quality=self.quality,
            molecule_friction=self.molecule_friction,
            flicker_corner=self.flicker_corner,
            low_pass=low_pass,
            smoothing=round(self.averaging) or 1,
            hump=Hump(height=self.hump, width=0.1) if self.hump else None,
        )
        end = _LAST_EXTENSION + pull.force(_LAST_EXTENSION) / self.spring_constant
        samples = (end - pull.stage_at(0)) / self.speed * self.sample_rate if self.speed else 0
        if not 2 <= samples <= MOST_SAMPLES:
            raise InputError(
                f"simulation: this pull would have {samples:,.0f} samples, and it takes 2 to "
                f"{MOST_SAMPLES:,}. Change the speed or the sampling rate."
            )
        return replace(
            pull, samples=round(float(samples)), noise_sd=self.noise_sd / pull.noise_gain
        )


def relaxation_time(experiment: Experiment, x: float) -> float:
    """How long a thermal fluctuation lasts at the extension `x`, in s, leaving out any hump."""
    stiffness = experiment.spring_constant + replace(experiment, hump=None).gradient(x)
    return float(BOLTZMANN * experiment.temperature / (experiment.diffusion_at(x) * stiffness))


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One fit's mean σ² and its 95% limits, each divided by the truth."""

    ratio: float
    """NaN where σ² is unresolved."""
    low: float
    high: float
    force_error: float
    """Root mean square along the pull, pN."""
    reason: str
    """Why σ² is unresolved, if it is."""


def score_fit(model: Model, experiment: Experiment) -> Trial:
    x = engine_parts(model).curves.extension
    truth = np.exp(np.log(experiment.diffusion_at(x)).mean())
    ratio, low, high = (float(value / truth) for value in model.mean_diffusion())
    force_error = float(np.sqrt(np.mean((model.force(x) - experiment.force(x)) ** 2)))
    reason = model.resolution.reason
    return Trial(ratio=ratio, low=low, high=high, force_error=force_error, reason=reason)


def run_trials(experiment: Experiment, repeats: int = 20, *, seed: int = 0) -> Iterator[Trial]:
    """Simulate and fit with the automatic settings, one pull for each item that is asked for."""
    for repeat in range(repeats):
        yield score_fit(fit(experiment.simulate(seed + repeat)), experiment)


@dataclass(frozen=True, kw_only=True)
class Plan:
    answer: Literal["yes", "roughly", "no"]
    message: str
    error: float
    """The root mean square of ln(σ² found / σ² true), over the pulls that gave a value."""
    force_error: float
    """Root mean square, pN."""


def judge_trials(trials: Sequence[Trial]) -> Plan:
    ratios = np.array([trial.ratio for trial in trials if np.isfinite(trial.ratio)])
    share = ratios.size / len(trials)
    error = float(np.sqrt(np.mean(np.log(ratios) ** 2))) if ratios.size else np.nan
    tally = f"{ratios.size} of {len(trials)} simulated pulls give σ² a value"
    if ratios.size:
        off = f"{np.expm1(error):.0%}" if error < np.log(2) else f"a factor of {np.exp(error):.1f}"
        tally += f", typically off by {off}"
    reasons = [trial.reason for trial in trials if trial.reason]
    answer: Literal["yes", "roughly", "no"]
    if share >= _USUALLY and np.expm1(error) <= _USEFUL_ERROR:
        answer, message = "yes", f"Yes, this instrument resolves σ²: {tally}."
    elif share >= 0.5 and error < np.log(2):
        answer, message = "roughly", f"This instrument resolves σ² only roughly: {tally}."
    else:
        answer, message = "no", f"No, this instrument does not resolve σ²: {tally}."
    if share < _USUALLY and reasons:
        message += (" In the others, " if ratios.size else " ") + max(reasons, key=reasons.count)
    return Plan(
        answer=answer,
        message=message,
        error=error,
        force_error=float(np.sqrt(np.mean([trial.force_error**2 for trial in trials]))),
    )
