"""The molecule's own friction: teeth against the bare probe at the same distance from the surface.

One tooth gives its friction to about a quarter, so the spectra of all teeth are fitted together.
The probe's friction rises near the surface, and the approaches and misses are the control.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, floats
from ..blas import one_blas_thread
from ..display import Estimate
from ..errors import InputError, require_each
from ..fitting.model import Model, engine_parts
from ..fitting.spline import GRID
from ..instrument.free_motion import ZONES
from ..instrument.instrument import Instrument, by_time_step
from ..recording.bands import pooled
from ..recording.candidates import FREE, LEVEL, MASS
from ..recording.evidence import CandidateFit, band_table
from ..recording.limits import derived_limits
from ..recording.spectrum import COUNT, DWELL, FREQUENCY, OWN_LEVEL, POWER, STEP, spectrum
from ..units import Z_95

_PASSES = 5


@dataclass(frozen=True, kw_only=True)
class ExcessFriction:
    """In pN·s/nm, with 95% limits. Quote only the upper limit unless it is `detected`."""

    value: float
    interval: tuple[float, float]
    bare: float
    """The bare probe's friction at the distances of these teeth."""
    teeth: int
    controlled: bool
    """Whether the bare probe was seen at those distances. If not, the surface may be the cause."""
    has_surface: bool = True
    """False for the beads of optical tweezers."""

    @property
    def detected(self) -> bool:
        return self.controlled and self.interval[0] > 0

    @property
    def estimate(self) -> Estimate:
        """As it may be quoted."""
        low, high = self.interval
        if self.detected:
            return Estimate(self.value, low, high)
        return Estimate(high=high if high > 0 else np.inf)

    @property
    def summary(self) -> str:
        share, low, high = (x / self.bare for x in (self.value, *self.interval))
        teeth = f"Over {self.teeth} {'tooth' if self.teeth == 1 else 'teeth'}, the molecule adds"
        if self.detected:
            return (
                f"{teeth} {self.value:.2g} pN·s/nm of friction: {share:.0%} of the bare probe's at "
                f"the same distance (95%: {low:.0%} to {high:.0%})."
            )
        if high <= 0:
            return (
                f"The teeth show {-share:.0%} less friction than the bare probe, which no molecule "
                "can cause. Check that one instrument recorded them all."
            )
        text = f"{teeth} at most {self.interval[1]:.2g} pN·s/nm of friction: {high:.0%} of the bare"
        if self.controlled:
            return f"{text} probe's at the same distance."
        if not self.has_surface:
            return f"{text} probe's, as measured without a tether."
        return f"{text} probe's far from the surface. Approaches would show the surface's share."


@one_blas_thread()
def excess_friction(models: Iterable[Model]) -> ExcessFriction:
    """Of teeth that were fitted with a measured instrument. Those it does not fit are left out."""
    models = require_each(models, Model, "excess_friction")
    if models and all(model.trace.origin == "simulation" for model in models):
        raise InputError(
            "The molecule's own friction is measured against a bare probe, and a simulation has "
            "none. Each pull's whole friction is kT over its σ²."
        )
    by_instrument: dict[frozenset[str], list[Model]] = {}
    for model in models:
        probe = model.instrument
        if probe and probe.level.resolved and engine_parts(model).automatic.level.resolved:
            by_instrument.setdefault(probe.keys, []).append(model)
    if not by_instrument:
        raise InputError(
            "The molecule's friction takes teeth whose σ² has a value, fitted with an instrument "
            "that has one too. Add curves, or sample faster."
        )
    parts = [_Comparison(same).result() for same in by_instrument.values()]
    value, bare = np.array([(part.value, part.bare) for part in parts]).T
    margins = np.abs(np.array([part.interval for part in parts]).T - value)
    weights = 1 / margins.mean(axis=0) ** 2
    weights /= weights.sum()
    below, above = np.sqrt(margins**2 @ weights**2)
    mean = float(weights @ value)
    return ExcessFriction(
        value=mean,
        interval=(float(mean - below), float(mean + above)),
        bare=float(weights @ bare),
        teeth=sum(part.teeth for part in parts),
        controlled=all(part.controlled for part in parts),
        has_surface=any(model.trace.origin != "tweezers" for model in models),
    )


