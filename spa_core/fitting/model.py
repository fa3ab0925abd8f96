"""`fit`, and the model that it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from ..blas import one_blas_thread
from ..curves.free_parts import use_instrument
from ..errors import InputError, require
from ..instrument.instrument import Instrument
from ..recording.q_null import overall_p_value, p_values
from ..thresholds import DRAG_TEST_LEVEL
from ..trace import Trace
from ..units import Z_95
from .curves import Curves
from .local import LocalFits, fit_windows
from .memory import Memory, memory_of
from .noise import NOISE_SCHEMES, NoiseScheme
from .resolution import DiffusionCurve, Resolution, describe, mean_diffusion
from .schemes import with_scheme
from .solution import Solution, solve
from .table import window_columns
from .windows import (
    ScaledTrace,
    automatic_windows,
    max_stride,
    max_windows,
    moving_part,
    require_count,
)

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FitParts:
    """What a `Model` is made of."""

    automatic: Solution
    """The whole pull under the noise scheme "auto". The force always comes from this."""
    chosen: Solution
    """The same under the scheme that the user chose."""
    local: LocalFits
    curves: Curves


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model:
    """A diffusion model of one pull, in pN, nm and s."""

    trace: Trace
    """The samples that were fitted."""
    recording: Trace
    """The same stretch before thinning by `stride`."""
    stride: int
    _parts: FitParts

    def __repr__(self) -> str:
        return f"Model({self.trace.name!r}, windows={self.window_count}, noise={self.noise!r})"

    @property
    def noise(self) -> NoiseScheme:
        """The scheme that was used; never "auto"."""
        return self._parts.chosen.scheme

    @property
    def window_count(self) -> int:
        return len(self._parts.local.windows)

    @property
    def edges(self) -> Ints:
        """Window i holds the samples edges[i] to edges[i + 1] of `trace`."""
        return self._parts.local.windows.edges

    @cached_property
    def columns(self) -> dict[str, NDArray]:
        """`windows` as plain arrays."""
        parts = self._parts
        columns = window_columns(parts.automatic, parts.chosen, parts.local, parts.curves)
        low = self._telling(columns["diffusion_low"], columns["resolved"])
        return columns | {"diffusion_low": low}

    def _telling(self, low: Floats, resolved: ArrayLike) -> Floats:
        """A bound on σ² is 0 if it allows more drag than all the force that was measured.

        That the probe followed the stage already says more than such a bound does.
        """
        parts = self._parts
        least = parts.automatic.scaled.diffusion_unit / parts.curves.force_balance.most_friction
        return low * np.logical_or(resolved, low >= least)

    @property
    def windows(self) -> "pd.DataFrame":
        """One row per window. Errors are standard errors, and limits are 95%."""
        import pandas as pd

        return pd.DataFrame(self.columns)

    @property
    def residuals(self) -> Floats:
        """Standardised innovations of the windows' own models, per sample."""
        return self._parts.local.residuals

    @property
    def log_likelihood(self) -> float:
        """Of the extensions in nm, summed over the windows' own models."""
        return self._parts.local.log_likelihood - len(self.trace) * float(
            np.log(self._parts.automatic.scaled.width)
        )

    @property
    def extension_range(self) -> tuple[float, float]:
        """What the data cover. Beyond it the force continues straight and σ² stays level."""
        return float(self._parts.curves.extension[0]), float(self._parts.curves.extension[-1])

    @cached_property
    def smoothed_extension(self) -> Floats:
        return self.smoothed(self.trace.stage)[0]

    @cached_property
    def smoothed_force(self) -> Floats:
        return self.smoothed(self.trace.stage)[1]

    def smoothed(self, stage: Floats) -> tuple[Floats, Floats]:
        """The measured extension and force without their fluctuations, at these positions."""
        extension = np.interp(stage, self._parts.curves.stage, self._parts.curves.extension)
        return extension, self.trace.spring_constant * (stage - extension)

    @cached_property
    def resolution(self) -> Resolution:
        return describe(self._parts.chosen, bounded=self.mean_diffusion()[1] > 0)

    def force(self, x: ArrayLike) -> Floats:
        """The molecule's internal force, without drag."""
        return self._parts.curves.force(x)

    def gradient(self, x: ArrayLike) -> Floats:
        """The derivative of `force`."""
        return self._parts.curves.gradient(x)

    def drag(self, x: ArrayLike) -> Floats:
        """The friction's force, which `force` leaves out; zero if σ² is rejected."""
        return self._parts.curves.at(self._parts.curves.drag, x)

    @property
    def drag_share(self) -> float:
        """The mean drag, as a share of the mean force that the spring exerts."""
        spring = self._parts.curves.force_table + self._parts.curves.drag
        return float(np.abs(self._parts.curves.drag).mean() / np.abs(spring).mean())

    @property
    def instrument(self) -> Instrument | None:
        """The one that this fit borrowed, if any."""
        return self._parts.automatic.scaled.instrument

    @property
    def memory(self) -> Memory | None:
        """The friction's memory, if the data show one."""
        return memory_of(self._parts.chosen)

    @property
    def description(self) -> str:
        """The model of the recording that the data chose, in words."""
        return str(self._parts.chosen.fluctuations.candidate)

    @property
    def reason(self) -> str:
        """Why the automatic fit chose its model."""
        return self._parts.automatic.choice.reason(self.recording.sample_rate)

    def diffusion(self, x: ArrayLike) -> Floats:
        """σ², or NaN where the data give only a bound: `band` then has it."""
        curve = self._parts.curves.diffusion
        log_value = self._parts.curves.at(curve.log_value + (0 if curve.resolved else np.nan), x)
        return np.exp(log_value) * self._parts.automatic.scaled.diffusion_unit

    def band(
        self, name: Literal["force", "gradient", "diffusion"], x: ArrayLike, level: float = 0.95
    ) -> tuple[Floats, Floats]:
        """Pointwise limits. Where σ² is only bounded, the upper one is infinite."""
        z = _z_score(level)
        if name == "diffusion":
            low, high = self._parts.curves.diffusion.limits(level)
            unit = self._parts.automatic.scaled.diffusion_unit
            low = self._telling(self._parts.curves.at(low, x) * unit, self.resolution.resolved)
            with np.errstate(divide="ignore"):
                return low, unit / self._parts.curves.at(1 / high, x)
        if name == "force":
            value, error = self.force(x), self._parts.curves.force_error(x)
        elif name == "gradient":
            value, error = self.gradient(x), self._parts.curves.gradient_error(x)
        else:
            raise InputError(
                f'There is no band for {name!r}. Use "force", "gradient" or "diffusion".'
            )
        return value - z * error, value + z * error

    def mean_diffusion(self, level: float = 0.95) -> tuple[float, float, float]:
        """The geometric mean of σ² along the pull (NaN if unresolved), and its two limits."""
        _z_score(level)
        mean, unit = self._mean_diffusion, self._parts.automatic.scaled.diffusion_unit
        value = np.exp(mean.log_value[0]) if mean.resolved else np.nan
        low, high = mean.limits(level)
        low = self._telling(low * unit, mean.resolved)
        return float(value * unit), float(low[0]), float(high[0] * unit)

    @cached_property
    def _mean_diffusion(self) -> DiffusionCurve:
        return mean_diffusion(self._parts.chosen)

    @property
    def noise_sd(self) -> float:
        """The instrument noise as recorded, in nm; its root mean square if it varies."""
        return float(
            np.sqrt(self._parts.chosen.noise_variances[0]) * self._parts.chosen.scaled.width
        )

    def noise_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Limits on `noise_sd`. They coincide for a scheme that fixes the noise beforehand."""
        variance, *limits = self._parts.chosen.noise_variances
        scaled = variance + (np.array(limits) - variance) * _z_score(level) / Z_95
        low, high = np.sqrt(np.maximum(scaled, 0)) * self._parts.chosen.scaled.width
        return float(low), float(high)


def engine_parts(model: Model) -> FitParts:
    """The model's insides, for other modules of the engine. They are no part of the public API."""
    return model._parts


