"""The few numbers of a curve that screening needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, require_each, require_number
from ..chain import protein_length
from ..series import block_means
from ..teeth import Tooth

_BLOCKS = 16
# How far a chain may be stretched at its peak. A slacker one would fit any straight ramp.
_STRETCHES = 1 - np.geomspace(0.45, 0.01, 48)
_WORST_MISFIT = 0.1


class Peak(NamedTuple):
    """The top of one tooth, in pN and nm."""

    tooth: int
    """Its index among the curve's teeth."""
    extension: float
    force: float
    increment: float
    """The contour length gained up to the next peak; 0 for the last."""
    persistence: float
    """Of the chain that fits the tooth best. Two molecules side by side halve it."""
    misfit: float
    """How far the tooth departs from that chain beyond its noise, as a share of `force`."""

    @property
    def is_stretched(self) -> bool:
        """Whether the force rises as it does when a polymer is stretched."""
        return self.misfit < _WORST_MISFIT


@dataclass(frozen=True, kw_only=True)
class CurveFeatures:
    """All numbers are finite, so `to_dict` gives strict JSON."""

    peaks: tuple[Peak, ...] = ()
    """In time order, without adhesion. A miss has none."""
    adhesion_reach: float = 0.0
    """The extension at which the tip's adhesion lets go, nm; 0 without any."""
    speed: float = 0.0
    """Of the stage, nm/s; 0 for a miss."""
    detaches: bool = True
    """False if the molecule still holds where the recording ends."""
    whole: bool = False
    """An MD pull, a tweezers sweep or a tooth that was cut out beforehand: no rule applies."""

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "peaks": [list(peak) for peak in self.peaks]}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "CurveFeatures":
        try:
            peaks = tuple(
                Peak(int(tooth), *(require_number(value, "A peak's value") for value in values))
                for tooth, *values in stored["peaks"]
            )
            return cls(**{**stored, "peaks": peaks})
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"These are not a curve's stored features: {error}") from error


def curve_features(teeth: Sequence[Tooth]) -> CurveFeatures:
    """What screening needs to know of a curve, from what `find_teeth` found in it."""
    teeth = require_each(teeth, Tooth, "curve_features")
    uncut = len(teeth) == 1 and teeth[0].kind == "unbroken" and teeth[0].start == 0
    if uncut or (teeth and teeth[0].sweep):
        return CurveFeatures(whole=True, detaches=False)
    pulled = {index: tooth for index, tooth in enumerate(teeth) if tooth.kind != "adhesion"}
    tops = [_top(tooth) for tooth in pulled.values()]
    lengths = [
        protein_length(*top, tooth.trace.thermal_energy)
        for top, tooth in zip(tops, pulled.values(), strict=True)
    ]
    peaks = []
    for place, (index, tooth) in enumerate(pulled.items()):
        increment = tooth.contour_increment
        if place + 1 == len(pulled):
            increment = 0.0
        elif not math.isfinite(increment):
            # Where a tooth has no chain, the peaks alone still tell the spacing.
            increment = lengths[place + 1] - lengths[place]
        force = tops[place][1]
        peaks.append(Peak(index, *tops[place], float(increment), *_shape(tooth, force)))
    return CurveFeatures(
        peaks=tuple(peaks),
        adhesion_reach=max((_top(t)[0] for t in teeth if t.kind == "adhesion"), default=0.0),
        speed=float(teeth[0].trace.speed) if teeth else 0.0,
        detaches=not teeth or teeth[-1].kind != "unbroken",
    )


def _top(tooth: Tooth) -> tuple[float, float]:
    """The extension and the force at the peak, kept positive so that ratios can be taken."""
    trace = tooth.trace
    force = tooth.rupture_force if math.isfinite(tooth.rupture_force) else tooth.peak_force
    extension = float(trace.stage[-1]) - tooth.peak_force / trace.spring_constant
    return max(0.1, extension), max(0.1, float(force))


def _shape(tooth: Tooth, peak: float) -> tuple[float, float]:
    """The persistence length and the misfit of the best chain, whatever model the user fits."""
    trace = tooth.trace
    blocks = min(len(trace), _BLOCKS)
    force = block_means(trace.force, blocks)
    extension = np.maximum(block_means(trace.extension, blocks), 0)
    if blocks < 4 or extension.max() <= 0:
        return 0.0, 1.0
    stretch = np.outer(_STRETCHES, extension / extension.max())
    shapes = 0.25 / (1 - stretch) ** 2 - 0.25 + stretch
    scales = shapes @ force / (shapes**2).sum(axis=1)
    residuals = force - scales[:, None] * shapes
    best = int(np.argmin((residuals**2).sum(axis=1)))
    if scales[best] <= 0:
        return 0.0, 1.0
    excess = np.mean(residuals[best] ** 2) - np.mean(np.diff(residuals[best]) ** 2) / 2
    return float(trace.thermal_energy / scales[best]), math.sqrt(max(excess, 0)) / peak
