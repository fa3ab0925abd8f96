"""The teeth of a sawtooth, and what each one's rupture says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ..errors import InputError, require, require_each
from ..trace import Origin, ThermalRecording, Trace
from .chain import Chain, fit_last_chain
from .edited_segments import edit_segments
from .edits import CurveEdits, TimeRange
from .landmarks import Landmarks, find_landmarks
from .polymer import PROTEIN, Polymer
from .retract import Retract, with_baseline_as_it_stands
from .segmentation import Segment, ToothKind, contact_of, find_segments
from .series import block_means, line
from .tweezers import NUCLEIC_ACID, Rip, Sweep, find_rips
from .tweezers.segments import DwellPart, dwell_parts

_NO_EDITS = CurveEdits()
# A dwell that is less than this share of its sweep does not stand for it.
_LEAST_SHARE = 0.1


@dataclass(frozen=True, kw_only=True, eq=False)
class Tooth:
    """One rise of force, without the recoil before it or the fall after it. NaN: cannot be told."""

    trace: Trace = field(repr=False)
    start: int
    stop: int
    """`trace` is `curve[start:stop]`."""
    kind: ToothKind
    """What ends it: "adhesion", "unfolding", "refolding", "detachment", or nothing ("unbroken")."""
    peak_force: float
    """The top of the smoothed measured force, pN."""
    rupture_time: float = math.nan
    rupture_force: float = math.nan
    """The force on the molecule when it gave way, with the cantilever's drag allowed for, pN."""
    loading_rate: float = math.nan
    """Just before the rupture, pN/s."""
    chain: Chain | None = field(default=None, repr=False)
    contour_increment: float = math.nan
    """The contour length that this tooth's unfolding released, nm."""
    contour_increment_error: float = math.nan
    edited: bool = False
    rip: Rip | None = field(default=None, repr=False)
    sweep: Sweep | None = field(default=None, repr=False)
    """In optical tweezers: the rip or refold that ends it, and all that its sweep shows."""
    _measured_rupture: float = field(default=math.nan, repr=False)
    _following: Trace | None = field(default=None, repr=False)
    """The tooth that tells this one's increment, even if it was removed."""

    @property
    def contour_length(self) -> float:
        return self.chain.contour_length if self.chain else math.nan

    @property
    def time_range(self) -> TimeRange:
        return float(self.trace.time[0]), float(self.trace.time[-1])


def usual_polymer(origin: Origin) -> Polymer:
    return NUCLEIC_ACID if origin == "tweezers" else PROTEIN


def find_teeth(
    trace: Trace,
    *,
    edits: CurveEdits = _NO_EDITS,
    polymer: Polymer | None = None,
    persistence_length: float | None = None,
) -> list[Tooth]:
    """The teeth of a zeroed curve, in time order; none in a miss or a thermal recording.

    A simulated (SMD) or reverse pull is one whole tooth. If the trace has no measured baseline
    but ends on a free stretch, that is measured here and the teeth carry it.
    A sweep of optical tweezers has a tooth before, between and after its rips, in either direction.
    By default the chain is an unfolded protein, or in tweezers a nucleic acid.
    `persistence_length` replaces that of `polymer`.
    """
    require(trace, Trace, "find_teeth")
    require(edits, CurveEdits, "find_teeth(edits=...)")
    polymer = usual_polymer(trace.origin) if polymer is None else polymer
    require(polymer, Polymer, "find_teeth(polymer=...)")
    if persistence_length is not None:
        polymer = replace(polymer, persistence_length=persistence_length, persistence_error=0.0)
    if isinstance(trace, ThermalRecording):
        return []
    if trace.origin == "tweezers":
        sweep = find_rips(trace, polymer)
        return [_dwell(trace, sweep, part) for part in dwell_parts(trace, sweep, edits)]
    if trace.origin == "simulation" or trace.speed <= 0:
        found = Landmarks(step=math.inf, noise=math.inf, ruptures=[], free=None)
        segments = [Segment(0, len(trace), "unbroken")]
    else:
        found = find_landmarks(trace.stage, trace.force, trace.spring_constant)
        free_from = _free_from(trace, found)
        segments = find_segments(trace, found, free_from=free_from)
        if trace.baseline is None and free_from is not None:
            trace = with_baseline_as_it_stands(trace, found)
    automatic = segments
    if edits.added or edits.removed:
        segments = edit_segments(trace, segments, edits, found)
    teeth = [_tooth(trace, segment) for segment in segments]
    for index, (segment, following) in enumerate(pairwise(segments)):
        if segment.kind == "unfolding" and _is_next(segment, following, automatic):
            teeth[index] = replace(teeth[index], _following=teeth[index + 1].trace)
    kept = [tooth for tooth, segment in zip(teeth, segments, strict=True) if not segment.removed]
    return refit_chains(kept, polymer)


