"""The force of a sweep as one smooth function of position, with a jump and a kink at each step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, floats
from ..series import block_means, line
from .noise import Noise

_CELLS = 240
_NOISIER = 1.2
_SLACK = 0.02  # of the range of force
# The usual change of slope at a step, as a share of the sweep's mean slope.
_KINK = 0.1


@dataclass(frozen=True, kw_only=True, eq=False)
class Points:
    """A sweep, averaged in blocks of samples."""

    position: Floats
    """What the force is fitted against."""
    recorded: Floats
    """The position as it was measured."""
    force: Floats
    response: int
    """The points over which a step is blurred."""
    noise: Noise
    pieces: int = 1
    """Of the spline that stands for the smooth part of the force."""

    @classmethod
    def of(cls, position: Floats, force: Floats, response: int) -> "Points":
        """The force is fitted against time in place of position, if the position is the noisier."""

        def against(x: Floats) -> "Points":
            # A cubic is too stiff to follow any of the noise.
            powers = np.vander((x - x.mean()) / (x.std() or 1), 4)
            cubic = np.linalg.lstsq(powers.T @ powers, powers.T @ force, rcond=None)[0]
            noise = Noise.of(force - powers @ cubic, response, rising=bool(x[-1] > x[0]))
            return cls(position=x, recorded=position, force=force, response=response, noise=noise)

        level, slope = line(position, 0, position.size)
        own, steady = against(position), against(level + slope * np.arange(position.size))
        gain = own.noise.power_at(2.0 * response) / steady.noise.power_at(2.0 * response)
        return steady if gain > _NOISIER else own

    def __len__(self) -> int:
        return self.force.size

    @cached_property
    def knots(self) -> Floats:
        """Evenly spaced along the curve, as it would be without its steps."""
        cells = min(len(self), _CELLS)
        x, y = (np.sort(block_means(values, cells)) for values in (self.position, self.force))
        # A chain bends as much from 1 to 2 pN as from 10 to 20.
        ratios = np.log(np.maximum(y - min(y[0], 0), 0) + _SLACK * np.ptp(y) + 1e-12)
        moves = sum(np.diff(values) / (np.ptp(values) or 1) for values in (x, ratios))
        along = np.concatenate([[0.0], np.cumsum(moves)])
        inner = np.interp(np.linspace(0, along[-1], self.pieces + 1)[1:-1], along, x)
        margin = 1e-6 * np.ptp(self.position) + 1e-9
        ends = self.position.min() - margin, self.position.max() + margin
        return np.concatenate([np.full(4, ends[0]), inner, np.full(4, ends[1])])

    @cached_property
    def slope(self) -> float:
        return float(self.force.std() / (self.position.std() or 1)) + 1e-12

    @cached_property
    def sums(self) -> Floats:
        """Running sums of the weight, and of the weighted columns that a cell needs."""
        weight = self.noise.local**-2
        columns = np.column_stack(
            [np.ones(len(self)), self.position, self.force, self.recorded, self.splines]
        )
        sums = np.zeros((len(self) + 1, columns.shape[1]))
        np.cumsum(weight[:, None] * columns, axis=0, out=sums[1:])
        return sums

    @cached_property
    def splines(self) -> Floats:
        from scipy.interpolate import BSpline

        return floats(BSpline(self.knots, np.eye(self.knots.size - 4), 3)(self.position))


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """Means over short runs of points, without those in which a step is under way."""

    position: Floats
    force: Floats
    fitted: Floats
    weight: Floats
    dwell: Ints
    """How many steps came before."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Branches:
    points: Points
    edges: Ints
    """The first point after each step."""
    smooth: Floats
    """The coefficients of the splines."""
    jumps: Floats
    kinks: Floats
    jump_factors: Floats
    """Each jump's variance under white noise of variance 1."""
    cells: Cells

    @classmethod
    def fit(cls, points: Points, edges: Ints) -> "Branches":
        bounds = np.concatenate([[0], edges, [len(points)]])
        blur = np.minimum((points.response + 1) // 2, np.maximum(np.diff(bounds) // 4 - 1, 0))
        starts, stops = bounds[:-1] + blur, bounds[1:] - blur
        grid = np.linspace(0, len(points), _CELLS + 1).astype(np.int64)
        cuts = np.unique(np.concatenate([grid, starts, stops]))
        dwell = np.searchsorted(edges, cuts[:-1], side="right")
        kept = (cuts[:-1] >= starts[dwell]) & (cuts[1:] <= stops[dwell])
        totals, dwell = np.diff(points.sums[cuts], axis=0)[kept], dwell[kept]
        weight, means = totals[:, 0], totals[:, 1:] / totals[:, :1]
        after = dwell[:, None] > np.arange(edges.size)
        hinges = after * (means[:, :1] - points.position[edges])
        design = np.hstack([means[:, 3:], after, hinges])

        normal = design.T @ (weight[:, None] * design)
        size, power = points.knots.size - 4, float(points.noise.power[-1])
        stiffness = np.full(len(normal), 1e-9)
        stiffness[size + edges.size :] = power / (_KINK * points.slope) ** 2 + 1e-9
        inverse = np.linalg.inv(normal + np.diag(stiffness))
        values = inverse @ (design.T @ (weight * means[:, 1]))
        smooth, jumps, kinks = np.split(values, [size, size + edges.size])
        return cls(
            points=points,
            edges=edges,
            smooth=smooth,
            jumps=jumps,
            kinks=kinks,
            jump_factors=np.abs(inverse.diagonal()[size : size + edges.size]),
            cells=Cells(
                position=means[:, 2],
                force=means[:, 1],
                fitted=design @ values,
                weight=weight,
                dwell=dwell,
            ),
        )

    @cached_property
    def dwells(self) -> Ints:
        return np.searchsorted(self.edges, np.arange(len(self.points)), side="right")

    @cached_property
    def trend(self) -> Floats:
        """The fitted force at each point, less the jumps."""
        x = self.points.position
        slopes = np.cumsum([0.0, *self.kinks])
        offsets = np.cumsum([0.0, *(self.kinks * x[self.edges])])
        kinked = slopes[self.dwells] * x - offsets[self.dwells]
        return floats(self.points.splines @ self.smooth + kinked)

    @cached_property
    def levels(self) -> Floats:
        """What the jumps add in each dwell."""
        return np.cumsum([0.0, *self.jumps])

    @cached_property
    def force(self) -> Floats:
        return self.trend + self.levels[self.dwells]

    @property
    def misfit(self) -> float:
        """χ², less the number of cells."""
        cells = self.cells
        squares = cells.weight * (cells.force - cells.fitted) ** 2
        return float(np.sum(squares / self.points.noise.power[-1] - 1))

    @property
    def jump_errors(self) -> Floats:
        """From the noise at the scale over which each jump is measured.

        Neighbouring means miss the slower part of a mean's error, so a longer span is looked up.
        """
        noise = self.points.noise
        local = noise.local[self.edges] ** 2
        # Beyond the longest span that was measured, drift may undo any gain from averaging.
        span = np.minimum(2 * local / self.jump_factors, noise.spans[-1])
        return np.sqrt(2 * local / span * noise.power_at(3 * span))
