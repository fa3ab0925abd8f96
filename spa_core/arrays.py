"""Array types, and the settings shared by every compiled kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Every fast-math flag but those that assume there is no NaN or infinity.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: _Function) -> _Function:
    """Compile a function. Serial and without the GIL: numba's own threads are not thread-safe."""
    compiler = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(_Function, compiler(function))


def floats(values: ArrayLike) -> Floats:
    """Contiguous, writable float64, since any other layout would compile a kernel again."""
    return np.require(values, np.float64, ["C", "W", "A", "E"])


def running_integral(y: Floats, x: Floats) -> Floats:
    """By trapezoids, from 0. SciPy's takes half a second to import."""
    return np.concatenate([[0.0], np.cumsum(np.diff(x) * (y[1:] + y[:-1]) / 2)])
