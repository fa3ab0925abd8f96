"""The user's own screening rules and decisions, as plain data that a project stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from spa_core import ScreeningRules


@dataclass(frozen=True, kw_only=True)
class ScreeningChoices:
    rules: ScreeningRules = field(default_factory=ScreeningRules)
    """What these leave at None is proposed from the curves."""
    demo_rules: ScreeningRules = field(default_factory=ScreeningRules)
    """Kept apart, so that a rule tried on a demo never reaches the user's data."""
    decisions: Mapping[str, bool] = field(default_factory=dict)
    """By `curve_key`: True accepts the curve, and False rejects it."""

    def rules_for(self, *, demo: bool) -> ScreeningRules:
        return self.demo_rules if demo else self.rules

    def with_rules(self, rules: ScreeningRules, *, demo: bool) -> "ScreeningChoices":
        return replace(self, demo_rules=rules) if demo else replace(self, rules=rules)

    def deciding(self, key: str, accepted: bool | None) -> "ScreeningChoices":
        """None leaves the curve to the rules again."""
        others = {curve: kept for curve, kept in self.decisions.items() if curve != key}
        return replace(self, decisions=others if accepted is None else others | {key: accepted})
