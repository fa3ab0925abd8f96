"""What an export of the population is about."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import spa_core as spa
from spa_core.display import Units

from ...analysis.analysis import Analysis, analyse, tooth_index
from ...analysis.library import Curve
from ...analysis.members import Member
from ...analysis.pool import Fit, Pool, pool_project
from ...project.project import Selection
from ..energy.results import EnergyResults
from ..fit_results import FitResults
from ..sourced import Sourced
from ..tables.summary import summary_row
from .shown import PoolShown


@dataclass(frozen=True, kw_only=True, eq=False)
class PopulationResults(Sourced):
    known: Mapping[spa.Trace, Fit] | None = None
    """Of teeth that have been fitted already, under the project's settings."""
    stem = "population"

    @cached_property
    def pool(self) -> Pool:
        pool = pool_project(self.project, self.library, self.known)
        if len(pool.pulls) < 2:
            raise spa.InputError(
                "A population takes two or more fitted pulls. Choose them in the Population tab."
            )
        return pool

    @property
    def units(self) -> Units:
        return self.project.display.units(self.pool.pulls[0].curve.trace)

    @cached_property
    def shown(self) -> PoolShown:
        """As the Population tab has it."""
        selection, pulls = self.project.selection, self.pool.pulls
        curve = self.library.curve(selection.curve)
        opened = curve and (curve, tooth_index(curve, selection))
        selected = next((i for i, p in enumerate(pulls) if (p.curve, p.index) == opened), None)
        return PoolShown(pool=self.pool, units=self.units, selected=selected)

    @property
    def paths(self) -> int:
        return self.pool.population.paths

    @cached_property
    def instruments(self) -> list[spa.Instrument]:
        """Those that the models borrowed; the one with most curves first."""
        found = {i.keys: i for model in self.pool.population.models if (i := model.instrument)}
        return sorted(found.values(), key=lambda instrument: -len(instrument.motions))

    @property
    def curves(self) -> list[Curve]:
        return [pull.curve for pull in self.pool.pulls]

    @cached_property
    def energy(self) -> EnergyResults:
        return EnergyResults(project=self.project, library=self.library)

    @cached_property
    def rows(self) -> dict[Member, dict[str, Any]]:
        """Each pull's row of a summary, the excluded ones too."""
        rows, settings, included = {}, self.pool.settings, set(self.pool.membership.included)
        for pull in self.pool.membership.current.pulls:
            analysis = Analysis(curve=pull.curve, settings=settings, tooth_index=pull.index)
            if pull in included:
                fit, selection = self.pool.fits[pull], Selection(tooth_at=pull.middle)
                model = fit if isinstance(fit, spa.Model) else None
                analysis = analyse(pull.curve, selection, settings, model=model)
            rows[pull] = summary_row(
                FitResults(analysis=analysis, options=self.options_of(pull.curve))
            )
        return rows

    @cached_property
    def caveats(self) -> list[str]:
        """What to know before quoting any pooled number."""
        population, settings = self.pool.population, self.pool.settings
        found: list[str] = []
        with suppress(spa.InputError):
            budget = population.noise_budget()
            found += [budget.summary] * bool(budget.decider) + list(budget.notes)
        q = population.q_test(settings.alpha, lag=settings.lag)
        if rejected := len(q.rejected):
            found.append(
                f"At α = {settings.alpha:g} the Q-test rejects {rejected} of the "
                f"{len(population)} models."
            )
        if untested := len(q.untested):
            found.append(f"{untested} of the {len(population)} pulls have too few samples to test.")
        baselines = (model.trace.baseline for model in population.models)
        if suspect := sum(bool(b and b.calibration == "suspect") for b in baselines):
            found.append(
                f"The calibration looks wrong in {suspect} of the {len(population)} pulls."
            )
        return found

    @cached_property
    def about(self) -> dict[str, Any]:
        return {
            "pulls": len(self.pool.population.alignment.members),
            "alignment": PoolShown(pool=self.pool, units=spa.Units()).counting,
            **self.provenance(self.caveats, asdict(self.pool.settings) | {"paths": self.paths}),
        }
