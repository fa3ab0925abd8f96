"""The noise budget: thermal, instrument and conformational shares of the work's variance.

The models give the first two. Each model also follows its own pull's thermal luck, so differences
between the models' means are no measure of the third: that is what the measured variance has left.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..fitting.model import Model
from .diffusion import log_diffusion_error
from .work_table import WorkTable

SOURCES = ("thermal", "instrument", "conformational")
FEWEST_PULLS = 3
_DRAWS = 4000
# Errors of ln(variance) that all pulls share, so that more pulls do not average them away.
_SHARED_THERMAL_ERROR = 0.07
_SHARED_BASELINE_ERROR = 0.4
_SHARED_NOISE_ERROR = 0.15

Limits = Mapping[str, tuple[float, float]]


@dataclass(frozen=True, kw_only=True, eq=False)
class BudgetCourse:
    """The budget of the work done up to each λ. Tables are SOURCES × checkpoints."""

    stage: Floats
    shares: Floats
    range_low: Floats
    range_high: Floats
    low: Floats
    high: Floats
    variance: Floats
    """What the shares are shares of, (pN·nm)²."""


@dataclass(frozen=True, kw_only=True, eq=False)
class NoiseBudget:
    """Shares of the final work's variance, which sum to 1. Read `kind` before quoting them."""

    thermal: float
    instrument: float
    conformational: float
    kind: Literal["value", "range", "bound"]
    """"range": σ² changes with the stride. "bound": σ² is unresolved, so `thermal` is an upper
    limit and the other two are lower limits."""
    ranges: Limits
    """What the doubt about σ² alone leaves open; both ends are the share if `kind` is "value"."""
    intervals: Limits
    """`ranges` widened by the sampling error, at the confidence asked for."""
    pulls: int
    measured_sd: float
    """Of the final work, pN·nm."""
    notes: tuple[str, ...]
    course: BudgetCourse = field(repr=False)

    def share_text(self, source: str) -> str:
        """One share as it may be quoted, such as "62%", "55–90%" or "at most 30%"."""
        low, high = (round(100 * end) for end in self.ranges[source])
        if self.kind == "bound" and source == "thermal" and low == 0:
            return "cannot be told" if high == 100 else f"at most {max(high, 1)}%"
        if (low, high) == (0, 100):
            return "cannot be told"
        return f"{low}%" if low == high else f"{low}–{high}%"

    @property
    def summary(self) -> str:
        """One plain sentence."""
        leading = max(SOURCES, key=lambda source: self.ranges[source][0])
        word = "instrument noise" if leading == "instrument" else leading
        if self.intervals[leading][0] > 0.5:
            start = f"The spread of the work is mostly {word}"
        elif self.ranges[leading][0] > 0.5:
            start = f"The spread of the work looks mostly {word}, though not beyond doubt"
        else:
            start = "These pulls single out no source of the work's spread"
        return f"{start}: {', '.join(f'{s} {self.share_text(s)}' for s in SOURCES)}."


def noise_budget(
    models: Sequence[Model],
    table: WorkTable,
    stride_factors: tuple[float, float],
    level: float,
    notes: Sequence[str],
) -> NoiseBudget:
    """`models` are the table's rows."""
    if len(models) < FEWEST_PULLS:
        raise InputError(
            f"A noise budget takes at least {FEWEST_PULLS} comparable pulls, not "
            f"{len(models)}. Add more."
        )
    if not 0 < level < 1:
        raise InputError(f"A confidence level of {level} is impossible. Use one like 0.95.")
    measured = table.measured.var(axis=0, ddof=1)
    thermal = table.thermal.mean(axis=0)
    noise, baseline = table.noise.mean(axis=0), table.baseline.mean(axis=0)
    least = stride_factors[0] * (table.thermal * ~table.bound[:, None]).mean(axis=0)
    most = stride_factors[1] * thermal
    shares = _shares(measured, thermal, noise + baseline)
    ends = [_shares(measured, end, noise + baseline) for end in (least, most)]

    rng = np.random.default_rng(0)
    freedom = _freedom(table, measured)
    totals = measured * freedom / rng.chisquare(freedom, (_DRAWS, freedom.size))
    errors = [_thermal_error(models, table), _SHARED_NOISE_ERROR, _SHARED_BASELINE_ERROR]
    luck = np.exp(np.array(errors)[:, None, None] * rng.standard_normal((3, _DRAWS, 1)))
    instrument = luck[1] * noise + luck[2] * baseline
    # Teeth of one curve may share its zero's error, which then adds nothing to their scatter.
    hidden = luck[2] * baseline * _share_of_pairs_with_one_baseline(models)
    tails = [(1 - level) / 2, (1 + level) / 2]
    limits = [
        np.quantile(_shares(totals + unseen, luck[0] * end, instrument), tails, axis=1)
        for end, unseen in ((least, hidden), (most, 0.0))
    ]
    every = np.concatenate([*limits, ends])
    course = BudgetCourse(
        stage=table.stage,
        shares=shares,
        range_low=np.minimum(*ends),
        range_high=np.maximum(*ends),
        low=every.min(axis=0),
        high=every.max(axis=0),
        variance=np.maximum(measured, thermal + noise + baseline),
    )
    # Even at its upper limit, the measured variance falls short of what the noise alone gives.
    excess = np.quantile((totals + hidden - luck[0] * least - instrument)[:, -1], 0.995) < 0
    level_across_strides = stride_factors == (1.0, 1.0)
    return NoiseBudget(
        thermal=float(shares[0, -1]),
        instrument=float(shares[1, -1]),
        conformational=float(shares[2, -1]),
        kind="bound" if table.bound.any() else "value" if level_across_strides else "range",
        ranges=_final(course.range_low, course.range_high),
        intervals=_final(course.low, course.high),
        pulls=len(models),
        measured_sd=float(np.sqrt(measured[-1])),
        notes=(*_notes(models, table, stride_factors, bool(excess)), *notes),
        course=course,
    )


