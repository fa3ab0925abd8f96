"""From curves, their histories or a table to the rate of rupture against force."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..blas import one_blas_thread
from ..curves import Tooth
from ..display import Statement
from ..display.units import count
from ..errors import InputError, require_number
from ..readers.core.files import File, Location
from ..trace import Trace
from ..units import BOLTZMANN
from .history import ForceHistory, force_history
from .likelihood import STRAY_CHANCE, Likelihood
from .resampling import RESAMPLES, resample
from .result import Kinetics
from .sample import Sample, from_histories, from_table
from .speeds import speed_groups
from .support import judge, stray_cautions
from .table import RuptureTable, read_ruptures

MODELS = {"bell": None, "dudko": 2 / 3, "dudko-cusp": 1 / 2}
"""Each model's ν."""
EXPERIMENTS = ("auto", "polyprotein", "single")
CALIBRATION_ERROR = 0.1
"""The relative standard error of each cantilever's forces, unless another is given."""
_FEWEST_RUPTURES, _FEWEST_CURVES = 10, 3
_MOST_DOMAINS = 200


@one_blas_thread()
def fit_kinetics(
    curves: Iterable[Iterable[Tooth] | ForceHistory] | RuptureTable | Location,
    *,
    model: str = "bell",
    experiment: str = "auto",
    calibration_error: float = CALIBRATION_ERROR,
    smallest_force: float | None = None,
    domains: int | None = None,
) -> Kinetics:
    """Fit a rate k(F) by the likelihood of the force that each molecule bore until it gave way.

    `curves` holds the teeth or the `force_history` of each curve. It may instead be a
    `RuptureTable`, or the path of one.

    `model` is "bell", "dudko" (Dudko, Hummer and Szabo, ν = 2/3) or "dudko-cusp" (ν = 1/2).
    With `experiment="polyprotein"` the unfoldings count, and the detachment only ends a wait.
    With "single" each curve's last rupture counts. "auto" takes a polyprotein if unfoldings
    outnumber detachments.

    Ruptures and waits below `smallest_force` (pN) are left out; by default that follows from each
    curve's noise, and is 0 for a table. `domains` is the most that one molecule can have; by
    default, the most that unfold in any curve.

    The limits come from resampling whole curves, and from a relative standard error of
    `calibration_error` in each cantilever's forces. Spring constants tell cantilevers apart.
    """
    check_options(model, experiment, calibration_error, smallest_force, domains)
    if isinstance(curves, str | os.PathLike | File):
        curves = read_ruptures(curves)
    assumed = []
    if isinstance(curves, RuptureTable):
        sample = from_table(curves, smallest_force=smallest_force)
        experiment, has_speeds = "table", curves.speeds is not None
        names: tuple[str, ...] = ()
        if "temperature" in curves.source.assumed:
            kelvin = np.mean(curves.temperature)
            assumed.append(Statement("assumed temperature", {"kelvin": f"{kelvin:.0f}"}))
    else:
        histories = _histories(curves)
        experiment = _experiment(histories) if experiment == "auto" else experiment
        polyprotein = experiment == "polyprotein"
        sample = from_histories(histories, polyprotein=polyprotein, smallest_force=smallest_force)
        names, has_speeds = tuple(history.name for history in histories), True
    _require_enough(sample, domains)

    # Whoever made a table has chosen its rows, so all of them count.
    stray_chance = 0.0 if experiment == "table" else STRAY_CHANCE
    build = partial(
        Likelihood.of,
        sample,
        shape=MODELS[model],
        domains=domains,
        calibration_error=float(calibration_error),
    )
    first, weights = build(stray_chance=STRAY_CHANCE), np.ones(sample.speeds.size)
    rough = first.maximise(first.rows, weights)
    likelihood = build(stray_chance=stray_chance, earlier=rough.law)
    best = likelihood.maximise(
        likelihood.rows, weights, start=rough.parameters if stray_chance else None
    )
    resampled = resample(likelihood, sample, best)
    strays = np.flatnonzero(best.stray > 0.5)
    sample = replace(sample, ramps=[ramp for ramp in sample.ramps if best.stray[ramp.curve] <= 0.5])
    _require_enough(sample, None, strays=strays.size)
    estimates, cautions = judge(
        sample, best.law, resampled, likelihood, pace="speed" if has_speeds else "loading rate"
    )
    cautions[:0] = stray_cautions(rough, best)
    return Kinetics(
        model=model,
        experiment=experiment,
        estimates=estimates,
        doubts=(*cautions, *assumed),
        ruptures=len(sample.ruptures),
        too_small=sample.too_small,
        names=names,
        strays=tuple(names[index] for index in strays),
        cantilevers=int(sample.cantilevers.max()) + 1,
        calibration_error=float(calibration_error),
        resamples=RESAMPLES,
        temperature=float(sample.thermal_energies.mean()) / BOLTZMANN,
        has_speeds=has_speeds,
        groups=speed_groups(sample, best),
        smallest_force=float(np.median([ramp.forces[0] for ramp in sample.ruptures])),
        law=best.law,
    )


