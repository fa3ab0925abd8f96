"""What one curve shows of the free probe, reduced to spectra that can be pooled."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from ..arrays import Floats, floats
from ..recording.bands import COARSE, FINE, Bands, Whitened

FEWEST_SAMPLES = 32
# Zones of distance from the surface, nm. Friction rises near a surface, so each is kept apart.
ZONES = (0.0, 30.0, 60.0, 100.0, 150.0, 220.0, 320.0, 500.0)
# Past this, more samples change nothing that matters and only cost time.
_MOST_SAMPLES = 1 << 19
# Over more travel than this, nm, optical interference outweighs thermal motion.
_LONGEST_WAVE = 60.0
_TREND_COSINES = 3

Direction = Literal["retract", "approach", "still"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Stretch:
    """One unbroken run with nothing attached. Power is in nm² of deflection."""

    direction: Direction
    time_step: float
    bands: Bands
    whitened: Whitened | None = field(default=None, repr=False)
    cuts: tuple[int, ...] = ()
    """The first sample in each of ZONES, if the surface was touched."""

    @cached_property
    def by_zone(self) -> Mapping[int, Bands]:
        """The parts that lie between ZONES[i] and ZONES[i + 1]."""
        return {
            zone: self.whitened.bands(np.array([start, stop]), np.zeros(_TREND_COSINES), COARSE)
            for zone, (start, stop) in enumerate(pairwise(self.cuts))
            if self.whitened and stop - start >= FEWEST_SAMPLES
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class FreeMotion:
    name: str
    spring_constant: float
    temperature: float
    sensitivity: float | None = None
    speed: float = 0.0
    stretches: tuple[Stretch, ...] = field(repr=False)
    gap_friction: float = np.nan
    """The gap between the retract's baseline and the approach's, over twice the speed."""

    @property
    def still(self) -> bool:
        """Whether it is a thermal recording, and not a part of a pull."""
        return self.stretches[0].direction == "still"

    @cached_property
    def key(self) -> str:
        """The same for the same samples, whatever the file is called."""
        powers = b"".join(stretch.bands.power.tobytes() for stretch in self.stretches)
        return hashlib.sha256(powers).hexdigest()


def measure_stretch(
    direction: Direction, stage: Floats, deflection: Floats, time_step: float, *, touched: bool
) -> Stretch:
    """`touched` says that the stage is zero at the surface, and rises from there."""
    stage, deflection = stage[:_MOST_SAMPLES], deflection[:_MOST_SAMPLES]
    # In place: on a long recording, fresh memory costs more than the arithmetic.
    size, trend = deflection.size, np.arange(0.5 - deflection.size / 2, deflection.size / 2)
    trend *= 12 * np.einsum("i,i", trend, deflection) / (size**3 - size)
    trend += deflection.sum() / size
    whitened = Whitened(np.subtract(deflection, trend, out=trend))
    waves = 2 * abs(stage[-1] - stage[0]) / _LONGEST_WAVE
    skipped = int(min(max(waves, _TREND_COSINES), stage.size / 8))
    return Stretch(
        direction=direction,
        time_step=time_step,
        bands=whitened.bands(np.array([0, stage.size]), np.zeros(skipped), FINE),
        whitened=whitened if touched else None,
        cuts=tuple(stage.searchsorted(ZONES).tolist()) if touched else (),
    )


def stretch_from_density(
    frequency: Floats, density: Floats, averages: float = 1.0, sample_rate: float | None = None
) -> Stretch:
    """From an instrument's own one-sided spectrum: evenly spaced Hz from 0, and nm²/Hz.

    `averages` is how many periodograms each value is the mean of. Without `sample_rate`, the
    spectrum ends at half of that.
    """
    rate, kept = sample_rate or 2 * frequency[-1], slice(_TREND_COSINES, None)
    cycles, power = frequency[kept] / rate, density[kept] * rate / 2
    index, place = np.unique(np.searchsorted(FINE, cycles - 1e-12) - 1, return_inverse=True)
    lines = np.bincount(place)
    bands = Bands(
        index=index,
        frequency=np.bincount(place, cycles) / lines,
        span=lines * (frequency[1] - frequency[0]) / rate,
        count=floats(2 * averages * lines),
        power=(np.bincount(place, power) / lines)[None],
    )
    return Stretch(direction="still", time_step=float(1 / rate), bands=bands)
