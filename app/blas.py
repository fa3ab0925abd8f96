"""Keeping linear algebra on the calling thread."""

import os

from threadpoolctl import threadpool_limits


def use_one_thread() -> None:
    """Our matrices are small: waking more threads costs many times the product itself."""
    threadpool_limits(1)
    # For SciPy's own copy, which is loaded later.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
