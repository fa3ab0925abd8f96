"""The unfolding force, and the contour length that each unfolding released."""

from collections.abc import Sequence

import numpy as np

from spa_core.arrays import Floats
from spa_core.display import Unit, count

from ...analysis.members import Member
from ..notes import Note
from .shown import PageText, PoolShown, refused_sentence


def ruptured(included: Sequence[Member]) -> list[Member]:
    """These need no model, so a tooth that is too short to be fitted still counts."""
    unfoldings = [pull for pull in included if pull.tooth.kind == "unfolding"]
    return unfoldings or [pull for pull in included if pull.tooth.kind == "detachment"]


def ruptures_text(shown: PoolShown) -> PageText:
    pulls, units = ruptured(shown.pool.membership.included), shown.units
    forces = np.array([pull.tooth.rupture_force for pull in pulls])
    gains = np.array([pull.tooth.contour_increment for pull in pulls])
    if pulls:
        text = (
            f"{count(len(pulls), pulls[0].tooth.kind)}: rupture force "
            f"{_summary(forces, units.force)}; contour increment {_summary(gains, units.length)}."
        )
    else:
        text = "These pulls hold no rupture. The histograms are for the teeth of AFM curves."
    return PageText(
        verdict=Note(text=f"{text} {refused_sentence(shown.pool)}".strip()),
    )


def _summary(values: Floats, unit: Unit) -> str:
    values = values[np.isfinite(values)]
    if not values.size:
        return "cannot be told"
    low, median, high = np.percentile(values, [25, 50, 75])
    spread = f", middle half {unit.interval(low, high)}" if values.size > 3 else ""
    return f"{unit.text(median)} (median of {values.size}{spread})"
