"""What the user has chosen about the population, as plain data that a project stores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from spa_core.energy import METHODS
from spa_core.kinetics import CALIBRATION_ERROR, check_options
from spa_core.readers import check_temperature

Teeth = Literal["unfolding", "best", "all"]


@dataclass(frozen=True, kw_only=True)
class Series:
    """A companion series, as `spa_core.read_companion` gives it."""

    label: str
    timed: bool
    time: tuple[float, ...] = field(repr=False)
    values: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Choices:
    """How one data set is pooled. Numbers are in the engine's units."""

    group_by: Literal["auto", "none", "tooth", "folder", "label", "protocol"] = "auto"
    align: Literal["auto", "stage", "contour"] = "auto"
    compared: tuple[str, ...] = ()
    """The two groups whose curves are compared; by default the first two."""
    work_share: float = 1.0
    """How much of the common range the work is counted over."""
    estimator: str = "auto"
    """The `method` of `spa_core.pmf`."""
    passage_start: float | None = None
    passage_end: float | None = None
    passage_force: float | None = None
    follows_curve: bool = False
    """Format 1 named only the selected curve, which may be a miss. The choices then belong to the
    data set that is shown with that curve."""

    def __post_init__(self) -> None:
        if not 0 < self.work_share <= 1:
            raise ValueError("the share of the work is impossible")
        if self.estimator not in METHODS:
            raise ValueError("the estimator is unknown")


@dataclass(frozen=True, kw_only=True)
class RateChoices:
    """The keywords of `spa_core.fit_kinetics`, and a temperature to replace a table's."""

    model: str = "bell"
    experiment: str = "auto"
    calibration_error: float = CALIBRATION_ERROR
    smallest_force: float | None = None
    domains: int | None = None
    temperature: float | None = None

    def __post_init__(self) -> None:
        check_options(
            self.model, self.experiment, self.calibration_error, self.smallest_force, self.domains
        )
        if self.temperature is not None:
            check_temperature(self.temperature)


@dataclass(frozen=True, kw_only=True)
class Pooling:
    """Everything is kept by `curve_key`, so that it reaches no other data and goes with its curves.

    A data set has no name of its own, and what is chosen for it is noted on each of its curves.
    """

    teeth: Mapping[str, Teeth] = field(default_factory=dict)
    mix_protocols: Mapping[str, bool] = field(default_factory=dict)
    """These two decide which data sets there are, so they hold for all curves that may be mixed."""
    choices: Mapping[str, Choices] = field(default_factory=dict)
    mixed_choices: Mapping[str, Choices] = field(default_factory=dict)
    """A curve is in the data set of its protocol, and also in the one that mixes protocols."""
    excluded: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """A time within each excluded tooth. Unlike its number, this survives the editing of teeth."""
    labels: Mapping[str, str] = field(default_factory=dict)
    companions: Mapping[str, Series] = field(default_factory=dict)
    kinetics: Mapping[str, RateChoices] = field(default_factory=dict)
    """For all curves that may be mixed. A table of ruptures has the key of its upload."""

    def noting(self, curves: Iterable[str], **values: object) -> "Pooling":
        """With each of `values` noted on all these curves, in the field of its name."""
        keys = list(curves)
        noted = {n: {**getattr(self, n), **dict.fromkeys(keys, v)} for n, v in values.items()}
        return Pooling(**vars(self) | noted)
