"""Sharing long compiled loops among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Result = TypeVar("_Result")
_MOST_THREADS = 4


def in_parallel(job: Callable[[int], _Result], count: int) -> list[_Result]:
    """`job` of each number below `count`. Only work that releases the GIL gains from this."""
    if count < 2:
        return list(map(job, range(count)))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(job, range(count)))
