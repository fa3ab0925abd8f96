"""The range of the stage over which pulls are compared, and which of them cover it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..errors import InputError
from ..trace import Trace

BEGAN_ELSEWHERE = "it began outside the range, so it was not in equilibrium there"
_TOO_SHORT = "it does not cover the range that the others share"
_COPY = "it is a copy of another"
# As shares of the range: how far from its ends a pull may ever begin or stop, and how far always.
_LEEWAY = (0.02, 0.1)
# In between, it may fall short by this many times the usual departure.
_DEPARTURES = 6


@dataclass(frozen=True, kw_only=True)
class CommonRange:
    start: float
    end: float
    forward: Bools
    settled: bool
    """Whether the forward pulls all began near the start."""
    left_out: dict[int, str]


def common_range(traces: Sequence[Trace], end: float | None) -> CommonRange:
    """Pulls that extend the molecule count as forward, unless there are none."""
    sign = 1.0 if any(trace.stage[-1] > trace.stage[0] for trace in traces) else -1.0
    first, last = sign * np.array([trace.stage[[0, -1]] for trace in traces]).T
    forward, low, high = last > first, np.minimum(first, last), np.maximum(first, last)
    began = first - np.where(forward, 1, -1) * [trace.lead_in for trace in traces]
    # The medians keep runs that stopped early from shortening the whole profile.
    start = np.quantile(low[forward], 0.5, method="lower")
    stop = np.quantile(high[forward], 0.5, method="higher")
    if end is not None and not start < sign * end <= stop + _LEEWAY[0] * (stop - start):
        raise InputError(
            f"The profile cannot end at λ = {end:.4g} nm. Choose a value past "
            f"{sign * start:.4g} and up to {sign * stop:.4g} nm."
        )
    stop = stop if end is None else min(sign * end, stop)
    span, covers = stop - start, np.ones(len(traces), bool)
    for way in (forward, ~forward):
        if way.any():
            covers[way] = _reaching(high[way], stop, span) & _reaching(-low[way], -start, span)
    # The work of a pull that was already under way obeys neither Crooks nor the second law.
    late = ~forward & (began > stop + _LEEWAY[1] * span)
    identities = [hash(trace.force.tobytes()) for trace in traces]
    copies = ~np.isin(np.arange(len(traces)), np.unique(identities, return_index=True)[1])
    reasons = np.select([copies, ~covers, late], [_COPY, _TOO_SHORT, BEGAN_ELSEWHERE], "")
    kept = reasons == ""
    if 2 * (covers & forward).sum() < forward.sum():
        raise InputError(
            "These pulls share no range of the stage. A free energy takes repeats of one pull."
        )
    start, stop = low[kept].max(), min(stop, high[kept].min())
    return CommonRange(
        start=float(sign * start),
        end=float(sign * stop),
        forward=forward,
        settled=bool(start - began[kept & forward].min() <= _LEEWAY[1] * span),
        left_out={index: str(reason) for index, reason in enumerate(reasons) if reason},
    )


def _reaching(ends: Floats, mark: float, span: float) -> Bools:
    """Which pulls get about as near to the mark as is usual among them."""
    usual = np.quantile(ends, 0.5, method="higher")
    slack = max(_LEEWAY[0] * span, _DEPARTURES * float(np.quantile(np.abs(ends - usual), 0.45)))
    return ends >= max(min(usual, mark) - slack, mark - _LEEWAY[1] * span)
