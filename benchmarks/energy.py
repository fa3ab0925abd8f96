"""Accuracy of `pmf` on simulated pulls of systems whose free energy is known exactly.

Run `python -m benchmarks.energy [--seed S] [--scale X]`. Without a seed it draws a fresh one. It
writes its section of docs/validation.md. `--scale` multiplies the numbers of ensembles.
"""

import argparse
import secrets
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

import spa_core as spa
from spa_core.units import KJ_PER_MOL
from tests.energy import systems
from tests.energy.systems import KT, System

from .pages import write
from .timing import Comparison, side_by_side

Rows = Iterator[tuple[str, str, str]]
_FAMILIES = {
    systems.smooth: "no barrier",
    systems.double_well: "a double well",
    systems.high_barrier: "a high barrier under a soft spring",
    systems.lagging: "a hidden coordinate that lags",
    systems.switching: "a hidden state that flips",
}


def double_well(rng: np.random.Generator, scale: float) -> Rows:
    system, found = System(), []
    for _ in range(round(400 * scale)):
        pulls = [p for way in (True, False) for p in system.pulls(rng, 30, 3.1, forward=way)]
        profile = spa.pmf(pulls)
        truth = system.truth(profile)
        miss, held = (profile.energy - truth) / KT, (profile.low <= truth) & (truth <= profile.high)
        wasted = profile.dissipated_work[-1] / KT
        found.append((wasted, miss.var(), np.mean(miss**2), held[1:].mean(), profile.converged))
    wasted, shape, anchored, held, converged = np.mean(found, axis=0)
    yield (
        f"Double well, 30 pulls each way that dissipate {wasted:.1f} kT, {len(found)} ensembles: "
        "RMS error from the zero of the profile; about its mean",
        f"{anchored**0.5:.2f}; {shape**0.5:.2f} kT",
        "≤ 0.4 kT",
    )
    yield "… the 95% band holds the truth", f"{held:.1%}", "90 to 98%"
    yield "… called converged", f"{converged:.1%}", ""


def verdicts(rng: np.random.Generator, scale: float) -> Rows:
    rows = []
    for family, name in _FAMILIES.items():
        for _ in range(round(400 * scale)):
            system, pulls, dissipation, _ = systems.any_ensemble(rng, family)
            profile = spa.pmf(pulls)
            rows.append((name, dissipation, profile.converged, systems.is_off(system, profile)))
    table = pd.DataFrame(rows, columns=["family", "dissipation", "converged", "off"])

    def shares(part: pd.DataFrame) -> str:
        off, called = part.off[part.converged], part.converged[part.dissipation < 3]
        return f"{off.mean():.1%} of {off.size}; {called.mean():.1%} of {called.size}"

    yield (
        f"{len(table):,} ensembles: of those called converged, off by more than the band plus 1 kT "
        "anywhere; of those under 3 kT, called converged",
        shares(table),
        "≤ 5%; ≥ 80%",
    )
    for name, part in table.groupby("family", sort=False):
        yield f"… with {name}", shares(part), ""
    off = table.off[~table.converged]
    yield "… not converged, and over 1 kT outside the bounds", f"{off.mean():.1%} of {off.size}", ""


def unreached(rng: np.random.Generator, scale: float) -> Rows:
    """Pulls one way look the same with such a state as without it."""
    for ways, name in (((True,), "one way"), ((True, False), "both ways")):
        off = []
        for _ in range(round(150 * scale)):
            switch, flips = rng.uniform(3, 10), 10 ** rng.uniform(-2.5, 0)
            rate = flips * switch / 8 / np.exp(0.75 * switch)
            system = System(barrier=0, stiffness=2, spring=60, switch=switch, rate=rate)
            pulls = [pull for way in ways for pull in system.pulls(rng, 25, 12.0, forward=way)]
            profile = spa.pmf(pulls)
            off.append(profile.converged and systems.is_off(system, profile))
        what = (
            f"A hidden state that 0.3 to 63% of the pulls reach, {len(off)} ensembles of 25 pulls"
        )
        what = what if len(ways) == 1 else "…"
        yield f"{what} {name}: called converged, and off", f"{np.mean(off):.0%}", "0"


def comparisons(seed: int) -> Iterator[Comparison]:
    """Both start from work that is in memory, and give the profile and friction with errors."""
    from dcTMD.dcTMD import WorkEstimator
    from dcTMD.storing import WorkSet

    rng, system = np.random.default_rng(seed), System(barrier=2, spring=200)
    for count, samples in ((18, 20_000), (200, 2_000)):
        pulls = [
            spa.SpringlessTrace(
                time=pull.time, stage=pull.stage, recorded_force=pull.force, temperature=300
            )
            for pull in system.pulls(rng, count, 2.0, samples=samples)
        ]
        stored = WorkSet(velocity=pulls[0].speed * 1e-12)
        stored.position_ = pulls[0].stage - pulls[0].stage[0]
        stored.work_ = np.array([pull.work for pull in pulls]) / KJ_PER_MOL
        stored.names_ = np.array([pull.name for pull in pulls])
        found = {}

        def ours(pulls: list[spa.SpringlessTrace] = pulls, found: dict = found) -> None:
            profile = spa.pmf(pulls, "cumulant", resamples=1000)
            found["ours"] = profile.energy / KJ_PER_MOL, profile.friction()

        def theirs(stored: WorkSet = stored, found: dict = found) -> None:
            estimator = WorkEstimator(temperature=300).fit(stored)
            estimator.estimate_free_energy_errors(1000, "std")
            found["theirs"] = estimator.dG_, estimator.smooth_friction(0.15)

        own, peer = side_by_side([ours, theirs], rounds=3)
        np.testing.assert_allclose(found["ours"][0], found["theirs"][0], atol=1e-3)
        work = f"`pmf` with 1,000 resamples, {count} pulls of {samples:,} samples"
        yield Comparison(work=work, peer="dcTMD", ours=own, theirs=peer, at_most=1 / 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--scale", type=float, default=1.0)
    options = parser.parse_args()
    heading = (
        f"## Free-energy profiles\n\n`python -m benchmarks.energy --seed {options.seed} --scale "
        f"{options.scale:g}` writes this section. The double well is 5 kT·(x² − 1)² + 1.5 kT·x "
        "under a spring of 60 pN/nm. Each other ensemble has 10 to 60 pulls that are meant to "
        "dissipate 0.5 to 100 kT. Half go one way, a quarter have as many reverse pulls, and a "
        "quarter have as many at three times the speed. The truth is found by quadrature.\n\n"
        "| Study | Result | Target |\n|---|---|---|"
    )
    rows = (
        f"| {' | '.join(row)} |"
        for number, study in enumerate((double_well, verdicts, unreached))
        for row in study(np.random.default_rng([options.seed, number]), options.scale)
    )
    write("validation.md", chain([heading], rows))


if __name__ == "__main__":
    main()
