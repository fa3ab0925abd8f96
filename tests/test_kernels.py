"""A kernel's digits depend on its source alone, not on the state of the cache."""

import os
import subprocess
import sys

import pytest

from spa_core.warm_up import FIT_NOISE

CALLER = """
from callee import SCALE, inner
from spa_core.arrays import kernel

@kernel
def outer(x):
    return SCALE * inner(x)

print(outer(1.0), bool(outer._compiled().stats.cache_hits))
"""
CALLEE = """
from spa_core.arrays import kernel

SCALE = {scale}

@kernel
def inner(x):
    return x + {shift}
"""
RECORD = """
from typing import NamedTuple

class {name}(NamedTuple):
    size: float
"""
TAKER = """
from spa_core.arrays import kernel

@kernel
def size(record: {name}):
    return record.size

print(size({name}(3.0)), bool(size._compiled().stats.cache_hits))
"""
SUMS = """
import numpy as np
from spa_core.arrays import kernel

@kernel
def total(values):
    result = 0.0
    for i in range(values.size):
        result += values[i] * values[i] / 3.0
    return result

values = np.random.default_rng(0).normal(size=5000)
parts = np.split(values, 20)
print(all(total(part) == np.cumsum(part * part / 3.0)[-1] for part in parts))
"""
HELPED = """
import subprocess
from unittest.mock import patch

from spa_core.warm_up import compiling_the_fit

with patch("os.cpu_count", lambda: 2), patch.object(subprocess, "Popen") as started:
    with compiling_the_fit():
        print(started.call_count)
"""


def run(folder, program):
    (folder / "program.py").write_text(program)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", folder / "program.py"]
    return subprocess.check_output(command, env=environment, text=True).split()


def test_a_second_process_helps_only_while_the_cache_is_empty(tmp_path):
    assert [run(tmp_path, HELPED) for _ in range(2)] == [["1"], ["0"]]


def test_the_noise_that_it_fits_can_be_fitted():
    subprocess.run([sys.executable, "-P", "-c", FIT_NOISE], check=True)


def test_arithmetic_is_done_exactly_as_written(tmp_path):
    assert run(tmp_path, SUMS) == ["True"]


def test_the_cache_follows_a_kernel_and_a_constant_in_another_file(tmp_path):
    def result(**values):
        (tmp_path / "callee.py").write_text(CALLEE.format(**values))
        return run(tmp_path, CALLER)

    assert result(scale=1, shift=1) == ["2.0", "False"]
    assert result(scale=1, shift=1) == ["2.0", "True"]
    assert result(scale=1, shift=2) == ["3.0", "False"]
    assert result(scale=5, shift=2) == ["15.0", "False"]


@pytest.mark.parametrize("apart", [False, True], ids=["same file", "another file"])
def test_a_cache_that_names_a_class_since_renamed_is_not_read(tmp_path, apart):
    def result(name):
        record = RECORD.format(name=name)
        (tmp_path / "record.py").write_text(record)
        head = f"from record import {name}" if apart else record
        (tmp_path / "taker.py").write_text(head + TAKER.format(name=name))
        return run(tmp_path, "import taker")

    assert result("Old") == ["3.0", "False"]
    assert result("Old") == ["3.0", "True"]
    assert result("New") == ["3.0", "False"]
