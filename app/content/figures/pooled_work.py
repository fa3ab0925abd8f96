"""A population's work: its density, each model's histogram, its course, and companion series."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import count

from ...analysis.companions import as_companion
from .. import theme
from ..chart import Axis, Chart, Layer, band, layer, span, steps
from ..population.shown import PoolShown
from .albums import POPULATION
from .bundles import bundle, stage_axis

_BINS = 80
_COMPANION_POINTS = 40_000
_METHODS: dict[str, dict] = {
    "gaussian": {"colour": theme.REFERENCE, "key": "Gaussian", "size": 1.2},
    "kernel": {"colour": theme.REFERENCE, "key": True, "size": 1.2, "style": "dashed"},
    "paper": {"colour": theme.CHAIN, "key": True, "size": 1.6},
    "mixture": {"colour": theme.TRANSITION, "key": True, "size": 3},
}


def _against_work(shown: PoolShown, layers: list[Layer], caveat: str) -> Chart:
    energy = shown.units.energy
    x = Axis(energy.axis("Work"), span(energy(shown.work_grid)))
    return Chart(x, Axis(f"Density (per {energy.label})"), layers, caveat)


@POPULATION.add(
    "Work",
    "Measured work",
    "Each pull's work from the start of the common range. Click a curve to open it.",
    shared_x="stage",
)
def paths(shown: PoolShown) -> Chart:
    population, units = shown.pool.population, shown.units
    table = population.work
    stage = units.length(np.r_[population.alignment.start, table.stage])
    work = units.energy(np.pad(table.measured, ((0, 0), (1, 0))))
    curves = {index: (stage, row) for index, row in zip(table.members, work, strict=True)}
    return Chart(stage_axis(shown), Axis(units.energy.axis("Work")), bundle(shown, curves))


@POPULATION.add(
    "Work",
    "Each model's work",
    "The final work that each model simulates. The lines add up to the grey bars, which are too "
    "wide: each model already follows its own pull's random fluctuations.",
)
def histograms(shown: PoolShown) -> Chart:
    table, energy = shown.pool.population.work, shown.units.energy
    edges = np.linspace(*span(energy(shown.work_grid)), _BINS + 1)
    counts = np.array([np.histogram(energy(row), edges)[0] for row in table.simulated])
    heights = counts / table.simulated.size / np.diff(edges)
    middles = (edges[1:] + edges[:-1]) / 2
    curves = {
        index: (middles, np.where(np.convolve(row, [1, 1, 1], "same") > 0, row, np.nan))
        for index, row in zip(table.members, heights, strict=True)
    }
    bars = layer("pooled", "area", theme.RAW, *steps(edges, heights.sum(0)), key=True, alpha=0.3)
    bounds = int(table.bound.sum())
    caveat = f"σ² is unresolved in {bounds} of these: an upper limit on the width."
    return _against_work(shown, [bars, *bundle(shown, curves)], caveat * bool(bounds))


@POPULATION.add(
    "Noise budget",
    "Density of the work",
    "The density of the final work; ticks are the measured values. The mixture uses each model's "
    "thermal width once. The paper's resampling of simulated work counts it twice, and so is too "
    "wide. The Gaussian and the kernel estimate use the measured values alone.",
)
def density(shown: PoolShown) -> Chart:
    population, energy = shown.pool.population, shown.units.energy
    population.work_distribution()  # which says why, if there is none
    x = energy(shown.work_grid)
    curves = {method: shown.densities[method] * energy.size for method in _METHODS}
    measured, tick = energy(population.work.final), span(0, *curves.values())[1] / 12
    layers = [
        band("fill", theme.TRANSITION, x, 0, curves["mixture"]),
        *(
            layer(method, "line", theme.RAW, x, y).but(**_METHODS[method])
            for method, y in curves.items()
        ),
        layer("measured", "segments", theme.REFERENCE, measured, 0, measured, tick),
    ]
    # A few limits among many values change the density by less than its own error.
    bound = population.work.bound
    caveat = f"σ² is unresolved in {count(int(bound.sum()), 'pull')}: the modes may be narrower."
    return _against_work(shown, layers, caveat if bound.mean() > 0.1 else "")


@POPULATION.add(
    "Work",
    "Companion series",
    "Any quantity recorded with each pull, such as RMSD, in the same colours.",
    shared_x="stage",
)
def companion(shown: PoolShown) -> Chart:
    pool = shown.pool
    alignment, saved = pool.population.alignment, pool.membership.pooling.companions
    # The stage needs no aligning, so the pulls that the work leaves out, as reverse ones, fit too.
    drawn = range(len(pool.pulls)) if alignment.by == "stage" else alignment.members
    given = {i: saved[key] for i in drawn if (key := pool.pulls[i].curve.key) in saved}
    if not given:
        return Chart(caveat="None yet. Add one file for each pull, such as its RMSD against time.")
    curves: dict[int, tuple[Floats, Floats]] = {}
    caveats = []
    for index, series in given.items():
        pull = pool.pulls[index]
        try:
            stage, values = as_companion(series).along(pull.curve.trace)
        except spa.InputError as error:
            caveats.append(str(error))
            continue
        low, high = span(pull.tooth.trace.stage)
        rows = np.flatnonzero((low <= stage) & (stage <= high))
        rows = rows[:: rows.size * len(given) // _COMPANION_POINTS + 1]
        curves[index] = shown.units.length(alignment.aligned(index, stage[rows])), values[rows]
    labels = sorted({series.label for series in given.values()})
    if len(labels) > 1:
        caveats.append(f"These files hold different quantities: {', '.join(labels[:4])}.")
    if not all(series.timed for series in given.values()):
        caveats.append("With no unit of time given, the rows are taken to span the whole pull.")
    y = Axis(labels[0] if len(labels) == 1 else "Companion series")
    return Chart(stage_axis(shown), y, bundle(shown, curves), " ".join(caveats[:2]))
