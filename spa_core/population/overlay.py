"""The models' curves on one axis, where two groups of them differ, and their Q-tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy

from ..arrays import Bools, Floats
from ..checks.q_test import QTest, q_test, require_level
from ..errors import InputError
from ..fitting.model import Model

Quantity = Literal["force", "gradient", "diffusion"]
QUANTITIES: tuple[Quantity, ...] = ("force", "gradient", "diffusion")
_POINTS = 81
_ONE_SD = 0.6827


@dataclass(frozen=True, kw_only=True, eq=False)
class Overlay:
    """Models × points, each row over its own range. NaN where a model gives no value."""

    quantity: Quantity
    x: Floats
    """Extension in nm, or extension over contour length."""
    values: Floats
    """Against extension over contour length, the gradient is per unit of that, in pN."""
    lower_bound: Floats
    """Of σ², where it has no value."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Difference:
    """The second group's mean less the first's; for σ², the log of their ratio."""

    quantity: Quantity
    x: Floats = field(repr=False)
    difference: Floats = field(repr=False)
    error: Floats = field(repr=False)
    """NaN where the groups cannot be compared."""
    significant: Bools = field(repr=False)

    @property
    def compared(self) -> bool:
        return bool(np.isfinite(self.error).any())

    @property
    def stretches(self) -> list[tuple[float, float, int]]:
        """From where to where the groups differ, and the sign of the difference there."""
        sign = np.where(self.significant, np.sign(self.difference), 0).astype(int)
        starts = np.flatnonzero(np.diff(sign, prepend=2))
        stops = np.append(starts[1:], sign.size) - 1
        half = (self.x[1] - self.x[0]) / 2
        return [
            (float(self.x[start] - half), float(self.x[stop] + half), int(sign[start]))
            for start, stop in zip(starts, stops, strict=True)
            if sign[start]
        ]


@dataclass(frozen=True, kw_only=True, eq=False)
class PopulationQ:
    """Q by window. A model with another number of windows is placed by its share of the pull."""

    tests: tuple[QTest, ...] = field(repr=False)
    positions: tuple[Floats, ...] = field(repr=False)
    """Where each model's windows lie on the axis of `windows`."""
    windows: Floats
    """1 to the usual number of windows."""
    mean: Floats
    rejected: tuple[int, ...]
    """The models whose whole pull is rejected, the worst first."""
    untested: tuple[int, ...]
    """Those that are not rejected, but have too few samples for that to count as a pass."""

    def critical_value(self, alpha: float) -> float:
        """For one typical window of one model."""
        return float(np.median([np.median(test.critical_value(alpha)) for test in self.tests]))


def overlay(models: Sequence[Model], scales: Floats, quantity: Quantity) -> Overlay:
    """`scales` is the length by which each model's extension is divided."""
    _require_quantity(quantity)
    x, values, bound = np.full((3, len(models), _POINTS), np.nan)
    for row, (model, scale) in enumerate(zip(models, scales, strict=True)):
        if np.isnan(scale):
            continue
        extension = np.linspace(*model.extension_range, _POINTS)
        x[row] = extension / scale
        values[row] = getattr(model, quantity)(extension) * (scale if quantity == "gradient" else 1)
        if quantity == "diffusion":
            bound[row] = np.where(np.isnan(values[row]), model.band(quantity, extension)[0], np.nan)
    return Overlay(quantity=quantity, x=x, values=values, lower_bound=bound)


