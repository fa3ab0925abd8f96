"""Accuracy and speed of curve preparation on simulated sawtooths with known truth.

`python -m benchmarks.teeth` writes the accuracy into docs/validation.md, and with `--timing`
the speed into docs/performance.md.
"""

import argparse
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count, islice

import numpy as np

import spa_core as spa
from spa_core.checks.planner import Setup
from spa_core.curves import removed_zero
from spa_core.synthetic import LowPass, Sawtooth, SawtoothRecording

from .pages import hardware, write

RATES = (1e3, 5e3, 20e3, 100e3, 500e3)
SPRING_CONSTANTS = (3, 6, 20, 60, 200)
QUALITIES = (0, 0.7, 2)
# Below that of the softest cantilevers in water, Hz. A heavier probe rings when the pull starts.
LOWEST_RESONANCE = 250.0
SMALLEST_DROP = 5.0  # noise sd
# A found rupture matches a true one within this much stage travel, nm, or two samples.
MATCH = 2.0

SCENES = {
    "titin, 400 nm/s": Sawtooth(speed=400, adhesion=150),
    "titin, 2,000 nm/s": Sawtooth(speed=2000, adhesion=150),
    "noisy detector": Sawtooth(speed=400, noise_sd=0.5, detachment_force=200),
    "weak domains": Sawtooth(
        speed=400, unfolding_force=115, unfolding_force_sd=10, detachment_force=110
    ),
    "soft cantilever": Sawtooth(
        speed=400, spring_constant=10, diffusion=2000, noise_sd=0.8, unfolding_force=120
    ),
    "filtered, wandering": Sawtooth(speed=400, noise_sd=1.0, wander=30, stage_noise_sd=0.45),
}
ZEROS = {
    "flat": Sawtooth(),
    "tilted, 0.1 pN/nm": Sawtooth(tilt=0.1),
    "wander of 10 pN": Sawtooth(wander=10),
    "wander of 30 pN": Sawtooth(wander=30, wander_period=270),
}


def prepare(recording: SawtoothRecording, *, approach_seed: int | None = None) -> spa.Trace:
    settings = recording.settings
    approach = None
    if approach_seed is not None:
        noise = np.random.default_rng([1, approach_seed]).normal(0, 20, recording.time.size)
        pressed = settings.spring_constant * np.minimum(recording.true_stage, 0)
        approach = recording.stage, recording.true_zero - settings.drag + pressed + noise
    return spa.prepare_retract(
        recording.time,
        recording.stage,
        recording.force,
        spring_constant=settings.spring_constant,
        approach=approach,
    )


def true_drops(recording: SawtoothRecording) -> np.ndarray:
    """Each rupture's fall in equilibrium force, in units of the free cantilever's force sd."""
    settings, k = recording.settings, recording.settings.spring_constant
    stages = settings.speed * recording.rupture_times - settings.indentation
    after = np.zeros(stages.size)
    for tooth, stage in enumerate(stages[:-1]):
        x = np.linspace(0, stage, 2000)
        force = settings.force(x, tooth=tooth + 1)
        after[tooth] = np.interp(stage, x + force / k, force)
    free = recording.true_stage > stages[-1] + 10
    return (recording.rupture_forces - after) / np.std(
        (recording.force - recording.true_zero)[free]
    )


def score(recording: SawtoothRecording) -> tuple[int, np.ndarray, np.ndarray]:
    """How many found ruptures are false, and for each true one its drop and if it was found."""
    teeth = spa.find_teeth(prepare(recording))
    found = np.array([t.rupture_time for t in teeth if t.kind in ("unfolding", "detachment")])
    settings = recording.settings
    tolerance = max(MATCH / settings.speed, 2 / settings.sample_rate)
    close = np.abs(found[:, None] - recording.rupture_times) <= tolerance
    hit = close.any(axis=0)
    return found.size - int(hit.sum()), true_drops(recording), hit


def detection(seeds: range) -> Iterator[str]:
    yield "| Scene | Rate (kHz) | Drops of 5 sd or more | Precision | Recall | Recall, 5 to 6 sd |"
    yield "|---|---|---|---|---|---|"
    for name, scene in SCENES.items():
        for rate in RATES:
            low_pass = LowPass(cutoff=rate / 5, oversampling=4) if "filtered" in name else None
            settings = replace(scene, sample_rate=rate, low_pass=low_pass)
            wrong, drops, hits = zip(*(score(settings.simulate(s)) for s in seeds), strict=True)
            drop, hit = np.concatenate(drops), np.concatenate(hits)
            large = drop >= SMALLEST_DROP
            edge = hit[large & (drop < SMALLEST_DROP + 1)]
            yield (
                f"| {name} | {rate / 1e3:g} | {large.sum()} "
                f"| {hit.sum() / (hit.sum() + sum(wrong)):.3f} | {hit[large].mean():.3f} "
                f"| {edge.sum()} of {edge.size} |"
            )


def any_unbroken_pull(spring_constant: float, quality: float, seed: int) -> spa.Trace:
    """The Simulate tab's pull, with its other settings drawn from the whole of their ranges."""
    rng = np.random.default_rng([2, seed])
    while True:
        speed, rate, diffusion, noise = np.exp(
            rng.uniform(np.log([20, 1e3, 30, 0.02]), np.log([4000, 2e5, 5000, 0.5]))
        )
        experiment = Setup(
            spring_constant=spring_constant,
            speed=speed,
            sample_rate=rate,
            diffusion=diffusion,
            noise_sd=noise,
            cutoff=rng.choice([0, 0, 0, 0.5, 0.3, 0.2, 0.1]),
        ).experiment()
        experiment = replace(experiment, quality=quality)
        # Pulls that last for very many relaxation times are slow to simulate, and easy to judge.
        relaxations = experiment.samples / rate * experiment.corner * (1 + 40 / spring_constant)
        is_real = experiment.resonance >= LOWEST_RESONANCE
        if is_real and 50 <= experiment.samples <= 30_000 and relaxations < 5000:
            return experiment.simulate(seed)


