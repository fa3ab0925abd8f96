"""The tables on simulated instruments, days of curves and other molecules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import spa_core as spa
from spa_core.fitting.model import engine_parts
from spa_core.recording.hong_li import hong_li
from spa_core.recording.innovations import innovations
from spa_core.recording.q_null import overall_p_value, p_values
from spa_core.synthetic import CASES, Hump

from . import pooling
from .instruments import SWEEP_REGIMES, TOOTH_REGIMES
from .tables import percent, table

_HEADER = "Teeth | σ² within 25% | Ratio of its limits | Mean σ² | σ² | Force | Gradient"
_REGIMES = {
    "sweep": "Plain, Bessel-filtered or averaging",
    "butterworth": "Butterworth filter",
    "fir": "Decimating digital filter",
    "smoothing": "Moving average of 3 to 15 samples",
    "second mode": "A second cantilever mode",
    "bessel": "Bessel filter",
    "boxcar": "Averaging",
}
_SHAPES = {
    "Worm-like chain": {},
    "Straight line": {"stiffness": 5.0},
    "Stiff chain (persistence 2 nm)": {"persistence_length": 2.0, "start": 33.0},
    "Chain with a hump of 20 pN, 2 nm wide": {"hump": Hump(height=20, position=38, width=2.0)},
    "Chain with a hump of 20 pN, 0.7 nm wide": {"hump": Hump()},
}


def _row(label: str, found: pooling.Coverage) -> list[object]:
    covered = found.mean_diffusion, found.diffusion, found.force, found.gradient
    close, width = percent(found.within_a_quarter), f"{found.width:.2f}"
    return [label, found.teeth, *close, width, *percent(*covered), f"{found.force_bias:+.1f}"]


def sweep_table(draws: int) -> str:
    # These seeds are not among those that the tests use.
    seeds = range(1000, 1000 + draws)
    rows = [_row(_REGIMES[regime], pooling.sweep(seeds, regime)) for regime in SWEEP_REGIMES]
    rows += [
        _row(f"{_REGIMES[regime]}, no baseline", pooling.lone_teeth(seeds, regime))
        for regime in TOOTH_REGIMES
    ]
    return table(f"Detector | {_HEADER} | Force bias (pN)", rows)


def shape_table(seeds: Sequence[int]) -> str:
    cases = {label: replace(CASES["A"], **change) for label, change in _SHAPES.items()}  # type: ignore[arg-type]
    rows = (_row(label, pooling.force_shape(case, seeds)) for label, case in cases.items())
    return table(f"Molecule | {_HEADER} | Force bias (pN)", rows)


def _p_value_with_less_diffusion(model: spa.Model, factor: float) -> float:
    solution, windows = engine_parts(model).automatic, engine_parts(model).local.windows
    state = solution.state_in(windows)
    state = replace(state, log_diffusion=state.log_diffusion - np.log(factor))
    covariance = solution.fluctuations.covariances(state)
    residuals = innovations(solution.deviation, windows.edges, windows.edges[:-1], covariance)[0]
    return overall_p_value(p_values(hong_li(residuals, windows.edges), windows.lengths, 1))


def power_table(seeds: Sequence[int]) -> str:
    rows = []
    for samples in (100, 200, 300, 500, 1000):
        case = replace(CASES["A"], samples=samples, speed=500_000 / samples, noise_sd=0.05)
        found = [_p_value_with_less_diffusion(spa.fit(case.simulate(seed)), 2.5) for seed in seeds]
        rows.append([samples, *percent(np.mean(np.array(found) < 0.05))])
    return table("Samples | Pulls rejected", rows)


def friction_table(days: int) -> str:
    rows = []
    for share, surface in ((0.0, 0.0), (0.4, 0.0), (0.0, 0.4)):
        found, held = pooling.excess_friction(share, surface, range(100, 100 + days))
        spread = f"{100 * found.mean():.1f}% ± {100 * found.std():.1f}%"
        worst = f"{100 * np.abs(found - share).max():.1f} points"
        rows.append([f"{share:.0%}", f"{surface:.0%}", spread, worst, *percent(held)])
    return table(
        "Molecule adds | Surface adds | Found (mean ± sd) | Worst error | Limits hold", rows
    )


def hump_table(sets: int) -> str:
    days = range(1000, 1000 + sets)
    rows = ([f"{length} nm", *percent(pooling.hump_found(length, days))] for length in (0.0, 0.7))
    return table("Each domain lengthens by | Sets rejected at 5%", rows)
