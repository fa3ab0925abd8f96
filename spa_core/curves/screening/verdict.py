"""Judging one curve by a complete set of rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ...display import Quantity, Statement, Units, count
from .features import CurveFeatures, Peak
from .rules import ScreeningRules

# The share of a polyprotein's increments that must be the expected one.
_REGULAR_SHARE = 0.6
# Shares of the usual force. Two molecules side by side bear twice that force, and seem to have
# half the persistence length, so the limits lie between one molecule's values and theirs.
_WEAK, _STRONG, _SOFT = 0.55, 1.5, 0.75
# A generous limit on the factor by which ten times the speed raises the unfolding force.
_PER_DECADE = 1.25

STEPS = {
    "caught": ("no molecule",),
    "surface": ("surface only",),
    "peaks": ("too few peaks", "too many peaks"),
    "shape": ("not stretched",),
    "increment": ("other increments",),
    "force": ("weak peaks",),
    "detachment": ("no detachment", "weak detachment"),
    "double": ("strong double", "staggered double", "second tether", "several strands"),
}
"""The steps of screening in their order, each with the kinds of reason that it gives."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    score: float
    """From 0 to 1: how well the curve shows the pattern. What the rules pass has 0.5 or more."""
    reasons: tuple[Statement, ...] = ()
    """Why the rules refuse it, in the order of their steps."""
    teeth: tuple[int, ...] = ()
    """The indices of the teeth that show the pattern."""
    decision: bool | None = None
    """The user's own, which overrules the rules."""

    @property
    def accepted(self) -> bool:
        return not self.reasons if self.decision is None else self.decision

    @property
    def double(self) -> bool:
        """Whether two molecules were probably pulled at once."""
        return any(reason.kind in STEPS["double"] for reason in self.reasons)

    @property
    def message(self) -> str:
        return " ".join(reason.text(Units()) for reason in self.reasons)


_WHOLE = Verdict(score=1.0, teeth=(0,))
_MISS = Verdict(score=0.0, reasons=(Statement("no molecule"),))


def beyond(curve: CurveFeatures, zone: float | None) -> list[Peak]:
    return [peak for peak in curve.peaks if peak.extension >= (zone or 0)]


def judge(curve: CurveFeatures, rules: ScreeningRules) -> Verdict:
    if curve.whole:
        return _WHOLE
    if not curve.peaks:
        return _MISS
    peaks = beyond(curve, rules.surface_zone)
    if not peaks:
        zone = Quantity(rules.surface_zone or 0, "nm")
        return Verdict(score=0.01, reasons=(Statement("surface only", {"zone": zone}),))
    steps = peaks[:-1]
    regular = [peak for peak in steps if _adds(peak.increment, rules)]
    stretched = sum(peak.is_stretched for peak in peaks)
    reasons = _number_of_peaks(len(peaks), rules)
    if rules.experiment != "any" and 2 * stretched < len(peaks):
        reasons.append(Statement("not stretched"))
    reasons += _spacing(steps, regular, rules)
    if rules.experiment == "polyprotein":
        reasons += _strength(regular or steps, rules, curve.speed)
    reasons += _ending(curve, rules)
    if rules.experiment == "polyprotein":
        reasons += _side_by_side(steps, rules, curve.speed) or _several_strands(peaks, rules)
    elif rules.experiment == "single" and stretched > (rules.most_peaks or math.inf):
        reasons.append(Statement("second tether"))
    elif rules.experiment == "single":
        reasons += _side_by_side(peaks[-1:], rules, curve.speed) or _several_strands(peaks, rules)

    quality = 1 / (1 + 10 * sum(peak.misfit for peak in peaks) / len(peaks))
    if rules.experiment == "polyprotein":
        quality *= len(regular) / (len(steps) + 1)
    elif rules.experiment == "single":
        quality /= len(peaks)
    score = 0.02 + 0.47 * quality / len(reasons) if reasons else 0.5 + 0.5 * quality
    shown = [*regular, peaks[-1]]
    return Verdict(score=score, reasons=tuple(reasons), teeth=tuple(peak.tooth for peak in shown))


