"""Simulated work: histograms at checkpoints of the stage, and its spread along the pull."""

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats

from ..project.units import Units, number
from .readouts import Readout
from .tables import Drawing, Table, outline, span

RIDGES = 5
BINS = 36
# The labels start this far out, against the widest histogram, to stay clear of it.
_LABEL_REACH = 1.4


def ridges(work: spa.WorkSample, units: Units) -> Drawing:
    """Histograms about their means, each standing at its own stage position."""
    chosen = np.unique(np.linspace(0, work.stage.size - 1, RIDGES + 1).round().astype(int)[1:])
    stage = units.length(work.stage[chosen])
    mean = work.values[:, chosen].mean(axis=0)
    deviation = units.energy(work.values[:, chosen] - mean)
    measured = units.energy(work.measured[chosen] - mean)
    height = 0.8 * units.length(np.ptp(work.stage)) / RIDGES
    reach = 1.05 * max(np.abs(deviation).max(), np.abs(measured).max())
    xs, ys = [], []
    for base, values in zip(stage, deviation.T, strict=True):
        steps = _steps(values)
        xs.append(np.r_[steps["x"], np.nan])
        ys.append(np.r_[base + height * steps["y"] / steps["y"].max(), np.nan])
    tables = {
        "ridges": {"x": np.concatenate(xs)[:-1], "y": np.concatenate(ys)[:-1]},
        "ridge_marks": {
            "stage": stage,
            "top": stage + height,
            "mean": units.energy(mean),
            "measured": measured,
            "left": np.full(stage.size, -_LABEL_REACH * reach),
            "label": np.array([f"mean {number(value, 4)}" for value in units.energy(mean)]),
        },
    }
    limits = {
        "work_deviation": span([-_LABEL_REACH * reach, reach]),
        "ridge_stage": span(stage, stage + 1.45 * height),
    }
    return Drawing(tables=tables, limits=limits)


def along_pull(work: spa.WorkSample, units: Units) -> Drawing:
    stage, mean = units.length(work.stage), work.values.mean(axis=0)
    lowest, low, high, highest = units.energy(
        np.percentile(work.values, [2.5, 25, 75, 97.5], axis=0) - mean
    )
    path = {
        "stage": stage,
        "mean": units.energy(mean),
        "measured": units.energy(work.measured),
        "deviation": units.energy(work.measured - mean),
    }
    tables = {
        "path": path,
        "outer": outline(stage, lowest, highest),
        "inner": outline(stage, low, high),
    }
    limits = {
        "stage": span(stage),
        "work": span(path["mean"], path["measured"]),
        "deviation": span(lowest, highest, path["deviation"]),
    }
    return Drawing(tables=tables, limits=limits)


def histogram(work: spa.WorkSample, checkpoint: int, units: Units) -> Drawing:
    """The density at one checkpoint. The axis keeps its width, so that one sees it spread."""
    values = units.energy(work.values[:, checkpoint])
    measured = units.energy(work.measured[checkpoint])
    steps = _steps(values)
    mean = work.values.mean(axis=0)
    reach = units.energy(max(4 * work.values.std(axis=0).max(), *np.abs(work.measured - mean)))
    tables = {
        "histogram": steps,
        "cursor": {
            "stage": units.length(work.stage[[checkpoint]]),
            "measured": np.array([measured]),
        },
    }
    limits = {
        "histogram": span(values.mean() + np.array([-reach, reach])),
        "density": span(1.08 * steps["y"]),
    }
    return Drawing(tables=tables, limits=limits)


def work_readouts(work: spa.WorkSample, checkpoint: int, units: Units) -> list[Readout]:
    values, energy = work.values[:, checkpoint], units.energy
    noise = np.sqrt(work.instrument_variance[checkpoint])
    return [
        Readout("Stage λ", units.length.text(work.stage[checkpoint])),
        Readout("Measured work", energy.text(work.measured[checkpoint], 4)),
        Readout("Simulated mean", energy.text(values.mean(), 4), f"of {values.size:,} paths"),
        Readout.of("Standard deviation", work.spread(checkpoint), energy),
        Readout(
            "From instrument noise",
            energy.text(noise) if noise else "none found",
            help="The standard deviation that instrument noise gives to a measured work.",
        ),
    ]


def _steps(values: Floats) -> Table:
    """The outline of a normalised histogram."""
    density, edges = np.histogram(values, BINS, density=True)
    return {"x": np.repeat(edges, 2), "y": np.r_[0, np.repeat(density, 2), 0]}
