"""One cantilever or trap with its detector, as the free parts of its curves show them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from ..arrays import Floats
from ..blas import one_blas_thread
from ..recording.bands import Bands, pooled
from ..recording.candidates import AMPLITUDE, FREE, LINE, MASS, NOISE, WAKE
from ..recording.choice import FREE_BEAD, FREE_PROBE, Choice, Repertoire, choose, with_term
from ..recording.detector_noise import passed_noise
from ..recording.evidence import CandidateFit, Evidence, band_table
from ..recording.fluctuations import LINEAR, split
from ..recording.limits import Level, derived_limits, diffusion_level, level_limits
from ..recording.spectrum import COUNT, FREQUENCY, POWER, SPAN, STEP, spectrum
from ..thresholds import CALIBRATION_TOLERANCE, STIFFEST_TRAP, WIDEST_LIMITS
from ..units import BOLTZMANN, Z_95
from .free_motion import Direction, FreeMotion, Stretch

Interval = tuple[float, float]
Calibration = Literal["ok", "suspect", "averaged", "unknown"]
_UNKNOWN = (np.nan, np.nan, np.nan)


@dataclass(frozen=True, kw_only=True)
class Vibration:
    frequency: float
    """Hz."""
    amplitude: float
    """nm, of the sine that has the same power."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PooledSpectrum:
    """One-sided densities of the deflection in nm²/Hz, at one sampling rate."""

    sample_rate: float
    frequency: Floats
    measured: Floats
    model: Floats
    """The sum of the next three. All are NaN above the frequencies that the model describes."""
    thermal: Floats
    detector: Floats
    vibration: Floats


