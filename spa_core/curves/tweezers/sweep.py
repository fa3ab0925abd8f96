"""What one stretch or relax shows: its rips and refolds, and the force borne between them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats, floats
from ...blas import one_blas_thread
from ...errors import InputError, require
from ...trace import Trace
from ...units import BOLTZMANN
from .. import elasticity
from ..polymer import Polymer
from ..series import block_means
from .branches import Branches, Points
from .gaps import gaps
from .noise import bends, response_span
from .steps import find_steps

NUCLEIC_ACID = Polymer(persistence_length=1.0)
"""Single-stranded DNA or RNA."""
_FEWEST_SAMPLES, _MOST_POINTS = 32, 12_000
_POINTS_IN_A_RESPONSE = 8
_KNOTS, _PARTS = 13, 24
# The traps hold still where they move at less than this share of their usual speed.
_HOLD, _RAMP_CELLS = 0.2, 60
# A tether has broken if the force stays below this share of what it was.
_LEFT_AFTER_BREAK = 0.25
FREE_SLOPE = 0.1
"""Without a tether, the force changes by less than this share of what it would with one."""
# Without a tether, the force changes over a sweep by less than this many sd of its noise.
_SLACK, _FREE_PARTS = 3.0, 3
_GAUSS = np.polynomial.legendre.leggauss(24)


class Strand(NamedTuple):
    """A nanometre of released chain under a force."""

    extension: Floats
    gain: Floats
    """The integral of its extension over force, by which the force favours its release, pN·nm."""


def strand(polymer: Polymer, force: ArrayLike, thermal_energy: float) -> Strand:
    forces = floats(force)
    # In the square root of the force, the steep start of a chain's extension is smooth.
    roots = (_GAUSS[0] + 1) / 2
    loads = forces[..., None] * np.append(roots**2, 1.0)
    table = elasticity.stretches(polymer.tether(1.0), thermal_energy, floats(loads.ravel()))
    shares = table[2].reshape(loads.shape)
    return Strand(shares[..., -1], forces * (shares[..., :-1] @ (_GAUSS[1] * roots)))


@dataclass(frozen=True, kw_only=True)
class Rip:
    """An unfolding or a refolding, in pN, nm and s. Lengths and work are negative in a refolding.

    NaN means that a value cannot be told.
    """

    time: float
    force: float
    """Just before it."""
    force_after: float
    force_error: float
    distance_change: float
    """Of the recorded distance, from the start of the jump to its end."""
    gap: float
    """Between the branches before and after, at `mean_force`: the molecule's own extension."""
    gap_error: float
    contour_change: float = math.nan
    contour_change_error: float = math.nan
    work: float = math.nan
    """What it took, less what the traps, the handles and the released chain store, pN·nm."""

    @property
    def kind(self) -> Literal["unfolding", "refolding"]:
        return "unfolding" if self.force_after < self.force else "refolding"

    @property
    def mean_force(self) -> float:
        return (self.force + self.force_after) / 2

    def of_polymer(self, polymer: Polymer, thermal_energy: float) -> "Rip":
        if not (self.mean_force > 0 and math.isfinite(self.gap)):
            return replace(
                self, contour_change=math.nan, contour_change_error=math.nan, work=math.nan
            )
        share, gain = map(float, strand(polymer, self.mean_force, thermal_energy))
        return replace(
            self,
            contour_change=self.gap / share,
            contour_change_error=self.gap_error / share,
            work=self.gap / share * gain,
        )


@dataclass(frozen=True, kw_only=True)
class Dwell:
    """The time between two rips."""

    start: int
    stop: int
    """The samples in which the bead has settled."""
    duration: float
    forces: tuple[float, ...]
    """Without their noise, at even steps of time from its beginning to its end."""
    loading_rate: float
    """At its end, pN/s."""
    mean_forces: tuple[float, ...] = ()
    mean_positions: tuple[float, ...] = ()
    """As recorded, in parts that are about equally long in all dwells. A brief dwell has none."""


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """All that `fit_folding` needs of one stretch or relax.

    `dataclasses.asdict` gives what JSON can hold, and `from_dict` takes it back.
    """

    name: str
    file: str
    checksum: str
    speed: float
    """Negative in a relax."""
    spring_constant: float
    temperature: float
    has_clock: bool
    """Without one, times and speeds count samples."""
    dwells: tuple[Dwell, ...] = ()
    """One more than there are rips; none without a tether."""
    rips: tuple[Rip, ...] = ()
    response_time: float = 0.0
    """Over which the bead and the filters blur a jump."""
    break_time: float = math.nan
    free_force: float = math.nan
    """What the force read after the tether broke, or in a sweep in which it stayed level."""
    travel: float = 0.0

    @property
    def thermal_energy(self) -> float:
        return BOLTZMANN * self.temperature

    @property
    def recording(self) -> tuple[str, str]:
        """The same for all sweeps of one file."""
        return self.file, self.checksum

    @property
    def breaks(self) -> bool:
        return math.isfinite(self.break_time)

    def of_polymer(self, polymer: Polymer) -> "Sweep":
        rips = tuple(rip.of_polymer(polymer, self.thermal_energy) for rip in self.rips)
        return replace(self, rips=rips)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Sweep":
        try:
            series = ("forces", "mean_forces", "mean_positions")
            dwells = (Dwell(**{**d, **{n: tuple(d[n]) for n in series}}) for d in saved["dwells"])
            rips = (Rip(**rip) for rip in saved["rips"])
            return cls(**{**saved, "dwells": tuple(dwells), "rips": tuple(rips)})
        except (KeyError, TypeError) as error:
            raise InputError("That is no saved sweep. Find its rips again.") from error


