"""The kinds of table, each with the condition on which it is offered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import spa_core as spa

from ...analysis.folding import sweep_of
from ...analysis.library import THERMAL
from ..check_memory import memory_columns
from ..fit_results import FitResults
from ..population.results import PopulationResults
from ..population.ruptures import ruptured
from . import (
    checks,
    energy,
    fit,
    folding,
    instrument,
    kinetics,
    population,
    screening,
    superposition,
)
from .sheet import Sheet

_Offered = Callable[[Any], bool]


def _fitted(results: FitResults) -> bool:
    return results.analysis.result is not None


def _always(results: object) -> bool:
    return True


def _pull(results: FitResults) -> bool:
    return results.analysis.curve.status != THERMAL


def _rips(results: FitResults) -> Sheet:
    return folding.rips(filter(None, [sweep_of(results.analysis.curve)]), results.about_curve)


def _has_instrument(results: FitResults | PopulationResults) -> bool:
    return bool(results.instruments)


def _has_memory(results: FitResults) -> bool:
    return _fitted(results) and bool(memory_columns(results.result.model))


def _computable(compute: Callable[[Any], object]) -> _Offered:
    def offered(results: Any) -> bool:
        try:
            return bool(compute(results))
        except spa.InputError:
            return False

    return offered


_was_screened = _computable(lambda pooled: pooled.pool.membership.current.day)
_has_ruptures = _computable(lambda pooled: ruptured(pooled.pool.membership.included))
_has_budget = _computable(lambda pooled: pooled.pool.population.noise_budget())
_has_free_energy = _computable(lambda pooled: pooled.energy.shown)
_is_superposed = _computable(lambda pooled: pooled.pool.superposition)
_has_peaks = _computable(lambda pooled: pooled.pool.superposition.peaks)
_has_friction = _computable(lambda pooled: not isinstance(pooled.pool.friction, str))
_has_residuals = _computable(lambda pooled: not isinstance(pooled.pool.residuals, str))


@dataclass(frozen=True)
class TableKind:
    title: str
    make: Callable[[Any], Sheet]
    offered: _Offered = _fitted


_INSTRUMENT_TABLES = {
    "instrument": TableKind("Instrument", instrument.numbers_table, _has_instrument),
    "instrument_spectrum": TableKind("Free spectrum", instrument.spectrum_table, _has_instrument),
    "instrument_curves": TableKind("Instrument's curves", instrument.curves_table, _has_instrument),
}
FIT_TABLES = {
    "windows": TableKind("Windows", fit.windows),
    "curves": TableKind("Curves on a grid", fit.curves),
    "residuals": TableKind("Samples and residuals", fit.residuals),
    "work": TableKind("Work along the pull", fit.work),
    "paths": TableKind("Final work of each path", fit.paths),
    "teeth": TableKind("Teeth and ruptures", fit.teeth, _pull),
    "rips": TableKind("Rips and refolds", _rips, lambda r: bool(sweep_of(r.analysis.curve))),
    "schemes": TableKind("Noise schemes", checks.schemes_table),
    "strides": TableKind("Strides", checks.strides_table),
    "memory": TableKind("Friction's memory", checks.memory_table, _has_memory),
    "rejection_map": TableKind("Rejection map", checks.map_table),
    **_INSTRUMENT_TABLES,
}
POPULATION_TABLES = {
    "pulls": TableKind("Pulls and outliers", population.pulls, _always),
    "screening": TableKind("Screening", screening.screening, _was_screened),
    "ruptures": TableKind("Statistics of the ruptures", population.ruptures, _has_ruptures),
    "budget": TableKind("Noise budget", population.budget, _has_budget),
    "budget_along": TableKind("Budget along λ", population.budget_along, _has_budget),
    "work": TableKind("Work along the pull", population.work, _always),
    "density": TableKind("Density of the work", population.densities, _always),
    "curves": TableKind("Each pull's curves", population.curves, _always),
    "friction": TableKind("The molecule's friction", population.friction, _has_friction),
    "residuals": TableKind("Residuals by force", population.residuals, _has_residuals),
    "free_energy": TableKind("Free energy", population.free_energy, _has_free_energy),
    "superposition": TableKind("Superposition", superposition.density, _is_superposed),
    "length_histogram": TableKind("Contour lengths", superposition.histogram, _is_superposed),
    "length_peaks": TableKind("Peaks of contour length", superposition.peaks, _has_peaks),
    "length_shifts": TableKind("Each curve's shift", superposition.shifts, _is_superposed),
    **_INSTRUMENT_TABLES,
}


def _of_kinetics(title: str, make: Callable[..., Sheet]) -> TableKind:
    return TableKind(title, lambda results: make(results.kinetics, results.about), _always)


KINETICS_TABLES = {
    "parameters": _of_kinetics("Fitted parameters", kinetics.parameters),
    "ruptures": _of_kinetics("Each rupture", kinetics.ruptures),
    "histograms": _of_kinetics("Forces at each speed", kinetics.histograms),
    "rates": _of_kinetics("Rate against force", kinetics.rates),
}


def _of_energy(title: str, make: Callable[..., Sheet], offered: _Offered = _always) -> TableKind:
    return TableKind(title, lambda results: make(results.shown, results.about), offered)


ENERGY_TABLES = {
    "profile": _of_energy("Free-energy profile", energy.profile),
    "free_energy": _of_energy("ΔF by each estimator", energy.free_energy),
    "dissipation": _of_energy(
        "Dissipation and friction", energy.dissipation, _computable(lambda r: r.shown.friction)
    ),
    "final_work": _of_energy("Work of each pull", energy.final_work),
    "by_pulls": _of_energy("ΔF against the number of pulls", energy.by_pulls),
    "by_speed": _of_energy("Work against speed", energy.by_speed),
}


def _of_folding(title: str, make: Callable[..., Sheet], offered: _Offered = _always) -> TableKind:
    return TableKind(title, lambda results: make(results.cycles.folding, results.about), offered)


def _has_rates(results: Any) -> bool:
    found = results.cycles.folding
    return bool(found.has_clock and (found.opening or found.closing))


FOLDING_TABLES = {
    "folding": _of_folding("Free energy and rates", folding.results),
    "rips": _of_folding("Rips and refolds", lambda found, about: folding.rips(found.sweeps, about)),
    "sweeps": _of_folding("Work of each sweep", folding.sweeps),
    "rates": _of_folding("Rates against force", folding.rates, _has_rates),
}
