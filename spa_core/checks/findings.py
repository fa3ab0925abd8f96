"""What a check can find, and what the user can do about it."""

from dataclasses import dataclass, field

from ..display import Statement, Tone, Units
from ..fitting.noise import NoiseScheme

# The numbers of a fit already allow for these.
_ALLOWED_FOR = ("probe", "unresolved", "vibration", "inertia", "band")


@dataclass(frozen=True, kw_only=True)
class Remedy:
    """Settings to change; None leaves one as it is."""

    noise: NoiseScheme | None = None
    windows: int | None = None
    stride: int | None = None
    time_range: tuple[float, float] | None = None

    @property
    def label(self) -> str:
        if self.noise:
            return "Fit the filter" if self.noise == "filtered" else "Estimate the noise jointly"
        if self.windows:
            return f"Use {self.windows} windows"
        return "Use every sample" if self.stride else "Fit the longest undisturbed part"


@dataclass(frozen=True, kw_only=True)
class Finding(Statement):
    cause: str
    """One of `display.CAUSES`. `kind` tells the cases of a cause apart."""
    windows: tuple[int, ...] = ()
    """The rejected windows that this accounts for, counted from 0."""
    remedy: Remedy | None = None
    units: Units = field(default_factory=Units, repr=False)
    """Those of `message`."""

    @property
    def message(self) -> str:
        return self.text(self.units)

    @property
    def tone(self) -> Tone:
        return "info" if self.cause in _ALLOWED_FOR or self.kind == "filter fitted" else "warning"