@one_blas_thread()
def find_rips(trace: Trace, polymer: Polymer = NUCLEIC_ACID) -> Sweep:
    """The rips and refolds of one stretch or relax, with `polymer` as the chain that they release.

    It needs no clock, no stiffness and no zero of position. Only the noise sets what counts.
    """
    require(trace, Trace, "find_rips")
    require(polymer, Polymer, "find_rips(polymer=...)")
    source = trace.source
    sweep = Sweep(
        name=trace.name,
        file=source.files[0] if source.files else "",
        checksum=source.sha256[0] if source.sha256 else "",
        speed=trace.speed,
        spring_constant=trace.spring_constant,
        temperature=trace.temperature,
        has_clock=trace.has_clock,
    )
    if len(trace) < _FEWEST_SAMPLES:
        return sweep
    ramp = _ramp(trace.stage)
    found, block = _search(trace := trace[ramp])
    sweep = replace(sweep, speed=trace.speed, travel=float(np.ptp(trace.stage)))
    if (edge := _break(found)) is not None:
        free = found.points.force[edge + 2 * found.points.response :]
        sweep = replace(
            sweep,
            break_time=float(trace.time[edge * block]),
            free_force=float(np.median(free)) if free.size else math.nan,
        )
        held = (edge - 2 * found.points.response) * block
        if held < _FEWEST_SAMPLES:
            return sweep
        found, block = _search(trace := trace[:held])
    noise = math.sqrt(found.points.noise.power_at(found.points.response) / found.points.response)
    if np.ptp(found.cells.fitted) < _SLACK * noise:
        return sweep if sweep.breaks else replace(sweep, free_force=float(np.median(trace.force)))
    return replace(
        sweep,
        dwells=_dwells(trace, found, block, ramp.start),
        rips=_rips(trace, found, block),
        response_time=found.points.response * block * trace.time_step,
    ).of_polymer(polymer)


