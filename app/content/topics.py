"""Results that take whole pulls and no fit: rates, a free-energy profile, and folding.

The page, the export, the report and the batch all show the same account of each.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import spa_core as spa

from ..analysis.members import Membership, make_membership
from . import folding, kinetics
from .energy import shown as energy_shown
from .energy import text as energy
from .figure import Album
from .figures import ENERGY, FOLDING, KINETICS
from .notes import Note
from .readouts import Readout
from .sourced import Sourced


@dataclass(frozen=True)
class Account:
    title: str
    verdict: Note
    readouts: Sequence[Readout]
    findings: Sequence[Note]
    album: Album[Any]
    drawn: Any
    """What the album's figures take."""
    caveat: str = ""
    """For every printed figure."""
    heading: str = ""
    """Which data it is about."""

    def of_data(self, heading: str, remarks: Iterable[str] = ()) -> "Account":
        """With what the results themselves do not show."""
        notes = [Note(text=text) for text in remarks if text]
        return replace(self, heading=heading, findings=[*notes, *self.findings])


def kinetics_account(fit: spa.Kinetics) -> Account:
    said = kinetics.verdict(fit), kinetics.readouts(fit), kinetics.findings(fit)
    return Account(kinetics.TITLE, *said, KINETICS, fit)


def energy_account(shown: energy_shown.EnergyShown) -> Account:
    said = energy.verdict(shown), energy.readouts(shown), energy.findings(shown)
    return Account(energy_shown.TITLE, *said, ENERGY, shown, shown.cut)


def folding_account(cycles: folding.Cycles) -> Account:
    said = folding.verdict(cycles), folding.readouts(cycles), folding.findings(cycles)
    return Account(folding.TITLE, *said, FOLDING, cycles)


@dataclass(frozen=True, kw_only=True, eq=False)
class Topic(Sourced):
    """One of these results, of the pulls that go with a project's selection."""

    stem: ClassVar[str]
    """How the names of its files begin."""
    members: Membership | None = None
    """Those pulls, where the caller has them already."""

    @cached_property
    def membership(self) -> Membership:
        return self.members or make_membership(self.project, self.library)

    @property
    def account(self) -> Account:
        """It raises an InputError if the pulls allow none."""
        raise NotImplementedError

    @property
    def methods(self) -> str:
        raise NotImplementedError

    @property
    def about(self) -> dict[str, Any]:
        raise NotImplementedError
