"""Our matrices are small: waking BLAS's threads costs several times the products themselves."""

from contextlib import ContextDecorator
from functools import cache
from threading import Lock
from typing import Any, ClassVar


@cache
def _libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  # loads SciPy's own copy of BLAS, so that it is found
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


class one_blas_thread(ContextDecorator):
    """The limit is process-wide, so the first thread in sets it and the last one out lifts it."""

    _lock = Lock()
    _users: ClassVar[list[list[int]]] = []

    def __enter__(self) -> None:
        with self._lock:
            if self._users:
                self._users.append(self._users[0])
                return
            self._users.append([library.get_num_threads() for library in _libraries()])
            for library in _libraries():
                library.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            usual = self._users.pop()
            if not self._users:
                for library, threads in zip(_libraries(), usual, strict=True):
                    library.set_num_threads(threads)
