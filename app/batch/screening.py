"""Screening all the curves of a results' folder, a block at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any

import spa_core as spa
from spa_core.curves import Step, Verdict

from ..analysis.file_order import counting_order
from ..analysis.settings_file import Recipe
from ..content.screening import ScreeningTotals
from ..content.tables.screening import verdict_row
from . import listing
from .journal import Journal
from .summary import streamed_csv

_SOURCE = ("curve", "curve_number", "source_file", "source_sha256")


@dataclass(frozen=True)
class Recorded:
    """What the journal keeps of one curve for the pooled results."""

    job: str
    source: dict[str, Any]
    features: spa.CurveFeatures
    history: dict[str, Any]
    sweep: dict[str, Any] | None = None


class Screened:
    """The curves of one origin and provenance: the user's own if there are any, and the commonest.

    A recording counts once, however many names it has.
    """

    def __init__(self, journal: Journal, recipe: Recipe) -> None:
        self.given, self._decisions = recipe.screening, recipe.decisions_by_contents()
        self._curves = listing.Listing[Recorded]()
        kinds = Counter((r["pooled"]["demo"], r["pooled"]["origin"]) for _, r in _firsts(journal))
        kind = max(kinds, key=lambda kind: (not kind[0], kinds[kind]), default=("", ""))
        self.simulated, self.others = kind[1] == "simulation", kinds.total() - kinds[kind]
        seen = listing.Listing[None]()
        for job, row in _firsts(journal):
            kept, identity = row["pooled"], f"{row['source_sha256']} {row['curve_number']}"
            if (kept["demo"], kept["origin"]) == kind and identity not in seen:
                seen.put(identity, None)
                features = spa.CurveFeatures.from_dict(kept["features"])
                curve = Recorded(
                    job, {n: row[n] for n in _SOURCE}, features, kept["history"], kept.get("sweep")
                )
                self._curves.put(f"{counting_order(row['curve'])}\0{identity}", curve)
        self.total, self.copies = len(self._curves), kinds[kind] - len(self._curves)

    @cached_property
    def rules(self) -> spa.ScreeningRules:
        sample = evenly(iter(self._curves), self.total, listing.MOST_AT_ONCE)
        return spa.propose_rules([curve.features for curve in sample], self.given)

    @cached_property
    def totals(self) -> ScreeningTotals:
        tables = [screening.counts for _, screening in self._blocks()]
        counts = tuple(
            Step(steps[0].name, sum(s.change for s in steps), sum(s.left for s in steps))
            for steps in zip(*tables, strict=True)
        )
        return ScreeningTotals(self.rules, counts)

    def accepted(self) -> Iterator[tuple[Recorded, Verdict]]:
        return (pair for pair in self._verdicts() if pair[1].accepted)

    def sweeps(self) -> list[spa.Sweep]:
        """Those that are accepted, and those without a tether, which tell the zero of force."""
        return [
            spa.Sweep.from_dict(curve.sweep)
            for curve, verdict in self._verdicts()
            if curve.sweep and (verdict.accepted or not curve.sweep["dwells"])
        ]

    def table_csv(self) -> Iterator[bytes]:
        rows = (c.source | verdict_row(c.features, verdict) for c, verdict in self._verdicts())
        first = next(rows)
        columns = [*_SOURCE[:2], *(name for name in first if name not in _SOURCE), *_SOURCE[2:]]
        return streamed_csv(chain([first], rows), columns)

    def _verdicts(self) -> Iterator[tuple[Recorded, Verdict]]:
        for curves, screening in self._blocks():
            yield from zip(curves, screening.verdicts, strict=True)

    def _blocks(self) -> Iterator[tuple[list[Recorded], spa.Screening]]:
        for curves in listing.in_blocks(self._curves, self.total):
            decisions = {
                index: decision
                for index, curve in enumerate(curves)
                if (decision := self._decision(curve.source)) is not None
            }
            features = [curve.features for curve in curves]
            yield curves, spa.screen(features, self.rules).decided(decisions)

    def _decision(self, source: dict[str, Any]) -> bool | None:
        files = frozenset(source["source_sha256"].split(" | "))
        return self._decisions.get(files, {}).get(source["curve_number"] - 1)


def evenly(items: Iterator[Any], total: int, most: int) -> list[Any]:
    """All of them, or at most `most`, spread evenly."""
    return list(islice(items, 0, None, max(-(-total // most), 1)))


def _firsts(journal: Journal) -> Iterator[tuple[str, dict[str, Any]]]:
    """The first row of each curve, with its job."""
    return ((job, row) for job, row in journal.rows_by_job() if "pooled" in row)
