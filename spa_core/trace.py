"""One pull of one molecule."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, cast, get_args

import numpy as np

from .arrays import Floats, running_integral, unmasked
from .errors import InputError, require, require_number
from .instrument.free_motion import FreeMotion
from .instrument.instrument import Calibration, Instrument
from .times import has_time_type, moment, seconds
from .units import BOLTZMANN, ROOM_TEMPERATURE, ZERO_CELSIUS

Origin = Literal["afm", "tweezers", "simulation"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)

# No instrument samples faster than this, s.
_SHORTEST_INSTRUMENT_STEP = 2e-9
# Printed times are rounded; a step this far from the mean is a gap or a repeat instead.
_STEP_TOLERANCE = 0.4
# In nm or pN, beyond any instrument: a kilometre, or a newton.
LARGEST_VALUE = 1e12
# In nm. A whole pull that stays below this was given in metres.
_SMALLEST_LENGTH = 1e-4
_TIME_STEPS = (1e-18, 1e6)
_SPRING_CONSTANTS = (1e-6, 1e9)
# Below liquid nitrogen, a temperature was surely meant in Celsius.
_TEMPERATURES = (70.0, 10_000.0)


def guess_origin(time_step: float) -> Origin:
    """For data that do not say where they come from."""
    return "simulation" if time_step < _SHORTEST_INSTRUMENT_STEP else "afm"


def check_origin(origin: object) -> None:
    if not (isinstance(origin, str) and origin in ORIGINS):
        raise InputError(f"The origin is {origin!r:.40}. Choose from {', '.join(ORIGINS)}.")


def check_temperature(kelvin: float, subject: str = "The temperature") -> None:
    if not _TEMPERATURES[0] <= kelvin <= _TEMPERATURES[1]:
        celsius = f": {kelvin:g} °C is {kelvin + ZERO_CELSIUS:g} K" * (kelvin < _TEMPERATURES[0])
        raise InputError(f"{subject} is {kelvin:g} K. Give it in kelvin{celsius}.")


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """What the free cantilever showed after the molecule let go. NaN means "cannot be told"."""

    start_time: float
    end_time: float
    speed: float
    zero_error: float
    """Standard error of the force's zero under the teeth, pN."""
    contact_error: float = 0.0
    """Standard error of the extension's zero, nm."""
    level: float = 0.0
    """The free baseline's force, where it was not put at zero; `drag` is that much less."""
    instrument: Instrument | None = field(repr=False)
    """None if the baseline is too short to measure one."""

    @property
    def diffusion(self) -> float:
        """The free cantilever's σ², nm²/s."""
        return self.instrument.diffusion if self.instrument else np.nan

    @property
    def diffusion_interval(self) -> tuple[float, float]:
        """95% limits; the upper one is infinite where σ² is only bounded."""
        return self.instrument.diffusion_interval if self.instrument else (np.nan, np.nan)

    @property
    def noise_sd(self) -> float:
        return self.instrument.noise_sd if self.instrument else np.nan

    @property
    def equipartition(self) -> float:
        return self.instrument.equipartition if self.instrument else np.nan

    @property
    def calibration(self) -> Calibration:
        return self.instrument.calibration if self.instrument else "unknown"

    @property
    def drag(self) -> float:
        """Drag on the moving cantilever, pN, which zeroing took out of the force; 0 if unknown."""
        return (
            self.speed * (self.instrument.known_friction[0] if self.instrument else 0) - self.level
        )

    @property
    def drag_error(self) -> float:
        return self.speed * (self.instrument.known_friction[1] if self.instrument else 0.0)


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where a trace came from."""

    format: str = ""
    files: tuple[str, ...] = ()
    sha256: tuple[str, ...] = ()
    """One checksum for each of `files`."""
    assumed: frozenset[str] = frozenset()
    """Values that neither the file nor the user gave, such as "temperature"."""
    sensitivity: float | None = None
    """Deflection sensitivity, nm/V, where the file has one."""
    averaged: bool = False
    """The file says that each row is an average over its time step."""
    notes: tuple[str, ...] = ()
    """What the reader did that the user should know, in plain sentences."""
    left_out: tuple[str, ...] = ()
    """Why each other curve of the same file could not be read."""
    warnings: tuple[str, ...] = ()
    """Those of `notes` that the user must not miss."""
    stated_spring_constant: float | None = None
    stated_sensitivity: float | None = None
    stated_origin: Origin | None = None
    """The file's own values, whatever the user gave."""
    from_deflection: bool = False
    """The force is a deflection times the spring constant, so a new one rescales it."""
    has_clock: bool = True
    """False if nothing timed the rows. The trace's times are then their numbers."""
    altered_noise: str = ""
    """Why the fluctuations are not those of the probe, and so give no σ²; empty if they are."""

    def warned(self, text: str) -> "Source":
        return replace(self, notes=(*self.notes, text), warnings=(*self.warnings, text))


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    """Evenly spaced samples of one pull, in s, nm, pN/nm and K. Tension is positive.

    Arrays of float64 are shared with the caller, not copied. Times may also be durations, or
    dates, which then count from the first.
    `trace[a:b]` and `trace.between(t0, t1)` give a part that keeps the baseline and the source.
    """

    time: Floats = field(repr=False)
    stage: Floats = field(repr=False)
    """λ: the position of the stage, or of the SMD target."""
    extension: Floats = field(repr=False)
    spring_constant: float
    temperature: float = ROOM_TEMPERATURE
    name: str = "trace"
    origin: Origin = cast(Origin, None)  # noqa: RUF009
    """What made the pull. Left out, it is guessed from the time step."""
    baseline: Baseline | None = field(default=None, repr=False)
    free_motion: FreeMotion | None = field(default=None, repr=False)
    """The spectra of this curve's own free parts."""
    instrument: Instrument | None = field(default=None, repr=False)
    """What its fits borrow: at first, what those parts alone show."""
    source: Source = field(default=Source(), repr=False)
    lead_in: float = field(default=0.0, repr=False)
    """For a part of a simulated pull: how far the stage had already travelled, nm."""

    def __post_init__(self) -> None:
        for column in ("time", "stage", "extension"):
            object.__setattr__(self, column, self._checked_column(column))
        self._settle_number("temperature")
        require(self.source, Source, "Trace(source=...)")
        if self.baseline is not None:
            require(self.baseline, Baseline, "Trace(baseline=...)")
        self._check_clock()
        self._settle_origin()
        self._check_scales()

    def _settle_origin(self) -> None:
        if self.origin is None:
            object.__setattr__(self, "origin", guess_origin(self.time_step))
        check_origin(self.origin)

    def _settle_number(self, constant: str) -> None:
        what = f"{self.name}: the {constant.replace('_', ' ')}"
        object.__setattr__(self, constant, require_number(getattr(self, constant), what))

    def _check_spring(self) -> None:
        self._settle_number("spring_constant")
        if not _SPRING_CONSTANTS[0] < self.spring_constant < _SPRING_CONSTANTS[1]:
            raise InputError(
                f"{self.name}: the spring constant is {self.spring_constant:g}. "
                "Give a positive number, in pN/nm."
            )

    def _check_scales(self) -> None:
        self._check_spring()
        # An engine's own files may well state a very cold run.
        if not (self.source.format and self.origin == "simulation" and self.temperature > 0):
            check_temperature(self.temperature, f"{self.name}: the temperature")
        if not _TIME_STEPS[0] < self.time_step < _TIME_STEPS[1]:
            raise InputError(
                f"{self.name}: the time step is {self.time_step:.3g} s. Give the times in seconds."
            )
        if len(self) <= 20:
            return
        ends = first, last, _, _ = (
            self.stage[0],
            self.stage[-1],
            self.extension[0],
            self.extension[-1],
        )
        if max(map(abs, ends)) < _SMALLEST_LENGTH and first != last:
            raise InputError(
                f"{self.name}: the stage travels {abs(last - first):.3g} nm. Give lengths in nm."
            )

    def _checked_column(self, column: str) -> Floats:
        try:
            values = getattr(self, column)
            if has_time_type(values) and column == "time":
                values = seconds(values)
            elif has_time_type(values) or np.iscomplexobj(values):
                raise TypeError("not real numbers")
            values = unmasked(values)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name}: {column} is not numeric. Give numbers.") from error
        if values.ndim != 1 or values.size != np.size(self.time):
            raise InputError(
                f"{self.name}: time, stage and extension must be flat arrays of one length."
            )
        if values.size < 2:
            raise InputError(f"{self.name}: there are fewer than 2 samples. Select a longer range.")
        if not -LARGEST_VALUE < values.min() <= values.max() < LARGEST_VALUE:
            sample = int(np.argmin(np.abs(values) < LARGEST_VALUE))
            value = values[sample]
            has = f"the impossible value {value:.3g}" if np.isfinite(value) else "no finite value"
            raise InputError(
                f"{self.name}: {column} has {has} at sample {sample + 1}. "
                "Use the part before or after it."
            )
        return values

    def _check_clock(self) -> None:
        steps = self.time[1:] - self.time[:-1]
        step = self.time_step
        shortest, longest = steps.min(), steps.max()
        if step > 0 and max(longest - step, step - shortest) <= _STEP_TOLERANCE * step:
            return
        sample = np.argmax(np.abs(steps - np.median(steps)))
        raise InputError(
            f"{self.name}: time does not advance evenly: it goes from {self.time[sample]:.9g} to "
            f"{self.time[sample + 1]:.9g} s at sample {sample + 2}. "
            "Use one unbroken recording, in time order."
        )

    def __len__(self) -> int:
        return self.time.size

    def __getitem__(self, part: slice) -> "Trace":
        require(part, slice, "trace[...]")
        cut: dict[str, Any] = {
            "time": self.time[part],
            "stage": self.stage[part],
            "extension": self.extension[part],
            "lead_in": self._lead_in(part),
        }
        if part.step is not None or cut["time"].size < 2:
            return replace(self, **cut)
        # An unbroken part of sound samples is sound, and checking it again would take far longer.
        piece, own = object.__new__(type(self)), vars(self)
        vars(piece).update({name: own[name] for name in self.__dataclass_fields__}, **cut)
        return piece

    def _lead_in(self, part: slice) -> float:
        if self.origin != "simulation":
            return self.lead_in
        return self.lead_in + float(np.abs(self.stage[part][:1] - self.stage[:1]).sum())

    def between(self, start_time: float, end_time: float) -> "Trace":
        """The samples from `start_time` to `end_time`, both included."""
        start_time, end_time = moment(start_time), moment(end_time)
        start = int(np.searchsorted(self.time, start_time))
        return self[start : int(np.searchsorted(self.time, end_time, side="right"))]

    @property
    def kind(self) -> Literal["afm", "smd"]:
        """Whether `origin` is a simulation or any experiment."""
        return "smd" if self.origin == "simulation" else "afm"

    @property
    def has_clock(self) -> bool:
        """Without one, `time` counts samples, and `speed` is in nm per sample."""
        return self.source.has_clock

    @property
    def time_step(self) -> float:
        return float(self.time[-1] - self.time[0]) / (len(self) - 1)

    @property
    def sample_rate(self) -> float:
        return 1 / self.time_step if self.has_clock else np.nan

    @property
    def speed(self) -> float:
        """Mean speed of the stage, nm/s; negative for a reverse pull."""
        return float(self.stage[-1] - self.stage[0]) / float(self.time[-1] - self.time[0])

    @property
    def thermal_energy(self) -> float:
        """kT in pN·nm."""
        return BOLTZMANN * self.temperature

    @cached_property
    def force(self) -> Floats:
        """The spring's force, pN."""
        return self.spring_constant * (self.stage - self.extension)

    @cached_property
    def work(self) -> Floats:
        """Cumulative work of the stage, ∫ force dλ, in pN·nm."""
        return running_integral(self.force, self.stage)


