"""The Q-test of a fitted model, with p-values that allow for the fit."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..display import probability
from ..errors import InputError, require, require_number
from ..fitting.model import Model, engine_parts
from ..fitting.windows import require_count
from ..recording.hong_li import hong_li
from ..recording.q_null import null_quantiles, overall_p_value, p_values
from ..thresholds import FEWEST_TO_TEST

MOST_LAG = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class QTest:
    statistic: Floats
    """Q in each window."""
    p_value: Floats
    overall_p_value: float
    """For the whole trace, allowing for the number of windows."""
    lag: int
    _samples: Ints = field(repr=False)

    @property
    def has_power(self) -> bool:
        """Whether there are enough samples for a pass to mean that the model fits."""
        return bool(self._samples.sum() >= FEWEST_TO_TEST)

    def tested(self, alpha: float = 0.05) -> bool:
        """False if the model passes on so few samples that a wrong one would pass too."""
        return self.has_power or bool(self.overall_p_value < alpha)

    def text(self, alpha: float = 0.05) -> str:
        """The overall p-value, as it may be quoted."""
        return probability(self.overall_p_value) if self.tested(alpha) else "untested"

    def critical_value(self, alpha: float) -> Floats:
        """The Q that a correct model exceeds with probability `alpha`, in each window."""
        require_level(alpha)
        value = np.empty(self._samples.size)
        for samples in np.unique(self._samples):
            quantiles, surprise = null_quantiles(int(samples), self.lag > 1)
            value[self._samples == samples] = np.interp(-np.log(alpha), surprise, quantiles)
        return value

    def rejected(self, alpha: float = 0.05) -> Bools:
        require_level(alpha)
        return self.p_value < alpha


def most_lag(model: Model) -> int:
    return min(MOST_LAG, int(np.diff(model.edges).min()) // 2)


def require_level(alpha: float) -> None:
    if not 0 < require_number(alpha, "α") < 1:
        raise InputError(f"α cannot be {alpha}. Use a probability such as 0.05.")


def q_test(model: Model, lag: int = 1) -> QTest:
    """Test whether each window's residuals, `lag` samples apart, are independent and normal."""
    require(model, Model, "q_test")
    lag = require_count("the lag", lag, most_lag(model), model.trace)
    statistic = (
        engine_parts(model).local.statistic.copy()
        if lag == 1
        else hong_li(model.residuals, model.edges, lag)
    )
    lengths = np.diff(model.edges)
    p_value = p_values(statistic, lengths, lag)
    return QTest(
        statistic=statistic,
        p_value=p_value,
        overall_p_value=overall_p_value(p_value),
        lag=lag,
        _samples=lengths,
    )
