"""The noise budget: its shares at the end of the pull, and along it."""

import numpy as np

import spa_core as spa
from spa_core.population import SOURCES

from ...analysis.members import Member
from .. import theme
from ..notes import Note
from ..tables import Drawing, Table, outline, span
from .density import density, density_labels, modes_sentence
from .sheet import PoolShown, Sheet, irregular_sentence, outlier_notes, plain, stage_axis

SOURCE_COLOURS = dict(
    zip(SOURCES, (theme.CHAIN, theme.REFERENCE, theme.MEASURED, theme.TRANSITION), strict=True)
)
LANES = (435, 290, 145, 0)
"""Along λ each source has a strip of the figure to itself, whose 0% lies at this height."""


def budget_sheet(shown: PoolShown) -> Sheet:
    population = shown.pool.population
    try:
        budget = population.noise_budget()
    except spa.InputError as error:
        # The list can then still say why a pull is not pooled.
        return Sheet(verdict=Note(text=str(error), tone="warning"))
    return Sheet(
        verdict=Note(text=budget.summary, tone="warning" if budget.decider else "info"),
        drawing=_shares(budget) | _course(budget, shown) | density(shown),
        labels={
            "shares": ("Share of the work's variance (%)", ""),
            "course": (stage_axis(shown), "Share (%)"),
            "density": density_labels(shown),
        },
        notes=[
            *_decider_notes(budget, shown),
            *outlier_notes(shown.pool),
            *plain(modes_sentence(shown), shown.counting, *budget.notes),
            *plain(irregular_sentence(shown.pool), shown.pool.pulls[0].curve.provenance.note),
        ],
    )


def _decider_notes(budget: spa.NoiseBudget, shown: PoolShown) -> list[tuple[Note, Member | None]]:
    if not budget.decider:
        return []
    text = f"{budget.decider.name} decides the shares. Look at it, and untick it if it is faulty."
    pull = shown.pool.pulls[budget.decider.indices[0]]
    return [(Note(text=text, tone="warning", action="Open"), pull)]


def _shares(budget: spa.NoiseBudget) -> Drawing:
    tables: dict[str, Table] = {}
    for height, source in zip((3.0, 2.0, 1.0, 0.0), SOURCES, strict=True):
        least, most = 100 * np.array(budget.ranges[source])
        low, high = 100 * np.array(budget.intervals[source])
        row = {
            "zero": 0.0,
            "least": least,
            "most": most,
            "low": low,
            "high": high,
            "height": height,
            "bottom": height + 0.1,
            "top": height + 0.42,
            "label_height": height + 0.46,
            "label": f"{source.capitalize()}: {budget.share_text(source)}",
            "right": 100.0,
            "interval": f"95% limits {low:.0f}–{high:.0f}%" if high else "",
        }
        tables[f"shares.{source}"] = {column: np.array([value]) for column, value in row.items()}
    return Drawing(tables=tables, limits={"shares.x": (0.0, 100.0), "shares.y": (-0.05, 3.85)})


def _course(budget: spa.NoiseBudget, shown: PoolShown) -> Drawing:
    course = budget.course
    stage = shown.units.length(course.stage)
    tables: dict[str, Table] = {}
    for row, source in enumerate(SOURCES):
        floor = LANES[row]
        share = floor + 100 * course.shares[row] if budget.kind == "value" else np.nan * stage
        tables[f"course.{source}"] = {"stage": stage, "share": share}
        for name, low, high in (
            ("range", course.range_low, course.range_high),
            ("interval", course.low, course.high),
        ):
            tables[f"course.{source}.{name}"] = outline(
                stage, floor + 100 * low[row], floor + 100 * high[row]
            )
    return Drawing(
        tables=tables, limits={"course.x": span(stage), "course.y": (-1.0, LANES[0] + 100.0)}
    )