@dataclass(frozen=True, kw_only=True, eq=False)
class ThermalRecording(Trace):
    """The free probe with the stage still, for `measure_instrument`. It has no teeth.

    If its file holds only a spectrum, it has no samples either: its arrays are empty.
    """

    def __post_init__(self) -> None:
        if np.size(self.time) or self.free_motion is None:
            super().__post_init__()
        else:
            self._settle_origin()
            self._check_scales()

    def __bool__(self) -> bool:
        return True

    @property
    def time_step(self) -> float:
        if len(self) or self.free_motion is None:
            return super().time_step
        return self.free_motion.stretches[0].time_step

    @property
    def speed(self) -> float:
        return 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class SpringlessTrace(Trace):
    """A force against one position, as a constraint pull records it. It has work, but no fit.

    The position is both its `stage` and its `extension`, as if the spring were infinitely stiff.
    """

    recorded_force: Floats = field(repr=False)
    extension: Floats = field(default=cast(Floats, None), repr=False)
    spring_constant: float = np.inf

    def __post_init__(self) -> None:
        object.__setattr__(self, "extension", self.stage)
        super().__post_init__()
        object.__setattr__(self, "recorded_force", self._checked_column("recorded_force"))

    def _check_spring(self) -> None:
        object.__setattr__(self, "spring_constant", np.inf)

    def __getitem__(self, part: slice) -> "SpringlessTrace":
        require(part, slice, "trace[...]")
        return replace(
            self,
            time=self.time[part],
            stage=self.stage[part],
            recorded_force=self.recorded_force[part],
            lead_in=self._lead_in(part),
        )

    @cached_property
    def force(self) -> Floats:
        return self.recorded_force
