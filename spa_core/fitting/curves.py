"""Force, gradient and σ² against extension, with their errors, in pN, nm and s."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from .balance import force_balance
from .dynamics import SEGMENTS
from .resolution import diffusion_curve
from .solution import Solution
from .spline import GRID, basis, grid_basis, pointwise_variance


class Curves:
    """Tables on GRID. The force comes from the default fit, and σ² from the chosen scheme."""

    def __init__(self, default: Solution, chosen: Solution) -> None:
        pull = default.pull
        self._default, self._chosen = default, chosen
        self.extension = pull.stage_low + pull.width * default.path.extension
        self.stage = pull.stage_low + pull.width * pull.travel * GRID
        self._default_diffusion = diffusion_curve(default)
        self.diffusion = self._default_diffusion if chosen is default else diffusion_curve(chosen)
        self.balance = force_balance(default, self._default_diffusion)
        self.force_table = self.balance.internal * pull.force_unit
        self.shared_error = self.balance.shared_error * pull.force_unit

    @cached_property
    def _force_spline(self) -> Any:
        from scipy.interpolate import CubicSpline

        return CubicSpline(self.extension, self.force_table)

    @cached_property
    def _end_slopes(self) -> Floats:
        """The curve's own, unless noise has made an end far steeper than the stretch before it."""
        ends = self.extension[[0, -1]]
        nearby = ends + np.ptp(ends) * np.array([0.2, -0.2])
        secant = (self._force_spline(ends) - self._force_spline(nearby)) / (ends - nearby)
        limit = 3 * np.abs(secant) + self._default.pull.trace.spring_constant
        return np.minimum(self._force_spline(ends, 1), limit)

    def _inside(self, x: ArrayLike) -> tuple[Floats, Floats]:
        """The nearest extension that the data cover, and the signed distance beyond it."""
        x = np.asarray(x, dtype=float)
        inside = np.clip(x, self.extension[0], self.extension[-1])
        return inside, x - inside

    def force(self, x: ArrayLike) -> Floats:
        inside, beyond = self._inside(x)
        return self._force_spline(inside) + beyond * np.where(beyond < 0, *self._end_slopes)

    def gradient(self, x: ArrayLike) -> Floats:
        inside, beyond = self._inside(x)
        outside = np.where(beyond < 0, *self._end_slopes)
        return np.where(np.abs(beyond) > 0, outside, self._force_spline(inside, 1))[()]

    def at(self, table: Floats, x: ArrayLike) -> Floats:
        return np.interp(np.asarray(x, dtype=float), self.extension, table)

    def force_error(self, x: ArrayLike) -> Floats:
        force, gradient = self._error_tables
        return self.at(force, x) + np.abs(self._inside(x)[1]) * self.at(gradient, x)

    def gradient_error(self, x: ArrayLike) -> Floats:
        beyond = np.abs(self._inside(x)[1]) / np.ptp(self.extension)
        return self.at(self._error_tables[1], x) * (1 + 10 * beyond)

    @cached_property
    def force_response(self) -> Floats:
        """How the force on GRID, in pN, moves with each coefficient of the mean path."""
        return self._response(0) * self._default.pull.force_unit

    def _response(self, derivative: int) -> Floats:
        path, travel = self._default.path, self._default.pull.travel
        lag = (self.balance.friction * self.balance.speed / path.compliance)[:, None]
        compliance = path.compliance[:, None]
        direct = grid_basis(path.segments, derivative) / compliance
        through_drag = lag * grid_basis(path.segments, derivative + 1) / travel
        return (direct + through_drag) / (travel * compliance) ** derivative

    @cached_property
    def _error_tables(self) -> tuple[Floats, Floats]:
        default = self._default
        pull, covariance = default.pull, default.path.spline.covariance
        force = pointwise_variance(self.force_response, covariance) + self.shared_error**2
        gradient = pointwise_variance(self._response(1), covariance)
        if self._default_diffusion.resolved.any():
            drag = self.balance.friction * self.balance.speed
            rows = drag[:, None] * basis(default.dynamics.abscissa, SEGMENTS)
            slopes = np.gradient(rows, default.path.extension, axis=0)
            gradient = gradient + pointwise_variance(slopes, default.estimate.covariance)
        return np.sqrt(force), np.sqrt(gradient) * pull.trace.spring_constant

    @cached_property
    def dynamics_tables(self) -> tuple[Floats, Floats]:
        """The force (pN, on the measured zero) and σ² (nm²/s) that a simulation should use.

        Where σ² is unresolved it is at its bound. The force is the one that reproduces the
        measured mean with that σ², which is the reported force wherever both use one friction.
        """
        curve, balance, pull = self.diffusion, self.balance, self._default.pull
        value = np.exp(curve.log_value)
        if not curve.resolved.any():
            value = np.maximum(curve.limits(0.95)[0], 1 / balance.most_friction)
        force = balance.without_drag - balance.speed / value - balance.ito
        return force * pull.force_unit, value * pull.diffusion_unit
