"""The rejection map's cost. `python -m benchmarks.rejection_map` counts its chance stripes."""

from collections.abc import Iterator

import numpy as np

import spa_core as spa
from spa_core.checks.rejection_map import STRIPE_LEVEL, rejected_share
from spa_core.synthetic import CASES

from .pages import write
from .timing import Comparison, side_by_side

PULLS = 200
LEVELS = (0.05, 0.01, STRIPE_LEVEL)


def comparisons(seed: int) -> Iterator[Comparison]:
    spa.warm_up()
    trace = CASES["A"].simulate(seed)
    jobs = [
        lambda: list(spa.rejection_map(trace)),
        lambda: [spa.q_test(spa.fit(trace)) for _ in range(60)],
    ]
    ours, theirs = side_by_side(jobs, rounds=9)
    yield Comparison(
        work=f"Rejection map, M = 3 to 40, {len(trace):,} samples",
        peer="60 of our fits with their Q-tests",
        ours=ours,
        theirs=theirs,
        at_most=1,
    )


def main() -> None:
    striped = []
    for seed in np.random.default_rng().integers(2**32, size=PULLS):
        rows = list(spa.rejection_map(CASES["A"].simulate(seed)))
        striped.append([rejected_share(rows, level)[1].max() >= 0.5 for level in LEVELS])
    shares = zip(LEVELS, np.mean(striped, axis=0), strict=True)
    text = (
        "## Chance stripes in the rejection map\n\n`python -m benchmarks.rejection_map` writes "
        f"this section. Of {PULLS} sound pulls of case A, these shares had a place where at least "
        "half of the window counts were rejected:\n\n| Level | Pulls with a stripe |\n|---|---|"
    )
    write("validation.md", [text, *(f"| p < {level:g} | {share:.1%} |" for level, share in shares)])


if __name__ == "__main__":
    main()