def compare_groups(
    models: Sequence[Model],
    scales: Floats,
    groups: tuple[Sequence[int], Sequence[int]],
    quantity: Quantity,
    alpha: float,
) -> Difference:
    """Welch's test at each point. A group's scatter counts, and never for less than its errors.

    `alpha` is the chance of any false stretch in any of the three quantities.
    """
    _require_quantity(quantity)
    require_level(alpha)
    first, second = ([i for i in group if np.isfinite(scales[i])] for group in groups)
    x = np.linspace(0.0, 1.0, _POINTS)
    difference = error = np.full(_POINTS, np.nan)
    significant = np.zeros(_POINTS, bool)
    if first and second:
        ranges = np.array([model.extension_range for model in models]) / scales[:, None]
        typical = np.array([np.median(ranges[group], axis=0) for group in (first, second)])
        low, high = typical[:, 0].max(), typical[:, 1].min()
        if low < high:
            x = np.linspace(low, high, _POINTS)
            a, b = (_group_mean(models, scales, group, quantity, x) for group in (first, second))
            difference, error = b[0] - a[0], np.sqrt(a[1] + b[1])
            freedom = error**4 / np.maximum(a[2] + b[2], 1e-6 * error**4)
            independent = np.median([models[i].window_count for i in (*first, *second)])
            tail = alpha / 2 / len(QUANTITIES) / np.clip(independent, 4, 15)
            significant = np.abs(difference) > -scipy.special.stdtrit(freedom, tail) * error
    return Difference(
        quantity=quantity, x=x, difference=difference, error=error, significant=significant
    )


def _group_mean(
    models: Sequence[Model], scales: Floats, group: Sequence[int], quantity: Quantity, x: Floats
) -> tuple[Floats, Floats, Floats]:
    """The mean, its variance, and that variance's term in Welch's degrees of freedom."""
    values, errors = np.array(
        [_estimate(models[i], scales[i], quantity, x) for i in group]
    ).swapaxes(0, 1)
    present = np.isfinite(values) & np.isfinite(errors)
    count = present.sum(axis=0)
    count = np.where(2 * count >= len(group), count, np.nan)
    mean = np.sum(values, axis=0, where=present) / count
    freedom = np.maximum(count - 1, 1)
    scatter = np.sum((values - mean) ** 2, axis=0, where=present) / freedom
    noise = np.sum(errors**2, axis=0, where=present) / count
    variance = np.maximum(scatter, noise)
    # The estimation error is known, so only the scatter beyond it costs degrees of freedom.
    return mean, variance / count, variance * (variance - noise) / count**2 / freedom


def _estimate(model: Model, scale: float, quantity: Quantity, x: Floats) -> tuple[Floats, Floats]:
    extension = x * scale
    value, (low, high) = (
        getattr(model, quantity)(extension),
        model.band(quantity, extension, _ONE_SD),
    )
    if quantity == "diffusion":
        with np.errstate(divide="ignore"):  # an unresolved σ² has the limit 0
            value, low, high = np.log([value, low, high])
    start, stop = model.extension_range
    factor = np.where((start <= extension) & (extension <= stop), 1.0, np.nan)
    factor *= scale if quantity == "gradient" else 1.0
    return value * factor, (high - low) / 2 * factor


def population_q(models: Sequence[Model], alpha: float, lag: int) -> PopulationQ:
    require_level(alpha)
    tests = tuple(q_test(model, lag) for model in models)
    count = int(np.median([model.window_count for model in models]))
    windows = np.arange(1.0, count + 1)
    positions = tuple(
        0.5 + count * (np.arange(model.window_count) + 0.5) / model.window_count for model in models
    )
    rows = [np.interp(windows, at, t.statistic) for at, t in zip(positions, tests, strict=True)]
    p_values = np.array([test.overall_p_value for test in tests])
    return PopulationQ(
        tests=tests,
        positions=positions,
        windows=windows,
        mean=np.mean(rows, axis=0),
        rejected=tuple(int(i) for i in np.argsort(p_values) if p_values[i] < alpha),
        untested=tuple(i for i, t in enumerate(tests) if not t.tested(alpha)),
    )


def _require_quantity(quantity: str) -> None:
    if quantity not in QUANTITIES:
        raise InputError(f"There is no curve {quantity!r}. Use one of {', '.join(QUANTITIES)}.")
