"""Timing the first release (commit 1af9c71), which is installed in an environment of its own."""

import inspect
import math
import pickle
import subprocess
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NAME = "the first release"

python: str | None = None
"""Its interpreter, from `--first-release`. Run it with `-I`, or it imports this checkout."""

_TIMER = """
import pickle, sys, timeit
readings, sys.stdout = sys.stdout, sys.stderr
job = {name}(*pickle.load(sys.stdin.buffer))
job()
print(0, file=readings, flush=True)
for _ in sys.stdin.buffer:
    print(timeit.timeit(job, "gc.enable()", number=1), file=readings, flush=True)
"""


@contextmanager
def stopwatch(
    prepare: Callable[..., Callable[[], object]], *arguments: object
) -> Iterator[Callable[[], float]]:
    """Times the job that `prepare(*arguments)` returns there, after one run that warms it up.

    Only the source of `prepare` is sent, so it must import what it needs, and the arguments must be
    plain data. Without a first release, every reading is NaN.
    """
    if python is None:
        yield lambda: math.nan
        return
    source = textwrap.dedent(inspect.getsource(prepare)) + _TIMER.format(name=prepare.__name__)
    command = [python, "-I", "-c", f"from __future__ import annotations\n{source}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def ask(request: bytes = b"\n") -> float:
            process.stdin.write(request)
            process.stdin.flush()
            return float(process.stdout.readline())

        ask(pickle.dumps(arguments))
        yield ask
