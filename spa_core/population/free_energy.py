"""Free-energy differences from measured work, and how far to trust them."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from ..arrays import Floats
from ..blas import one_blas_thread
from ..display import Estimate, Quantity, Statement, Tone, Units
from ..energy.estimators import (
    FEWEST_FOR_ERROR,
    bennett,
    exponential_mean,
    jarzynski,
    second_cumulant,
)
from ..mixture import Mixture

MOST_PULLS_NEEDED = 1e12
# The bias, in kT, that `pulls_needed` aims below.
_TOLERATED_BIAS = 1.0
# By Markov's inequality, Jarzynski's estimate lies this many kT below the truth at most once in
# 40 times, whatever the work's density is.
_MARKOV_MARGIN = float(np.log(40))
_WORK_POINTS = 700
_TAIL_WIDTHS = 9.0
_DOUBTS = {
    "": "",
    "too few pulls": f"it takes at least {FEWEST_FOR_ERROR} pulls",
    "too fast": "the pulls are too far from equilibrium",
    "too noisy": "the instrument's noise is too large",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class FreeEnergy:
    """The change in free energy of molecule and spring over the common range, in pN·nm."""

    change: Estimate
    """The result to quote: a value if an estimator holds, and otherwise only bounds."""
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
    """The fewest that could bring that bias under 1 kT; infinite past MOST_PULLS_NEEDED."""
    noise_bias: float
    """What instrument noise adds to both one-way estimates, however many pulls there are."""
    notes: tuple[str, ...]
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


def _cumulant_error(variance: float, count: int) -> float:
    return float(np.sqrt(variance / count + variance**2 / (2 * (count - 1))))


def _no_surer_than(estimate: Estimate, error: float) -> Estimate:
    return Estimate(value=estimate.value, error=float(np.maximum(estimate.error, error)))


class JarzynskiError:
    """How Jarzynski's estimate from N pulls strays when their work has a given density, in kT.

    With X = e^(−W) and an independent exponential E, U = ln(E/ΣX) exceeds u with probability
    ⟨exp(−X e^u)⟩^N. One quadrature so gives the mean and variance of ln ΣX for any N.
    """

    @one_blas_thread()
    def __init__(self, density: Mixture, thermal_energy: float) -> None:
        means, variances = density.means / thermal_energy, density.variances / thermal_energy**2
        self._truth = -scipy.special.logsumexp(variances / 2 - means, b=density.weights)
        grid = density.grid(_TAIL_WIDTHS, _WORK_POINTS)
        mass, work = density.density(grid), grid / thermal_energy
        self._u = np.linspace(work[0] - np.log(MOST_PULLS_NEEDED) - 25, work[-1] + 5, 2 * grid.size)
        hit = -np.expm1(-np.exp(np.minimum(self._u[:, None] - work, 30.0))) @ (mass / mass.sum())
        self._log_survival = np.log1p(-np.minimum(hit, 1 - 1e-16))

    def bias_and_sd(self, pulls: float) -> tuple[float, float]:
        survival, above = np.exp(pulls * self._log_survival), self._u - self._u[0]
        mean = np.trapezoid(survival, above)
        # The last term is the trapezoid rule's own error at the lower end.
        square = 2 * np.trapezoid(above * survival, above) + above[1] ** 2 / 6
        bias = self._u[0] + mean + np.euler_gamma + np.log(pulls) - self._truth
        return max(float(bias), 0.0), float(np.sqrt(max(square - mean**2 - np.pi**2 / 6, 0.0)))

    def pulls_needed(self) -> float:
        for pulls in np.unique(np.geomspace(1, MOST_PULLS_NEEDED, 280).round()):
            if self.bias_and_sd(pulls)[0] < _TOLERATED_BIAS:
                return float(pulls)
        return np.inf


def free_energy(
    work: Floats,
    reverse_work: Floats,
    density: Mixture,
    instrument_variance: float,
    thermal_energy: float,
    *,
    settled: bool,
) -> FreeEnergy:
    """`density` is that of `work`, as the models see it.

    The pulls are `settled` if all of them began at an end of the range.
    """
    kT, straying = thermal_energy, JarzynskiError(density, thermal_energy)
    bias, sd = straying.bias_and_sd(work.size)
    # The sample's own error stops growing at 1 kT, however wide the work is.
    one_way = _no_surer_than(jarzynski(work, kT), sd * kT)
    # A few values may lie close together by luck; the models know how wide the work is.
    modelled_error = _cumulant_error((density.sd / kT) ** 2, work.size)
    cumulant = _no_surer_than(second_cumulant(work, kT), modelled_error * kT)
    two_way = bennett(work, reverse_work, kT) if reverse_work.size else None
    overlap = bool(two_way and work.min() < -reverse_work.min())
    multimodal, noise_bias = len(density.modes()) > 1, -instrument_variance / (2 * kT)

    faults = {
        "too few pulls": work.size < FEWEST_FOR_ERROR,
        "too fast": bias >= _TOLERATED_BIAS,
        "too noisy": noise_bias <= -kT,
    }
    fault = next((name for name, applies in faults.items() if applies), "")
    both_ways = "needs reverse pulls" if not two_way else "the two directions do not overlap"
    if two_way and overlap:
        both_ways = _DOUBTS["too few pulls"] * bool(np.isnan(two_way.error))
    doubts = {
        "Jarzynski": _DOUBTS[fault],
        "second cumulant": "the work has several modes" if multimodal else _DOUBTS[fault],
        "Bennett": both_ways,
    }
    if two_way and not both_ways:
        kind, change = "Bennett", two_way
    elif not fault:
        kind, change = "Jarzynski", one_way
    else:
        margin = _MARKOV_MARGIN * kT - noise_bias
        low = -float(exponential_mean(reverse_work / kT)) * kT - margin if two_way else -np.inf
        kind, change = fault, Estimate(low=low, high=one_way.value + margin)
    statement = Statement(
        kind, {"change": Quantity(change, "pN·nm"), "fewest": str(FEWEST_FOR_ERROR)}
    )

    notes = ["Every estimate assumes that each pull began in equilibrium."]
    if noise_bias < -0.1 * kT:
        notes.append(
            f"Instrument noise lowers both one-way estimates by {-noise_bias / kT:.3g} "
            "kT, which more pulls do not cure."
        )
    return FreeEnergy(
        change=change,
        tone="good" if change.kind == "value" and settled else "warning",
        statement=statement if settled else Statement("unsettled", {"verdict": [statement]}),
        doubts=doubts,
        jarzynski=one_way,
        cumulant=cumulant,
        multimodal=multimodal,
        bennett=two_way,
        overlap=overlap,
        limits=(float(-reverse_work.mean()) if two_way else -np.inf, float(work.mean())),
        jarzynski_bias=bias * kT if bias < _TOLERATED_BIAS else np.nan,
        pulls_needed=straying.pulls_needed(),
        noise_bias=noise_bias,
        notes=tuple(notes),
        work=work,
        reverse_work=reverse_work,
    )
