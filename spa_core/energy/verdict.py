"""Whether a profile has converged, as a statement with its evidence and its remedy."""

import numpy as np

from ..display import Estimate, Quantity, Statement, count
from .common_range import BEGAN_ELSEWHERE
from .convergence import LARGEST_ERROR, Estimator, Evidence
from .estimators import FEWEST_FOR_ERROR
from .friction import dissipated_work
from .remedy import pulls_needed, speed_needed

_CURED_BY_PULLS = ("too fast", "no overlap", "imprecise")
_MOST_PULLS_NAMED = 1e6


def state_verdict(
    evidence: Evidence, estimator: Estimator, fault: str, change: Estimate
) -> Statement:
    kT, course = evidence.ensemble.thermal_energy, evidence.course(estimator)
    assert course
    two_way = estimator == "bidirectional" and evidence.pair
    pulls = count(len(evidence.batch), "pull")
    if two_way:
        pulls = "{:,} forward and {:,} reverse pulls".format(*map(len, two_way))
    wasted = dissipated_work(evidence)[0][-1] if evidence.two_way else evidence.dissipation
    facts: dict[str, Quantity | str] = {
        "pulls": pulls,
        "what": "ΔF" + " with the spring" * bool(np.isfinite(evidence.ensemble.spring_constant)),
        "start": Quantity(float(evidence.ensemble.stage[0]), "nm"),
        "end": Quantity(float(evidence.ensemble.stage[-1]), "nm"),
        "change": Quantity(change, "pN·nm"),
        "dissipation": Quantity(max(wasted, 0) * kT, "pN·nm", 2),
        "error": Quantity(course.error.max() * kT, "pN·nm", 2),
        "limit": Quantity(LARGEST_ERROR * kT, "pN·nm", 2),
        "noise": Quantity(evidence.batch.noise_bias * kT, "pN·nm", 2),
        "fewest": str(FEWEST_FOR_ERROR),
    }
    if not fault:
        reason = "small dissipation" if evidence.near_equilibrium else "speeds agree"
        parts = [Statement("overlap" if evidence.two_way else reason, facts)]
        verdict = Statement("converged", {**facts, "reason": parts})
        if not evidence.two_way:
            verdict = _followed(verdict, Statement("one way only"))
    else:
        known = {"unknown": "", "value": " but for its ends"}.get(change.kind, " with bounds")
        verdict = Statement(f"not converged{known}", {**facts, "reason": [Statement(fault, facts)]})
    if remedy := _remedy(evidence, estimator, fault):
        verdict = _followed(verdict, remedy)
    if late := list(evidence.ensemble.left_out.values()).count(BEGAN_ELSEWHERE):
        without = Statement("reverse left out", {"pulls": count(late, "reverse pull")})
        verdict = _followed(verdict, without)
    return verdict


def _followed(first: Statement, second: Statement) -> Statement:
    return Statement("two sentences", {"first": [first], "second": [second]})


def _remedy(evidence: Evidence, estimator: Estimator, fault: str) -> Statement | None:
    if fault in ("one-way jumps", "unfinished", "speeds disagree"):
        return Statement("add reverse pulls")
    if fault == "unsampled":
        return Statement("stiffer spring")
    if fault == "too noisy":
        return Statement("less noise")
    if fault not in _CURED_BY_PULLS:
        return None
    needed = max(pulls_needed(evidence, estimator), len(evidence.batch) + 1)
    speed = min(speed_needed(evidence, estimator), evidence.batch.speed / 2)
    # Rounded up to two figures.
    step = 10 ** max(np.floor(np.log10(min(needed, _MOST_PULLS_NAMED))) - 1, 0)
    pulls = "millions of pulls"
    if needed < _MOST_PULLS_NAMED:
        pulls = "at least " + count(int(np.ceil(needed / step) * step), "pull")
    pulls += " each way" * (estimator == "bidirectional")
    return Statement("more or slower", {"pulls": pulls, "speed": Quantity(speed, "nm/s", 2)})
