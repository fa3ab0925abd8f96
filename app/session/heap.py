"""The process's memory. The GNU C library hands freed memory back only when asked."""

import ctypes
import gc
import platform
import time

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_next_release = 0.0


def prepare() -> None:
    """Call before threads start. Each would get a heap of its own, whose top is never trimmed."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def resident() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def release(*, unless_recent: bool = False) -> None:
    """A full server would otherwise search for garbage for every file that it refuses."""
    global _next_release
    if not unless_recent or time.monotonic() >= _next_release:
        gc.collect()
        if _GLIBC:
            _GLIBC.malloc_trim(0)
        _next_release = time.monotonic() + 1
