"""The density of the final work, by each method that the pulls allow."""

from contextlib import suppress

import numpy as np

import spa_core as spa
from spa_core.population.density import DENSITY_METHODS

from ...display import count, number
from ..tables import Drawing, outline, span
from .sheet import Subject

_POINTS = 241


def work_axis(subject: Subject) -> np.ndarray:
    """Wide enough for every pull's own spread, in the engine's units."""
    table = subject.pool.population.work
    reach = max(3.2 * np.sqrt(table.final_variance.max()), 1.2 * table.final.std())
    return np.linspace(table.final.min() - reach, table.final.max() + reach, _POINTS)


def density_labels(subject: Subject) -> tuple[str, str]:
    energy = subject.units.energy
    return energy.axis("Work"), f"Density (per {energy.label})"


def density(subject: Subject) -> Drawing:
    population, energy = subject.pool.population, subject.units.energy
    w = work_axis(subject)
    columns = {method: np.full(w.size, np.nan) for method in DENSITY_METHODS}
    for method in DENSITY_METHODS:
        with suppress(spa.InputError):
            columns[method] = population.work_density(w, method) * energy.size  # type: ignore[arg-type]
    top = 1.08 * span(*columns.values())[1]
    measured = energy(population.work.final)
    tables = {
        "density": {"work": energy(w), **columns},
        "density.fill": outline(energy(w), 0 * w, columns["mixture"]),
        "density.measured": {
            "work": measured,
            "low": 0 * measured,
            "high": 0 * measured + top / 12,
        },
    }
    # A few limits among many values change the density by less than its own error.
    bound = population.work.bound.mean() > 0.1
    return Drawing(
        tables=tables,
        limits={"density.x": span(energy(w)), "density.y": (0.0, top)},
        remarks={"density": "σ² is unresolved: the modes may be narrower." if bound else ""},
    )


def modes_sentence(subject: Subject) -> str:
    population, energy = subject.pool.population, subject.units.energy
    found = population.work_distribution()
    modes = [number(mode) for mode in energy(found.modes())]
    pulls = count(len(population.alignment.members), "pull")
    if len(modes) > 1:
        where = f"{', '.join(modes[:-1])} and {modes[-1]} {energy.label}"
        return f"The work of {pulls} has {len(modes)} modes, near {where}."
    return (
        f"The work of {pulls} shows one mode, with a mean of {number(energy(found.mean), 4)} "
        f"{energy.label} and an sd of {energy.text(found.sd)}."
    )