def refit_chains(teeth: Sequence[Tooth], polymer: Polymer) -> list[Tooth]:
    """What `find_teeth` gives with another polymer, without looking for the ruptures again."""
    teeth = require_each(teeth, Tooth, "refit_chains")
    require(polymer, Polymer, "refit_chains")
    if teeth and all(tooth.sweep for tooth in teeth):
        sweeps = {id(tooth.sweep): tooth.sweep for tooth in teeth if tooth.sweep}
        sweeps = {key: sweep.of_polymer(polymer) for key, sweep in sweeps.items()}
        return [_in_sweep(tooth, sweeps[id(tooth.sweep)]) for tooth in teeth]
    traces = {id(tooth.trace): tooth.trace for tooth in teeth if tooth.kind != "adhesion"}
    traces |= {id(t._following): t._following for t in teeth if t._following is not None}
    chains = {key: fit_last_chain(trace, polymer) for key, trace in traces.items()}
    return [_with_chain(t, chains.get(id(t.trace)), chains.get(id(t._following))) for t in teeth]


def teeth_of_each(curves: object, taker: str) -> list[list[Tooth]]:
    """Each curve is given as a trace, or as the teeth that were found in it."""
    return [
        find_teeth(curve) if isinstance(curve, Trace) else require_each(curve, Tooth, taker)
        for curve in require_each(curves, object, taker)
    ]


def default_tooth(teeth: list[Tooth]) -> int:
    """The index of the tooth to show first: the best after the first, which feels the surface."""
    teeth = require_each(teeth, Tooth, "default_tooth")
    if not teeth:
        raise InputError("No molecule was caught in this curve. Choose another curve or a range.")
    if teeth[0].sweep:
        return _folded_branch(teeth)

    def merit(index: int) -> tuple[bool, bool, bool, float]:
        tooth = teeth[index]
        misfit = tooth.chain.misfit / tooth.peak_force if tooth.chain else 0.0
        information = len(tooth.trace) * abs(tooth.peak_force) / (1 + (misfit / 0.04) ** 2)
        return index > 0, tooth.chain is not None, tooth.kind == "unfolding", information

    return max(range(len(teeth)), key=merit)


def _folded_branch(teeth: list[Tooth]) -> int:
    """Both directions pass through it at low force, so like teeth of many sweeps can be pooled."""
    end = 0 if teeth[0].sweep and teeth[0].sweep.speed > 0 else len(teeth) - 1
    lengths = [len(tooth.trace) for tooth in teeth]
    return end if lengths[end] >= _LEAST_SHARE * sum(lengths) else int(np.argmax(lengths))


