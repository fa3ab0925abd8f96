"""How the change in free energy depends on the number of pulls, and the work on their speed."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..display import Estimate
from .convergence import Evidence
from .ensemble import Ensemble
from .estimators import FEWEST_FOR_ERROR, bennett_roots, exponential_mean, widening

_SUBSETS = 60
_SIZES = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class ByPulls:
    """The mean estimate of the change, in pN·nm, from random subsets of the pulls."""

    pulls: Ints
    """In each direction."""
    estimates: dict[str, Floats] = field(repr=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class AtSpeed:
    """The pulls of one speed and direction, with their mean of ∫ force dλ over the range."""

    speed: float
    """In nm/s; negative for the reverse pulls, whose work is negated too."""
    pulls: int
    work: Estimate
    names: tuple[str, ...] = field(repr=False)
    values: Floats = field(repr=False)
    """The work that was done in each pull, which is not negated."""


def by_pulls(evidence: Evidence, seed: int) -> ByPulls:
    batch, rng, kT = evidence.batch, np.random.default_rng(seed), evidence.ensemble.thermal_energy
    sizes = np.unique(np.geomspace(min(2, len(batch)), len(batch), _SIZES).round().astype(int))
    ranks = {
        own: rng.permuted(np.tile(np.arange(len(own)), (_SUBSETS, 1)), axis=1)
        for own in evidence.pair or [batch]
    }
    shuffled, sign = np.sort(batch.final)[ranks[batch]].T, 1 if batch.forward else -1
    parts = [shuffled[:size] for size in sizes]
    found = {
        "Jarzynski": [sign * exponential_mean(part).mean() for part in parts],
        "second cumulant": [sign * (part.mean() - part.var(axis=0).mean() / 2) for part in parts],
    }
    if pair := evidence.pair:
        work = np.concatenate([np.sort(own.path[:, -1]) for own in pair])
        found["Bennett"] = []
        for size in sizes:
            taken = [ranks[own] < size * len(own) / len(batch) for own in pair]
            # The weights keep the two directions in the proportion that the estimator is told of.
            counts = np.hstack([rows / rows.mean() for rows in taken])
            found["Bennett"].append(bennett_roots(work, len(pair[0]), counts).mean())
    return ByPulls(pulls=sizes, estimates={name: kT * np.array(v) for name, v in found.items()})


def by_speed(ensemble: Ensemble) -> list[AtSpeed]:
    found = []
    for batch in ensemble.batches:
        work, pulls = batch.path[:, -1] * ensemble.thermal_energy, len(batch)
        reach = widening(pulls) * work.std() / pulls**0.5 if pulls >= FEWEST_FOR_ERROR else np.inf
        mean = float(work.mean())
        found.append(
            AtSpeed(
                speed=batch.speed if batch.forward else -batch.speed,
                pulls=pulls,
                work=Estimate(mean, mean - reach, mean + reach),
                names=tuple(trace.name for trace in batch.traces),
                values=batch.final * ensemble.thermal_energy,
            )
        )
    return found
