"""Choosing the model of a recording by the evidence of its spectrum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from ..thresholds import (
    LEAST_FILTER_GAIN,
    MISFIT_LEVEL,
    PARAMETER_COST,
    RICHER_MODEL_GAIN,
    TOOTH_TO_PROBE_SPREAD,
    USUAL_SMOOTHED_NOISE,
)
from ..units import Z_95
from .candidates import (
    AMPLITUDE,
    CUTOFF,
    FILTER,
    FILTER_POWERS,
    FREE,
    LEVEL,
    MOST_LINES,
    MOST_MEMORIES,
    PROMPT,
    Candidate,
    Detector,
    Term,
)
from .evidence import CandidateFit, Evidence
from .spectrum import COUNT, FREQUENCY, POWER
from .starts import first_starts, starts_for, starts_from_probe, starts_with

# Shares of the sampling rate. A smoothed recording is plain only well below its first zero.
_REACHES = (0.5, 0.35, 0.24, 0.16, 0.1, 0.065, 0.04, 0.025, 0.015, 0.008)
_FEWEST_BANDS = 7
# A band of this many cosines is never nearly empty by chance.
_STEADY_COUNT = 10
_MOST_OF = {"wake": 1, "unsteady": 1, "amplitude": 1, "line": MOST_LINES}


@dataclass(frozen=True, kw_only=True)
class Repertoire:
    """What may be chosen from, besides the first detector behind the paper's own probe."""

    detectors: tuple[Detector, ...]
    probes: tuple[tuple[Term, ...], ...] = (("flicker",), ("mass", "flicker"))
    """Each is tried with each detector."""
    terms: tuple[Term, ...] = ("amplitude", "line", "unsteady")
    """Added one at a time, on evidence."""
    noiseless: bool = False
    """The noise is zero unless the evidence is against that."""


FILTERS: tuple[Detector, ...] = ("averaged", "bessel", "butterworth", "steep")
LONE_PULL = Repertoire(detectors=("plain", *FILTERS))
FREE_PROBE = replace(LONE_PULL, terms=("amplitude", "line", "wake"))
# A taut tether quietens a bead so much that a trace of 1/f noise would rule its work.
LONE_BEAD = Repertoire(detectors=("plain", "diode", *FILTERS), probes=((), ("flicker",)))
FREE_BEAD = replace(LONE_BEAD, terms=FREE_PROBE.terms)
_MEMORY: tuple[Term, ...] = ("memory",)
_MEMORIES = [_MEMORY * (count + 1) for count in range(MOST_MEMORIES)]
# No instrument stands between a simulation and its output, and its spring is exact.
SIMULATION = Repertoire(
    detectors=("plain",),
    probes=(("mass",), *_MEMORIES, *(("mass", *memory) for memory in _MEMORIES)),
    terms=(),
    noiseless=True,
)
AVERAGED_SIMULATION = replace(SIMULATION, detectors=("averaged",))


@dataclass(frozen=True, kw_only=True, eq=False)
class Choice:
    evidence: Evidence
    reach: float
    """Only frequencies under this share of the sampling rate are described."""
    trials: tuple[CandidateFit, ...]
    """The chosen one first."""
    misfit: float
    """The chosen one's deviance per degree of freedom."""
    p_value: float

    @property
    def best(self) -> CandidateFit:
        return self.trials[0]

    @property
    def fits(self) -> bool:
        return self.p_value >= MISFIT_LEVEL

    @property
    def extras(self) -> int:
        """How many terms were added on evidence, counting a filter of no usual shape."""
        unusual = all(trial.candidate.free_shape for trial in self.standing)
        return unusual + sum(term in FREE_PROBE.terms for term in self.best.candidate.terms)

    @property
    def smoothed(self) -> bool:
        """Whether a filter of no known shape hides most of the band."""
        return self.best.candidate.low_pass and self.reach < _REACHES[0] / 2

    @cached_property
    def least_cost(self) -> float:
        return min(trial.cost for trial in self.trials)

    @cached_property
    def standing(self) -> dict[CandidateFit, float]:
        """The candidates that are not ruled out, and the deviance that 95% limits allow each."""
        # Where no model describes the spectrum, its scatter about the best one is the yardstick.
        full = Z_95**2 * (1.0 if self.fits else self.misfit)
        left = {t: full - (t.cost - self.least_cost) for t in self.trials} | {self.best: full}
        return {trial: allowance for trial, allowance in left.items() if allowance > 0}

    def reason(self, sample_rate: float) -> str:
        best, *rivals = self.trials
        papers = min((t.cost for t in rivals if t.candidate.is_papers), default=None)
        if best.candidate.is_papers:
            opening = "No richer model fits the spectrum clearly better"
        elif papers is None:
            opening = "It fits the spectrum best"
        else:
            opening = f"It beats the paper's model by {papers - best.cost:,.0f} in deviance"
        sentences = [f"{opening}."]
        if others := len(self.standing) - 1:
            models = "model that fits" if others == 1 else "models that fit"
            sentences.append(f"The limits also cover {others} other {models} about as well.")
        if self.reach < _REACHES[0]:
            highest = float(f"{self.reach * sample_rate:.2g}")
            above = f"{highest / 1e12:g} THz" if highest >= 1e9 else f"{highest:,.9g} Hz"
            sentences.append(f"No model describes it above {above}, so that is left out.")
        if not self.fits:
            sentences.append("Even this model misses the spectrum, so the limits are wider.")
        return " ".join(sentences)


