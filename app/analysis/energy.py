"""Which pulls a free-energy profile is taken from, and that profile."""

from dataclasses import dataclass
from functools import cached_property

import spa_core as spa
from spa_core.population import find_protocols, require_repeats

from ..project.pooling import Choices
from .file_order import counting_order
from .members import Member, Membership

_NO_PULLS = "There is no pull to take a free energy from. Drop repeats of one steered-MD pull."


@dataclass(frozen=True, kw_only=True)
class EnergyData:
    pulls: tuple[Member, ...]
    choices: Choices
    excluded: int = 0

    @cached_property
    def traces(self) -> tuple[spa.Trace, ...]:
        return tuple(pull.tooth.trace for pull in self.pulls)

    @cached_property
    def end(self) -> float | None:
        """Where the user stops the count of work."""
        if (share := self.choices.work_share) >= 1:
            return None
        start, end = spa.pmf(self.traces, "cumulant").stage_range
        return start + share * (end - start)

    @cached_property
    def profile(self) -> spa.EnergyProfile:
        if not self.pulls:
            raise spa.InputError("Every pull is excluded." if self.excluded else _NO_PULLS)
        if self.traces[0].origin == "tweezers":
            raise spa.InputError("The free energy of tweezers cycles is on the Folding page.")
        require_repeats(self.traces, self.choices.align)
        return spa.pmf(self.traces, self.choices.estimator, end=self.end)


def energy_data(membership: Membership) -> EnergyData:
    """The data set in view, with the pulls of other speeds that have its spring and temperature."""
    current, pulls = membership.current, list(membership.every_speed.pulls)
    if pulls:
        own = pulls.index(current.pulls[0])
        kinds = find_protocols([pull.tooth.trace for pull in pulls], any_speed=True)
        pulls = [pulls[i] for kind in kinds if own in kind.members for i in kind.members]
    kept = [pull for pull in pulls if not pull.is_among(membership.pooling.excluded)]
    kept.sort(key=lambda pull: counting_order(pull.name))
    return EnergyData(
        pulls=tuple(kept), choices=membership.choices, excluded=len(pulls) - len(kept)
    )
