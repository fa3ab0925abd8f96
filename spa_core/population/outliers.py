"""Rare events: pulls that stand apart by more than their noise and the others' own scatter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ..arrays import Floats
from ..curves.chain import Chain
from ..fitting.model import Model
from .diffusion import log_diffusion_error
from .work_table import CHECKPOINTS, QUARTERS, WorkTable

FEWEST_PULLS = 4
# More pulls than this share are a mode of the population, not rare events.
_MOST_RARE = 0.2
_QUARTER_NAMES = ("first", "second", "third", "last")


@dataclass(frozen=True, kw_only=True)
class Outlier:
    index: int
    """Into the population's models."""
    score: float
    """How far its most unusual feature lies from the others', in standard deviations."""
    p_value: float
    """Allowing for the number of pulls and of features that were searched."""
    reasons: tuple[str, ...]
    """The strongest first."""


@dataclass(frozen=True, eq=False)
class PullMeasure:
    """One number for each pull, NaN where it has none, and the variance that noise gives it."""

    values: Floats
    variances: Floats
    describe: Callable[[float], str]
    """Puts a difference from the other pulls into words."""


def features_of(
    models: Sequence[Model], table: WorkTable, chains: Sequence[Chain | None]
) -> list[PullMeasure]:
    """`models` and `chains` are the table's rows."""
    kT = models[0].trace.thermal_energy
    features = [PullMeasure(table.final, table.final_variance, _amount("work", kT, "kT"))]
    step = CHECKPOINTS // QUARTERS
    quarters = np.diff(table.measured[:, step - 1 :: step], prepend=0.0)
    travel = step * (table.stage[1] - table.stage[0])
    for name, work, variance in zip(
        _QUARTER_NAMES, quarters.T, table.quarter_variance.T, strict=True
    ):
        describe = _amount(f"force in the {name} quarter of the range", travel, "pN")
        features.append(PullMeasure(work, variance, describe))

    diffusion = np.log([model.mean_diffusion()[0] for model in models])
    errors = np.array([log_diffusion_error(model) for model in models])
    features.append(PullMeasure(diffusion, errors**2, _ratio("σ²")))
    if any(chains):
        lengths, errors = np.array(
            [(c.contour_length, c.contour_length_error) if c else (np.nan, np.nan) for c in chains]
        ).T
        features.append(
            PullMeasure(np.log(lengths), (errors / lengths) ** 2, _ratio("contour length"))
        )
    return features


def find_outliers(
    features: Sequence[PullMeasure],
    batches: Sequence[Sequence[int]],
    members: Sequence[int],
    alpha: float,
) -> list[Outlier]:
    """Search each batch of rows by itself. `members` gives each row's index."""
    searches = len(features) * len(members)
    found: dict[int, list[tuple[float, float, str]]] = {}
    for feature in features:
        usable = np.isfinite(feature.values) & np.isfinite(feature.variances)
        for batch in batches:
            rows = np.array([row for row in batch if usable[row]], dtype=int)
            apart = _standing_apart(feature.values[rows], feature.variances[rows], alpha / searches)
            for position, difference, score, p_value in apart:
                reason = f"{feature.describe(difference)} ({score:.1f} sd)"
                found.setdefault(members[rows[position]], []).append((score, p_value, reason))
    outliers = [
        Outlier(
            index=index,
            score=max(hits)[0],
            p_value=searches * min(p_value for _, p_value, _ in hits),
            reasons=tuple(reason for _, _, reason in sorted(hits, reverse=True)),
        )
        for index, hits in found.items()
    ]
    return sorted(outliers, key=lambda outlier: -outlier.score)


def _standing_apart(
    values: Floats, variances: Floats, alpha: float
) -> list[tuple[int, float, float, float]]:
    """Rosner's procedure: remove the most extreme in turn, so that two cannot mask each other."""
    if values.size < FEWEST_PULLS:
        return []
    rest = np.ones(values.size, bool)
    removed, convincing = [], 0
    for _ in range(max(int(_MOST_RARE * values.size), 1)):
        distance = np.abs(values - values[rest].mean())
        spread = np.sqrt(variances + _excess(values[rest], variances[rest]))
        removed.append(int(np.where(rest, distance / spread, -1.0).argmax()))
        rest[removed[-1]] = False
        if _against(values, variances, removed[-1], rest)[2] < alpha:
            convincing = len(removed)
    rest[removed[convincing:]] = True
    apart = [(row, *_against(values, variances, row, rest)) for row in removed[:convincing]]
    return [found for found in apart if found[3] < alpha]


def _excess(values: Floats, variances: Floats) -> float:
    return max(float(values.var(ddof=1) - variances.mean()), 0.0)


def _against(
    values: Floats, variances: Floats, row: int, others: np.ndarray
) -> tuple[float, float, float]:
    """One value's difference from the others' mean, its size in sd, and the p-value of that."""
    count, excess = int(others.sum()), _excess(values[others], variances[others])
    typical = variances[others].mean()
    variance = max(variances[row], typical) + excess + (typical + excess) / count
    difference = float(values[row] - values[others].mean())
    score = abs(difference) / float(np.sqrt(variance))
    return difference, score, float(2 * scipy.special.stdtr(count - 1, -score))


def _amount(what: str, unit: float, unit_name: str) -> Callable[[float], str]:
    def describe(difference: float) -> str:
        size = difference / unit
        amount = f"{abs(size):.0f}" if abs(size) >= 10 else f"{abs(size):.2g}"
        return f"{what} is {amount} {unit_name} {'above' if size > 0 else 'below'} the others'"

    return describe


def _ratio(what: str) -> Callable[[float], str]:
    return lambda difference: f"{what} is {np.exp(difference):.3g} times the others'"
