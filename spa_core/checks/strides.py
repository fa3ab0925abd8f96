"""σ² against stride. The right model gives the same σ² however the recording is thinned."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import require
from ..fitting.model import fit
from ..fitting.noise import NoiseScheme
from ..fitting.windows import MOST_WINDOWS, max_windows, require_count
from ..trace import Trace
from .q_test import QTest, q_test

_STRIDES = (1, 2, 3, 4, 6, 8, 10, 14, 20)
_FEWEST_SAMPLES = 100
# Limits that come within this factor of each other count as agreeing.
_LEVEL_TOLERANCE = 1.2


@dataclass(frozen=True, kw_only=True, eq=False)
class StrideScan:
    """The geometric mean of σ² along the pull, in nm²/s, with 95% limits, at each stride."""

    strides: Ints
    diffusion: Floats
    """NaN where unresolved."""
    low: Floats
    high: Floats
    tests: tuple[QTest, ...]
    """At lag 1, which every stride allows."""

    @property
    def mean_statistic(self) -> Floats:
        """Q, averaged over the windows."""
        return np.array([test.statistic.mean() for test in self.tests])

    @property
    def overall_p_value(self) -> Floats:
        return np.array([test.overall_p_value for test in self.tests])

    @property
    def level(self) -> bool:
        """Whether one σ² suits every stride that resolves it."""
        resolved = np.isfinite(self.diffusion)
        if resolved.sum() < 2:
            return True
        return bool(self.low[resolved].max() <= _LEVEL_TOLERANCE * self.high[resolved].min())

    @property
    def range(self) -> tuple[float, float]:
        """The least and the greatest resolved σ²."""
        return float(np.fmin.reduce(self.diffusion)), float(np.fmax.reduce(self.diffusion))


def scan_strides(
    trace: Trace, windows: int | None = None, noise: NoiseScheme = "auto"
) -> StrideScan:
    """Fit at strides from 1 to 20, as far as 100 samples remain."""
    require(trace, Trace, "scan_strides")
    if windows is not None:
        windows = require_count("the number of windows", windows, MOST_WINDOWS, trace)
    strides = [s for s in _STRIDES if s == 1 or len(trace) // s >= _FEWEST_SAMPLES]
    rows, tests = [], []
    for stride in strides:
        count = windows and min(windows, max_windows(trace, stride))
        model = fit(trace, windows=count, noise=noise, stride=stride)
        rows.append(model.mean_diffusion())
        tests.append(q_test(model))
    diffusion, low, high = np.array(rows).T
    return StrideScan(
        strides=np.array(strides), diffusion=diffusion, low=low, high=high, tests=tuple(tests)
    )
