"""How well rates are recovered from simulated raw curves: `python -m benchmarks.kinetics`."""

import argparse
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

import spa_core as spa
from spa_core.synthetic import Bond, Sawtooth

from .pages import write
from .validation.tables import percent, table

SPEEDS = (200.0, 600.0, 2000.0, 6000.0)
_SAMPLES_PER_NM = 6


@dataclass(frozen=True)
class Case:
    name: str
    bond: Bond
    polyprotein: bool = True
    detachment: tuple[float, float] = (300.0, 450.0)
    """The range of the forces at which a polyprotein lets go, pN."""

    @property
    def model(self) -> str:
        return "bell" if math.isinf(self.bond.barrier) else "dudko"


TITIN = Bond(rate=3.3e-4, distance=0.25)
CASES = {
    "bell": Case("Bell, 3 to 8 domains", TITIN),
    "early": Case("Bell, often detaching early", TITIN, detachment=(170.0, 320.0)),
    "dudko": Case("Dudko, 3 to 8 domains", Bond(rate=1e-4, distance=0.35, barrier=20.0)),
    "single": Case("Bell, single ruptures", Bond(rate=0.1, distance=0.3), polyprotein=False),
}


def simulated_curves(case: Case, seed: int, curves: int = 120) -> list[spa.Trace]:
    rng = np.random.default_rng(seed)
    prepared = []
    for index in range(curves):
        speed = SPEEDS[index % len(SPEEDS)]
        settings = Sawtooth(
            spring_constant=30.0,
            diffusion=1400.0,
            speed=speed,
            sample_rate=_SAMPLES_PER_NM * speed,
            contour_length=rng.uniform(30, 50),
            force_offset=rng.normal(0, 100),
            stage_offset=rng.normal(0, 50),
        )
        if case.polyprotein:
            domains, lets_go = int(rng.integers(3, 9)), rng.uniform(*case.detachment)
            settings = replace(
                settings, unfolding=case.bond, domains=domains, detachment_force=lets_go
            )
        else:
            settings = replace(settings, anchor=case.bond, domains=0, detachment_force=600.0)
        raw = settings.simulate(int(rng.integers(2**32)))
        prepared.append(
            spa.prepare_retract(
                raw.time, raw.stage, raw.force, spring_constant=30.0, name=f"curve {index}"
            )
        )
    return prepared


def recovered(case: Case, seed: int, curves: int = 120) -> spa.Kinetics:
    """The simulated cantilever is calibrated exactly, so the limits are those of resampling."""
    teeth = [spa.find_teeth(curve) for curve in simulated_curves(case, seed, curves)]
    return spa.fit_kinetics(teeth, model=case.model, calibration_error=0)


def kinetics_table(cases: Iterable[Case], seeds: range) -> str:
    header = (
        "Data | Repeats | Median x‡ over the truth | x‡ within 6% | k₀ within a factor of 2.5 | "
        "Limits hold x‡ | Limits hold k₀ | Limits hold ΔG‡"
    )
    return table(header, (_row(case, [recovered(case, seed) for seed in seeds]) for case in cases))


def _row(case: Case, fits: list[spa.Kinetics]) -> list[object]:
    def holds(name: str) -> float:
        truth = getattr(case.bond, name)
        limits = np.array([fit.interval(name) for fit in fits])
        held = (limits[:, 0] <= truth) & (truth <= limits[:, 1])
        return float(held.mean()) if math.isfinite(truth) else math.nan

    distances = np.array([fit.distance for fit in fits]) / case.bond.distance
    rates = np.array([fit.rate for fit in fits]) / case.bond.rate
    close = np.mean(np.abs(distances - 1) < 0.06), np.mean(np.abs(np.log(rates)) < math.log(2.5))
    shares = percent(*map(float, close), *map(holds, ("distance", "rate", "barrier")))
    return [case.name, len(fits), f"{np.nanmedian(distances):.3f}", *shares]


def section(rows: str, options: str) -> list[str]:
    return [
        "## Rates\n",
        f"Made by `python -m benchmarks.kinetics {options}`. "
        "Each repeat simulates 120 raw curves at four "
        "speeds from 200 to 6,000 nm/s, zeroes them, finds their teeth and fits the rates. The "
        "cantilever is calibrated exactly, so the 95% limits are those of resampling alone.\n",
        rows,
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=2000)
    given = parser.parse_args()
    chosen = [CASES[name] for name in given.cases]
    seeds = range(given.first_seed, given.first_seed + given.repeats)
    options = f"--cases {' '.join(given.cases)} --repeats {len(seeds)} --first-seed {seeds[0]}"
    write("validation.md", section(kinetics_table(chosen, seeds), options))
