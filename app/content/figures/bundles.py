"""Layers that draw many pulls at once, each in the colour of its group."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from spa_core.arrays import Floats

from .. import theme
from ..chart import Axis, Chart, Layer, joined, layer
from ..population.shown import PoolShown

Curves = Mapping[int, tuple[Floats, Floats]]
"""By the index of the pull."""
COLOURS = len(theme.GROUPS)
_CROWD = 60
# A click this close to a line, as a share of the view, picks its pull.
_REACH = 0.03


def group_key(shown: PoolShown, colour: int) -> str:
    names = shown.pool.membership.group_names
    return ", ".join(names[colour::COLOURS]) if len(names) > 1 else ""


def lines(name: str, colour: str, curves: Curves, **look: Any) -> Layer:
    """Its column "pull" says whose each point is."""
    drawn = layer(name, "line", colour, *joined(list(curves.values())), **look)
    pulls = joined([(x, np.full(x.size, index)) for index, (x, _) in curves.items()])[1]
    return drawn.but(data={**drawn.data, "pull": pulls})


def bundle(shown: PoolShown, curves: Curves) -> list[Layer]:
    """The outliers and the open pull have a halo."""
    pool = shown.pool
    rare = {found.index: curves[found.index] for found in pool.outliers if found.index in curves}
    opened = {i: c for i, c in curves.items() if shown.marks_selected and i == shown.selected}
    layers = [
        lines("outlier", theme.REJECTED, rare, key=True, size=7, alpha=0.4),
        lines("open pull", theme.RAW, opened, key=True, size=6, alpha=0.45),
    ]
    # Among many pulls, the last group to be drawn would hide the others.
    look = {"size": 1.4, "alpha": 0.25 if len(pool.pulls) > _CROWD else 0.85}
    for number, colour in enumerate(theme.GROUPS[: len(pool.membership.group_names)]):
        own = {i: curve for i, curve in curves.items() if pool.group_numbers[i] % COLOURS == number}
        layers.append(lines(f"group {number}", colour, own, key=group_key(shown, number), **look))
    return layers


def nearest_pull(chart: Chart, point: tuple[float, float], size: tuple[float, float]) -> int | None:
    """Whose line passes close to a point, in a view of this width and height."""
    tables = [layer.data for layer in chart.layers if "pull" in layer.data]
    x, y, pull = (
        np.concatenate([[], *(np.r_[table[column], np.nan] for table in tables)])
        for column in ("x", "y", "pull")
    )
    at = (x - point[0]) / size[0] + 1j * (y - point[1]) / size[1]
    step = np.diff(at)
    with np.errstate(invalid="ignore", divide="ignore"):
        distance = np.abs(at[:-1] + np.clip((-at[:-1] / step).real, 0, 1) * step)
    return int(pull[np.nanargmin(distance)]) if (distance < _REACH).any() else None


def stage_axis(shown: PoolShown) -> Axis:
    return Axis(shown.units.length.axis("Aligned stage λ" if shown.pool.relative else "Stage λ"))
