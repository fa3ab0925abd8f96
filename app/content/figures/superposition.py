"""Whole curves laid over each other, and their contour lengths."""

import numpy as np

from .. import theme
from ..chart import Axis, Chart, layer, steps
from ..figure import TWO_COLUMNS
from ..population.shown import PoolShown
from .albums import POPULATION

_ALPHAS = (0.14, 0.3, 0.5, 0.75, 1.0)


@POPULATION.add(
    "Superposition",
    "Curves aligned in contour length",
    "The teeth of all the included curves, each curve shifted by the contour length that best "
    "matches the others. Each darker shade holds twice as many points.",
    size=(TWO_COLUMNS, 64.0),
)
def superposition(shown: PoolShown) -> Chart:
    found, units = shown.pool.superposition, shown.units
    x, y = units.length(found.extension_edges), units.force(found.force_edges)
    column, row = np.nonzero(found.density)
    density = found.density[column, row]
    doublings = np.ceil(np.log2(density / np.quantile(density, 0.98)))
    shades = np.clip(doublings + len(_ALPHAS) - 1, 0, len(_ALPHAS) - 1)
    boxes = np.array([x[column], y[row], x[column + 1], y[row + 1]])
    keys = {0: "few points", len(_ALPHAS) - 1: "most points"}
    layers = [
        layer(f"shade {n}", "boxes", theme.MODEL, *boxes[:, shades == n], alpha=alpha).but(
            key=keys.get(n, False)
        )
        for n, alpha in enumerate(_ALPHAS)
    ]
    return Chart(
        Axis(units.length.axis("Aligned extension"), (x[0], x[-1])),
        Axis(units.force.axis("Force"), (y[0], y[-1])),
        layers,
    )


@POPULATION.add(
    "Superposition",
    "Contour lengths",
    "Each point on the upper two thirds of a tooth is turned into the contour length of the chain "
    "that passes through it. A numbered peak is a length at which several curves have a tooth.",
)
def contour_lengths(shown: PoolShown) -> Chart:
    found, length = shown.pool.superposition, shown.units.length
    shares = 100 * found.histogram / length(1.0)
    peaks = length(np.array([peak.contour_length.value for peak in found.peaks]))
    outline, top = steps(length(found.length_edges), shares), shares.max()
    numbers = peaks, 1.08 * top, np.arange(1, peaks.size + 1)
    return Chart(
        Axis(length.axis("Aligned contour length")),
        Axis(f"Points (% per {length.label})", (0.0, 1.22 * top)),
        [
            layer("histogram", "area", theme.MODEL, *outline, alpha=0.7),
            layer("peaks", "segments", theme.CHAIN, peaks, 1.02 * top, peaks, 1.07 * top, size=1),
            layer("numbers", "texts", theme.CHAIN, *numbers, style="center"),
        ],
    )
