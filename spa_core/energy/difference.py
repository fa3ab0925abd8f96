"""The change in free energy over the whole range, by each estimator."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..display import Estimate, Statement, Tone, Units
from .convergence import Estimator, Evidence
from .ensemble import THERMAL_CELLS
from .estimators import cumulant_error, jarzynski, second_cumulant
from .exponential_bias import JarzynskiError

_DOUBTS = {
    "too few pulls": "there are too few pulls",
    "unsettled": "the pulls began at different places",
    "too fast": "the pulls are too far from equilibrium",
    "no overlap": "the two directions do not overlap",
    "against Crooks": "the work breaks Crooks's theorem",
    "one-way jumps": "the molecule jumps one way only",
    "unfinished": "the pulls end in different states",
    "not Gaussian": "the work is not Gaussian",
    "too noisy": "the work is measured too roughly",
    "imprecise": "its error is too large",
    "speeds disagree": "other pulls contradict it",
    "estimators disagree": "a better estimate contradicts it",
    "one mode": "these pulls were chosen by their work",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class FreeEnergy:
    """The change in free energy of molecule and spring over the common range, in pN·nm."""

    change: Estimate
    """The result to quote: a value if the profile has converged, and otherwise only bounds."""
    tone: Tone
    statement: Statement = field(repr=False)
    doubts: dict[str, str]
    """For each of `estimators`, why it does not hold; empty if it does."""
    jarzynski: Estimate
    cumulant: Estimate
    """The mean work less its variance over 2kT; exact for Gaussian work."""
    multimodal: bool
    """The work has several modes, so `cumulant` does not hold."""
    bennett: Estimate | None
    """None without reverse pulls."""
    overlap: bool
    """Whether forward and negated reverse work values interleave. Bennett's ratio needs that."""
    limits: tuple[float, float]
    """From the second law: the negated mean reverse work (−inf without any) and the mean work."""
    jarzynski_bias: float
    """How far above the truth `jarzynski` is expected to lie. Past 1 kT it is NaN, since it then
    comes from rare pulls of low work, of which the measured ones say nothing."""
    pulls_needed: float
    """The fewest that could bring that bias under 1 kT; infinite past 10¹²."""
    noise_bias: float
    """What noise adds to both one-way estimates at most, however many pulls there are."""
    work: Floats = field(repr=False)
    reverse_work: Floats = field(repr=False)

    @property
    def estimators(self) -> dict[str, Estimate]:
        """Each estimate by its name, without a value if it does not hold."""
        found = self.jarzynski, self.cumulant, self.bennett
        return {
            name: estimate if estimate and not doubt else Estimate()
            for (name, doubt), estimate in zip(self.doubts.items(), found, strict=True)
        }

    def summary(self, units: Units | None = None) -> str:
        """Whether ΔF is fixed, in a sentence or two."""
        return self.statement.text(units or Units())


def difference(
    evidence: Evidence, faults: dict[Estimator, str], change: Estimate, tone: Tone, said: Statement
) -> FreeEnergy:
    """`faults` has an entry for each estimator that the pulls allow."""
    batch, crooks, kT = evidence.batch, evidence.crooks, evidence.ensemble.thermal_energy
    own, sign = batch.final * kT, 1 if batch.forward else -1
    bias = evidence.straying.bias_and_sd(own.size)[0]
    variance = float(max(batch.final.var(), batch.summed_variance(THERMAL_CELLS).max()))
    sd = JarzynskiError(variance**0.5).bias_and_sd(own.size)[1]
    exponential, cumulant = (
        estimator(own, kT) if own.size > 1 else Estimate(float(own[0]))
        for estimator in (jarzynski, second_cumulant)
    )
    spread_error = cumulant_error(variance, own.size) * kT
    work, reverse = (own, np.empty(0))[::sign]
    if crooks:
        work, reverse = crooks.work, crooks.reverse_work
    names: dict[str, Estimator] = {
        "Jarzynski": "jarzynski",
        "second cumulant": "cumulant",
        "Bennett": "bidirectional",
    }
    return FreeEnergy(
        change=change,
        tone=tone,
        statement=said,
        doubts={
            name: _DOUBTS.get(faults[key], "") if key in faults else "needs reverse pulls"
            for name, key in names.items()
        },
        # The sample's own error stops growing at 1 kT, however wide the work is.
        jarzynski=Estimate(
            sign * exponential.value, error=float(np.maximum(exponential.error, sd * kT))
        ),
        cumulant=Estimate(
            sign * cumulant.value, error=float(np.maximum(cumulant.error, spread_error))
        ),
        multimodal=bool(evidence.modes),
        bennett=crooks.bennett if crooks else None,
        overlap=bool(crooks and crooks.overlap),
        limits=(
            float(-reverse.mean()) if reverse.size else -np.inf,
            float(work.mean()) if work.size else np.inf,
        ),
        jarzynski_bias=sign * bias * kT if evidence.near_equilibrium else np.nan,
        pulls_needed=evidence.straying.pulls_needed(),
        noise_bias=-sign * batch.noise_bias * kT,
        work=work,
        reverse_work=reverse,
    )
