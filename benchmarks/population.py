"""Accuracy of `Population` on simulated ensembles with known truth.

Run `python -m benchmarks.population [STUDY ...] [--seed S] [--scale X]`. Without a seed it draws a
fresh one. A run of all the studies is written into docs/validation.md.
`--scale` multiplies the numbers of ensembles.
"""

import argparse
import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy import stats

import spa_core as spa
from spa_core.population import SOURCES
from spa_core.synthetic import CASES, PICOFORCE, Sawtooth
from tests.population import ensembles as make

from .pages import write

Rows = Iterator[tuple[str, str, str]]
Rng = np.random.Generator
A = CASES["A"]


def identical(rng: Rng, scale: float) -> Rows:
    for name in "ABD":
        sd = make.true_work(CASES[name], rng, 2000)[1]
        found = []
        for _ in range(round((100 if name == "A" else 50) * scale)):
            population = spa.Population(make.models([CASES[name]] * 20, rng))
            budget, simulated = population.noise_budget(), population.work.simulated
            found.append(
                (
                    budget.conformational,
                    simulated.mean(axis=1).var(ddof=1) / simulated.var(),
                    population.work_distribution().sd / sd,
                    simulated.std() / sd,
                    budget.intervals["conformational"][0] == 0,
                    bool(population.outliers()),
                )
            )
        share, pooled_share, width, pooled_width, covered, flagged = np.mean(found, axis=0)
        what = f"20 identical pulls, case {name}, {len(found)} ensembles"
        yield f"{what}: conformational share", f"{share:.1%} (pooling {pooled_share:.0%})", "≤ 15%"
        yield (
            "… density's sd over the truth",
            f"{width:.2f} (pooling {pooled_width:.2f})",
            "1 ± 0.15",
        )
        yield "… the 95% interval holds 0", f"{covered:.0%}", "≥ 95%"
        yield "… any outlier reported", f"{flagged:.0%}", "≤ 10%"


def conformational(rng: Rng, scale: float) -> Rows:
    # Four times the variance of one molecule's own work makes 80% of the whole.
    spread = 2 * make.length_per_sd(A, rng, 2000)
    found = []
    for _ in range(round(100 * scale)):
        lengths = rng.normal(A.contour_length, spread, 20)
        population = spa.Population(make.models(make.with_lengths(A, lengths), rng))
        budget = population.noise_budget()
        low, high = budget.intervals["conformational"]
        found.append((budget.conformational, low <= 0.8 <= high, bool(population.outliers())))
    share, covered, flagged = np.mean(found, axis=0)
    yield f"80% conformational, {len(found)} ensembles: estimate", f"{share:.1%}", "80 ± 10%"
    yield "… the 95% interval holds the truth", f"{covered:.0%}", "95%"
    yield "… any outlier reported", f"{flagged:.0%}", "≤ 10%"


def baselines(rng: Rng, scale: float) -> Rows:
    def offset() -> list[spa.Model]:
        return [spa.fit(make.with_zero_error(make.pull(A, rng), 2.0, rng)) for _ in range(20)]

    def teeth(scene: Sawtooth, curves: int, numbers: slice) -> Callable[[], list[spa.Model]]:
        return lambda: make.teeth(scene, rng, curves, numbers)

    scene = Sawtooth(speed=400, domains=4)
    for name, build in {
        "zeros off by 2 pN": offset,
        "teeth 2–4 of 7 flat curves": teeth(scene, 7, slice(1, 4)),
        "teeth 2–4 of 7 curves, 2,000 nm/s": teeth(replace(scene, speed=2000), 7, slice(1, 4)),
        "the same, with 0.3 nm of persistence taken for 0.4": teeth(
            replace(scene, speed=2000, persistence_length=0.3), 7, slice(1, 4)
        ),
        "tooth 3 of 20 curves, 5 pN of wander": teeth(replace(scene, wander=5), 20, slice(2, 3)),
    }.items():
        found = []
        for _ in range(round(50 * scale)):
            population = spa.Population(build())
            budget = population.noise_budget()
            found.append((budget.conformational, budget.baseline, bool(population.outliers())))
        share, baseline, flagged = np.mean(found, axis=0)
        result = f"{share:.1%} (baseline {baseline:.0%}; outliers in {flagged:.0%})"
        yield f"One molecule, {name}, {len(found)} ensembles: conformational", result, "≤ 15%"


