"""Handing freed memory back to the system, which the GNU C library does only when asked."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def prepare() -> None:
    """Call before threads start. Each would get a heap of its own, whose top is never trimmed."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
