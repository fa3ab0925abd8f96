"""The force that one molecule bore over time, reduced to a few plain numbers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Floats, floats
from ..curves import Sweep, Tooth
from ..curves.series import block_means, robust_sd
from ..errors import InputError, require_each
from ..units import ROOM_TEMPERATURE

_KNOTS = 13
# Between two knots, the chain is followed in this many steps.
_FINER = 8
_LAST_STRETCH = 3.0  # nm
# Teeth are found from a fall of 3.4 noise sd on, and all but surely from this size on.
_SURE_FALL = 5.0


@dataclass(frozen=True, kw_only=True)
class Wait:
    """One tooth, as straight ramps between a few points. The last force is the one at its end."""

    ending: str
    """The tooth's kind: "unfolding", "detachment" or "unbroken"."""
    times: tuple[float, ...]
    forces: tuple[float, ...]
    loading_rate: float
    """At the end, pN/s; 0 where the force shows no rise."""
    error: float = 0.0
    """The standard error that all of its forces share, pN."""


@dataclass(frozen=True, kw_only=True)
class ForceHistory:
    """All that `fit_kinetics` needs of one curve, in pN, nm, s and K.

    `dataclasses.asdict` gives what JSON can hold, and `from_dict` takes it back.
    """

    name: str = ""
    waits: tuple[Wait, ...] = ()
    speed: float = 0.0
    spring_constant: float = 0.0
    temperature: float = ROOM_TEMPERATURE
    smallest_detachment: float = 0.0
    """Below this force the noise could hide a fall to zero."""
    smallest_unfolding: float = 0.0
    """The same for an unfolding, after which part of the force remains."""

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "ForceHistory":
        try:
            waits = tuple(
                Wait(**{**wait, "times": tuple(wait["times"]), "forces": tuple(wait["forces"])})
                for wait in saved["waits"]
            )
            return cls(**{**saved, "waits": waits})
        except (KeyError, TypeError) as error:
            raise InputError("That is no saved force history. Make it again.") from error


def force_history(teeth: Iterable[Tooth]) -> ForceHistory:
    """The history of one curve, from all of its teeth. Adhesion is no part of it."""
    teeth = require_each(teeth, Tooth, "force_history")
    if any(a.start >= b.start or a.trace.name != b.trace.name for a, b in pairwise(teeth)):
        raise InputError("These teeth are not one curve's, in order. Pass a list for each curve.")
    if teeth and teeth[0].sweep:
        return _first_rip(teeth[0].sweep)
    teeth = [tooth for tooth in teeth if tooth.kind != "adhesion" and tooth.trace.speed > 0]
    if not teeth:
        return ForceHistory()
    waits = [_wait(tooth) for tooth in teeth]
    smallest = _SURE_FALL * _noise(teeth, waits)
    falls = [1 - b.forces[0] / a.forces[-1] for a, b in pairwise(waits) if a.forces[-1] > 0]
    trace = teeth[0].trace
    return ForceHistory(
        name=trace.name,
        waits=tuple(waits),
        speed=float(np.median([tooth.trace.speed for tooth in teeth])),
        spring_constant=trace.spring_constant,
        temperature=trace.temperature,
        smallest_detachment=smallest,
        smallest_unfolding=smallest / float(np.clip(np.median(falls or [1.0]), 0.1, 1.0)),
    )


def _first_rip(sweep: Sweep) -> ForceHistory:
    """Only a stretch's first wait is surely the folded molecule's, and under a rising force."""
    broken = "detachment" if sweep.breaks else "unbroken"
    ending = sweep.rips[0].kind if sweep.rips else broken
    if sweep.speed <= 0 or ending == "refolding" or not sweep.has_clock:
        return ForceHistory()
    dwell = sweep.dwells[0]
    wait = Wait(
        ending=ending,
        times=_rounded(np.linspace(0, dwell.duration, len(dwell.forces))),
        forces=_rounded(np.maximum.accumulate(dwell.forces)),
        loading_rate=_rounded([dwell.loading_rate])[0],
        error=_rounded([sweep.rips[0].force_error if sweep.rips else 0.0])[0],
    )
    return ForceHistory(
        name=sweep.name,
        waits=(wait,),
        speed=sweep.speed,
        spring_constant=sweep.spring_constant if math.isfinite(sweep.spring_constant) else 0.0,
        temperature=sweep.temperature,
    )


