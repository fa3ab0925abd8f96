"""An even time axis, from a column that may be rounded or restarted."""

from collections.abc import Callable

import numpy as np

from ...arrays import Bools, Floats
from ...errors import InputError


def even_time(name: str, time: Floats, place: Callable[[int], str]) -> Floats:
    """The times with any rounding taken out. Gaps and changes of rate are refused."""
    offset = np.linspace(time[0], time[-1], time.size)
    step = offset[1] - offset[0]
    offset -= time
    deviation = max(offset.max(), -offset.min())
    if deviation < 0.01 * step:
        return time
    steps = np.diff(time)
    if step > 0 and (deviation < 0.4 * step or _is_rounded(steps, deviation)):
        return np.linspace(time[0], time[-1], time.size)
    usual = np.median(steps)
    surprise = np.abs(steps - usual)
    # A change of rate shows where the drift turns; a gap shows in its own step.
    row = int(np.argmax(surprise) if surprise.max() > 0.4 * usual else np.argmax(np.abs(offset)))
    row = min(row, steps.size - 1)
    if steps[row] <= 0:
        cause = "time stands still or runs backwards"
    elif np.count_nonzero(surprise > 0.4 * usual) < 0.1 * steps.size and steps[row] > 1.4 * usual:
        cause = "there is a gap in time"
    else:
        cause = "the time steps are uneven"
    raise InputError(
        f"{name}: {cause} at {place(row + 1)} (from {time[row]:.9g} to {time[row + 1]:.9g} s, "
        f"where the usual step is {usual:.6g} s). The model needs evenly spaced samples: "
        "export one unbroken recording."
    )


def _is_rounded(steps: Floats, deviation: float) -> bool:
    """Whether the steps merely alternate between neighbouring multiples of the last digit."""
    shortest, digit = steps.min(), np.ptp(steps)
    if shortest < 0 or not 0 < deviation <= 1.01 * digit:
        return False
    long_steps = np.count_nonzero(steps > shortest + 0.99 * digit)
    whole = np.array([np.log10(digit), shortest / digit])
    return int(min(long_steps, steps.size - long_steps)) >= 5 and np.allclose(
        whole, whole.round(), atol=0.01
    )


def new_starts(time: Floats) -> list[int]:
    """The rows at which the clock starts again from the beginning."""
    first_step = 1.5 * max(time[1] - time[0], 0) if time.size > 1 else 0
    return (
        np.flatnonzero((time[1:] < time[:-1]) & (time[1:] <= time[0] + first_step)) + 1
    ).tolist()


def surviving_rows(time: Floats) -> Bools:
    """A restarted simulation goes back to its checkpoint: the rows written last are kept."""
    earliest_later = np.minimum.accumulate(time[::-1])[::-1]
    return np.append(time[:-1] < earliest_later[1:], True)