def days(rng: Rng, scale: float) -> Rows:
    def seeds(count: int) -> list[int]:
        return rng.integers(2**31, size=count).tolist()

    for name, scene in (("PicoForce", PICOFORCE), ("flat PicoForce", replace(PICOFORCE, wander=0))):
        # The true variances are differences of measured ones, and take thousands of teeth.
        models, origins = make.day(scene, seeds(min(round(1600 * scale), 700)))
        population = spa.Population(models, paths=100)
        truth, table = make.true_variances(scene, origins, population), population.work
        stated = [
            part[~table.bound, -1].mean() for part in (table.thermal, table.noise, table.baseline)
        ]
        yield (
            f"{len(table.members)} {name} teeth: thermal, detector and baseline variance, (pN·nm)²",
            ", ".join(f"{value:.0f}" for value in stated),
            ", ".join(f"{value:.0f}" for value in truth),
        )
        shares, found = [*np.maximum(truth, 0) / np.maximum(truth, 0).sum(), 0.0], []
        for _ in range(round(100 * scale)):
            budget = spa.Population(make.day(scene, seeds(6))[0], paths=300).noise_budget()
            limits = [budget.intervals[source] for source in SOURCES]
            held = [low <= share <= high for share, (low, high) in zip(shares, limits, strict=True)]
            found.append([*(getattr(budget, s) for s in SOURCES), *held, bool(budget.decider)])
        means = [f"{mean:.0%}" for mean in np.mean(found, axis=0)]
        what = f"… {len(found)} days of 6 curves: the four shares"
        yield what, ", ".join(means[:4]), ", ".join(f"{share:.0%}" for share in shares)
        yield "… their limits hold the truth", ", ".join(means[4:8]), "95%"
        yield "… a pull or curve is named as deciding", means[8], "rare"


def densities(rng: Rng, scale: float) -> Rows:
    step = make.length_per_sd(A, rng, 2000)
    for apart, target in ((0, 0.55), (8, 0.55), (4, 1.2)):
        pair = make.with_lengths(A, A.contour_length + np.array([0, apart * step]))
        truths = [make.true_work(molecule, rng, 3000) for molecule in pair]
        w = np.linspace(truths[1][0] - 150, truths[0][0] + 150, 1500)
        truth = sum(stats.norm.pdf(w, *moments) for moments in truths) / 2
        errors = []
        for _ in range(round(500 * scale)):
            population = spa.Population(
                make.models([pair[i] for i in rng.integers(2, size=10)], rng)
            )
            estimates = (
                population.work_density(w),
                population.work_distribution("paper").density(w[::10]).repeat(10),
                stats.gaussian_kde(population.work.final)(w),
            )
            errors.append([((estimate - truth) ** 2).sum() for estimate in estimates])
        own, paper, kernel = np.mean(errors, axis=0)
        what = f"two modes {apart} sd apart" if apart else "one mode"
        yield (
            f"10 pulls, {what}, {len(errors)} ensembles: squared error over a kernel estimate's",
            f"{own / kernel:.2f} (the paper's resampling {paper / kernel:.2f})",
            f"≤ {target}",
        )


def outliers(rng: Rng, scale: float) -> Rows:
    for name in "AD":
        hits = []
        for _ in range(round((100 if name == "A" else 50) * scale)):
            lengths, odd = np.full(20, A.contour_length), int(rng.integers(20))
            lengths[odd] *= 1.15
            population = spa.Population(make.models(make.with_lengths(CASES[name], lengths), rng))
            hits.append(population.outliers()[:1] == [odd])
        what = f"15% longer contour, case {name}, {len(hits)} ensembles: top outlier"
        yield what, f"{np.mean(hits):.0%}", "≥ 95%"


def groups(rng: Rng, scale: float) -> Rows:
    def differ(first: list, second: list) -> list[bool]:
        labels = [0] * len(first) + [1] * len(second)
        population = spa.Population(make.models(first + second, rng), groups=labels)
        return [bool(found.stretches) for found in population.compare(0, 1).values()]

    def varied(count: int) -> list:
        return make.with_lengths(A, rng.normal(A.contour_length, 0.3, count))

    count = round(100 * scale)
    for name, build in {
        "5 and 5 identical pulls": lambda: differ([A] * 5, [A] * 5),
        "1 and 1": lambda: differ([A], [A]),
        "5 and 5 from one varied population": lambda: differ(varied(5), varied(5)),
    }.items():
        rate = np.mean([any(build()) for _ in range(count)])
        yield f"Groups of {name}, {count} ensembles: any difference", f"{rate:.0%}", "≤ 5%"
    slower = replace(A, diffusion=A.diffusion / 1.5)
    force, _, diffusion = np.mean([differ([A] * 5, [slower] * 5) for _ in range(count)], axis=0)
    yield (
        "… with σ² 1.5 times lower: found in σ²; in the force",
        f"{diffusion:.0%}; {force:.0%}",
        "",
    )


