"""The tables of a free-energy profile. An estimate that the page withholds is withheld here."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..energy.shown import EnergyShown
from .sheet import Sheet, columns_of

_About = Mapping[str, Any]


def profile(shown: EnergyShown, about: _About) -> Sheet:
    parts = [
        {
            "mode": np.full(found.position.size, number or "all", object),
            "stage" if found.includes_spring else "extension": found.position,
            "profile": found.energy if found.converged else np.nan * found.energy,
            "profile_low": found.low,
            "profile_high": found.high,
            "unconverged_estimate": np.nan * found.energy if found.converged else found.energy,
            "resampling_error": found.error,
        }
        for number, found in enumerate([shown.profile, *shown.profile.modes])
    ]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    about = {"estimator": shown.profile.method, **about}
    return Sheet(name="profile", columns=columns, about=about, long=True)


def free_energy(shown: EnergyShown, about: _About) -> Sheet:
    found = shown.profile.difference
    rows = [
        {
            "estimator": name,
            "free_energy": estimate.value,
            "free_energy_error": estimate.error,
            "expected_bias": found.jarzynski_bias if name == "Jarzynski" else None,
            "remark": found.doubts[name],
        }
        for name, estimate in found.estimators.items()
    ]
    limits = {"free_energy_low": found.change.low, "free_energy_high": found.change.high}
    about = {"quoted_free_energy": found.change.value, **limits, **about}
    return Sheet(name="free_energy", columns=columns_of(rows, rows[0]), about=about, long=True)


def dissipation(shown: EnergyShown, about: _About) -> Sheet:
    found, friction = shown.profile, shown.friction
    columns = {
        "stage": found.stage,
        "mean_work": found.mean_work,
        "dissipated_work": found.dissipated_work,
        "total_friction": friction.value,
        "total_friction_low": friction.low,
        "total_friction_high": friction.high,
        "fitted_friction": shown.fitted_friction,
    }
    return Sheet(name="dissipation", columns=columns, about=about, long=True)


def by_pulls(shown: EnergyShown, about: _About) -> Sheet:
    trend = shown.profile.by_pulls
    columns = {
        "estimator": np.repeat(list(trend.estimates), trend.pulls.size),
        "pulls": np.tile(trend.pulls, len(trend.estimates)),
        "subset_estimate": np.concatenate(list(trend.estimates.values())),
    }
    return Sheet(name="by_pulls", columns=columns, about=about, long=True)


def by_speed(shown: EnergyShown, about: _About) -> Sheet:
    found = shown.profile
    points = [(each.speed, each.pulls, each.work) for each in found.speeds]
    points += [(0.0, 0, found.zero_speed)] * (found.zero_speed.kind == "value")
    names = "speed", "pulls", "mean_work", "mean_work_low", "mean_work_high"
    rows = [(speed, pulls, work.value, work.low, work.high) for speed, pulls, work in points]
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    return Sheet(name="by_speed", columns=columns, about=about, long=True)


def final_work(shown: EnergyShown, about: _About) -> Sheet:
    names, speeds, work = zip(
        *(
            (name, each.speed, work)
            for each in shown.profile.speeds
            for name, work in zip(each.names, each.values.tolist(), strict=True)
        ),
        strict=True,
    )
    columns = {"pull": list(names), "speed": list(speeds), "measured_work": list(work)}
    return Sheet(name="final_work", columns=columns, about=about, long=True)
