"""The free-energy profile of many pulls."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import get_args

import numpy as np

from ..arrays import Floats
from ..blas import one_blas_thread
from ..display import Estimate, Statement, Tone, Units
from ..errors import InputError, require_each, require_number, require_whole
from ..trace import Trace
from .bands import estimate_band
from .common_range import BEGAN_ELSEWHERE
from .convergence import Estimator, Evidence, contradicted
from .courses import Resampler, zero_speed_course
from .crooks import Crooks
from .difference import FreeEnergy, difference
from .ensemble import Ensemble, gather
from .estimators import FEWEST_FOR_ERROR
from .friction import Friction, dissipated_work, friction_along
from .remedy import pulls_needed, speed_needed
from .trends import AtSpeed, ByPulls, by_pulls, by_speed
from .verdict import state_verdict

METHODS = ("auto", "cumulant", "jarzynski", "hummer-szabo", "bidirectional", "zero-speed")
MOST_PULLS = 5000
_RESAMPLES = (100, 10_000)
_WITH_SPRING = ("cumulant", "jarzynski")


@dataclass(frozen=True, kw_only=True, eq=False)
class EnergyProfile:
    """Free energy against position, in pN·nm and nm. It is zero where the forward pulls begin."""

    position: Floats = field(repr=False)
    """The molecule's extension, or the stage's λ if the profile `includes_spring`."""
    energy: Floats = field(repr=False)
    """The estimate. Unless it has `converged`, quote only `low` and `high`."""
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    """95% limits if it has converged. Otherwise they are bounds, and may be infinite."""
    error: Floats = field(repr=False)
    """The sd of the estimate over resampled pulls, which is blind to any bias."""
    method: str
    includes_spring: bool
    change: Estimate
    """Of molecule and spring over the whole range: a value if converged, and else only bounds."""
    fault: str
    """In a few words, why it has not converged; empty if it has."""
    _evidence: Evidence = field(repr=False)
    _estimator: Estimator = field(repr=False)
    _options: tuple[int, int] = field(repr=False)

    @property
    def converged(self) -> bool:
        return not self.fault

    @property
    def tone(self) -> Tone:
        whole = BEGAN_ELSEWHERE not in self.left_out.values()
        return "good" if self.converged and whole else "warning"

    @property
    def statement(self) -> Statement:
        return state_verdict(self._evidence, self._estimator, self.fault, self.change)

    def summary(self, units: Units | None = None) -> str:
        """Whether the profile has converged, and if not, what it would take."""
        return self.statement.text(units or Units())

    @property
    def thermal_energy(self) -> float:
        return self._evidence.ensemble.thermal_energy

    @property
    def members(self) -> tuple[int, ...]:
        """The pulls that the estimate rests on, as indices. Other speeds only check it."""
        evidence = self._evidence
        used = {"bidirectional": evidence.pair, "zero-speed": evidence.ensemble.batches}
        batches = used.get(self._estimator) or [evidence.batch]
        return tuple(sorted(index for batch in batches for index in batch.members))

    @property
    def left_out(self) -> Mapping[int, str]:
        """Why each of these pulls takes no part at all."""
        return self._evidence.ensemble.left_out

    @property
    def speed(self) -> float:
        """Of the pulls that everything but `speeds` describes, in nm/s."""
        return self._evidence.batch.speed

    @property
    def traces(self) -> tuple[Trace, ...]:
        """The pulls of that speed; the forward ones if there are both."""
        return self._evidence.batch.traces

    @property
    def forward(self) -> bool:
        """Whether those pulls begin where the profile is zero."""
        return self._evidence.batch.forward

    @property
    def removes_spring(self) -> bool:
        return not self.includes_spring and bool(np.isfinite(self.traces[0].spring_constant))

    @property
    def stage_range(self) -> tuple[float, float]:
        """λ where the profile is zero, and at its other end."""
        stage = self._evidence.ensemble.stage
        return float(stage[0]), float(stage[-1])

    @property
    def stage(self) -> Floats:
        """The values of λ for `mean_work` and `dissipated_work`."""
        return self._rising(self._evidence.ensemble.stage)

    @property
    def work(self) -> Floats:
        """The work of each of `traces` over the whole range."""
        return self._evidence.batch.final * self.thermal_energy

    @property
    def mean_work(self) -> Floats:
        return self._rising(self._evidence.batch.path.mean(axis=0)) * self.thermal_energy

    @property
    def dissipated_work(self) -> Floats:
        """Half the gap between the two directions, or for one the work's variance over 2kT."""
        return self._rising(dissipated_work(self._evidence)[0]) * self.thermal_energy

    @property
    def noise_bias(self) -> float:
        """The most that noise, or rows saved too rarely, add to an estimate from one direction."""
        return -self._evidence.batch.noise_bias * self.thermal_energy

    @property
    def gaussian_p(self) -> float:
        """Small if the work is not Gaussian; NaN if there are too few pulls to tell."""
        return self._evidence.gaussian_p

    @property
    def crooks(self) -> Crooks | None:
        """None without reverse pulls of the same speed."""
        found = self._evidence.crooks
        return found and replace(found, change=self.change)

    @property
    def pulls_needed(self) -> float:
        """The fewest that could do at this speed, in each direction; infinite past 10¹²."""
        return pulls_needed(self._evidence, self._estimator)

    @property
    def speed_needed(self) -> float:
        """The highest at which this many pulls could do, in nm/s."""
        return speed_needed(self._evidence, self._estimator)

    @property
    def speeds(self) -> list[AtSpeed]:
        return by_speed(self._evidence.ensemble)

    @property
    def zero_speed(self) -> Estimate:
        """The mean work, extrapolated in a straight line. It is unknown without two speeds."""
        if not (course := self._evidence.zero_speed):
            return Estimate()
        ends = course.value[-1], *self._evidence.limits(course)[:, -1]
        return Estimate(*(float(end * self.thermal_energy) for end in ends))

    @cached_property
    def difference(self) -> FreeEnergy:
        """The change by each estimator, and why any of them does not hold."""
        evidence = self._evidence
        allowed = [name for name in get_args(Estimator) if evidence.course(name)]
        # What keeps the best estimate from converging holds against the others too.
        open_change = self._estimator == evidence.best and self.change.kind != "value"
        shared = self.fault if open_change else ""
        faults = {name: evidence.fault(name) or shared for name in allowed}
        return difference(evidence, faults, self.change, self.tone, self.statement)

    @cached_property
    def by_pulls(self) -> ByPulls:
        return by_pulls(self._evidence, self._options[1])

    @cached_property
    def modes(self) -> list["EnergyProfile"]:
        """If the work has several modes, the profile of each, the lowest first."""
        traces = self._evidence.batch.traces
        method = "cumulant" if self.includes_spring else "auto"
        end = float(self._evidence.ensemble.stage[-1]) if self._evidence.batch.forward else None
        return [
            _profile(gather([traces[i] for i in rows], end), method, self._options, "one mode")
            for rows in self._evidence.modes
        ]

    @one_blas_thread()
    def friction(self, smoothing: float | None = None) -> Friction:
        """`smoothing` is the sd of a Gaussian in nm: by default a twentieth of the range."""
        if smoothing is not None and require_number(smoothing, "The smoothing") < 0:
            raise InputError(f"The smoothing cannot be {smoothing}. Give a length in nm, or 0.")
        if len(self._evidence.batch) < FEWEST_FOR_ERROR:
            raise InputError(f"A friction profile takes at least {FEWEST_FOR_ERROR} like pulls.")
        return friction_along(self._evidence, smoothing)

    def _rising(self, values: Floats) -> Floats:
        stage = self._evidence.ensemble.stage
        return values if stage[-1] > stage[0] else values[::-1]


