"""The Q-test of a fitted model, with p-values that allow for the fit."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np
import scipy

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..fitting.model import Model
from ..fitting.windows import require_count
from .hong_li import hong_li

MOST_LAG = 10
# Two for taking the smaller of two p-values, and the rest for the table: it pools all relaxation
# rates, and its small errors add up over many windows.
_ALLOWANCE = 2.5


@dataclass(frozen=True, kw_only=True, eq=False)
class QTest:
    statistic: Floats
    """Q in each window."""
    p_value: Floats
    overall_p_value: float
    """For the whole trace, allowing for the number of windows."""
    lag: int
    _samples: Ints = field(repr=False)

    def critical_value(self, alpha: float) -> Floats:
        """The Q that a correct model exceeds with probability `alpha`, in each window."""
        require_level(alpha)
        value = np.empty(self._samples.size)
        for samples in np.unique(self._samples):
            quantiles, surprise = _null(int(samples), self.lag > 1)
            value[self._samples == samples] = np.interp(-np.log(alpha), surprise, quantiles)
        return value

    def rejected(self, alpha: float = 0.05) -> Bools:
        require_level(alpha)
        return self.p_value < alpha


def require_level(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"α cannot be {alpha}. Use a probability such as 0.05.")


def q_test(model: Model, lag: int = 1) -> QTest:
    """Test whether each window's residuals, `lag` samples apart, are independent and normal."""
    lag = require_count("the lag", lag, MOST_LAG, model.trace)
    statistic = hong_li(model.residuals, model.edges, lag)
    lengths = np.diff(model.edges)
    p_value = np.empty(statistic.size)
    for samples in np.unique(lengths):
        same = lengths == samples
        p_value[same] = np.exp(-np.interp(statistic[same], *_null(int(samples), lag > 1)))
    return QTest(
        statistic=statistic,
        p_value=p_value,
        overall_p_value=_combine(p_value),
        lag=lag,
        _samples=lengths,
    )


def _combine(p_value: Floats) -> float:
    """The worst window finds a local fault, and Fisher's sum a mild one that is everywhere."""
    if p_value.size == 1:
        return float(p_value[0])
    worst = scipy.special.bdtrc(0, p_value.size, p_value.min())
    together = scipy.special.chdtrc(2 * p_value.size, -2 * np.log(p_value).sum())
    return float(min(1.0, _ALLOWANCE * worst, _ALLOWANCE * together))


@cache
def _table() -> dict[str, Floats]:
    """Written by `python -m benchmarks.null_table`."""
    text = files(__package__).joinpath("q_null.json").read_text(encoding="utf-8")
    return {name: np.array(values) for name, values in json.loads(text).items()}


@cache
def _null(samples: int, later_lag: bool) -> tuple[Floats, Floats]:
    """Quantiles of Q under a correct, fitted model, and −ln of the probability above each."""
    table = _table()
    normal = table["normal_scores"]
    # Q approaches N(0, 1) in step with its bandwidth, which goes as n^(−1/6).
    bandwidths = np.append(table["samples"] ** (-1 / 6), 0.0)[::-1]
    rows = np.vstack([table["later_lags" if later_lag else "lag_1"], normal])[::-1]
    quantiles = np.array([np.interp(samples ** (-1 / 6), bandwidths, row) for row in rows.T])
    surprise = -scipy.special.log_ndtr(-normal)
    # Like a chi-square's, the tail beyond the table is exponential.
    slope = (quantiles[-1] - quantiles[-4]) / (surprise[-1] - surprise[-4])
    far = 700.0
    return (
        np.concatenate([[quantiles[0] - 2], quantiles, [quantiles[-1] + slope * far]]),
        np.concatenate([[0.0], surprise, [surprise[-1] + far]]),
    )
