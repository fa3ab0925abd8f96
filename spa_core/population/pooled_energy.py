"""From a population's pulls to the work values that its free energy is estimated from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fitting.model import Model
from ..mixture import fit_mixture
from .alignment import Alignment
from .density import repeat_variances
from .free_energy import FreeEnergy, free_energy
from .work_table import WorkTable, work_between

# As shares of the range: how far outside it a pull may begin, and how much of it one may miss.
_SAME_START = 0.02
_SHORTFALL = 1e-3


def pooled_free_energy(
    models: Sequence[Model], table: WorkTable, alignment: Alignment, all_reverse: Sequence[Model]
) -> FreeEnergy:
    """`models` are the table's rows."""
    ends = np.array([alignment.start, alignment.end])
    span = np.ptp(ends)

    def begins_at(model: Model, end: float) -> bool:
        return bool(abs(model.recording.stage[0] - end) < _SAME_START * span)

    # The work of a pull that was already under way obeys neither Crooks nor the second law.
    settled = [model for model in all_reverse if begins_at(model, ends[1])]
    reverse = [
        model
        for model in settled
        if model.recording.stage[0] > ends[1] - _SHORTFALL * span
        and model.recording.stage[-1] < ends[0] + _SHORTFALL * span
    ]
    late = any(m.recording.stage[0] > ends[1] + _SAME_START * span for m in all_reverse)
    reverse_work = [
        work_between(m.recording, ends[::-1])[1] - _drag(m) * (ends[1] - ends[0]) for m in reverse
    ]
    # Zeroing took the cantilever's drag out of the force, but the stage did that work too.
    work = table.final + np.mean([_drag(m) for m in models]) * (ends[1] - ends[0])
    variances = repeat_variances(models, table)
    found = free_energy(
        work,
        np.array(reverse_work),
        fit_mixture(work, variances, best_only=True),
        float((table.noise + table.baseline)[:, -1].mean()),
        float(np.mean([model.trace.thermal_energy for model in models])),
        settled=not late and all(begins_at(model, ends[0]) for model in models),
    )
    notes = list(found.notes)
    if short := len(all_reverse) - len(reverse):
        notes.append(f"{short} reverse pulls are left out, as they do not span just this range.")
    if table.bound.any():
        notes.append(
            f"σ² is unresolved in {table.bound.sum()} of the {len(models)} pulls, whose part in "
            "the bias rests on their scatter alone."
        )
    return replace(found, notes=tuple(notes))


def _drag(model: Model) -> float:
    return model.recording.baseline.drag if model.recording.baseline else 0.0
