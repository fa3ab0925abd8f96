"""What kind of chain is pulled, and what is pulled in series with it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

import numpy as np

from ..arrays import Floats
from ..display import Estimate
from ..errors import InputError, require, require_each, require_number
from .elasticity import LONGEST, SHORTEST

ChainModel = Literal["worm-like", "freely-jointed"]
CHAIN_MODELS: tuple[ChainModel, ...] = get_args(ChainModel)
PROTEIN_PERSISTENCE = 0.4  # nm
MOST_LINKERS = 4
_MODULI = (10.0, 1e7)  # pN
_LINKER_LENGTHS = (0.1, 1e6)  # nm


@dataclass(frozen=True, kw_only=True)
class _Elastic:
    model: ChainModel = "worm-like"
    persistence_length: float = PROTEIN_PERSISTENCE
    """In nm. For a freely jointed chain it is half the Kuhn length."""
    stretch_modulus: float | None = None
    """In pN. A chain that has one is extensible."""

    def __post_init__(self) -> None:
        if not isinstance(self.model, str) or self.model not in CHAIN_MODELS:
            raise InputError(
                f'There is no chain model {self.model!r:.40}. Use "worm-like" or "freely-jointed".'
            )
        self._keep_within("persistence_length", SHORTEST, LONGEST, "nm")
        if self.stretch_modulus is not None:
            self._keep_within("stretch_modulus", *_MODULI, "pN")

    @classmethod
    def freely_jointed(cls, *, kuhn_length: float, **others: Any) -> Self:
        half = require_number(kuhn_length, "The Kuhn length") / 2
        return cls(model="freely-jointed", persistence_length=half, **others)

    @property
    def kuhn_length(self) -> float:
        return 2 * self.persistence_length

    @property
    def name(self) -> str:
        """Such as "extensible worm-like chain"."""
        kind = "worm-like chain" if self.model == "worm-like" else "freely jointed chain"
        return kind if self.stretch_modulus is None else f"extensible {kind}"

    def row(self, contour_length: float) -> tuple[float, float, float, float]:
        """As the kernels of `elasticity` take it."""
        jointed = float(self.model == "freely-jointed")
        return jointed, contour_length, self.persistence_length, self.stretch_modulus or math.inf

    def _keep_within(self, name: str, low: float, high: float, unit: str) -> None:
        what = f"The {name.replace('_', ' ')}"
        value = require_number(getattr(self, name), what)
        if not low <= value <= high:
            raise InputError(
                f"{what} is {value:g} {unit}. Give a value from {low:g} to {high:,.0f} {unit}."
            )
        object.__setattr__(self, name, value)


@dataclass(frozen=True, kw_only=True)
class Linker(_Elastic):
    """A known chain in series with the molecule, such as a PEG linker or DNA handles."""

    contour_length: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._keep_within("contour_length", *_LINKER_LENGTHS, "nm")


@dataclass(frozen=True, kw_only=True)
class Polymer(_Elastic):
    """The chain that is fitted to each tooth. The default suits an unfolded protein."""

    fitted: bool = False
    """Whether each tooth gets its own persistence length. The search starts at the given one."""
    persistence_error: float = 0.0
    """The standard error of a length that was measured on many teeth; see `sharing`."""
    series: tuple[Linker, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.fitted, bool, "Polymer(fitted=...)")
        self._keep_within("persistence_error", 0.0, LONGEST, "nm")
        series = tuple(require_each(self.series, Linker, "Polymer(series=...)"))
        if len(series) > MOST_LINKERS:
            raise InputError(f"At most {MOST_LINKERS} chains can be in series. Join like ones.")
        if self.fitted and self.persistence_error:
            raise InputError("A persistence length is fitted to each tooth or shared, not both.")
        object.__setattr__(self, "series", series)

    def sharing(self, length: Estimate) -> "Polymer":
        """This polymer, held at the length that `shared_persistence` found."""
        require(length, Estimate, "Polymer.sharing")
        return replace(
            self, persistence_length=length.value, persistence_error=length.error, fitted=False
        )

    def tether(self, contour_length: float) -> Floats:
        rows = [linker.row(linker.contour_length) for linker in self.series]
        return np.array([self.row(contour_length), *rows])


PROTEIN = Polymer()
