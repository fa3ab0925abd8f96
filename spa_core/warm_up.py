"""Compile, or load from the cache, every kernel that an analysis uses."""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from .arrays import kernel, was_compiled
from .checks.diagnosis import assess
from .curves import find_teeth
from .curves.free_parts import measure_instrument
from .fitting.model import fit
from .synthetic import CASES
from .trace import Trace
from .work.simulate import simulate_work

__all__ = ["compiling_the_fit", "warm_up"]

FIT_NOISE = f"from {__name__} import _fit_noise; _fit_noise()"


def warm_up() -> None:
    trace = replace(CASES["A"], samples=600).simulate()
    find_teeth(trace)
    model = fit(trace)
    assess(model)
    simulate_work(model, paths=2)


@contextmanager
def compiling_the_fit() -> Iterator[None]:
    """If the cache is empty, another core fills it for the fit while the caller prepares curves.

    Numba compiles one kernel at a time in each process. Whatever the other process has not done
    in time, or fails to do, is compiled here on first use.
    """
    _probe()
    if not was_compiled(_probe) or (os.cpu_count() or 1) < 2:
        yield
        return
    with subprocess.Popen([sys.executable, "-P", "-c", FIT_NOISE], stderr=subprocess.DEVNULL):
        yield


@kernel
def _probe() -> int:
    """Installing renews every file, so the cache holds this one only if it has been used since."""
    return 0


def _fit_noise() -> None:
    """In the order in which a session needs the kernels, and without the simulator's."""
    gc.disable()
    time = np.arange(600) / 20_000
    noise = np.convolve(np.random.default_rng(0).normal(0, 0.1, time.size), np.ones(4), "same")
    still = Trace(time=time, stage=0 * time, extension=noise, spring_constant=50.0)
    _ = measure_instrument(still).diffusion
    model = fit(replace(still, stage=1000 * time, extension=900 * time + noise))
    _ = model.columns, assess(model)
