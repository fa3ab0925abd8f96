"""The noise of a sweep at every time scale, measured so that its steps do not count."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, floats

_MOST_PLACES = 4000
# A scale is measured only if the sweep is so many times as long; or, if it must be, so few.
_FEWEST_SPANS, _VERY_FEWEST = 32, 10
_SPANS_IN_A_REGION, _MOST_REGIONS = (60, 12), 16
_QUIETEST = 0.85
_SLOWER = 4  # responses
_ERROR_OF_POWER = 2.0  # over the root of the number of spans
_TRENDS, _STEEP = 5, 8.0
# Data without any noise are given this share of their range.
_ROUNDING = 1e-6


def bends(values: Floats, span: int) -> Floats:
    """Third differences of means over `span` values, scaled to the sd of one such mean.

    Neither a steady slope nor a steady bend shows in them.
    """
    sums = np.concatenate([[0.0], np.cumsum(values - values[0])])
    return _bends(sums, span)


def _bends(sums: Floats, span: int) -> Floats:
    places = sums.size - 4 * span
    every = 1 + places // _MOST_PLACES
    a, b, c, d, e = (sums[n * span : n * span + places : every] for n in range(5))
    return floats((e - 4 * d + 6 * c - 4 * b + a) / (span * np.sqrt(20)))


def _spread(values: Floats) -> float:
    """By the upper quartile, since the median is zero in data that are rounded coarsely."""
    sizes = np.abs(values)
    middle, upper = np.partition(sizes, (sizes.size // 2, 3 * sizes.size // 4))[
        [sizes.size // 2, 3 * sizes.size // 4]
    ]
    return float(middle / 0.6745 or upper / 1.1503)


def _ladder(values: Floats, least: int = 1) -> tuple[Ints, Floats]:
    """Spans, and the sd of a mean over each."""
    longest = max(values.size // _FEWEST_SPANS, min(least, values.size // _VERY_FEWEST), 1)
    spans = np.unique(np.geomspace(1, longest, 1 + int(3 * np.log2(longest))).round()).astype(int)
    sums = np.concatenate([[0.0], np.cumsum(values - values[0])])
    return spans, floats([_spread(_bends(sums, span)) for span in spans.tolist()])


def _tamed(values: Floats) -> Floats:
    """With its steepest changes cut down, so that a large step counts no more than a small one."""
    changes = np.diff(values)
    every = 1 + changes.size // _MOST_PLACES
    medians = [np.median(part[::every]) for part in np.array_split(changes, _TRENDS)]
    middles = (np.arange(_TRENDS) + 0.5) * changes.size / _TRENDS
    trend = np.interp(np.arange(changes.size), middles, medians)
    limit = _STEEP * _spread((changes - trend)[::every]) or np.inf
    return np.cumsum(np.append(0.0, np.clip(changes, trend - limit, trend + limit)))


def _along(values: Floats, response: int, spans: int, least: float) -> Floats:
    """The noise in regions of at least so many responses."""
    regions = int(np.clip(values.size / response / spans, 1, _MOST_REGIONS))
    return floats(
        [max(_spread(bends(p, response)), least) for p in np.array_split(values, regions)]
    )


def response_span(force: Floats) -> int:
    """The samples over which the bead and all filters blur a step.

    They blur the noise alike, so neighbouring means differ the most at this span. Drift and the
    curve's bend also part them, but ever more with the span, so they make no peak.
    """
    spans, spreads = _ladder(_tamed(force), force.size)
    peaks = spreads - np.minimum.accumulate(spreads[::-1])[::-1]
    return int(spans[np.argmax(peaks) if peaks.any() else -1])


@dataclass(frozen=True, kw_only=True, eq=False)
class Noise:
    local: Floats
    """Each value's noise over the usual. A taut tether quietens the bead."""
    spans: Ints
    power: Floats
    """The span times the variance of a mean over it. For white noise it is level."""

    @classmethod
    def of(cls, values: Floats, response: int, *, rising: bool) -> "Noise":
        """`values` may hold steps, but no strong bend. `rising`: the force was."""
        from scipy.optimize import isotonic_regression

        values = _tamed(values)
        least = _ROUNDING * float(np.ptp(values)) + 1e-12
        coarse, fine = (_along(values, response, spans, least) for spans in _SPANS_IN_A_REGION)
        # A slack tether leaves the bead its full noise, which short regions show only together.
        falling = np.exp(isotonic_regression(np.log(fine), increasing=not rising).x)
        places = (np.arange(values.size) + 0.5) / values.size
        local = np.max(
            [np.interp(places, (np.arange(s.size) + 0.5) / s.size, s) for s in (coarse, falling)],
            axis=0,
        )
        # A region may seem quiet by chance, and would then let its noise pass for steps.
        local = np.maximum(local / np.median(local), _QUIETEST)
        # It also slows the bead, and that noise shows only in the means over longer spans.
        slower = (
            _SLOWER * response if values.size > _FEWEST_SPANS * _SLOWER * response else response
        )
        slow = _along(values, slower, _SPANS_IN_A_REGION[0], least)
        slow = np.exp(isotonic_regression(np.log(slow), increasing=not rising).x)
        slow = np.interp(places, (np.arange(slow.size) + 0.5) / slow.size, slow / np.median(slow))
        local = np.maximum(local, np.where(slow > 1, slow, 0))
        evened = np.concatenate([[0.0], np.cumsum(np.diff(values) / local[1:])])
        spans, sd = _ladder(evened, 2 * response)
        # Long spans are few, so the power is taken to grow there only beyond its standard error.
        error = _ERROR_OF_POWER * np.sqrt(spans / values.size) * (spans > 3 * response)
        power = np.maximum.accumulate(spans * np.maximum(sd, least) ** 2 * np.exp(-error))
        return cls(local=local, spans=spans, power=power)

    @property
    def quietest(self) -> int:
        """The span whose mean is best known. Drift spoils longer ones."""
        return int(self.spans[np.argmin(self.cautious_power(self.spans) / self.spans)])

    def cautious_power(self, spans: Ints) -> Floats:
        """At three times each span. Beyond those that were measured, it grows on as it last did."""
        last = float(self.spans[-1])
        growth = math.log(self.power[-1] / self.power_at(last / 3), 3)
        return floats(
            self.power_at(floats(3 * spans)) * np.maximum(3 * spans / last, 1) ** min(growth, 1)
        )

    def power_at(self, span: Floats | float) -> Floats:
        return np.asarray(np.interp(span, self.spans, self.power))
