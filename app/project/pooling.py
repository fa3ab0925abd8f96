"""What the user has chosen about the population, as plain data that a project stores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Series:
    """A companion series, as `spa_core.read_companion` gives it."""

    label: str
    timed: bool
    time: tuple[float, ...] = field(repr=False)
    values: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Pooling:
    """Mappings are by `curve_key`, and numbers are in the engine's units."""

    teeth: Literal["unfolding", "best", "all"] = "unfolding"
    group_by: Literal["auto", "none", "tooth", "folder", "label", "protocol"] = "auto"
    align: Literal["auto", "stage", "contour"] = "auto"
    mix_protocols: bool = False
    excluded: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """A time within each excluded tooth. Unlike its number, this survives the editing of teeth."""
    labels: Mapping[str, str] = field(default_factory=dict)
    companions: Mapping[str, Series] = field(default_factory=dict)
    compared: tuple[str, ...] = ()
    """The two groups whose curves are compared; by default the first two."""
    work_share: float = 1.0
    """How much of the common range the work is counted over."""
    passage_start: float | None = None
    passage_end: float | None = None
    passage_force: float | None = None

    def only(self, keeps: Callable[[str], bool]) -> "Pooling":
        """Without the choices for the curves that `keeps` turns down."""
        return replace(
            self,
            excluded={key: times for key, times in self.excluded.items() if keeps(key)},
            labels={key: label for key, label in self.labels.items() if keeps(key)},
            companions={key: series for key, series in self.companions.items() if keeps(key)},
        )
