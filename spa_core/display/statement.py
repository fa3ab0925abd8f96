"""A finding as data: a kind, and numbers with units. The units in its text are the reader's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .estimate import Estimate
from .units import Units
from .wording import CAUTIONS, SENTENCES

Tone = Literal["good", "info", "warning"]


class Quantity(NamedTuple):
    value: float | Estimate
    unit: str = ""
    """One of the engine's: "pN", "nm", "s", "Hz", "nm/s", "nm²/s" or "pN·nm"."""
    digits: int = 3

    def text(self, units: Units) -> str:
        unit = units.shown(self.unit)
        if isinstance(self.value, Estimate):
            return self.value.text(unit)
        return unit.text(self.value, self.digits)


@dataclass(frozen=True)
class Statement:
    """A sentence as data. A fact is a quantity, a name, or a list of smaller statements."""

    kind: str
    facts: Mapping[str, "Quantity | str | Sequence[Statement]"] = field(
        default_factory=dict, hash=False
    )

    def text(self, units: Units) -> str:
        return " ".join(self._parts(units))

    def headline(self, units: Units) -> str:
        """A caution without its detail; any other statement whole."""
        return self._parts(units)[0]

    def _parts(self, units: Units) -> list[str]:
        words = {}
        for name, fact in self.facts.items():
            if isinstance(fact, Quantity):
                words[name] = fact.text(units)
            else:
                words[name] = fact if isinstance(fact, str) else _listed(fact, units)
        parts = CAUTIONS.get(self.kind) or [SENTENCES[self.kind]]
        return [part.format(**words) for part in parts]


def _listed(parts: Sequence[Statement], units: Units) -> str:
    return "; ".join(part.text(units) for part in parts)
