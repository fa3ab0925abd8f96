"""The tables of a population."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spa_core import InputError
from spa_core.population import SOURCES

from ..population.results import PopulationResults
from ..population.ruptures import ruptured
from . import energy
from .fit import diffusion_kinds
from .glossary import define
from .sheet import Sheet, columns_of
from .summary import SUMMARY_COLUMNS

_GRID_POINTS = 60
_POOLING_COLUMNS = (
    "pull",
    "group",
    "pooled",
    "not_pooled_because",
    "pooled_work",
    "thermal_sd",
    "spread_kind",
    "instrument_sd",
    "baseline_sd",
    "outlier_rank",
    "outlier_reasons",
)


def pulls(pooled: PopulationResults) -> Sheet:
    pool, table = pooled.pool, pooled.pool.population.work
    included = set(pool.membership.included)
    rows = {
        pull: row
        | {"pull": pull.name, "group": pool.membership.groups[pull], "pooled": False}
        | {"not_pooled_because": "it has no fit" if pull in included else "it is excluded"}
        for pull, row in pooled.rows.items()
    }
    for index, reason in pool.population.alignment.left_out.items():
        rows[pool.pulls[index]]["not_pooled_because"] = reason
    for at, index in enumerate(table.members):
        row = rows[pool.pulls[index]]
        row |= {
            "pooled": True,
            "not_pooled_because": "",
            "pooled_work": float(table.final[at]),
            "thermal_sd": float(np.sqrt(table.thermal[at, -1])),
            "spread_kind": "upper limit" if table.bound[at] else row["diffusion_kind"],
            "instrument_sd": float(np.sqrt(table.noise[at, -1])),
            "baseline_sd": float(np.sqrt(table.baseline[at, -1])),
        }
    for rank, outlier in enumerate(pool.outliers, start=1):
        reasons = "; ".join(outlier.reasons)
        rows[pool.pulls[outlier.index]] |= {"outlier_rank": rank, "outlier_reasons": reasons}
    columns = columns_of(list(rows.values()), (*_POOLING_COLUMNS, *SUMMARY_COLUMNS))
    about = {name: pooled.about[name] for name in ("alignment", "settings")}
    return Sheet(name="pulls", columns=columns, about=about)


def ruptures(pooled: PopulationResults) -> Sheet:
    """The statistics of every protocol that these curves hold, each by itself."""
    membership, rows = pooled.pool.membership, []
    excluded = membership.pooling.excluded
    for found in (s for s in membership.sets if s.kin == membership.current.kin and not s.mixed):
        pulls = ruptured([pull for pull in found.pulls if not pull.is_among(excluded)])
        for quantity in ("rupture_force", "loading_rate", "contour_increment") * bool(pulls):
            values = np.array([getattr(pull.tooth, quantity) for pull in pulls])
            if (known := values[np.isfinite(values)]).size:
                low, median, high = np.percentile(known, [25, 50, 75])
                spread = (
                    {"sd": known.std(ddof=1), "lower_quartile": low, "upper_quartile": high}
                    if known.size > 3
                    else {}
                )
                rows.append(
                    {"protocol": found.title, "ends_in": pulls[0].tooth.kind, "quantity": quantity}
                    | {"unit": define(quantity)[0], "ruptures": known.size, "mean": known.mean()}
                    | {"median": median, **spread}
                )
    names = ("protocol", "ends_in", "quantity", "unit", "ruptures", "mean", "sd", "median")
    return _sheet(
        "ruptures", columns_of(rows, (*names, "lower_quartile", "upper_quartile")), pooled
    )


def budget(pooled: PopulationResults) -> Sheet:
    found = pooled.pool.population.noise_budget()
    rows = [
        {
            "source": source,
            "share": float(getattr(found, source)) if found.kind == "value" else None,
            **_pair(("share_least", "share_greatest"), found.ranges[source]),
            **_pair(("share_low", "share_high"), found.intervals[source]),
            "share_kind": found.kind,
        }
        for source in SOURCES
    ]
    return _sheet("budget", columns_of(rows, rows[0]), pooled, verdict=found.summary)


def _pair(names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    return dict(zip(names, map(float, values), strict=True))


def budget_along(pooled: PopulationResults) -> Sheet:
    found = pooled.pool.population.noise_budget()
    course = found.course
    columns = {
        "source": np.repeat(SOURCES, course.stage.size),
        "stage": np.tile(course.stage, len(SOURCES)),
        "share": course.shares.ravel() * (1 if found.kind == "value" else np.nan),
        "share_least": course.range_low.ravel(),
        "share_greatest": course.range_high.ravel(),
        "share_low": course.low.ravel(),
        "share_high": course.high.ravel(),
    }
    return _sheet("budget_along", columns, pooled, share_kind=found.kind)


def work(pooled: PopulationResults) -> Sheet:
    table = pooled.pool.population.work
    columns = _labels(pooled, table.members, table.stage.size) | {
        "stage": np.tile(table.stage, len(table.members)),
        "pooled_work": table.measured.ravel(),
    }
    return _sheet("work", columns, pooled)


def densities(pooled: PopulationResults) -> Sheet:
    shown = pooled.shown
    methods = {f"density_{name}": values for name, values in shown.densities.items()}
    return _sheet("density", {"work": shown.work_grid, **methods}, pooled)


def curves(pooled: PopulationResults) -> Sheet:
    population = pooled.pool.population
    parts = []
    for index, (pull, model) in enumerate(zip(pooled.pool.pulls, population.models, strict=True)):
        x = np.linspace(*model.extension_range, _GRID_POINTS)
        low, high = model.band("diffusion", x)
        part: dict[str, Any] = {
            "extension": x,
            "relative_extension": x / population.contour_lengths[index],
            "force": model.force(x),
            "gradient": model.gradient(x),
            "diffusion": model.diffusion(x),
            "diffusion_low": low,
            "diffusion_high": high,
        }
        kinds = diffusion_kinds(pooled.rows[pull]["diffusion_kind"], part)
        parts.append(part | {"diffusion_kind": kinds})
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return _sheet("curves", _labels(pooled, range(len(parts)), _GRID_POINTS) | columns, pooled)


def friction(pooled: PopulationResults) -> Sheet:
    """Unless the friction is detected, only its upper limit is given."""
    found = pooled.pool.friction
    if isinstance(found, str):
        raise InputError(found)
    estimate = found.estimate
    row = {
        "friction_kind": estimate.kind,
        "excess_friction": estimate.value,
        "excess_friction_low": estimate.low if found.detected else None,
        "excess_friction_high": None if estimate.kind == "unknown" else estimate.high,
        "bare_friction": found.bare,
        "pooled_teeth": found.teeth,
    }
    return _sheet("friction", columns_of([row], row), pooled, verdict=found.summary)


def residuals(pooled: PopulationResults) -> Sheet:
    found = pooled.pool.residuals
    if isinstance(found, str):
        raise InputError(found)
    columns = {
        "force": found.force,
        "residual_force": found.residual,
        "residual_force_error": found.residual_error,
        "scatter": found.scatter,
        "scatter_error": found.scatter_error,
    }
    verdict = found.summary(pooled.pool.settings.alpha)
    return _sheet("residuals", columns, pooled, pooled_teeth=found.teeth, verdict=verdict)


def free_energy(pooled: PopulationResults) -> Sheet:
    return energy.free_energy(pooled.energy.shown, {**pooled.about, **pooled.energy.about})


def _labels(pooled: PopulationResults, indices: Sequence[int], repeats: int) -> dict[str, Any]:
    pool = pooled.pool
    chosen = [pool.pulls[index] for index in indices for _ in range(repeats)]
    return {"pull": [p.name for p in chosen], "group": [pool.membership.groups[p] for p in chosen]}


def _sheet(name: str, columns: dict[str, Any], pooled: PopulationResults, **more: Any) -> Sheet:
    return Sheet(name=name, columns=columns, about={**more, **pooled.about, **more}, long=True)