def choose(whole: Evidence, repertoire: Repertoire) -> Choice:
    """The simplest model that the evidence allows, over as wide a band as one describes."""
    kept: Choice | None = None
    missed, emptied = [], []
    for reach, evidence in _ever_narrower(whole):
        if not kept and _is_emptied(evidence):
            # No model could be used here, and the search for one would be long.
            emptied.append((evidence, reach))
            continue
        choice = _choose_within(evidence, reach, repertoire)
        usable = choice.fits and _least_gain(choice) >= LEAST_FILTER_GAIN
        if kept and not (usable and choice.extras < kept.extras):
            break
        if not usable:
            missed.append(choice)
        elif not _may_be_patched(kept := choice):
            break
    if not kept:
        missed += (_choose_within(*each, repertoire) for each in emptied)
    return kept or min(missed, key=lambda choice: choice.misfit)


def _is_emptied(evidence: Evidence) -> bool:
    """Whether the power falls within the last half octave by more than a filter is allowed to."""
    frequency, power, count = evidence.table[[FREQUENCY, POWER, COUNT]]
    lower = power[frequency < frequency[-1] / np.sqrt(2)]
    steady = count[-1] >= _STEADY_COUNT and lower.size > 0
    return bool(steady and power[-1] < LEAST_FILTER_GAIN * lower.min())


def _ever_narrower(whole: Evidence) -> Iterator[tuple[float, Evidence]]:
    """For as long as what is left out is the lesser part of the motion."""
    yield _REACHES[0], whole.below(_REACHES[0])
    for reach in _REACHES[1:]:
        evidence = whole.below(reach)
        if evidence.band_count < _FEWEST_BANDS or 2 * evidence.variance < whole.variance:
            return
        yield reach, evidence


def _may_be_patched(choice: Choice) -> bool:
    """Extra terms can cover the side lobes of smoothing, where a narrower band would need none."""
    candidate, narrowed = choice.best.candidate, choice.reach < _REACHES[0]
    return choice.extras > 0 and (candidate.free_shape or (narrowed and candidate.low_pass))


def _least_gain(choice: Choice) -> float:
    """The share of the power that the chosen filter passes at the highest frequency."""
    parameters = choice.best.parameters
    ratio = choice.evidence.fastest / np.exp(parameters[CUTOFF])
    prompt = parameters[PROMPT] * parameters[FILTER] * ratio**2
    loss = parameters[FILTER:PROMPT] @ ratio ** (2 * np.array(FILTER_POWERS))
    return float((1 + prompt) / (1 + loss)) if choice.best.candidate.low_pass else 1.0


def _choose_within(evidence: Evidence, reach: float, repertoire: Repertoire) -> Choice:
    choice = ranked(evidence, reach, _standard_trials(evidence, repertoire))
    if repertoire.noiseless:
        quiet = replace(evidence, noiseless=True)
        other = ranked(quiet, reach, _standard_trials(quiet, repertoire))
        choice = other if other.least_cost < choice.least_cost + RICHER_MODEL_GAIN else choice
    while richer := _with_best_term(choice, repertoire.terms):
        choice = richer
    if choice.fits and choice.best.candidate.detector in ("plain", "averaged", "diode"):
        return choice
    if not choice.fits:
        choice = replace(
            choice, evidence=replace(choice.evidence, usual_noise=USUAL_SMOOTHED_NOISE)
        )
    return ranked(choice.evidence, reach, [*choice.trials, *_with_free_filter(choice)])


def ranked(evidence: Evidence, reach: float, trials: Sequence[CandidateFit]) -> Choice:
    trials = sorted(trials, key=lambda trial: _rank(trial, evidence))
    misfit, p_value = evidence.misfit(trials[0])
    return Choice(
        evidence=evidence, reach=reach, trials=tuple(trials), misfit=misfit, p_value=p_value
    )