def free_energies(rng: Rng, scale: float) -> Rows:
    import pymbar

    for speed in (100.0, 600.0):
        forward, reverse, truth = make.harmonic_pair(speed)
        kT, found, gap = make.pull(forward, rng).thermal_energy, [], 0.0
        for _ in range(round(100 * scale)):
            energy = spa.Population(make.models([forward] * 20 + [reverse] * 20, rng)).free_energy()
            assert energy.bennett
            work, back = energy.work / kT, energy.reverse_work / kT
            own = np.array([e.value for e in (energy.jarzynski, energy.cumulant, energy.bennett)])
            peers = (pymbar.exp(work), pymbar.exp_gauss(work), pymbar.bar(work, back))
            gap = max(gap, np.abs(own / kT - [peer["Delta_f"] for peer in peers]).max())
            found.append([*(own - truth), energy.jarzynski.error, energy.bennett.error])
        mean, sd = np.mean(found, axis=0) / kT, np.std(found, axis=0) / kT
        error = sd / np.sqrt(len(found))
        what = f"Harmonic molecule, {speed:.0f} nm/s, 20 + 20 pulls, {len(found)} ensembles"
        yield f"{what}: largest gap to pymbar", f"{gap:.1g} kT", "0"
        for i, name in enumerate(("Jarzynski", "second cumulant", "Bennett")):
            target = "under 1 kT where it is quoted" if i == 0 else "0"
            yield f"… {name} less the closed form", f"{mean[i]:+.2f} ± {error[i]:.2f} kT", target
        yield (
            "… stated error of Jarzynski; of Bennett",
            f"{mean[3]:.2f}; {mean[4]:.2f} kT",
            f"{sd[0]:.2f}; {sd[2]:.2f}, their scatter",
        )


def landscapes(rng: Rng, scale: float) -> Rows:
    molecule, load, start, end = make.VARYING_DIFFUSION, make.LOAD, *make.PASSAGE
    x, truth = make.sampled_profile(rng, steps=40_000_000)
    passage = make.sampled_passage(rng, passages=20_000)
    misses, naive, times, covered = [], [], [], []
    for model in make.models([molecule] * round(100 * scale), rng):
        kT, profile = model.trace.thermal_energy, spa.free_energy_profile(model)
        energy = (np.interp(x, profile.extension, profile.energy) - load * x) / kT
        misses.append(energy - truth)
        naive.append(energy - np.log(model.diffusion(x)) - truth)
        found = spa.first_passage(model, start, end, force=load)
        times.append(found.time / passage)
        covered.append(found.low <= passage <= found.high)
    bias, without = (np.mean(table, axis=0).std() for table in (misses, naive))
    yield (
        f"σ² varying {molecule.diffusion_decay} per nm, {len(times)} pulls: RMS error of the mean "
        "profile against a long simulation",
        f"{bias:.3f} kT ({without:.2f} without the ln σ² term; one pull "
        f"{np.std(misses, axis=1).mean():.2f})",
        "0",
    )
    yield "… first-passage time over the simulated one, median", f"{np.median(times):.2f}", "1"
    yield "… the 95% limits hold the simulated time", f"{np.mean(covered):.0%}", "95%"


STUDIES = (
    identical, conformational, baselines, densities, outliers, groups, free_energies, landscapes,
    days,
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(study.__name__ for study in STUDIES))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--scale", type=float, default=1.0)
    options = parser.parse_args()
    spa.warm_up()
    heading = (
        f"## Populations\n\n`python -m benchmarks.population --seed {options.seed} --scale "
        f"{options.scale:g}` writes this section. Pulls are of case A unless stated.\n\n"
        "| Study | Result | Target |\n|---|---|---|"
    )
    rows = (
        f"| {' | '.join(row)} |"
        for number, study in enumerate(STUDIES)
        if not options.studies or study.__name__ in options.studies
        for row in study(np.random.default_rng([options.seed, number]), options.scale)
    )
    write("validation.md", chain([heading], rows), keep=not options.studies)


if __name__ == "__main__":
    main()
