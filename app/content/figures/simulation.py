"""A simulated pull's fit in front of its truth, and the planner's repeats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spa_core.arrays import Floats
from spa_core.checks import Setup, Trial

from .. import theme
from ..chart import Axis, Chart, estimates, layer, span
from ..figure import Album
from ..fit_results import FitResults
from . import model

REPEATS = 20
# Enough to trace a hump that is a tenth of a nanometre wide.
_TRUTH_POINTS = 1200
_KEPT = ("transition", "raw", "samples", "band", "model", "lower bound")
_TRUTH = {"key": True, "size": 5, "alpha": 0.55}


@dataclass(frozen=True, kw_only=True)
class Simulation:
    setup: Setup
    fit: FitResults
    trials: Sequence[Trial]


SIMULATION = Album[Simulation](lambda simulation: None)


def _with_truth(run: Simulation, chart: Chart, truth: Callable[[Floats], Floats]) -> Chart:
    x = np.linspace(*run.fit.result.model.extension_range, _TRUTH_POINTS)
    y = truth(x)
    layers = [layer("truth", "line", theme.CHAIN, x, y, **_TRUTH)]
    layers += [own for own in chart.layers if own.name in _KEPT]
    # A hump's flanks are so steep that they would flatten everything else.
    limits = span(chart.limits("y"), 1.1 * np.percentile(y, [3, 97]))
    return replace(chart, y=replace(chart.y, limits=limits), layers=layers)


@SIMULATION.add(
    "Simulate",
    "Internal force",
    "The fit sees only the raw force. The truth is what the simulation was given, and should "
    "mostly lie within the fit's band. The fit is smooth, so it passes under a narrow hump; the "
    "transition test marks one with a pink line.",
    shared_x="extension",
)
def force(run: Simulation) -> Chart:
    return _with_truth(run, model.force(run.fit, None), run.setup.experiment().force)


@SIMULATION.add(
    "Simulate",
    "Force gradient",
    "The slope of the internal force. A hump's steep flanks run off this plot.",
    shared_x="extension",
)
def gradient(run: Simulation) -> Chart:
    return _with_truth(run, model.gradient(run.fit), run.setup.experiment().gradient)


@SIMULATION.add(
    "Simulate",
    "Diffusion σ²",
    "Where the recording cannot resolve σ², the fit gives only a lower bound, and the truth should "
    "lie above it.",
    shared_x="extension",
)
def diffusion(run: Simulation) -> Chart:
    return _with_truth(run, model.diffusion(run.fit), run.setup.experiment().diffusion_at)


@SIMULATION.add(
    "Simulate",
    "Repeats",
    "The mean σ² of twenty pulls, each fitted with the automatic settings and divided by the "
    "truth, with its 95% limits. The answer is yes when at least sixteen give a value and the "
    "typical error is at most 25%.",
)
def repeats(run: Simulation) -> Chart:
    ratio, low, high = np.reshape([(t.ratio, t.low, t.high) for t in run.trials], (-1, 3)).T
    marks = estimates(theme.MODEL, np.arange(1.0, ratio.size + 1), ratio, low, high)
    top = min(span(1.3, marks[0].data["y1"], low)[1], 1.5 * span(1, ratio, low)[1])
    return Chart(
        Axis("Repeat", (0.0, REPEATS + 0.5), whole=True),
        Axis("σ² found / true", (0.0, top)),
        [layer("truth", "levels", theme.CHAIN, 1.0, **_TRUTH), *marks],
    )
