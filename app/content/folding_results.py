"""What an export of one molecule's cycles is about."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from spa_core import InputError
from spa_core.display import count

from ..analysis.folding import Molecule, molecules
from ..analysis.library import Curve
from .folding import Cycles, folding_methods, others_note
from .topics import Account, Topic, folding_account


@dataclass(frozen=True, kw_only=True, eq=False)
class FoldingResults(Topic):
    stem = "folding"

    @cached_property
    def molecules(self) -> list[Molecule]:
        return molecules(self.project, self.library, self.membership)

    @property
    def molecule(self) -> Molecule:
        return self.molecules[0]

    @property
    def curves(self) -> list[Curve]:
        return list(self.molecule.curves)

    @cached_property
    def cycles(self) -> Cycles:
        traces = [curve.trace for curve in self.molecule.curves]
        return Cycles.of(self.molecule.folding, self.project.display, traces)

    @cached_property
    def account(self) -> Account:
        others = others_note(len(self.molecules) - 1)
        try:
            return folding_account(self.cycles).of_data(self.molecule.name, [others, *self.remarks])
        except InputError as error:
            raise InputError(f"{error} {others}".strip()) from error

    @property
    def remarks(self) -> list[str]:
        """What the data themselves do not show."""
        molecule = self.molecule
        assumed = {name for curve in molecule.curves for name in curve.trace.source.assumed}
        texts = [
            f"The user excluded {count(molecule.excluded, 'sweep')}." * bool(molecule.excluded),
            "The temperature is assumed, since the file does not say." * ("temperature" in assumed),
            *(curve.provenance.note for curve in molecule.curves[:1]),
        ]
        return [text for text in texts if text]

    @property
    def methods(self) -> str:
        return " ".join([folding_methods(self.cycles), *self.remarks])

    @cached_property
    def about(self) -> dict[str, Any]:
        folding = self.cycles.folding
        return self.provenance(folding.cautions, {"polymer": asdict(folding.polymer)})