def by_time_step(stretches: Iterable[Stretch]) -> dict[float, list[Stretch]]:
    """Clocks that differ only by their rounding count as one. The fastest comes first."""
    found: dict[float, list[Stretch]] = {}
    for stretch in sorted(stretches, key=lambda stretch: stretch.time_step):
        last = next(reversed(found), 0.0)
        step = last if stretch.time_step < 1.002 * last else stretch.time_step
        found.setdefault(step, []).append(stretch)
    return found


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Instrument:
    """In pN, nm, s and K. Intervals are 95%, and NaN means that the data cannot tell.

    Nothing is fitted until it is asked for.
    """

    motions: tuple[FreeMotion, ...]
    """The free parts that were pooled."""
    spring_constant: float
    temperature: float
    left_out: tuple[FreeMotion, ...] = ()
    """Curves that use this instrument, but whose own free parts are disturbed."""
    others: tuple["Instrument", ...] = ()
    """Those of the curves after, or before, a change of cantilever or of alignment."""
    _recalibrated: dict[Interval, "Instrument"] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, *motions: FreeMotion, left_out: Iterable[FreeMotion] = ()) -> "Instrument":
        # In an order of their own, so that no sum depends on the order of the files.
        motions = tuple(sorted(motions, key=lambda motion: motion.key))
        return cls(
            motions=motions,
            spring_constant=motions[0].spring_constant,
            temperature=motions[0].temperature,
            left_out=tuple(left_out),
        )

    def __repr__(self) -> str:
        return f"Instrument({len(self.motions)} curves, k={self.spring_constant:.4g} pN/nm)"

    @property
    def curves(self) -> tuple[str, ...]:
        """The names of the curves that measured it."""
        return tuple(sorted(motion.name for motion in self.motions))

    @property
    def still(self) -> bool:
        """Whether thermal recordings measured it, and not the free parts of pulls."""
        return self.motions[0].still

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(motion.key for motion in (*self.motions, *self.left_out))

    def calibrated(self, spring_constant: float, temperature: float) -> "Instrument":
        """The same deflections, read with these constants."""
        constants = spring_constant, temperature
        if constants == (self.spring_constant, self.temperature):
            return self
        changed = replace(self, spring_constant=spring_constant, temperature=temperature)
        return self._recalibrated.setdefault(constants, changed)

    def only(self, direction: Direction) -> "Instrument | None":
        """What the approaches, or the retracts, give by themselves."""
        motions = (
            replace(motion, stretches=kept)
            for motion in self.motions
            if (kept := tuple(s for s in motion.stretches if s.direction == direction))
        )
        part = replace(self, motions=tuple(motions), others=())
        return part if part.motions else None

    @property
    def thermal_energy(self) -> float:
        return BOLTZMANN * self.temperature

    @property
    def thermal_variance(self) -> float:
        """kT/k in nm², the unit of power inside the fit."""
        return self.thermal_energy / self.spring_constant

    @cached_property
    def tick(self) -> float:
        """The shortest time step in s, the unit of time inside the fit."""
        return min(s.time_step for motion in self.motions for s in motion.stretches)

    def table(self, bands: Bands, time_step: float) -> Floats:
        """A free stretch's bands in the units of the fit."""
        step = time_step / self.tick
        return band_table(replace(bands, power=bands.power / self.thermal_variance), step, step)

    @cached_property
    def tables(self) -> list[Floats]:
        """The pooled spectrum at each sampling rate."""
        rates = by_time_step(stretch for motion in self.motions for stretch in motion.stretches)
        return [self.table(pooled([s.bands for s in same]), step) for step, same in rates.items()]

    @property
    def repertoire(self) -> Repertoire:
        return FREE_BEAD if self.spring_constant < STIFFEST_TRAP else FREE_PROBE

    @cached_property
    def samples(self) -> float:
        """About how many went into it."""
        return float(sum(table[COUNT].sum() for table in self.tables))

    @cached_property
    @one_blas_thread()
    def choice(self) -> Choice:
        return choose(Evidence.of(self.tables), self.repertoire)

    @cached_property
    def level(self) -> Level:
        return diffusion_level(self.choice, FREE).shifted(np.log(self.thermal_variance / self.tick))

    @property
    def model(self) -> str:
        """What was chosen, in words."""
        return str(self.choice.best.candidate)

    @property
    def reason(self) -> str:
        """Why it was chosen."""
        return self.choice.reason(1 / self.tick)

    @property
    def diffusion(self) -> float:
        """σ² of the free probe, nm²/s."""
        return float(np.exp(self.level.value)) if self.level.resolved else np.nan

    @property
    def diffusion_interval(self) -> Interval:
        """The upper limit is infinite where σ² is only bounded."""
        high = np.exp(self.level.high) if self.level.resolved else np.inf
        return float(np.exp(self.level.low)), float(high)

    @property
    def friction(self) -> float:
        """kT/σ², pN·s/nm."""
        return self.thermal_energy / self.diffusion

    @cached_property
    def known_friction(self) -> Interval:
        """For the drag: the friction, or 0 if σ² is only bounded, and its standard error."""
        best = self.friction if self.level.resolved else 0.0
        most = self.thermal_energy * np.exp(-self.level.low)
        return best, float(most - best) / Z_95 if np.isfinite(most) else 0.0

    @property
    def corner(self) -> float:
        """kσ²/(2π·kT) in Hz, where a massless probe's spectrum has fallen to half."""
        return self.diffusion / (2 * np.pi * self.thermal_variance)

    def _of_mass(self, quantity: Callable[[float, float], float]) -> tuple[float, float, float]:
        """A function of the resonance and the friction there, if every candidate has a mass."""

        def logarithm(trial: CandidateFit, parameters: Floats) -> float:
            return float(np.log(quantity(*_resonance(parameters))))

        if not self.level.resolved or any(t.parameters[MASS] <= 0 for t in self.choice.standing):
            return _UNKNOWN
        value, low, high = np.exp(derived_limits(self.choice, logarithm).clip(-50, 50)).tolist()
        return (value, low, high) if high < WIDEST_LIMITS * low else _UNKNOWN

    @cached_property
    def _resonances(self) -> tuple[float, float, float]:
        return self._of_mass(lambda omega, friction: omega / (2 * np.pi * self.tick))

    @cached_property
    def _qualities(self) -> tuple[float, float, float]:
        return self._of_mass(lambda omega, friction: 1 / (omega * friction))

    @property
    def resonance(self) -> float:
        """Hz, in the liquid."""
        return self._resonances[0]

    @property
    def resonance_interval(self) -> Interval:
        return self._resonances[1:]

    @property
    def quality(self) -> float:
        """The quality factor Q at the resonance."""
        return self._qualities[0]

    @property
    def quality_interval(self) -> Interval:
        return self._qualities[1:]

    @property
    def noise_sd(self) -> float:
        """The detector's white noise as recorded at the highest rate, nm."""
        if not self.level.resolved:
            return np.nan
        best = self.choice.best
        variance = best.parameters[NOISE] * passed_noise(best.candidate, best.parameters, 1.0, 1.0)
        return float(np.sqrt(variance * self.thermal_variance))

    @property
    def vibrations(self) -> tuple[Vibration, ...]:
        lines = self.choice.best.parameters[LINE:].reshape(-1, 3)
        return lines_of(lines, self.tick, self.thermal_variance)

    @cached_property
    def _amplitudes(self) -> tuple[float, float, float]:
        """The thermal variance over kT/k, with that ratio set free in every candidate."""
        choice = self.choice
        if choice.smoothed or choice.best.candidate.free_shape or self.level.cause == "sharp":
            # How much of the motion an unknown filter has taken cannot be told.
            return np.nan, 0.0, np.inf
        if "amplitude" not in choice.best.candidate.terms:
            choice = with_term(choice, "amplitude")
        low, high = np.exp(level_limits(choice, AMPLITUDE)).tolist()
        known = high < CALIBRATION_TOLERANCE**2 * low or self.level.cause == "calibration"
        return float(np.exp(choice.best.parameters[AMPLITUDE])) if known else np.nan, low, high

    @property
    def equipartition(self) -> float:
        """The thermal variance of the deflection divided by kT/k; 1 for a good calibration."""
        return self._amplitudes[0]

    @property
    def implied_spring_constant(self) -> float:
        """The k that equipartition gives, pN/nm, if the deflection sensitivity is right."""
        return self.spring_constant / self.equipartition

    @property
    def implied_spring_constant_interval(self) -> Interval:
        _, low, high = self._amplitudes
        return self.spring_constant / high, self.spring_constant / low if low else np.inf

    @property
    def calibration(self) -> Calibration:
        if self.level.cause == "calibration":
            return "suspect"
        if abs(np.log(self.equipartition)) < np.log(CALIBRATION_TOLERANCE):
            return "ok"
        smoothed = all(trial.candidate.detector != "plain" for trial in self.choice.standing)
        return "averaged" if smoothed and not self.level.resolved else "unknown"

    @cached_property
    def _gap_frictions(self) -> tuple[float, float, float]:
        """The median over the curves, and its limits from their order alone."""
        gaps = np.sort([m.gap_friction for m in self.motions if np.isfinite(m.gap_friction)])
        outside = int((scipy.special.bdtr(np.arange(gaps.size), gaps.size, 0.5) <= 0.025).sum())
        if not outside:
            return _UNKNOWN
        return float(np.median(gaps)), float(gaps[outside - 1]), float(gaps[-outside])

    @property
    def gap_friction(self) -> float:
        """From the gap between approach and retract, pN·s/nm; it takes six curves with both.

        The whole beam is dragged through the liquid, so expect about 1.6 times `friction`.
        """
        return self._gap_frictions[0]

    @property
    def gap_friction_interval(self) -> Interval:
        return self._gap_frictions[1:]

    @cached_property
    def spectra(self) -> tuple[PooledSpectrum, ...]:
        """One for each sampling rate, the highest first."""
        return tuple(map(self._spectrum, self.tables))

    def _spectrum(self, table: Floats) -> PooledSpectrum:
        best, time_step = self.choice.best, table[STEP, 0] * self.tick
        value, slopes = spectrum(table, best.candidate, best.parameters, LINEAR)
        unit = 2 * time_step * self.thermal_variance
        shown = np.where(table[FREQUENCY] - table[SPAN] / 2 < self.choice.reach, unit, np.nan)
        thermal, white, pink, lines = shown * split(
            value, slopes, best.parameters, best.parameters[NOISE]
        )
        apart = 1.0 if self.level.resolved else np.nan
        return PooledSpectrum(
            sample_rate=float(1 / time_step),
            frequency=table[FREQUENCY] / time_step,
            measured=unit * table[POWER],
            model=shown * value,
            thermal=apart * thermal,
            detector=apart * (white + pink),
            vibration=lines,
        )


def lines_of(lines: Floats, tick: float, thermal_variance: float) -> tuple[Vibration, ...]:
    """From rows of the model's parameters."""
    return tuple(
        Vibration(frequency=frequency / tick, amplitude=(2 * power * thermal_variance) ** 0.5)
        for frequency, _, power in sorted(lines.tolist())
        if power > 0
    )


def _resonance(parameters: Floats) -> tuple[float, float]:
    """The ω at which inertia cancels the spring, and the friction there."""
    friction = np.exp(-parameters[FREE] - parameters[AMPLITUDE])
    wake, mass = friction * parameters[WAKE] / np.sqrt(2 * np.pi), max(parameters[MASS], 1e-12)
    omega = scipy.optimize.brentq(
        lambda omega: mass * omega**2 + wake * omega**1.5 - 1, 0, 2 / np.sqrt(mass), xtol=1e-15
    )
    return omega, friction + wake * np.sqrt(omega)
