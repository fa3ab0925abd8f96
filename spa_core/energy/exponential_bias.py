"""How far Jarzynski's estimate strays when the work is Gaussian. Energies are in kT."""

from bisect import bisect_left

import numpy as np

MOST_PULLS_NEEDED = 1e12
TOLERATED_BIAS = 1.0
_WORK_POINTS = 300
_TAIL_WIDTHS = 9.0


class JarzynskiError:
    """With X = e^(−W) and an independent exponential E, U = ln(E/ΣX) exceeds u with probability
    ⟨exp(−X e^u)⟩^N. One quadrature so gives the mean and variance of ln ΣX for any N."""

    def __init__(self, sd: float) -> None:
        self._truth = -(sd**2) / 2
        widths = np.linspace(-_TAIL_WIDTHS, _TAIL_WIDTHS, _WORK_POINTS)
        mass, work = np.exp(-(widths**2) / 2), sd * widths
        self._u = np.linspace(work[0] - np.log(MOST_PULLS_NEEDED) - 25, work[-1] + 5, 2 * work.size)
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
        """The fewest that bring the bias under TOLERATED_BIAS; infinite past MOST_PULLS_NEEDED."""
        counts = np.unique(np.geomspace(1, MOST_PULLS_NEEDED, 280).round()).tolist()
        index = bisect_left(counts, True, key=lambda n: self.bias_and_sd(n)[0] < TOLERATED_BIAS)
        return counts[index] if index < len(counts) else np.inf
