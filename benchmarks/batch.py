"""`spa analyze` on many real curves: speed, memory, and resuming after `kill -9`. Linux only.

python -m benchmarks.batch [--curves 1000] [FILE...]

The files, by default the PicoForce curves of ../shared, are copied in a random order. One copy in
twenty is spoilt.
"""

import argparse
import csv
import hashlib
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import first_release
from .pages import hardware, write
from .timing import Comparison

SHARED = Path(__file__).resolve().parents[2] / "shared/data"
_PICOFORCE = SHARED / "public/nanoscope"
_LAUNCH = "import sys; from spa_lab.cli import main; sys.exit(main())"
_BAD_EVERY = 20


@dataclass(frozen=True, kw_only=True)
class Run:
    seconds: float
    cpu_seconds: float
    main_mb: float
    worker_mb: float
    """Peak resident memory; of the largest worker."""
    code: int
    log: str


def make_files(
    folder: Path, sources: list[Path], count: int, rng: random.Random, *, exact: bool = False
) -> set[str]:
    """Returns the names of the spoilt ones. `exact` copies are pooled, and listed, only once."""
    folder.mkdir()
    contents, bad = [path.read_bytes() for path in sources], set()
    for number in range(count):
        data, name = rng.choice(contents) + b"\n" * (0 if exact else number), f"curve.{number:05d}"
        if number % _BAD_EVERY == _BAD_EVERY - 1:
            data = rng.choice([b"", data[: len(data) // 3], data[:300], rng.randbytes(len(data))])
            bad.add(f"{folder.name}/{name}")
        (folder / name).write_bytes(data)
    return bad


def analyze(
    data: Path,
    out: Path,
    cores: int,
    kill_at_tables: int | None = None,
    python: str = sys.executable,
) -> Run:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    command = [python, "-I", "-c", _LAUNCH, "analyze", str(data), "--out", str(out)]
    peaks: dict[int, float] = {}
    before, started = os.times(), time.monotonic()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        while process.poll() is None:
            peaks |= _peak_memory(process.pid)
            if kill_at_tables and out.exists() and len(os.listdir(out)) > kill_at_tables:
                process.kill()
            time.sleep(0.05)
        seconds, after = time.monotonic() - started, os.times()
        log.seek(0)
        return Run(
            seconds=seconds,
            cpu_seconds=sum(after[2:4]) - sum(before[2:4]),
            main_mb=peaks.pop(process.pid),
            worker_mb=max(peaks.values(), default=0.0),
            code=process.returncode,
            log=log.read(),
        )


def _peak_memory(pid: int) -> dict[int, float]:
    peaks = {}
    with suppress(OSError):  # a process may end meanwhile
        for each in (pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{each}/status").read_text()):
                peaks[int(each)] = int(found[1]) / 1e3
    return peaks


def checksums(folder: Path) -> dict[str, str]:
    files = (path for path in folder.iterdir() if path.name != ".spa-journal")
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def failed_files(out: Path) -> set[str]:
    with (out / "failures.csv").open(encoding="utf-8-sig") as table:
        return {row["source_file"] for row in csv.DictReader(table)}


def row(label: str, files: int, run: Run) -> str:
    return (
        f"| {label} | {files:,} | {run.seconds:.1f} | {run.cpu_seconds:.1f} | "
        f"{files / run.seconds:.0f} | {run.main_mb:.0f} | {run.worker_mb:.0f} |"
    )


def compile_kernels(sources: list[Path], python: str = sys.executable) -> None:
    with tempfile.TemporaryDirectory() as folder:
        make_files(Path(folder, "few"), sources, _BAD_EVERY, random.Random(0))
        analyze(Path(folder, "few"), Path(folder, "out"), 2, python=python)


def study(scratch: Path, sources: list[Path], count: int, rng: random.Random) -> bool:
    data, more = scratch / "data", scratch / "more"
    # The pooled curves have a limit of their own, and would hide what each further file takes.
    bad = make_files(data, sources, count, rng, exact=True)
    make_files(more, sources, 4 * count, rng, exact=True)
    compile_kernels(sources)
    one, two = analyze(data, scratch / "one", 1), analyze(data, scratch / "two", 2)
    large = analyze(more, scratch / "large", 2)
    heading = (
        f"## A batch's time and memory\n\n`python -m benchmarks.batch` on {hardware()}, with "
        "exact copies of real PicoForce curves, so only five are pooled. Each pooled curve, up to "
        "250, adds about 1 MB. It also kills a run three times, resumes it, and compares every "
        "byte.\n\n"
        "| Run | Files | Seconds | CPU seconds | Files a second | Main MB | Worker MB |\n"
    )
    runs = ("one core", count, one), ("two cores", count, two), ("two cores", 4 * count, large)
    write("performance.md", [heading + "| --- " * 7 + "|", *(row(*run) for run in runs)])

    expected, out = checksums(scratch / "two"), scratch / "killed"
    marks = sorted(rng.sample(range(len(expected) // 10, len(expected) * 8 // 10), 3))
    killed = [analyze(data, out, 2, kill_at_tables=mark) for mark in marks]
    resumed = analyze(data, out, 2)
    skipped = re.search(r"[\d,]+ of [\d,]+ were done before", resumed.log)
    print(f"\nTwo cores are {one.seconds / two.seconds:.2f} times as fast as one.")
    print(f"Killed three times; then {skipped[0] if skipped else 'nothing was done before'}.")
    checks = {
        "exactly the spoilt files fail": two.code == 1 and failed_files(scratch / "two") == bad,
        "one core and two give identical files": checksums(scratch / "one") == expected,
        "killed and resumed gives identical files": checksums(out) == expected
        and all(run.code == -9 for run in killed)
        and bool(skipped),
        "each further file takes under 10 kB of memory": large.main_mb - two.main_mb
        < 0.01 * 3 * count,
    }
    for claim, holds in checks.items():
        print(f"{'yes' if holds else 'NO '} {claim}")
    return all(checks.values())


def picoforce_curves() -> list[Path]:
    return sorted(_PICOFORCE.glob("*_i27_*"))


def comparisons(seed: int, count: int = 1000) -> Iterator[Comparison]:
    if not (sources := picoforce_curves()):
        print(f"`spa analyze` is not timed: no curves in {_PICOFORCE}.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        data, times = Path(folder, "data"), [math.nan, math.nan]
        bad = make_files(data, sources, count, random.Random(seed))
        for place, python in enumerate(filter(None, [sys.executable, first_release.python])):
            compile_kernels(sources, python)
            times[place] = analyze(data, out := Path(folder, f"{place}"), 2, python=python).seconds
            if failed_files(out) != bad:
                raise AssertionError("the wrong files failed")
    yield Comparison(
        work=f"`spa analyze`, {count:,} PicoForce curves, two cores",
        peer=first_release.NAME,
        ours=times[0],
        theirs=times[1],
        at_most=1 / 3,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--curves", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    if not (sources := options.files or picoforce_curves()):
        parser.error("name some force curves")
    print(f"Seed {options.seed}; load average {os.getloadavg()[0]:.1f} before the start.\n")
    with tempfile.TemporaryDirectory() as scratch:
        return int(not study(Path(scratch), sources, options.curves, random.Random(options.seed)))


if __name__ == "__main__":
    sys.exit(main())