def _wait(tooth: Tooth) -> Wait:
    trace = tooth.trace
    end = tooth.rupture_time if math.isfinite(tooth.rupture_time) else float(trace.time[-1])
    duration = end - float(trace.time[0])
    times, forces, error = (_along_chain if tooth.chain else _as_measured)(tooth, duration)
    error = math.hypot(error, trace.baseline.zero_error if trace.baseline else 0.0)
    rate = tooth.loading_rate
    if not rate > 0:
        last = -max(times.size // 3, 2)
        rate = (forces[-1] - forces[last]) / (times[-1] - times[last])
    return Wait(
        ending=tooth.kind,
        times=_rounded(times),
        forces=_rounded(forces),
        loading_rate=_rounded([rate])[0],
        error=_rounded([error])[0] if math.isfinite(error) else 0.0,
    )


def _along_chain(tooth: Tooth, duration: float) -> tuple[Floats, Floats, float]:
    """The fitted chain's force as the stage moves. Noise inside an exponential would bias it."""
    trace, chain = tooth.trace, tooth.chain
    assert chain
    k = trace.spring_constant
    first = float(trace.stage[0])
    last = float(trace.stage[-1] + trace.speed * (duration - np.ptp(trace.time)))
    # Zeroing took out the free cantilever's drag, but a held tip moves more slowly than that.
    drag = float(trace.baseline.drag) if trace.baseline else 0.0
    low, high = np.maximum(chain.held(floats([first, last]), k, drag)[0], 0.0)
    force = np.linspace(low, high, (_KNOTS - 1) * _FINER + 1)
    extension, compliance, _ = chain.under(force)
    lag = drag / (1 + k * compliance)
    stage = extension + (force - lag) / k
    forces, times = force[::_FINER].copy(), (stage[::_FINER] - first) / (last - first) * duration
    stiffness = k / (1 + k * compliance[-1])
    error = stiffness * (last - high / k) * chain.contour_length_error / chain.contour_length
    # Where the chain misses the tooth by more than noise would, the measured force counts more.
    if math.isfinite(tooth.rupture_force):
        measured = _error_at_end(tooth, np.interp(trace.stage, stage, force - lag))
        trust = chain.misfit**2 / (chain.misfit**2 + measured**2 + 1e-12)
        forces *= 1 + trust * (tooth.rupture_force / high - 1)
        error += trust * (measured - error)
    return np.maximum(times, 0.0), forces, float(error)


def _as_measured(tooth: Tooth, duration: float) -> tuple[Floats, Floats, float]:
    """Means of blocks, in rising order: a rate depends only on how long each force was borne."""
    trace = tooth.trace
    blocks = min(len(trace), _KNOTS - 2)
    means = np.sort(block_means(trace.force, blocks))
    if trace.baseline and blocks > 1:
        held = np.gradient(means, duration / blocks) / (trace.spring_constant * trace.speed)
        means = np.sort(means + trace.baseline.drag * np.clip(held, 0, 1))
    top = tooth.rupture_force if math.isfinite(tooth.rupture_force) else means[-1]
    times = np.concatenate([[0.0], (np.arange(blocks) + 0.5) / blocks, [1.0]]) * duration
    forces = np.minimum(np.concatenate([means[:1], means, [top]]), top)
    return times, forces, _error_at_end(tooth, np.interp(trace.time - trace.time[0], times, forces))


def _error_at_end(tooth: Tooth, smooth: Floats) -> float:
    """Of a measured rupture force, which is the end of a line through the last samples."""
    stage = tooth.trace.stage
    samples = int(np.sum(stage >= stage[-1] - _LAST_STRETCH))
    return 2 * float(np.std(tooth.trace.force - smooth)) / math.sqrt(samples)


def _noise(teeth: list[Tooth], waits: list[Wait]) -> float:
    """From the slack half of each tooth, since a taut molecule quietens the probe."""
    residuals = []
    for tooth, wait in zip(teeth, waits, strict=True):
        half = tooth.trace[: max(len(tooth.trace) // 2, 2)]
        left = half.force - np.interp(half.time - half.time[0], wait.times, wait.forces)
        residuals.append(left - left.mean())
    return float(robust_sd(np.concatenate(residuals)))


def _rounded(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(f"{value:.6g}") for value in values)
