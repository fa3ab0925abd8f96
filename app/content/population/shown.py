"""What the pages of a population are computed from, and the text that each gives."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import Unit, Units, count
from spa_core.population import DENSITY_METHODS, FEWEST_PULLS, Difference, PopulationQ

from ...analysis.members import Member
from ...analysis.pool import Pool
from ..energy.shown import cut_sentence
from ..notes import Note
from ..readouts import Readout

_WORK_POINTS = 241


@dataclass(frozen=True, kw_only=True)
class PoolShown:
    """What every page is computed from."""

    pool: Pool
    units: Units
    selected: int | None = None
    """The open pull, as an index into the pool's."""
    marks_selected: bool = False
    """Whether the figures pick it out, as the page's do and printed ones do not."""

    @property
    def counting(self) -> str:
        """How the pulls are aligned, and over what range their work is counted."""
        return f"{self.pool.population.alignment.text(self.units)} {self.cut}".strip()

    @property
    def cut(self) -> str:
        if (share := self.pool.membership.choices.work_share) == 1:
            return ""
        alignment = self.pool.population.alignment
        return cut_sentence(share, alignment.start, alignment.end, self.units)

    @property
    def length(self) -> Unit:
        """Of the axis on which the models' curves are compared."""
        return Unit("") if self.pool.relative else self.units.length

    @cached_property
    def compared(self) -> tuple[str, ...]:
        """The chosen two groups, or the first two that could be aligned; none if there is one."""
        membership, population = self.pool.membership, self.pool.population
        present = [name for name in membership.group_names if name in population.groups]
        chosen = membership.choices.compared
        if chosen and set(chosen) <= set(present):
            return chosen
        aligned = {population.groups[index] for index in population.alignment.members}
        present.sort(key=lambda name: name not in aligned)
        return tuple(present[:2]) if len(present) > 1 else ()

    @cached_property
    def differences(self) -> Mapping[str, Difference]:
        pool, alpha = self.pool, self.pool.settings.alpha
        if not self.compared:
            return {}
        return pool.population.compare(*self.compared, relative=pool.relative, alpha=alpha)

    @cached_property
    def q_test(self) -> PopulationQ:
        return self.pool.population.q_test(self.pool.settings.alpha, lag=self.pool.settings.lag)

    @cached_property
    def work_grid(self) -> Floats:
        """In the engine's units. One pull with a loose limit must not flatten all the others."""
        table = self.pool.population.work
        reach = max(3.5 * np.sqrt(np.quantile(table.final_variance, 0.8)), 1.2 * table.final.std())
        return np.linspace(table.final.min() - reach, table.final.max() + reach, _WORK_POINTS)

    @cached_property
    def densities(self) -> dict[str, Floats]:
        """On `work_grid`, by method; NaN for one that these pulls do not allow."""
        found = dict.fromkeys(DENSITY_METHODS, np.nan * self.work_grid)
        # The others take their width from the measured values alone.
        few = self.pool.population.work.final.size < FEWEST_PULLS
        for method in ("mixture", "paper") if few else DENSITY_METHODS:
            with suppress(spa.InputError):
                found[method] = self.pool.population.work_density(self.work_grid, method)
        return found


@dataclass(frozen=True, kw_only=True)
class PageText:
    verdict: Note
    notes: Sequence[tuple[Note, Member | None]] = ()
    """Each with the pull that its button opens."""
    readouts: Mapping[str, Sequence[Readout]] = field(default_factory=dict)
    """By card. An empty one is so for the reason that the verdict gives."""


def plain(*texts: str) -> list[tuple[Note, Member | None]]:
    return [(Note(text=text), None) for text in texts if text]


def outlier_notes(pool: Pool) -> list[tuple[Note, Member | None]]:
    notes: list[tuple[Note, Member | None]] = []
    for rank, outlier in enumerate(pool.outliers, 1):
        pull = pool.pulls[outlier.index]
        text = f"Outlier {rank}, {pull.name}: {'; '.join(outlier.reasons[:3])}."
        notes.append((Note(text=text, tone="warning", action="Open"), pull))
    return notes


def refused_sentence(pool: Pool) -> str:
    if not ((day := pool.membership.current.day) and day.refused):
        return ""
    return f"Left out by screening: {count(day.refused, 'curve')} with teeth. See the Screen tab."
