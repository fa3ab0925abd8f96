"""Every setting, defined once. The sidebar, links, saved files and command options follow this."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, get_args

from spa_core import NOISE_SCHEMES, InputError, Trace
from spa_core.checks import MOST_LAG
from spa_core.display import ENERGY_UNITS, LENGTH_UNITS, Units, units_for
from spa_core.fitting import MOST_STRIDE, MOST_WINDOWS, NoiseScheme
from spa_core.work import MOST_PATHS


@dataclass(frozen=True)
class Setting:
    label: str = ""
    help: str = ""
    kind: type = str
    limits: tuple[float, float] | None = None
    """A whole number may equal them; a fraction must lie between them."""
    choices: tuple[Any, ...] = ()
    """All the values that are allowed or, where there are limits, those that the page offers."""
    name: str = ""
    default: Any = ""
    """If this is None, the setting may be left to the data. That is written "auto"."""

    @property
    def allowed(self) -> str:
        if not self.limits:
            return f"one of {', '.join(map(str, self.choices))}"
        least, most = self.limits
        if self.kind is float:
            return f"a number between {least} and {most}"
        return f"a whole number from {least} to {most:,}" + ", or auto" * (self.default is None)

    def check(self, value: Any) -> None:
        if not self._allows(value):
            raise InputError(f"{self.name} must be {self.allowed}")

    def parse(self, text: str) -> Any:
        """The value that `text` spells. Raises InputError if it is not allowed."""
        value: Any = text.strip()
        convert = {"True": True, "False": False}.get if self.kind is bool else self.kind
        with suppress(ValueError):
            value = None if value == "auto" and self.default is None else convert(value)
        self.check(value)
        return value

    def _allows(self, value: Any) -> bool:
        if value is None or isinstance(value, str) != (self.kind is str):
            return value is None and self.default is None
        if not self.limits:
            return value in self.choices
        least, most = self.limits
        return least < value < most if self.kind is float else least <= value <= most


class _Checked:
    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            (SETTINGS | DISPLAY)[name].check(value)


@dataclass(frozen=True, kw_only=True)
class Settings(_Checked):
    """What changes the numbers. `windows` and `stride` stop at the most that a tooth allows."""

    windows: Annotated[
        int | None,
        Setting("Windows M", "How many pieces the selection is cut into.", int, (1, MOST_WINDOWS)),
    ] = None
    noise: Annotated[
        NoiseScheme,
        Setting(
            "Noise scheme",
            "How instrument noise is told from thermal motion.",
            choices=tuple(NOISE_SCHEMES),
        ),
    ] = "auto"
    stride: Annotated[
        int, Setting("Stride", "Use only every so many samples.", int, (1, MOST_STRIDE))
    ] = 1
    alpha: Annotated[
        float,
        Setting(
            "Level α",
            "How often the test may reject a window where the model is right.",
            float,
            (0, 1),
            (0.001, 0.005, 0.01, 0.02, 0.05, 0.1),
        ),
    ] = 0.05
    lag: Annotated[
        int,
        Setting(
            "Q-test lag",
            "How many samples apart the residuals are that Q compares.",
            int,
            (1, MOST_LAG),
            tuple(range(1, MOST_LAG + 1)),
        ),
    ] = 1
    paths: Annotated[
        int,
        Setting(
            "Work paths",
            "How many repeats of the pull are simulated.",
            int,
            (2, MOST_PATHS),
            (500, 2500, 10_000, 50_000),
        ),
    ] = 2500
    seed: Annotated[
        int, Setting("Seed", "The same seed gives the same simulated work.", int, (0, 2**31))
    ] = 0


@dataclass(frozen=True, kw_only=True)
class Display(_Checked):
    """What changes only how the numbers are shown."""

    md_length: Annotated[
        str, Setting("MD length", "The unit of length for MD.", choices=tuple(LENGTH_UNITS))
    ] = "nm"
    energy: Annotated[
        str, Setting("Work unit", "“auto” is pN·nm for AFM and kT for MD.", choices=ENERGY_UNITS)
    ] = "auto"
    normal_lines: Annotated[
        bool,
        Setting(
            "N(0, 1) lines in the Q-test",
            "The large-sample 5% and 1% lines, for comparison. They decide nothing.",
            bool,
            choices=(False, True),
        ),
    ] = False
    chain: Annotated[
        bool,
        Setting(
            "Polymer chain",
            "Overlay the tooth's chain, as chosen on the Curve tab.",
            bool,
            choices=(False, True),
        ),
    ] = True

    def units(self, trace: Trace) -> Units:
        return units_for(trace, md_length=self.md_length, energy=self.energy)


def _schema(kind: type) -> dict[str, Setting]:
    return {
        field.name: replace(get_args(field.type)[1], name=field.name, default=field.default)
        for field in fields(kind)
    }


SETTINGS, DISPLAY = _schema(Settings), _schema(Display)


def within_limits(saved: Mapping[str, Any]) -> dict[str, Any]:
    """Older files could ask for more than a fit ever used, so their results stay the same."""
    limits = {"windows": MOST_WINDOWS, "stride": MOST_STRIDE}
    return {**saved} | {n: most for n, most in limits.items() if (saved.get(n) or 0) > most}
