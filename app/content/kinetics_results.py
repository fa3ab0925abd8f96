"""What an export of the rates is about."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import spa_core as spa
from spa_core.display import count

from ..analysis.kinetics import RateData, rate_data
from ..analysis.library import Curve
from .kinetics import kinetics_methods
from .polymer import polymer_methods
from .screening import screening_methods
from .topics import Account, Topic, kinetics_account


@dataclass(frozen=True, kw_only=True, eq=False)
class KineticsResults(Topic):
    stem = "kinetics"

    @cached_property
    def data(self) -> RateData:
        return rate_data(self.project, self.library, self.membership)

    @property
    def kinetics(self) -> spa.Kinetics:
        return self.data.kinetics

    @cached_property
    def account(self) -> Account:
        data = self.data
        heading = data.table.name if data.table else "Whole curves of every speed"
        remarks = exclusions(data), data.provenance.note
        return kinetics_account(self.kinetics).of_data(heading, remarks)

    @property
    def curves(self) -> list[Curve]:
        return [curve for curve, _ in self.data.curves]

    @property
    def sources(self) -> list[spa.Source]:
        return [self.data.table.source] if self.data.table else super().sources

    @property
    def methods(self) -> str:
        data = self.data
        screened = screening_methods(data.day.screening, data.day.given) if data.day else ""
        sentences = [
            data.provenance.note,
            screened,
            kinetics_methods(self.kinetics),
            exclusions(data),
            *(
                polymer_methods(curve.polymer)
                for curve, _ in data.curves[:1]
                if curve.trace.origin != "tweezers"
            ),
        ]
        return " ".join(filter(None, sentences))

    @cached_property
    def about(self) -> dict[str, Any]:
        return self.provenance(self.kinetics.cautions, asdict(self.data.choices))


def exclusions(data: RateData) -> str:
    parts = [count(data.excluded, "curve")] * bool(data.excluded)
    if shortened := sum(first > 0 for _, first in data.curves):
        parts.append(f"the early teeth of {count(shortened, 'curve')}")
    return f"The user excluded {' and '.join(parts)}." if parts else ""
