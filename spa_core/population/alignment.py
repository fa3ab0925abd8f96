"""One stage coordinate for pulls that cover different stretches, and the range that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats
from ..curves.chain import Chain, nearest_length
from ..display import Quantity, Statement, Units
from ..errors import InputError
from ..trace import Trace

AlignBy = Literal["stage", "contour"]

# The common range is at least this share of the typical pull; pulls that would shorten it go.
_LEAST_SHARE = 0.5
# Pulls whose ends agree to this share of the travel followed one programme of the stage.
_SAME_ENDS = 0.02
_REFITS = 2
# Forces in units of kT over the persistence length, from a slack chain to a taut one.
_LOADS = np.sinh(np.linspace(-0.6, 12, 2000))
_NO_CHAIN = "no chain fits all of it, so it has no contour length to be aligned by"
_TOO_SHORT = "it does not cover the range that the others share"


@dataclass(frozen=True, kw_only=True, eq=False)
class ChainMap:
    """Tables along one tooth's chain, by which it is laid over the reference chain."""

    stage: Floats
    aligned: Floats
    """Where the reference's stage is at the same extension over contour length."""
    held: Floats
    """The share of the stage's motion that bends the spring, B/(k + B)."""
    sensitivity: Floats
    """The change of the force with the contour length, at a fixed stage."""
    fitted: tuple[float, float]
    """The stretch of the stage over which that length was fitted."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Alignment:
    """Work is counted from `start` to `end` of the aligned stage coordinate, in nm."""

    by: AlignBy
    members: tuple[int, ...]
    left_out: Mapping[int, str]
    """Why each of the other pulls takes no part."""
    start: float
    end: float
    contour_length: float = np.nan
    """Of the reference chain: the median of the teeth's."""
    maps: Mapping[int, ChainMap] = field(default_factory=dict, repr=False)

    def aligned(self, index: int, stage: Floats) -> Floats:
        """One pull's stage positions in the common coordinate."""
        if self.by == "stage":
            return stage
        return np.interp(stage, self.maps[index].stage, self.maps[index].aligned)

    def text(self, units: Units) -> str:
        """How the pulls are aligned, and over what range their work is counted."""
        lengths = {"start": self.start, "end": self.end, "length": self.contour_length}
        facts = {name: Quantity(value, "nm", 4) for name, value in lengths.items()}
        return Statement(f"aligned by {self.by}", facts).text(units)


def shares_stage(traces: Sequence[Trace]) -> bool:
    """Whether λ means the same in every pull, so that a difference in length is a real one."""
    ends = np.sort([trace.stage[[0, -1]] for trace in traces], axis=1)
    travel = np.median(np.diff(ends))
    if traces[0].origin == "simulation" or np.ptp(ends, axis=0).max() <= _SAME_ENDS * travel:
        return True
    if any(trace.baseline for trace in traces):
        return False
    return bool(_covering(*ends.T).mean() >= 0.75)


def require_repeats(traces: Sequence[Trace], align: str = "auto") -> None:
    """Only pulls that are compared by their stage have a free energy in common."""
    if align == "contour" or (align == "auto" and not shares_stage(traces)):
        raise InputError(
            "Teeth of different contour lengths are different systems, and their rescaled "
            "work gives no free energy. Align repeated pulls of one molecule by the stage."
        )


def by_stage(traces: Mapping[int, Trace]) -> Alignment:
    ends = {index: trace.stage[[0, -1]] for index, trace in traces.items()}
    members, start, end = _common_range(ends)
    left_out = {index: _TOO_SHORT for index in traces if index not in members}
    return Alignment(by="stage", members=members, left_out=left_out, start=start, end=end)


def by_contour(traces: Mapping[int, Trace], chains: Sequence[Chain | None]) -> Alignment:
    fitted = {index: chain for index in traces if (chain := chains[index])}
    if not fitted:
        raise InputError(
            "No chain fits any of these pulls, so they cannot be aligned by contour "
            "length. Align them by the stage, or choose other teeth."
        )
    length = float(np.median([chain.contour_length for chain in fitted.values()]))
    spring = float(np.median([traces[index].spring_constant for index in fitted]))
    maps = {i: _map(traces[i], chain, length, spring) for i, chain in fitted.items()}
    members, start, end = _common_range(_aligned_ends(traces, maps))
    # No molecule is quite an ideal chain, so its fitted length depends on how far it was pulled.
    # Fitting every tooth over the same stretch keeps that from passing for a difference.
    for _ in range(_REFITS):
        for index in members:
            trace, old = traces[index], maps[index]
            low, high = np.searchsorted(
                trace.stage, np.interp([start, end], old.aligned, old.stage)
            )
            part = trace[low:high] if high - low > 2 else trace
            # However poor this fit is: a tooth that kept its old length would stand far apart.
            own = nearest_length(part, fitted[index].polymer)
            maps[index] = _map(part, replace(fitted[index], contour_length=own), length, spring)
        members, start, end = _common_range(_aligned_ends(traces, {i: maps[i] for i in members}))
    left_out = {i: _TOO_SHORT if i in fitted else _NO_CHAIN for i in traces if i not in members}
    return Alignment(
        by="contour",
        members=members,
        left_out=left_out,
        start=start,
        end=end,
        contour_length=length,
        maps=maps,
    )


def _aligned_ends(traces: Mapping[int, Trace], maps: Mapping[int, ChainMap]) -> dict[int, Floats]:
    return {i: np.interp(traces[i].stage[[0, -1]], m.stage, m.aligned) for i, m in maps.items()}


def _map(trace: Trace, chain: Chain, length: float, spring: float) -> ChainMap:
    """`trace` is the part of the tooth that `chain` was fitted to."""
    k, force = trace.spring_constant, _LOADS * chain.thermal_energy / chain.persistence_length
    extension, compliance, relative = chain.under(force)
    held = 1 / (1 + k * compliance)
    drag = trace.baseline.drag if trace.baseline else 0.0
    return ChainMap(
        stage=extension + (force - drag * held) / k,
        aligned=extension + relative * (length - chain.contour_length) + force / spring,
        held=held,
        sensitivity=-relative * k * held,
        fitted=(float(trace.stage[0]), float(trace.stage[-1])),
    )


def _common_range(ends: Mapping[int, Floats]) -> tuple[tuple[int, ...], float, float]:
    indices, table = np.array(list(ends)), np.array(list(ends.values()))
    low, high = table.min(axis=1), table.max(axis=1)
    kept = _covering(low, high)
    start, end = float(low[kept].max()), float(high[kept].min())
    if table[0, 0] > table[0, 1]:
        start, end = end, start
    return tuple(indices[kept].tolist()), start, end


def _covering(low: Floats, high: Floats) -> Bools:
    """The most pulls that share a long enough range; among equals, the longest range."""
    needed = _LEAST_SHARE * np.median(high - low)
    covers = ((low <= start) & (high >= start + needed) for start in np.unique(low))
    return max(
        (kept for kept in covers if kept.any()),
        key=lambda kept: (kept.sum(), high[kept].min() - low[kept].max()),
    )
