"""The rejection map's cost, and how often chance draws a stripe in it.

Run `python -m benchmarks.rejection_map`.
"""

import time

import numpy as np

import spa_core as spa
from spa_core.checks.rejection_map import STRIPE_LEVEL, rejected_share
from spa_core.synthetic import CASES

PULLS = 200
LEVELS = (0.05, 0.01, STRIPE_LEVEL)


def main() -> None:
    spa.warm_up()
    costs, striped = [], []
    for seed in np.random.default_rng().integers(2**32, size=PULLS):
        trace = CASES["A"].simulate(seed)
        start = time.process_time()
        rows = list(spa.rejection_map(trace))
        middle = time.process_time()
        for _ in range(10):
            spa.q_test(spa.fit(trace))
        costs.append((middle - start, (time.process_time() - middle) / 10))
        striped.append([rejected_share(rows, level)[1].max() >= 0.5 for level in LEVELS])
    whole, single = np.median(costs, axis=0)
    print(f"M = 3 to 40: {whole:.2f} s, or {whole / single:.0f} single fits with their Q-tests")
    for level, share in zip(LEVELS, np.mean(striped, axis=0), strict=True):
        print(f"Sound pulls with a stripe at p < {level}: {share:.1%}")


if __name__ == "__main__":
    main()
