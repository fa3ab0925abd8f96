"""Where two groups of models differ, and which models the Q-test rejects."""

from collections.abc import Mapping

import numpy as np

from spa_core.display import Unit, count, number, probability
from spa_core.population import Difference

from ...analysis.members import Member
from ...analysis.pool import Pool
from ..notes import Note
from .shown import PageText, PoolShown, outlier_notes, plain

_WORDS = {"force": "force", "gradient": "gradient", "diffusion": "σ²"}
_MOST_REJECTIONS_NAMED = 8


def curves_text(shown: PoolShown) -> PageText:
    pool = shown.pool
    unaligned = int(np.isnan(pool.population.contour_lengths).sum()) if pool.relative else 0
    return PageText(
        verdict=Note(text=_difference_sentence(shown.compared, shown.differences, shown.length)),
        notes=[
            *(outlier_notes(pool) or plain(_no_outliers(pool))),
            *_rejections(shown),
            *plain(f"No chain fits {count(unaligned, 'pull')}, not drawn." if unaligned else ""),
        ],
    )


def _rejections(shown: PoolShown) -> list[tuple[Note, Member | None]]:
    pool, q, alpha = shown.pool, shown.q_test, shown.pool.settings.alpha
    total = len(q.tests)
    summary = (
        f"The Q-test rejects {len(q.rejected)} of {count(total, 'model')} at α = {alpha:g}; chance "
        f"alone would reject up to {alpha * total:.2g} on average."
    )
    if q.untested:
        passed = total - len(q.rejected) - len(q.untested)
        which = f"{passed} passed, and {len(q.untested)} cannot" if passed else "none can"
        summary += (
            f" Of the others, {which} be tested with so few samples. The Friction page pools "
            "their residuals."
        )
    notes = plain(summary)
    # Where most fail, the fault is the model's and no single pull is of interest.
    for index in q.rejected[:_MOST_REJECTIONS_NAMED] if 2 * len(q.rejected) <= total else ():
        test, pull = q.tests[index], pool.pulls[index]
        text = (
            f"{pull.name} is rejected (p {probability(test.overall_p_value)}), most of all in "
            f"window {test.p_value.argmin() + 1} of {test.p_value.size}."
        )
        notes.append((Note(text=text, tone="warning", action="Open"), pull))
    if 2 * len(q.rejected) > total:
        text = (
            "Most models are rejected, so the cause is one that they share. The Fit tab names it."
        )
        notes.append((Note(text=text, tone="warning", action="Open"), pool.pulls[q.rejected[0]]))
    return notes


def _no_outliers(pool: Pool) -> str:
    if len(pool.population.alignment.members) < 4:
        return "Finding outliers takes at least 4 comparable pulls."
    return "No pull stands out from the others."


def _difference_sentence(
    pair: tuple[str, ...], differences: Mapping[str, Difference], length: Unit
) -> str:
    if not pair:
        return "Click a curve to open it. Put the pulls in groups to see where those differ."
    unit = length.label or "of the contour length"
    parts = [
        f"{'higher' if sign > 0 else 'lower'} {_WORDS[quantity]} at {number(length(start))}–"
        f"{number(length(end))} {unit}"
        for quantity, difference in differences.items()
        for start, end, sign in sorted(difference.stretches, key=lambda s: s[0] - s[1])[:1]
    ]
    skipped = [_WORDS[quantity] for quantity, found in differences.items() if not found.compared]
    if len(skipped) == len(differences):
        return f"“{pair[0]}” and “{pair[1]}” share no stretch on this axis to be compared on."
    caveat = f" They cannot be compared in {' or '.join(skipped)}." if skipped else ""
    if not parts:
        return f"“{pair[0]}” and “{pair[1]}” differ nowhere by more than their errors.{caveat}"
    return f"“{pair[1]}” differs from “{pair[0]}” where shaded: {', '.join(parts)}.{caveat}"