def fit(
    trace: Trace,
    windows: int | Literal["auto"] | None = None,
    noise: NoiseScheme = "auto",
    stride: int = 1,
    *,
    instrument: Instrument | None = None,
) -> Model:
    """Fit one tooth or one SMD pull.

    `windows` is the number of windows, M; None chooses it from the data. `noise` is one of
    NOISE_SCHEMES. `stride` keeps every so many samples. A hold at either end is left out.
    `instrument` is what `measure_instrument` returns; without it, a tooth uses its own curve's.
    """
    require(trace, Trace, "fit")
    if instrument is not None:
        trace = use_instrument(trace, instrument)
    recording = moving_part(trace)
    stride = require_count("the stride", stride, max_stride(trace), trace)
    trace = recording if stride == 1 else recording[::stride]
    return _fit(trace, recording, stride, windows, noise, None)


def refit(model: Model, windows: int | None, noise: NoiseScheme) -> Model:
    """What `fit` gives for the same samples, without repeating what these settings leave alone."""
    return _fit(model.trace, model.recording, model.stride, windows, noise, model)


@one_blas_thread()
def _fit(
    trace: Trace,
    recording: Trace,
    stride: int,
    windows: int | Literal["auto"] | None,
    noise: NoiseScheme,
    earlier: Model | None,
) -> Model:
    if not isinstance(noise, str) or noise not in NOISE_SCHEMES:
        raise InputError(
            f"There is no noise scheme {noise!r}. Use one of {', '.join(NOISE_SCHEMES)}."
        )
    if windows is None or (isinstance(windows, str) and windows == "auto"):
        windows = automatic_windows(len(trace))
    count = require_count("the number of windows", windows, max_windows(trace), trace)
    automatic = earlier._parts.automatic if earlier else solve(ScaledTrace(trace, stride))
    same = earlier and noise == earlier.noise
    chosen = earlier._parts.chosen if earlier and same else with_scheme(automatic, noise)
    local = fit_windows(chosen, automatic.scaled.cut(count))
    if earlier is None:
        curves = Curves(automatic, chosen, rejected=automatic.rejected)
        passes = not curves.drag_matters or _passes(
            automatic, local if chosen is automatic else None
        )
        if curves.force_balance.reverses_force or not passes:
            curves = Curves(automatic, chosen, rejected=True)
    elif chosen is earlier._parts.chosen:
        curves = earlier._parts.curves
    else:
        curves = Curves(automatic, chosen, rejected=earlier._parts.curves.rejected)
    parts = FitParts(automatic=automatic, chosen=chosen, local=local, curves=curves)
    return Model(trace=trace, recording=recording, stride=stride, _parts=parts)


def _passes(automatic: Solution, local: LocalFits | None) -> bool:
    """The Q-test at the automatic settings, so that the force depends on no setting."""
    count = automatic_windows(len(automatic.scaled.trace))
    if local is None or len(local.windows) != count:
        local = fit_windows(automatic, automatic.scaled.cut(count))
    return overall_p_value(p_values(local.statistic, local.windows.lengths, 1)) >= DRAG_TEST_LEVEL


def _z_score(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"A confidence level of {level} is impossible. Use one like 0.95.")
    return float(scipy.special.ndtri(0.5 + level / 2))
