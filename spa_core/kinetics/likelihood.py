"""The likelihood of force histories, Σ ln(n·k(F)) − ∫ n·k(F(t)) dt, and its maximum.

Loads are sorted into narrow cells, so a curve is a row of times and the integral is a product.
A molecule that lets go may still hold folded domains. So the likelihood of a polyprotein's curve
is summed over the number that it began with, and the shares of those numbers are fitted too.

The rate is so steep that one detachment taken for an unfolding could halve the distance. So any
curve may, with a small chance, be a stray whose ruptures fall at any force.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, floats
from .law import LEAST_BEND, Law
from .sample import Sample

_CELLS = 400
# The cells reach this far beyond the largest rupture force, where any domain gives way at once.
_REACH = 1.5
_STEP = 1e-6
STRAY_CHANCE = 0.01
# Errors of force are allowed for to first order, which holds up to this share of kT/x‡.
_LARGEST_ERROR = 0.5
# The exponent F·x/kT rises by at least and at most this much over one sd of the rupture forces.
_SLOPES = (1e-3, 200.0)


class RateFit(NamedTuple):
    law: Law
    scales: Floats
    """For each cantilever, the factor that brings its forces into line with the others'."""
    hidden: Floats
    """For each curve, the expected number of domains that were still folded at its end."""
    surplus: Floats
    """For each curve, its ruptures less the number that the fit expects."""
    stray: Floats
    """For each curve, the chance that it is a stray."""
    parameters: Floats


class CurveRows(NamedTuple):
    """Sparse matrices with a row for each curve, and a column for each cantilever and cell."""

    ruptures: Any
    known_time: Any
    """Counted once for each domain that was later seen to unfold."""
    time: Any
    orders: Floats
    """For each curve and starting number N: Σ ln n over its ruptures; −∞ if N is too small."""
    unseen: Floats
    """N − seen."""
    as_stray: Floats
    """The log likelihood of each curve if it is a stray."""

    def take(self, curves: Ints) -> "CurveRows":
        return CurveRows(*(part[curves] for part in self))


@dataclass(frozen=True, kw_only=True, eq=False)
class Likelihood:
    rows: CurveRows
    loads: Floats
    """The middle of each cell, as F/kT."""
    centre: float
    spread: float
    largest: float
    cantilevers: int
    shape: float | None
    """Dudko's ν, or None for Bell's model."""
    calibration_error: float
    stray_chance: float

    @classmethod
    def of(
        cls,
        sample: Sample,
        *,
        shape: float | None,
        domains: int | None,
        calibration_error: float,
        stray_chance: float,
        earlier: Law | None = None,
    ) -> "Likelihood":
        """With an `earlier` fit, the errors of the forces are allowed for."""
        loads = floats([r.forces[-1] / sample.thermal_energies[r.curve] for r in sample.ruptures])
        edges = np.linspace(0, _REACH * loads.max(), _CELLS + 1)
        cantilevers = int(sample.cantilevers.max()) + 1 if calibration_error else 1
        low, centre, high, largest = map(float, np.percentile(loads, [16, 50, 84, 98]))
        return cls(
            rows=_rows(sample, edges, cantilevers, domains, earlier),
            loads=(edges[1:] + edges[:-1]) / 2,
            centre=centre,
            spread=max((high - low) / 2, float(edges[1])),
            largest=largest + float(edges[1]),
            stray_chance=stray_chance,
            cantilevers=cantilevers,
            shape=shape,
            calibration_error=calibration_error,
        )

    def maximise(
        self,
        rows: CurveRows,
        weights: Floats,
        *,
        start: Floats | None = None,
        calibrations: Floats | float = 0.0,
    ) -> RateFit:
        """`calibrations` are what is believed of the logarithm of each cantilever's scale."""
        from scipy.optimize import minimize

        cost = _Cost(self, rows, weights, calibrations)
        options = rows.orders.shape[1]
        if start is None:
            exposure = rows.known_time @ np.exp(np.tile(self._standard, self.cantilevers))
            usual = (cost.counts > 0) & (exposure > 0)
            level = math.log(np.median(cost.counts[usual] / exposure[usual]))
            parts = ([level, 0.0, 0.1], np.zeros(self.cantilevers), np.full(options, 1 / options))
            start = np.concatenate(parts)
        bends = (LEAST_BEND, self.centre / self.largest) if self.shape else (0.0, 0.0)
        free = 30.0 * (self.cantilevers > 1)
        bounds = [(-200.0, 200.0), (math.log(_SLOPES[0]), math.log(_SLOPES[1])), bends]
        bounds += [(-free, free)] * self.cantilevers + [(1e-9, 2.0)] * options
        found = minimize(
            cost,
            np.clip(start, *np.transpose(bounds)),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"ftol": 1e-12, "gtol": 1e-5, "maxcor": 20, "maxiter": 500},
        )
        return cost.solution(found.x)

    def resolves(self, law: Law) -> bool:
        """Whether the rate rises with force at all, and gently enough for these cells."""
        cell = self.loads[1] - self.loads[0]
        return bool(law.slope * self.spread > 10 * _SLOPES[0] and law.slope * cell < 0.5)

    @property
    def _standard(self) -> Floats:
        return np.minimum((self.loads - self.centre) / self.spread, 50.0)

    def law(self, level: float, log_slope: float, bend: float) -> Law:
        slope = math.exp(log_slope) / self.spread
        return Law(float(level), slope, float(bend), self.centre, self.shape or 1.0)