def _ramp(stage: Floats) -> slice:
    """Without the holds at its ends, in which the force follows only the drift."""
    cells = min(_RAMP_CELLS, stage.size // 4)
    moves = np.diff(block_means(stage, cells)) * np.sign(stage[-1] - stage[0])
    gains = np.cumsum([0.0, *(moves - _HOLD * np.quantile(moves, 0.75))])
    last = int(np.argmax(gains - np.minimum.accumulate(gains)))
    first = int(np.argmin(gains[: last + 1]))
    start = (first + 1) * stage.size // cells if first else 0
    stop = last * stage.size // cells if last < cells - 1 else stage.size
    return slice(start, stop) if stop - start >= _FEWEST_SAMPLES else slice(0, stage.size)


def _search(trace: Trace) -> tuple[Branches, int]:
    """The steps, and the samples in each of the points among which they were found."""
    response = response_span(trace.force)
    block = max(response // _POINTS_IN_A_RESPONSE, math.ceil(len(trace) / _MOST_POINTS))
    stage, force = _in_blocks(trace.stage, block), _in_blocks(trace.force, block)
    response = max(round(response / block), 1)
    # A distance between beads falls as the force rises by chance. The traps' position does not.
    moves, changes = bends(stage, response), bends(force, response)
    give = max(-float(moves @ changes) / (float(changes @ changes) + 1e-300), 0.0)
    return find_steps(Points.of(stage + give * force, force, response)), block


def _in_blocks(values: Floats, block: int) -> Floats:
    return floats(values[: values.size // block * block].reshape(-1, block).mean(axis=1))


def _break(found: Branches) -> int | None:
    highest_after = np.maximum.accumulate(np.abs(found.force[::-1]))[::-1]
    settled = np.minimum(found.edges + 2 * found.points.response, len(found.points) - 1)
    broken = highest_after[settled] < _LEFT_AFTER_BREAK * found.force[found.edges - 1]
    broken |= np.array([_goes_free(found, i) for i in range(found.edges.size)], bool)
    return int(found.edges[broken][0]) if broken.any() else None


def _goes_free(found: Branches, index: int) -> bool:
    """Whether the force falls below all before and then ignores the traps, whatever its zero."""
    points, edge = found.points, int(found.edges[index])
    blur = 2 * points.response
    before, after = found.force[: max(edge - blur, 0)], points.force[edge + blur :]
    if found.jumps[index] > 0 or min(before.size, after.size) < max(blur, _FREE_PARTS):
        return False
    parts = block_means(floats(after), _FREE_PARTS)
    span = after.size / _FREE_PARTS
    noise = math.sqrt(points.noise.power_at(span) / span) * points.noise.local.max()
    # The fall itself is the most that a tether could have gone on to lose.
    expected = min(np.ptp(before) * after.size / before.size, before[-1] - parts.mean())
    level = np.ptp(parts) < max(FREE_SLOPE * expected, _SLACK * noise)
    return bool(level and expected > 3 * _SLACK * noise and parts.mean() < before.min() + noise)


def _dwells(trace: Trace, found: Branches, block: int, first: int) -> tuple[Dwell, ...]:
    bounds, blur = [0, *found.edges.tolist(), len(found.points)], found.points.response + 1
    dwells = []
    for start, stop in pairwise(bounds):
        margin = min(2 * blur, (stop - start - 2) // 3) * block
        places = np.linspace(start, stop - 1, _KNOTS).round().astype(int)
        parts = round(_PARTS * (stop - start) / len(found.points))
        forces, positions = (
            tuple(block_means(values[start * block : stop * block], parts).round(4).tolist())
            if parts
            else ()
            for values in (trace.force, trace.stage)
        )
        dwells.append(
            Dwell(
                start=first + (start * block + margin if start else 0),
                stop=first + (stop * block - margin if stop < bounds[-1] else len(trace)),
                duration=(stop - start) * block * trace.time_step,
                loading_rate=_rate(found, stop - 1) / (block * trace.time_step),
                forces=tuple(found.force[places].round(4).tolist()),
                mean_forces=forces,
                mean_positions=positions,
            )
        )
    return tuple(dwells)


def _rips(trace: Trace, found: Branches, block: int) -> tuple[Rip, ...]:
    if not found.edges.size:
        return ()
    edges, kT = found.edges, trace.thermal_energy
    distance = _in_blocks(trace.extension, block)
    before, after, moved = np.transpose([_across(found, i, distance) for i in range(edges.size)])
    tether = NUCLEIC_ACID.tether(1.0)
    gap, gap_error = gaps(
        found, (before + after) / 2, lambda force: elasticity.stretches(tether, kT, force)[2]
    )
    return tuple(
        Rip(
            time=float(trace.time[edge * block]) - trace.time_step / 2,
            force=float(before[i]),
            force_after=float(after[i]),
            force_error=float(found.jump_errors[i] / math.sqrt(2)),
            distance_change=float(moved[i]),
            gap=float(gap[i]),
            gap_error=float(gap_error[i]),
        )
        for i, edge in enumerate(edges.tolist())
    )


def _rate(found: Branches, point: int) -> float:
    """The steady change of force from one point to the next."""
    lag = max(found.points.response, len(found.points) // 200)
    near = found.trend[max(point - 12 * lag, 0) : point + 12 * lag]
    return float(np.median(near[lag:] - near[:-lag])) / lag


def _across(found: Branches, index: int, distance: Floats) -> tuple[float, float, float]:
    """The forces before and after a step, and the change of distance while it is under way."""
    points, edge, blur = found.points, int(found.edges[index]), found.points.response
    bounds = np.concatenate([[0], found.edges, [len(points)]])
    first = max(edge - blur, (bounds[index] + edge) // 2)
    last = min(edge + blur - 1, (bounds[index + 2] + edge) // 2)
    # Both branches are carried to the step at the steady rate, since the position may jump too.
    rate = _rate(found, edge)
    before = found.force[first] + rate * (edge - 0.5 - first)
    after = found.force[last] - rate * (last - edge + 0.5)
    # The distance's noise mirrors the force's, which the fit has measured.
    ends, noise = [first, last], points.force - found.force
    ripples = bends(noise, blur)
    give = -float(bends(distance, blur) @ ripples) / (float(ripples @ ripples) + 1e-300)
    return float(before), float(after), float(np.diff(distance[ends] + give * noise[ends])[0])
