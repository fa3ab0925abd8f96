"""The curves that are pooled, and their models. The workers make them, and send them back."""

import io
import pickle
from collections.abc import Collection, Mapping
from typing import Any

import spa_core as spa

from ..analysis.library import Curve
from ..analysis.pool import Fit, fit_trace
from .journal import Outcome
from .plan import Job
from .worker import Task, read_curves

Wanted = Mapping[str, Mapping[int, Collection[int]]]
"""By job and by the index of the curve: the teeth that count."""


def pack_sample(job: Job, task: Task, wanted: Wanted) -> Outcome:
    try:
        curves = read_curves(job, task, wanted[job.key])
    except spa.InputError as error:  # it has gone since it was analysed
        return Outcome(failure=str(error))
    fits = {
        tooth.trace: fit_trace(tooth.trace, task.settings)
        for index, curve in curves.items()
        for number, tooth in enumerate(curve.teeth)
        if len(curve.teeth) == 1 or (tooth.kind == "unfolding" and number in wanted[job.key][index])
    }
    names = {id(found.motions): name for name, found in task.pooling.instruments.items()}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> Any:
            """Both sides hold the pooled instruments, which are large."""
            if isinstance(value, spa.Instrument) and (name := names.get(id(value.motions))):
                return name, value.spring_constant, value.temperature
            return None

    stream = io.BytesIO()
    Pickler(stream, protocol=5).dump((curves, fits))
    return Outcome(prepared=stream.getvalue())


def unpack_sample(outcome: Outcome, task: Task) -> tuple[dict[int, Curve], dict[spa.Trace, Fit]]:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, named: tuple[str, float, float]) -> spa.Instrument:
            return task.pooling.instruments[named[0]].calibrated(*named[1:])

    return Unpickler(io.BytesIO(outcome.prepared)).load()
