"""Measured spectra made ready for fitting, and the fit of one candidate model to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import log

import numpy as np
import scipy

from ..arrays import Floats, Ints
from ..thresholds import (
    PARAMETER_COST,
    SLOWEST_CORNER,
    SPECTRUM_TOLERANCE,
    USUAL_FLICKER_SHARE,
    USUAL_NOISE_SHARE,
    USUAL_SMOOTHED_NOISE,
    USUAL_STEP_NOISE,
)
from .bands import Bands
from .candidates import (
    AMPLITUDE,
    CUTOFF,
    FILTER,
    FREE,
    LEVEL,
    LINE,
    MASS,
    MEMORY,
    NOISE,
    PROMPT,
    SHAPE,
    SIZE,
    UNSTEADY,
    Candidate,
)
from .spectrum import (
    COUNT,
    DESIGN,
    DWELL,
    FREQUENCY,
    NO_SLOPES,
    POWER,
    SINE,
    SPAN,
    STEP,
    STIFFNESS,
    new_table,
    spectrum,
    structure,
)
from .whittle import EXPECTED, HIGHEST, LOWEST, PRECISION, covariance_from, minimise

# The κΔt past which σ² cannot be told from infinite: without a filter, and behind one.
_FASTEST_PLAIN, _FASTEST_FILTERED = 12.0, 3000.0
# The plateau is read from this many of the slowest cosines.
PLATEAU_COSINES = 24
_SHAPE_PRIOR_SD = 0.5
_LOG_PRIOR_SD = 2.5


def _known_always() -> Floats:
    known = np.zeros((4, SIZE))
    known[HIGHEST] = np.inf
    known[HIGHEST, PROMPT] = 1.0
    known[LOWEST, SHAPE:MASS], known[PRECISION, SHAPE:MASS] = -np.inf, _SHAPE_PRIOR_SD**-2
    known.T[[AMPLITUDE, *range(UNSTEADY, LINE)]] = -5.0, 5.0, 0.0, _LOG_PRIOR_SD**-2
    known.T[MEMORY:UNSTEADY:2] = -5.0, 8.0, 0.0, _LOG_PRIOR_SD**-2
    known[LOWEST, MEMORY + 1 : UNSTEADY : 2], known[HIGHEST, CUTOFF] = log(0.05), log(2.0)
    return np.array([known, known])


_KNOWN_ALWAYS = _known_always()


@cache
def _free(levels: tuple[int, ...], candidate: Candidate, held: tuple[int, ...]) -> Ints:
    every = (*levels, *candidate.parameters.tolist())
    return np.array([index for index in every if index not in held], np.int64)


@cache
def _contrasts(parts: int) -> Floats:
    return np.cos(np.pi * np.outer(range(1, parts), np.arange(0.5, parts)) / parts)


def band_table(bands: Bands, step: float, dwell: float, stiffness: Floats | None = None) -> Floats:
    """Of a pull that has this stiffness in each window, or without one of the free probe."""
    windows = len(bands.power)
    along = np.ones(windows) if stiffness is None else stiffness
    table = new_table(bands.frequency, step, dwell, along[:, None])
    by_window = table.reshape(len(table), windows, -1)
    by_window[SPAN], by_window[POWER], by_window[COUNT] = bands.span, bands.power, bands.count
    if stiffness is None:
        table[DESIGN + FREE], table[DESIGN + LEVEL] = 1.0, 0.0
    return table


@dataclass(frozen=True, eq=False)
class CandidateFit:
    """A candidate at its best parameters."""

    candidate: Candidate
    parameters: Floats
    deviance: float
    free: Ints = field(repr=False)
    information: Floats = field(repr=False)
    steadying: float = 0.0
    """The part of `deviance` from a prior that other detectors do not have."""

    @cached_property
    def cost(self) -> float:
        """Akaike's criterion: the lower, the better the evidence.

        Real friction always has memory, so only its prior is charged. A filter of free shape pays
        for the coefficients that it uses, and once more for being none of the usual ones.
        """
        count = self.free.size - 2 * self.candidate.terms.count("memory")
        if self.candidate.free_shape:
            count += 1 - int((self.parameters[FILTER:PROMPT] == 0).sum())
        return self.deviance - self.steadying + PARAMETER_COST * count

    def curvature(self, index: int) -> float:
        """The information on one free parameter, if all the others were known."""
        return float(self.information.diagonal()[self.free == index][0])

    @property
    def covariance(self) -> Floats:
        """Of all the parameters; zero for those that were held. It is too large to keep."""
        return covariance_from(self.information, self.free)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Spectra of the free probe, of a pull in up to four parts, or of both."""

    table: Floats
    place: Ints
    """The same for the same band in different parts of the pull."""
    levels: tuple[int, ...]
    """The parameters that give ln σ² in this table."""
    noiseless: bool = False
    usual_noise: float = USUAL_NOISE_SHARE

    @classmethod
    def of(cls, free: Sequence[Floats], pull: Floats | None = None, parts: int = 1) -> "Evidence":
        tables, levels = list(free), [FREE] * bool(free)
        place = np.arange(sum(table.shape[1] for table in free))
        if pull is not None:
            bands = pull.shape[1] // parts
            tables.append(pull := pull.copy())
            pull[DESIGN + SHAPE :][: parts - 1] = _contrasts(parts).repeat(bands, axis=1)
            levels += range(LEVEL, LEVEL + parts)
            place = np.concatenate([place, place.size + np.arange(parts * bands) % bands])
        table = np.concatenate(tables, axis=1)
        table[COUNT] = 1 / (1 / table[COUNT] + SPECTRUM_TOLERANCE**2 / 2)
        return cls(table, place, tuple(levels))

    @property
    def holds_probe(self) -> bool:
        return self.levels[0] == FREE

    @cached_property
    def variance(self) -> float:
        """The power in all its bands, summed over its spectra."""
        return float(self.table[POWER] @ self.table[SPAN])

    @cached_property
    def band_count(self) -> int:
        return len(set(self.place.tolist()))

    def below(self, reach: float) -> "Evidence":
        """The bands under this share of each recording's rate."""
        kept = self.table[FREQUENCY] * self.table[DWELL] <= reach * self.table[STEP]
        if kept.all():
            return self
        table = self.table[:, kept].copy(order="C")
        return replace(self, table=table, place=self.place[kept], usual_noise=USUAL_SMOOTHED_NOISE)

    @cached_property
    def slowest(self) -> float:
        """The lowest frequency, per tick."""
        return float((self.table[FREQUENCY] / self.table[STEP]).min())

    @cached_property
    def rate_units(self) -> dict[int, float]:
        """For each ln σ²: κΔt for a σ² of 1, at the highest rate among its spectra."""
        units = {}
        for level in (level for level in self.levels if level < SHAPE):
            own = self.table[DESIGN + level] > 0
            step, stiffness = self.table[STEP][own], self.table[STIFFNESS][own]
            units[level] = float(step.min() * stiffness.sum() / step.size) if step.size else 1e9
        return units

    @cached_property
    def plateau_level(self) -> float:
        """ln σ² if the slowest fluctuations are all thermal."""
        table = self.table
        order = np.argsort(table[FREQUENCY] / table[STEP], kind="stable")
        count = table[COUNT, order]
        slow = order[count.cumsum() - count < max(PLATEAU_COSINES, count.sum() / 200)]
        friction = table[POWER, slow] * table[STEP, slow] * table[STIFFNESS, slow] ** 2 / 2
        return float(-np.log(friction @ table[COUNT, slow] / table[COUNT, slow].sum()))

    @cached_property
    def fastest(self) -> float:
        """The highest frequency, per tick."""
        return float((self.table[FREQUENCY] / self.table[STEP]).max())

    @cached_property
    def _step_variance(self) -> float:
        """Half the mean squared change from one sample to the next."""
        weight = self.table[SPAN] * self.table[SINE]
        return float(self.table[POWER] @ weight / weight.sum())

    @cached_property
    def _known(self) -> Floats:
        """Behind a filter, and without one."""
        known = _KNOWN_ALWAYS.copy()
        corner = 2 * np.pi * SLOWEST_CORNER * self.slowest
        known[:, LOWEST, :SHAPE] = log(corner * self.place.size / self.table[STIFFNESS].sum())
        for level, unit in self.rate_units.items():
            known[:, HIGHEST, level] = log(_FASTEST_FILTERED / unit), log(_FASTEST_PLAIN / unit)
        known[:, HIGHEST, NOISE] = 0.0 if self.noiseless else np.inf
        known[:, HIGHEST, MASS] = SLOWEST_CORNER / corner**2
        known[:, LOWEST, CUTOFF] = log(self.slowest)
        # Motion that outlasts the windows is no friction: it passes for force.
        known[:, HIGHEST, MEMORY + 1 : UNSTEADY : 2] = -log(4 * np.pi * self.slowest)
        usual = USUAL_STEP_NOISE * self._step_variance
        known[1, EXPECTED:, NOISE] = usual * (not self.noiseless), usual**-2
        return known

    def known(self, candidate: Candidate, start: Floats) -> Floats:
        known, lines = (
            self._known[int(candidate.detector == "plain")],
            candidate.terms.count("line"),
        )
        known = known.copy() if lines else known
        for line in range(LINE, LINE + 3 * lines, 3):
            # A wider line could stand in for the probe's own resonance.
            centre = float(start[line])
            known[LOWEST, line], known[HIGHEST, line] = 0.8 * centre, 1.25 * centre
            known[LOWEST, line + 1], known[HIGHEST, line + 1] = (
                log(self.slowest / 50),
                log(centre / 6),
            )
        return known

    def fit(
        self,
        candidate: Candidate,
        starts: Floats,
        held: Sequence[int] = (),
        *,
        any_noise: bool = False,
    ) -> CandidateFit:
        """From the best row of `starts`. `held` parameters stay; `any_noise` lifts the prior."""
        free = _free(self.levels, candidate, tuple(held))
        starts = starts.reshape(-1, SIZE)
        known = self.known(candidate, starts[0])
        # Averaging has no cutoff to set, so noise behind it imitates far less than behind a filter.
        usual = {"plain": np.inf, "averaged": USUAL_SMOOTHED_NOISE}
        white = usual.get(candidate.detector, self.usual_noise)
        parameters, deviance, information = minimise(
            self.table,
            structure(candidate),
            starts,
            free,
            known,
            (
                self.levels[0],
                *((np.inf, np.inf) if any_noise else (white, USUAL_FLICKER_SHARE)),
            ),
        )
        steadying = float(
            known[PRECISION, NOISE] * (parameters[NOISE] - known[EXPECTED, NOISE]) ** 2
        )
        return CandidateFit(candidate, parameters, deviance, free, information, steadying)

    def expected(self, trial: CandidateFit) -> Floats:
        return spectrum(self.table, trial.candidate, trial.parameters, NO_SLOPES)[0]

    def misfit(self, trial: CandidateFit) -> tuple[float, float]:
        """The deviance per degree of freedom, and its p-value. A pull's parts count together."""
        count = np.bincount(self.place, self.table[COUNT])
        total = np.bincount(
            self.place, self.table[COUNT] * self.table[POWER] / self.expected(trial)
        )
        ratio, count = total[used := count > 0] / count[used], count[used]
        # Bartlett's correction, for bands of few cosines.
        deviance = float((count * (ratio - 1 - np.log(ratio)) / (1 + 1 / (3 * count))).sum())
        freedom = max(count.size - trial.candidate.parameters.size - 1, 1)
        return deviance / freedom, float(scipy.special.chdtrc(freedom, deviance))
