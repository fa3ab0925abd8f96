"""Recordings of the free probe with the stage still, and what tells them from a held tether."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...instrument.free_motion import (
    FEWEST_SAMPLES,
    FreeMotion,
    measure_stretch,
    stretch_from_density,
)
from ...instrument.instrument import Instrument
from ...trace import Source, ThermalRecording
from .files import base_name
from .raw_pull import Constants, RawPull
from .sweeps import block_means

# A change of level counts once it holds this share of the variance.
_SLOW_SHARE = 0.25
_SLOW_BLOCKS = 16
_FEWEST_FOR_SHAPE = 64
# Skewness or excess kurtosis. Real thermal noise stays well under this; two states exceed it.
_MOST_SHAPE = 0.6
_CLEAR = 5.0
# In standard deviations of the force.
_MOST_OFFSET = 2.0
# A window makes nearer values of a spectrum alike.
_APART = 3
_MOST_AVERAGES = 1000
_TAKEN = "The stage stands still, so this is taken as a thermal recording with nothing attached."
THERMAL_REMEDY = "If nothing was attached, put the word “thermal” in the file's name."


class Tethered(InputError):
    """The stage stands still, but something is attached."""

    sign = ""


def as_thermal(file: str, pull: RawPull, force: Floats) -> RawPull:
    """A tether that only holds looks like a free probe with an offset, so the name decides that."""
    if "thermal" in base_name(file).lower():
        return replace(pull, thermal=True)
    if not (sign := sign_of_tether(force)):
        return replace(pull, thermal=True, notes=(*pull.notes, _TAKEN))
    held = Tethered(
        f"{file}: the position never changes, so this is not a pull; nor is it a thermal "
        f"recording: {sign}. Force clamps and hopping tethers cannot be analysed. {THERMAL_REMEDY}"
    )
    held.sign = sign
    raise held


def stands_still(stage: Floats) -> bool:
    """Whether a position is constant but for its sensor's noise."""
    step = np.std(np.diff(stage[:200_000]))
    # The means of many cycles are all alike too, but the position spreads far beyond its steps.
    return bool(np.ptp(block_means(stage, 50)[0]) <= 3 * step and stage.std() <= max(10 * step, 1))


def sign_of_tether(force: Floats) -> str:
    """What a free probe would not do, in words; empty if there is no such thing."""
    mean, variance = force.mean(), force.var()
    if block_means(force, _SLOW_BLOCKS)[0].var() > _SLOW_SHARE * variance:
        return "the force changes its level, or is recorded too briefly to tell"
    means = force - mean
    # Averaging brings out states that the faster thermal motion hides.
    while means.size >= _FEWEST_FOR_SHAPE and means.var() > _SLOW_SHARE * variance:
        if _has_states(means):
            return "the force hops between levels"
        means = block_means(means, means.size // 2)[0]
    if abs(mean) > _MOST_OFFSET * np.sqrt(variance):
        return "the force stays away from zero"
    return ""


def _has_states(values: Floats) -> bool:
    z = (values - values.mean()) / values.std()
    alike = min(abs(float(np.mean(z[1:] * z[:-1]))), 0.999)
    return any(
        abs(np.mean(z**power) - normal)
        > max(_MOST_SHAPE, _CLEAR * np.sqrt(spread / z.size * (2 / (1 - alike**power) - 1)))
        for power, normal, spread in ((3, 0, 6), (4, 3, 24))
    )


def thermal_recording(
    pull: RawPull, time: Floats, deflection: Floats, known: Constants, source: Source
) -> ThermalRecording:
    """`deflection` is in nm, or for a spectrum in nm/√Hz; `time` is then empty."""
    assert known.spring_constant
    assert known.temperature
    assert known.origin
    stage = np.zeros(time.size)
    if pull.frequency is not None:
        density = deflection**2
        stretch = stretch_from_density(pull.frequency, density, _averages(density))
    elif time.size >= FEWEST_SAMPLES:
        step = float(time[-1] - time[0]) / (time.size - 1)
        stretch = measure_stretch("still", stage, deflection, step, touched=False)
    else:
        raise InputError(
            f"{pull.name}: a thermal recording needs {FEWEST_SAMPLES} samples or more."
        )
    motion = FreeMotion(
        name=pull.name,
        spring_constant=known.spring_constant,
        temperature=known.temperature,
        sensitivity=known.sensitivity,
        stretches=(stretch,),
    )
    return ThermalRecording(
        time=time,
        stage=stage,
        extension=-deflection[: time.size],
        spring_constant=known.spring_constant,
        temperature=known.temperature,
        name=pull.name,
        origin=known.origin,
        source=source,
        free_motion=motion,
        instrument=Instrument.of(motion),
    )


def _averages(density: Floats) -> int:
    """How many periodograms were averaged, from the contrast of values a few steps apart.

    For means of n periodograms, (a − b)²/(a + b)² has the mean 1/(2n + 1).
    """
    low, high = density[1:-_APART], density[1 + _APART :]
    contrast = max(float(np.mean(((low - high) / (low + high)) ** 2)), 1 / (2 * _MOST_AVERAGES + 1))
    return max(round((1 / contrast - 1) / 2), 1)
