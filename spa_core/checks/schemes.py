"""Every noise scheme on the same windows, and which of them the data allow."""

from dataclasses import dataclass
from typing import Literal

import scipy

from ..display import Estimate
from ..fitting.model import Model, engine_parts, fit, refit
from ..fitting.noise import NOISE_SCHEMES, NoiseScheme
from ..fitting.solution import Solution
from ..recording.candidates import CUTOFF, MEMORY
from ..trace import Trace
from .q_test import QTest, q_test

Standing = Literal["preferred", "allowed", "ruled out", "inapplicable"]

# A scheme is ruled out only on evidence at this level.
_EVIDENCE = 1e-3


def scheme_standing(model: Model) -> Standing:
    """What the data say of a model's noise scheme, against the one that they chose themselves."""
    automatic, chosen = engine_parts(model).automatic, engine_parts(model).chosen
    if chosen is automatic:
        return "preferred"
    # A filter could fit a simulation well only by standing in for its memory.
    if chosen.scheme == "filtered" and model.trace.origin == "simulation":
        return "inapplicable"
    # The evidence for a filter may come from the whole day's curves, and not from this tooth.
    if automatic.scheme == "filtered":
        return "ruled out"
    # A likelihood-ratio test where the two are nested, and the same margin where not. Each
    # parameter gains one unit of deviance by chance.
    more = _noise_parameters(automatic) - _noise_parameters(chosen)
    gain, freedom = chosen.deviance - automatic.deviance - more, max(abs(more), 1)
    return "ruled out" if gain > scipy.special.chdtri(freedom, _EVIDENCE) - freedom else "allowed"


def _noise_parameters(solution: Solution) -> int:
    """How many numbers about the instrument were taken from these samples."""
    if solution.scheme in ("tsrv", "modified-tsrv"):
        return len(solution.windows)
    estimated = solution.fluctuations.candidate.parameters
    filter_terms = int(((estimated >= CUTOFF) & (estimated < MEMORY)).sum())
    borrowed = solution.choice.evidence.holds_probe
    return 0 if solution.scheme == "none" or borrowed else 1 + filter_terms


@dataclass(frozen=True, kw_only=True, eq=False)
class SchemeFit:
    model: Model
    test: QTest
    standing: Standing

    @property
    def noise(self) -> Estimate:
        return Estimate.of_noise(self.model.noise_sd, *self.model.noise_interval())


@dataclass(frozen=True, kw_only=True, eq=False)
class SchemeComparison:
    fits: dict[NoiseScheme, SchemeFit]
    preferred: NoiseScheme
    """The one that "auto" chooses."""

    @property
    def ruled_out(self) -> tuple[NoiseScheme, ...]:
        return tuple(name for name, found in self.fits.items() if found.standing == "ruled out")


def compare_schemes(
    trace: Trace, windows: int | None = None, *, stride: int = 1, lag: int = 1
) -> SchemeComparison:
    """Fit and test `trace` under each scheme but "auto"."""
    fits, model = {}, fit(trace, windows=windows, stride=stride)
    for scheme in NOISE_SCHEMES[1:]:
        model = refit(model, windows, scheme)
        standing = scheme_standing(model)
        fits[scheme] = SchemeFit(model=model, test=q_test(model, lag), standing=standing)
    return SchemeComparison(fits=fits, preferred=engine_parts(model).automatic.scheme)
