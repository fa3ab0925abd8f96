"""A free-energy profile, its friction, and the evidence for whether it has converged."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import Unit
from spa_core.energy import FEWEST_FOR_ERROR

from .. import theme
from ..chart import Axis, Chart, band, layer, span
from ..energy.shown import METHOD_NAMES, TITLE, EnergyShown
from ..figure import Album
from .crooks import CROOKS_HELP, crooks_chart, work_histograms

ENERGY = Album[EnergyShown](lambda shown: (shown.profile, shown.units))
_MOST_POINTS = 500
_NOISE_SHARE = 0.2


def _drawn(*columns: Floats) -> list[Floats]:
    rows = np.unique(np.linspace(0, columns[0].size - 1, _MOST_POINTS).round().astype(int))
    return [column[rows] for column in columns]


def _columns(shown: EnergyShown, profile: spa.EnergyProfile) -> list[Floats]:
    energies = map(shown.units.energy, (profile.energy, profile.low, profile.high))
    return _drawn(shown.units.length(profile.position), *energies)


@ENERGY.add(
    TITLE,
    "Free-energy profile",
    "From the work of all the pulls, with a 95% band from resampling them. If it has not "
    "converged, the dashed estimate may be far off, and only the upper bound holds.",
)
def profile(shown: EnergyShown) -> Chart:
    found, units = shown.profile, shown.units
    x, energy, low, high = _columns(shown, found)
    line = layer("profile", "line", theme.MODEL, x, energy, key=METHOD_NAMES[found.method])
    layers, caveat = [band("95%", theme.MODEL, x, low, high, key=True), line], ""
    if not found.converged:
        bound = np.where(np.isfinite(high), high, np.nan)
        layers = [
            layers[0].but(key=False),
            layer("upper bound", "line", theme.REJECTED, x, bound, key=True),
            line.but(style="dashed", size=1.5),
        ]
        caveat = "Not converged: do not quote the dashed lines."
    for number, (mode, colour) in enumerate(zip(found.modes, theme.GROUPS[1:], strict=False), 1):
        own = layer(f"mode {number}", "line", colour, *_columns(shown, mode)[:2], key=True)
        layers.append(own.but(style="dashed", size=1.5))
    position, quantity = "Extension", "Free energy" if found.converged else "Estimate"
    if found.includes_spring:
        position, quantity = "Stage λ", f"{quantity}, with spring"
    return Chart(
        Axis(units.length.axis(position)), Axis(units.energy.axis(quantity)), layers, caveat
    )


@ENERGY.add(TITLE, "Crooks plot", CROOKS_HELP)
def crooks(shown: EnergyShown) -> Chart:
    found = shown.profile
    if both := found.crooks:
        return crooks_chart(both, shown.units)
    caveat = "There is no pull in the other direction at this speed."
    work = found.work * (1 if found.forward else -1)
    name = "forward" if found.forward else "reverse, negated"
    return work_histograms({name: work}, found.change, shown.units.energy, caveat)


@ENERGY.add(
    TITLE,
    "Friction profile",
    "The dissipated force over the speed, beside the median kT/σ² of the single-pull fits. A fit "
    "sees only fast motions, so the gap between the two is the slow, conformational friction.",
)
def friction(shown: EnergyShown) -> Chart:
    found, unit, length = shown.friction, shown.friction_unit, shown.units.length
    columns = found.value, found.low, found.high, shown.fitted_friction
    x, value, low, high, fitted = _drawn(length(found.stage), *map(unit, columns))
    source = "hysteresis" if found.two_way else "spread of the work"
    layers = [
        band("95%", theme.MODEL, x, low, high),
        layer("zero", "levels", theme.RAW, 0.0, size=1),
        layer("dissipated", "line", theme.MODEL, x, value, key=f"from the {source}"),
        layer("fits", "line", theme.MEASURED, x, fitted, key="kT/σ² of the fits"),
    ]
    caveat = "" if shown.profile.converged else "Not converged: the friction may be greater."
    noise, wasted = -shown.profile.noise_bias, np.ptp(shown.profile.dissipated_work)
    if not found.two_way and noise > _NOISE_SHARE * wasted:
        caveat = f"Up to {min(noise / wasted, 1):.0%} of this may be noise in the recorded force."
    return Chart(Axis(length.axis("Stage λ")), Axis(unit.axis("Friction")), layers, caveat)


@ENERGY.add(
    TITLE,
    "ΔF against the number of pulls",
    "The mean estimate from random subsets of the pulls. Lines that are still falling, or that end "
    "far apart, have not converged.",
)
def by_pulls(shown: EnergyShown) -> Chart:
    trend, unit = shown.profile.by_pulls, shown.units.energy
    if trend.pulls.size < 2:
        raise spa.InputError("This takes at least 3 pulls.")
    layers = [
        layer(name, "line", colour, trend.pulls, unit(values), key=True)
        for (name, values), colour in zip(trend.estimates.items(), theme.GROUPS, strict=False)
    ]
    if (change := shown.profile.change).kind == "value":
        limits = unit(change.low), unit(change.high)
        layers.insert(0, layer("95%", "y_strips", theme.RAW, *limits, key=True))
    return Chart(Axis("Pulls", whole=True), Axis(unit.axis("Estimate of ΔF")), layers)


@ENERGY.add(
    TITLE,
    "Work against speed",
    "The mean work at each speed, with 95% limits. Reverse pulls are drawn at a negative speed, "
    "with their work negated. At zero speed the work is the free energy.",
)
def by_speed(shown: EnergyShown) -> Chart:
    found, units = shown.profile, shown.units
    pace = units.speed
    if found.traces[0].origin == "simulation":
        pace = units.length.per(Unit("ns", 1e-9))
    speed = pace(np.array([each.speed for each in found.speeds]))
    mean, low, high = units.energy(
        np.array([(e.work.value, e.work.low, e.work.high) for e in found.speeds]).T
    )
    told, zero = np.isfinite(low), found.zero_speed
    layers = [
        layer("rest", "uprights", theme.RAW, 0.0, size=1),
        layer("limits", "segments", theme.MODEL, speed[told], low[told], speed[told], high[told]),
        layer("mean work", "points", theme.MODEL, speed, mean, size=7, key=True),
    ]
    caveat = f"It takes {FEWEST_FOR_ERROR} pulls at each of two speeds to extrapolate."
    if zero.kind == "value":
        ends = units.energy(zero.low), units.energy(zero.high)
        point = layer("extrapolated", "points", theme.CHAIN, 0, units.energy(zero.value), key=True)
        layers += [
            layer("its limits", "segments", theme.CHAIN, 0, ends[0], 0, ends[1]),
            point.but(style="diamond", size=11),
        ]
        caveat = "" if found.converged else "A motion too slow for every speed would go unseen."
    slowest, fastest = span(speed, 0)
    margin = (fastest - slowest) / 10
    x = Axis(pace.axis("Speed"), (slowest - margin, fastest + margin))
    return Chart(x, Axis(units.energy.axis("Work")), layers, caveat)
