"""Array types, and the settings shared by every compiled kernel."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import update_wrapper
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No fast-math. A caller holds its own optimised copy of each kernel that it calls, and which copy
# runs depends on what was compiled or loaded first. Only exact arithmetic makes the copies agree.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile a function. Serial and without the GIL: numba's own threads are not thread-safe."""
    return cast(_Function, update_wrapper(_Kernel(function, {"cache": True}), function))


def inner(function: _Function) -> _Function:
    """A part of other kernels. It has no entry from Python, which would take long to compile."""
    part = _Inner(function, {"no_cpython_wrapper": True})
    return cast(_Function, update_wrapper(part, function))


def was_compiled(function: Callable[..., Any]) -> bool:
    """Whether this process had to compile a kernel, for want of a copy in the cache."""
    return bool(cast(_Kernel, function)._compiled().stats.cache_misses)


class _Kernel:
    """Imports numba at the first call, so that the page need not wait for it."""

    _making = Lock()

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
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

                # Numba files its cache under this name. It watches only the kernel's own file, and
                # unpickles an index before checking it, which fails if a class in it was renamed.
                files = sorted(_source_files(self._function.__module__, set()))
                parts = [Path(file).read_bytes() for file in files]
                digest = hashlib.sha256(b"".join([*parts, *self._constants()]))
                self._function.__qualname__ += f"_{digest.hexdigest()[:8]}"
                self._dispatcher = njit(**_OPTIONS, **self._options)(self._function)
        return self._dispatcher

    def _constants(self) -> Iterator[bytes]:
        """The values that are compiled in, which may come from any file."""
        yield repr(_OPTIONS).encode()
        for name in self._function.__code__.co_names:
            value = self._function.__globals__.get(name)
            if isinstance(value, _Kernel) and value is not self:
                yield from value._constants()
            elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
                yield repr(value.tolist() if isinstance(value, np.ndarray) else value).encode()


class _Inner(_Kernel):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Python runs it as it is written."""
        return self._function(*arguments, **keywords)


def _source_files(module: str, found: set[str]) -> set[str]:
    """The module's file, and those of the kernels and named tuples that it imports, in turn."""
    names = vars(sys.modules[module])
    if names["__file__"] not in found:
        found.add(names["__file__"])
        for value in list(names.values()):
            if isinstance(value, _Kernel) or (isinstance(value, type) and issubclass(value, tuple)):
                _source_files(value.__module__, found)
    return found


def floats(values: ArrayLike) -> Floats:
    """Contiguous, writable float64, since any other layout would compile a kernel again."""
    array = np.asarray(values, np.float64, order="C")
    return array if array.flags.behaved else array.copy()


def unmasked(values: Any) -> Floats:
    """The same, with NaN for any masked value."""
    plain = type(values) is np.ndarray
    return floats(values if plain else np.ma.filled(np.ma.asarray(values, float), np.nan))


def median(values: Floats) -> float:
    """Of a short, flat array without NaN. NumPy's checks take ten times as long as the sorting."""
    ordered = np.sort(values)
    return float(ordered[ordered.size // 2] + ordered[(ordered.size - 1) // 2]) / 2


def running_integral(y: Floats, x: Floats) -> Floats:
    """By trapezoids, from 0. SciPy's takes half a second to import."""
    total = np.zeros(len(y))
    steps = np.add(y[1:], y[:-1], out=total[1:])
    steps *= x[1:] - x[:-1]
    steps /= 2
    return total.cumsum(out=total)
