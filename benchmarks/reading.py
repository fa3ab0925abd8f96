"""Time and memory of reading a large table, beside pandas' C parser on the same file.

python benchmarks/reading.py [--megabytes 100] [--seed N]
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import spa_core as spa
from spa_core.synthetic import Sawtooth

_BYTES_PER_ROW = 28
_REPEATS = 5


def write_table(path: Path, megabytes: float, seed: int) -> None:
    """A sawtooth, sampled as fast as it takes to fill the file."""
    duration = Sawtooth(speed=100.0, sample_rate=1000.0).simulate(seed).time[-1]
    rate = megabytes * 1e6 / _BYTES_PER_ROW / duration
    recording = Sawtooth(speed=100.0, sample_rate=rate).simulate(seed)
    rows = np.column_stack([recording.time, recording.stage, recording.force])
    header = "# k_pN_per_nm=50\ntime_s,stage_nm,force_pN"
    np.savetxt(path, rows, fmt="%.9f,%.4f,%.3f", header=header, comments="")


def race(jobs: dict[str, Callable[[], object]]) -> dict[str, np.ndarray]:
    """The least wall and CPU time of each job, taken in turns."""
    best = {name: np.full(2, np.inf) for name in jobs}
    for _ in range(_REPEATS):
        for name, job in jobs.items():
            start = np.array([time.perf_counter(), time.process_time()])
            job()
            best[name] = np.minimum(best[name], [time.perf_counter(), time.process_time()] - start)
    return best


def peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--seed", type=int, default=int(time.time()))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_table(path, arguments.megabytes, arguments.seed)
        size = path.stat().st_size
        jobs: dict[str, Callable[[], object]] = {
            "pandas.read_csv": lambda: pd.read_csv(path, skiprows=1, engine="c"),
            "read, not zeroed": lambda: spa.read(path, columns={"zero": False}),
            "read": lambda: spa.read(path),
        }
        (trace,) = spa.read(path, columns={"zero": False})
        np.testing.assert_allclose(trace.force, pd.read_csv(path, skiprows=1).force_pN, atol=1e-6)
        print(f"{size / 1e6:.0f} MB, {len(trace):,} rows, seed {arguments.seed}")
        times = race(jobs)
        for name, (wall, cpu) in times.items():
            wall_ratio, cpu_ratio = times[name] / times["pandas.read_csv"]
            print(
                f"{name:18} {wall:6.2f} s ({wall_ratio:.2f} × pandas), CPU {cpu:6.2f} s "
                f"({cpu_ratio:.2f} ×), peak memory {peak_bytes(jobs[name]) / size:.1f} × the file"
            )


if __name__ == "__main__":
    main()
