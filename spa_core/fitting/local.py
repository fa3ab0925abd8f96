"""Each window's own model: its straight line, and σ² and noise at its likelihood's maximum.

What a window cannot estimate alone it borrows from the fit of the whole pull, through priors
that long windows outweigh.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..recording.bands import COARSE, Whitened
from ..recording.fluctuations import LocalState, Scores, WindowSpectra
from ..recording.hong_li import hong_li
from ..recording.innovations import innovations
from ..units import Z_95
from .noise import modified_tsrv_noise, tsrv_noise
from .solution import Solution
from .windows import Partition, linear_trends, without_trends

# Prior sds about the whole-pull fit: of ln σ², and of the noise as a share of one step's variance.
_LEVEL_PRIOR_SD, _NOISE_PRIOR_SD = 1.0, 0.1
# Scoring stops after a step shorter than the root of this, in standard errors.
_SETTLED = 0.1
_MOST_PASSES = 10
# The filter follows the change of σ² and stiffness in at least this many pieces of the pull.
_FEWEST_PIECES = 12
# A limit further than this from ln σ² is none.
_FURTHEST_LIMIT = 4.0
# The search for a limit stops after a step that changes its distance by less than this share.
_CLOSE_TO_LIMIT = 0.05


@dataclass(frozen=True, kw_only=True, eq=False)
class LocalFits:
    """In thermal widths and samples. The first axis counts windows."""

    windows: Partition
    offset: Floats
    """Mean and slope of the extension's deviation from the mean path."""
    state: LocalState
    spectra: WindowSpectra
    scores: Scores
    noise_precision: Floats
    """Of the prior; infinite where the scheme gives the noise."""
    residuals: Floats
    log_likelihood: float

    @cached_property
    def statistic(self) -> Floats:
        """Each window's Q at lag 1."""
        return hong_li(self.residuals, self.windows.edges)

    @cached_property
    def errors(self) -> tuple[Floats, Floats]:
        """Of ln σ² and of the noise. The prior on σ² only steadies the search, and is left out."""
        (level, cross), (_, noise) = self.scores.information.transpose(1, 2, 0)
        level, noise = level + 1e-9, noise + self.noise_precision
        return (level - cross**2 / noise) ** -0.5, (noise - cross**2 / level) ** -0.5

    def level_errors(self, side: int) -> Floats:
        """The distance to one 95% limit of the profile likelihood of ln σ², over 1.96."""
        information, state = self.scores.information, self.state
        trade = information[:, 0, 1] / (information[:, 1, 1] + self.noise_precision)
        distance = np.minimum(Z_95 * self.errors[0], 1.0)
        for _ in range(3):
            noise = np.maximum(state.noise - side * trade * distance, 0)
            there = self.spectra.scores(state.log_diffusion + side * distance, noise)
            rise = there.deviance - self.scores.deviance
            if np.isfinite(self.noise_precision).all():
                rise += self.noise_precision * (noise - state.noise) ** 2
            factor = Z_95 / np.sqrt(np.maximum(rise, 1e-6))
            distance = np.minimum(distance * factor.clip(0.4, 2.5), _FURTHEST_LIMIT)
            if np.abs(factor - 1).max() < _CLOSE_TO_LIMIT:
                break
        return np.where((distance < _FURTHEST_LIMIT) & (factor < 1.3), distance / Z_95, np.inf)


def fit_windows(solution: Solution, windows: Partition) -> LocalFits:
    offset = linear_trends(solution.deviation, windows.edges)
    deviation = without_trends(solution.deviation, windows.edges, offset)
    shared = _shared_state(solution, windows, deviation)
    bands = solution.whitened.bands(windows.edges, solution.path.power_left(len(windows)), COARSE)
    spectra = WindowSpectra(bands, solution.fluctuations, shared.stiffness)
    if solution.scheme not in ("joint", "filtered") or solution.scaled.instrument:
        precision = np.full(len(windows), np.inf)
    else:
        precision = (_NOISE_PRIOR_SD * tsrv_noise(deviation, windows.edges) + 1e-12) ** -2.0
    state, scores = _maximise(spectra, shared, precision)

    each = -(-_FEWEST_PIECES // len(windows))
    pieces = windows.subdivided(each)
    along = solution.state_in(pieces) if each > 1 else shared
    own = LocalState(
        along.stiffness,
        along.log_diffusion + (state.log_diffusion - shared.log_diffusion).repeat(each),
        state.noise.repeat(each),
    )

    def own_colours(frequency: Floats) -> Floats:
        """A molecule's fast vibrations, which no model here describes, change along the pull."""
        parts = np.split(deviation, windows.edges[1:-1])
        return np.repeat([Whitened(part).colour(frequency) for part in parts], each, axis=0)

    model = solution.fluctuations
    if solution.scaled.trace.origin == "simulation":
        model = replace(model, beyond=own_colours)
    starts = windows.edges[:-1].repeat(each)
    covariance = model.covariances(own)
    residuals, log_likelihood = innovations(
        deviation, pieces.edges, starts, covariance, in_place=True
    )
    return LocalFits(
        windows=windows,
        offset=offset,
        state=state,
        spectra=spectra,
        scores=scores,
        noise_precision=precision,
        residuals=residuals,
        log_likelihood=log_likelihood,
    )


def _shared_state(solution: Solution, windows: Partition, deviation: Floats) -> LocalState:
    state = solution.state_in(windows)
    if solution.scheme == "tsrv":
        return replace(state, noise=tsrv_noise(deviation, windows.edges))
    if solution.scheme == "modified-tsrv":
        diffusion = np.exp(state.log_diffusion)
        return replace(state, noise=modified_tsrv_noise(deviation, windows.edges, diffusion))
    return state


def _maximise(
    spectra: WindowSpectra, shared: LocalState, precision: Floats
) -> tuple[LocalState, Scores]:
    """Newton steps in all windows at once, which keep each noise variance from going negative."""
    level, noise = shared.log_diffusion, shared.noise
    firmness = np.minimum(precision, 1e100)
    for turn in range(_MOST_PASSES):
        scores = spectra.scores(level, noise)
        (first, cross), (_, second) = scores.information.transpose(1, 2, 0)
        first, second = first + _LEVEL_PRIOR_SD**-2, second + firmness
        on_level = scores.score[:, 0] - (level - shared.log_diffusion) / _LEVEL_PRIOR_SD**2
        on_noise = scores.score[:, 1] - (noise - shared.noise) * firmness
        shift = np.maximum(
            (first * on_noise - cross * on_level) / (first * second - cross**2), -noise
        )
        step = (on_level - cross * shift) / first
        if (step * on_level + shift * on_noise).max() < _SETTLED or turn == _MOST_PASSES - 1:
            break
        # Late steps shrink, which settles a window that would bounce between two values.
        scale = min(1.0, 4 / (turn + 1)) / np.maximum(1.0, np.abs(step))
        level, noise = level + scale * step, noise + scale * shift
    return LocalState(shared.stiffness, level, noise), scores
