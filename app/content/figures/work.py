"""Simulated work: histograms at checkpoints of the stage, and its spread along the pull."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.display import Units, number

from .. import notes, theme
from ..chart import Axis, Chart, Layer, band, joined, layer, span, steps
from ..fit_results import FitResults
from .albums import FIT

_RIDGES = 5
_BINS = 36
# The labels start this far out, against the widest histogram, to stay clear of it.
_LABEL_REACH = 1.4


def _caveat(fit: FitResults) -> str:
    return notes.caveats(fit.result).get("work", "")


def _histogram(values: Floats) -> tuple[Floats, Floats]:
    return steps(*np.histogram(values, _BINS, density=True)[::-1])


@FIT.add(
    "Fit",
    "Work as λ advances",
    "The work that repeats of this pull would take, simulated from the model, at five positions of "
    "the stage, each about its mean. The model was fitted to this very pull, so a measured value "
    "inside the histogram is expected and does not confirm it.",
)
def work_histograms(fit: FitResults) -> Chart:
    return Chart(*fit.remember(_ridges, fit.work, fit.units), _caveat(fit))


def _ridges(work: spa.WorkSample, units: Units) -> tuple[Axis, Axis, list[Layer]]:
    chosen = np.unique(np.linspace(0, work.stage.size - 1, _RIDGES + 1).round().astype(int)[1:])
    stage = units.length(work.stage[chosen])
    mean = work.values[:, chosen].mean(axis=0)
    deviation = units.energy(work.values[:, chosen] - mean)
    measured = units.energy(work.measured[chosen] - mean)
    height = 0.8 * units.length(np.ptp(work.stage)) / _RIDGES
    reach = 1.05 * max(np.abs(deviation).max(), np.abs(measured).max())
    ridges = [
        (x, base + height * y / y.max())
        for base, (x, y) in zip(stage, map(_histogram, deviation.T), strict=True)
    ]
    labels = [f"mean {number(value, 4)}" for value in units.energy(mean)]
    marks = measured, stage, measured, stage + height
    return (
        Axis(units.energy.axis("Work − mean"), span([-_LABEL_REACH * reach, reach])),
        Axis(units.length.axis("Stage λ"), span(stage, stage + 1.45 * height)),
        [
            layer("simulated", "area", theme.MODEL, *joined(ridges), key=True, alpha=0.55),
            layer("measured", "segments", theme.MEASURED, *marks, key=True),
            layer("means", "texts", theme.REFERENCE, -_LABEL_REACH * reach, stage, labels),
        ],
    )


def _along_stage(fit: FitResults, label: str, layers: list[Layer], caveat: str = "") -> Chart:
    units, checkpoint = fit.units, fit.screen.checkpoint
    at = units.length(fit.work.stage[[] if checkpoint is None else [fit.checkpoint]])
    cursor = layer("checkpoint", "uprights", theme.REFERENCE, at, size=1)
    x, y = Axis(units.length.axis("Stage λ")), Axis(units.energy.axis(label))
    return Chart(x, y, [*layers, cursor], caveat)


@FIT.add(
    "Work",
    "Work along the pull",
    "The work done by the stage since the start of the selection.",
    shared_x="stage",
)
def work(fit: FitResults) -> Chart:
    stage, energy = fit.units.length(fit.work.stage), fit.units.energy
    mean, measured = energy(fit.work.values.mean(axis=0)), energy(fit.work.measured)
    layers = [
        layer("simulated mean", "line", theme.MODEL, stage, mean, key=True, size=4),
        layer("measured", "line", theme.MEASURED, stage, measured, key=True, size=1.5),
    ]
    return _along_stage(fit, "Work", layers)


@FIT.add(
    "Work",
    "Spread of the work",
    "Where half and 95% of the simulated repeats lie, about their mean.",
    shared_x="stage",
)
def work_spread(fit: FitResults) -> Chart:
    return _along_stage(
        fit, "Work − mean", fit.remember(_spread, fit.work, fit.units), _caveat(fit)
    )


def _spread(work: spa.WorkSample, units: Units) -> list[Layer]:
    stage, mean = units.length(work.stage), work.values.mean(axis=0)
    lowest, low, high, highest = units.energy(
        np.percentile(work.values, [2.5, 25, 75, 97.5], axis=0) - mean
    )
    measured = units.energy(work.measured - mean)
    return [
        band("95%", theme.MODEL, stage, lowest, highest, key=True),
        band("50%", theme.MODEL, stage, low, high, key=True, alpha=0.45),
        layer("measured", "line", theme.MEASURED, stage, measured, key=True),
    ]


@FIT.add(
    "Work",
    "Work histogram",
    "The simulated work at the player's checkpoint, or in print at the end of the pull. The axis "
    "moves with the mean and keeps its width.",
)
def final_work(fit: FitResults) -> Chart:
    work, energy = fit.work, fit.units.energy
    values = energy(work.values[:, fit.checkpoint])
    x, y = _histogram(values)
    misses = np.abs(work.measured - work.values.mean(axis=0))
    reach = energy(max(4 * work.values.std(axis=0).max(), misses.max()))
    measured = energy(work.measured[fit.checkpoint])
    return Chart(
        Axis(energy.axis("Work"), span(values.mean() + np.array([-reach, reach]))),
        Axis(f"Density (per {energy.label})", span(1.08 * y)),
        [
            layer("simulated", "area", theme.MODEL, x, y, key=True, alpha=0.55),
            layer("measured", "uprights", theme.MEASURED, measured, key=True, size=3),
        ],
        _caveat(fit),
    )
