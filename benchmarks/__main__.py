"""Time each feature beside its peer, and write the table of docs/performance.md."""

import argparse
import os
import secrets
import sys
from importlib import import_module
from itertools import chain

from . import first_release
from .pages import hardware, write
from .timing import table

PARTS = ("engine", "rejection_map", "energy", "reading", "page", "day", "batch")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--only", action="append", choices=PARTS, help="print only this part; may be repeated"
    )
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**31))
    parser.add_argument(
        "--first-release",
        metavar="PYTHON",
        type=os.path.abspath,
        help="the interpreter of an environment in which commit 1af9c71 is installed",
    )
    options = parser.parse_args()
    # Without bytecode, each process that is timed would begin by compiling its libraries.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    first_release.python = options.first_release
    parts = (import_module(f".{name}", __package__) for name in options.only or PARTS)
    rows = list(chain.from_iterable(part.comparisons(options.seed) for part in parts))
    heading = f"## Timings\n\n`python -m benchmarks --seed {options.seed}` on {hardware()}.\n"
    write("performance.md", [heading, *table(rows)], keep=not options.only)
    return int(not all(row.met for row in rows))


if __name__ == "__main__":
    sys.exit(main())
