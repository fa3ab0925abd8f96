"""Measured work along the pull, each model's histogram, and the companion series."""

import numpy as np

import spa_core as spa

from ...analysis.companions import as_companion
from ..notes import Note
from ..tables import Drawing, span
from .density import density, density_labels, modes_sentence, work_axis
from .sheet import PoolShown, Sheet, bundle, plain, stage_axis

_BINS = 80
_COMPANION_POINTS = 40_000


def work_sheet(shown: PoolShown) -> Sheet:
    companion, label = _companions(shown)
    return Sheet(
        verdict=Note(text=modes_sentence(shown)),
        notes=plain(shown.counting),
        drawing=_paths(shown) | _histograms(shown) | density(shown) | companion,
        labels={
            "paths": (stage_axis(shown), shown.units.energy.axis("Work")),
            "companion": (stage_axis(shown), label),
            "histograms": density_labels(shown),
            "density": density_labels(shown),
        },
    )


def _paths(shown: PoolShown) -> Drawing:
    population, units = shown.pool.population, shown.units
    table = population.work
    stage = units.length(np.r_[population.alignment.start, table.stage])
    work = units.energy(np.pad(table.measured, ((0, 0), (1, 0))))
    curves = {index: (stage, row) for index, row in zip(table.members, work, strict=True)}
    limits = {"paths.x": span(stage), "paths.y": span(work), "companion.x": span(stage)}
    return Drawing(tables=bundle("paths", shown, curves), limits=limits)


def _histograms(shown: PoolShown) -> Drawing:
    """Each model's share of the pooled histogram, so that the lines add up to the bars."""
    table, energy = shown.pool.population.work, shown.units.energy
    low, high = span(energy(work_axis(shown)))
    edges = np.linspace(low, high, _BINS + 1)
    counts = np.array([np.histogram(energy(row), edges)[0] for row in table.simulated])
    heights = counts / table.simulated.size / np.diff(edges)
    middles, pooled = (edges[1:] + edges[:-1]) / 2, heights.sum(axis=0)
    curves = {
        index: (middles, np.where(np.convolve(row, [1, 1, 1], "same") > 0, row, np.nan))
        for index, row in zip(table.members, heights, strict=True)
    }
    bars = {"x": np.repeat(edges, 2), "y": np.r_[0, np.repeat(pooled, 2), 0]}
    bounds = int(table.bound.sum())
    remark = (
        f"σ² is unresolved in {bounds} of these: an upper limit on the width." if bounds else ""
    )
    return Drawing(
        tables=bundle("histograms", shown, curves) | {"histograms.pooled": bars},
        limits={"histograms.x": span(edges), "histograms.y": (0.0, 1.08 * pooled.max())},
        remarks={"histograms": remark},
    )


def _companions(shown: PoolShown) -> tuple[Drawing, str]:
    pool = shown.pool
    alignment, saved = pool.population.alignment, pool.membership.pooling.companions
    given = {i: saved[key] for i in alignment.members if (key := pool.pulls[i].curve.key) in saved}
    if not given:
        hint = "None yet. Add one file for each pull, such as its RMSD against time."
        return Drawing(remarks={"companion": hint}), ""
    curves, remarks = {}, []
    for index, series in given.items():
        pull = pool.pulls[index]
        try:
            stage, values = as_companion(series).along(pull.curve.trace)
        except spa.InputError as error:
            remarks.append(str(error))
            continue
        low, high = span(pull.tooth.trace.stage)
        rows = np.flatnonzero((low <= stage) & (stage <= high))
        rows = rows[:: rows.size * len(given) // _COMPANION_POINTS + 1]
        curves[index] = shown.units.length(alignment.aligned(index, stage[rows])), values[rows]
    labels = sorted({series.label for series in given.values()})
    if len(labels) > 1:
        remarks.append(f"These files hold different quantities: {', '.join(labels[:4])}.")
    if not all(series.timed for series in given.values()):
        remarks.append("With no unit of time given, the rows are taken to span the whole pull.")
    drawing = Drawing(
        tables=bundle("companion", shown, curves),
        limits={"companion.y": span([], *(values for _, values in curves.values()))},
        remarks={"companion": " ".join(remarks[:2])},
    )
    return drawing, labels[0] if len(labels) == 1 else "Companion series"
