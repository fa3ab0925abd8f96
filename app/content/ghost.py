"""A pinned fit, drawn behind later ones for comparison."""

from dataclasses import dataclass

import numpy as np

from spa_core.arrays import Floats

from ..analysis.analysis import Analysis, Result
from ..project.units import Units
from .model import CURVE_POINTS
from .notes import Note
from .tables import Drawing, span


@dataclass(frozen=True, kw_only=True, eq=False)
class Ghost:
    """Just the curves, in the engine's units, so that it keeps no recording in memory."""

    description: str
    origin: str
    """As `Trace.origin`. An experiment and a simulation share no axis."""
    extension: Floats
    force: Floats
    gradient: Floats
    diffusion: Floats


def pin(analysis: Analysis, result: Result) -> Ghost:
    model = result.model
    x = np.linspace(*model.extension_range, CURVE_POINTS)
    parts = [analysis.curve.trace.name]
    if analysis.tooth_index is not None and len(analysis.curve.teeth) > 1:
        parts.append(f"tooth {analysis.tooth_index + 1}")
    parts += [f"M = {model.window_count}", f"“{model.noise}”"]
    if model.stride > 1:
        parts.append(f"stride {model.stride}")
    return Ghost(
        description=", ".join(parts),
        origin=model.trace.origin,
        extension=x,
        force=model.force(x),
        gradient=model.gradient(x),
        diffusion=model.diffusion(x),
    )


def with_ghost(drawing: Drawing, ghost: Ghost, units: Units) -> Drawing:
    """The drawing of `plots.model.curves`, with the ghost and room for it."""
    table = {
        "extension": units.length(ghost.extension),
        "force": ghost.force,
        "gradient": units.stiffness(ghost.gradient),
        "diffusion": units.diffusion(ghost.diffusion),
    }
    names = ("model_extension", "model_force", "gradient", "diffusion")
    limits = {
        name: span(drawing.limits[name], values)
        for name, values in zip(names, table.values(), strict=True)
    }
    return drawing | Drawing(tables={"ghost": table}, limits=limits)


def ghost_note(ghost: Ghost) -> Note:
    return Note(text=f"The dotted ghost is {ghost.description}.")
