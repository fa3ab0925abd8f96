"""Many models together."""

from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..checks.q_test import require_level
from ..curves.chain import Chain, fit_chain
from ..curves.polymer import PROTEIN, Polymer
from ..display import Statement
from ..energy import FreeEnergy, pmf
from ..errors import InputError, require, require_number, require_whole
from ..fitting.model import Model
from ..mixture import Mixture
from ..protocol import Protocol, find_protocols
from .alignment import AlignBy, Alignment, by_contour, by_stage, require_repeats, shares_stage
from .budget import NoiseBudget, noise_budget
from .density import DensityMethod, estimate_density
from .diffusion import stride_factors
from .landscape import vouchers
from .outliers import Outlier, features_of, find_outliers
from .overlay import (
    QUANTITIES,
    Difference,
    Overlay,
    PopulationQ,
    Quantity,
    compare_groups,
    overlay,
    population_q,
)
from .work_table import WorkTable, tabulate_work

MOST_MODELS = 5000
_FEWEST_PATHS = 100
# A group is searched for outliers by itself only if it has this many pulls.
_SMALLEST_BATCH = 5
_REVERSE = "it is a reverse pull, which enters only the free energy"


class Population:
    """Models of many pulls, compared and pooled. Work is in pN·nm; indices are into `models`.

    `groups` gives each model a label, and `names` the name by which a result may single it out.
    `align` is "stage" for pulls that share their λ, "contour" to rescale AFM teeth to one contour
    length with chains of `polymer`, or "auto". `end` stops the count of work at that aligned λ.
    Pulls of different speed, spring or temperature are pooled only with `mix_protocols`. Nothing
    is computed until it is asked for.
    """

    def __init__(
        self,
        models: Iterable[Model],
        *,
        groups: Iterable[object] | None = None,
        names: Iterable[object] | None = None,
        align: AlignBy | Literal["auto"] = "auto",
        end: float | None = None,
        mix_protocols: bool = False,
        polymer: Polymer = PROTEIN,
        paths: int = 2500,
        seed: int = 0,
    ) -> None:
        self.models = tuple(models) if isinstance(models, Iterable) else ()
        if not self.models or not all(isinstance(model, Model) for model in self.models):
            raise InputError("A population is made of models. Pass a list of what `fit` returns.")
        if len(self) > MOST_MODELS:
            raise InputError(f"A population is limited to {MOST_MODELS:,} models. Split it.")
        self.groups = _one_each("groups", groups, ["all"] * len(self))
        self.names = _one_each("names", names, _default_names(self.models))
        if not isinstance(align, str) or align not in ("auto", "stage", "contour"):
            raise InputError(f'There is no alignment {align!r}. Use "auto", "stage" or "contour".')
        if not (isinstance(paths, Integral) and paths >= _FEWEST_PATHS):
            raise InputError(f"{paths} paths give no variance. Use at least {_FEWEST_PATHS}.")
        self._align: str = align
        self._end: float | None = None if end is None else require_number(end, "The end")
        self._mix_protocols: bool = mix_protocols
        self.polymer: Polymer = require(polymer, Polymer, "Population(polymer=...)")
        self.paths: int = int(paths)
        self._seed: int = require_whole(seed, "The seed", 0)
        self._densities: dict[str, Mixture] = {}

    def __len__(self) -> int:
        return len(self.models)

    def __repr__(self) -> str:
        return f"Population({len(self)} models)"

    @cached_property
    def protocols(self) -> list[Protocol]:
        """The pulls, sorted by speed, spring and temperature; the commonest protocol first."""
        return find_protocols([model.recording for model in self.models])

    @cached_property
    def contour_lengths(self) -> Floats:
        """In nm; NaN where no chain fits the whole pull."""
        return np.array([chain.contour_length if chain else np.nan for chain in self._chains])

    @cached_property
    def alignment(self) -> Alignment:
        """Which pulls' work is compared, over which range, and how."""
        mixable = self._mix_protocols and len({p.origin for p in self.protocols}) == 1
        if len(self.protocols) > 1 and not mixable:
            raise InputError(
                f"These pulls follow different protocols: {'; '.join(map(str, self.protocols))}. "
                "Their work is not comparable, so analyse one protocol at a time."
            )
        traces = {i: m.recording for i, m in enumerate(self.models) if i not in self._reverse}
        by = self._align
        if by == "auto":
            shared = shares_stage(list(traces.values()))
            by = "stage" if shared or not any(self._chains) else "contour"
        found = by_stage(traces) if by == "stage" else by_contour(traces, self._chains)
        end = found.end if self._end is None else self._end
        if not 0 < (end - found.start) / (found.end - found.start) <= 1 + 1e-9:
            raise InputError(
                f"The work cannot be counted up to λ = {end:.4g} nm. Choose a value past "
                f"{found.start:.4g} and up to {found.end:.4g} nm."
            )
        left_out = {**found.left_out, **dict.fromkeys(self._reverse, _REVERSE)}
        return replace(found, end=float(end), left_out=left_out)

    @cached_property
    def work(self) -> WorkTable:
        """Measured and simulated work of the pulls in `alignment.members`."""
        return tabulate_work(self.models, self.alignment, self.paths, self._seed)

    def work_distribution(self, method: DensityMethod = "mixture") -> Mixture:
        """The density of the final work, with its `mean`, `sd` and `modes()`."""
        if method not in self._densities:
            found = estimate_density(self._compared, self.work, method, self._seed)
            self._densities[method] = found
        return self._densities[method]

    def work_density(self, w: ArrayLike, method: DensityMethod = "mixture") -> Floats:
        """The density of the final work at `w`.

        "mixture" counts thermal noise once. "paper" resamples the models' simulated work, which
        counts it twice. "gaussian" and "kernel" use the measured values alone.
        """
        return self.work_distribution(method).density(w)

    def noise_budget(self, level: float = 0.95) -> NoiseBudget:
        """Thermal, detector, baseline and conformational shares of the variance of the work."""
        notes = [Statement("mixed protocols")] * (len(self.protocols) > 1)
        if skipped := len(self.alignment.left_out):
            notes.append(Statement("not pooled", {"some": str(skipped), "pulls": str(len(self))}))
        models = self._compared
        # The Q statistic is one long kernel, so another core can find it beside the work.
        with ThreadPoolExecutor(1) as pool:
            tested = pool.submit(population_q, models, 0.01, 1)
            work, stride_factors = self.work, self.stride_factors
        rejected, pulls = len(tested.result().rejected), len(models)
        if 4 * rejected > pulls:
            notes.append(Statement("models rejected", {"some": str(rejected), "pulls": str(pulls)}))
        names = [self.names[index] for index in self.alignment.members]
        return noise_budget(models, names, work, stride_factors, level, notes)

    def outliers(self, alpha: float = 0.05) -> list[int]:
        """Indices of the rare events, the most extreme first."""
        return [outlier.index for outlier in self.explain_outliers(alpha)]

    def explain_outliers(self, alpha: float = 0.05) -> list[Outlier]:
        """The rare events with their reasons. `alpha` is the chance of any false one.

        Each group is searched by itself, unless one of them is too small for that.
        """
        require_level(alpha)
        members = self.alignment.members
        labels = np.array([self.groups[index] for index in members])
        batches = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
        if min(map(len, batches)) < _SMALLEST_BATCH:
            batches = [list(range(len(members)))]
        chains = [self._chains[index] for index in members]
        features = features_of(self._compared, self.work, chains)
        return find_outliers(features, batches, members, alpha)

    def overlay(self, quantity: Quantity, *, relative: bool = False) -> Overlay:
        """Every model's curve against extension, or if `relative` over its contour length."""
        return overlay(self.models, self._scales(relative), quantity)

    def compare(
        self, first: object, second: object, *, relative: bool = False, alpha: float = 0.05
    ) -> Mapping[str, Difference]:
        """Where the "force", "gradient" and "diffusion" of two groups differ beyond error."""
        for label in (first, second):
            if str(label) not in self.groups:
                names = ", ".join(dict.fromkeys(self.groups))
                raise InputError(f"There is no group {label!r}. The groups are: {names}.")
        a, b = ([i for i, g in enumerate(self.groups) if g == str(x)] for x in (first, second))
        scales = self._scales(relative)
        return {
            quantity: compare_groups(self.models, scales, (a, b), quantity, alpha)
            for quantity in QUANTITIES
        }

    def q_test(self, alpha: float = 0.05, *, lag: int = 1) -> PopulationQ:
        """Every model's Q per window, their mean, and the models that are rejected."""
        return population_q(self.models, alpha, lag)

    def free_energy(self) -> FreeEnergy:
        """From the measured work over the common range, with any reverse pulls that cover it."""
        require_repeats([model.recording for model in self._compared], self.alignment.by)
        if len(self.protocols) > 1:
            raise InputError("A free energy takes pulls of one protocol. Choose one.")
        traces = [self.models[i].recording for i in (*self.alignment.members, *self._reverse)]
        return pmf(traces, end=self._end, seed=self._seed).difference

    @cached_property
    def vouched_by(self) -> list[str]:
        """For each pull, what shows its work profile to be a free energy; empty if nothing does."""
        return vouchers(self.models, self.protocols)

    @cached_property
    def _reverse(self) -> tuple[int, ...]:
        """Reverse pulls on their own are an ordinary population."""
        reverse = tuple(i for i, model in enumerate(self.models) if model.recording.speed < 0)
        return () if len(reverse) == len(self) else reverse

    @cached_property
    def _chains(self) -> list[Chain | None]:
        return [fit_chain(model.recording, self.polymer) for model in self.models]

    @property
    def _compared(self) -> list[Model]:
        return [self.models[index] for index in self.alignment.members]

    @cached_property
    def stride_factors(self) -> tuple[float, float]:
        """The least and greatest factor by which another stride changes 1/σ²; (1, 1) if level."""
        return stride_factors(self._compared)

    def _scales(self, relative: bool) -> Floats:
        return self.contour_lengths if relative else np.ones(len(self))


def _one_each(what: str, given: Iterable[object] | None, default: list[str]) -> tuple[str, ...]:
    if not isinstance(given, Iterable | None):
        raise InputError(f"The {what} are labels. Give a list with one for each model.")
    labels = tuple(map(str, default if given is None else given))
    if len(labels) != len(default):
        raise InputError(
            f"There are {len(labels)} labels for {len(default)} models. Give one for each."
        )
    return labels


def _default_names(models: tuple[Model, ...]) -> list[str]:
    """The teeth of a curve all bear its name, and are told apart by their index."""
    names = [model.trace.name for model in models]
    uses = Counter(names)
    return [f"{name} (index {i})" if uses[name] > 1 else name for i, name in enumerate(names)]
