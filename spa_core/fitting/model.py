"""`fit`, and the model that it returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from ..blas import one_blas_thread
from ..errors import InputError
from ..trace import Trace
from .curves import Curves
from .default import solve
from .local import LocalFits, fit_windows
from .noise import NOISE_SCHEMES, NoiseScheme
from .resolution import Resolution, describe, diffusion_level
from .solution import Solution, with_scheme
from .table import window_columns
from .windows import (
    Pull,
    automatic_windows,
    max_stride,
    max_windows,
    moving_part,
    require_count,
)

if TYPE_CHECKING:
    import pandas as pd

# The curves are stitched from at least 4 windows, to see curvature, and gain nothing past 64.
_CURVE_WINDOWS = (4, 64)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model:
    """A diffusion model of one pull, in pN, nm and s."""

    trace: Trace
    """The samples that were fitted."""
    recording: Trace
    """The same stretch before thinning by `stride`."""
    stride: int
    default: Solution = field(repr=False)
    chosen: Solution = field(repr=False)
    local: LocalFits = field(repr=False)
    curves: Curves = field(repr=False)

    def __repr__(self) -> str:
        return f"Model({self.trace.name!r}, windows={self.window_count}, noise={self.noise!r})"

    @property
    def noise(self) -> NoiseScheme:
        """The scheme that was used; never "auto"."""
        return self.chosen.scheme

    @property
    def window_count(self) -> int:
        return len(self.local.windows)

    @property
    def edges(self) -> Ints:
        """Window i holds the samples edges[i] to edges[i + 1] of `trace`."""
        return self.local.windows.edges

    @cached_property
    def columns(self) -> dict[str, NDArray]:
        """`windows` as plain arrays."""
        return window_columns(self.default, self.chosen, self.local, self.curves)

    @property
    def windows(self) -> "pd.DataFrame":
        """One row per window. Errors are standard errors, and limits are 95%."""
        import pandas as pd

        return pd.DataFrame(self.columns)

    @property
    def residuals(self) -> Floats:
        """Standardised innovations of the windows' own models, per sample."""
        return self.local.residuals

    @property
    def log_likelihood(self) -> float:
        """Of the extensions in nm, summed over the windows' own models."""
        return self.local.log_likelihood - len(self.trace) * float(np.log(self.default.pull.width))

    @property
    def extension_range(self) -> tuple[float, float]:
        """What the data cover. Beyond it the force continues straight and σ² stays level."""
        return float(self.curves.extension[0]), float(self.curves.extension[-1])

    @cached_property
    def smoothed_extension(self) -> Floats:
        return self.smoothed(self.trace.stage)[0]

    @cached_property
    def smoothed_force(self) -> Floats:
        return self.smoothed(self.trace.stage)[1]

    def smoothed(self, stage: Floats) -> tuple[Floats, Floats]:
        """The measured extension and force without their fluctuations, at these positions."""
        extension = np.interp(stage, self.curves.stage, self.curves.extension)
        return extension, self.trace.spring_constant * (stage - extension)

    @cached_property
    def resolution(self) -> Resolution:
        return describe(self.chosen, self.curves.diffusion)

    def force(self, x: ArrayLike) -> Floats:
        """The molecule's internal force, without drag."""
        return self.curves.force(x)

    def gradient(self, x: ArrayLike) -> Floats:
        """The derivative of `force`."""
        return self.curves.gradient(x)

    def diffusion(self, x: ArrayLike) -> Floats:
        """σ², or NaN where the data give only a bound: `band` then has it."""
        curve = self.curves.diffusion
        log_value = self.curves.at(np.where(curve.resolved, curve.log_value, np.nan), x)
        return np.exp(log_value) * self.default.pull.diffusion_unit

    def band(
        self, name: Literal["force", "gradient", "diffusion"], x: ArrayLike, level: float = 0.95
    ) -> tuple[Floats, Floats]:
        """Pointwise limits. Where σ² is only bounded, the upper one is infinite."""
        z = _z_score(level)
        if name == "diffusion":
            low, high = self.curves.diffusion.limits(level)
            unit = self.default.pull.diffusion_unit
            with np.errstate(divide="ignore"):
                return self.curves.at(low, x) * unit, unit / self.curves.at(1 / high, x)
        if name == "force":
            value, error = self.force(x), self.curves.force_error(x)
        elif name == "gradient":
            value, error = self.gradient(x), self.curves.gradient_error(x)
        else:
            raise InputError(
                f'There is no band for {name!r}. Use "force", "gradient" or "diffusion".'
            )
        return value - z * error, value + z * error

    def mean_diffusion(self, level: float = 0.95) -> tuple[float, float, float]:
        """The geometric mean of σ² along the pull (NaN if unresolved), and its two limits."""
        _z_score(level)
        mean, unit = diffusion_level(self.chosen), self.default.pull.diffusion_unit
        value = np.where(mean.resolved, np.exp(mean.log_value), np.nan)
        low, high = mean.limits(level)
        return float(value[0] * unit), float(low[0] * unit), float(high[0] * unit)

    @property
    def noise_sd(self) -> float:
        """The instrument noise as recorded, in nm; its root mean square if it varies."""
        return float(self._noise_limits(0.0)[0])

    def noise_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Limits on `noise_sd`. They coincide for a scheme that fixes the noise beforehand."""
        _, low, high = self._noise_limits(_z_score(level))
        return float(low), float(high)

    def _noise_limits(self, z: float) -> Floats:
        estimate = self.chosen.estimate
        error = np.sqrt((estimate.noise_error**2).mean() / max(estimate.freedom.noise, 1))
        return self.chosen.noise_limits(estimate.dynamics.noise.mean(), z * error)


def fit(
    trace: Trace,
    windows: int | Literal["auto"] | None = None,
    noise: NoiseScheme = "auto",
    stride: int = 1,
) -> Model:
    """Fit one tooth or one SMD pull.

    `windows` is the number of windows, M; None chooses it from the data. `noise` is one of
    NOISE_SCHEMES. `stride` keeps every so many samples. A hold at either end is left out.
    """
    if not isinstance(trace, Trace):
        raise InputError(
            f"`fit` takes one Trace, not a {type(trace).__name__}. "
            "Pass one item of `read`'s list, or a tooth's `.trace`."
        )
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
    if noise not in NOISE_SCHEMES:
        raise InputError(
            f"There is no noise scheme {noise!r}. Use one of {', '.join(NOISE_SCHEMES)}."
        )
    if windows is None or windows == "auto":
        windows = automatic_windows(len(trace))
    count = require_count("the number of windows", windows, max_windows(trace), trace)
    stitched = int(np.clip(count, *_CURVE_WINDOWS))
    if earlier and len(earlier.default.windows) == stitched:
        default = earlier.default
    else:
        pull = Pull(trace)
        default = solve(pull, pull.cut(stitched))
    partition = default.windows if stitched == count else default.pull.cut(count)
    chosen = with_scheme(default, noise)
    return Model(
        trace=trace,
        recording=recording,
        stride=stride,
        default=default,
        chosen=chosen,
        local=fit_windows(chosen, partition),
        curves=Curves(default, chosen),
    )


def _z_score(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"A confidence level of {level} is impossible. Use one like 0.95.")
    return float(scipy.special.ndtri(0.5 + level / 2))
