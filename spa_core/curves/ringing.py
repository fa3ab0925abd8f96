"""A probe with mass swings past its new level after a rupture, and rings for a while."""

import math

from ..arrays import Floats, median
from .ruptures import Rupture

# In noise sd: an undershoot that is no chance, and the swing that no longer matters.
_CLEAR, _SETTLED = 3.0, 0.3
_MOST_SWINGS = 30


def after_ringing(force: Floats, ruptures: list[Rupture], noise: float) -> list[Rupture]:
    """The same ruptures, settled only once the ringing that the last one shows has died.

    After any other, the next tooth's rise would pass for a swing.
    """
    if not ruptures:
        return ruptures
    last = ruptures[-1]
    fall = max(last.middle - last.stop, 2)
    swing = force[min(last.middle, force.size - 1) : last.middle + 3 * fall]
    lowest = min(last.middle, force.size - 1) + int(swing.argmin())
    # The force is half way down after a third of the first half period.
    half_period = 1.5 * (lowest - last.middle + 0.5)
    later = force[lowest : lowest + round(4 * half_period)]
    level = median(later)
    undershoot, drop = level - float(force[lowest]), last.force - level
    # A swing of a sample or two cannot be told from noise, and is over as quickly.
    rises = later[-1 - later.size // 4 :].mean() > level + undershoot / 2
    if half_period < 3 or rises or not _CLEAR * noise < undershoot < drop:
        return ruptures

    def settled(rupture: Rupture) -> int:
        swings = math.log(max(rupture.drop / (_SETTLED * noise), 1)) / math.log(drop / undershoot)
        return min(rupture.onset + round(min(swings, _MOST_SWINGS) * half_period), force.size)

    return [
        rupture._replace(settled=max(rupture.settled, settled(rupture))) for rupture in ruptures
    ]
