"""The Crooks plot, for MD pulls and for the cycles of optical tweezers."""

import numpy as np

from spa_core.arrays import Floats
from spa_core.display import Estimate, Unit, Units
from spa_core.energy import Crooks

from .. import theme
from ..chart import Axis, Chart, layer, span, steps

CROOKS_HELP = (
    "The work of the forward pulls, and the negated work of the reverse ones. By Crooks's theorem "
    "the two densities cross at the free energy, so they fix it only if they overlap."
)


def crooks_chart(crooks: Crooks, units: Units) -> Chart:
    caveat = "" if crooks.overlap else "The two directions do not overlap."
    works = {"forward": crooks.work, "reverse, negated": -crooks.reverse_work}
    return work_histograms(works, crooks.change, units.energy, caveat)


def work_histograms(works: dict[str, Floats], change: Estimate, unit: Unit, caveat: str) -> Chart:
    """One for each direction, on common bins, with the free energy if that is a value."""
    low, high = span(*map(unit, works.values()))
    spread = np.mean([unit(work.std()) / work.size ** (1 / 3) for work in works.values()])
    bins = int(np.clip((high - low) / (2 * spread or np.inf), 6, 60))
    edges = low + (high - low) / bins * (np.arange(bins + 2) - 0.5)
    heights = {name: np.histogram(unit(w), edges, density=True)[0] for name, w in works.items()}
    top, layers = span(*heights.values())[1], []
    for (name, work), colour in zip(works.items(), theme.GROUPS, strict=False):
        layers += [
            layer(name, "area", colour, *steps(edges, heights[name]), key=True, alpha=0.4),
            layer(f"{name} values", "segments", colour, unit(work), 0, unit(work), top / 14),
        ]
    limits = unit(np.array([change.low, change.high]) + 0 * change.value)
    layers += [
        layer("limits", "x_strips", theme.CHAIN, *limits),
        layer("ΔF", "uprights", theme.CHAIN, unit(change.value), key=True),
    ]
    y = Axis(f"Density (per {unit.label})", (0, 1.25 * top))
    return Chart(Axis(unit.axis("Work")), y, layers, caveat)