def _rank(trial: CandidateFit, evidence: Evidence) -> float:
    """Only the order depends on this; the limits go by the evidence alone."""
    if not evidence.holds_probe:
        return trial.cost + RICHER_MODEL_GAIN * (not trial.candidate.is_papers)
    # A molecule adds friction, so a model in which it takes some away is the less likely one.
    faster = trial.parameters[LEVEL] - trial.parameters[FREE] if LEVEL in evidence.levels else 0.0
    doubt = (max(faster, 0) / TOOTH_TO_PROBE_SPREAD) ** 2
    return trial.cost + doubt + PARAMETER_COST * (trial.candidate.detector != "plain")


def _standard_trials(evidence: Evidence, repertoire: Repertoire) -> list[CandidateFit]:
    """The simplest candidate, then each detector with each probe."""
    trials = [simplest := evidence.fit(Candidate(repertoire.detectors[0]), first_starts(evidence))]
    for detector, probe in product(repertoire.detectors, repertoire.probes):
        plain = Candidate(detector, tuple(term for term in probe if term != "memory"))
        trial = evidence.fit(plain, starts_for(plain, evidence, simplest))
        for _ in range(probe.count("memory")):
            trial = _extended(trial, "memory", evidence, trial)
        trials.append(trial)
    if "amplitude" in repertoire.terms:
        # A wrong calibration competes with mass and filters from the start. A filter can explain
        # too little variance, but not too much, so too little must rule out all the others.
        rescaled = _extended(simplest, "amplitude", evidence, simplest)
        louder = rescaled.parameters[AMPLITUDE] > 0
        alone = rescaled.cost < min(trial.cost for trial in trials) - Z_95**2
        if (louder or alone) and rescaled.cost < simplest.cost - RICHER_MODEL_GAIN:
            trials.append(rescaled)
    return trials


def _extended(
    trial: CandidateFit, term: Term, evidence: Evidence, best: CandidateFit
) -> CandidateFit:
    return evidence.fit(trial.candidate.plus(term), starts_with(term, evidence, trial, best))


def with_term(choice: Choice, term: Term) -> Choice:
    """Every candidate with one more term."""
    return ranked(choice.evidence, choice.reach, _each_extended(choice, term, choice.trials))


def _each_extended(
    choice: Choice, term: Term, trials: Sequence[CandidateFit]
) -> list[CandidateFit]:
    return [
        _extended(trial, term, choice.evidence, choice.best)
        for trial in trials
        if trial.candidate.terms.count(term) < _MOST_OF[term]
    ]


def _with_best_term(choice: Choice, terms: Sequence[Term]) -> Choice | None:
    """With the term that helps most, if any helps enough."""
    # While a term is missing, the wrong candidate may lead.
    leaders = choice.trials[
        : (1 if choice.best.candidate.is_papers else 2) if choice.fits else None
    ]
    options = [
        (min(trial.cost for trial in _each_extended(choice, term, leaders)), term)
        for term in terms
        if choice.best.candidate.terms.count(term) < _MOST_OF[term]
        # With nearly a parameter for each band, any model would fit.
        and 2 * choice.best.candidate.plus(term).parameters.size < choice.evidence.band_count
    ]
    if not options or min(options)[0] > choice.least_cost - RICHER_MODEL_GAIN:
        return None
    return with_term(choice, min(options)[1])


def borrow(measured: Choice, whole: Evidence, trials: Sequence[CandidateFit] = ()) -> Choice:
    """Fit a pull together with the free probe, under the candidates that the probe left open."""
    evidence = replace(whole.below(measured.reach), usual_noise=measured.evidence.usual_noise)
    least = measured.least_cost
    found = []
    for trial in trials or [t for t in measured.trials if t.cost <= least + RICHER_MODEL_GAIN]:
        starts = starts_from_probe(trial)
        found.append(evidence.fit(trial.candidate, starts, trial.candidate.line_shapes))
    choice = ranked(evidence, measured.reach, found)
    return choice if choice.fits else _with_best_term(choice, ["unsteady"]) or choice


def _with_free_filter(choice: Choice) -> list[CandidateFit]:
    """Before sampling and after it. It could take up any amplitude, so that is held."""
    trials, evidence = [], choice.evidence
    for trial in (trial for trial in choice.trials if trial.candidate.detector == "bessel"):
        terms = tuple(term for term in trial.candidate.terms if term != "amplitude")
        start = trial.parameters.copy()
        start[AMPLITUDE] = 0.0
        for detector in ("flexible", "smoothed"):
            trials.append(evidence.fit(Candidate(detector, terms), start))
    return trials
