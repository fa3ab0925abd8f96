"""Which sweeps are of one molecule."""

from collections import Counter
from collections.abc import Sequence

from ..curves.tweezers import Sweep
from ..errors import InputError, require_each

_ONE_CYCLE = 2


def group_sweeps(sweeps: Sequence[Sweep], labels: Sequence[str] | None = None) -> list[list[int]]:
    """The indices of each molecule's sweeps. Give the sweeps of a file in the order of time.

    A file of several cycles is one molecule, until its tether breaks. Files of one sweep or one
    cycle go together if they share their folder, stiffness and temperature. So do all sweeps that
    have the same label, other than "".
    """
    sweeps = require_each(sweeps, Sweep, "group_sweeps")
    labels = None if labels is None else require_each(labels, str, "group_sweeps(labels=...)")
    if labels is not None and len(labels) != len(sweeps):
        raise InputError("`group_sweeps` takes one label for each sweep.")
    sizes = Counter(sweep.recording for sweep in sweeps)
    breaks = Counter[object]()
    groups: dict[object, list[int]] = {}
    for index, sweep in enumerate(sweeps):
        key: object = sweep.recording, breaks[sweep.recording]
        if labels and labels[index]:
            key = labels[index]
        elif sizes[sweep.recording] <= _ONE_CYCLE:
            folder = sweep.file.replace("\\", "/").rpartition("/")[0]
            key = folder, f"{sweep.spring_constant:.3g}", round(sweep.temperature)
        breaks[sweep.recording] += sweep.breaks
        if sweep.dwells or sweep.breaks:
            groups.setdefault(key, []).append(index)
    return [group for group in groups.values() if any(sweeps[i].dwells for i in group)]
