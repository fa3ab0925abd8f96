"""The noise budget: how the work's variance divides among its sources.

The models give the thermal motion and the instrument's two parts, detector and baseline. Each model
also follows its own pull's thermal luck, so differences between the models' means are no measure of
the conformational share: that is what the measured variance has left.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..display import Statement, Units
from ..errors import InputError
from ..fitting.model import Model
from .diffusion import pooled_log_error
from .shares import FEWEST_PULLS, SOURCES, Decider, find_decider, parts_of, shares_of, thermal_ends
from .work_table import WorkTable

_DRAWS = 4000
# Errors of ln(variance) that all pulls share, so that more pulls do not average them away.
_SHARED_THERMAL_ERROR = 0.07
# Behind a filter, a few curves tell the detector's noise from thermal motion only this well.
_SHARED_NOISE_ERROR = 0.37
# As a mean and an sd. A zero's stated error is cautious: on simulated curves the true variance is
# from a quarter of the stated one to twice it.
_SHARED_BASELINE_ERROR = (-0.35, 0.53)
# A share that the doubt about σ² leaves open by less than this is a value.
_NARROW = 0.02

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
    detector: float
    baseline: float
    conformational: float
    kind: Literal["value", "range", "bound"]
    """"range": σ² is unresolved in some pulls, or changes with the stride. "bound": it is
    unresolved in all, so `thermal` is an upper limit and the others are lower limits."""
    ranges: Limits
    """What the doubt about σ² alone leaves open, for each source and for "instrument"."""
    intervals: Limits
    """`ranges` widened by the sampling error, at the confidence asked for."""
    pulls: int
    measured_sd: float
    """Of the final work, pN·nm."""
    has_baselines: bool
    """Without any, an error in the zero of force counts as conformational."""
    decider: Decider | None
    notes: tuple[str, ...]
    course: BudgetCourse = field(repr=False)

    @property
    def instrument(self) -> float:
        """Detector and baseline together."""
        return self.detector + self.baseline

    def share_text(self, source: str) -> str:
        """One share as it may be quoted, such as "62%", "55–90%" or "at most 30%"."""
        if source not in self.ranges:
            raise InputError(f"There is no share {source!r}. Use one of {', '.join(self.ranges)}.")
        return self._text(source, self.ranges)

    @property
    def summary(self) -> str:
        """The shares in plain words, with the name of any pull that decides them."""
        shares = self._listed(self.ranges)
        if self.decider:
            teeth = len(self.decider.indices)
            who = "One pull" if teeth == 1 else f"One curve with {teeth} teeth"
            return (
                f"{who}, {self.decider.name}, decides this budget: {shares}. "
                f"Without it: {self._listed(self.decider.ranges_without)}."
            )
        leading = max(SOURCES, key=lambda source: self.ranges[source][0])
        word = {"detector": "detector noise", "baseline": "baseline error"}.get(leading, leading)
        if self.intervals[leading][0] > 0.5:
            start = f"The spread of the work is mostly {word}"
        elif self.ranges[leading][0] > 0.5:
            start = f"The spread of the work looks mostly {word}, though not beyond doubt"
        else:
            start = "These pulls single out no source of the work's spread"
        return f"{start}: {shares}."

    def _listed(self, ranges: Limits) -> str:
        shown = (source for source in SOURCES if source != "baseline" or self.has_baselines)
        return ", ".join(f"{source} {self._text(source, ranges)}" for source in shown)

    def _text(self, source: str, ranges: Limits) -> str:
        low, high = (round(100 * end) for end in ranges[source])
        if source == "baseline" and not self.has_baselines:
            return "not measured"
        if (low, high) == (0, 100):
            return "cannot be told"
        if self.kind == "bound" and source == "thermal":
            return f"at most {max(high, 1)}%"
        return f"{low}%" if low == high else f"{low}–{high}%"


def noise_budget(
    models: Sequence[Model],
    names: Sequence[str],
    table: WorkTable,
    stride_factors: tuple[float, float],
    level: float,
    notes: Sequence[Statement],
) -> NoiseBudget:
    """`models` and `names` are the table's rows."""
    if len(models) < FEWEST_PULLS:
        raise InputError(
            f"A noise budget takes at least {FEWEST_PULLS} comparable pulls, not "
            f"{len(models)}. Add more."
        )
    if not 0 < level < 1:
        raise InputError(f"A confidence level of {level} is impossible. Use one like 0.95.")
    measured, curves = table.measured.var(axis=0, ddof=1), _curve_numbers(models)
    known, own = thermal_ends(table)
    thermal, noise, baseline = (part.mean(axis=0) for part in (own, table.noise, table.baseline))
    least, most = stride_factors[0] * known.mean(axis=0), stride_factors[1] * thermal
    shares = shares_of(measured, thermal, noise, baseline)
    ends = [_with_instrument(shares_of(measured, end, noise, baseline)) for end in (least, most)]

    rng = np.random.default_rng(0)
    freedom = _freedom(own + table.noise + table.baseline, measured)
    totals = measured * freedom / rng.chisquare(freedom, (_DRAWS, freedom.size))
    thermal_error = np.hypot(pooled_log_error(models, known[:, -1]), _SHARED_THERMAL_ERROR)
    luck, noise_luck, baseline_luck = (
        rng.lognormal(mean, sd, (_DRAWS, 1))
        for mean, sd in ((0, thermal_error), (0, _SHARED_NOISE_ERROR), _SHARED_BASELINE_ERROR)
    )
    instrument = noise_luck * noise, baseline_luck * baseline
    # Teeth of one curve may share its zero's error, which then adds nothing to their scatter.
    hidden = instrument[1] * _share_of_pairs(curves)
    tails = [(1 - level) / 2, (1 + level) / 2]
    limits = [
        np.quantile(_with_instrument(shares_of(totals + unseen, luck * end, *instrument)), tails, 1)
        for end, unseen in ((least, hidden), (most, 0.0))
    ]
    every = np.concatenate([*limits, ends])
    low, high = every.min(axis=0), every.max(axis=0)
    range_low, range_high = np.minimum(*ends), np.maximum(*ends)
    # Even at its upper limit, the measured variance falls short of what the noise alone gives.
    excess = np.quantile((totals + hidden - luck * least - sum(instrument))[:, -1], 0.995) < 0
    narrow = stride_factors == (1.0, 1.0) and (range_high - range_low)[:, -1].max() < _NARROW
    found = *_notes(models, table, stride_factors, bool(excess)), *notes
    both_names = [(name, model.trace.name) for name, model in zip(names, models, strict=True)]
    return NoiseBudget(
        **dict(zip(SOURCES, shares[:, -1].tolist(), strict=True)),
        kind="bound" if table.bound.all() else "value" if narrow else "range",
        ranges=_final(range_low, range_high),
        intervals=_final(low, high),
        pulls=len(models),
        measured_sd=float(np.sqrt(measured[-1])),
        has_baselines=bool(baseline.any()),
        decider=find_decider(table, stride_factors, curves, both_names),
        notes=tuple(note.text(Units()) for note in found),
        course=BudgetCourse(
            stage=table.stage,
            shares=shares,
            range_low=range_low[:-1],
            range_high=range_high[:-1],
            low=low[:-1],
            high=high[:-1],
            variance=parts_of(measured, thermal, noise, baseline).sum(axis=0),
        ),
    )