def _dwell(curve: Trace, sweep: Sweep, part: DwellPart) -> Tooth:
    trace = curve[part.start : part.stop]
    peak = float(block_means(trace.force, min(max(len(trace) // 4, 1), 50)).max())
    tooth = Tooth(
        trace=trace,
        start=part.start,
        stop=part.stop,
        kind="unbroken",
        peak_force=peak,
        edited=part.edited,
        sweep=sweep,
    )
    if part.ends_dwell is None:
        return tooth
    dwell = sweep.dwells[part.ends_dwell]
    tooth = replace(tooth, peak_force=max(dwell.forces))
    if part.ends_dwell < len(sweep.rips):
        rip = sweep.rips[part.ends_dwell]
        tooth = replace(tooth, kind=rip.kind, rupture_time=rip.time, rupture_force=rip.force)
    elif sweep.breaks:
        time, force = sweep.break_time, dwell.forces[-1]
        tooth = replace(tooth, kind="detachment", rupture_time=time, rupture_force=force)
    else:
        return tooth
    rate = dwell.loading_rate if sweep.has_clock else math.nan
    return _in_sweep(replace(tooth, loading_rate=rate), sweep)


def _in_sweep(tooth: Tooth, sweep: Sweep) -> Tooth:
    """With the lengths of this sweep's polymer."""
    rip = next((rip for rip in sweep.rips if rip.time == tooth.rupture_time), None)
    return replace(
        tooth,
        sweep=sweep,
        rip=rip,
        contour_increment=rip.contour_change if rip else math.nan,
        contour_increment_error=rip.contour_change_error if rip else math.nan,
    )


def _free_from(trace: Trace, found: Landmarks) -> int | None:
    """Where the molecule has let go, if it does."""
    if trace.baseline and trace.time[0] <= trace.baseline.start_time <= trace.time[-1]:
        return int(np.searchsorted(trace.time, trace.baseline.start_time))
    # Preparation has decided already, and it had the approach to go by.
    if found.free is None or trace.baseline or isinstance(trace, Retract):
        return None
    return found.free.start if found.lets_go or contact_of(trace, found) else None


def _is_next(segment: Segment, following: Segment, automatic: list[Segment]) -> bool:
    """Whether exactly one rupture parts two teeth, and neither holds another."""
    if not (segment.edited or following.edited):
        return True
    return not any(
        segment.start < other.stop < following.stop
        for other in automatic
        if other.rupture and other.rupture not in (segment.rupture, following.rupture)
    )


def _tooth(curve: Trace, segment: Segment) -> Tooth:
    """All that does not depend on the polymer."""
    trace, rupture = curve[segment.start : segment.stop], segment.rupture
    if rupture is None or segment.kind == "adhesion":
        peak = float(block_means(trace.force, min(max(len(trace) // 4, 1), 50)).max())
        peak = max(peak, rupture.force) if rupture else peak
    else:
        peak = rupture.force
    time = float(curve.time[rupture.onset - 1]) + curve.time_step / 2 if rupture else math.nan
    return Tooth(
        trace=trace,
        start=segment.start,
        stop=segment.stop,
        kind=segment.kind,
        peak_force=peak,
        rupture_time=time,
        edited=segment.edited,
        _measured_rupture=rupture.force if rupture else math.nan,
    )


def _with_chain(tooth: Tooth, chain: Chain | None, following: Chain | None) -> Tooth:
    trace, measured = tooth.trace, tooth._measured_rupture
    k, speed = trace.spring_constant, trace.speed
    if math.isnan(measured):
        return replace(tooth, chain=chain)
    if chain:
        gradient = chain.gradient_at(measured)
        rate = speed * k * gradient / (k + gradient)
    else:
        rate = _final_slope(trace)
    # Zeroing took out the free cantilever's drag, but a held tip moves more slowly than that.
    held = min(rate / (k * speed), 1.0) if rate > 0 and speed > 0 else 0.0
    gain = error = math.nan
    if chain and following:
        gain = following.contour_length - chain.contour_length
        # A shared persistence length moves both contour lengths the same way.
        error = math.sqrt(
            chain.contour_length_error**2
            + following.contour_length_error**2
            - 2 * chain.shared_error * following.shared_error
        )
    return replace(
        tooth,
        chain=chain,
        rupture_force=measured + held * (trace.baseline.drag if trace.baseline else 0.0),
        loading_rate=rate,
        contour_increment=gain,
        contour_increment_error=error,
    )


def _final_slope(trace: Trace) -> float:
    """The slope of the last third of a tooth in pN/s, if it stands clear of the scatter."""
    last = trace.force[-max(len(trace) // 3, 2) :]
    blocks = min(last.size, 8)
    if blocks < 5:
        return math.nan
    means = block_means(last, blocks)
    level, slope = line(means, 0, blocks)
    scatter = np.std(means - level - slope * np.arange(blocks), ddof=2)
    clear = slope > 4 * scatter * np.sqrt(12 / (blocks**3 - blocks))
    return slope * blocks / last.size * trace.sample_rate if clear else math.nan
