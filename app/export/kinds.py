"""The kinds of table, each with the condition on which it is offered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import spa_core as spa

from ..analysis.library import THERMAL
from ..content.check_memory import memory_columns
from ..content.fit_results import FitResults
from ..content.population.results import PopulationResults
from ..render.spreadsheets import Sheet
from . import checks, instrument, population_tables, tables

_Offered = Callable[[Any], bool]


def _fitted(results: FitResults) -> bool:
    return results.analysis.result is not None


def _always(results: object) -> bool:
    return True


def _pull(results: FitResults) -> bool:
    return results.analysis.curve.status != THERMAL


def _has_instrument(results: FitResults | PopulationResults) -> bool:
    return bool(results.instruments)


def _has_memory(results: FitResults) -> bool:
    return _fitted(results) and bool(memory_columns(results.result.model))


def _computable(compute: Callable[[PopulationResults], object]) -> _Offered:
    def offered(pooled: PopulationResults) -> bool:
        try:
            return bool(compute(pooled))
        except spa.InputError:
            return False

    return offered


_has_budget = _computable(lambda pooled: pooled.pool.population.noise_budget())
_has_free_energy = _computable(lambda pooled: pooled.pool.population.free_energy())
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
    "windows": TableKind("Windows", tables.windows),
    "curves": TableKind("Curves on a grid", tables.curves),
    "residuals": TableKind("Samples and residuals", tables.residuals),
    "work": TableKind("Work along the pull", tables.work),
    "paths": TableKind("Final work of each path", tables.paths),
    "teeth": TableKind("Teeth and ruptures", tables.teeth, _pull),
    "schemes": TableKind("Noise schemes", checks.schemes_table),
    "strides": TableKind("Strides", checks.strides_table),
    "memory": TableKind("Friction's memory", checks.memory_table, _has_memory),
    "rejection_map": TableKind("Rejection map", checks.map_table),
    **_INSTRUMENT_TABLES,
}
POPULATION_TABLES = {
    "pulls": TableKind("Pulls and outliers", population_tables.pulls, _always),
    "budget": TableKind("Noise budget", population_tables.budget, _has_budget),
    "budget_along": TableKind("Budget along λ", population_tables.budget_along, _has_budget),
    "work": TableKind("Work along the pull", population_tables.work, _always),
    "density": TableKind("Density of the work", population_tables.densities, _always),
    "curves": TableKind("Each pull's curves", population_tables.curves, _always),
    "friction": TableKind("The molecule's friction", population_tables.friction, _has_friction),
    "residuals": TableKind("Residuals by force", population_tables.residuals, _has_residuals),
    "free_energy": TableKind("Free energy", population_tables.free_energy, _has_free_energy),
    **_INSTRUMENT_TABLES,
}
