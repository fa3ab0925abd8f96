"""What an export of a free-energy profile is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...analysis.energy import EnergyData, energy_data
from ...analysis.library import Curve
from ...analysis.members import make_membership
from ...project.project import Project
from ..sourced import Sourced
from . import text
from .shown import EnergyShown


@dataclass(frozen=True, kw_only=True, eq=False)
class EnergyResults(Sourced):
    stem = "free-energy"

    @cached_property
    def data(self) -> EnergyData:
        return energy_data(make_membership(self.project, self.library))

    @cached_property
    def shown(self) -> EnergyShown:
        return energy_shown(self.data, self.project)

    @property
    def curves(self) -> list[Curve]:
        return [pull.curve for pull in self.data.pulls]

    @property
    def methods(self) -> str:
        return f"{text.methods(self.shown)} {self.curves[0].provenance.note}".strip()

    @cached_property
    def about(self) -> dict[str, Any]:
        shown, choices = self.shown, self.data.choices
        settings = {"estimator": choices.estimator, "work_share": choices.work_share}
        return {
            "converged": shown.profile.converged,
            "verdict": text.verdict(shown).text,
            **self.provenance((note.text for note in text.findings(shown)), settings),
        }


def energy_shown(data: EnergyData, project: Project) -> EnergyShown:
    return EnergyShown(
        profile=data.profile,
        units=project.display.units(data.traces[0]),
        settings=project.settings,
        work_share=data.choices.work_share,
    )
