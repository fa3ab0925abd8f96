"""A value, a bound or a range, and the one way to print it."""

import math
from dataclasses import dataclass, field
from typing import Literal

from .units import Unit, number


@dataclass(frozen=True)
class Estimate:
    """As much of a quantity as the data tell. `value` is NaN where they give only limits.

    The limits are 95%. One that is infinite is no limit, and neither is a lower one of 0.
    """

    value: float = math.nan
    low: float = -math.inf
    high: float = math.inf
    error: float = field(default=math.nan, kw_only=True)
    """The standard error, which is printed where there are no limits."""

    @classmethod
    def of_noise(cls, value: float, low: float, high: float) -> "Estimate":
        """A noise that cannot be told from none has only its upper limit."""
        return cls(value, low, high) if low >= high / 100 else cls(low=0.0, high=high)

    @property
    def kind(self) -> Literal["value", "limits", "lower bound", "upper limit", "unknown"]:
        if math.isfinite(self.value):
            return "value"
        if math.isfinite(self.low) and self.low != 0:
            return "limits" if math.isfinite(self.high) else "lower bound"
        return "upper limit" if math.isfinite(self.high) else "unknown"

    def parts(self, unit: Unit) -> tuple[str, str]:
        """What may be quoted, and the 95% limits of a value that has them."""
        if self.kind != "value":
            return {
                "limits": unit.interval(self.low, self.high),
                "lower bound": f"≥ {unit.text(self.low)}",
                "upper limit": f"≤ {unit.text(self.high)}",
                "unknown": "unresolved",
            }[self.kind], ""
        if math.isfinite(self.error) and not math.isfinite(self.high - self.low):
            decimals = min(max(1 - math.floor(math.log10(max(unit(self.error), 1e-3))), 0), 3)
            both = f"{unit(self.value):,.{decimals}f} ± {unit(self.error):,.{decimals}f}"
            return f"{both} {unit.label}".replace("-", "−").strip(), ""
        limits = f"95%: {number(unit(self.low))} to {number(unit(self.high))}"
        return unit.text(self.value), limits if 0 < self.high - self.low < math.inf else ""

    def text(self, unit: Unit) -> str:
        """Such as "282 nm²/s (95%: 190 to 420)", "≥ 45.0 nm²/s" or "unresolved"."""
        quoted, limits = self.parts(unit)
        return f"{quoted} ({limits})" if limits else quoted
