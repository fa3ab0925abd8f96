"""The tables of one molecule's cycles, and of the rips of any sweeps."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

import spa_core as spa

from ...project.saved import VERSION
from .sheet import Sheet, columns_of

RIP_COLUMNS = (
    *("curve", "sweep", "event", "rip_time", "rip_force", "rip_force_error", "force_after"),
    *("distance_change", "gap", "gap_error", "contour_change", "contour_change_error", "rip_work"),
)


def about_folding(folding: spa.Folding) -> dict[str, Any]:
    return {
        "findings": " ".join(folding.cautions),
        "settings": json.dumps({"polymer": asdict(folding.polymer)}),
        "spa_lab_version": VERSION,
    }


def folding_row(folding: spa.Folding) -> dict[str, Any]:
    energy, balance, unknown = folding.energy, folding.balance, spa.Estimate()
    estimates = {
        "unfolding_energy": folding.free_energy,
        "opening_distance": folding.opening.distance if folding.opening else unknown,
        "closing_distance": folding.closing.distance if folding.closing else unknown,
        "balance_force": balance.force if balance else unknown,
        "balance_rate": balance.rate if balance else unknown,
    }
    row: dict[str, Any] = {
        "sweeps": len(folding.sweeps),
        "complete_sweeps": int(folding.complete.sum()),
    }
    for name, found in estimates.items():
        limits = (None, None) if found.kind == "unknown" else (found.low, found.high)
        row |= {name: found.value, f"{name}_low": limits[0], f"{name}_high": limits[1]}
    told = energy if folding.free_energy.kind == "value" else None
    return row | {
        "scatter_margin": told.scatter_margin if told else None,
        "chain_margin": told.chain_margin if told else None,
        "chain_share": told.chain_share if told else None,
        "contour_change": folding.length.value,
        "contour_change_error": folding.length.error,
        "force_zero": folding.force_zero,
        "temperature": float(np.mean([sweep.temperature for sweep in folding.sweeps])),
    }


def rip_rows(sweeps: Iterable[spa.Sweep]) -> Iterator[dict[str, Any]]:
    for sweep in sweeps:
        for rip in sweep.rips:
            values = (
                *(sweep.name, _direction(sweep), rip.kind, rip.time if sweep.has_clock else None),
                *(rip.force, rip.force_error, rip.force_after, rip.distance_change),
                *(rip.gap, rip.gap_error, rip.contour_change, rip.contour_change_error, rip.work),
            )
            yield dict(zip(RIP_COLUMNS, values, strict=True))


def results(folding: spa.Folding, about: Mapping[str, Any]) -> Sheet:
    row = folding_row(folding)
    return Sheet(name="folding", columns=columns_of([row], row), about=about)


def rips(sweeps: Iterable[spa.Sweep], about: Mapping[str, Any]) -> Sheet:
    return Sheet(name="rips", columns=columns_of(list(rip_rows(sweeps)), RIP_COLUMNS), about=about)


def sweeps(folding: spa.Folding, about: Mapping[str, Any]) -> Sheet:
    columns = {
        "curve": [sweep.name for sweep in folding.sweeps],
        "sweep": [_direction(sweep) for sweep in folding.sweeps],
        "events": [len(sweep.rips) for sweep in folding.sweeps],
        "complete": folding.complete,
        "sweep_work": folding.works,
    }
    return Sheet(name="sweeps", columns=columns, about=about, long=True)


def rates(folding: spa.Folding, about: Mapping[str, Any]) -> Sheet:
    rows = [
        {
            "event": event,
            "force": float(force),
            "events": int(line.measured.ruptures[index]),
            "measured_rate": float(line.measured.rate[index]),
            "measured_rate_low": float(line.measured.low[index]),
            "measured_rate_high": float(line.measured.high[index]),
            "fitted_rate": float(line.rate_at(force)),
        }
        for event, line in (("unfolding", folding.opening), ("refolding", folding.closing))
        if line
        for index, force in enumerate(line.measured.force)
    ]
    return Sheet(name="rates", columns=columns_of(rows, rows[0]), about=about, long=True)


def _direction(sweep: spa.Sweep) -> str:
    return "stretch" if sweep.speed > 0 else "relax"
