"""What an export of a free-energy profile is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...analysis.energy import EnergyData, energy_data
from ...analysis.library import Curve
from ..topics import Account, Topic, energy_account
from . import text
from .shown import EnergyShown


@dataclass(frozen=True, kw_only=True, eq=False)
class EnergyResults(Topic):
    earlier: EnergyData | None = None
    """If the data are still these, they keep their profile, and its figures their zoom."""
    stem = "free-energy"

    @cached_property
    def data(self) -> EnergyData:
        data = energy_data(self.membership)
        return self.earlier if self.earlier and self.earlier == data else data

    @cached_property
    def shown(self) -> EnergyShown:
        return EnergyShown(
            profile=self.data.profile,
            units=self.project.display.units(self.data.traces[0]),
            settings=self.project.settings,
            work_share=self.data.choices.work_share,
        )

    @cached_property
    def account(self) -> Account:
        return energy_account(self.shown).of_data(text.heading(self.data))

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
