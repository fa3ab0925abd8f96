"""Rules from the pattern that recurs in a day's curves.

Most curves of a real day are junk, so an average over all peaks would describe the junk. Each
peak gets a weight for how unlikely it is to be chance, and the densest cluster is taken.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats, floats
from .features import CurveFeatures, Peak
from .rules import ScreeningRules
from .verdict import beyond, judge

# Like domains of one curve agree within these shares.
_LIKE_INCREMENT, _LIKE_FORCE = 0.12, 0.4
# The relative spread of increments, and of the lengths of one kind of tether.
_INCREMENT_SPREAD, _TETHER_SPREAD = 0.06, 0.15
_BROAD_SCATTER = 0.5
# A lone peak arises by chance far more readily than an increment that repeats within a curve.
_LONE_PEAKS_PER_INCREMENT = 4
# Single ruptures are the pattern only if this share of the curves with teeth shows one.
_SINGLE_SHARE = 0.1


def complete(curves: Sequence[CurveFeatures], given: ScreeningRules) -> ScreeningRules:
    """`given`, with a proposal in place of each None."""
    if None not in vars(given).values():
        return given
    caught = [curve for curve in curves if curve.peaks]
    experiment = given.experiment or _experiment(caught)
    proposer = {"polyprotein": _polyprotein, "single": _single}.get(experiment)
    rules = given.filled(experiment=experiment)
    if proposer:
        rules = proposer(caught, rules)
    return rules.filled(**dict.fromkeys(vars(rules), 0))


def _experiment(caught: Sequence[CurveFeatures]) -> str:
    """Told by the curves alone, so that changing a rule never changes the kind of experiment."""

    def passed(rules: ScreeningRules) -> list[int]:
        verdicts = (judge(curve, rules) for curve in caught)
        return [len(verdict.teeth) for verdict in verdicts if verdict.accepted]

    sawtooth = complete(caught, ScreeningRules(experiment="polyprotein"))
    increments = sum(teeth - 1 for teeth in passed(sawtooth)) if sawtooth.increment else 0
    singles = len(passed(complete(caught, ScreeningRules(experiment="single"))))
    if increments and increments * _LONE_PEAKS_PER_INCREMENT >= singles:
        return "polyprotein"
    return "single" if singles and singles >= _SINGLE_SHARE * len(caught) else "any"


def _polyprotein(caught: Sequence[CurveFeatures], rules: ScreeningRules) -> ScreeningRules:
    reaches = [curve.adhesion_reach for curve in caught if curve.adhesion_reach]
    rules = rules.filled(
        surface_zone=math.ceil(np.quantile(reaches, 0.9)) if reaches else 0,
        fewest_peaks=min(3, rules.most_peaks or 3),
    )
    steps, votes, speeds = [], [], []
    for curve in caught:
        peaks = beyond(curve, rules.surface_zone)
        clean = [
            peak
            for peak, following in pairwise(peaks)
            if peak.increment > 0 and following.is_stretched
        ]
        steps += clean
        speeds += [curve.speed] * len(clean)
        votes += [sum(_alike(peak, other) for other in clean) - 1 for peak in clean]
    if not steps:
        return rules
    # Where no curve repeats itself, as with one domain, the curves must agree with each other.
    weights = floats(votes) if any(votes) else np.ones(len(steps))
    increments = floats([peak.increment for peak in steps])
    centre = rules.increment or _mode(increments, weights, _INCREMENT_SPREAD)
    near = np.abs(increments - centre) < 2 * _LIKE_INCREMENT * centre
    if not near.any():
        return rules.filled(increment_tolerance=_rounded(0.15 * centre, 2))
    weights = weights[near] + 1e-3
    centre = rules.increment or _median(increments[near], weights)
    scatter = _spread(increments[near] - centre, weights)
    rules = _one_molecule(rules, floats(steps)[near], floats(speeds)[near], weights)
    return rules.filled(
        increment=_rounded(centre),
        increment_tolerance=_rounded(min(max(3 * scatter, 0.15 * centre), 0.3 * centre), 2),
        detachment_force=_rounded((rules.usual_force or 0) / 2, 2),
    )


def _single(caught: Sequence[CurveFeatures], rules: ScreeningRules) -> ScreeningRules:
    """No least force is proposed, since it would cut the foot off the forces' histogram."""
    rules = rules.filled(fewest_peaks=1, most_peaks=max(rules.fewest_peaks or 1, 1))
    ended = [
        curve
        for curve in caught
        if curve.detaches
        and curve.peaks[-1].is_stretched
        and curve.peaks[-1].extension >= (rules.surface_zone or 0)
    ]
    if not ended:
        return rules
    extensions = floats([curve.peaks[-1].extension for curve in ended])
    # Unspecific peaks crowd near the surface and come in company.
    weights = extensions / floats([len(curve.peaks) for curve in ended])
    offsets = np.log(extensions / (centre := _mode(extensions, weights, _TETHER_SPREAD)))
    near = np.abs(offsets) < 4 * _TETHER_SPREAD
    weights = weights[near]
    shortest = math.exp(-3 * _spread(offsets[near], weights))
    peaks, speeds = floats([c.peaks[-1] for c in ended]), floats([c.speed for c in ended])
    return _one_molecule(rules, peaks[near], speeds[near], weights).filled(
        surface_zone=_rounded(centre * min(max(shortest, 0.4), 0.7), 2)
    )


