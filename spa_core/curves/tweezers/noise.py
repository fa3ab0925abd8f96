"""The noise of a sweep at every time scale, measured so that its steps do not count."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, floats

_MOST_PLACES = 4000
# A scale is measured only if the sweep is this many times as long.
_FEWEST_SPANS = 32
_SPANS_IN_A_REGION, _MOST_REGIONS = 50, 12
_QUIETEST = 0.85
# Data without any noise are given this share of their range.
_ROUNDING = 1e-6


def bends(values: Floats, span: int) -> Floats:
    """Second differences of means over `span` values, scaled to the sd of one such mean."""
    sums = np.concatenate([[0.0], np.cumsum(values - values[0])])
    return _bends(sums, span)


def _bends(sums: Floats, span: int) -> Floats:
    places = sums.size - 3 * span
    every = 1 + places // _MOST_PLACES
    a, b, c, d = (sums[n * span : n * span + places : every] for n in range(4))
    return floats((d - 3 * c + 3 * b - a) / (span * np.sqrt(6)))


def _spread(values: Floats) -> float:
    """By the upper quartile, since the median is zero in data that are rounded coarsely."""
    sizes = np.abs(values)
    middle, upper = np.partition(sizes, (sizes.size // 2, 3 * sizes.size // 4))[
        [sizes.size // 2, 3 * sizes.size // 4]
    ]
    return float(middle / 0.6745 or upper / 1.1503)


def _ladder(values: Floats) -> tuple[Ints, Floats]:
    """Spans, and the sd of a mean over each."""
    longest = max(values.size // _FEWEST_SPANS, 1)
    spans = np.unique(np.geomspace(1, longest, 1 + int(3 * np.log2(longest))).round()).astype(int)
    sums = np.concatenate([[0.0], np.cumsum(values - values[0])])
    return spans, floats([_spread(_bends(sums, span)) for span in spans.tolist()])


def response_span(force: Floats) -> int:
    """The samples over which the bead and all filters blur a step.

    They blur the noise alike, so neighbouring means differ the most at this span. Drift and the
    curve's bend also part them, but ever more with the span, so they make no peak.
    """
    spans, spreads = _ladder(force)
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
    def of(cls, values: Floats, response: int) -> "Noise":
        """`values` may hold steps, but no strong bend."""
        least = _ROUNDING * float(np.ptp(values)) + 1e-12
        regions = int(np.clip(values.size / response / _SPANS_IN_A_REGION, 1, _MOST_REGIONS))
        parts = np.array_split(values, regions)
        spreads = floats([max(_spread(bends(part, response)), least) for part in parts])
        middles = (np.arange(regions) + 0.5) * values.size / regions
        # A region may seem quiet by chance, and would then let its noise pass for steps.
        shares = np.maximum(spreads / np.median(spreads), _QUIETEST)
        local = np.interp(np.arange(values.size), middles, shares)
        evened = np.concatenate([[0.0], np.cumsum(np.diff(values) / local[1:])])
        spans, sd = _ladder(evened)
        power = np.maximum.accumulate(spans * np.maximum(sd, least) ** 2)
        return cls(local=local, spans=spans, power=power)

    def power_at(self, span: Floats | float) -> Floats:
        return np.asarray(np.interp(span, self.spans, self.power))
