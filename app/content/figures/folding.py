"""One molecule's cycles: the sweeps, their rips, the Crooks plot and the rates."""

from dataclasses import replace

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats
from spa_core.folding import FEWEST_EVENTS

from .. import theme
from ..chart import Axis, Chart, joined, layer, span
from ..figure import TWO_COLUMNS, Album, Plate
from ..folding import TITLE, Cycles
from .crooks import crooks_chart

FOLDING = Album[Cycles](lambda cycles: (tuple(map(id, cycles.traces)), cycles.units))
FOLDING.plates["cycles_overview"] = Plate(
    "All four",
    "ab;cd",
    ("sweeps", "crooks", "rips", "two_rates"),
    (TWO_COLUMNS, 125.0),
    alone_too=True,
)
_MOST_DRAWN, _POINTS, _MOST_DOTS = 6, 400, 2000
_COLOURS = dict(zip(("unfolding", "refolding"), theme.GROUPS, strict=False))


def _averaged(values: Floats) -> Floats:
    block = 1 + values.size // _POINTS
    return np.asarray(values[: values.size // block * block].reshape(-1, block).mean(axis=1))


@FOLDING.add(
    TITLE,
    "Sweeps",
    f"Up to {_MOST_DRAWN} stretches and as many relaxes, spread over the recording. Each is "
    f"averaged down to about {_POINTS} points.",
)
def sweeps(cycles: Cycles) -> Chart:
    if not cycles.traces:
        raise spa.InputError("The samples of these sweeps are not at hand.")
    layers = []
    for (name, sign), colour in zip((("stretch", 1), ("relax", -1)), theme.GROUPS, strict=False):
        traces = [trace for trace in cycles.traces if trace.speed * sign > 0]
        lines = [
            (_averaged(trace.stage), _averaged(trace.force) - cycles.folding.force_zero)
            for trace in traces[:: 1 + (len(traces) - 1) // _MOST_DRAWN or 1]
        ]
        layers.append(layer(name, "line", colour, *joined(lines), key=True, size=1, alpha=0.75))
    springless = any(isinstance(trace, spa.SpringlessTrace) for trace in cycles.traces)
    position = "Recorded distance (nm)" if springless else "Trap position λ (nm)"
    return Chart(Axis(position), Axis("Force (pN)"), layers)


@FOLDING.add(
    TITLE,
    "Crooks plot",
    "The work of each complete stretch, and the negated work of each complete relax, less what the "
    "traps, the handles and the released chain store. The two cross at the free energy. The band "
    "shows the limits from their scatter alone.",
)
def crooks(cycles: Cycles) -> Chart:
    if not (energy := cycles.folding.energy):
        raise spa.InputError("It takes stretches that unfold and relaxes that refold.")
    chart = crooks_chart(energy.crooks, cycles.units)
    return replace(
        chart, x=replace(chart.x, label=cycles.units.energy.axis("Work less elastic energy"))
    )


@FOLDING.add(
    TITLE,
    "Rips and refolds",
    "The force just before each event, against the contour length that it released or took up. "
    "An intermediate shows as shorter steps.",
)
def rips(cycles: Cycles) -> Chart:
    found = [rip for sweep in cycles.folding.sweeps for rip in sweep.rips]
    found, layers = found[:: 1 + len(found) // _MOST_DOTS], []
    for kind, colour in _COLOURS.items():
        x = [abs(rip.contour_change) for rip in found if rip.kind == kind]
        y = [rip.force for rip in found if rip.kind == kind]
        layers.append(layer(kind, "points", colour, x, y, key=True, size=5, alpha=0.6))
    whole = cycles.folding.length.value
    layers.append(layer("whole molecule", "uprights", theme.CHAIN, whole, style="dashed"))
    longest = span(*(each.data["x"] for each in layers))[1]
    return Chart(Axis("Contour change (nm)", (0, 1.15 * longest)), Axis("Force (pN)"), layers)


@FOLDING.add(
    TITLE,
    "Rates against force",
    "How often the molecule left the folded state and the open one, over the time that it spent "
    "there at each force, with 95% limits from counting. The lines are Bell's model.",
)
def two_rates(cycles: Cycles) -> Chart:
    folding, layers = cycles.folding, []
    if not folding.has_clock:
        raise spa.InputError("Rates need a clock. Give the sampling rate under Calibration.")
    for (kind, colour), line in zip(
        _COLOURS.items(), (folding.opening, folding.closing), strict=True
    ):
        if line:
            found, ends = line.measured, np.array(span(line.measured.force))
            limits = found.force, found.low, found.force, found.high
            layers += [
                layer(f"{kind} fit", "line", colour, ends, line.rate_at(ends), size=1.5),
                layer(f"{kind} limits", "segments", colour, *limits, size=1),
                layer(kind, "points", colour, found.force, found.rate, size=6, key=True),
            ]
    if not layers:
        raise spa.InputError(f"Rates need {FEWEST_EVENTS} rips or refolds, well apart in time.")
    return Chart(Axis("Force (pN)"), Axis("Rate (1/s)", log=True), layers)