def _one_molecule(
    rules: ScreeningRules, peaks: Floats, speeds: Floats, weights: Floats
) -> ScreeningRules:
    """What is usual among these peaks, one to a row, once likely doubles are set aside."""
    _, _, forces, _, lengths, _ = peaks.T
    lengths = np.maximum(lengths, 1e-3)
    usual = _mode(lengths, weights, _TETHER_SPREAD)
    # Doubles lie below one molecule's persistence length, so only those above tell its scatter.
    offsets = np.log(lengths / usual)
    above = offsets > 0
    seen = _spread(offsets[above], weights[above]) if above.any() else 0.0
    # A few teeth cannot show that the scatter is small, so one broad value is counted in.
    scatter = math.sqrt((above.sum() * seen**2 + _BROAD_SCATTER**2) / (above.sum() + 1))
    least = usual * min(math.exp(-2.5 * scatter), math.sqrt(0.5))
    alone = weights * (lengths >= least)
    return rules.filled(
        usual_force=_rounded(_median(forces, alone)),
        usual_speed=_rounded(max(_median(speeds, alone), 0)),
        usual_persistence=_rounded(usual, 2),
        least_persistence=_rounded(least, 2),
    )


def _alike(one: Peak, other: Peak) -> bool:
    return (
        abs(one.increment - other.increment) <= _LIKE_INCREMENT * one.increment
        and abs(one.force - other.force) <= _LIKE_FORCE * one.force
    )


def _mode(values: Floats, weights: Floats, spread: float) -> float:
    """The value around which the weights are densest, on a logarithmic scale."""
    from scipy.ndimage import gaussian_filter1d

    logs, step = np.log(values), spread / 8
    bins = np.rint((logs - logs.min()) / step).astype(int)
    density = gaussian_filter1d(np.bincount(bins, weights), spread / step, mode="constant")
    return math.exp(logs.min() + step * int(np.argmax(density)))


def _median(values: ArrayLike, weights: Floats) -> float:
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return float(floats(values)[order][np.searchsorted(totals, totals[-1] / 2)])


def _spread(offsets: Floats, weights: Floats) -> float:
    """A standard deviation that outliers do not move."""
    return 1.4826 * _median(np.abs(offsets), weights)


def _rounded(value: float, digits: int = 3) -> float:
    """So that the rule that is shown is the rule that is applied."""
    return float(f"{value:.{digits}g}")