def _with_instrument(shares: Floats) -> Floats:
    """With a last row for detector and baseline together."""
    return np.concatenate([shares, shares[1:2] + shares[2:3]])


def _final(low: Floats, high: Floats) -> Limits:
    rows = enumerate((*SOURCES, "instrument"))
    return {name: (float(low[row, -1]), float(high[row, -1])) for row, name in rows}


def _freedom(own: Floats, measured: Floats) -> Floats:
    """Of the measured variance: fewer than N − 1 if a few noisy pulls dominate it."""
    own = own + np.maximum(measured - own.mean(axis=0), 0.0)
    return (own.shape[0] - 1) * own.mean(axis=0) ** 2 / (own**2).mean(axis=0)


def _curve_numbers(models: Sequence[Model]) -> Ints:
    """Equal for teeth that have one baseline."""
    keys = [repr(model.recording.baseline or index) for index, model in enumerate(models)]
    return np.unique(keys, return_inverse=True)[1]


def _share_of_pairs(curves: Ints) -> float:
    """Of all pairs of pulls, those that come from one curve."""
    counts = np.bincount(curves)
    return float((counts * (counts - 1)).sum() / (curves.size * (curves.size - 1)))


def _notes(
    models: Sequence[Model], table: WorkTable, factors: tuple[float, float], excess: bool
) -> list[Statement]:
    measured = models[0].trace.origin != "simulation"
    baselines = [model.recording.baseline for model in models]
    unknown = sum(not (b and np.isfinite(b.zero_error)) for b in baselines)
    applies = {
        "budget unresolved": table.bound.any(),
        "budget by stride": factors != (1.0, 1.0),
        "less than noise": excess,
        "stated zero": measured and unknown < len(models),
        "shared baseline": measured and _share_of_pairs(_curve_numbers(models)) > 0.1,
        "no baseline": measured and unknown,
        "attachment": measured,
    }
    facts = {
        "pulls": str(len(models)),
        "unresolved": str(table.bound.sum()),
        "unknown": str(unknown),
        "factor": f"{factors[1] / factors[0]:.1f}",
    }
    return [Statement(kind, facts) for kind, holds in applies.items() if holds]
