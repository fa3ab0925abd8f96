"""The paper's direct estimates of the noise variance, window by window."""

from typing import Literal, get_args

import numpy as np

from ..arrays import Floats, Ints
from .windows import variogram

NoiseScheme = Literal["auto", "none", "tsrv", "modified-tsrv", "joint", "filtered"]
NOISE_SCHEMES: tuple[NoiseScheme, ...] = get_args(NoiseScheme)


def tsrv_noise(deviation: Floats, edges: Ints) -> Floats:
    """Σ(Δy)²/2n, which takes every increment for noise."""
    return variogram(deviation, edges, 1)


def modified_tsrv_noise(deviation: Floats, edges: Ints, diffusion: Floats) -> Floats:
    """The same, less the two-scale estimate of the diffusion's own quadratic variation.

    `diffusion` is σ²Δt from a fit with `tsrv_noise`; it sets the slow scale.
    """
    fast = tsrv_noise(deviation, edges)
    steps = np.diff(edges) - 1
    subsample = np.cbrt((2 * diffusion * steps / np.maximum(fast, 1e-300)) ** 2 / 6)
    lag = np.clip(np.rint(steps / subsample), 2, steps // 2).astype(np.int64)
    slow = np.array([variogram(deviation, edges[i : i + 2], k)[0] for i, k in enumerate(lag)])
    ratio = (steps - lag + 1) / lag / steps
    return np.clip(fast - ratio * (slow - fast) / (1 - ratio), 0, fast)
