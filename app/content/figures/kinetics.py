"""Rupture forces against the loading rate, their histograms, and the rate against force."""

import numpy as np

import spa_core as spa
from spa_core.display import Unit

from .. import theme
from ..chart import Axis, Chart, Layer, band, joined, layer, span, steps
from ..figure import TWO_COLUMNS, Album, Plate
from ..kinetics import MODEL_NAMES, TITLE, first_caution, pace_text, pace_unit

KINETICS = Album[spa.Kinetics](id)
KINETICS.plates["overview"] = Plate(
    "All three",
    "abc",
    ("force_spectrum", "force_histograms", "rates"),
    (TWO_COLUMNS, 70.0),
    alone_too=True,
)
_MOST_POINTS = 1000
_FORCE = "Rupture force (pN)"


def _fit(kinetics: spa.Kinetics, x: object, y: object) -> list[Layer]:
    """No line, if the data allow no fit of this model."""
    if kinetics.estimate("distance").kind == "unknown":
        return []
    return [layer("fit", "line", theme.REFERENCE, x, y, key=MODEL_NAMES[kinetics.model])]  # type: ignore[arg-type]


def _keys(kinetics: spa.Kinetics) -> list[str]:
    return [f"{pace_text(group)} {pace_unit(kinetics).label}" for group in kinetics.groups]


@KINETICS.add(
    TITLE,
    "Force against loading rate",
    "Each dot is one rupture. Diamonds are the means at each speed, with one standard deviation. "
    "The line is the mean force that the fitted rates give; it is not fitted to the diamonds.",
)
def force_spectrum(kinetics: spa.Kinetics) -> Chart:
    dots, means = [], []
    steep = any((group.loading_rates > 1e4).any() for group in kinetics.groups)
    unit = Unit("nN/s", 1e3) if steep else Unit("pN/s")
    for index, (group, key) in enumerate(zip(kinetics.groups, _keys(kinetics), strict=True)):
        known = np.isfinite(group.loading_rates)
        if not known.any():
            continue
        x, y, colour = unit(group.loading_rates[known]), group.forces[known], theme.GROUPS[index]
        some = slice(None, None, 1 + x.size // _MOST_POINTS)
        middle, mean, sd = np.exp(np.log(x).mean()), y.mean(), y.std(ddof=x.size > 1)
        dots.append(layer(f"group {index}", "points", colour, x[some], y[some], size=4, alpha=0.4))
        means += [
            layer(f"sd {index}", "segments", colour, middle, mean - sd, middle, mean + sd),
            layer(f"mean {index}", "points", colour, middle, mean, size=10, style="diamond").but(
                key=key
            ),
        ]
    rates = np.geomspace(*span(*(dot.data["x"] for dot in dots)), 40) if dots else np.ones(0)
    # Where the distance has only limits, so has the slope of this line.
    told = dots and np.isfinite(kinetics.distance)
    line = _fit(kinetics, rates, kinetics.mean_force(unit.to_engine(rates))) if told else []
    x_axis = Axis(unit.axis("Loading rate"), log=True)
    return Chart(x_axis, Axis(_FORCE), [*dots, *line, *means], first_caution(kinetics))


@KINETICS.add(
    TITLE,
    "Forces at each speed",
    "Histograms of the rupture force, all with the same area, and the number of ruptures in each. "
    "The lines all come from the one fit, applied to the force histories of that speed.",
)
def force_histograms(kinetics: spa.Kinetics) -> Chart:
    groups = kinetics.groups
    edges = groups[0].edges
    heights = [np.histogram(group.forces, edges, density=True)[0] for group in groups]
    tallest = 1.08 * span(*heights, *(group.density for group in groups))[1]
    limits = max(edges[0] - 0.15 * np.ptp(edges), 0.0), groups[0].grid[-1]
    layers, lines = [], []
    for index, (group, height) in enumerate(zip(groups, heights, strict=True)):
        x, y = steps(edges, height / tallest)
        layers.append(band(f"group {index}", theme.GROUPS[index], x, index, index + y, alpha=0.55))
        within = group.grid >= limits[0]
        lines.append((group.grid[within], index + group.density[within] / tallest))
    rows, counts = np.arange(len(groups)), [f"n = {group.forces.size:,}" for group in groups]
    layers += _fit(kinetics, *joined(lines))
    layers.append(
        layer("counts", "texts", theme.REFERENCE, limits[1], rows + 0.4, counts, style="right")
    )
    pace = pace_unit(kinetics).axis("Speed" if kinetics.has_speeds else "Loading rate")
    ticks = {float(row): pace_text(group) for row, group in zip(rows, groups, strict=True)}
    return Chart(Axis(_FORCE, limits), Axis(pace, (0, len(groups)), ticks=ticks), layers)


@KINETICS.add(
    TITLE,
    "Rate against force",
    "The ruptures in each bin of force, over the time that whole domains or bonds spent there, "
    "with 95% limits from counting. Empty bins are not shown. This needs no model. If force "
    "alone sets the rate, all speeds fall on one curve.",
)
def rates(kinetics: spa.Kinetics) -> Chart:
    layers = []
    for index, (group, key) in enumerate(zip(kinetics.groups, _keys(kinetics), strict=True)):
        found, colour = group.rates, theme.GROUPS[index]
        ends = found.force, found.low, found.force, found.high
        layers += [
            layer(f"limits {index}", "segments", colour, *ends, size=1),
            layer(f"group {index}", "points", colour, found.force, found.rate, size=6, key=key),
        ]
    forces = np.concatenate([group.rates.force for group in kinetics.groups])
    force = np.linspace(*span(forces), 60)
    line = _fit(kinetics, force, kinetics.rate_at(force))
    return Chart(Axis("Force (pN)"), Axis("Rate (1/s)", log=True), [*line, *layers])
