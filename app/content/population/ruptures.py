"""Histograms of the unfolding force and of the contour length that each unfolding released."""

import numpy as np

from spa_core.arrays import Floats

from ...project.units import Unit, count
from ..notes import Note
from ..tables import Drawing, Table, span
from .sheet import COLOURS, PoolShown, Sheet, irregular_sentence


def ruptures_sheet(shown: PoolShown) -> Sheet:
    """These need no model, so a tooth that is too short to be fitted still counts."""
    membership, units = shown.pool.membership, shown.units
    pulls = [pull for pull in membership.included if pull.tooth.kind == "unfolding"]
    what = "unfolding"
    if not pulls:
        pulls = [pull for pull in membership.included if pull.tooth.kind == "detachment"]
        what = "detachment"
    colours = np.array(
        [membership.group_names.index(membership.groups[p]) % COLOURS for p in pulls]
    )
    forces = np.array([pull.tooth.rupture_force for pull in pulls])
    gains = np.array([pull.tooth.contour_increment for pull in pulls])
    if pulls:
        text = (
            f"{count(len(pulls), what)}: rupture force {_summary(forces, units.force)}; contour "
            f"increment {_summary(gains, units.length)}."
        )
    else:
        text = "These pulls hold no rupture. The histograms are for the teeth of AFM curves."
    return Sheet(
        verdict=Note(text=f"{text} {irregular_sentence(shown.pool)}".strip()),
        drawing=_stacked("rupture", units.force(forces), colours)
        | _stacked("increment", units.length(gains), colours),
        labels={
            "rupture": (units.force.axis("Rupture force"), "Count"),
            "increment": (units.length.axis("Contour-length increment"), "Count"),
        },
    )


def _summary(values: Floats, unit: Unit) -> str:
    values = values[np.isfinite(values)]
    if not values.size:
        return "cannot be told"
    low, median, high = np.percentile(values, [25, 50, 75])
    spread = f", middle half {unit.interval(low, high)}" if values.size > 3 else ""
    return f"{unit.text(median)} (median of {values.size}{spread})"


def _stacked(name: str, values: Floats, colours: np.ndarray) -> Drawing:
    known = np.isfinite(values)
    if not known.any():
        return Drawing(remarks={name: "Nothing to count."})
    edges = _round_edges(values[known])
    tables: dict[str, Table] = {}
    top = np.zeros(edges.size - 1)
    for colour in np.unique(colours[known]):
        counts = np.histogram(values[known & (colours == colour)], edges)[0]
        bars = {"left": edges[:-1], "right": edges[1:], "bottom": top, "top": top + counts}
        tables[f"{name}.{colour}"] = {column: row[counts > 0] for column, row in bars.items()}
        top = top + counts
    return Drawing(tables=tables, limits={f"{name}.x": span(edges), f"{name}.y": (0, top.max())})


def _round_edges(values: Floats) -> Floats:
    """Bins 1, 2 or 5 times a power of ten wide, near Freedman and Diaconis's width."""
    low, high = span(values)
    quartiles = np.ptp(np.percentile(values, [25, 75]))
    wanted = np.clip(2 * quartiles / np.cbrt(values.size), (high - low) / 80, (high - low) / 8)
    widths = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(wanted))
    width = widths[np.abs(np.log(widths / wanted)).argmin()]
    return width * np.arange(np.floor(low / width), np.floor(high / width) + 2)
