"""σ² and noise by the scheme that the user chose. The probe stays as the automatic fit found it."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..recording.candidates import LEVEL, NOISE
from ..recording.choice import FILTERS, LONE_PULL, borrow, choose, ranked
from ..recording.evidence import Evidence
from ..recording.fluctuations import WindowSpectra
from ..recording.limits import Level
from ..recording.starts import first_starts
from .diffusion import fit_diffusion
from .noise import NoiseScheme, modified_tsrv_noise, tsrv_noise
from .solution import Solution, fitted


def with_scheme(automatic: Solution, scheme: NoiseScheme) -> Solution:
    if scheme in ("auto", automatic.scheme):
        return automatic
    if scheme == "filtered":
        chosen = _with_filter(automatic)
    else:
        chosen = automatic if automatic.scheme == "joint" else _without_filter(automatic)
        if scheme != "joint":
            chosen = _with_given_noise(replace(chosen, level=automatic.level), scheme)
    # No scheme can show a σ² that the recording does not hold.
    level = chosen.level if automatic.level.resolved else automatic.level
    return replace(chosen, path=automatic.path, level=level, scheme=scheme, steady=automatic.steady)


def _with_filter(automatic: Solution) -> Solution:
    scatter = automatic.scatter
    if instrument := automatic.scaled.instrument:
        trials = [t for t in instrument.choice.trials if t.candidate.detector != "plain"]
        return fitted(scatter, borrow(instrument.choice, scatter.evidence(), trials))
    return fitted(scatter, choose(scatter.evidence(), replace(LONE_PULL, detectors=FILTERS)))


def _without_filter(automatic: Solution) -> Solution:
    best, reach = automatic.choice.best, automatic.choice.reach
    evidence: Evidence = automatic.scatter.evidence(with_probe=False).below(reach)
    guesses = first_starts(evidence)
    starts = np.tile(best.parameters, (len(guesses), 1))
    starts[:, [LEVEL, NOISE]] = guesses[:, [LEVEL, NOISE]]
    held = [index for index in best.candidate.parameters.tolist() if index != NOISE]
    trial = evidence.fit(replace(best.candidate, detector="plain"), starts, held)
    # That the scheme misses the spectrum is for the Q-test to say, and not for wider limits.
    return fitted(automatic.scatter, replace(ranked(evidence, reach, [trial]), p_value=1.0))


def _with_given_noise(joint: Solution, scheme: NoiseScheme) -> Solution:
    scatter, edges = joint.scatter, joint.windows.edges
    spectra = WindowSpectra(scatter.bands, joint.fluctuations, scatter.stiffness)

    def given(noise: Floats) -> Solution:
        spline = fit_diffusion(
            spectra, joint.windows, scatter.path.abscissa, joint.level.value, noise,
            held=not joint.level.resolved,
        )  # fmt: skip
        mean = float(spline.coefficients.mean())
        # With the noise given, all the doubt is in the curve itself.
        level = Level(mean, mean, mean, None) if joint.level.resolved else joint.level
        return replace(joint, spline=spline, level=level)

    if scheme == "none":
        return given(np.zeros(len(joint.windows)))
    rough = given(tsrv_noise(scatter.deviation, edges))
    if scheme == "tsrv":
        return rough
    return given(modified_tsrv_noise(scatter.deviation, edges, np.exp(rough.state.log_diffusion)))