def pmf(
    traces: Iterable[Trace],
    method: str = "auto",
    *,
    end: float | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> EnergyProfile:
    """The free-energy profile from repeats of one pull, in one direction or both, at any speeds.

    Each pull must have begun in equilibrium. `method` is one of METHODS, and `end` stops the
    profile at that λ. The bands come from drawing the pulls anew `resamples` times.
    """
    traces = require_each(traces, Trace, "pmf")
    if not 1 <= len(traces) <= MOST_PULLS:
        raise InputError(f"A profile takes 1 to {MOST_PULLS:,} pulls, not {len(traces):,}.")
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"There is no method {method!r:.40}. Use one of {', '.join(METHODS)}.")
    resamples = require_whole(resamples, "The number of resamples", *_RESAMPLES)
    seed = require_whole(seed, "The seed", 0)
    end = None if end is None else require_number(end, "The end")
    return _profile(gather(traces, end), method, (resamples, seed))


@one_blas_thread()
def _profile(
    ensemble: Ensemble, method: str, options: tuple[int, int], fault: str = ""
) -> EnergyProfile:
    resampler = Resampler(ensemble, *options)
    ample = [batch for batch in ensemble.batches if len(batch) >= FEWEST_FOR_ERROR]
    zero_speed = zero_speed_course(ample, resampler)
    batches = ample or [max(ensemble.batches, key=len)]
    everyone = [Evidence(ensemble, batch, resampler, zero_speed) for batch in batches]
    # Where a speed has both directions, the forward pulls speak for it.
    everyone = [each for each in everyone if each.batch.forward or not each.two_way]
    evidence, estimator = _choose(everyone, method)
    course = evidence.course(estimator)
    assert course
    fault = fault or evidence.fault(estimator)
    if not fault and contradicted(evidence, course, everyone):
        fault = "speeds disagree"
    has_spring = bool(np.isfinite(ensemble.spring_constant))
    alone = has_spring and method not in _WITH_SPRING
    return EnergyProfile(
        **estimate_band(evidence, estimator, alone=alone, fault=fault)._asdict(),
        method="hummer-szabo" if alone and estimator == "jarzynski" else estimator,
        includes_spring=has_spring and not alone,
        _evidence=evidence,
        _estimator=estimator,
        _options=options,
    )


def _choose(everyone: list[Evidence], method: str) -> tuple[Evidence, Estimator]:
    """The most precise of the estimates that have converged, or else that of the slowest pulls."""
    named: dict[str, Estimator] = {
        "cumulant": "cumulant",
        "jarzynski": "jarzynski",
        "hummer-szabo": "jarzynski",
        "bidirectional": "bidirectional",
        "zero-speed": "zero-speed",
    }
    offers = [(evidence, named.get(method) or evidence.best) for evidence in everyone]
    courses = {offer: course for offer in offers if (course := offer[0].course(offer[1]))}
    if not courses:
        needs = "forward and reverse pulls of one speed"
        if method == "zero-speed":
            needs = f"at least {FEWEST_FOR_ERROR} pulls at each of two speeds"
        raise InputError(f"The {method} method takes {needs}. Add those, or choose another.")
    converged = [offer for offer in courses if not offer[0].fault(offer[1])]
    return min(converged, key=lambda o: courses[o].error.max(), default=next(iter(courses)))
