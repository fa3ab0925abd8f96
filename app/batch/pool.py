"""Running jobs on several cores, in order, with a bounded number under way."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

from spa_core import warm_up

from .. import blas
from .journal import Outcome
from .plan import Job

# Enough to keep the other cores busy while one has a slow file.
_QUEUED_PER_WORKER = 16

Work = Callable[[Job], Outcome]
# In a worker: what it does with each job. It may hold large instruments, so it is sent only once.
_work: Work


def available_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # Windows allows a pool no more


def outcomes(
    jobs: Iterable[Job], work: Work, workers: int, depth: int = _QUEUED_PER_WORKER
) -> Generator[tuple[Job, Outcome], None, None]:
    """If a worker dies, the jobs under way run again one by one, so only the culprit fails."""
    waiting = iter(jobs)
    while suspects := (yield from _until_broken(waiting, work, workers, depth)):
        retried = iter(suspects)
        while culprits := (yield from _until_broken(retried, work, 1, 1)):
            cause = (
                f"{culprits[0].key}: the process that analysed it died, perhaps for lack of "
                "memory. Try this file alone."
            )
            yield culprits[0], Outcome(failure=cause)


def _until_broken(
    jobs: Iterator[Job], work: Work, workers: int, depth: int
) -> Generator[tuple[Job, Outcome], None, list[Job]]:
    """Returns the jobs that were under way when a worker died."""
    # A forked worker starts at once; elsewhere forking is unsafe, and each imports the engine.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    if sys.platform == "linux":
        warm_up()  # once, or the workers of every pass would each load the kernels
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(
        workers, mp_context=context, initializer=_start_worker, initargs=(work,)
    )
    started: deque[Job] = deque()
    futures: deque[Future[Outcome]] = deque()
    try:
        while True:
            for job in islice(jobs, workers * depth - len(started)):
                started.append(job)
                futures.append(pool.submit(_work_on, job))
            if not started:
                return []
            outcome = futures.popleft().result()
            yield started.popleft(), outcome
    except BrokenProcessPool:
        return list(started)
    finally:
        pool.shutdown(wait=not started, cancel_futures=True)
        if started:
            # Otherwise Ctrl+C would wait for the slowest file.
            for process in set(multiprocessing.active_children()) - others:
                process.kill()


def _work_on(job: Job) -> Outcome:
    return _work(job)


def _start_worker(work: Work) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    blas.use_one_thread()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
