"""Screening a day's curves, and counting what each step leaves."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ...errors import InputError, require, require_each
from ..teeth import Tooth
from .features import CurveFeatures, curve_features
from .proposal import complete
from .rules import ScreeningRules
from .verdict import STEPS, Verdict, judge

Curves = Iterable[Sequence[Tooth] | CurveFeatures]


class Step(NamedTuple):
    name: str
    """ "all", then each rule's step, then "rejected by hand" and "accepted by hand"."""
    change: int
    left: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Screening:
    rules: ScreeningRules
    """As applied: the given ones, and proposals for the rest."""
    verdicts: tuple[Verdict, ...] = field(repr=False)
    """One for each curve, in the order given."""

    @property
    def accepted(self) -> list[int]:
        """The indices of the curves that count."""
        return [index for index, verdict in enumerate(self.verdicts) if verdict.accepted]

    @cached_property
    def counts(self) -> tuple[Step, ...]:
        """A refused curve is counted at the first step that it fails."""
        first = Counter(verdict.reasons[0].kind for verdict in self.verdicts if verdict.reasons)
        overruled = Counter(v.decision for v in self.verdicts if v.decision == bool(v.reasons))
        changes = {name: -sum(first[kind] for kind in kinds) for name, kinds in STEPS.items()}
        changes |= {"rejected by hand": -overruled[False], "accepted by hand": overruled[True]}
        steps = [Step("all", 0, len(self.verdicts))]
        for name, change in changes.items():
            steps.append(Step(name, change, steps[-1].left + change))
        return tuple(steps)

    def decided(self, decisions: Mapping[int, bool]) -> "Screening":
        """With the user's own decisions, by the index of the curve: True accepts it.

        A miss has no tooth to accept, so it stays refused.
        """
        verdicts = list(self.verdicts)
        for index, decision in decisions.items():
            if index not in range(len(verdicts)):
                raise InputError(f"There is no curve {index!r} among these {len(verdicts)}.")
            if verdicts[index].score > 0:
                verdicts[index] = replace(verdicts[index], decision=bool(decision))
        return replace(self, verdicts=tuple(verdicts))


def propose_rules(curves: Curves, rules: ScreeningRules | None = None) -> ScreeningRules:
    """Rules for the pattern that recurs in these curves. Whatever `rules` sets is kept.

    Each curve is given as what `find_teeth` found in it, or as its `curve_features`.
    """
    return complete(_features(curves, "propose_rules"), _given(rules, "propose_rules"))


def screen(curves: Curves, rules: ScreeningRules | None = None) -> Screening:
    """Score each curve, and accept or refuse it. The arguments are those of `propose_rules`.

    Under complete rules a verdict depends on its own curve only, so a day can be taken in parts.
    """
    features = _features(curves, "screen")
    rules = complete(features, _given(rules, "screen"))
    return Screening(rules=rules, verdicts=tuple(judge(curve, rules) for curve in features))


def _features(curves: Curves, taker: str) -> list[CurveFeatures]:
    return [
        curve
        if isinstance(curve, CurveFeatures)
        else curve_features(require_each(curve, Tooth, taker))
        for curve in require_each(curves, object, taker)
    ]


def _given(rules: ScreeningRules | None, taker: str) -> ScreeningRules:
    return ScreeningRules() if rules is None else require(rules, ScreeningRules, taker)