class _Cost:
    """Minus the log likelihood for each rupture, and its gradient.

    The parameters are the law's three, one for each cantilever, and the starting numbers' shares.
    """

    def __init__(
        self, model: Likelihood, rows: CurveRows, weights: Floats, calibrations: Floats | float
    ) -> None:
        self.model, self.rows, self.weights, self.calibrations = model, rows, weights, calibrations
        self.counts = rows.ruptures.sum(axis=1)
        self.by_cell = rows.ruptures.T, rows.known_time.T, rows.time.T
        # In this unit, a cantilever's parameter moves the rates about as much as the others do.
        self.unit = model.spread / model.centre
        self.count = max(float(weights @ self.counts), 1.0)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        model, weights = self.model, self.weights
        law, logs, shares = self._parts(parameters)
        loads = np.exp(logs)[:, None] * model.loads
        log_rate = law.log_rate(loads).ravel()
        rate = np.exp(np.minimum(log_rate, 300.0))
        evidence, chances, sound = self._curves(log_rate, rate, shares)
        hidden = (chances * self.rows.unseen).sum(axis=1)
        # With this term the best shares add up to one, and need no constraint.
        value = weights @ evidence - weights.sum() * shares.sum()
        counted, (ruptures, known_time, time) = weights * sound, self.by_cell
        surplus = ruptures @ counted - (known_time @ counted + time @ (counted * hidden)) * rate

        gradient = np.zeros(parameters.size)
        gradient[0] = surplus.sum()
        for index in (1, 2) if model.shape else (1,):
            moved = model.law(*(parameters[:3] + _STEP * (np.arange(3) == index)))
            gradient[index] = surplus @ (moved.log_rate(loads).ravel() - log_rate) / _STEP
        if model.cantilevers > 1:
            change = (law.log_rate(loads * (1 + _STEP)).ravel() - log_rate) / _STEP
            errors = (logs - self.calibrations) / model.calibration_error
            value -= errors @ errors / 2
            pull = (surplus * change).reshape(loads.shape).sum(axis=1)
            pull -= errors / model.calibration_error
            gradient[3 : 3 + logs.size] = self.unit * (pull - pull.mean())
        strays = (weights - counted).sum() / shares.sum()
        gradient[3 + logs.size :] = counted @ chances / shares + strays - weights.sum()
        return -float(value) / self.count, -gradient / self.count

    def solution(self, parameters: Floats) -> RateFit:
        law, logs, shares = self._parts(parameters)
        log_rate = law.log_rate(np.exp(logs)[:, None] * self.model.loads).ravel()
        rate, rows = np.exp(np.minimum(log_rate, 300.0)), self.rows
        _, chances, sound = self._curves(log_rate, rate, shares)
        hidden = (chances * rows.unseen).sum(axis=1)
        expected = rows.known_time @ rate + hidden * (rows.time @ rate)
        surplus = sound * (self.counts - expected)
        return RateFit(law, np.exp(logs), hidden, surplus, 1 - sound, parameters)

    def _parts(self, parameters: Floats) -> tuple[Law, Floats, Floats]:
        logs, shares = np.split(parameters[3:], [self.model.cantilevers])
        # An error that all cantilevers share cannot be seen in the data.
        return self.model.law(*parameters[:3]), self.unit * (logs - logs.mean()), shares

    def _curves(
        self, log_rate: Floats, rate: Floats, shares: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Each one's log likelihood, chance of each starting number, and chance of no stray."""
        rows = self.rows
        terms = rows.orders + np.log(shares) - rows.unseen * (rows.time @ rate)[:, None]
        largest = terms.max(axis=1)
        chances = np.exp(terms - largest[:, None])
        total = chances.sum(axis=1)
        own = largest + np.log(total) + rows.ruptures @ log_rate - rows.known_time @ rate
        evidence = own
        if chance := self.model.stray_chance:
            evidence = np.logaddexp(own, rows.as_stray + math.log(chance * shares.mean()))
        return evidence, chances / total[:, None], np.exp(own - evidence)


def _rows(
    sample: Sample, edges: Floats, cantilevers: int, domains: int | None, earlier: Law | None
) -> CurveRows:
    from scipy.sparse import csr_array

    curves = sample.speeds.size
    first_cell = _CELLS * np.minimum(sample.cantilevers, cantilevers - 1)

    def matrix(owners: list[int], cells: list[Ints], values: list[Floats]) -> Any:
        row = np.repeat(owners, [part.size for part in cells])
        places = (row, np.concatenate(cells) + first_cell[row])
        return csr_array((np.concatenate(values), places), shape=(curves, cantilevers * _CELLS))

    slopes = np.gradient(earlier.log_rate(edges), edges) if earlier else np.zeros(edges.size)
    largest_error = _LARGEST_ERROR / earlier.slope if earlier else 0.0
    cells, times, last_cells = [], [], []
    for ramp in sample.ramps:
        forces = edges * sample.thermal_energies[ramp.curve]
        # An error s makes the rate seem exp(s²·x‡²/2kT²) times as high. This is the reverse of
        # that factor, to first order in x‡ (the corrected score of Nakamura, 1990).
        error = min(ramp.error / sample.thermal_energies[ramp.curve], largest_error)
        shift = slopes * error**2 * sample.thermal_energies[ramp.curve]
        time = ramp.time_within(forces + shift) * np.exp((slopes[1:] * error) ** 2 / 2)
        cells.append(np.flatnonzero(time))
        times.append(time[cells[-1]])
        if ramp.breaks:
            last_cells.append(np.searchsorted(forces, ramp.forces[-1:]) - 1)
    owners = [ramp.curve for ramp in sample.ramps]
    broken = [ramp.curve for ramp in sample.ruptures]
    ruptures = matrix(broken, last_cells, [np.ones(len(broken))])
    known = matrix(owners, cells, [r.folded * t for r, t in zip(sample.ramps, times, strict=True)])
    # A stray's ruptures are spread evenly up to twice the usual force.
    reach = 2 * np.median([ramp.forces[-1] for ramp in sample.ruptures])
    rates = [max(r.loading_rate, np.ptp(r.forces) / np.ptp(r.times)) for r in sample.ruptures]
    as_stray = floats(np.bincount(broken, np.log(np.maximum(rates, 1e-300) / reach), curves))
    if sample.seen is None:
        none = np.zeros((curves, 1))
        return CurveRows(ruptures, known, csr_array(known.shape), none, none, as_stray)
    numbers = np.arange(sample.seen.min(), (domains or sample.seen.max()) + 1)
    unseen = floats(numbers - sample.seen[:, None])
    orders = np.where(unseen < 0, -np.inf, 0.0)
    for ramp in sample.ruptures:
        orders[ramp.curve] += np.log(ramp.folded + np.maximum(unseen[ramp.curve], 0))
    return CurveRows(
        ruptures, known, matrix(owners, cells, times), orders, np.maximum(unseen, 0), as_stray
    )
