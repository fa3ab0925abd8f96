"""What a curve must show to count."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from ...errors import InputError, require_number

Experiment = Literal["polyprotein", "single", "any"]
EXPERIMENTS: tuple[Experiment, ...] = get_args(Experiment)


@dataclass(frozen=True, kw_only=True)
class ScreeningRules:
    """In pN and nm. What is left at None is proposed from the curves, and 0 turns a rule off."""

    experiment: Experiment | None = None
    """A "polyprotein", "single" ruptures, or "any" curve that has a tooth."""
    surface_zone: float | None = None
    """Peaks at a smaller extension are ignored."""
    fewest_peaks: int | None = None
    """Beyond the surface zone, the detachment included."""
    most_peaks: int | None = None
    increment: float | None = None
    """The contour length that each unfolding should add."""
    increment_tolerance: float | None = None
    """How far an increment may lie from that; 0 turns the rule on increments off."""
    usual_force: float | None = None
    """At which one molecule gives way. Weak peaks and doubles are judged against it."""
    usual_speed: float | None = None
    """At which they do so, nm/s. A curve at another speed is allowed a wider range of force."""
    usual_persistence: float | None = None
    """The apparent persistence length of one molecule. Doubles are judged against it."""
    least_persistence: float | None = None
    """Several strands are being pulled if no tooth has this apparent persistence length."""
    detachment_force: float | None = None
    """The least force of the last peak."""

    def __post_init__(self) -> None:
        if self.experiment is not None and not (
            isinstance(self.experiment, str) and self.experiment in EXPERIMENTS
        ):
            raise InputError(
                f'There is no experiment {self.experiment!r}. Use "polyprotein", "single" or "any".'
            )
        for name, value in vars(self).items():
            if name == "experiment" or value is None:
                continue
            what = f"The rule “{name.replace('_', ' ')}”"
            number, counts = require_number(value, what), name.endswith("peaks")
            if number < 0 or (counts and number % 1):
                kind = "a whole number" if counts else "a number"
                raise InputError(f"{what} is {value}. Give {kind} of 0 or more.")
            object.__setattr__(self, name, int(number) if counts else number)
        if self.most_peaks and (self.fewest_peaks or 0) > self.most_peaks:
            raise InputError(
                f"No curve can have at least {self.fewest_peaks} peaks and at most "
                f"{self.most_peaks}. Change one of the two rules."
            )

    def filled(self, **proposed: object) -> "ScreeningRules":
        """With these values for the rules that are still None."""
        missing = {name: value for name, value in proposed.items() if getattr(self, name) is None}
        return replace(self, **missing)  # type: ignore[arg-type]