def is_split(pull: spa.Trace) -> bool:
    k = pull.spring_constant
    teeth = spa.find_teeth(
        spa.prepare_retract(pull.time, pull.stage, pull.force, spring_constant=k)
    )
    return [(tooth.start, tooth.stop) for tooth in teeth] != [(0, len(pull))]


def unbroken(seeds: range) -> Iterator[str]:
    yield "| Spring constant (pN/nm) | " + " | ".join(f"Q = {q:g}" for q in QUALITIES) + " |"
    yield "|---" * (1 + len(QUALITIES)) + "|"
    # Each cell has seeds of its own.
    fresh = count(1000 * seeds.start)
    for k in SPRING_CONSTANTS:
        pulls = 10 * len(seeds)
        splits = (
            sum(is_split(any_unbroken_pull(k, q, seed)) for seed in islice(fresh, pulls))
            for q in QUALITIES
        )
        yield f"| {k} | " + " | ".join(f"{split} of {pulls}" for split in splits) + " |"


def zeros(seeds: range) -> Iterator[str]:
    yield "| Baseline | Approach | RMS error (pN) | Stated error (pN) | Within 2 stated errors |"
    yield "|---|---|---|---|---|"
    for name, scene in ZEROS.items():
        for with_approach in (False, True):
            errors, stated = [], []
            for seed in seeds:
                recording = replace(scene, force_offset=500).simulate(seed)
                trace = prepare(recording, approach_seed=seed if with_approach else None)
                miss = removed_zero(trace) - recording.true_zero - scene.drag
                errors.append([miss[t.start : t.stop].mean() for t in spa.find_teeth(trace)])
                stated.append([trace.baseline.zero_error] * len(errors[-1]))
            error, claim = np.concatenate(errors), np.concatenate(stated)
            yield (
                f"| {name} | {'yes' if with_approach else 'no'} | {np.sqrt(np.mean(error**2)):.1f} "
                f"| {np.sqrt(np.mean(claim**2)):.1f} | {np.mean(np.abs(error) < 2 * claim):.0%} |"
            )


def chains(seeds: range) -> Iterator[str]:
    yield "| Speed (nm/s) | Contour length (nm) | Increment (nm) | Rupture force (pN) |"
    yield "|---|---|---|---|"
    for speed in (400, 2000):
        rows = []
        for seed in seeds:
            recording = Sawtooth(speed=speed, stage_offset=70, stage_noise_sd=0.45).simulate(seed)
            teeth = spa.find_teeth(prepare(recording))
            truth = recording.rupture_times, recording.contour_lengths, recording.rupture_forces
            for when, length, force in zip(*truth, strict=True):
                tooth = min(teeth, key=lambda tooth: abs(tooth.time_range[1] - when))
                found = tooth.contour_length, tooth.contour_increment, tooth.rupture_force
                rows.append(np.subtract(found, (length, recording.settings.increment, force)))
        errors = zip(np.nanmean(rows, axis=0), np.nanstd(rows, axis=0), strict=True)
        yield f"| {speed} | " + " | ".join(f"{m:+.2f} ± {s:.2f}" for m, s in errors) + " |"


def quickest(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1e3 * min(times)


def timing(seeds: range) -> Iterator[str]:
    yield "| Samples | Zeroing, the free cantilever's fit and the teeth (ms) |"
    yield "|---|---|"
    scene = Sawtooth(speed=2000, stage_noise_sd=0.45, wander=15)
    duration = scene.simulate(seeds[0]).time[-1]
    for samples in (2048, 200_000, 2_000_000, 20_000_000):
        recording = replace(scene, sample_rate=samples / duration).simulate(seeds[0])
        work = partial(
            lambda raw: spa.find_teeth(prepare(raw))[0].trace.baseline.diffusion, recording
        )
        yield f"| {samples:,} | {quickest(work, max(2, 100_000 // samples)):.1f} |"


def accuracy(seeds: range) -> Iterator[str]:
    yield "## Zeroing and teeth\n"
    options = f"--seed {seeds.start} --curves {len(seeds)}"
    yield f"`python -m benchmarks.teeth {options}` writes this section."
    for study, introduction in (
        (detection, "Ruptures that are found in simulated sawtooths, by scene and sampling rate:"),
        (
            unbroken,
            "Unbroken pulls that did not come out as one whole tooth. They are drawn from the "
            "Simulate tab's ranges, with up to 0.5 nm of noise and a resonance above 250 Hz:",
        ),
        (zeros, "The error of the zero of force under the teeth, with 150 nm of free baseline:"),
        (chains, "The errors of each tooth's numbers, as mean ± sd:"),
    ):
        yield f"\n{introduction}\n"
        yield from study(seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--curves", type=int, default=20, help="for each row")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--timing", action="store_true")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.curves)
    if options.timing:
        command = f"`python -m benchmarks.teeth --timing` on one core of {hardware()}."
        write("performance.md", [f"## Zeroing and teeth\n\n{command}\n", *timing(seeds)])
    else:
        write("validation.md", accuracy(seeds))


if __name__ == "__main__":
    main()
