"""Fitting the pulls, and putting their models together."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import spa_core as spa

from ..project.project import Project, Settings
from .library import Curve, Library
from .members import Member, Membership, make_membership

Fit = spa.Model | str
"""A model, or the reason why there is none."""

# Pooled numbers rest on all the pulls' paths together, so with many pulls each needs fewer.
_POOLED_PATHS = 50_000
_FEWEST_PATHS = 250
_T = TypeVar("_T")
_log = logging.getLogger(__name__)


def fit_settings(settings: Settings) -> tuple[object, ...]:
    """Equal for settings that give the same models."""
    return settings.windows, settings.noise, settings.stride


def fit_pull(pull: Member, settings: Settings) -> Fit:
    return fit_trace(pull.tooth.trace, settings)


def fit_trace(trace: spa.Trace, settings: Settings) -> Fit:
    """Never raises, so that one bad curve does not stop the rest."""
    try:
        stride = min(settings.stride, spa.max_stride(trace))
        windows = settings.windows and min(settings.windows, spa.max_windows(trace, stride))
        return spa.fit(trace, windows=windows, noise=settings.noise, stride=stride)
    except spa.InputError as error:
        return str(error)
    except Exception as error:
        _log.exception("A fit failed")
        return f"{trace.name}: the fit failed ({error!r}). Please report this."


@dataclass(frozen=True, kw_only=True, eq=False)
class Pool:
    """The included pulls that have a model. `pulls[i]` belongs to `population.models[i]`."""

    membership: Membership
    settings: Settings
    fits: Mapping[Member, Fit]
    given: spa.Population | None = None
    """One that was made elsewhere of the same models, as in a notebook."""

    @cached_property
    def pulls(self) -> tuple[Member, ...]:
        return tuple(p for p in self.membership.included if isinstance(self.fits.get(p), spa.Model))

    @cached_property
    def group_numbers(self) -> list[int]:
        """Of each pull, in `membership.group_names`."""
        numbers = {name: number for number, name in enumerate(self.membership.group_names)}
        return [numbers[self.membership.groups[pull]] for pull in self.pulls]

    @cached_property
    def population(self) -> spa.Population:
        if self.given:
            return self.given
        choices = self.membership.choices
        models: list[Any] = [self.fits[pull] for pull in self.pulls]
        options: dict[str, Any] = {
            "groups": [self.membership.groups[pull] for pull in self.pulls],
            "names": [pull.name for pull in self.pulls],
            "align": choices.align,
            "mix_protocols": True,  # the membership has kept protocols apart, unless told not to
            "paths": min(self.settings.paths, max(_POOLED_PATHS // len(models), _FEWEST_PATHS)),
            "seed": self.settings.seed,
            "polymer": self.polymer,
        }
        whole = spa.Population(models, **options)
        if choices.work_share >= 1:
            return whole
        start, end = whole.alignment.start, whole.alignment.end
        return spa.Population(models, end=start + choices.work_share * (end - start), **options)

    @property
    def polymer(self) -> spa.Polymer:
        return self.pulls[0].curve.polymer

    @cached_property
    def superposed(self) -> dict[Curve, list[int]]:
        """The curves with an included pull, each with all its teeth but the excluded ones."""
        included = self.membership.included
        excluded = {(p.curve, p.index) for p in set(self.membership.current.pulls) - set(included)}
        return {
            curve: [index for index in range(len(curve.teeth)) if (curve, index) not in excluded]
            for curve in dict.fromkeys(pull.curve for pull in included)
        }

    @cached_property
    def superposition(self) -> spa.Superposition:
        return spa.superpose([[c.teeth[i] for i in kept] for c, kept in self.superposed.items()])

    @property
    def relative(self) -> bool:
        """Whether curves are drawn against extension over contour length."""
        return self.population.alignment.by == "contour"

    @cached_property
    def outliers(self) -> list[spa.Outlier]:
        return self.population.explain_outliers(self.settings.alpha)

    @cached_property
    def friction(self) -> spa.ExcessFriction | str:
        """Or the reason why there is none."""
        return _or_reason(spa.excess_friction, self.population)

    @cached_property
    def residuals(self) -> spa.PooledResiduals | str:
        """Or the reason why there are none."""
        return _or_reason(spa.pooled_residuals, self.population)


def _or_reason(pool: Callable[[Iterable[spa.Model]], _T], population: spa.Population) -> _T | str:
    try:
        return pool(population.models)
    except spa.InputError as error:
        return str(error)


def pool_project(
    project: Project, library: Library, known: Mapping[spa.Trace, Fit] | None = None
) -> Pool:
    """Fit at once everything that the Population tab shows, but for teeth that are `known`."""
    membership, known = make_membership(project, library), known or {}
    fits = {
        pull: known.get(pull.tooth.trace) or fit_pull(pull, project.settings)
        for pull in membership.included
    }
    return Pool(membership=membership, settings=project.settings, fits=fits)
