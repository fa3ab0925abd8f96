"""Each function measures one property of the engine over many simulated pulls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.curves import prepare_retract
from spa_core.fitting.windows import FEWEST_SAMPLES
from spa_core.synthetic import (
    CASES,
    Experiment,
    Jump,
    LowPass,
    NoiseStep,
    Sawtooth,
    SawtoothRecording,
)

EXTENSION = np.linspace(30, 47, 35)
NEAR = 0.5  # nm of stage travel


@dataclass(frozen=True)
class Accuracy:
    """Means over pulls. σ² errors are relative, and count only pulls that resolve it."""

    force_bias: float
    force_rms: float
    diffusion_bias: float
    diffusion_rms: float
    force_coverage: float
    gradient_coverage: float
    diffusion_coverage: float
    noise_coverage: float
    noise_width: float
    """The distance between the limits on the noise sd, nm."""
    resolved: float


def accuracy(case: Experiment, models: Iterable[spa.Model]) -> Accuracy:
    x = EXTENSION
    truth = {
        "force": case.force(x),
        "gradient": case.gradient(x),
        "diffusion": case.diffusion_at(x),
    }
    rows = []
    for model in models:
        force, diffusion = (
            model.force(x) - truth["force"],
            model.diffusion(x) / truth["diffusion"] - 1,
        )
        covered = [_covers(model.band(name, x), value) for name, value in truth.items()]
        noise = np.nan if case.low_pass else _covers(model.noise_interval(), case.noise_sd)
        width = np.ptp(model.noise_interval())
        errors = force.mean(), rms(force), diffusion.mean(), rms(diffusion)
        rows.append([*errors, *covered, noise, width, model.resolution.resolved])
    return Accuracy(*np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan))


def rms(values: Floats) -> float:
    return float(np.sqrt((values**2).mean()))


def _covers(limits: tuple, truth: Floats | float) -> float:
    return float(np.mean((limits[0] <= truth) & (truth <= limits[1])))


@dataclass(frozen=True)
class Rejections:
    windows_at_5: float
    windows_at_1: float
    traces: float
    paper_windows_at_5: float


def rejections(models: Iterable[spa.Model], lag: int = 1) -> Rejections:
    tests = [spa.q_test(model, lag) for model in models]
    p_value = np.concatenate([test.p_value for test in tests])
    return Rejections(
        float((p_value < 0.05).mean()),
        float((p_value < 0.01).mean()),
        float(np.mean([test.overall_p_value < 0.05 for test in tests])),
        float(np.mean([test.statistic > 1.645 for test in tests])),
    )


_SIMULATION = Experiment(
    spring_constant=800.0, stiffness=40.0, start=0.0, speed=1e9, sample_rate=2e12, samples=4001,
    diffusion=2e9, diffusion_decay=0.0, quality=0.3, noise_sd=0.0,
)  # fmt: skip
BEYOND_THE_PAPER = {
    "A with mass": replace(CASES["A"], quality=1.0),
    "A with mass and a Bessel filter": replace(CASES["A"], quality=0.7, low_pass=LowPass()),
    "A with mass and averaging": replace(CASES["A"], quality=0.7, low_pass=LowPass(kind="boxcar")),
    "MD with mass": _SIMULATION,
    "MD with mass and memory": replace(_SIMULATION, memory=((0.3, 1e-12), (0.5, 1e-11))),
}


def harmonic(window: int, windows: int = 15) -> Experiment:
    return replace(CASES["A"], stiffness=10.0, diffusion_decay=0.0, samples=window * windows)


def false_transitions(models: Iterable[spa.Model]) -> float:
    return float(np.mean([bool(spa.find_transitions(model)) for model in models]))


def noise_step_found(seeds: Sequence[int]) -> float:
    times = np.random.default_rng(seeds[0]).uniform(0.05, 0.45, len(seeds))
    cases = (replace(CASES["A"], noise_step=NoiseStep(time=time)) for time in times)
    return float(np.mean([_found(*job, "noise") for job in zip(cases, seeds, times, strict=True)]))


def jump_found(seeds: Sequence[int]) -> float:
    case = replace(CASES["A"], jump=Jump())
    return float(np.mean([_found(case, seed, case.jump_time, "force") for seed in seeds]))


def _found(case: Experiment, seed: int, time: float, kind: str) -> bool:
    transitions = spa.find_transitions(spa.fit(case.simulate(seed)))
    return any(t.kind == kind and abs(t.time - time) * case.speed < NEAR for t in transitions)


def prepared(raw: SawtoothRecording, stated: float = 1.0) -> spa.Trace:
    """As read from a file whose spring constant is `stated` times the true one."""
    return prepare_retract(
        raw.time,
        raw.stage,
        raw.force * stated,
        spring_constant=raw.settings.spring_constant * stated,
        temperature=raw.settings.temperature,
        name="simulated",
        source=spa.Source(),
    )


def calibration_flagged(settings: Sawtooth, seeds: Sequence[int]) -> Floats:
    """The share of curves flagged with the spring constant right, doubled and halved."""
    rows = []
    for raw in map(settings.simulate, seeds):
        baselines = (prepared(raw, stated).baseline for stated in (1.0, 2.0, 0.5))
        rows.append([bool(b and b.calibration in ("suspect", "averaged")) for b in baselines])
    return np.mean(rows, axis=0)


def sawtooth_force_bias(settings: Sawtooth, seeds: Sequence[int]) -> float:
    """Over every tooth after the first, at the true extension of each stage position."""
    errors = []
    for raw in map(settings.simulate, seeds):
        trace = prepared(raw)
        # Zeroing the drag away moves the apparent extension by drag/k.
        shift = np.median(trace.stage - raw.true_stage) + settings.drag / settings.spring_constant
        for tooth in spa.find_teeth(trace)[1:]:
            if len(tooth.trace) >= FEWEST_SAMPLES:
                index = int(np.searchsorted(raw.rupture_times, np.median(tooth.trace.time)))
                model = spa.fit(tooth.trace)
                x = np.linspace(*model.extension_range, 30)[3:-3]
                errors.append((model.force(x) - settings.force(x - shift, tooth=index)).mean())
    return float(np.mean(errors))
