"""Estimates of the density of the final work over the whole population."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..fitting.model import Model
from ..mixture import Mixture, fit_mixture
from .diffusion import log_diffusion_error
from .work_table import WorkTable

DensityMethod = Literal["mixture", "paper", "gaussian", "kernel"]
DENSITY_METHODS = ("mixture", "paper", "gaussian", "kernel")
_RESAMPLED_VALUES = 20_000
# Of one model's sd. Two or three drawn values can lie so close that their kernels become spikes.
_LEAST_BANDWIDTH = 0.3


def estimate_density(
    models: Sequence[Model], table: WorkTable, method: DensityMethod, seed: int
) -> Mixture:
    """`models` are the table's rows."""
    if method not in DENSITY_METHODS:
        raise InputError(f"There is no method {method!r}. Use one of {', '.join(DENSITY_METHODS)}.")
    values = table.final
    if method == "mixture":
        if table.bound.any() and values.size < 3:
            raise InputError(
                "σ² is unresolved, so the width of the work's density must come from the pulls "
                "themselves. Use at least 3."
            )
        return fit_mixture(values, repeat_variances(models, table))
    if method == "paper":
        return _resampled(table.simulated, seed)
    if not np.ptp(values):
        raise InputError(f"The {method!r} density takes at least 2 different pulls. Add more.")
    if method == "gaussian":
        return _equal_parts(values.mean(keepdims=True), values.var(ddof=1, keepdims=True))
    return _kernel_estimates(values[None])


def repeat_variances(models: Sequence[Model], table: WorkTable) -> Floats:
    """Each pull's variance on repetition, with the luck of its own σ² estimate averaged out."""
    thermal, instrument = table.thermal[:, -1].copy(), (table.noise + table.baseline)[:, -1]
    known = ~table.bound
    if known.sum() > 1:
        errors = np.array([log_diffusion_error(m) for m in models])[known] ** 2
        logs = np.log(np.maximum(thermal[known], 1e-12 * thermal.max()))
        real = max(logs.var(ddof=1) - errors.mean(), 0.0)
        shrunk = np.exp(real / (real + errors) * (logs - logs.mean()))
        thermal[known] = shrunk * thermal[known].mean() / shrunk.mean()
    if table.bound.any() and thermal.size > 2:
        # An upper limit gives way to the scatter that the pulls really show.
        room = table.final.var(ddof=1) - (instrument + thermal * known).mean()
        thermal[table.bound] *= np.clip(room / (thermal * table.bound).mean(), 0.01, 1.0)
    return thermal + instrument


def _resampled(simulated: Floats, seed: int) -> Mixture:
    rng, count = np.random.default_rng(seed), len(simulated)
    shape = (max(_RESAMPLED_VALUES // count, 1), count)
    pulls, paths = (rng.integers(size, size=shape) for size in simulated.shape)
    least = _LEAST_BANDWIDTH**2 * float(np.median(simulated.var(axis=1)))
    return _kernel_estimates(simulated[pulls, paths], least)


def _kernel_estimates(samples: Floats, least_variance: float = 0.0) -> Mixture:
    """The average over rows, each smoothed with the bandwidth sd · N^(−1/5)."""
    count = samples.shape[1]
    variances = samples.var(axis=1, ddof=min(count - 1, 1)) * count**-0.4
    return _equal_parts(samples.ravel(), np.repeat(np.maximum(variances, least_variance), count))


def _equal_parts(means: Floats, variances: Floats) -> Mixture:
    return Mixture(weights=np.full(means.size, 1 / means.size), means=means, variances=variances)
