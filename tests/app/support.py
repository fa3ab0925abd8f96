"""A state whose background jobs run only when a test says so."""

from collections import deque
from concurrent.futures import Executor, Future

import numpy as np

from spa_core import InputFile
from spa_core.synthetic import Sawtooth
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.library import unbroken_curve
from spa_lab.content.fit_results import FitResults
from spa_lab.project.project import Selection, Settings
from spa_lab.session.jobs import Workers
from spa_lab.session.state import State


class ManualWorkers(Executor):
    def __init__(self):
        self.waiting = deque()
        self.workers = Workers(executor=self, post=lambda callback: callback())

    def submit(self, job):
        future = Future()
        self.waiting.append((job, future))
        return future

    def step(self):
        job, future = self.waiting.popleft()
        # Future.set_result would swallow an exception in the state's own callbacks.
        callbacks, future._done_callbacks = future._done_callbacks, []
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
        for callback in callbacks:
            callback(future)

    def finish(self):
        while self.waiting:
            self.step()


def new_state(*files):
    pool = ManualWorkers()
    state = State(pool.workers)
    if files:
        state.add_files(files)
        pool.finish()
    return state, pool


def fitted(experiment, **settings):
    """The results of fitting one simulated pull whole."""
    curve = unbroken_curve(experiment.simulate(0))
    return FitResults(analysis=analyse(curve, Selection(), Settings(**settings)))


def sawtooth_file(name="saw.csv", *, seed=0, header=True, constants=True, **settings):
    """A simulated retract as a table of time (s), stage (nm) and force (pN)."""
    recording = Sawtooth(**{"domains": 3, "speed": 400.0, **settings}).simulate(seed)
    lines = ["# spring constant: 50 pN/nm"] * (header and constants)
    lines += ["time (s),stage (nm),force (pN)"] * header
    rows = np.column_stack([recording.time, recording.stage, recording.force])
    lines += [f"{time:.7f},{stage:.4f},{force:.3f}" for time, stage, force in rows]
    return InputFile(name, "\n".join(lines).encode())
