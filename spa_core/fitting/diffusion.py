"""σ² along the pull, by penalised Fisher scoring on the windows' spectra.

Each pass turns the current curve into every window's ln σ², and the spline goes through where the
windows' scores say these should move. Weighting by the information at the curve, not at each
window's own noisy optimum, keeps short windows from biasing the result.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ..arrays import Floats
from ..recording.fluctuations import Scores, WindowSpectra
from ..thresholds import MISFIT_LEVEL
from .spline import DEGREE, GRID, basis, difference_penalty, mean_basis, smooth
from .windows import Partition

SEGMENTS = 8
_SIZE = SEGMENTS + DEGREE
_PENALTY_ORDER = 2
_PARSIMONY = 1.0
# Prior sd of the change in ln σ² over the whole pull; it matters only on short teeth.
_TREND_PRIOR_SD = 1.0
# The spline's change from one end to the other, by its coefficients.
_END = np.array([1, 11, 11, 1]) / 24
_TREND = np.concatenate([-_END, np.zeros(_SIZE - 2 * DEGREE), _END])
# And of its second differences, for pulls that have fewer windows than the spline has knots.
_BEND_PRIOR_SD = 0.5
_TREND_PRIOR = np.outer(_TREND, _TREND) / _TREND_PRIOR_SD**2
_TREND_PRIOR += difference_penalty(SEGMENTS, _PENALTY_ORDER) / _BEND_PRIOR_SD**2
_MOST_PASSES = 20
# Scoring stops when a step is shorter than the root of this, in standard errors.
_SETTLED = 0.1


@dataclass(frozen=True, kw_only=True)
class DiffusionSpline:
    """ln σ² in thermal widths² per sample, with the rest of the model taken as exact."""

    abscissa: Floats
    """The extension on GRID, scaled to run from 0 to 1."""
    coefficients: Floats
    covariance: Floats
    noise: Floats
    """The white noise in each window."""
    scores: Scores

    @property
    def rows(self) -> Floats:
        """The basis on GRID. It is quick to make, and would be a quarter of a model's memory."""
        return basis(self.abscissa, SEGMENTS)

    @cached_property
    def table(self) -> Floats:
        """ln σ² on GRID."""
        return self.rows @ self.coefficients

    def at(self, progress: Floats) -> Floats:
        return np.interp(progress, GRID, self.table)


def fit_diffusion(
    spectra: WindowSpectra,
    windows: Partition,
    abscissa: Floats,
    level: float,
    noise: Floats,
    *,
    held: bool = False,
    own_noise: bool = False,
) -> DiffusionSpline:
    """From a constant `level`, which stays if it is `held`. `own_noise` frees each window's."""
    design = mean_basis(np.interp(windows.nodes, GRID, abscissa), SEGMENTS)
    coefficients = np.full(_SIZE, level)
    for turn in range(_MOST_PASSES):
        scores = spectra.scores(design @ coefficients, noise)
        score, information = scores.score.T, scores.information.transpose(1, 2, 0)
        spread = own_noise / (information[1, 1] + 1e-300)
        # A window whose noise is held at zero cannot trade it against σ².
        spread = spread * ((noise > 0) | (score[1] > 0))
        weight = np.maximum(information[0, 0] - information[0, 1] ** 2 * spread, 1e-6)
        total = design.T @ (weight[:, None] * design) + _TREND_PRIOR
        pull = score[0] - information[0, 1] * spread * score[1] + weight * (design @ coefficients)
        spline = smooth(total, pull @ design, _PENALTY_ORDER, _PARSIMONY)
        if held:
            break
        step = spline.coefficients - coefficients
        # Late steps shrink, which settles a curve that would bounce between two shapes.
        step *= min(1.0, 4 / (turn + 1)) / max(1.0, np.abs(step).max())
        shift = spread * (score[1] - information[0, 1] * (design @ step))
        coefficients, noise = coefficients + step, np.maximum(noise + shift, 0)
        if step @ total @ step + information[1, 1] @ shift**2 / len(windows) < _SETTLED:
            break
    return DiffusionSpline(
        abscissa=abscissa,
        coefficients=coefficients,
        covariance=spline.covariance,
        noise=noise,
        scores=scores,
    )


def noise_varies(scores: Scores) -> bool:
    """The score test of one noise for all windows."""
    score, information = scores.score[:, 1], scores.information[:, 1, 1] + 1e-300
    scatter = (score**2 / information).sum() - score.sum() ** 2 / information.sum()
    return bool(scipy.special.chdtrc(score.size - 1, max(scatter, 0)) < MISFIT_LEVEL)
