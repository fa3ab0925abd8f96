"""The kinds of table and figure, each with the condition on which it is offered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import spa_core as spa

from ..analysis.library import THERMAL
from ..content.check_memory import memory_columns
from ..content.fit_results import FitResults
from ..content.population.budget import budget_sheet
from ..content.population.curves import curves_sheet
from ..content.population.energy import energy_sheet
from ..content.population.friction import friction_sheet
from ..content.population.results import PopulationResults
from ..content.population.ruptures import ruptures_sheet
from ..content.population.work import work_sheet
from ..content.tables import Limits
from ..render.print import ONE_COLUMN, TWO_COLUMNS, render
from ..render.spreadsheets import Sheet
from . import checks, figures, instrument, population_figures, population_tables, tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_Offered = Callable[[Any], bool]
_SINGLE = (ONE_COLUMN, 64.0)
_ROW = (TWO_COLUMNS, 60.0)


def _fitted(results: FitResults) -> bool:
    return results.analysis.result is not None


def _always(results: object) -> bool:
    return True


def _pull(results: FitResults) -> bool:
    return results.analysis.curve.status != THERMAL


def _experiment(results: FitResults) -> bool:
    return _pull(results) and results.analysis.curve.trace.origin != "simulation"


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


def _on_page(page: Callable[..., Any], figure: str) -> _Offered:
    """Whether the Population tab draws this figure."""
    return _computable(lambda pooled: f"{figure}.y" in pooled.page(page).drawing.limits)


_has_budget = _computable(lambda pooled: pooled.pool.population.noise_budget())
_has_free_energy = _computable(lambda pooled: pooled.pool.population.free_energy())
_has_friction = _computable(lambda pooled: not isinstance(pooled.pool.friction, str))
_has_residuals = _on_page(friction_sheet, "residual")


@dataclass(frozen=True)
class TableKind:
    title: str
    make: Callable[[Any], Sheet]
    offered: _Offered = _fitted


@dataclass(frozen=True)
class FigureKind:
    title: str
    draw: Callable[["Figure", Any], None]
    offered: _Offered = _fitted
    size: Limits = _SINGLE
    """In mm."""

    def render(
        self, results: FitResults | PopulationResults, formats: Iterable[str]
    ) -> dict[str, bytes]:
        known = ((k, v) for k, v in results.about.items() if v not in (None, "") and v == v)
        facts = "; ".join(f"{name}: {value}" for name, value in known)
        return render(lambda figure: self.draw(figure, results), self.size, formats, facts)


def _single(
    title: str,
    draw: Callable[["Axes", Any], None],
    offered: _Offered = _fitted,
    size: Limits = _SINGLE,
) -> FigureKind:
    return FigureKind(
        title, lambda figure, results: draw(figure.subplots(), results), offered, size
    )


_INSTRUMENT_TABLES = {
    "instrument": TableKind("Instrument", instrument.numbers_table, _has_instrument),
    "instrument_spectrum": TableKind("Free spectrum", instrument.spectrum_table, _has_instrument),
    "instrument_curves": TableKind("Instrument's curves", instrument.curves_table, _has_instrument),
}
_INSTRUMENT_FIGURES = {
    "instrument": FigureKind(
        "Spectrum of the free probe",
        instrument.spectrum_figure,
        _has_instrument,
        (ONE_COLUMN, 85.0),
    )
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
FIT_FIGURES = {
    "overview": FigureKind("The fit in six panels", figures.overview, size=(TWO_COLUMNS, 200.0)),
    "curve": _single("Whole curve", figures.curve, _pull, _ROW),
    "force": _single("Internal force", figures.force),
    "gradient": _single("Force gradient", figures.gradient),
    "diffusion": _single("Diffusion σ²", figures.diffusion),
    "q_test": _single("Q-test", figures.q_test),
    "work_histograms": _single("Work as λ advances", figures.ridges),
    "work": _single("Work along the pull", figures.work_along),
    "work_spread": _single("Spread of the work", figures.work_spread),
    "final_work": _single("Final work", figures.work_histogram),
    "baseline": _single("Baseline and contact", figures.zeroing, _experiment),
    "chains": _single("Worm-like chains", figures.chains, _experiment),
    "rejection_map": _single("Rejection map", checks.rejection_map),
    "window": FigureKind("Diagnostics of one window", checks.window, size=(TWO_COLUMNS, 110.0)),
    "schemes": FigureKind("Noise schemes", checks.schemes, size=_ROW),
    "strides": FigureKind("Strides", checks.strides, size=_ROW),
    "memory": _single("Friction's memory", checks.memory, _has_memory),
    **_INSTRUMENT_FIGURES,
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
POPULATION_FIGURES = {
    name: _single(title, getattr(population_figures, name), _on_page(page, figure))
    for name, title, page, figure in (
        ("shares", "Noise budget", budget_sheet, "shares"),
        ("course", "Budget along λ", budget_sheet, "course"),
        ("density", "Density of the work", work_sheet, "density"),
        ("histograms", "Each model's work", work_sheet, "histograms"),
        ("paths", "Work along the pull", work_sheet, "paths"),
        ("companion", "Companion series", work_sheet, "companion"),
        ("force", "Internal force", curves_sheet, "force"),
        ("gradient", "Force gradient", curves_sheet, "gradient"),
        ("diffusion", "Diffusion σ²", curves_sheet, "diffusion"),
        ("q_test", "Q-test", curves_sheet, "q"),
        ("residuals", "Residuals by force", friction_sheet, "residual"),
        ("scatter", "Fluctuations by force", friction_sheet, "scatter"),
        ("profiles", "Free-energy profiles", energy_sheet, "profile"),
        ("ruptures", "Rupture forces", ruptures_sheet, "rupture"),
        ("increments", "Contour increments", ruptures_sheet, "increment"),
    )
} | _INSTRUMENT_FIGURES
