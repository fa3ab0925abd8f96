"""What the noise budget says."""

import spa_core as spa

from ...analysis.members import Member
from ..notes import Note
from .shown import PageText, PoolShown, outlier_notes, plain, refused_sentence
from .work import modes_sentence


def budget_text(shown: PoolShown) -> PageText:
    population = shown.pool.population
    try:
        budget = population.noise_budget()
    except spa.InputError as error:
        # The list can then still say why a pull is not pooled.
        return PageText(verdict=Note(text=str(error), tone="warning"))
    return PageText(
        verdict=Note(text=budget.summary, tone="warning" if budget.decider else "info"),
        notes=[
            *_decider_notes(budget, shown),
            *outlier_notes(shown.pool),
            *plain(modes_sentence(shown), shown.counting, *budget.notes),
            *plain(refused_sentence(shown.pool), shown.pool.pulls[0].curve.provenance.note),
        ],
    )


def _decider_notes(budget: spa.NoiseBudget, shown: PoolShown) -> list[tuple[Note, Member | None]]:
    if not budget.decider:
        return []
    text = f"{budget.decider.name} decides the shares. Look at it, and untick it if it is faulty."
    pull = shown.pool.pulls[budget.decider.indices[0]]
    return [(Note(text=text, tone="warning", action="Open"), pull)]
