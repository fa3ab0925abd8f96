"""Adding the Simulate tab's pull to the list of curves."""

import re
from collections.abc import Sequence
from dataclasses import replace

from spa_core.checks import Setup

from ..analysis.intake import Intake
from ..analysis.library import Entry
from ..demos.experiment_sliders import SLIDERS
from ..demos.lessons import simulated_pull
from ..project.project import Selection
from .state import State

_NAME = "Virtual pull"


def keep_pull(state: State) -> None:
    setup = state.setup
    name = _name(setup, [upload.name for upload in state.project.uploads])
    state.add_entries(lambda: simulated_pull(name, setup.experiment(), setup.run), _opened_whole)


def _name(setup: Setup, taken: Sequence[str]) -> str:
    """The next number, and the sliders that have been moved."""
    numbers = (
        int(found[1]) for name in taken if (found := re.match(rf"{_NAME} (\d{{1,9}})", name))
    )
    moved = (
        f"{control.replace('_', ' ')} {getattr(setup, control):g}"
        for control in SLIDERS
        if getattr(setup, control) != getattr(Setup(), control)
    )
    return ", ".join([f"{_NAME} {max(numbers, default=0) + 1}", *moved])


def _opened_whole(intake: Intake) -> Intake:
    return replace(intake, selection=_whole(intake.entries))


def _whole(entries: Sequence[Entry]) -> Selection:
    """All of the pull, as Simulate fits it, even where a tall hump cuts it into teeth."""
    (entry,) = entries
    if not entry.curves:
        return Selection(curve=entry.upload.key)
    (curve,) = entry.curves
    if [(len(tooth.trace), tooth.trace.baseline) for tooth in curve.teeth] == [
        (len(curve.trace), None)
    ]:
        return Selection(curve=curve.key)
    return Selection(curve=curve.key, time_range=(0.0, float(curve.trace.time[-1])))
