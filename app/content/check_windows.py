"""What the rejection map says, and the name of the window that is inspected."""

from collections.abc import Sequence

from spa_core import MapRow, find_stripes
from spa_core.display import Units, number

from ..analysis.analysis import Result
from .notes import Note

_MOST_STRIPES_NAMED = 3


def map_verdict(rows: Sequence[MapRow], result: Result, alpha: float, units: Units) -> Note:
    """What the finished map says."""
    passed = sum(row.overall_p_value >= alpha for row in rows)
    assessment, tested = result.assessment, result.test.has_power
    tally = f"The whole selection passes the Q-test at {passed} of {len(rows)} window counts"
    if not tested:
        failed = f", yet it fails at {len(rows) - passed} of {len(rows)} window counts"
        tally = "There are too few samples to test the model" + failed * (passed < len(rows))
    if stripes := find_stripes(rows):
        where = ", ".join(
            units.length.interval(*stripe) for stripe in stripes[:_MOST_STRIPES_NAMED]
        )
        more = " and further on" * (len(stripes) > _MOST_STRIPES_NAMED)
        text = f"The model fails at {where}{more}, for at least half of the window counts. {tally}."
        return Note(text=text, tone="warning")
    if 2 * passed < len(rows):
        return Note(text=f"{tally}, though no one place stands out.", tone="warning")
    text = f"No rejection stands as a strong stripe. {tally}."
    if assessment.transitions:
        text += " The transition test, which is keener, finds a change."
    elif assessment.tone == "warning":
        text += f" At the count in use: {assessment.verdict}"
    return Note(text=text, tone=assessment.tone)


def window_label(result: Result, index: int) -> str:
    p_value = result.test.p_value[index]
    chance = "p < 0.001" if p_value < 0.001 else f"p = {number(p_value, 2)}"
    return f"Window {index + 1} of {result.model.window_count}: {chance}"
