"""Force, gradient and σ² against extension, with their errors, in pN, nm and s."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, floats, kernel
from ..blas import one_blas_thread
from .force_balance import force_balance
from .resolution import diffusion_curve
from .solution import Solution
from .spline import GRID, differentiate, grid_basis, pointwise_variance

_ENDS, _NEARBY = np.array([0, -1]), np.array([GRID.size // 4, -GRID.size // 4])


class Curves:
    """Tables on GRID. The force comes from the automatic fit, and σ² from the chosen scheme."""

    def __init__(self, automatic: Solution, chosen: Solution, *, rejected: bool) -> None:
        scaled = automatic.scaled
        self._automatic, self._chosen = automatic, chosen
        self.extension = scaled.stage_low + scaled.width * automatic.path.extension
        self.stage = scaled.stage_low + scaled.width * scaled.travel * GRID
        self._automatic_diffusion = diffusion_curve(automatic)
        self.diffusion = (
            self._automatic_diffusion if chosen is automatic else diffusion_curve(chosen)
        )
        self.force_balance = force_balance(automatic, self._automatic_diffusion, rejected=rejected)
        self.rejected = rejected
        self.force_table = self.force_balance.internal * scaled.force_unit
        self.shared_error = self.force_balance.shared_error * scaled.force_unit
        self.drag = self.force_balance.friction * self.force_balance.speed * scaled.force_unit

    @cached_property
    def _slopes(self) -> Floats:
        return differentiate(self.force_table, self.extension)

    @cached_property
    def _end_slopes(self) -> Floats:
        """The curve's own, unless noise has made an end far steeper than the stretch before it."""
        rise = self.force_table[_ENDS] - self.force_table[_NEARBY]
        secant = rise / (self.extension[_ENDS] - self.extension[_NEARBY])
        limit = 3 * np.abs(secant) + self._automatic.scaled.trace.spring_constant
        return np.minimum(self._slopes[_ENDS], limit)

    def _force_and_gradient(self, x: ArrayLike) -> Floats:
        points = np.asarray(x, dtype=float)
        tables = self.extension, self.force_table, self._slopes, self._end_slopes
        flat = floats(points.ravel())
        return _hermite(flat, self.extension.searchsorted(flat), *tables).reshape(2, *points.shape)

    def _inside(self, x: ArrayLike) -> tuple[Floats, Floats]:
        """The nearest extension that the data cover, and the signed distance beyond it."""
        x = np.asarray(x, dtype=float)
        inside = np.clip(x, self.extension[0], self.extension[-1])
        return inside, x - inside

    def force(self, x: ArrayLike) -> Floats:
        return self._force_and_gradient(x)[0]

    def gradient(self, x: ArrayLike) -> Floats:
        return self._force_and_gradient(x)[1]

    def at(self, table: Floats, x: ArrayLike) -> Floats:
        return np.interp(np.asarray(x, dtype=float), self.extension, table)

    def force_error(self, x: ArrayLike) -> Floats:
        error, beyond = self.at(self._force_errors, x), np.abs(self._inside(x)[1])
        return error + beyond * self.at(self._gradient_errors, x) if beyond.any() else error

    def gradient_error(self, x: ArrayLike) -> Floats:
        beyond = np.abs(self._inside(x)[1]) / np.ptp(self.extension)
        return self.at(self._gradient_errors, x) * (1 + 10 * beyond)

    @property
    def drag_matters(self) -> bool:
        return bool(np.abs(self.drag).mean() > self._force_errors.min())

    def _response(self, order: int) -> Floats:
        """How the force on GRID, or its gradient, moves with the mean path's coefficients."""
        path, travel = self._automatic.path, self._automatic.scaled.travel
        direct = 1 / (path.compliance * (travel * path.compliance) ** order)
        through_drag = direct * self.force_balance.friction * self.force_balance.speed / travel
        response = direct[:, None] * grid_basis(path.segments, order)
        return response + through_drag[:, None] * grid_basis(path.segments, order + 1)

    @cached_property
    @one_blas_thread()
    def _force_errors(self) -> Floats:
        variance = pointwise_variance(self._response(0), self._automatic.path.spline.covariance)
        scaled = self._automatic.scaled
        # An error in the contact moves the whole curve sideways.
        sideways = self._slopes * (
            scaled.trace.baseline.contact_error if scaled.trace.baseline else 0
        )
        return np.sqrt(variance * scaled.force_unit**2 + self.shared_error**2 + sideways**2)

    @cached_property
    @one_blas_thread()
    def _gradient_errors(self) -> Floats:
        automatic = self._automatic
        scaled, covariance = automatic.scaled, automatic.path.spline.covariance
        gradient = pointwise_variance(self._response(1), covariance)
        if self._automatic_diffusion.resolved:
            drag = self.force_balance.friction * self.force_balance.speed
            rows = drag[:, None] * automatic.spline.rows
            slopes = np.gradient(rows, automatic.path.extension, axis=0)
            gradient = gradient + pointwise_variance(slopes, automatic.spline.covariance)
        return np.sqrt(gradient) * scaled.trace.spring_constant

    @cached_property
    def dynamics_tables(self) -> tuple[Floats, Floats]:
        """The force (pN, on the measured zero) and σ² (nm²/s) that a simulation should use.

        Where σ² is unresolved it is at its bound. The force is the one that reproduces the
        measured mean with that σ², which is the reported force wherever both use one friction.
        """
        curve, balance, scaled = self.diffusion, self.force_balance, self._automatic.scaled
        value = np.exp(curve.log_value)
        if not curve.resolved:
            value = np.maximum(curve.limits(0.95)[0], 1 / balance.most_friction)
        force = balance.without_drag - balance.speed / value - balance.ito
        return force * scaled.force_unit, value * scaled.diffusion_unit


@kernel
def _hermite(
    points: Floats, after: Ints, x: Floats, y: Floats, slopes: Floats, end_slopes: Floats
) -> Floats:
    """Values and derivatives of the cubics through y and its slopes, straight beyond the ends."""
    result = np.empty((2, points.size))
    for index in range(points.size):
        point = points[index]
        if point < x[0] or point > x[-1]:
            end = 0 if point < x[0] else -1
            result[0, index] = y[end] + (point - x[end]) * end_slopes[end]
            result[1, index] = end_slopes[end]
            continue
        cell = min(max(after[index] - 1, 0), x.size - 2)
        width = x[cell + 1] - x[cell]
        part, secant = (point - x[cell]) / width, (y[cell + 1] - y[cell]) / width
        second = 3 * secant - 2 * slopes[cell] - slopes[cell + 1]
        third = slopes[cell] + slopes[cell + 1] - 2 * secant
        result[0, index] = y[cell] + width * part * (slopes[cell] + part * (second + part * third))
        result[1, index] = slopes[cell] + part * (2 * second + 3 * part * third)
    return result
