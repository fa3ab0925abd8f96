"""A population's noise budget, its residuals by force, and its ruptures."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import Unit
from spa_core.population import SOURCES
from spa_core.units import Z_95

from .. import theme
from ..chart import Axis, Chart, Layer, band, estimates, layer, span
from ..population.ruptures import ruptured
from ..population.shown import PoolShown
from .albums import POPULATION
from .bundles import COLOURS, group_key, stage_axis

_COLOURS = (theme.CHAIN, theme.REFERENCE, theme.MEASURED, theme.TRANSITION)
# Along λ each source has a lane to itself, whose 0% lies at this height.
_LANES = (435, 290, 145, 0)


@POPULATION.add(
    "Noise budget",
    "Noise budget",
    "Where the variance of the final work comes from. The models give the shares of thermal "
    "motion, of the detector's noise and of the error in each curve's zero of force. What the "
    "measured work varies beyond them is conformational. A pale bar is the range that the doubt "
    "about σ² leaves open.",
)
def shares(shown: PoolShown) -> Chart:
    budget, rows = shown.pool.population.noise_budget(), np.arange(len(SOURCES))[::-1]
    layers = []
    for y, source, colour in zip(rows, SOURCES, _COLOURS, strict=True):
        least, most = 100 * np.array(budget.ranges[source])
        layers += [
            layer(source, "boxes", colour, 0, y + 0.1, least, y + 0.42, alpha=0.9),
            layer(f"{source} range", "boxes", colour, least, y + 0.1, most, y + 0.42, alpha=0.35),
        ]
    low, high = 100 * np.array([budget.intervals[source] for source in SOURCES]).T
    names = [f"{source.capitalize()}: {budget.share_text(source)}" for source in SOURCES]
    limits = [f"95% limits {a:.0f}–{b:.0f}%" if b else "" for a, b in zip(low, high, strict=True)]
    layers += [
        layer("95% limits", "segments", theme.REFERENCE, low, rows, high, rows, key=True),
        layer("names", "texts", theme.REFERENCE, 0, rows + 0.46, names, size=14),
        layer("limits", "texts", theme.REFERENCE, 100, rows + 0.46, limits, style="right"),
    ]
    x = Axis("Share of the work's variance (%)", (0.0, 100.0))
    return Chart(x, Axis("", (-0.05, len(SOURCES) - 0.15), ticks={}), layers)


@POPULATION.add(
    "Noise budget",
    "Budget along λ",
    "The budget of the work done up to each position of the stage, with pale 95% limits. A strong "
    "band is a range that the doubt about σ² leaves open.",
)
def course(shown: PoolShown) -> Chart:
    budget = shown.pool.population.noise_budget()
    along, layers = budget.course, []
    stage = shown.units.length(along.stage)
    rows = np.array([along.shares, along.low, along.high, along.range_low, along.range_high])
    for row, (source, colour) in enumerate(zip(SOURCES, _COLOURS, strict=True)):
        share, low, high, least, most = _LANES[row] + 100 * rows[:, row]
        layers += [
            band(f"{source} limits", colour, stage, low, high),
            band(f"{source} range", colour, stage, least, most, key=source, alpha=0.6),
            layer(source, "line", colour, stage, share if budget.kind == "value" else np.nan),
        ]
    ticks = {float(floor + share): str(share) for floor in _LANES for share in (0, 100)}
    return Chart(stage_axis(shown), Axis("Share (%)", (-1, _LANES[0] + 100), ticks=ticks), layers)


def _pooled_residuals(shown: PoolShown) -> spa.PooledResiduals:
    if isinstance(found := shown.pool.residuals, str):
        raise spa.InputError(found)
    return found


def _by_force(
    shown: PoolShown, label: str, value: Floats, error: Floats, expected: float, *more: Layer
) -> Chart:
    force = shown.units.force
    x = force(_pooled_residuals(shown).force)
    limits, means, _ = estimates(theme.MODEL, x, value, value - Z_95 * error, value + Z_95 * error)
    line = layer("expected", "levels", theme.REFERENCE, expected, key=True, size=1, style="dashed")
    layers = [line, limits, means.but(key="mean, 95%"), *more]
    return Chart(Axis(force.axis("Internal force")), Axis(label), layers)


@POPULATION.add(
    "Friction",
    "Residuals by force",
    "The measured force less each pull's worm-like chain, or less a smooth curve where no chain "
    "fits, averaged over the pulls. A transition that every molecule makes at one force shows as a "
    "wave, and a pink line marks it if the test finds one.",
)
def residuals(shown: PoolShown) -> Chart:
    found, force = _pooled_residuals(shown), shown.units.force
    humps = [force(found.at_force)] * bool(found.p_value < shown.pool.settings.alpha)
    hump = layer("hump", "uprights", theme.TRANSITION, humps, key=True)
    value, error = force(found.residual), force(found.residual_error)
    return _by_force(shown, force.axis("Residual force"), value, error, 0.0, hump)


@POPULATION.add(
    "Friction",
    "Fluctuations by force",
    "The variance of the residuals over what the models predict. It rises above 1 at a force where "
    "the molecules hop between two states.",
)
def scatter(shown: PoolShown) -> Chart:
    found = _pooled_residuals(shown)
    return _by_force(shown, "Variance / predicted", found.scatter, found.scatter_error, 1.0)


@POPULATION.add(
    "Ruptures",
    "Rupture force",
    "The force at which each included tooth unfolded, stacked by group. Detachments are counted "
    "only if nothing unfolded.",
)
def ruptures(shown: PoolShown) -> Chart:
    return _stacked(shown, "rupture_force", "Rupture force", shown.units.force)


@POPULATION.add(
    "Ruptures",
    "Contour-length increment",
    "The contour length that each unfolding released, from the chains before and after it.",
)
def increments(shown: PoolShown) -> Chart:
    return _stacked(shown, "contour_increment", "Contour-length increment", shown.units.length)


def _stacked(shown: PoolShown, quantity: str, label: str, unit: Unit) -> Chart:
    membership = shown.pool.membership
    pulls = [
        pull for pull in ruptured(membership.included) if np.isfinite(getattr(pull.tooth, quantity))
    ]
    if not pulls:
        return Chart(caveat="Nothing to count.")
    values = unit(np.array([getattr(pull.tooth, quantity) for pull in pulls]))
    colours = (
        np.array([membership.group_names.index(membership.groups[p]) for p in pulls]) % COLOURS
    )
    edges = round_edges(values)
    top, layers = np.zeros(edges.size - 1), []
    for number in np.unique(colours):
        counts = np.histogram(values[colours == number], edges)[0]
        bars = np.array([edges[:-1], top, edges[1:], top + counts])[:, counts > 0]
        look = {"key": group_key(shown, number), "alpha": 0.8}
        layers.append(layer(f"group {number}", "boxes", theme.GROUPS[number], *bars, **look))
        top = top + counts
    return Chart(Axis(unit.axis(label)), Axis("Count", whole=True), layers)


def round_edges(values: Floats) -> Floats:
    """Bins 1, 2 or 5 times a power of ten wide, near Freedman and Diaconis's width."""
    low, high = span(values)
    quartiles = np.ptp(np.percentile(values, [25, 75]))
    wanted = np.clip(2 * quartiles / np.cbrt(values.size), (high - low) / 80, (high - low) / 8)
    widths = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(wanted))
    width = widths[np.abs(np.log(widths / wanted)).argmin()]
    return width * np.arange(np.floor(low / width), np.floor(high / width) + 2)