def _adds(increment: float, rules: ScreeningRules, domains: int = 1) -> bool:
    if not (rules.increment and rules.increment_tolerance):
        return True
    return abs(increment - domains * rules.increment) <= rules.increment_tolerance


def _number_of_peaks(peaks: int, rules: ScreeningRules) -> list[Statement]:
    if peaks < (rules.fewest_peaks or 0):
        kind, limit = "too few peaks", rules.fewest_peaks
    elif peaks > (rules.most_peaks or math.inf):
        kind, limit = "too many peaks", rules.most_peaks
    else:
        return []
    return [Statement(kind, {"peaks": count(peaks, "peak"), "limit": str(limit)})]


def _spacing(
    steps: Sequence[Peak], regular: Sequence[Peak], rules: ScreeningRules
) -> list[Statement]:
    if len(regular) == len(steps):
        return []
    # Two domains that unfold together speak neither for a curve nor against it.
    judged = sum(peak in regular or not _adds(peak.increment, rules, 2) for peak in steps)
    needed = min((rules.fewest_peaks or 0) - 1, len(steps))
    if len(regular) >= max(_REGULAR_SHARE * judged, needed, 1):
        return []
    facts: dict[str, Quantity | str] = {
        "regular": str(len(regular)),
        "all": count(len(steps), "increment"),
        "increment": Quantity(rules.increment or 0, "nm"),
        "tolerance": Quantity(rules.increment_tolerance or 0, "nm", 2),
    }
    return [Statement("other increments", facts)]


def _force_range(rules: ScreeningRules, speed: float) -> tuple[float, float]:
    """Within which one molecule unfolds at this speed."""
    if not rules.usual_force:
        return 0.0, math.inf
    usual = rules.usual_speed
    decades = math.log10(speed) - math.log10(usual) if usual and speed > 0 else 0.0
    shift = _PER_DECADE**decades
    return _WEAK * rules.usual_force * min(shift, 1), _STRONG * rules.usual_force * max(shift, 1)


def _strength(steps: Sequence[Peak], rules: ScreeningRules, speed: float) -> list[Statement]:
    if steps and (force := median(peak.force for peak in steps)) < _force_range(rules, speed)[0]:
        return [Statement("weak peaks", _beside_usual(force, rules))]
    return []


def _ending(curve: CurveFeatures, rules: ScreeningRules) -> list[Statement]:
    if not curve.detaches:
        return [Statement("no detachment")] if rules.experiment == "single" else []
    force, least = curve.peaks[-1].force, rules.detachment_force or 0
    if force >= least:
        return []
    facts = {"force": Quantity(force, "pN"), "limit": Quantity(least, "pN")}
    return [Statement("weak detachment", facts)]


def _side_by_side(steps: Sequence[Peak], rules: ScreeningRules, speed: float) -> list[Statement]:
    """A high force alone is no sign: refusing it would cut the top off the forces' histogram."""
    least, most = _force_range(rules, speed)
    soft = _SOFT * (rules.usual_persistence or math.inf)
    strong = [peak.force for peak in steps if peak.force > most and peak.persistence < soft]
    if strong and len(strong) >= min(2, len(steps)):
        return [Statement("strong double", _beside_usual(median(strong), rules))]
    # Two molecules out of step unfold in turn, so that every second peak keeps the spacing.
    split = sum(
        not (_adds(one.increment, rules) or _adds(other.increment, rules))
        and _adds(one.increment + other.increment, rules)
        and min(one.force, other.force) > least
        for one, other in pairwise(steps)
    )
    return [Statement("staggered double")] if split and split + len(strong) >= 2 else []


def _several_strands(peaks: Sequence[Peak], rules: ScreeningRules) -> list[Statement]:
    longest, least = max(peak.persistence for peak in peaks), rules.least_persistence or 0
    if not 0 < longest < least or not any(peak.is_stretched for peak in peaks):
        return []
    facts = {"length": Quantity(longest, "nm", 2), "limit": Quantity(least, "nm", 2)}
    return [Statement("several strands", facts)]


def _beside_usual(force: float, rules: ScreeningRules) -> dict[str, Quantity]:
    return {"force": Quantity(force, "pN"), "usual": Quantity(rules.usual_force or 0, "pN")}