def check_options(
    model: str, experiment: str, error: float, smallest: object, domains: object
) -> None:
    """Those of `fit_kinetics`, in its order."""
    for name, value, known in (("model", model, MODELS), ("experiment", experiment, EXPERIMENTS)):
        if not (isinstance(value, str) and value in known):
            raise InputError(f"The {name} is {value!r:.40}. Choose from {', '.join(known)}.")
    if not 0 <= require_number(error, "The calibration error") <= 0.5:
        raise InputError(f"The calibration error is {error:.0%}. Give from 0 to 0.5, which is 50%.")
    if smallest is not None and require_number(smallest, "The smallest force") < 0:
        raise InputError("The smallest force is negative. Give it in pN, from 0 up.")
    if domains is not None and (
        require_number(domains, "The number of domains") not in range(1, _MOST_DOMAINS + 1)
    ):
        raise InputError(f"Give the number of domains as a whole number up to {_MOST_DOMAINS}.")


def _histories(curves: Any) -> list[ForceHistory]:
    items = list(curves) if isinstance(curves, Iterable) else [curves]
    if not all(isinstance(item, ForceHistory | list | tuple) for item in items):
        pulls = any(isinstance(item, Trace | Tooth) for item in items)
        raise InputError(
            "`fit_kinetics` takes a list of teeth for each curve, as in "
            "`[find_teeth(curve) for curve in curves]`."
            + ("" if pulls else " For forces and loading rates, pass a `RuptureTable`.")
        )
    histories = (each if isinstance(each, ForceHistory) else force_history(each) for each in items)
    return [history for history in histories if history.waits]


def _experiment(histories: list[ForceHistory]) -> str:
    endings = [wait.ending for history in histories for wait in history.waits]
    return "polyprotein" if endings.count("unfolding") > endings.count("detachment") else "single"


def _require_enough(sample: Sample, domains: int | None, *, strays: int = 0) -> None:
    ruptures = sample.ruptures
    curves = len({ramp.curve for ramp in ruptures})
    if len(ruptures) < _FEWEST_RUPTURES or curves < _FEWEST_CURVES:
        small = f", besides {sample.too_small:,} too small to count" * bool(sample.too_small)
        small += f", without {count(strays, 'curve')} unlike the others" * bool(strays)
        raise InputError(
            f"Rates need at least {_FEWEST_RUPTURES} ruptures from {_FEWEST_CURVES} curves. These "
            f"data have {len(ruptures):,} from {count(curves, 'curve')}{small}. Add more curves."
        )
    if domains and sample.seen is not None and sample.seen.max() > domains:
        raise InputError(
            f"One curve has {sample.seen.max()} unfoldings, but the molecule is said to have "
            f"{domains:g} domains. Leave out that curve, or correct the number."
        )
