"""Every noise scheme on the same windows, and which of them the data prefer."""

from dataclasses import dataclass
from functools import cached_property

import scipy

from ..fitting.model import Model, engine_parts, fit, refit
from ..fitting.noise import NOISE_SCHEMES, NoiseScheme
from ..recording.candidates import CUTOFF, MEMORY
from ..trace import Trace
from .q_test import QTest, q_test

# One scheme beats another only on evidence at this level.
_EVIDENCE = 1e-3


@dataclass(frozen=True, kw_only=True, eq=False)
class SchemeFit:
    model: Model
    test: QTest

    @property
    def noise_parameters(self) -> int:
        """How many numbers about the instrument were taken from these samples."""
        solution = engine_parts(self.model).chosen
        if solution.scheme in ("tsrv", "modified-tsrv"):
            return len(solution.windows)
        estimated = solution.fluctuations.candidate.parameters
        filter_terms = int(((estimated >= CUTOFF) & (estimated < MEMORY)).sum())
        borrowed = solution.choice.evidence.holds_probe
        return 0 if solution.scheme == "none" or borrowed else 1 + filter_terms

    @cached_property
    def support(self) -> float:
        """Twice the log likelihood, less the one unit that each parameter gains by chance."""
        return -engine_parts(self.model).chosen.deviance - self.noise_parameters

    def beats(self, other: "SchemeFit") -> bool:
        """A likelihood-ratio test where the two are nested, and the same margin where not."""
        freedom = max(abs(self.noise_parameters - other.noise_parameters), 1)
        return bool(
            self.support - other.support > scipy.special.chdtri(freedom, _EVIDENCE) - freedom
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class SchemeComparison:
    fits: dict[NoiseScheme, SchemeFit]
    preferred: NoiseScheme
    """The automatic choice, unless another scheme beats it."""
    inapplicable: tuple[NoiseScheme, ...]
    """A simulation has no filter, which could fit well there only by standing in for memory."""

    @property
    def ruled_out(self) -> tuple[NoiseScheme, ...]:
        """The schemes that the preferred one beats."""
        best = self.fits[self.preferred]
        return tuple(scheme for scheme, found in self.fits.items() if best.beats(found))


def compare_schemes(
    trace: Trace, windows: int | None = None, *, stride: int = 1, lag: int = 1
) -> SchemeComparison:
    """Fit and test `trace` under each scheme but "auto"."""
    fits, model = {}, fit(trace, windows=windows, stride=stride)
    for scheme in NOISE_SCHEMES[1:]:
        model = refit(model, windows, scheme)
        fits[scheme] = SchemeFit(model=model, test=q_test(model, lag))
    automatic = engine_parts(model).automatic.scheme
    unfiltered = trace.origin == "simulation" and automatic != "filtered"
    inapplicable: tuple[NoiseScheme, ...] = ("filtered",) if unfiltered else ()
    better = [s for s in fits if s not in inapplicable and fits[s].beats(fits[automatic])]
    preferred = max(better, key=lambda scheme: fits[scheme].support, default=automatic)
    return SchemeComparison(fits=fits, preferred=preferred, inapplicable=inapplicable)
