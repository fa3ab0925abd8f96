"""Every noise scheme on the same windows, and which of them the data prefer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ..fitting import low_pass
from ..fitting.dynamics import relaxation_rate
from ..fitting.likelihood import NODES, evaluate
from ..fitting.model import Model, fit
from ..fitting.noise import NOISE_SCHEMES, NoiseScheme
from ..fitting.solution import Solution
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
        solution = self.model.chosen
        if solution.scheme in ("tsrv", "modified-tsrv"):
            return len(solution.windows)
        return solution.freedom.noise + solution.freedom.low_pass * solution.dynamics.low_pass.size

    @cached_property
    def support(self) -> float:
        """Twice the log likelihood, less the one unit that each parameter gains by chance."""
        return 2 * _restricted_likelihood(self.model.chosen) - self.noise_parameters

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
    """A simulation has no filter: there `filtered` would fit well only by hiding inertia."""

    @property
    def ruled_out(self) -> tuple[NoiseScheme, ...]:
        """The schemes that the preferred one beats."""
        best = self.fits[self.preferred]
        return tuple(scheme for scheme, found in self.fits.items() if best.beats(found))


def compare_schemes(
    trace: Trace, windows: int | None = None, *, stride: int = 1, lag: int = 1
) -> SchemeComparison:
    """Fit and test `trace` under each scheme but "auto"."""
    fits = {}
    for scheme in NOISE_SCHEMES[1:]:
        model = fit(trace, windows=windows, noise=scheme, stride=stride)
        fits[scheme] = SchemeFit(model=model, test=q_test(model, lag))
    automatic = model.default.scheme
    unfiltered = trace.kind == "smd" and automatic != "filtered"
    inapplicable: tuple[NoiseScheme, ...] = ("filtered",) if unfiltered else ()
    better = [s for s in fits if s not in inapplicable and fits[s].beats(fits[automatic])]
    preferred = max(better, key=lambda scheme: fits[scheme].support, default=automatic)
    return SchemeComparison(fits=fits, preferred=preferred, inapplicable=inapplicable)


def _restricted_likelihood(solution: Solution) -> float:
    """The log likelihood of the whole pull at the fitted values, up to a constant.

    The mean path has absorbed the slowest fluctuations. Uncorrected, a short tooth would favour
    whichever scheme expects the fewest of them.
    """
    dynamics, windows, found = solution.dynamics, solution.windows, solution.fluctuations
    progress = windows.progress_at(NODES)
    compliance = solution.path.compliance_at(progress)
    likelihood = evaluate(
        low_pass.undo(solution.deviation, dynamics.low_pass),
        windows.edges,
        relaxation_rate(dynamics.log_diffusion(progress), compliance),
        compliance * np.exp(dynamics.log_amplitude),
        dynamics.noise,
    )
    jacobian = solution.deviation.size * np.log(low_pass.taps(dynamics.low_pass)[0])
    lost = solution.path.spline.freedom / len(windows)
    slow = found.variance / (np.tanh(found.rate / 2) + 2 * lost / windows.lengths) + found.noise
    return float(likelihood.value.sum() + jacobian + lost / 2 * np.log(slow).sum())
