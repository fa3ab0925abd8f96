"""Files to drop on the page."""

from functools import cache

import spa_core as spa
from spa_core.synthetic import Bond
from tests.app.support import sawtooth_file
from tests.kinetics.histories import bell_table


@cache
def curve_files():
    """Twelve polyproteins at three speeds."""
    bond = Bond(rate=3.3e-4, distance=0.25)
    return [
        sawtooth_file(
            f"pull {seed}.csv",
            seed=seed,
            speed=speed,
            sample_rate=6 * speed,
            domains=6,
            unfolding=bond,
        )
        for seed, speed in enumerate((200.0, 700.0, 2500.0) * 4)
    ]


def table_file(**options):
    table = bell_table(0, **options)
    rows = zip(table.forces, table.loading_rates, strict=True)
    lines = ["force (pN),loading rate (pN/s)", *(f"{force:.3f},{rate:g}" for force, rate in rows)]
    return spa.InputFile("bonds.csv", "\n".join(lines).encode())
