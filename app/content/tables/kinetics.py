"""The tables of a fit of rates. `about` is what holds for all their rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import spa_core as spa
from spa_core.kinetics import SpeedGroup

from ..kinetics import pace_text, pace_unit
from .sheet import Sheet, columns_of

_COLUMNS = {"distance": "transition_distance", "rate": "rate_at_rest", "barrier": "barrier"}


def parameters(kinetics: spa.Kinetics, about: Mapping[str, Any]) -> Sheet:
    row: dict[str, Any] = {"rate_model": kinetics.model, "experiment": kinetics.experiment}
    for name, estimate in kinetics.estimates.items():
        low, high = kinetics.interval(name)
        column = _COLUMNS[name]
        row |= {column: estimate.value, f"{column}_low": low, f"{column}_high": high}
    row |= {
        "ruptures": kinetics.ruptures,
        "too_small": kinetics.too_small,
        "strays": len(kinetics.strays),
        "smallest_force": kinetics.smallest_force,
        "cantilevers": kinetics.cantilevers,
        "calibration_error": kinetics.calibration_error,
        "temperature": kinetics.temperature,
    }
    return Sheet(name="parameters", columns=columns_of([row], row), about=about)


def ruptures(kinetics: spa.Kinetics, about: Mapping[str, Any]) -> Sheet:
    def columns(group: SpeedGroup) -> dict[str, Any]:
        names = {"curve": [kinetics.names[i] for i in group.curves]} if kinetics.names else {}
        return names | {
            "counted_force": group.forces,
            "loading_rate": group.loading_rates,
            "folded": group.folded,
        }

    return _stacked("ruptures", kinetics, [columns(group) for group in kinetics.groups], about)


def histograms(kinetics: spa.Kinetics, about: Mapping[str, Any]) -> Sheet:
    def columns(group: SpeedGroup) -> dict[str, Any]:
        below = np.cumsum(group.density) - group.density / 2
        shares = np.diff(np.interp(group.edges, group.grid, below * np.diff(group.grid)[0]))
        return {
            "bin_start": group.edges[:-1],
            "bin_end": group.edges[1:],
            "ruptures": np.histogram(group.forces, group.edges)[0],
            "fitted_ruptures": _if_fitted(kinetics, shares * group.forces.size),
        }

    return _stacked("histograms", kinetics, [columns(group) for group in kinetics.groups], about)


def rates(kinetics: spa.Kinetics, about: Mapping[str, Any]) -> Sheet:
    parts = [
        {
            "force": found.force,
            "ruptures": found.ruptures,
            "measured_rate": found.rate,
            "measured_rate_low": found.low,
            "measured_rate_high": found.high,
            "fitted_rate": _if_fitted(kinetics, kinetics.rate_at(found.force)),
        }
        for found in (group.rates for group in kinetics.groups)
    ]
    return _stacked("rates", kinetics, parts, about)


def _if_fitted(kinetics: spa.Kinetics, values: Any) -> Any:
    return values * (np.nan if kinetics.estimate("distance").kind == "unknown" else 1)


def _stacked(
    name: str, kinetics: spa.Kinetics, parts: list[dict[str, Any]], about: Mapping[str, Any]
) -> Sheet:
    labels = [f"{pace_text(group)} {pace_unit(kinetics).label}" for group in kinetics.groups]
    columns = {"group": np.repeat(labels, [len(next(iter(part.values()))) for part in parts])}
    columns |= {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
    return Sheet(name=name, columns=columns, about=about, long=True)
