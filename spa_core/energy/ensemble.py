"""Pulls on one grid of the stage, sorted by speed and direction. Energies here are in kT."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..fitting.windows import steady_part
from ..protocol import find_protocols
from ..trace import Trace
from .common_range import common_range
from .estimators import FEWEST_FOR_ERROR

CELLS = 200
"""Pulls are resampled at the edges of this many cells, and the estimates themselves more finely."""
THERMAL_CELLS = 10
"""Over this many, the work's increments show its thermal variance."""
_MOST_POINTS = 20_000
_MOST_VALUES = 10_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Batch:
    """Pulls of one speed and direction."""

    members: tuple[int, ...]
    traces: tuple[Trace, ...] = field(repr=False)
    speed: float
    forward: bool
    path: Floats = field(repr=False)
    """Pulls × grid: ∫ force dλ from the start of the range, whichever way the pull went."""

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def work(self) -> Floats:
        """The same from where each pull began, which is the work done on it so far."""
        return self.path if self.forward else self.path - self.path[:, -1:]

    @property
    def final(self) -> Floats:
        return self.work[:, -1 if self.forward else 0]

    def summed_variance(self, cells: int) -> Floats:
        """At the edges: the work's variance if stretches of this many cells were independent.

        A few pulls may end close together by luck, but not in each of many stretches.
        """
        steps = np.diff(self.path[:, :: (self.path.shape[1] - 1) // CELLS * cells])
        variances = np.repeat(steps.var(axis=0) / cells, cells) * len(self) / max(len(self) - 1, 1)
        summed = np.append(0.0, variances.cumsum())
        return summed if self.forward else summed[-1] - summed

    @cached_property
    def noise_bias(self) -> float:
        """How far errors in the measured work can lower a one-way estimate."""
        stated = np.mean([_work_error(trace) for trace in self.traces])
        if len(self) < FEWEST_FOR_ERROR:
            return float(stated / 2)
        # A fast vibration is rough too, but adds less. The work's own spread limits what it adds.
        spread = max(self.summed_variance(THERMAL_CELLS).max(), self.final.var(ddof=1))
        return float(min(stated, spread) / 2)


@dataclass(frozen=True, kw_only=True, eq=False)
class Ensemble:
    stage: Floats = field(repr=False)
    """Even steps of λ, in the direction of the forward pulls."""
    batches: tuple[Batch, ...]
    """The slowest first."""
    thermal_energy: float
    spring_constant: float
    """Infinite without a spring."""
    settled: bool
    """Whether the forward pulls all began near the start of the range."""
    left_out: Mapping[int, str]

    @property
    def edges(self) -> slice:
        """Picks the edges of the cells from the grid."""
        return slice(None, None, (self.stage.size - 1) // CELLS)

    def mirror(self, batch: Batch) -> Batch | None:
        """The pulls of the same speed in the other direction."""
        return next((b for b in self.batches if b.speed == batch.speed and b is not batch), None)


def gather(traces: Sequence[Trace], end: float | None) -> Ensemble:
    kinds = find_protocols(traces, any_speed=True)
    if len(kinds) > 1:
        raise InputError(
            "A free-energy profile takes pulls of one spring and one temperature, but there are "
            f"{'; '.join(map(str, kinds))}. Choose one of these sets."
        )
    traces = [steady_part(trace) for trace in traces]
    shared = common_range(traces, end)
    samples = np.median([len(trace) for trace in traces])
    points = min(samples - 1, _MOST_POINTS, _MOST_VALUES / len(traces))
    stage = np.linspace(shared.start, shared.end, CELLS * max(round(points / CELLS), 1) + 1)
    used = [index for index in range(len(traces)) if index not in shared.left_out]
    kT = float(np.mean([traces[index].thermal_energy for index in used]))

    batches = []
    for protocol in sorted(find_protocols([traces[i] for i in used]), key=lambda p: p.speed):
        for way in (True, False):
            if members := [used[i] for i in protocol.members if shared.forward[used[i]] == way]:
                own = tuple(traces[index] for index in members)
                # Zeroing took the drag out of the force, but the stage worked against it.
                drag = np.mean([t.baseline.drag if t.baseline else 0.0 for t in own])
                path = np.array([work_between(t, stage) for t in own]) + drag * (stage - stage[0])
                batches.append(
                    Batch(
                        members=tuple(members),
                        traces=own,
                        speed=protocol.speed,
                        forward=way,
                        path=path / kT,
                    )
                )
    return Ensemble(
        stage=stage,
        batches=tuple(batches),
        thermal_energy=kT,
        spring_constant=kinds[0].spring_constant,
        settled=shared.settled,
        left_out=shared.left_out,
    )


def work_between(trace: Trace, stage: Floats) -> Floats:
    """Measured work from the first of some stage positions to each of them."""
    return counted_from_first(stage, trace.stage, trace.work)


def counted_from_first(marks: Floats, stage: Floats, work: Floats) -> Floats:
    sign = np.sign(stage[-1] - stage[0])
    at_marks = np.interp(sign * marks, np.maximum.accumulate(sign * stage), work)
    return at_marks - at_marks[0]


def _work_error(trace: Trace) -> float:
    """The variance, in kT², by which the summed work may differ from the work that was done.

    Whatever changes at random from one row to the next is detector noise, or motion too fast for
    the rows to follow. A fourth difference picks it out, and has 70 times its variance.
    """
    step = np.ptp(trace.stage) / (len(trace) - 1)
    rough = np.diff(trace.force, 4) * step * (not trace.source.averaged)
    zero = np.nan_to_num(trace.baseline.zero_error) * np.ptp(trace.stage) if trace.baseline else 0
    return float((rough @ rough / 70 + zero**2) / trace.thermal_energy**2)
