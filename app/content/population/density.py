"""The density of the final work, by each method that the pulls allow."""

from contextlib import suppress

import numpy as np

import spa_core as spa
from spa_core.population import DENSITY_METHODS, FEWEST_PULLS

from ...project.units import count, number
from ..tables import Drawing, outline, span
from .sheet import PoolShown

_POINTS = 241


def work_axis(shown: PoolShown) -> np.ndarray:
    """In the engine's units. One pull with a loose limit must not flatten all the others."""
    table = shown.pool.population.work
    reach = max(3.5 * np.sqrt(np.quantile(table.final_variance, 0.8)), 1.2 * table.final.std())
    return np.linspace(table.final.min() - reach, table.final.max() + reach, _POINTS)


def density_labels(shown: PoolShown) -> tuple[str, str]:
    energy = shown.units.energy
    return energy.axis("Work"), f"Density (per {energy.label})"


def density(shown: PoolShown) -> Drawing:
    population, energy = shown.pool.population, shown.units.energy
    w = work_axis(shown)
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
    bound = population.work.bound
    remark = f"σ² is unresolved in {count(int(bound.sum()), 'pull')}: the modes may be narrower."
    return Drawing(
        tables=tables,
        limits={"density.x": span(energy(w)), "density.y": (0.0, top)},
        remarks={"density": remark if bound.mean() > 0.1 else ""},
    )


def modes_sentence(shown: PoolShown) -> str:
    population, energy = shown.pool.population, shown.units.energy
    found = population.work_distribution()
    work, label = population.work.final, energy.label
    opening = f"The measured work of {count(work.size, 'pull')}"
    if work.size < FEWEST_PULLS:
        values = " and ".join(number(value, 4) for value in energy(work))
        return f"{opening} is {values} {label}: too few to tell its spread."
    text = (
        f"{opening} has a mean of {number(energy(work.mean()), 4)} {label} and an sd of "
        f"{energy.text(work.std(ddof=1))}."
    )
    *others, last = (number(mode) for mode in energy(found.modes()))
    if others:
        where = f"{', '.join(others)} and {last} {label}"
        return f"{text} Its density has {len(others) + 1} modes, near {where}."
    return (
        f"{text} The density that the models predict for one more pull has one mode and an sd of "
        f"{energy.text(found.sd)}."
    )
