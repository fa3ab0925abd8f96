"""Array types, and the settings shared by every compiled kernel."""

from collections.abc import Callable
from functools import update_wrapper
from threading import Lock
from typing import Any, TypeVar, cast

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
    return cast(_Function, update_wrapper(_Kernel(function), function))


class _Kernel:
    """Imports numba at the first call, so that the page need not wait for it."""

    _making = Lock()

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (self._dispatcher or self._compiled())(*arguments, **keywords)

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for where one kernel calls another."""
        return self._compiled()._numba_type_

    def _compiled(self) -> Any:
        with self._making:
            if self._dispatcher is None:
                from numba import njit

                compiler = njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
                self._dispatcher = compiler(self._function)
        return self._dispatcher


def floats(values: ArrayLike) -> Floats:
    """Contiguous, writable float64, since any other layout would compile a kernel again."""
    return np.require(values, np.float64, ["C", "W", "A", "E"])


def running_integral(y: Floats, x: Floats) -> Floats:
    """By trapezoids, from 0. SciPy's takes half a second to import."""
    return np.concatenate([[0.0], np.cumsum(np.diff(x) * (y[1:] + y[:-1]) / 2)])
