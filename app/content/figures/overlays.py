"""The curves of a population's models over one another, and where two groups differ."""

from functools import partial

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import Unit, count
from spa_core.population import Quantity
from spa_core.units import Z_95

from .. import theme
from ..chart import Axis, Chart, band, layer, span
from ..population.shown import PoolShown
from .albums import POPULATION
from .bundles import bundle, lines

_PROFILE_POINTS = 100
_SHADING = " Grey marks where the two groups' means differ by more than their errors."
_add = partial(POPULATION.add, "Curves", shared_x="extension")


def _overlay(shown: PoolShown, quantity: Quantity, label: str, unit: Unit) -> Chart:
    pool, length = shown.pool, shown.length
    overlay = pool.population.overlay(quantity, relative=pool.relative)
    x, values, bounds = length(overlay.x), unit(overlay.values), unit(overlay.lower_bound)
    bounded = {int(i): (x[i], bounds[i]) for i in np.flatnonzero(np.isfinite(bounds).any(axis=1))}
    difference = shown.differences.get(quantity)
    start, end, _ = np.reshape(difference.stretches if difference else [], (-1, 3)).T
    finite = np.r_[values[np.isfinite(values)], bounds[np.isfinite(bounds)]]
    # The loose end of one curve must not flatten all the others.
    trimmed = 0.0 if quantity == "force" else 1.0
    low, high = span(np.percentile(finite, [trimmed, 100 - trimmed]) if finite.size else [])
    return Chart(
        Axis("Extension / contour length" if pool.relative else length.axis("Extension"), span(x)),
        Axis(unit.axis(label), (0.0, 1.1 * high) if quantity == "diffusion" else (low, high)),
        [
            layer(
                "groups differ", "x_strips", theme.REFERENCE, length(start), length(end), key=True
            ),
            *bundle(shown, dict(enumerate(zip(x, values, strict=True)))),
            lines("lower bound", theme.REFERENCE, bounded, key=True, size=1, style="dashed"),
        ],
        f"Only a lower bound in {count(len(bounded), 'pull')}." if bounded else "",
    )


@_add(
    "Internal force",
    "Every model's force, in its group's colour. Click a curve to open it." + _SHADING,
)
def force(shown: PoolShown) -> Chart:
    return _overlay(shown, "force", "Internal force", shown.units.force)


@_add(
    "Force gradient",
    "The slope of that force. Against relative extension it is multiplied by the contour length L."
    + _SHADING,
)
def gradient(shown: PoolShown) -> Chart:
    if shown.pool.relative:
        return _overlay(shown, "gradient", "Gradient × L", shown.units.force)
    return _overlay(shown, "gradient", "Gradient", shown.units.stiffness)


@_add("Diffusion σ²", "Every model's effective diffusion coefficient." + _SHADING)
def diffusion(shown: PoolShown) -> Chart:
    return _overlay(shown, "diffusion", "σ²", shown.units.diffusion)


@POPULATION.add(
    "Curves",
    "Q per window",
    "Every model's Q and, in grey, their mean. The lines are for a single model. Dots are the "
    "failing windows of the models that are rejected as a whole.",
)
def q_test(shown: PoolShown) -> Chart:
    q, alpha = shown.q_test, shown.pool.settings.alpha
    curves = {i: (q.positions[i], test.statistic) for i, test in enumerate(q.tests)}
    failed = [np.array(curves[i])[:, q.tests[i].rejected(alpha)] for i in q.rejected]
    mean = _visible(q.windows, q.mean)
    level = partial(layer, key=True, size=1)
    return Chart(
        Axis("Window", whole=True),
        Axis("Q"),
        [
            level("5%", "levels", theme.REFERENCE, q.critical_value(0.05), style="dashed"),
            level("1%", "levels", theme.REFERENCE, q.critical_value(0.01)),
            *bundle(shown, {i: _visible(*curve) for i, curve in curves.items()}),
            layer("mean", "line", theme.REFERENCE, *mean, key=True, size=4),
            layer("rejected", "points", theme.REJECTED, *np.hstack([[[], []], *failed]), key=True),
        ],
    )


def _visible(windows: Floats, values: Floats) -> tuple[Floats, Floats]:
    """A line through one point would not be drawn, so a lone window gets a dash."""
    if windows.size > 1:
        return windows, values
    return windows + np.array([-0.1, 0.1]), np.repeat(values, 2)


@POPULATION.add(
    "Passage time",
    "Profiles of work or free energy",
    "The integral of each model's force, plus kT ln σ². Friction that the model misses stays in "
    "it, so it is a free energy only where the axis says so.",
)
def profiles(shown: PoolShown) -> Chart:
    """All pass through zero at the shortest extension that they share, if they share any."""
    units, models = shown.units, shown.pool.population.models
    lows, highs = np.array([model.extension_range for model in models]).T
    origins = np.full(lows.size, lows.max()) if lows.max() < highs.min() else lows
    curves, bands = {}, []
    for index, (model, origin) in enumerate(zip(models, origins, strict=True)):
        profile = spa.free_energy_profile(model, origin=origin)
        x, energy = units.length(profile.extension), units.energy(profile.work)
        drawn = np.linspace(0, x.size - 1, _PROFILE_POINTS).astype(int)
        curves[index] = x[drawn], energy[drawn]
        if index == (shown.selected or 0):
            margin = Z_95 * units.energy(profile.error)
            bands.append(
                band("95% of one", theme.RAW, x, energy - margin, energy + margin, key=True)
            )
    quantity = "Free energy" if all(shown.pool.population.vouched_by) else "Work on the molecule"
    x_axis, y_axis = Axis(units.length.axis("Extension")), Axis(units.energy.axis(quantity))
    return Chart(x_axis, y_axis, [*bands, *bundle(shown, curves)])
