"""The residuals of many teeth, pooled by force: what no short tooth can show by itself.

A transition that comes at one force in every molecule adds up across teeth, while noise does not.
A short tooth's own curve would bend to follow it, so residuals are taken about its worm-like chain.
Turning whole teeth upside down at random gives the null distribution, whatever their noise is.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..blas import one_blas_thread
from ..curves.chain import fit_chain
from ..errors import InputError, require_each
from ..fitting.model import Model, engine_parts
from ..fitting.windows import linear_trends

FEWEST_TEETH = 10
_FEWEST_SAMPLES = 24
_MOST_BLOCKS = 128
# Where no chain describes a pull, its residuals are taken about a polynomial of this degree.
_SMOOTH_DEGREE = 5
_BINS = 24
# The widths of the transitions that are sought, as shares of the range of force.
_WIDTHS = (0.04, 0.08)
_FLIPS = 1999


@dataclass(frozen=True, kw_only=True, eq=False)
class PooledResiduals:
    """In bins of the internal force. Errors are standard errors, from the scatter between teeth."""

    force: Floats
    residual: Floats
    """The measured force less the chain's, pN."""
    residual_error: Floats
    scatter: Floats
    """The mean squared standardised residual; 1 if the models are right."""
    scatter_error: Floats
    teeth: int
    p_value: float
    """Of a change in the molecules' length at one force, allowing for the search over forces."""
    at_force: float
    """Where that is clearest, pN. With a few dozen teeth it is rough."""

    def summary(self, alpha: float = 0.05) -> str:
        opening = f"Pooled by force, the residuals of {self.teeth} pulls"
        if self.p_value >= alpha:
            return f"{opening} show no common departure from the models (p = {self.p_value:.2g})."
        near = round(self.at_force, -1)
        return f"{opening} share a hump, most likely near {near:.0f} pN (p = {self.p_value:.2g})."


@one_blas_thread()
def pooled_residuals(models: Iterable[Model]) -> PooledResiduals:
    """Test whether the models of many teeth all miss something at the same force."""
    models = require_each(models, Model, "pooled_residuals")
    teeth = [_blocks(model) for model in models if len(model.trace) >= _FEWEST_SAMPLES]
    if len(teeth) < FEWEST_TEETH:
        raise InputError(
            f"Pooling residuals takes at least {FEWEST_TEETH} pulls of {_FEWEST_SAMPLES} samples "
            f"or more, not {len(teeth)}. Add more."
        )
    # In an order of their own, so that the p-value does not depend on that of the files.
    teeth.sort(key=lambda tooth: tooth.force.sum())
    low, high = np.quantile(
        [(tooth.force.min(), tooth.force.max()) for tooth in teeth], 0.5, axis=0
    )
    edges = np.linspace(low, high, _BINS + 1)
    centres, widths = (grid.ravel() for grid in np.meshgrid(edges[2:-2], _WIDTHS))
    scores, sums, information = [], [], np.zeros(centres.size)
    for force, residual, precision, excess, samples, yielding, smooth in teeth:
        offset = (force[:, None] - centres) / (widths * (high - low))
        weighted = residual * precision
        shapes = _less((yielding * np.sqrt(precision))[:, None] * np.tanh(offset), smooth)
        scores.append((residual * np.sqrt(precision)) @ shapes)
        information += (shapes**2).sum(axis=0)
        inside = np.searchsorted(edges, force)
        rows = weighted, precision, excess * samples, samples
        sums.append([np.bincount(inside, row, _BINS + 2)[1:-1] for row in rows])

    by_tooth = np.array(scores)
    # A molecule that grows pulls less.
    likeliest = (by_tooth.sum(axis=0) / np.sqrt(information + 1e-300)).argmin()
    by_tooth /= np.sqrt((by_tooth**2).sum(axis=0)) + 1e-300
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (_FLIPS, len(teeth)))
    null = np.abs(signs @ by_tooth).max(axis=1)
    observed = np.abs(by_tooth.sum(axis=0))
    totals = np.array(sums).transpose(1, 0, 2)
    (residual, residual_error), (excess, excess_error) = _ratio(*totals[:2]), _ratio(*totals[2:])
    return PooledResiduals(
        force=(edges[1:] + edges[:-1]) / 2,
        residual=residual,
        residual_error=residual_error,
        scatter=1 + excess,
        scatter_error=excess_error,
        teeth=len(teeth),
        p_value=float(((null >= observed.max()).sum() + 1) / (_FLIPS + 1)),
        at_force=float(centres[likeliest]),
    )


class _Blocks(NamedTuple):
    force: Floats
    residual: Floats
    precision: Floats
    excess: Floats
    """Of the squared standardised residuals."""
    samples: Floats
    yielding: Floats
    """How far the measured force falls if the molecule grows by 1 nm."""
    smooth: Floats
    """The shapes, over the errors, that were fitted to this tooth and are left out."""


def _blocks(model: Model) -> _Blocks:
    solution, pull, k = (
        engine_parts(model).automatic,
        engine_parts(model).automatic.scaled,
        model.trace.spring_constant,
    )
    blocks = pull.cut(min(len(pull.trace) // 2, _MOST_BLOCKS))
    plateau = solution.plateau(solution.state, len(pull.trace) / 8)
    error = pull.force_unit * np.sqrt(blocks.resampled(plateau, solution.windows) / blocks.lengths)
    stage = pull.stage_low + pull.width * pull.travel * blocks.progress[:, 0]
    residual = pull.force_unit * pull.force_in(blocks)[:, 0]
    position = np.linspace(-1, 1, len(blocks))
    if chain := fit_chain(model.trace):
        grid = chain.contour_length * np.linspace(0, 0.995, 800)
        x = np.interp(stage, grid + chain.force(grid) / k, grid)
        force = chain.force(x)
        gradient = np.interp(x, grid, np.gradient(chain.force(grid), grid))
        moving = k / (k + gradient)
        drag = model.trace.baseline.drag if model.trace.baseline else 0.0
        residual = residual - force + drag * moving * (1 - moving)
        # What another zero of force, persistence length, contour length or contact would change.
        smooth = moving[:, None] * np.column_stack([x**0, force, gradient * x, gradient])
    else:
        x = model.smoothed(stage)[0]
        force, gradient = model.force(x), model.gradient(x)
        smooth = np.polynomial.legendre.legvander(position, _SMOOTH_DEGREE)
    squares = linear_trends(solution.innovations**2, blocks.edges)[:, 0]
    return _Blocks(
        force=force,
        residual=error * _less(residual / error, smooth / error[:, None]),
        precision=error**-2,
        excess=_less(squares, np.column_stack([position**0, position])),
        samples=blocks.lengths.astype(float),
        yielding=k * gradient / (k + np.abs(gradient)),
        smooth=smooth / error[:, None],
    )


def _less(values: Floats, columns: Floats) -> Floats:
    """What least squares on these columns leaves."""
    basis = np.linalg.qr(columns)[0]
    return values - basis @ (basis.T @ values)


def _ratio(totals: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A weighted mean over teeth and its error; NaN where too few teeth reach."""
    weight = np.where((weights > 0).sum(axis=0) >= FEWEST_TEETH // 2, weights.sum(axis=0), np.nan)
    mean = totals.sum(axis=0) / weight
    return mean, np.sqrt(((totals - mean * weights) ** 2).sum(axis=0)) / weight
