"""A curve as one tile of the contact sheet."""

from dataclasses import dataclass, replace

import numpy as np

from spa_core.arrays import Floats

from ..analysis.decimation import decimate
from ..analysis.library import Curve
from ..analysis.screening import Day
from .screening import explanation

_POINTS = 300
# The picture's own units, and the shares of it that lie left of and below the origin.
_SIZE, _LEFT, _BELOW = 1000, 0.04, 0.14


@dataclass(frozen=True, kw_only=True)
class Tile:
    key: str
    name: str
    score: str
    accepted: bool
    by_hand: bool
    double: bool
    explanation: str
    scale: str
    line: str
    """An SVG path in a square of 1,000, as are `peaks` and `zone`."""
    peaks: str
    zone: str


def common_reach(day: Day) -> float:
    """An extension that shows nearly every curve's last peak, so that tiles can be compared."""
    ends = [curve.features.peaks[-1].extension for curve in day.curves if curve.features.peaks]
    return float(np.quantile(ends, 0.95)) if ends else 0.0


def tile(curve: Curve, day: Day, reach: float) -> Tile:
    verdict, trace, peaks = day.verdicts[curve], curve.trace, curve.features.peaks
    # On a copy, or the force would stay in memory for every curve that was ever in sight.
    force = replace(trace).force
    left = min(float(trace.extension.min()), 0.0) if curve.features.whole else 0.0
    left = float(trace.extension.min()) if trace.origin == "tweezers" else left
    right = 1.25 * max([reach, *(peak.extension for peak in peaks)])
    if curve.features.whole or not right:
        right = max(float(trace.extension.max()), left + 1)
    inside = np.flatnonzero(trace.extension <= right)
    kept = decimate(force, 0, int(inside[-1]) + 1 if inside.size else None, points=_POINTS)
    zone = day.screening.rules.surface_zone or 0.0
    # Strong adhesion is cut off, or it would flatten the peaks that matter.
    highest = max((peak.force for peak in peaks if peak.extension >= zone), default=np.inf)
    top = max(min(float(force[kept].max()), 1.5 * highest), 1.0)

    def path(x: Floats, y: Floats, step: str) -> str:
        across = _SIZE * (_LEFT + (1 - _LEFT) * (x - left) / (right - left))
        down = _SIZE * (1 - _BELOW) * (1 - 0.93 * y / top)
        return step * x.size % tuple(np.column_stack([across, down]).ravel().tolist())

    shown = np.array([(p.extension, p.force) for p in peaks if p.tooth in verdict.teeth])
    return Tile(
        key=curve.key,
        name=trace.name,
        score=f"{verdict.score:.2f}",
        accepted=verdict.accepted,
        by_hand=verdict.decision is not None,
        double=verdict.double,
        explanation=explanation(verdict),
        scale=f"{right - left:,.0f} nm × {top:,.0f} pN",
        line="M" + path(trace.extension[kept], force[kept], "%.0f %.0f "),
        peaks=path(shown[:, 0], shown[:, 1], "M%.0f %.0fh0")
        if shown.size and verdict.accepted
        else "",
        zone="M"
        + path(np.array([0.0, zone]), np.full(2, 2 * top), "%.0f %.0f ")
        + f"V{_SIZE}H{_SIZE * _LEFT:.0f}z",
    )
