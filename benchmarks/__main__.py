"""Time each feature beside its peer, and print the table of docs/performance.md."""

import argparse
import os
import platform
import re
import secrets
import sys
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path

from .timing import report

PARTS = ("engine", "rejection_map", "reading", "page", "batch")


def hardware() -> str:
    processor = platform.machine()
    with suppress(OSError):
        names = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
        processor = names[0] if names else processor
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{processor}, {os.cpu_count()} cores, {system}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="may be repeated")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**31))
    options = parser.parse_args()
    print(f"{hardware()}; seed {options.seed}.\n")
    parts = (import_module(f".{name}", __package__) for name in options.only or PARTS)
    return int(not report(chain.from_iterable(part.comparisons(options.seed) for part in parts)))


if __name__ == "__main__":
    sys.exit(main())