def _shares(total: Floats, thermal: Floats, instrument: Floats) -> Floats:
    parts = np.array(np.broadcast_arrays(thermal, instrument, total - thermal - instrument))
    parts = np.maximum(parts, 0.0)
    return parts / parts.sum(axis=0)


def _freedom(table: WorkTable, measured: Floats) -> Floats:
    """Of the measured variance: fewer than N − 1 if a few noisy pulls dominate it."""
    own = table.thermal + table.noise + table.baseline
    own = own + np.maximum(measured - own.mean(axis=0), 0.0)
    return (own.shape[0] - 1) * own.mean(axis=0) ** 2 / (own**2).mean(axis=0)


def _thermal_error(models: Sequence[Model], table: WorkTable) -> float:
    errors = np.nan_to_num([log_diffusion_error(model) for model in models], posinf=0.0)
    weights = table.thermal[:, -1] / table.thermal[:, -1].sum()
    return float(np.hypot(np.linalg.norm(weights * errors), _SHARED_THERMAL_ERROR))


def _share_of_pairs_with_one_baseline(models: Sequence[Model]) -> float:
    baselines = [repr(m.recording.baseline) for m in models if m.recording.baseline]
    counts = np.unique(baselines, return_counts=True)[1]
    return float((counts * (counts - 1)).sum() / (len(models) * (len(models) - 1)))


def _final(low: Floats, high: Floats) -> Limits:
    return {name: (float(low[i, -1]), float(high[i, -1])) for i, name in enumerate(SOURCES)}


def _notes(
    models: Sequence[Model], table: WorkTable, factors: tuple[float, float], excess: bool
) -> list[str]:
    notes = []
    if table.bound.any():
        notes.append(
            f"σ² is unresolved in {table.bound.sum()} of the {len(models)} pulls, which give only "
            "an upper limit on their thermal noise."
        )
    if factors != (1.0, 1.0):
        notes.append(
            f"σ² changes {factors[1] / factors[0]:.1f}-fold with the stride, so the shares are "
            "ranges over the strides that resolve it."
        )
    if excess:
        notes.append(
            "The pulls differ less than their noise alone should make them. Check that none was "
            "loaded twice; otherwise the noise is overstated, and may hide a conformational share."
        )
    if models[0].trace.kind == "afm":
        baselines = [model.recording.baseline for model in models]
        unknown = sum(not (b and np.isfinite(b.zero_error)) for b in baselines)
        if unknown < len(models):
            notes.append("The uncertainty of each curve's baseline counts as instrument noise.")
        if _share_of_pairs_with_one_baseline(models) > 0.1:
            notes.append(
                "Teeth of one curve share its baseline, whose error may then add less to their "
                "scatter than is taken here. The limits allow for that."
            )
        if unknown:
            notes.append(
                f"{unknown} of the pulls have no measured baseline, so any error in their zero of "
                "force counts as conformational."
            )
        notes.append(
            "For different molecules or cantilevers, the conformational share also holds "
            "differences in attachment and calibration."
        )
    return notes
