"""Units and number formats for readers. All computation is in pN, nm and s."""

import math
from dataclasses import dataclass
from typing import Any

from .. import units
from ..errors import InputError, require
from ..trace import Trace

LENGTH_UNITS = {"nm": 1.0, "Å": units.ANGSTROM}
ENERGY_UNITS = ("auto", "kT", "pN·nm", "kcal/mol", "kJ/mol")


@dataclass(frozen=True)
class Unit:
    """A unit on screen. Calling it converts numbers or arrays from the engine's units."""

    label: str
    size: float = 1.0
    """One of this unit, in the engine's units."""

    def __call__(self, values: Any) -> Any:
        return values / self.size

    def to_engine(self, values: Any) -> Any:
        return values * self.size

    def per(self, other: "Unit") -> "Unit":
        return Unit(f"{self.label}/{other.label}", self.size / other.size)

    def axis(self, quantity: str) -> str:
        return f"{quantity} ({self.label})"

    @property
    def bare(self) -> "Unit":
        """For the cells of a table whose header names the unit."""
        return Unit("", self.size)

    def text(self, value: float, digits: int = 3) -> str:
        shown = f"{number(self(value), digits)} {self.label}"
        return shown.strip() if math.isfinite(value) else "–"

    def interval(self, low: float, high: float) -> str:
        return f"{number(self(low))} to {self.text(high)}"


@dataclass(frozen=True, kw_only=True)
class Units:
    length: Unit = Unit("nm")
    time: Unit = Unit("s")
    energy: Unit = Unit("pN·nm")
    force: Unit = Unit("pN")

    @property
    def stiffness(self) -> Unit:
        return self.force.per(self.length)

    @property
    def speed(self) -> Unit:
        return self.length.per(self.time)

    @property
    def diffusion(self) -> Unit:
        return Unit(f"{self.length.label}²", self.length.size**2).per(self.time)

    def shown(self, label: str) -> Unit:
        """What takes the place of one of the engine's units."""
        return {
            "": Unit(""),
            "pN": self.force,
            "nm": self.length,
            "s": self.time,
            "Hz": Unit("Hz") if self.time.size == 1 else Unit("THz", 1e12),
            "nm/s": self.speed,
            "nm²/s": self.diffusion,
            "pN·nm": self.energy,
        }[label]


def units_for(trace: Trace, *, md_length: str = "nm", energy: str = "auto") -> Units:
    """nm, s and pN·nm for an experiment; `md_length`, ps and kT for a simulation."""
    if require(md_length, str, "units_for") not in LENGTH_UNITS or (
        require(energy, str, "units_for") not in ENERGY_UNITS
    ):
        known = ", ".join([*LENGTH_UNITS, *ENERGY_UNITS])
        raise InputError(f"There are no units {md_length!r} and {energy!r}. Use two of {known}.")
    simulated = require(trace, Trace, "units_for").origin == "simulation"
    if energy == "auto":
        energy = "kT" if simulated else "pN·nm"
    length = md_length if simulated else "nm"
    time = Unit("ps", units.PICOSECOND) if simulated else Unit("s")
    return Units(
        length=Unit(length, LENGTH_UNITS[length]),
        time=time if trace.has_clock else Unit("sample"),
        energy=energy_unit(energy, trace.thermal_energy),
    )


def energy_unit(name: str, thermal_energy: float) -> Unit:
    molar = {"kcal/mol": units.KCAL_PER_MOL, "kJ/mol": units.KJ_PER_MOL}
    return Unit(name, {"kT": thermal_energy, "pN·nm": 1.0, **molar}[name])


def number(value: float, digits: int = 3) -> str:
    """`digits` significant figures, with an exponent only where the number would be unwieldy."""
    if not math.isfinite(value):
        return "–"
    rounded = float(f"{value:.{digits}g}")
    if rounded == 0:
        return "0"
    if 1e-4 <= abs(rounded) < 1e7:
        decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
        text = f"{rounded:,.{decimals}f}"
    else:
        text = f"{rounded:.{digits - 1}e}"
    return text.replace("-", "−")


def probability(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else number(p_value, 2)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
