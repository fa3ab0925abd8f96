"""What the ruptures and their range of speeds can support, and what the user should know."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, floats
from ..display import Estimate, Statement
from ..units import BOLTZMANN
from .law import Law
from .likelihood import Likelihood, RateFit
from .resampling import Resampled
from .sample import Sample

# Pulls whose speeds all lie within this factor were made at one speed.
_ONE_SPEED = 1.5
# The range is narrow if the middle 90% of the ruptures' speeds span less than half a decade.
_NARROW = math.sqrt(10)
# A parameter has a value only where its 95% limits are closer together than this factor.
_WIDEST = {"distance": 3.0, "rate": 1000.0, "barrier": 3.0}
_NAMES = {"distance": "the distance", "rate": "the rate", "barrier": "the barrier's height"}
_SPEED_EFFECT = 3.3  # standard errors: by chance once in a thousand
# A barrier that is more than this many times the work of the force leaves no mark on the rates.
_UNSEEN_BARRIER = 50.0
_FEW_CURVES = 10
_MOST_STRAYS = 0.1
_STRAY_EFFECT = 1.1
_TEMPERATURE_RANGE = 5.0  # K


def judge(
    sample: Sample, law: Law, resampled: Resampled, likelihood: Likelihood, *, pace: str
) -> tuple[dict[str, Estimate], list[Statement]]:
    """Each parameter as far as it can be told, and the cautions. `pace` names what was varied."""
    estimates = _estimates(law, resampled)
    unknown = dict.fromkeys(estimates, Estimate())
    if not likelihood.resolves(law):
        return unknown, [Statement("no rates")]
    speeds = sample.speeds[[ramp.curve for ramp in sample.ruptures]]
    slow, fast = np.percentile(speeds, [5, 95])
    narrow = fast < _NARROW * slow
    varied, cautions = {"pace": pace}, []
    if narrow and law.bend:
        return unknown, [Statement("too narrow for a height", varied)]
    if speeds.max() < _ONE_SPEED * speeds.min():
        estimates = {
            "distance": Estimate(low=estimates["distance"].low),
            "rate": Estimate(low=0.0, high=estimates["rate"].high),
        }
        cautions.append(Statement("one pace", varied))
    else:
        if narrow:
            cautions.append(Statement("nearly one pace", varied))
        elif abs(effect := resampled.speed_effect) > _SPEED_EFFECT:
            kind = "too much scatter" if effect > 0 else "too little scatter"
            cautions.append(Statement(kind, varied))
        if vague := [_NAMES[name] for name, found in estimates.items() if found.kind != "value"]:
            cautions.append(Statement("only limits", varied | {"parameters": " and ".join(vague)}))
    if (curves := len({ramp.curve for ramp in sample.ruptures})) < _FEW_CURVES:
        cautions.append(Statement("few curves", {"curves": str(curves)}))
    if (span := np.ptp(sample.thermal_energies) / BOLTZMANN) > _TEMPERATURE_RANGE:
        cautions.append(Statement("several temperatures", {"span": f"{span:.0f}"}))
    return estimates, cautions


def stray_cautions(without_strays: RateFit, best: RateFit) -> list[Statement]:
    if best.stray.any():
        strays, curves = int(np.sum(best.stray > 0.5)), best.stray.size
        facts = {"strays": str(strays), "curves": str(curves)}
        return [Statement("many strays", facts)] * (strays > _MOST_STRAYS * curves)
    ratio, strays = (
        without_strays.law.slope / best.law.slope,
        int(np.sum(without_strays.stray > 0.5)),
    )
    facts = {"strays": str(strays or "ones"), "share": f"{ratio - 1:.0%}"}
    return [Statement("weighty rows", facts)] * (ratio > _STRAY_EFFECT)


def _estimates(law: Law, resampled: Resampled) -> dict[str, Estimate]:
    def estimate(name: str, logs: Floats, shifts: Floats | float = 0.0) -> Estimate:
        limits = resampled.limits(logs[0], logs[1:], shifts)
        value, low, high = map(float, np.exp(np.clip([logs[0], *limits], -700, 700)))
        return Estimate(value if high < _WIDEST[name] * low else math.nan, low, high)

    laws = [law, *resampled.laws]
    # An error in the scale of force changes the distance alone.
    found = {
        "distance": estimate(
            "distance", np.log([each.distance for each in laws]), resampled.log_scales
        ),
        "rate": estimate("rate", floats([each.log_rate_at_rest for each in laws])),
    }
    # The rate at zero force is an extrapolation along the distance.
    if found["distance"].kind != "value":
        found["rate"] = replace(found["rate"], value=math.nan)
    if law.bend:
        # Its reciprocal scatters evenly, even where the data allow a barrier of any height.
        inverses = floats([1 / each.barrier for each in laws])
        least, most = map(float, resampled.limits(inverses[0], inverses[1:]))
        unseen = 1 / (_UNSEEN_BARRIER * law.distance * law.centre)
        low, high = 1 / max(most, unseen), 1 / least if least > unseen else math.inf
        found["barrier"] = Estimate(
            law.barrier if high < _WIDEST["barrier"] * low else math.nan, low, high
        )
    return found