class _Comparison:
    """The teeth of one instrument. Friction is in the units of the fit."""

    def __init__(self, models: Sequence[Model]) -> None:
        instrument = models[0].instrument
        assert instrument
        self.instrument, self.count = instrument, len(models)
        tables, zones = zip(*map(_tooth_bands, models), strict=True)
        self.teeth, self.zone = self._in_reach(np.hstack(tables)), np.concatenate(zones)
        self.tooth = np.repeat(np.arange(len(models)), [zone.size for zone in zones])
        control = _control_bands(instrument)
        self.control: Floats = self._in_reach(control[0])
        self.control_zone: Ints = control[1]
        self.seen = np.isin(np.arange(len(ZONES)), self.control_zone)

    def _in_reach(self, table: Floats) -> Floats:
        table[COUNT] *= (
            table[FREQUENCY] * table[DWELL] <= self.instrument.choice.reach * table[STEP]
        )
        return table

    def _scores(
        self, table: Floats, friction: Floats, trial: CandidateFit, parameters: Floats
    ) -> Floats:
        """Each band's score for its friction, and the information on it."""
        table[OWN_LEVEL] = -np.log(friction)
        held = np.concatenate([np.zeros(MASS), parameters[MASS:]])
        value, slopes = spectrum(table, trial.candidate, held)
        slope = -(slopes[FREE] + slopes[LEVEL]) / value / friction
        return table[COUNT] / 2 * slope * np.array([table[POWER] / value - 1, slope])

    def _solve(
        self, trial: CandidateFit, parameters: Floats
    ) -> tuple[float, Floats, Floats, Floats]:
        """The excess; each zone's bare friction and the information on it; the teeth's scores."""
        bare, excess = np.full(len(ZONES), np.exp(-parameters[FREE])), 0.0
        for _ in range(_PASSES):
            bands = self._scores(self.control, bare[self.control_zone], trial, parameters)
            score, known = (np.bincount(self.control_zone, row, len(ZONES)) for row in bands)
            bare *= np.exp(np.clip(score / np.maximum(known, 1e-300) / bare, -0.5, 0.5))
        for _ in range(_PASSES):
            teeth = self._scores(self.teeth, bare[self.zone] + excess, trial, parameters)
            excess = max(excess + teeth[0].sum() / teeth[1].sum(), (excess - bare.min()) / 2)
        return excess, bare, floats(known), teeth

    def result(self) -> ExcessFriction:
        choice = self.instrument.choice
        excess, bare, known, (score, information) = self._solve(choice.best, choice.best.parameters)
        weights = np.bincount(self.zone, information, len(ZONES)) / information.sum()
        # Real teeth may differ by more than their noise.
        scatter = (np.bincount(self.tooth, score) ** 2).sum() * self.count / max(self.count - 1, 1)
        variance = max(scatter, information.sum()) / information.sum() ** 2
        variance += (weights[self.seen] ** 2 / np.maximum(known[self.seen], 1e-300)).sum()
        ends = derived_limits(choice, lambda trial, parameters: self._solve(trial, parameters)[0])
        below, above = np.sqrt((ends[1:] - excess) ** 2 + Z_95**2 * variance)
        unit = self.instrument.spring_constant * self.instrument.tick
        return ExcessFriction(
            value=excess * unit,
            interval=((excess - below) * unit, (excess + above) * unit),
            bare=float(weights @ bare) * unit,
            teeth=self.count,
            controlled=bool(weights[self.seen].sum() > 0.9),
        )


def _tooth_bands(model: Model) -> tuple[Floats, Ints]:
    scatter, pull = engine_parts(model).automatic.scatter, engine_parts(model).automatic.scaled
    table = band_table(scatter.bands, pull.step, pull.dwell, scatter.stiffness)
    distance = np.interp(scatter.windows.progress[:, 0], GRID, engine_parts(model).curves.extension)
    zone = np.searchsorted(ZONES[1:], distance)
    return table, np.repeat(zone, scatter.bands.index.size)


def _control_bands(instrument: Instrument) -> tuple[Floats, Ints]:
    tables, zones = [instrument.tables[0][:, :0]], [np.zeros(0, np.int64)]
    stretches = (stretch for motion in instrument.motions for stretch in motion.stretches)
    for time_step, same in by_time_step(stretches).items():
        for zone in range(len(ZONES)):
            if spectra := [stretch.by_zone[zone] for stretch in same if zone in stretch.by_zone]:
                tables.append(instrument.table(pooled(spectra), time_step))
                zones.append(np.full(tables[-1].shape[1], zone))
    return np.hstack(tables), np.concatenate(zones)
