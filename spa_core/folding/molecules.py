"""Which sweeps are of one molecule."""

import math
from collections import Counter
from collections.abc import Sequence

from ..curves.tweezers import Sweep
from ..errors import InputError, require_each
from .zero import with_free_marked

_ONE_CYCLE = 2
# Later readings of the zero of force have drifted further from the molecule's.
_MOST_ZEROS = 2


def group_sweeps(sweeps: Sequence[Sweep], labels: Sequence[str] | None = None) -> list[list[int]]:
    """The indices of each molecule's sweeps. Give the sweeps of a file in the order of time.

    A file of several cycles is one molecule, until its tether breaks. Files of one sweep or one
    cycle go together if they share their folder, stiffness and temperature. So do all sweeps that
    have the same label, other than "". The first sweeps after a break are included, since they
    tell the zero of force.
    """
    sweeps = require_each(sweeps, Sweep, "group_sweeps")
    labels = None if labels is None else require_each(labels, str, "group_sweeps(labels=...)")
    if labels is not None and len(labels) != len(sweeps):
        raise InputError("`group_sweeps` takes one label for each sweep.")
    sizes = Counter(sweep.recording for sweep in sweeps)
    breaks = Counter[object]()
    groups: dict[object, list[int]] = {}
    latest: dict[object, list[int]] = {}
    ends = Counter[object]()
    for index, sweep in enumerate(with_free_marked(sweeps)):
        file, free = sweep.recording, sweep.breaks or math.isfinite(sweep.free_force)
        if sweep.dwells:
            breaks[file] += bool(ends.pop(file, 0))
            key: object = file, breaks[file]
            if labels and labels[index]:
                key = labels[index]
            elif sizes[file] <= _ONE_CYCLE:
                folder = sweep.file.replace("\\", "/").rpartition("/")[0]
                key = folder, f"{sweep.spring_constant:.3g}", round(sweep.temperature)
            latest[file] = groups.setdefault(key, [])
        if file in latest and (sweep.dwells or (free and ends[file] < _MOST_ZEROS)):
            latest[file].append(index)
            ends[file] += free
    return list(groups.values())
